"""A connection holds the way to one arm, for any number of commands."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from controller import events
from controller.arms.arm import Arm, Interruptible, Status
from controller.arms.link.base import Link, Tap
from controller.arms.link.stop import StopSwitch
from controller.arms.registry import mechanism_of
from controller.errors import (
    DeviceError,
    DeviceRestartedError,
    DiskLostError,
    InputError,
    JournalError,
    MayStillMoveError,
    StoppedError,
)
from controller.events import UncertaintyKind
from controller.motion.planner import Planner
from controller.options import Options
from controller.puzzle.position import Position
from controller.rig.model import Peg, Rig
from controller.rig.taught import distrust_by_journal
from controller.runner.journal import Journal
from controller.runner.manipulator import Manipulator
from controller.runner.mover import trusted_pose
from controller.runner.player import Controls, Player
from controller.runner.recovery import RESTARTED
from controller.simulation.bench import Bench
from controller.simulation.link import SimulatedLink
from controller.workflows.core.camera import LiveCamera
from controller.workflows.core.ends import read_ends
from controller.workflows.core.links import adapter_for, create_arm, open_link
from controller.workflows.core.result import Result, incidents_on
from controller.workflows.core.traces import FAILURE, WIRE, WireTail, keep_trace

_UNCERTAINTIES = {
    DeviceRestartedError.code: UncertaintyKind.RESTARTED,
    "disks-amiss": UncertaintyKind.DISKS_AMISS,
}


class _WallClock:
    asked_s: float | None = None

    def now(self) -> float:
        return time.perf_counter()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class Connection:
    """Plays on `arm` if there is one, else on the simulator in a dry run, else on the port.

    The port opens at the first `connect` and stays open, because opening it resets many boards.
    """

    def __init__(
        self,
        rig: Rig,
        journal: Journal,
        emit: events.Listener,
        arm: Arm | type[Arm] | None = None,
        port: str | None = None,
        dry_run: bool = False,
        options: Options = Options(),  # noqa: B008
        switch: StopSwitch | None = None,
    ) -> None:
        self._adapter = self._own_arm = None
        if arm is not None and not isinstance(arm, type):
            self._own_arm = arm
        elif not dry_run:
            self._adapter = adapter_for(rig, port, arm or options.adapter)
        self.journal, self.dry_run = journal, dry_run
        self.take(rig)
        self.listeners: list[events.Listener] = [emit]
        self.options = options
        self.switch = switch or StopSwitch()
        self.controls = Controls()
        self.wire_tail = WireTail()
        self.taps: list[Tap] = [*options.taps, *[self.wire_tail.tap] * (not dry_run)]
        self.planner = Planner(rig, mechanism_of(rig))
        """For the command in hand, which may play fewer disks, or more slowly."""
        self.bench: Bench | None = None
        self.practice_pegs: dict[str, Peg] = {}
        """What has been taught in a dry run. Only a trial in that dry run goes by it."""
        self.link: Link | None = None
        self.camera = LiveCamera(self)
        self._port = port
        self._player: Player | None = None
        self._sound = False
        """The driver has not failed since it connected."""
        self._answered = False
        """An arm has answered on the port that is open."""
        self._before = (0, 0)
        self._share = 1.0
        self.follows_speed = False
        """A game is under way, whose speed the controls may change. A guide keeps its own."""

    @property
    def player(self) -> Player:
        assert self._player, "not connected"
        return self._player

    @property
    def is_open(self) -> bool:
        """This is true if the arm has answered, and has not failed since."""
        return self._player is not None and self._sound

    @property
    def has_own_arm(self) -> bool:
        """This is true if the arm is driven by its owner's code, and not by a driver of ours."""
        return self._own_arm is not None or self._adapter is not None

    @property
    def can_interrupt(self) -> bool:
        return isinstance(self._own_arm, Interruptible)

    @property
    def opens_a_port(self) -> bool:
        """This is true if the next `connect` opens a real port, which restarts some boards."""
        if self._adapter:
            return not self.is_open
        return self.link is None and self._own_arm is None and not self.dry_run

    @property
    def seen_by(self) -> events.SeenBy | None:
        return "simulator" if self.dry_run else self._player.seen_by if self._player else None

    def now(self) -> float:
        return self.link.now() if self.link else 0.0 if self.dry_run else time.perf_counter()

    def emit(self, event: events.Event) -> None:
        for listener in self.listeners:
            listener(event)
        if isinstance(event, events.MoveBegan | events.Paused | events.PathEnded):
            self._follow_speed()

    def _follow_speed(self) -> None:
        share, game = self.controls.speed_share, self.journal.last
        if self.follows_speed and self._share != share and game and self._player:
            self._share = share
            self._player.follow_speed()
            self.planner = self._player.manipulator.planner

    def warn(self, text: str) -> None:
        self.emit(events.Warned(text))

    def plan_with(self, rig: Rig, speed_share: float = 1.0) -> None:
        """A planner remembers its paths, so it is kept for as long as it fits."""
        self._share = speed_share
        if (rig, rig.arm.speed_mm_s * speed_share) != (self.planner.rig, self.planner.speed_mm_s):
            self.planner = Planner(rig, mechanism_of(rig), speed_share)

    def first_position(self) -> Position | None:
        """Before any game, only the simulator's disks are known to be anywhere."""
        if self.dry_run:
            with suppress(InputError):
                return read_ends(self.rig, None, None, None, self.options.disks)[0]
        return None

    def use_bench(self, bench: Bench | None) -> None:
        """In a dry run: another simulated arm and table."""
        self.close()
        self.bench = bench
        if bench is None:
            self.journal.note_new_table()

    def build_bench(self, position: Position) -> None:
        if self.dry_run and self.bench is None:
            self.bench = Bench(self.rig, position, self.options.faults, self.options.seed)

    def lay_table(self, position: Position) -> None:
        """In a dry run, do what a person does for a real one: stand the disks like this."""
        if self.dry_run and self.bench and self.bench.position() != position.as_dict():
            self.bench.world.arrange(position.as_dict())

    def tidy_table(self, position: Position, pose_lost: bool) -> None:
        """In a dry run, do what a person is asked to do after a mishap."""
        self.lay_table(position)
        if self.dry_run and self.bench and pose_lost:
            self.bench.device.carry_to_rest()

    def can_take(self, rig: Rig) -> bool:
        """Tells whether the open driver, camera and journal would all suit this rig too."""
        old = self.rig
        kept = [(one.file, one.arm, one.tool, tuple(one.pegs), one.camera) for one in (old, rig)]
        needs_old_toy = self.journal.last or rig.camera.source
        return not (self.dry_run or kept[0] != kept[1] or (needs_old_toy and old.toy != rig.toy))

    def take(self, rig: Rig) -> None:
        """Goes on with this rig. Pegs that it has outdated since the last game are untaught."""
        last = None if self.dry_run else self.journal.last
        self.rig = distrust_by_journal(rig, last.rig) if last else rig

    def set_pace(self, pace: float | None) -> None:
        self.options = replace(self.options, pace=pace)
        if isinstance(self.link, SimulatedLink):
            self.link.set_pace(pace)

    def interrupt(self) -> None:
        """Cuts short a call of a user's own arm. Our own drivers need no more than the switch."""
        if self._player and isinstance(self._own_arm, Interruptible):
            self._own_arm.interrupt()

    # The connection.

    def connect(self) -> tuple[Manipulator, Status]:
        """Stop whatever the device is doing, and see how it stands."""
        status = None
        if self.link:
            self.link.wake()
        if self._player and self._sound:
            self._player.manipulator.planner = self.planner
            try:
                status = self._player.manipulator.halt_and_read()
            except DeviceError:
                # It restarted, or hung up, while nobody was using it.
                self._sound = False
        if status is None:
            self._player = Player(self._new_manipulator(), self.journal, self.controls)
            status = self._player.manipulator.connect()
            self._sound = self._answered = True
        return self.player.manipulator, status

    def read_status(self) -> Status:
        """Connects if need be, and reads the arm. A restart in a game goes into the journal.

        A stop holds until the next game, but does not refuse this, since nothing moves.
        """
        with self.switch.shield():
            status = self.connect()[1]
        last = self.journal.last
        in_a_game = last and last.left_unparked and not last.done and last.uncertain != RESTARTED
        if in_a_game and trusted_pose(status) is None:
            # Recorded now, because the evidence may be gone by the time of the resume.
            self.journal.note_uncertain(RESTARTED.kind, RESTARTED.text)
        return status

    def ping(self) -> None:
        """Raises DeviceError if the open arm no longer answers. It never opens the port again."""
        if self.link:
            self.link.wake()
        manipulator = self.player.manipulator
        try:
            with self.switch.shield():
                manipulator.with_recovery(manipulator.arm.status, needs_pose=False)
        except DeviceError as error:
            self._note_failure(error)
            if isinstance(error, MayStillMoveError):
                # It was at rest, so there is nothing to warn of.
                cause, remedy = "the arm no longer answers", "switch it on, and check its cable"
                raise DeviceError(cause, remedy=remedy, code=error.code) from error
            raise

    def _note_failure(self, error: DeviceError) -> None:
        self._sound = False
        lost = isinstance(error, DeviceRestartedError | DiskLostError)
        if lost and self.journal.last and not self.journal.state.done:
            with suppress(JournalError):
                kind = _UNCERTAINTIES.get(error.code, UncertaintyKind.DISK_LOST)
                self.journal.note_uncertain(kind, str(error))

    def _new_manipulator(self) -> Manipulator:
        own = self._adapter(self.switch, self._tap) if self._adapter else self._own_arm
        if own is not None:
            self._hang_up()
            return Manipulator(own, _WallClock(), self.planner, self.switch, self.emit)
        if self.link and not self._is_alive(self.link):
            self._hang_up()
        if self.link is None:
            if self.bench:
                self.link = self.bench.link(self.switch, self.options.pace)
            else:
                self.link = open_link(self.rig, self._port, self.switch)
            self.link.taps.append(self._tap)
        arm = create_arm(self.rig, self.link, self.warn)
        return Manipulator(arm, self.link, self.planner, self.switch, self.emit)

    def holds_port(self) -> bool:
        """Tells whether a port is still open on which the arm has answered."""
        if self._adapter:
            return self.is_open
        return self._answered and self.link is not None and self._is_alive(self.link)

    def _is_alive(self, link: Link) -> bool:
        with self.switch.shield(), suppress(DeviceError):
            link.read(link.now() + 0.05)
            link.read(link.now() + 0.05)
            return True
        return False

    def _tap(self, time_s: float, sent: bool, data: bytes) -> None:
        for tap in self.taps:
            tap(time_s, sent, data)

    def close(self) -> None:
        """Changes nothing on the device. The next `connect` opens the port again."""
        try:
            self._hang_up()
        finally:
            keep_trace(self.journal, WIRE, self.wire_tail.text())
            self.camera.close()

    def _hang_up(self) -> None:
        player, link, self._player, self.link = self._player, self.link, None, None
        self._answered = False
        try:
            if player:
                player.manipulator.arm.close()
        finally:
            if link:
                link.close()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """However a command ends early, the arm is stopped and the journal stays true."""
        if self.link:
            self.link.wake()
        try:
            with self._halting_on_errors():
                yield
        except DeviceError as error:
            if not self.dry_run:
                text = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {error}\n\n{self.wire_tail.text()}"
                keep_trace(self.journal, FAILURE, text)
            raise

    @contextmanager
    def _halting_on_errors(self) -> Iterator[None]:
        try:
            yield
        except (DeviceRestartedError, DiskLostError, MayStillMoveError) as error:
            self._note_failure(error)
            raise
        except StoppedError:
            raise
        except BaseException as error:
            self._sound &= not isinstance(error, DeviceError)
            manipulator = self._player and self._player.manipulator
            with suppress(DeviceRestartedError):
                if (
                    manipulator
                    and not manipulator.halt()
                    and manipulator.first_motion_s is not None
                ):
                    self.warn(str(MayStillMoveError()))
            raise

    # What came of a command.

    def reset_counts(self) -> None:
        if self._player:
            self._player.moves_made, self._player.manipulator.first_motion_s = 0, None
        if self.bench:
            world = self.bench.world
            self._before, world.first_motion_s = (world.moves, len(world.incidents)), None

    def forget_checks(self) -> None:
        if self._player:
            self._player.forget_checks()

    @property
    def has_moved(self) -> bool:
        """This is true once the command in hand has set the arm in motion."""
        return self._player is not None and self._player.manipulator.first_motion_s is not None

    def result(self) -> Result:
        """How things stand, also after a command that ended early."""
        state = self.journal.last
        status = "solved" if state is None or state.solves else "played"
        if bench := self.bench:
            position, incidents = bench.position(), incidents_on(bench, self._before[1])
            moves, seconds = bench.world.moves - self._before[0], bench.seconds()
            result = Result(status, moves, position, seconds, incidents, self.seen_by)
            return result.judged_against(state.goal.as_dict() if state else None)
        moves, seconds = 0, 0.0
        if player := self._player:
            moves, first_s = player.moves_made, player.manipulator.first_motion_s
            seconds = 0.0 if first_s is None else player.manipulator.clock.now() - first_s
        position = state.position.as_dict() if state else {}
        return Result(status, moves, position, seconds, (), self.seen_by)
