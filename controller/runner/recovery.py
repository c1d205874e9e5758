"""This module brings the journal and the arm into agreement, before a game or a resume."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from controller.arms.arm import Status
from controller.errors import AnswerNeededError, InputError, StoppedError
from controller.events import Uncertainty, UncertaintyKind
from controller.motion.detour import peg_near
from controller.puzzle.position import Position
from controller.questions import Ask, DiscardGame, FreeTheTool, ReleaseTool, WhereAreTheDisks
from controller.runner.journal import Journal
from controller.runner.manipulator import Manipulator
from controller.runner.mover import required_pose, still_holds, trusted_pose
from controller.runner.state import GameState, Record

# With any other key changed, a disk in the tool may not hang where the new rig would think.
_KEEPS_THE_GRIP = re.compile(
    r"(motion|puzzle|camera|exhibit)\..*|toy\.(peg|hole)_.*|tool\.(.*_time|retries|sensor)"
    r"|arm\.(.*speed|.*acceleration|accuracy|baud|home|unlock|reach\..*)"
)

RESTARTED = Uncertainty(
    UncertaintyKind.RESTARTED, "the arm has restarted, and does not know its pose"
)
_GIVEN_UP = Uncertainty(UncertaintyKind.GIVEN_UP, "the last game was cut short")
_SET_BY_HAND = Uncertainty(UncertaintyKind.BY_HAND, "the disks were set by hand")


class OrphanGame(NamedTuple):
    """An unfinished game of this arm and toy in another journal, as after a rig was renamed."""

    journal: str
    state: GameState
    give_up: Callable[[], None]


@dataclass
class Recovery:
    """Brings the journal to a state that the player can go on from. Nothing moves here."""

    journal: Journal
    connect: Callable[[], tuple[Manipulator, Status]]
    ask: Ask
    find_orphan: Callable[[], OrphanGame | None]
    look: Callable[[Position], Position] | None = None
    """With a camera: where the disks are, or while the arm hides them, where they last were."""

    def begin(self, game: GameState, by_eye: bool = False) -> None:
        """A new game inherits the doubt about the tool from one that was cut short.

        With `by_eye`, its start only stands in until the camera has looked.
        """
        journal, last = self.journal, self.journal.last
        given_up = last is not None and last.left_unparked and not last.done
        doubtful = replace(game, uncertain=_GIVEN_UP)
        if given_up:
            # The person may be taking the disk off already.
            journal.begin(game := doubtful)
        elif last and last.left_unparked and not game.rig["arm"]["home"]:
            # As after single moves: the disks are certain, and the pose stands unless it is lost.
            game = replace(game, ready=True)
        try:
            manipulator, status = self.connect()
            manipulator.check_limits()
        except (StoppedError, KeyboardInterrupt):
            journal.begin(replace(game, tool_unseen=True))
            raise
        lost = trusted_pose(status) is None and not manipulator.planner.rig.arm.home
        if last and last.done and last.left_unparked and lost:
            journal.begin(doubtful)
            text = "the arm restarted before it was parked, and has lost its zero"
            self.ask(DiscardGame(text, holding=False))
            given_up = True
        if given_up:
            return self._have_tool_freed(
                manipulator, status, game.start, restacks=not by_eye, any_position=by_eye
            )
        self.mind_the_tool(status)
        # Only now, so that a port that will not open leaves the journal knowing the last position.
        return journal.begin(game)

    def begin_single(self, game: GameState) -> None:
        """Starts a game of one move, which follows on from the last with no question."""
        if self.journal.state.parked:
            return self.begin(replace(game, ready=False))
        try:
            required_pose(self.connect()[1])
        except (StoppedError, KeyboardInterrupt):
            # However early the stop, a resume makes the move.
            self.journal.restate(game)
            raise
        return self.journal.restate(game)

    def mind_the_tool(self, status: Status) -> None:
        """The next step lets go, so a tool that is on for no known reason is a question."""
        orphan = None if status.tool_on is False else self.find_orphan()
        holding = bool(orphan and orphan.state.holds_disk)
        if not (status.tool_on or holding):
            return
        also = (
            f"; {orphan.journal} has an unfinished game: {orphan.state.describe()}"
            if orphan
            else ""
        )
        if not orphan:
            _refuse_if_holding(status)
        text = "the tool is switched on, and may hold a disk" if status.tool_on else ""
        sensed = bool(status.tool_on and status.holding)
        journal = orphan.journal if orphan else None
        self.ask(ReleaseTool((text + also).removeprefix("; "), holding or sensed, journal))
        if sensed:
            _refuse_if_holding(self.connect()[1])
        if orphan:
            orphan.give_up()

    def take_up(
        self, position: Position | None, goal: Position | None, by_eye: bool = False
    ) -> bool:
        """Returns whether anything is left for the player to do.

        `by_eye` stands for a `position` that the camera is to give.
        """
        journal, state = self.journal, self.journal.state
        manipulator, status = self.connect()
        manipulator.check_limits()
        resolved = manipulator.planner.rig.model_dump(mode="json")
        if state.done and position is None and not by_eye and goal in (None, state.position):
            # Only the parking is left. Without a pose that is the next run's business.
            return trusted_pose(status) is not None
        if state.homes_with_disk and trusted_pose(status) is None:
            state = replace(state, ready=False)
        doubt = _doubt(state, status, changes(state.rig, resolved))
        if doubt and not (state.uncertain or state.done):
            # Recorded now, because the evidence may be gone by the next try.
            journal.note_uncertain(doubt.kind, doubt.text)
            state = journal.state
        freed = False
        if self.look and position is None and (doubt or by_eye):
            if not by_eye and _only_the_disks(state, status):
                self.look(state.position)
                state = replace(state, uncertain=None)
            else:
                self._have_tool_freed(
                    manipulator, status, state.position, attended=by_eye, any_position=True
                )
                position, freed = self.look(state.position), True
        elif position is None and doubt:
            text = f"{doubt}; {state.describe()}"
            if peg := _peg_under_tool(manipulator, status):
                text += f". The tool is low at peg {peg}: do not push it, but use the other pegs"
            position = self.ask(WhereAreTheDisks(text, state.position.as_dict()))
        if goal is not None and goal != state.goal:
            state = replace(state.replanned(state.position, goal), single=False)
            state = replace(state, puzzle_goal=None if state.seed is None else goal)
        if position is not None:
            if not freed:
                self._have_tool_freed(manipulator, status, position)
            state = replace(_from(state, position), ready=False, carrying=None)
            state = replace(state, uncertain=doubt or _SET_BY_HAND)
        elif journal.state.done or state.tool_unseen:
            self.mind_the_tool(status)
            state = replace(state, ready=state.ready and state.tool_unseen)
        state = replace(state, rig=resolved, tool_unseen=False)
        if state != journal.state:
            journal.restate(state)
        return True

    def _have_tool_freed(
        self,
        manipulator: Manipulator,
        status: Status,
        position: Position,
        attended: bool = True,
        restacks: bool = False,
        any_position: bool = False,
    ) -> None:
        """`restacks` says that the program has chosen `position`, and not the person."""
        instruction = "Take any disk off the tool, and see that every disk is seated on its peg."
        lost = trusted_pose(status) is None
        if (
            lost
            and manipulator.planner.rig.arm.home
            and not manipulator.planner.rig.tool.is_switched
        ):
            instruction += (
                " Slide the fork or the bed until the fork is clear of every disk: the arm "
            )
            instruction += "will rise, and home."
        elif lost and manipulator.planner.rig.arm.home:
            instruction += " Lift the tool clear of the toy: the arm will home."
        elif lost:
            instruction += " Move the tool by hand to where it stands at power-on."
        elif restacks and (peg := _peg_under_tool(manipulator, status)):
            instruction += (
                f" The tool is low at peg {peg}: do not push it. If it is in the way, leave this "
                "question, and resume. You can then say where the disks are."
            )
        needs_hands = lost and not manipulator.planner.rig.arm.home and not attended
        self.ask(FreeTheTool(instruction, position.as_dict(), lost, needs_hands, any_position))
        _refuse_if_holding(self.connect()[1])


def adopt_first_sight(
    journal: Journal, seen: Position, game_from: Callable[[Position], GameState]
) -> None:
    """Replaces a game that only stood in until the camera had looked.

    If `game_from` refuses what was seen, the journal keeps that position and no game.
    """
    state = journal.state
    try:
        journal.restate(replace(game_from(seen), ready=state.ready, uncertain=state.uncertain))
    except InputError:
        journal.restate(replace(state.replanned(seen, seen).as_single(), uncertain=None, done=True))
        raise


def changes(old: Record, new: Record) -> dict[str, str]:
    before, now = dict(_flattened(old)), dict(_flattened(new))
    # A key that the journal lacks altogether is one that a later version added.
    return {
        key: f"{key} was {before.get(key)}, and is now {now.get(key)}"
        for key in {**before, **now}
        if before.get(key) != now.get(key) and key != "arm.port" and not key.endswith(".taught")
        if key in before or (key.startswith("pegs.") and key[-2] == ".")
    }


def _flattened(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(inner, f"{key}.{name}" if key else name)
    else:
        yield key, value


def _doubt(state: GameState, status: Status, changed: dict[str, str]) -> Uncertainty | None:
    if state.uncertain:
        return state.uncertain
    if not state.left_unparked:
        return None
    if trusted_pose(status) is None and not state.homes_with_disk:
        return RESTARTED
    if not (move := state.carrying):
        return None
    if not still_holds(status):
        return Uncertainty(UncertaintyKind.DISK_LOST, "the tool has let go")
    for key in changed:
        if key.startswith(f"pegs.{move.source}."):
            why = f"peg {move.source} has changed in the rig since its disk was gripped"
            return Uncertainty(UncertaintyKind.RIG_CHANGED, why)
        if not key.startswith("pegs.") and not _KEEPS_THE_GRIP.fullmatch(key):
            why = f"the rig's {key.partition('.')[0]} has changed since the disk was gripped"
            return Uncertainty(UncertaintyKind.RIG_CHANGED, why)
    return None


def _peg_under_tool(manipulator: Manipulator, status: Status) -> str | None:
    """Returns the peg on which the tool keeps a person from putting a disk.

    Pushing the tool away would lose the pose, and an arm that counts steps would not notice.
    """
    layout, pose = manipulator.planner.layout, trusted_pose(status)
    if pose is None or pose[2] >= layout.safe_z - layout.tolerance_mm(pose):
        return None
    near = peg_near(layout, pose)
    return next((name for name, peg in layout.rig.pegs.items() if peg is near), None)


def _only_the_disks(state: GameState, status: Status) -> bool:
    """Nothing has happened to the arm since the camera stopped the game."""
    by_camera = state.uncertain is not None and state.uncertain.kind is UncertaintyKind.DISKS_AMISS
    return (
        by_camera and not state.carrying and trusted_pose(status) is not None and not status.tool_on
    )


def _from(state: GameState, position: Position) -> GameState:
    """Keep to the plan, which may be somebody's own list, if the disks are still on it."""
    if position == state.position and not state.done:
        return state
    if state.carrying and position == state.position.after(state.carrying):
        return replace(state, position=position, step=state.step + 1)
    return state.replanned(position, state.goal)


def _refuse_if_holding(status: Status) -> None:
    if status.tool_on and status.holding:
        raise AnswerNeededError("the tool holds a disk: put that on its peg, then try again")
