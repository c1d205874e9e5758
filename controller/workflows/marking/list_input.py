"""This module takes in a list of moves: its bytes, and what a person says about its form."""

import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from controller.errors import InputError
from controller.puzzle.printed.found import FIELDS, MAX_LIST_BYTES, TOO_LARGE, Hints, Numbering

_PIPE_WAIT_S = 5.0


def make_hints(
    names: str | Sequence[str] | None = None,
    fields: str | None = None,
    numbering: Numbering | None = None,
    lines: str | None = None,
) -> Hints:
    """Reads text such as "left,middle,right", "disk,to,from" and "2-8"."""
    roles = None if fields is None else tuple(re.findall(r"\w+", fields.lower()))
    if roles is not None:
        once = all(roles.count(role) <= 1 for role in ("disk", "from", "to"))
        if not (once and set(roles) <= set(FIELDS) and {"from", "to"} <= set(roles)):
            raise InputError(
                f"cannot read the fields {fields!r}: name each number and peg of a move as one of "
                f"{', '.join(FIELDS)}, with one from and one to, as in disk,to,from"
            )
    span = None
    if lines is not None:
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–:]\s*(\d{1,9})?)?\s*", lines)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise InputError(f"cannot read the lines {lines!r}: write 2-8, or 2- for all from 2 on")
        span = int(match[1]), int(match[2]) if match[2] else None
    sets = [names] if isinstance(names, str) else names or []
    told = tuple(tuple(filter(None, map(str.strip, re.split("[,，、]", one)))) for one in sets)
    return Hints(told, roles, numbering, span)


def read_file(path: Path) -> bytes:
    """Reads a list. A pipe or a device may never end, or never begin, so it gets a few seconds."""
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise InputError(TOO_LARGE, code="list-size")
        if path.is_file():
            return _content(path)
        outcome: list[bytes | OSError] = []

        def wait() -> None:
            try:
                outcome.append(_content(path))
            except OSError as error:
                outcome.append(error)

        reader = threading.Thread(target=wait, daemon=True)
        reader.start()
        reader.join(_PIPE_WAIT_S)
        if not outcome:
            raise InputError(f"it has not ended after {_PIPE_WAIT_S:g} s", code="list-size")
        if isinstance(outcome[0], OSError):
            raise outcome[0]
        return outcome[0]
    except OSError as error:
        raise InputError(f"cannot open it ({error.strerror})", code="list-file") from error


def read_stream(stream: BinaryIO) -> bytes:
    """Reads a byte more than a list may have, so that an endless one is known to be too large."""
    return stream.read(MAX_LIST_BYTES + 1)


def _content(path: Path) -> bytes:
    with path.open("rb") as stream:
        return read_stream(stream)
