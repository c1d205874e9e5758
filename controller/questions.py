"""These questions are for a person. Most are answered with True or False."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from controller.errors import InputError, shown
from controller.puzzle.position import Position
from controller.puzzle.stated import disks_stated, read_position
from controller.records import JsonRecord, Stacks

__all__ = [
    "ClearTheView",
    "ConfirmStart",
    "DiscardGame",
    "DiskTakenOff",
    "FreeTheTool",
    "HomeNow",
    "Question",
    "ReleaseTool",
    "WhereAreTheDisks",
]

# The count starts from the clock, so that an answer from before a restart fits no later question.
_ids = itertools.count(time.time_ns() // 1_000_000)
PUT_BACK = "put-back"
IN_ADVANCE = "in-advance"
"""This answer is a yes that was given before the question, by somebody who has not seen it."""
_BY_HAND = "take the disk off the tool, and answer True through a Robot's ask="


@dataclass(frozen=True)
class Question(JsonRecord):
    kind: ClassVar[str]
    remedy: ClassVar[str] = "see to that, then answer True through ask="
    """For a program that gave no answer."""

    id: int = field(default_factory=_ids.__next__, init=False)
    text: str
    """How things stand."""

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **super().to_json()}

    def read(self, answer: object) -> Any:
        """Returns the answer as the asker needs it. Raises InputError if it does not fit."""
        if not isinstance(answer, bool):
            raise InputError(f"{shown(answer)} is no answer to {self.kind}: give True or False")
        return answer


Ask = Callable[[Question], Any]
"""Returns what `read` made of the answer, and raises `AnswerNeededError` for a no or for none."""


@dataclass(frozen=True)
class ConfirmStart(Question):
    """Do the disks stand like this, and may the arm start?"""

    kind = "confirm-start"
    remedy = "do that, then state this position with start=, or answer True through ask="
    position: Stacks
    goal: Stacks
    moves: int
    seconds: float
    games_left: int | None
    scrambles: bool
    last_position: Stacks | None
    """Where the last game left the disks, if that is somewhere else."""
    take_off: tuple[int, ...]
    """The disks that do not play, and must leave the table."""
    needs_hands: bool
    """The program chose this start, so nobody can have stood the disks like that already."""
    may_put_back: bool
    """The answer `put-back` has the arm bring the disks from `last_position` to the start."""

    def read(self, answer: object) -> Any:
        if (answer == PUT_BACK and self.may_put_back) or (
            answer == IN_ADVANCE and not self.needs_hands
        ):
            return answer
        return super().read(answer)


@dataclass(frozen=True)
class DiscardGame(Question):
    kind = "discard-game"
    holding: bool
    """With a disk in the tool, only somebody who is there to take it may agree."""

    @property
    def remedy(self) -> str:  # type: ignore[override]
        return f"call resume(), or {_BY_HAND if self.holding else 'pass discard=True'}"


@dataclass(frozen=True)
class ReleaseTool(Question):
    """The tool is on, and no game of this rig explains that. May it let go?"""

    kind = "release-tool"
    holding: bool
    """Another journal shows a disk in the tool."""
    journal: str | None

    @property
    def remedy(self) -> str:  # type: ignore[override]
        way = _BY_HAND if self.holding else "free the tool, and begin or play with discard=True"
        return f"resume that game with journal={self.journal!r}, or {way}" if self.journal else way


@dataclass(frozen=True)
class WhereAreTheDisks(Question):
    """The answer is a position."""

    kind = "where-are-the-disks"
    position: Stacks
    """Where the journal last had them."""
    usual_start: Stacks | None = None
    """Before a new game: where that would start by default. None before a resume."""
    most_disks: int | None = None
    """Before a new game the answer may have any number of disks, up to this many."""

    @property
    def remedy(self) -> str:  # type: ignore[override]
        if self.usual_start:
            return 'look at the table, and state them with start= (or start="last")'
        return "free the tool, then pass position= to resume()"

    def read(self, answer: object) -> Position:
        usual = Position.from_dict(self.usual_start or self.position)
        disks = disks_stated(answer, usual.pegs) if self.most_disks else None
        if disks and self.most_disks and disks > self.most_disks:
            raise InputError(f"the toy has {self.most_disks} disks, and that position has {disks}")
        return read_position(answer, usual.pegs, disks or usual.disks)


@dataclass(frozen=True)
class FreeTheTool(Question):
    """True once what `text` asks has been done. The arm then moves."""

    kind = "free-the-tool"
    position: Stacks
    """How the disks must stand, unless `any_position` is set."""
    pose_lost: bool
    needs_hands: bool = False
    """The tool must be carried to its zero, and nobody has shown that they are at the table."""
    any_position: bool = False
    """A camera will see where the disks are, so `position` is only a guess."""


@dataclass(frozen=True)
class MindTheDisk(Question):
    """The port is about to open while a disk is in the tool. Is somebody ready to catch it?"""

    kind = "mind-the-disk"


@dataclass(frozen=True)
class ClearTheView(Question):
    """True to look again."""

    kind = "clear-the-view"
    remedy = "clear the view or see to the camera, then resume the game or start it again"


@dataclass(frozen=True)
class StepAside(Question):
    """This is asked in place of `ConfirmStart` while the arm hides the start from the camera."""

    kind = "step-aside"


@dataclass(frozen=True)
class DiskTakenOff(Question):
    kind = "disk-taken-off"
    remedy = "call resume(), or take the disk off the tool and answer True through ask="


@dataclass(frozen=True)
class HomeNow(Question):
    kind = "home-now"
