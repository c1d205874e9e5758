"""This module reads somebody's list of moves, and gives an account of how it was read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from controller.errors import InputError
from controller.puzzle.notation import quoted
from controller.puzzle.position import Move, Position, Stated, make_move, make_moves
from controller.puzzle.printed.found import MAX_LIST_BYTES, TOO_LARGE, Fault, Guesses, Hints
from controller.puzzle.printed.programs import not_text, source_code
from controller.puzzle.printed.records import Text
from controller.puzzle.printed.scan import find_moves
from controller.puzzle.reading import ListReading
from controller.puzzle.solution import Solution


@dataclass(frozen=True)
class MoveList:
    """The moves up to the first line that cannot be read. They may be illegal."""

    start: Position
    goal: Position
    kinds: Sequence[Stated]
    order: Sequence[int]
    """For each move, its place in `kinds`."""
    lines: Sequence[int]
    fault: Fault | None
    account: tuple[str, ...]
    """How it was read, in sentences."""
    names: dict[str, str]
    """Our peg for each of the list's names."""
    ordered: bool
    """False where the names do not say which peg is which."""
    text: Text
    guesses: Guesses

    @classmethod
    def unread(cls, start: Position, goal: Position, fault: Fault) -> "MoveList":
        return cls(start, goal, (), (), (), fault, (), {}, True, Text(b""), Guesses())

    def __iter__(self) -> Iterator[Stated]:
        return map(self.kinds.__getitem__, self.order)

    def __len__(self) -> int:
        return len(self.order)

    def play(self) -> tuple[int, Position, Fault | None]:
        """How many moves can be made, where they lead, and what stops the next one."""
        stacks = self.start.as_dict()
        made = make_moves(stacks, self.kinds, self.order)
        position = Position.from_dict(stacks)
        if made == len(self):
            return made, position, self.fault
        try:
            make_move(stacks, *self.kinds[self.order[made]])
        except InputError as error:
            return made, position, Fault(self.lines[made], error.cause, "list-illegal", True)
        raise AssertionError("the two statements of the rules disagree")

    def legal_part(self) -> Solution:
        """The moves before the first that is illegal or unreadable."""
        made, end, _ = self.play()
        stacks, same = self.start.as_dict(), dict[Move, Move]()
        moves = (make_move(stacks, *self.kinds[kind]) for kind in self.order[:made])
        steps = tuple(same.setdefault(move, move) for move in moves)
        return Solution(self.start, end, steps, shortest=False)

    def refusal(self, name: str) -> InputError | None:
        """Why the list in the file `name` cannot be played to its end."""
        made, position, fault = self.play()
        if not fault:
            return None
        where = name if fault.line is None else f"{name}, line {fault.line}"
        if not fault.illegal or fault.line is None:
            return InputError(f"{where}: {fault.why}", code=fault.code)
        shared = self.lines[max(made - 1, 0) : made + 2].count(fault.line) > 1
        what = f"move {made + 1}" if shared else quoted(self.text.line(fault.line).strip())
        return InputError(
            f"{where}: {what} is illegal: {fault.why}. The position by then is {position}",
            code="list-illegal",
        )


def read_list(
    data: bytes,
    start: Position,
    goal: Position,
    hints: Hints | None = None,
    any_height: bool = False,
    name: str = "",
) -> MoveList:
    """Reads the content of the file `name`. Bad content is a `fault`, never an error.

    With `any_height`, the start and the goal are towers of as many disks as the list is for.
    """
    hints = hints or Hints()
    check_names(hints, len(start.pegs))
    if len(data) > MAX_LIST_BYTES:
        return MoveList.unread(start, goal, Fault(None, TOO_LARGE, "list-size"))
    if fault := not_text(data):
        return MoveList.unread(start, goal, fault)
    text = Text(data, hints.lines)
    if not (program := source_code(text, name)):
        return _read(text, start, goal, hints, any_height)
    # A pupil may paste the program, and under it what it printed.
    if program.output_from:
        text = Text(data, (program.output_from, text.last))
        output = _read(text, start, goal, hints, any_height)
        if len(output) > 2 and not output.fault:
            note = f"The program above line {program.output_from} is passed over."
            return replace(output, account=(*output.account, note))
    return MoveList.unread(start, goal, program.fault)


def check_names(hints: Hints, pegs: int) -> None:
    if any(not len({*map(str.casefold, names)}) == pegs == len(names) for names in hints.names):
        raise InputError(f"{pegs} pegs need {pegs} different names, with commas between them")


def _read(text: Text, start: Position, goal: Position, hints: Hints, any_height: bool) -> MoveList:
    found = find_moves(text, start, goal, any_height, hints)
    try:
        read = ListReading(found, start, goal, hints, any_height)
    except InputError as error:
        return MoveList.unread(start, goal, Fault.of(error))
    return MoveList(
        start=read.start,
        goal=read.goal,
        kinds=read.kinds(),
        order=found.moves,
        lines=found.lines,
        fault=found.fault,
        account=tuple(read.account()),
        names=read.naming.pegs,
        ordered=read.naming.ordered,
        text=text,
        guesses=found.guesses,
    )
