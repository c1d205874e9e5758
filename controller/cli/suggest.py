"""Commands for the user to paste."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple


class Way(NamedTuple):
    """The flags that name the real arm and its journal, which every next command needs again."""

    port: str | None = None
    adapter: str | None = None
    journal: Path | str | None = None

    @property
    def words(self) -> list[str]:
        given = {"--port": self.port, "--arm": self.adapter, "--journal": self.journal}
        return [str(word) for flag, value in given.items() if value for word in (flag, value)]


def command_line(*words: object) -> str:
    """A command that can be pasted into the user's shell."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def resume_command(
    rig: Path | None,
    way: Way,
    journal: Path | str | None,
    speed_share: float = 1.0,
    step: bool = False,
    log: Path | None = None,
) -> str:
    """A slow run must not go on at full speed."""
    speed = f"{100 * speed_share:g}%" if speed_share < 1 else None
    way = way._replace(journal=journal)
    given = {"--speed": speed, "--log": log}
    words = [word for pair in given.items() if pair[1] for word in pair]
    return command_line("hanoi", "resume", rig or "RIG", *way.words, *words, *["--step"] * step)
