"""In a match a person chooses the moves, and the arm makes them. It has hints, undo and turns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol

from controller import events
from controller.errors import InputError
from controller.puzzle.position import Move, Position
from controller.puzzle.solution import Solution
from controller.puzzle.solver import plan
from controller.puzzle.stated import Stated
from controller.records import JsonRecord, Stacks
from controller.rig.model import Rig
from controller.views.text import counted, ending_words
from controller.workflows.core.result import Result
from controller.workflows.play.request import GameRequest, choose_positions, stated_move


class PlayingRobot(Protocol):
    """What a match needs of a `Robot`."""

    @property
    def rig(self) -> Rig: ...
    @property
    def state(self) -> events.State: ...
    @property
    def result(self) -> Result: ...
    def begin(
        self,
        disks: int | None,
        start: Stated | None,
        *,
        goal: Stated | None,
        seed: int | None,
        speed: float,
        discard: bool,
        confirm: bool,
    ) -> None: ...
    def move(self, source: str, target: str) -> Move: ...
    def park(self) -> None: ...


@dataclass(frozen=True)
class Score(JsonRecord):
    position: Stacks
    goal: Stacks
    made: int
    """Moves that stand: one that was taken back does not count."""
    by_arm: int
    """Of those, the ones that the arm chose."""
    left: int
    """The fewest that would finish from here."""
    fewest: int
    """From the start."""
    seen_by: events.SeenBy | None
    """What has checked the disks. With None, nobody may be told that the puzzle is solved."""
    text: str
    ending: str
    """The headline for when no move is left."""


class Match:
    """Every move is one of the robot's own, so its journal has it."""

    def __init__(
        self,
        robot: PlayingRobot,
        request: GameRequest,
        speed: float = 1.0,
        discard: bool = False,
        confirm: bool = False,
    ) -> None:
        """Begins the match. The robot's gate settles where the disks are, and may ask."""
        robot.begin(
            request.disks,
            request.start,
            goal=request.goal,
            seed=request.seed,
            speed=speed,
            discard=discard,
            confirm=confirm,
        )
        self.taking_turns = False
        self._robot = robot
        self._start = self._reached = start = self._position
        found = GameRequest(start.disks, goal=request.goal, found=start)
        self._goal = choose_positions(robot.rig, found, None, lambda event: None)[1]
        self._made: list[tuple[Move, bool]] = []
        """Each move, and whether the arm chose it."""
        self._under_way: tuple[Move, bool | None] | None = None
        self._seconds, self._incidents = 0.0, robot.result.incidents

    @property
    def _position(self) -> Position:
        if (position := self._robot.state.position) is None:
            raise InputError("it is not known where the disks are: resume first")
        return Position.from_dict(position)

    def overtaken(self) -> bool:
        """Whether something else, such as another game, has moved the disks."""
        self._catch_up()
        state = self._robot.state
        # On its way to finishing a stopped move, a resume may pass through any position.
        if state.unfinished and (state.position is None or self._under_way):
            return False
        return state.position != self._reached.as_dict()

    def score(self) -> Score:
        self._catch_up()
        position, goal = self._reached, self._goal
        left, fewest = plan(position, goal).count, plan(self._start, goal).count
        by_arm = sum(chose for _, chose in self._made)
        made, seen_by = len(self._made), self._robot.state.seen_by
        ending = ending_words("solved", bool(seen_by))
        if left:
            lost = f"; {fewest} would have done" if made + left > fewest else ""
            text = f"{counted(made, 'move')} made. It can still be done in {made + left}{lost}."
        else:
            text = f"Solved in {counted(made, 'move')}" if seen_by else f"{ending}, {made} in all"
            text += ": the fewest possible." if made <= fewest else f": {fewest} would do."
            text += f" The arm chose {by_arm} of them." if by_arm else ""
        ends = position.as_dict(), goal.as_dict()
        return Score(*ends, made, by_arm, left, fewest, seen_by, text, ending)

    def end(self) -> Result:
        """Parks the arm, and returns what the whole match came to."""
        self._robot.park()
        score, parked = self.score(), self._robot.result
        status, incidents = "played" if score.left else "solved", self._incidents + parked.incidents
        result = Result(status, score.made, score.position, self._seconds, incidents, score.seen_by)
        if score.seen_by == "simulator":
            return replace(result, position=parked.position).judged_against(score.position)
        return result

    def hint(self) -> Move | None:
        """The first move of a shortest way from here."""
        return next(plan(self._position, self._goal).moves(), None)

    def legal(self, source: str, target: str) -> Move:
        """Raises InputError with the rule that forbids it."""
        return stated_move(self._position.as_dict(), (source, target))

    # These yield after each move, so that a caller can show it, or stop between two.

    def choose(self, source: str, target: str) -> Iterator[Move]:
        """The person's move and, when taking turns, the arm's reply."""
        yield self._make(self.legal(source, target), by_arm=False)
        if self.taking_turns and (reply := self.hint()):
            yield self._make(reply, by_arm=True)

    def undo(self) -> Iterator[Move]:
        """The last move; when taking turns, back to before the person's last."""
        self._catch_up()
        if not self._made:
            raise InputError("no move has been made yet")
        while self._made:
            (disk, source, target), by_arm = self._made[-1]
            yield self._make(Move(disk, target, source), by_arm=None)
            if not (by_arm and self.taking_turns):
                return

    def finish(self) -> Iterator[Move]:
        while move := self.hint():
            yield self._make(move, by_arm=True)

    def follow(self, way: Solution, moves: int) -> Iterator[Move]:
        """Forwards or back along `way`, which the match has kept to, until so many are made."""
        if not 0 <= moves <= way.count:
            raise InputError(f"there is no move {moves}: the solution has {way.count}")
        self._catch_up()
        while len(self._made) > moves:
            yield from self.undo()
        for move in islice(way.moves(len(self._made)), moves - len(self._made)):
            yield self._make(move, by_arm=True)

    def _make(self, move: Move, by_arm: bool | None) -> Move:
        """`by_arm` is None for a move that takes one back."""
        self._catch_up()
        # The robot refuses a move while a stopped one is unfinished, which must not be forgotten.
        if not self._robot.state.unfinished:
            self._under_way = move, by_arm
        self._robot.move(move.source, move.target)
        result = self._robot.result
        self._seconds += result.seconds
        self._incidents += result.incidents
        self._catch_up()
        return move

    def _catch_up(self) -> None:
        """A move that was stopped counts once a resume has finished it."""
        if self._under_way is None:
            return
        move, by_arm = self._under_way
        after = self._reached.after(move)
        if self._robot.state.position == after.as_dict():
            self._under_way, self._reached = None, after
            if by_arm is None:
                self._made.pop()
            else:
                self._made.append((move, by_arm))
