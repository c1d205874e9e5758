"""This guide tries the taught pegs slowly, and lets a person correct them."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from controller.errors import HanoiError
from controller.events import State
from controller.motion.checks.margins import Survey
from controller.motion.geometry import Xyz
from controller.motion.jogging import way_over
from controller.motion.layout import Layout
from controller.motion.teaching import shifted, with_peg
from controller.puzzle.position import Move, Position
from controller.puzzle.stated import Stated
from controller.rig.model import Rig
from controller.rig.taught import untaught_pegs
from controller.views.instructions import disk_word, peg_word, tool_word
from controller.workflows.core.gate import Basis
from controller.workflows.play.request import GameRequest, basis_of, choose_positions
from controller.workflows.rigs.ruler import box_reminder
from controller.workflows.setup.guide import Quit, Step, Steps
from controller.workflows.setup.steering import Steering

_NUDGES_MM = (1.0, 0.1)
_LEAST_NUDGE_MM = 0.06
_FIRST_GAME_DISKS = 3


def disks_for_a_trial(rig: Rig, state: State) -> int | None:
    """Set-up ends with three disks on the toy, so that the first game is a short one."""
    if rig.puzzle.start or rig.puzzle.goal:
        return None
    last = state.position or state.last_position or {}
    return min(sum(map(len, last.values())) or _FIRST_GAME_DISKS, rig.toy.disks)


def verifying_steps(steering: Steering, disks: int | None, start: Stated | None) -> Steps[str]:
    """Checks its arguments at once."""
    connection = steering.connection
    steering.gate.catch_up()
    wish = GameRequest(disks, start, next(iter(connection.rig.pegs)))
    position = choose_positions(connection.rig, wish, connection.journal.last, connection.emit)[0]
    steering.gate.plan_for(position.disks, 1.0, steering.rig_as_taught)
    return _steps(steering, position, basis_of(connection.rig, wish))


def _steps(steering: Steering, start: Position, basis: Basis) -> Steps[str]:
    if not steering.connection.dry_run:
        steering.gate.admit_steering()
    # No camera watches a trial, so the start `camera` counts for no more than a default.
    position = steering.gate.find_disks(start, Basis.DEFAULT if basis is Basis.SEEN else basis)
    steering.gate.note_stated(position, basis)
    steering.gate.plan_for(position.disks, 1.0, steering.rig_as_taught)
    rig = steering.connection.planner.rig
    steering.practise(position)
    yield from steering.get_ready(rig, may_keep_pose=True)
    steering.jogger.manipulator.check_limits()
    trial = _Trial(steering, position)
    try:
        yield from trial.run()
    except Quit:
        yield from trial.give_up()
        return "quit"
    except HanoiError:
        trial.say_where_the_disk_is()
        raise
    steering.note_finished("verify")
    return "bumped" if steering.practice and steering.practice.bench.world.incidents else "done"


class _Stop(NamedTuple):
    """A place where the tool waits while the person looks."""

    peg: str
    tip: Callable[[Layout], Xyz]
    low: bool
    """Near enough to a seat for the height to be judged too."""
    question: str
    then: str


class _Trial:
    def __init__(self, steering: Steering, position: Position) -> None:
        self._steering = steering
        self._jogger = steering.jogger
        self._manipulator = steering.jogger.manipulator
        self._position = position
        self._heading = ""
        rig = self._manipulator.planner.rig
        self._peg, self._disk, self._tool = peg_word(rig), f"{disk_word(rig)} 1", tool_word(rig)
        self._jaws = rig.tool.type == "jaws"
        self._fork = rig.tool.type == "fork"
        self._is_tight = rig.toy.has_pegs or self._fork
        self._gap_mm = rig.motion.clearance_mm
        # Such a game is marked uncertain already, and its goal is worth keeping.
        last = steering.journal.last
        self._game_unfinished = bool(
            last and last.ready and not last.done and last.start != last.goal
        )

    def run(self) -> Steps[None]:
        steering, manipulator, pegs = self._steering, self._manipulator, self._position.pegs
        rig, first = manipulator.planner.rig, pegs.index(self._position.places()[1])
        # Where the tool has touched the first peg, it need not go round empty as well.
        touched = steering.is_taught_by_touch(pegs[first])
        text = f"{self._how_to_stand()} The arm will carry the smallest one round, slowly."
        if not touched:
            text += f" First it hovers over each {self._peg}."
            if untaught_pegs(rig):
                text += f" The {self._peg}s are not yet taught: if it misses them, quit and teach."
        actions = {"accept": f"go over {self._peg} {pegs[first if touched else 0]}"}
        yield Step("ready", actions, text, reminder=box_reminder(rig))
        for peg in () if touched else pegs:
            yield from self._hover(peg)
        yield from self._approach(pegs[first])
        for target in (*pegs[first + 1 :], *pegs[:first]):
            last = touched and target == pegs[first - 1]
            then = f"set it down, then take it back to {pegs[first]}" if last else "set it down"
            yield from self._carry(Move(1, self._position.places()[1], target), then)
        back = Move(1, self._position.places()[1], pegs[first])
        yield from self._carry(back, None if touched else "set it down")
        steering.busy("Rising")
        for name, place in manipulator.planner.rig.pegs.items():
            if place.taught is False:
                steering.save(name, place)
        manipulator.withdraw()
        manipulator.park()
        if not self._game_unfinished:
            steering.journal.note_parked(True)

    def _how_to_stand(self) -> str:
        word = disk_word(self._manipulator.planner.rig)
        stacks = {peg: stack for peg, stack in self._position.as_dict().items() if stack}
        if len(stacks) > 1:
            places = (f"{', '.join(map(str, stack))} on {peg}" for peg, stack in stacks.items())
            return f"Stand the {word}s like this, where 1 is the smallest: {'; '.join(places)}."
        count, toy = self._position.disks, self._steering.connection.rig.toy
        which = f"{count} {word}{'s' * (count > 1)}"
        if count < toy.disks or toy.left_out_diameters_mm:
            widths = ", ".join(f"{mm:g}" for mm in toy.disk_diameters_mm[:count])
            which = f"only {which} ({widths} mm wide)"
        return f"Stack {which} on {self._peg} {next(iter(stacks))}."

    def _hover(self, peg: str) -> Steps[None]:
        def over_axis(layout: Layout) -> Xyz:
            return *layout.axis(layout.rig.pegs[peg], layout.safe_z), layout.safe_z

        what = "round end of the fork's slot" if self._fork else self._tool
        question = f"{'Are' if self._jaws else 'Is'} the {what} centred over the {self._peg}?"
        yield from self._wait_at(
            _Stop(peg, over_axis, False, question, "go on"), f"Over {self._peg} {peg}"
        )

    def _approach(self, peg: str) -> Steps[None]:
        stack = self._position.stack(peg)
        heading = f"Picking {self._disk} from {peg}"

        def over(layout: Layout) -> Xyz:
            return layout.column(peg, layout.hang_mm(1), layout.safe_z, layout.standoff_mm)

        question = f"Is the way down clear for the {self._tool}?"
        yield from self._wait_at(_Stop(peg, over, False, question, "lower"), heading)
        if self._fork:
            yield from self._slide_in(peg, stack)
        elif self._jaws:
            self._steering.busy("Lowering")
            self._jogger.go(lambda at: self._manipulator.planner.fetch(at, self._position, peg))
            layout = self._manipulator.planner.layout
            depth_mm = layout.rig.toy.thickness_mm(1) - layout.hang_mm(1)
            question = (
                f"Is {self._disk} centred between the fingertips, {depth_mm:.0f} mm below its top?"
            )
            yield from self._wait_at(
                _Stop(peg, lambda layout: layout.seat(peg, stack), True, question, "grip")
            )
        else:
            question = f"Is the {self._tool} {self._gap_mm:g} mm above {self._disk}?"
            yield from self._wait_at(
                _Stop(peg, self._above_seat(peg, stack, False), True, question, "lower and grip")
            )

    def _slide_in(self, peg: str, stack: tuple[int, ...]) -> Steps[None]:
        """The fork's height is judged before it goes in, where a wrong one would push a disk."""

        def behind(layout: Layout) -> Xyz:
            x, y, z = layout.seat(peg, stack)
            return x, y + layout.standoff_mm, z

        question = (
            f"Seen from the side, are the tines level with the gap under {self._disk}'s plate?"
        )
        yield from self._wait_at(_Stop(peg, behind, True, question, "slide in"))
        question = (
            f"Is {self._disk}'s neck in the middle of the slot, with the tines touching nothing?"
        )
        yield from self._wait_at(
            _Stop(peg, lambda layout: layout.seat(peg, stack), True, question, "lift it")
        )

    def _carry(self, move: Move, then: str | None) -> Steps[None]:
        """`then` has the words of the last button. With None, the disk goes unasked."""
        manipulator = self._manipulator
        self._steering.busy("Gripping")
        self._note_in_journal(move)
        manipulator.pick(self._position, move)
        manipulator.carrying = True
        if then:
            yield from self._show_over(move, then)
        self._steering.busy("Setting it down")
        manipulator.carry(self._position, move)
        self._position = self._position.after(move)
        manipulator.release()
        self._note_in_journal(None)

    def _show_over(self, move: Move, then: str) -> Steps[None]:
        manipulator, peg = self._manipulator, move.target
        stack = (*self._position.stack(peg), move.disk)

        def over(layout: Layout) -> Xyz:
            return layout.column(peg, layout.hang_mm(1), layout.safe_z)

        what = "hole" if manipulator.planner.rig.toy.has_pegs else "middle"
        question = f"Is {self._disk}'s {what} centred over the {self._peg}?"
        stop = _Stop(peg, over, False, question, "lower")
        self._heading = f"Carrying {self._disk} to {peg}"
        if manipulator.planner.rig.toy.has_pegs or not self._steering.is_taught_by_touch(peg):
            yield from self._wait_at(stop)
        else:
            # A pad has no peg to hit, and the descent stops short of it.
            self._go_to(stop)
        question = f"Does {self._disk} hang freely, {self._gap_mm:g} mm above its seat?"
        if manipulator.planner.rig.toy.cone_height_mm:
            question = (
                f"Is the tip of {self._disk}'s cone {self._gap_mm:g} mm over the socket's middle?"
            )
        yield from self._wait_at(
            _Stop(peg, self._above_seat(peg, stack, True), True, question, then)
        )

    def _note_in_journal(self, move: Move | None) -> None:
        """So that, should the trial end with a disk in the tool, a game does not drop it."""
        if self._game_unfinished:
            return
        journal, rig = self._steering.journal, self._manipulator.planner.rig
        if move:
            journal.note_trial(rig, self._position, move)
        else:
            journal.note_position(rig, self._position, parked=False)

    def _above_seat(
        self, peg: str, stack: tuple[int, ...], with_disk: bool
    ) -> Callable[[Layout], Xyz]:
        """A descent stops short, so that a wrong height shows before anything is pressed."""

        def tip(layout: Layout) -> Xyz:
            over_mm = self._gap_mm + (layout.drop_mm(1) - layout.hang_mm(1)) * with_disk
            return layout.column(peg, layout.hang_mm(1), layout.seat(peg, stack)[2] + over_mm)

        return tip

    def _go_to(self, stop: _Stop) -> None:
        steering, planner = self._steering, self._manipulator.planner
        steering.busy("Lowering" if stop.low else f"Going to {self._peg} {stop.peg}")
        if not stop.low:
            self._jogger.go(
                lambda at: way_over(
                    planner, at, stop.tip(planner.layout), self._manipulator.carrying
                )
            )
        elif not self._jogger.toward(stop.tip(planner.layout)):
            steering.tell("The tool stopped short: see whether something is in its way.")

    def _wait_at(self, stop: _Stop, heading: str = "") -> Steps[None]:
        self._heading = heading = heading or self._heading
        self._go_to(stop)
        nudged: Xyz = (0.0, 0.0, 0.0)
        note = ""
        while (action := (yield self._step(stop, heading, nudged, note))).name == "jog":
            if not (note := self._nudge(stop, action.by)):
                x, y, z = action.by
                nudged = nudged[0] + x, nudged[1] + y, nudged[2] + z
        if _counts(nudged):
            self._save(stop.peg)

    def _step(self, stop: _Stop, heading: str, nudged: Xyz, note: str) -> Step:
        practice, seen = self._steering.practice, None
        if practice:
            (x, y, z), tip = stop.tip(practice.layout), practice.tip
            seen = x - tip[0], y - tip[1], z - tip[2] if stop.low else 0.0
        saving = "save the nudge, and " if _counts(nudged) and not practice else ""
        return Step(
            "look",
            {"accept": saving + stop.then, "jog": "nudge"},
            stop.question,
            heading,
            stop.peg,
            note,
            jog_axes="xyz" if stop.low else "xy",
            # A disk on its peg has less than a millimetre of slack.
            jog_steps_mm=_NUDGES_MM[::-1] if stop.low and self._is_tight else _NUDGES_MM,
            nudged=nudged,
            seen=seen,
            reminder=f"If not, nudge it. {box_reminder(self._manipulator.planner.rig)}".strip(),
        )

    def _nudge(self, stop: _Stop, step: Xyz) -> str:
        """Returns why not, if it cannot be done."""
        if max(map(abs, step)) > 10 * max(_NUDGES_MM):
            return "No farther: a nudge is 10 mm at most. Teach the peg again."
        planner = self._manipulator.planner
        rig = with_peg(planner.rig, stop.peg, shifted(planner.rig.pegs[stop.peg], step))
        survey = Survey(rig, planner.mechanism)
        if survey.margins()[0].fails:
            return "No farther: a game would have too little room there. Move the toy a little."
        self._jogger.adopt(rig)
        self._jogger.toward(stop.tip(survey.layout))
        return ""

    def _save(self, name: str) -> None:
        peg = self._manipulator.planner.rig.pegs[name]
        self._steering.save(name, peg)
        verb = "Corrected" if self._steering.practice else "Saved"
        self._steering.tell(f"{verb} {self._peg} {name}.")

    def give_up(self) -> Steps[None]:
        if not self._manipulator.carrying:
            self.say_where_the_disk_is()
        else:
            with suppress(Quit):
                text = f"Take hold of {self._disk}, or keep a hand under it."
                yield Step("let-go", {"accept": "let go"}, text)
                self._manipulator.release()
                self._steering.have_disks_moved()
            if self._manipulator.carrying:
                return self.say_where_the_disk_is()
        return (yield from self._steering.offer_parking(self._manipulator.withdraw))

    def say_where_the_disk_is(self) -> None:
        if self._manipulator.carrying:
            self._steering.tell(f"If {self._disk} is still in the tool, take it off by hand.")
        else:
            self._steering.tell(f"The toy should now stand like this. {self._how_to_stand()}")


def _counts(nudged: Xyz) -> bool:
    return max(map(abs, nudged)) >= _LEAST_NUDGE_MM
