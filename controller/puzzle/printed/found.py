"""These types hold what a text says in its own names, and what a person tells us about it."""

from array import array
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from controller.errors import InputError

MAX_LIST_BYTES = 100_000_000
TOO_LARGE = f"it is too large: a list of moves may have {MAX_LIST_BYTES // 10**6} MB"
MAX_MOVES = 1 << 21
TOO_LONG = f"it is too long: a list may have {MAX_MOVES:,} moves, on {3 * MAX_MOVES:,} lines"
# A larger number on a move is more likely a slip, or no disk, than the height of the tower.
MOST_NAMED_DISK = 64
FIELDS = ("step", "disk", "from", "to", "other")
_MOST_QUOTED = 6


class Numbering(StrEnum):
    FROM_1 = "from-1"
    FROM_0 = "from-0"
    LARGEST_1 = "largest-1"
    LARGEST_0 = "largest-0"
    SIZES = "sizes"
    NONE = "none"


@dataclass(frozen=True)
class Hints:
    """Each settles one thing that a list can leave open. None leaves it to the reader."""

    names: tuple[tuple[str, ...], ...] = ()
    """What lists call the pegs, in the pegs' order. A list takes the set that it uses, if any."""
    fields: tuple[str, ...] | None = None
    """What the numbers and pegs of a move are, from left to right. Each is one of FIELDS."""
    numbering: Numbering | None = None
    lines: tuple[int, int | None] | None = None
    """The lines of the first move and the last. No last line means the end of the text."""


class Said(NamedTuple):
    """A move as it was printed. With no source, the disk leaves from wherever it is."""

    disk: int | None
    source: str
    target: str
    directed: bool = True
    """False where no arrow or known word tells the source from the target."""


class AmbiguousListError(InputError):
    """The text can be read in two ways, and only a person can say which is meant."""


class Fault(NamedTuple):
    """Why the moves end here. Its `code` tells a front end which hint would settle it."""

    line: int | None
    why: str
    code: str = "list-form"
    illegal: bool = False
    unsure: bool = False

    @classmethod
    def of(cls, error: InputError) -> "Fault":
        return cls(None, error.cause, error.code, unsure=isinstance(error, AmbiguousListError))


@dataclass
class Guesses:
    """What the reader has only guessed. A verdict that rests on one of these may be withdrawn."""

    disk: bool = False
    """A number is taken for the disk although no word says that it is one."""
    fields: tuple[str, ...] = ()
    """What each number is taken for, if the pegs are numbers too and no word tells them apart."""
    direction: bool = False
    """No arrow or known word tells a move's source from its target."""
    turned: bool = False
    """Only the first move says that each target stands before its source."""
    line_before: int | None = None
    line_after: int | None = None
    """The lines next to the moves that are passed over, but might be moves in other words."""


@dataclass
class Found:
    """A million moves fit in 8 MB, because each is only its place in `kinds`, and a line number."""

    form: str = ""
    kinds: dict[Said, int] = field(default_factory=dict)
    moves: "array[int]" = field(default_factory=lambda: array("I"))
    lines: "array[int]" = field(default_factory=lambda: array("I"))
    fault: Fault | None = None
    doubtful: bool = False
    """Whether much of the text is unlike its moves, so that it may be no list at all."""
    guesses: Guesses = field(default_factory=Guesses)
    passed: list[tuple[int, str]] = field(default_factory=list)
    """The first few texts that were passed over, and the last, each with its line."""
    passed_count: int = 0
    disks: int | None = None
    """Known only from a list of positions. Its moves are in our own names and numbers."""
    names: dict[str, str] = field(default_factory=dict)
    ordered: bool = True
    """With `names`, what a list of positions calls our pegs, and whether that is certain."""
    notes: list[str] = field(default_factory=list)

    def kind(self, said: Said) -> int:
        return self.kinds.setdefault(said, len(self.kinds))

    def add(self, line: int, said: Said) -> None:
        self.moves.append(self.kind(said))
        self.lines.append(line)

    def pass_over(self, line: int, text: str) -> None:
        self.passed_count += 1
        self.passed[_MOST_QUOTED - 1 :] = [(line, text.strip()[:200])]
