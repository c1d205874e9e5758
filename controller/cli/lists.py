"""The commands that read a list of moves share these options, and the use of a pipe."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from controller.puzzle.printed import found
from controller.workflows.marking.list_input import read_stream

Names = Annotated[
    list[str] | None,
    Option(
        "--names",
        metavar="X,Y,Z",
        help="What a list calls the pegs, in the pegs' order. Lists with other names ignore it.",
    ),
]
Fields = Annotated[
    str | None,
    Option("--fields", metavar="LIST", help="A move's numbers and pegs, as in step,disk,to,from."),
]
Numbering = Annotated[
    found.Numbering | None,
    Option("--numbering", case_sensitive=False, help="How the list numbers the disks."),
]
Lines = Annotated[
    str | None,
    Option("--lines", metavar="FIRST-LAST", help="The lines of the first move and the last."),
]


def standard_input() -> bytes:
    return read_stream(sys.stdin.buffer) if sys.stdin else b""


def answer_from_terminal() -> None:
    """Reads answers from the terminal, if there is one, once a pipe has brought the list."""
    with suppress(OSError):
        sys.stdin = Path("CONIN$" if os.name == "nt" else "/dev/tty").open()  # noqa: SIM115
