"""This module makes an arm ready for a person to steer slowly, in a jog or in a guide."""

from collections.abc import Callable
from contextlib import suppress

from controller import events
from controller.arms.arm import Parking, Status
from controller.arms.registry import ARM_MODELS, driver_named
from controller.motion.geometry import Xyz
from controller.motion.teaching import with_peg
from controller.puzzle.position import Position
from controller.questions import HomeNow, ReleaseTool
from controller.rig.model import Peg, Rig
from controller.rig.text.editor import save_peg, save_values
from controller.runner.jog import Jogger
from controller.runner.journal import Journal
from controller.runner.mover import trusted_pose
from controller.simulation.practice import ArmPractice, Practice
from controller.views.directions import Directions, directions_of
from controller.workflows.core.connection import Connection
from controller.workflows.core.gate import Gate
from controller.workflows.rigs.ruler import peg_as_saved
from controller.workflows.setup.guide import Quit, Step, Steps, checked_jog
from controller.workflows.setup.progress import keep_progress, read_progress

_SLOW_MM_S = 30.0
# Where the practice toy stands, in mm, mm and degrees from the rig's: to teach, and only to nudge.
_FAR_OFF, _NEARLY_RIGHT = (6.0, -4.0, 2.0), (2.0, -1.0, 0.5)


class Steering:
    def __init__(self, connection: Connection, gate: Gate) -> None:
        self.gate = gate
        self.connection = connection
        self.journal = connection.journal
        self.practice: Practice | None = None
        self._jogger: Jogger | None = None
        self._just_taught = self._keeps_practice = False
        self._first_rig = connection.rig
        """Teaching moves the pegs, and must not change what "left" means as it does."""

    @property
    def jogger(self) -> Jogger:
        assert self._jogger, "not connected"
        return self._jogger

    @property
    def tool(self) -> Xyz | None:
        return self._jogger.manipulator.at if self._jogger and self._jogger.has_pose else None

    @property
    def rig_as_taught(self) -> Rig:
        """This is the rig, with any pegs that have been taught in practice."""
        rig = self.connection.rig
        for name, peg in self.connection.practice_pegs.items():
            rig = with_peg(rig, name, peg)
        return rig

    @property
    def directions(self) -> Directions:
        return directions_of(self._first_rig, self.connection.planner.mechanism)

    def tell(self, text: str, heading: str = "") -> None:
        self.connection.emit(events.Message(text, heading))

    def busy(self, doing: str) -> None:
        self.connection.emit(events.Busy(doing))

    def tell_mishaps(self) -> None:
        for mishap in self.practice.new_mishaps() if self.practice else ():
            self.tell(f"Ouch: {mishap}.")

    def watch(self) -> None:
        jogger, before = self.jogger, self.tool
        jogger.watch()
        if jogger.limp and (tool := self.tool) and tool != before:
            self.connection.emit(events.PathEnded(self.connection.now(), tool))

    # Beginning and ending.

    def practise(self, position: Position, teaching: bool = False) -> None:
        """A dry run gets a table of its own, with the toy a little off, and saves nothing.

        For a trial the toy stays where it was taught, if it was.
        """
        if (connection := self.connection).dry_run:
            self._keeps_practice = teaching or bool(connection.practice_pegs)
            misplaced = _FAR_OFF if self._keeps_practice else _NEARLY_RIGHT
            rig = connection.rig.with_smallest(position.disks)
            self.practise_on(Practice(rig, position, misplaced))

    def practise_without_toy(self) -> None:
        """A dry run gets a bare table, and an arm with the faults that its options name."""
        if (connection := self.connection).dry_run:
            self.practise_on(ArmPractice(connection.rig, connection.options.faults))

    def practise_on(self, practice: Practice) -> None:
        self.practice, self.journal = practice, Journal()
        self.connection.use_bench(practice.bench)

    def get_ready(self, rig: Rig, may_keep_pose: bool = False) -> Steps[None]:
        """Connect, and establish the pose. Nothing moves or lets go before a step is accepted."""
        status = self.connect(rig)
        yield from self.free_the_tool(status)
        home = rig.arm.home
        self._just_taught, self.gate.taught_with = (
            self.gate.taught_with is self.jogger.manipulator,
            None,
        )
        if may_keep_pose and self._just_taught and trusted_pose(status) is not None:
            home = False
        elif home:
            actions = {"accept": "home now"}
            if trusted_pose(status) is not None:
                actions["keep"] = "it has homed already"
            text = "The arm first finds its home position. See that its way is clear of the toy."
            home = (yield Step("home", actions, text)).name == "accept"
            self.busy("Homing" if home else "Reading the pose")
        elif status.restarted and not (self.practice or driver_named(rig.arm.driver).calibrated):
            self.tell(
                "This arm does not home, and may measure from wherever it was switched on. "
                "Mark that place, and start it there every time."
            )
        self.jogger.establish_pose(home)

    def free_the_tool(self, status: Status) -> Steps[None]:
        """Warns a person before a tool that is on lets go, as it will with the first motion."""
        if status.tool_on:
            text = "The tool is switched on. If it holds a disk, take that in your hand."
            yield Step("let-go", {"accept": "let go"}, text)

    def take_stop_as_tried(self) -> None:
        """Lifts a stop that the guide asked for. Its caller must ask before it moves again."""
        self.connection.switch.stopping = False
        self.watch()

    def connect(self, rig: Rig) -> Status:
        """Moves nothing."""
        connection, journal = self.connection, self.journal
        if not self.practice:
            self.gate.admit_steering()
        connection.plan_with(rig, min(_SLOW_MM_S / rig.arm.speed_mm_s, 0.5))
        self.busy("Connecting")
        manipulator, status = connection.connect()
        manipulator.carrying, self._jogger = False, Jogger(manipulator)
        state = journal.last
        if state and state.under_way:
            why = "the arm has been set up again since the game stopped"
            journal.note_uncertain(events.UncertaintyKind.BY_HAND, why)
        return status

    def have_disks_moved(self) -> None:
        """Call this on telling the person to move the disks, which the journal cannot follow."""
        why = "the disks were moved by hand to set the arm up"
        self.journal.note_uncertain(events.UncertaintyKind.BY_HAND, why)

    def offer_parking(self, get_clear: Callable[[], object], may_stay: bool = False) -> Steps[None]:
        """Also after quitting: parking may be what keeps a board's zero, or lets servos cool."""
        manipulator = self.jogger.manipulator
        if isinstance(manipulator.arm, Parking):
            text = "The arm should be parked. It rises first: see that its way is clear."
            with suppress(Quit):
                step = Step("park", {"accept": "park the arm"}, text)
                if may_stay:
                    text = "To verify now, leave the arm where it is. Otherwise park it."
                    actions = {**step.actions, "keep": "leave it there"}
                    step = Step("park", actions, text, suggested="keep")
                if (yield step).name == "keep":
                    return
                self.busy("Parking")
                get_clear()
                manipulator.park()

    def finish(self) -> None:
        try:
            if self._jogger:
                self._jogger.stiffen()
        finally:
            if self.practice:
                self.connection.use_bench(None)

    def save(self, name: str, peg: Peg) -> None:
        """In the rig's file if it has one, and for the commands that follow."""
        connection, peg = self.connection, peg.model_copy(update={"taught": None})
        if self._keeps_practice:
            connection.practice_pegs[name] = peg
        elif not self.practice:
            if connection.rig.file:
                save_peg(connection.rig.file, name, peg, ARM_MODELS, connection.rig)
            connection.rig = with_peg(connection.rig, name, peg)

    def save_guess(self, name: str, peg: Peg) -> None:
        """Saves a place that was worked out. A game refuses it until it has been verified."""
        connection, peg = self.connection, peg.model_copy(update={"taught": False})
        if self._keeps_practice:
            connection.practice_pegs[name] = peg
        elif not self.practice:
            if connection.rig.file:
                save_values(connection.rig.file, {("pegs", name): peg_as_saved(peg)}, ARM_MODELS)
            connection.rig = with_peg(connection.rig, name, peg)

    def is_taught_by_touch(self, name: str) -> bool:
        """Tells whether teaching has given this peg its place, and not a guess or a keyboard."""
        rig = self.rig_as_taught
        taught = rig.taught_with or self._just_taught
        if self.practice:
            taught = name in self.connection.practice_pegs
        return bool(taught) and rig.pegs[name].taught is None

    def note_finished(self, step: str) -> None:
        """Ticks this step of the set-up, for the terminal and the panel alike."""
        rig = self.connection.rig
        if not self.connection.dry_run:
            keep_progress(rig.file, read_progress(rig.file).finishing(rig, step))

    # A jog outside any guide.

    def single_jog(self, x: object, y: object, z: object) -> Callable[[], Xyz]:
        by, connection = checked_jog(x, y, z), self.connection

        def jog() -> Xyz:
            if position := connection.first_position():
                connection.build_bench(position)
            status = self.connect(connection.rig)
            if status.tool_on:
                self.gate.ask(
                    ReleaseTool("the tool is switched on, and may hold a disk", False, None)
                )
            home = connection.rig.arm.home and trusted_pose(status) is None
            if home:
                self.gate.ask(
                    HomeNow("the arm must home first: see that its way is clear of the toy")
                )
            self.jogger.establish_pose(home)
            self.journal.note_parked(False)
            self.jogger.step(by)
            return self.jogger.manipulator.at

        return jog
