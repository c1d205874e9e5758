"""Showing the arm where the pegs are."""

import math
from collections.abc import Iterable
from contextlib import suppress

from controller.arms.registry import mechanism_of
from controller.errors import InputError, shown
from controller.motion import teaching
from controller.motion.geometry import Xyz
from controller.motion.layout import Layout
from controller.motion.teaching import Touch
from controller.puzzle.notation import find_peg
from controller.puzzle.position import Position
from controller.rig.model import Peg
from controller.views.instructions import disk_word, how_to_touch, peg_word
from controller.workflows.rigs.ruler import box_reminder
from controller.workflows.setup.guide import Quit, Step, Steps
from controller.workflows.setup.steering import Steering

_SPARE_HEIGHT_MM = 15.0
_HOVER_MM = 10.0
_STEPS_MM, _NEAR_STEPS_MM = (10.0, 1.0, 0.1), (1.0, 10.0, 0.1)
# From this far above a touch, a step of 10 mm is no longer the one to begin with.
_NEAR_MM = 30.0


def teaching_steps(steering: Steering, pegs: Iterable[str] | None, lean: bool) -> Steps[str]:
    """Checks its arguments at once."""
    rig = steering.connection.rig
    given = list(pegs) if isinstance(pegs, Iterable) and not isinstance(pegs, str) else [pegs]
    if pegs is not None and not all(isinstance(name, str) for name in given):
        raise InputError(f"pegs must be a list of the pegs' names, and {shown(pegs)} is not")
    texts = list(map(str, given)) if pegs else list(rig.pegs)
    names = list(dict.fromkeys(find_peg(text, list(rig.pegs)) for text in texts))
    layout = Layout(rig, mechanism_of(rig))
    return _Teaching(steering, layout, teaching.touches(layout, lean)).give(names)


class _Teaching:
    """The rig's old pegs are no more than a hint: unbidden, the tool only rises from a touch."""

    def __init__(self, steering: Steering, layout: Layout, touches: list[Touch]) -> None:
        self._steering = steering
        self._layout = layout
        self._touches = touches
        self._word = peg_word(layout.rig)
        self._clear = False
        """The tool has risen from the toy, and has not been steered since."""
        self._steered = False
        """The person has moved the tool since the guide last did."""
        self._bare = teaching.needs_bare_pegs(layout, len(touches) > 1)
        self._guessed: list[str] = []
        self._taught: dict[str, Peg] = {}
        self._left_alone: dict[str, Peg] = {}
        """Pegs that were taught before, and are not in this lesson."""

    def give(self, names: list[str]) -> Steps[str]:
        steering, rig = self._steering, self._layout.rig
        tower = Position.tower(tuple(rig.pegs), rig.toy.disks, next(iter(rig.pegs)))
        steering.practise(tower, teaching=True)
        self._left_alone = {
            name: peg
            for name, peg in rig.pegs.items()
            if name not in names and peg.taught is not False
        }
        yield from steering.get_ready(rig)
        self._jogger = steering.jogger
        if self._bare:
            steering.have_disks_moved()
            if steering.practice:
                steering.practice.take_disks_off()
        ending = "quit"
        with suppress(Quit):
            for number, name in enumerate(names, start=1):
                heading = f"{self._word.title()} {name} ({number} of {len(names)})"
                yield from self._teach(name, heading)
            skipped = {*names} - {*self._taught, *self._guessed}
            if self._taught and all(rig.pegs[name].taught is not False for name in skipped):
                ending = "done"
                steering.note_finished("teach")
        # Some arms must home again once they are parked. One that cannot home needs its parking.
        yield from self._finish(may_stay=ending == "done" and rig.arm.home)
        steering.gate.taught_with = self._jogger.manipulator if self._taught else None
        return ending

    def _reminder(self) -> str:
        rig = self._layout.rig
        lowest = "the tool and the nozzle" if rig.carriage else "the tool"
        parts = (
            box_reminder(rig),
            f"Take the {disk_word(rig)}s off the {self._word}s."
            * (self._bare and not self._taught),
            f"Keep {lowest} above the toy while you go sideways." * (not self._taught),
        )
        moving_bed = "If the bed slides, the arrows still say how the tool moves over it."
        return " ".join(filter(None, (*parts, moving_bed * (rig.is_printer and not self._taught))))

    def _teach(self, name: str, heading: str) -> Steps[None]:
        readings: list[tuple[Touch, Xyz]] = []
        insisted = False
        for touch in self._touches:
            which = f", point {len(readings) + 1} of 2" if len(self._touches) > 1 else ""
            peg, note, steps_mm = None, "", _STEPS_MM
            while peg is None:
                action = yield from self._steer(name, touch, heading + which, note, steps_mm)
                # Whoever is sent back has the tool at the toy, where a long step would hit it.
                steps_mm = _NEAR_STEPS_MM
                if action == "skip":
                    return self._steering.tell("Skipped.")
                if action == "work-out":
                    return self._work_out(name)
                try:
                    peg = self._plausible(name, [*readings, (touch, self._jogger.manipulator.at)])
                except InputError as error:
                    note = f"Not taken: {error}."
                if peg and not insisted and (doubt := self._doubt(name, peg)):
                    actions = {"accept": "take it all the same", "back": "steer again"}
                    step = Step("doubt", actions, doubt, peg=name, suggested="back")
                    insisted = (yield step).name == "accept"
                    peg, note = peg if insisted else None, ""
            readings.append((touch, self._jogger.manipulator.at))
            self._keep(name, peg, touch)
            if not self._jogger.limp:
                self._lift(peg, touch)
        return None

    def _steer(
        self, name: str, touch: Touch, heading: str, note: str, steps_mm: tuple[float, ...]
    ) -> Steps[str]:
        """Lets the person steer, and returns the action with which they end that."""
        jogger, practice = self._jogger, self._steering.practice
        hovered = False
        while True:
            actions = self._actions(name, hovered)
            action = yield Step(
                "touch",
                actions,
                how_to_touch(self._layout, touch),
                heading,
                name,
                note,
                led=jogger.limp,
                jog_steps_mm=steps_mm,
                seen=practice.way_to(name, touch) if practice else None,
                reminder=self._reminder(),
                suggested=self._suggested(actions),
            )
            if action.name in ("accept", "skip", "work-out"):
                return action.name
            self._clear, self._steered, note = False, action.name != "hover", ""
            if action.name == "hold":
                jogger.stiffen()
            elif action.name == "hover":
                hovered = True
                note = "" if self._hover(name, touch) else "the way is out of reach, or blocked"
                peg = teaching.expected(self._layout.rig, self._taught, name)
                near = jogger.manipulator.at[2] - peg.z - touch.height_mm < _NEAR_MM
                steps_mm = _NEAR_STEPS_MM if near else _STEPS_MM
            elif action.name == "lead":
                yield from self._go_limp()
            elif practice and jogger.limp:
                practice.lead(action.by)
                jogger.watch()
            elif not jogger.step(action.by):
                note = "out of reach, or blocked"

    def _actions(self, name: str, hovered: bool) -> dict[str, str]:
        jogger, new = self._jogger, name not in self._taught
        actions = {"accept": "it is there" + ("" if jogger.limp else " (the tool then rises)")}
        if self._steering.practice or not jogger.limp:
            actions["jog"] = "move the tool"
        if (
            new
            and not (jogger.limp or self._steered or hovered)
            and (self._clear or not self._taught)
        ):
            actions["hover"] = f"go above {name}"
        if len(self._taught) > 1 and len(self._touches) == 1:
            actions["work-out"] = f"work {name} out (if the toy is one piece)"
        if jogger.can_be_led:
            actions |= {"hold": "hold still"} if jogger.limp else {"lead": "lead by hand"}
        return {**actions, "skip": "skip"}

    def _suggested(self, actions: dict[str, str]) -> str:
        toy = self._layout.rig.toy
        if "work-out" in actions and self._clear and (toy.has_pegs or toy.cone_height_mm):
            return "work-out"
        return "hover" if "hover" in actions else "accept"

    def _work_out(self, name: str) -> None:
        self._steering.save_guess(name, teaching.worked_out(self._layout.rig, self._taught, name))
        self._guessed.append(name)
        self._steering.tell(f"Worked out {self._word} {name}. Verify it before a game.")

    def _hover(self, name: str, touch: Touch) -> bool:
        """The place is a guess, so the tool crosses high. It comes down only to a taught level."""
        layout, jogger = self._layout, self._jogger
        rig, peg = layout.rig, teaching.expected(layout.rig, self._taught, name)
        x, y, now_z = jogger.manipulator.at
        base_z = max(there.z for there in (peg, *self._taught.values()))
        least_z = base_z + layout.toy_height_mm + layout.below_tip_mm + rig.motion.clearance_mm
        spare_mm = 0.0 if self._taught else _SPARE_HEIGHT_MM
        self._steering.busy(f"Going above {self._word} {name}")
        low_z = base_z + max(touch.height_mm, rig.toy.peg_height_mm) + _HOVER_MM
        heights = [max(now_z, least_z + spare_mm), least_z + spare_mm, least_z]
        # A short arm may reach a far pad only lower down, which is safe once the disks are off.
        for z in heights + [low_z] * (self._bare and bool(self._taught) and low_z < least_z):
            way = layout.route((x, y, z), (*layout.axis(peg, z), z))
            if layout.mechanism.reaches(way):
                break
        if self._taught and low_z < z:
            way = [*way, (*layout.axis(peg, low_z), low_z)]
        return all(map(jogger.toward, way))

    def _doubt(self, name: str, peg: Peg) -> str:
        others = {other: there for other, there in self._taught.items() if other != name}
        found = teaching.disagreements(self._layout, others or self._left_alone, name, peg)
        if not (self._steered or self._jogger.limp):
            also = f" That would put it {', and '.join(found)}." if found else ""
            return (
                f"You have not steered the tool to {self._word} {name}, so it is probably still in "
                f"the air.{also} Steer it until it touches."
            )
        if not found:
            return ""
        return (
            f"That puts {self._word} {name} {', and '.join(found)}. Unless the toy really is so, "
            "one of them is taught wrongly. If the tool is not at its place now, steer again. If "
            f"it is, take this one, and teach the other {self._word} again afterwards."
        )

    def _go_limp(self) -> Steps[None]:
        text = "Take the arm's weight in your hand: once free, it may fall."
        actions = {"accept": "I am holding it", "back": "back"}
        if (yield Step("hold-arm", actions, text)).name == "accept":
            self._jogger.go_limp()
            if self._steering.practice:
                self._steering.tell("In practice, jogging stands in for your hand.")

    def _plausible(self, name: str, readings: list[tuple[Touch, Xyz]]) -> Peg:
        layout = self._layout
        peg = teaching.taught(layout, layout.rig.pegs[name], readings)
        for other, there in self._taught.items():
            near = math.dist((peg.x, peg.y), (there.x, there.y)) < layout.stack_radius_mm
            if near and other != name:
                raise InputError(f"the tool is still at {self._word} {other}. Bring it to {name}")
        return peg

    def _keep(self, name: str, peg: Peg, touch: Touch) -> None:
        old, practice = self._layout.rig.pegs[name], self._steering.practice
        place = peg.x, peg.y, peg.z
        self._steering.save(name, peg)
        if practice:
            remark = f"the tool was {math.hypot(*practice.way_to(name, touch)):.1f} mm off"
        else:
            remark = f"{math.dist(place, (old.x, old.y, old.z)):.0f} mm from where it was expected"
        self._taught[name] = peg
        verb = "Taught" if practice else "Saved"
        self._steering.tell(f"{verb} {name}: {remark}.")

    def _lift(self, peg: Peg, touch: Touch) -> None:
        self._steering.busy("Rising")
        self._jogger.toward(touch.backed_off(self._layout, self._jogger.manipulator.at))
        goal = teaching.clear_of(self._layout, peg, self._jogger.manipulator.at, _SPARE_HEIGHT_MM)
        self._jogger.toward(goal)
        self._steered = False
        self._clear = self._jogger.manipulator.at[2] > goal[2] - _SPARE_HEIGHT_MM
        if not self._clear:
            self._steering.tell("The arm cannot rise clear of the toy here: steer with care.")

    def _finish(self, may_stay: bool) -> Steps[None]:
        if self._jogger.limp:
            self._jogger.stiffen()
            with suppress(Quit):
                text = "The motors hold the arm again: let go of it."
                yield Step("let-go-of-arm", {"accept": "raise the tool"}, text)
                self._rise()
            if not self._clear:
                return
        yield from self._steering.offer_parking(self._rise, may_stay)

    def _rise(self) -> None:
        """By the toy's whole height, since the tool may be anywhere on it."""
        if not self._clear:
            self._steering.busy("Rising")
            self._jogger.step((0.0, 0.0, self._layout.toy_height_mm + _SPARE_HEIGHT_MM))
            self._clear = True
