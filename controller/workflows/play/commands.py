"""This module plays games and single moves on a connection.

Each command checks its arguments at once, and returns the part that asks and moves. A front end
with a worker thread can so refuse bad input before it accepts a command.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from controller import events
from controller.errors import InputError
from controller.puzzle.position import Move, Position
from controller.puzzle.stated import Stated, read_position
from controller.runner.mover import required_pose, trusted_pose
from controller.runner.player import PositionSensor, Stepping
from controller.runner.recovery import changes
from controller.runner.state import GameState
from controller.workflows.camera.monitor import CameraMonitor
from controller.workflows.core.connection import Connection
from controller.workflows.core.gate import Basis, Consent, Gate, ProposedGame
from controller.workflows.core.journals import find_orphan
from controller.workflows.core.result import Result
from controller.workflows.play.replay import Replay
from controller.workflows.play.request import (
    GameRequest,
    choose_game,
    is_word,
    require_same_pegs,
    stated_move,
)


@dataclass(frozen=True)
class Manner:
    """A manner says how a game is played, whichever game that is."""

    speed_share: float = 1.0
    step: Stepping = False
    replay: Path | None = None


class GameCommands:
    def __init__(self, connection: Connection, gate: Gate) -> None:
        self._connection = connection
        self._journal = connection.journal
        self._gate = gate
        self._mistake: events.ListStops | None = None
        """The illegal move at which the game that was last chosen will stop."""

    def play(self, request: GameRequest, manner: Manner, consent: Consent) -> Callable[[], Result]:
        proposal = self._propose(request, manner.speed_share)
        watched = self._is_watched(proposal.game, proposal.basis is Basis.SEEN)
        recorder = self._recorder(manner.replay)
        self._connection.build_bench(proposal.game.start)

        def play() -> Result:
            monitor = self._monitor(proposal.game, watched)
            game = self._gate.admit(proposal, consent, monitor)
            if recorder:
                recorder.mistake = self._mistake
            with self._recording(recorder, game.start):
                self._gate.begin(game, consent, monitor, proposal.basis)
                self._play(manner.step, monitor)
            return self._result()

        return play

    def arrange(
        self, request: GameRequest, share: float, sensor: PositionSensor
    ) -> Callable[[], None]:
        """Plays a game that the camera does not judge, since it is still to learn how."""
        proposal = self._propose(request, share)
        self._connection.build_bench(proposal.game.start)

        def arrange() -> None:
            self._gate.begin(self._gate.admit(proposal, Consent(), None), Consent(), None)
            self._play(False, sensor)

        return arrange

    def resume(
        self, position: Stated | None, goal: Stated | None, manner: Manner, confirm: bool
    ) -> Callable[[], Result]:
        connection, gate = self._connection, self._gate
        gate.catch_up()
        state = self._game_to_resume()
        self._plan_for(state.position.disks, manner.speed_share)
        if not state.done or (position, goal) != (None, None):
            gate.require_taught()
        last, by_eye = state.position, is_word(position, "camera", connection.rig)
        watched = self._is_watched(state, by_eye)
        stated, wanted = (
            None if given is None else read_position(given, last.pegs, last.disks)
            for given in (None if by_eye else position, goal)
        )
        recorder = self._recorder(manner.replay)
        consent = Consent(confirm, freed=position is not None)

        def resume() -> Result:
            if state.done and position is None and wanted in (None, last):
                connection.emit(events.Message("That game is already finished."))
                if state.parked:
                    return connection.result()
            elif state.done and position is None and wanted and not state.uncertain:
                onward = replace(state.replanned(last, wanted), games_left=0)
                gate.confirm(onward, consent, Basis.RECKONED)
            now = connection.planner.rig.model_dump(mode="json")
            for change in changes(state.rig, now).values():
                connection.warn(f"The rig has changed: {change}.")
            gate.admit_resume(consent)
            monitor = self._monitor(state, watched)
            with self._recording(recorder, last):
                if gate.recovery(consent, monitor).take_up(stated, wanted, by_eye):
                    gate.table_agreed = True
                    self._play(manner.step, monitor)
            return self._result()

        return resume

    def begin(self, request: GameRequest, share: float, consent: Consent) -> Callable[[], None]:
        proposal = self._propose(request, share, single=True)
        watched = self._is_watched(proposal.game, proposal.basis is Basis.SEEN)
        self._connection.build_bench(proposal.game.start)

        def begin() -> None:
            monitor = self._monitor(proposal.game, watched)
            game = self._gate.admit(proposal, consent, monitor)
            self._gate.begin(replace(game, ready=False), consent, monitor, proposal.basis)
            with self._playing(False):
                self._connection.emit(events.GettingReady())
                self._connection.player.play_unparked(monitor)

        return begin

    def move(self, source: str, target: str) -> Callable[[], Move]:
        connection, state = self._connection, self._idle_game()
        if state.uncertain or not self._gate.table_agreed:
            raise _not_begun()
        move = stated_move(state.position.as_dict(), (source, target))
        self._plan_as_last(state)
        self._gate.require_taught()
        watched = self._is_watched(state)

        def make() -> Move:
            rig = connection.planner.rig.model_dump(mode="json")
            self._gate.recovery(Consent()).begin_single(replace(state.as_single(move), rig=rig))
            with self._playing(False):
                connection.player.play_unparked(self._monitor(state, watched))
            return move

        return make

    def park(self) -> Callable[[], None]:
        connection = self._connection
        state = self._journal.last and self._idle_game()
        if state:
            self._plan_as_last(state)

        def park() -> None:
            if connection.link is None and connection.dry_run:
                return
            self._gate.mind_orphan()
            manipulator, status = connection.connect()
            if trusted_pose(status) is None and (state is None or state.parked):
                # It has not been moved since it was switched on.
                return
            required_pose(status)
            self._gate.recovery(Consent()).mind_the_tool(status)
            manipulator.take_up(carrying=False)
            manipulator.withdraw()
            manipulator.park()
            self._journal.note_parked(True)

        return park

    # Checking.

    def _propose(self, request: GameRequest, share: float, single: bool = False) -> ProposedGame:
        connection = self._connection

        def emit(event: events.Event) -> None:
            if isinstance(event, events.ListStops):
                self._mistake = event
            connection.emit(event)

        def choose(wanted: GameRequest) -> tuple[GameState, Basis]:
            self._mistake = None
            last = self._journal.last
            game, basis = choose_game(connection.rig, wanted, last, connection.dry_run, emit)
            self._plan_for(game.start.disks, share)
            return game.as_single() if single else game, basis

        def from_found(found: Position) -> GameState:
            return choose(replace(request, found=found, disks=found.disks))[0]

        self._gate.catch_up()
        # A list can be judged only once the camera has said where it starts.
        by_eye = is_word(request.start, "camera", connection.rig)
        game, basis = choose(replace(request, moves=None) if by_eye else request)
        self._gate.require_taught()
        return ProposedGame(game, basis, from_found)

    def _is_watched(self, game: GameState, by_eye: bool = False) -> bool:
        watched = self._connection.camera.watches(game.position.disks)
        if by_eye and not watched:
            raise InputError(
                "no camera is in use, so none can say where the disks are",
                remedy="set one up and give the rig its camera.source, or state the position",
                code="no-camera",
            )
        return watched

    def _plan_for(self, disks: int, share: float) -> None:
        self._gate.plan_for(disks, share)
        self._connection.controls.speed_share = share

    def _plan_as_last(self, state: GameState) -> None:
        """Plans again, because a guide has its own speed, and may have changed the pegs."""
        self._gate.plan_for(state.position.disks, self._connection.controls.speed_share)

    def _game_to_resume(self) -> GameState:
        connection, state = self._connection, self._journal.last
        if state is None and self._journal.left_by_dry_run:
            raise InputError("that journal is a dry run's: only a real run can be resumed")
        if state is None or (state.done and state.parked):
            orphan = None if connection.dry_run else find_orphan(connection.rig, self._journal)
            if orphan and (state is None or orphan.state.holds_disk):
                raise OrphanGameError(orphan.journal, orphan.state)
        if state is None:
            raise InputError(
                "there is no game to resume",
                remedy="play one, or name its journal=",
                code="no-game",
            )
        require_same_pegs(state, connection.rig)
        return state

    def _idle_game(self) -> GameState:
        state = self._journal.last
        if state is None:
            raise _not_begun()
        if not state.done:
            raise InputError(
                f"a game is unfinished, and {state.describe()}",
                remedy="call resume() first",
                code="unfinished",
            )
        return state

    def _recorder(self, path: Path | None) -> Replay | None:
        return Replay(path, self._connection.emit) if path else None

    # Moving.

    def _monitor(self, game: GameState, watched: bool) -> CameraMonitor | None:
        disks = game.position.disks
        return CameraMonitor(self._connection, self._gate.ask, disks) if watched else None

    def _recording(self, recorder: Replay | None, start: Position) -> AbstractContextManager[None]:
        return recorder.of_run(self._connection, start) if recorder else nullcontext()

    @contextmanager
    def _playing(self, step: Stepping) -> Iterator[None]:
        connection = self._connection
        connection.controls.step, connection.follows_speed = step, True
        try:
            yield
        finally:
            connection.follows_speed = False

    def _play(self, step: Stepping, sensor: PositionSensor | None) -> None:
        with self._playing(step):
            self._connection.emit(events.Moving())
            self._connection.player.play(sensor)

    def _result(self) -> Result:
        connection = self._connection
        if (bench := connection.bench) and connection.dry_run and (names := bench.wire.unstruck()):
            commands = bench.wire.commands
            connection.warn(f"{', '.join(names)} never struck in the game's {commands} commands")
        return connection.result()


def _not_begun() -> InputError:
    return InputError("the disks' places have not been stated: call begin() first")


class OrphanGameError(InputError):
    def __init__(self, journal: str, state: GameState) -> None:
        super().__init__(
            f"this rig has no game to resume, but the journal {journal} has one for the same arm "
            f"and pegs, in which {state.describe()}",
            remedy="if the rig file was renamed or moved, name that journal= and resume",
            code="stray-game",
        )
        self.journal = journal
