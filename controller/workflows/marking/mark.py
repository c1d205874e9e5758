"""This module marks lists of moves, with no arm and no rig. It never runs a pupil's program."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from controller.errors import InputError
from controller.puzzle.exercise import Exercise, Vote
from controller.puzzle.judge import Judgement, judge
from controller.puzzle.movelist import MoveList, check_names
from controller.puzzle.notation import disks_named
from controller.puzzle.printed.found import Fault, Hints
from controller.puzzle.solver import read_puzzle
from controller.workflows.marking.list_input import read_file
from controller.workflows.marking.record import MarkRecord, record_of

# A larger list is read twice, so that many of them need no more memory than one.
_KEPT_BYTES = 100_000


@dataclass(frozen=True)
class Mark:
    file: str
    judgement: Judgement

    @property
    def opened(self) -> bool:
        """False if there was nothing to judge, because the file is missing or locked."""
        fault = self.judgement.fault
        return not fault or fault.code != "list-file"

    def record(self) -> MarkRecord:
        return record_of(self.file, self.judgement)

    def to_json(self) -> dict[str, object]:
        return self.record().to_json()


class HandedIn(NamedTuple):
    name: str
    read: Callable[[], bytes]
    repeatable: bool
    """Whether it can be read again, as a file can and a pipe cannot."""

    @classmethod
    def at(cls, path: Path) -> "HandedIn":
        return cls(str(path), lambda: read_file(path), os.path.isfile(path))  # noqa: PTH113


def make_exercise(
    disks: int | None = None,
    start: str | None = None,
    goal: str | None = None,
    pegs: int = 3,
    hints: Hints | None = None,
) -> Exercise:
    """Sets a task on pegs A, B, C and so on. By default a tower goes from the first to the last."""
    names = read_puzzle(1, None, None, pegs)[0].pegs
    ends = [text for text in (start, goal) if text is not None]
    any_height = disks is None and all(disks_named(text, names) is None for text in ends)
    first, last = read_puzzle(1 if any_height else disks, start, goal, pegs)
    if first == last:
        raise InputError(
            "the task would begin at its goal, so there is nothing to move: "
            "choose another start or another goal"
        )
    check_names(hints := hints or Hints(), pegs)
    return Exercise(first, last, any_height, hints)


def mark(content: str | bytes, exercise: Exercise, name: str = "") -> Mark:
    """Marks one list. Whatever is wrong with `content` is in the mark."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return Mark(name, exercise.judge(data, name))


def unread(name: str, exercise: Exercise, why: InputError) -> Mark:
    """Gives the mark of a list whose content we do not have."""
    return Mark(name, judge(MoveList.unread(exercise.start, exercise.goal, Fault.of(why))))


def mark_each(lists: Sequence[HandedIn], exercise: Exercise) -> Iterator[Mark]:
    return (_marked(one, exercise)[0] for one in lists)


def mark_class(lists: Sequence[HandedIn], exercise: Exercise) -> tuple[Exercise, Iterator[Mark]]:
    """Finds the class's one task, and marks every list by it."""
    if not exercise.any_height or len(lists) < 2:
        return exercise, mark_each(lists, exercise)
    votes: list[Vote | None] = []
    kept: dict[int, tuple[Mark, bytes]] = {}
    for at, one in enumerate(lists):
        own, data = _marked(one, exercise)
        votes.append(Vote.of(own.judgement))
        if len(data) < _KEPT_BYTES or not one.repeatable:
            kept[at] = own, data
        del own, data
    task = exercise.for_class(votes)

    def by_task(at: int) -> Mark:
        if at not in kept:
            return _marked(lists[at], task)[0]
        own, data = kept.pop(at)
        return own if task.agrees_with(votes[at]) else mark(data, task, own.file)

    return task, map(by_task, range(len(lists)))


def _marked(one: HandedIn, exercise: Exercise) -> tuple[Mark, bytes]:
    try:
        data = one.read()
    except InputError as error:
        return unread(one.name, exercise, error), b""
    return mark(data, exercise, one.name), data
