"""From somebody's list of moves to the part of it that the arm may play."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from controller import events
from controller.errors import InputError
from controller.puzzle.position import Position
from controller.puzzle.printed.found import Hints
from controller.puzzle.solution import Solution
from controller.workflows.marking.list_input import read_file

if TYPE_CHECKING:
    from controller.puzzle.movelist import MoveList

# The start and the goal for so many disks, unless their number has been stated.
Ends = Callable[[int | None], tuple[Position, Position]]


@dataclass(frozen=True)
class ListText:
    """A list as a program printed it, and how to take it."""

    data: bytes
    name: str = "the list"
    hints: Hints = field(default_factory=Hints)
    until_illegal: bool = False
    marked: bool = False
    """The caller has the list's mark, and needs no warning that it ends away from the goal."""


def list_file(path: Path) -> bytes:
    try:
        return read_file(path)
    except InputError as error:
        raise InputError(f"{path}: {error.cause}", code=error.code) from error


def read_for_toy(text: ListText, ends: Ends, toy_disks: int) -> "MoveList":
    # Most games have no list, and need not wait for its reader to load.
    from controller.puzzle.movelist import read_list

    start, goal = ends(None)
    usual = read_list(text.data, start, goal, text.hints)
    stated = ends(1)[0].disks == ends(toy_disks)[0].disks
    if stated or not (start.tower_peg and goal.tower_peg):
        return usual
    own = read_list(text.data, start, goal, text.hints, any_height=True)
    _, end, fault = own.play()
    disks = own.start.disks
    if not len(own) or disks == start.disks or (fault and disks > toy_disks):
        return usual
    # A list that merely stops early is the beginning of a game with all the disks.
    lower = end == own.goal or ((fault or end.tower_peg) and usual.play()[2])
    if disks < start.disks and not (disks > 1 and lower):
        return usual
    ends(disks)  # Refuses more disks than the toy has.
    return own


def playable(text: ListText, moves: "MoveList", emit: events.Listener) -> Solution:
    for sentence in moves.account:
        emit(events.Message(sentence))
    made, position, fault = moves.play()
    refusal = moves.refusal(text.name)
    if not (fault and refusal):
        return moves.legal_part()
    if not (text.until_illegal and fault.illegal):
        raise refusal
    disk, source, target = moves.kinds[moves.order[made]] if made < len(moves) else (None,) * 3
    stacks = position.as_dict()
    emit(events.ListStops(made + 1, fault.line, disk, source, target, fault.why, stacks))
    return moves.legal_part()
