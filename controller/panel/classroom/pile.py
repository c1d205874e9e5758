"""This module keeps the lists that have been handed in, and marks them all by one task."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from controller.errors import InputError
from controller.panel.classroom.marking import ListMark, marked
from controller.panel.process_pool import ProcessPool
from controller.puzzle.exercise import Exercise
from controller.puzzle.movelist import check_names
from controller.puzzle.printed.found import Hints, Numbering
from controller.workflows.marking.list_input import make_hints
from controller.workflows.marking.mark import make_exercise

MOST_LISTS = 200
ALL_BYTES = 20_000_000
_MOST_NAME_SETS = 200


class StatedTask(NamedTuple):
    """The task as the teacher typed it. With no `disks`, the class's lists choose the number."""

    disks: int | None = None
    start: str | None = None
    goal: str | None = None


class TypedHints(NamedTuple):
    """How one list is to be read, as the teacher typed it."""

    names: str | None = None
    fields: str | None = None
    numbering: Numbering | None = None
    lines: str | None = None


@dataclass(frozen=True)
class KeptList:
    name: str
    content: bytes | InputError
    """Its bytes, or why we do not have them."""
    guest: int | None = None
    """The guest who handed it in, if one did."""
    tries: int = 1
    namesake_of: int | None = None
    """An earlier list that came with the same name, and that this one may be meant to replace."""
    hints: TypedHints = field(default_factory=TypedHints)
    marks: dict[Exercise, ListMark] = field(default_factory=dict)
    """Its marks by itself and by the class's task, so that it need not be read again."""

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else 0


@dataclass
class Papers:
    """All that the pile holds. A change is made to a copy, so that a refused one loses nothing."""

    lists: dict[int, KeptList] = field(default_factory=dict)
    task: StatedTask = field(default_factory=StatedTask)
    names: tuple[tuple[str, ...], ...] = ()
    """Sets of pegs' names that the teacher has settled for all lists, the newest first."""
    exercise: Exercise = field(default_factory=make_exercise)
    marks: dict[int, ListMark] = field(default_factory=dict)

    def one(self, number: int) -> KeptList:
        if (found := self.lists.get(number)) is None:
            raise InputError("that list has been removed: add it again", code="missing")
        return found

    def of_guest(self, guest: int) -> int | None:
        return next((number for number, one in self.lists.items() if one.guest == guest), None)

    def hints_for(self, one: KeptList) -> Hints:
        own = make_hints(*one.hints)
        return replace(own, names=(*own.names, *self.names))


class Pile:
    """It lives in memory alone. Only the server's event loop changes it."""

    def __init__(self, pool: ProcessPool) -> None:
        self.papers = Papers()
        """It is replaced whole, never changed, so that any thread may read it."""
        self.version = 0
        self.rulings = 0
        """Counts the changes that can alter the mark of a list that has itself not changed."""
        self._pool = pool
        self._ids = itertools.count(1)
        self._lock = asyncio.Lock()

    async def add(self, new: list[tuple[str | None, bytes | InputError]]) -> list[int]:
        """Adds the teacher's files, each with its name if it has one, and returns their numbers.

        A file whose name is taken is kept beside the earlier one, unless it is the very same.
        """
        async with self._changing(ruling=False) as papers:
            return [self._add(papers, name, content) for name, content in new]

    async def hand_in(self, guest: int, name: str, content: bytes) -> None:
        """Adds a guest's list, in place of their last try."""
        async with self._changing(ruling=False) as papers:
            if (number := papers.of_guest(guest)) is None:
                papers.lists[next(self._ids)] = KeptList(_free_name(papers, name), content, guest)
            else:
                last = papers.lists[number]
                papers.lists[number] = KeptList(last.name, content, guest, last.tries + 1)

    async def settle_namesakes(self, replaces: bool) -> None:
        """Has each list replace the earlier one of its name, or keeps both for good."""
        async with self._changing() as papers:
            for number, one in list(papers.lists.items()):
                earlier = one.namesake_of or 0
                papers.lists[number] = one = replace(one, namesake_of=None)
                if replaces and earlier in papers.lists:
                    papers.lists[earlier] = replace(one, name=papers.lists[earlier].name)
                    del papers.lists[number]

    async def set_task(self, task: StatedTask) -> None:
        async with self._changing() as papers:
            papers.task = task

    async def settle_names(self, names: tuple[str, ...]) -> None:
        """Says which peg each of these names is, in every list that uses them."""
        check_names(Hints((names,)), len(names))
        async with self._changing() as papers:
            others = [old for old in papers.names if set(old) != set(names)]
            papers.names = (names, *others)[:_MOST_NAME_SETS]

    async def read_as(self, number: int, hints: TypedHints) -> None:
        check_names(make_hints(*hints), len(self.papers.exercise.start.pegs))
        async with self._changing() as papers:
            papers.lists[number] = replace(papers.one(number), hints=hints)

    async def remove(self, number: int | None) -> None:
        """Forgets one list. With None it forgets all, and the names that were settled."""
        async with self._changing() as papers:
            if number is None:
                papers.lists, papers.names = {}, ()
            else:
                papers.lists.pop(number, None)

    def _add(self, papers: Papers, name: str | None, content: bytes | InputError) -> int:
        files = {number: one for number, one in papers.lists.items() if one.guest is None}
        earlier = next((number for number, one in files.items() if one.name == name), None)
        for number, one in files.items():
            if earlier and earlier in (number, one.namesake_of) and one.content == content:
                return number
        number = next(self._ids)
        name = _free_name(papers, name or f"Pasted {number}")
        papers.lists[number] = KeptList(name, content, namesake_of=earlier)
        return number

    @asynccontextmanager
    async def _changing(self, ruling: bool = True) -> AsyncIterator[Papers]:
        """Lends a copy to be changed, and marks it. Those who wait here keep no thread."""
        async with self._lock:
            papers = replace(self.papers, lists=dict(self.papers.lists))
            yield papers
            lists = papers.lists.values()
            if len(lists) > MOST_LISTS or sum(one.size for one in lists) > ALL_BYTES:
                raise InputError(
                    f"the panel keeps {MOST_LISTS} lists and {ALL_BYTES // 10**6} MB at most: "
                    "download the marks, and remove some",
                    code="limit",
                )
            await asyncio.to_thread(self._mark_all, papers)
            self.rulings += ruling or papers.exercise != self.papers.exercise
            self.papers, self.version = papers, self.version + 1

    def _mark_all(self, papers: Papers) -> None:
        stated = make_exercise(*papers.task)
        own = {number: self._mark(papers, number, stated) for number in papers.lists}
        votes = [one.vote for one in own.values()]
        papers.exercise = task = stated.for_class(votes) if len(own) > 1 else stated
        papers.marks = {
            number: one if task.agrees_with(one.vote) else self._mark(papers, number, task)
            for number, one in own.items()
        }

    def _mark(self, papers: Papers, number: int, exercise: Exercise) -> ListMark:
        one = papers.lists[number]
        exercise = replace(exercise, hints=papers.hints_for(one))
        found = one.marks.get(exercise) or marked(self._pool, one.name, one.content, exercise)
        others = [pair for pair in one.marks.items() if pair[0] != exercise]
        papers.lists[number] = replace(one, marks=dict([*others[-1:], (exercise, found)]))
        return found


def _free_name(papers: Papers, name: str) -> str:
    taken = {one.name for one in papers.lists.values()}
    copies = (f"{name} ({copy})" for copy in itertools.count(2))
    return next(one for one in itertools.chain([name], copies) if one not in taken)
