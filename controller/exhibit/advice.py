"""Tells an attendant what to do with their hands, in numbered steps."""

from typing import Literal, NamedTuple

from controller.arms.registry import mechanism_of
from controller.errors import AnswerNeededError, DeviceError, HanoiError, JournalError
from controller.events import State, UncertaintyKind
from controller.exhibit.rules import UNPARKED, Exhibit
from controller.exhibit.trouble import Obstacle
from controller.motion.geometry import Xyz
from controller.questions import (
    DiscardGame,
    FreeTheTool,
    Question,
    ReleaseTool,
    WhereAreTheDisks,
)
from controller.rig.model import Rig


class AdviceStep(NamedTuple):
    text: str
    picture: Literal["table", "power-on", "camera"] | None = None


_START = AdviceStep("Take your hands away, and press Start. The arm counts down before it moves.")
_STOP_FIRST = AdviceStep("Press Stop on this page, so that the arm stays still while you reach in.")
_TIDY = AdviceStep(
    "Put any disk that has fallen, or is in the tool, on a peg, but not on a smaller disk."
)
_ALL_IN_PLACE = AdviceStep(
    "See that nothing is in the arm's way. If a disk has fallen or been moved, press "
    "“The disks are elsewhere”."
)
_CABLES = AdviceStep("See that the arm is switched on, and that its cable is in at both ends.")
_FETCH_HELP = AdviceStep("If that does not help, show this page to whoever installed the exhibit.")
_AT_THE_CAMERA: dict[Obstacle, tuple[AdviceStep, ...]] = {
    "blocked": (
        _STOP_FIRST,
        AdviceStep("Take away what hides the toy here, and see that the light is on.", "camera"),
        _START,
    ),
    "amiss": (_STOP_FIRST, _TIDY._replace(picture="camera"), _START),
    "blind": (
        AdviceStep("See that the camera is on, and that its cable is in. The arm then goes on."),
        AdviceStep("To play without it, press Stop. Then open Camera, and choose that there."),
    ),
}


def advice_for(exhibit: Exhibit) -> list[AdviceStep]:
    """Returns no steps while all is well."""
    trouble, robot = exhibit.trouble, exhibit.trouble.robot
    if robot and (question := trouble.question):
        return _before_answering(question, robot.rig, robot.state)
    if error := trouble.error:
        return _after(error, tries_again=not trouble.held_by)
    if held_back := trouble.held_back:
        return list(_AT_THE_CAMERA[held_back.obstacle])
    unparked = exhibit.posture in UNPARKED
    if not (trouble.held_by or trouble.resting or (unparked and exhibit.view.phase == "closed")):
        return []
    steps = [_ALL_IN_PLACE]
    if robot and _is_reported(robot.state):
        steps = [_TIDY]
    if unparked and exhibit.is_open:
        return [*steps, _START, AdviceStep("To switch it off, then press Park and wait.")]
    if unparked:
        return [*steps, _START, AdviceStep("It makes its move and parks. Then switch it off.")]
    if not exhibit.is_open:
        return [AdviceStep("Press Start, or it will not play when it next opens.")]
    return [*steps, _START]


def power_on_place(rig: Rig) -> Xyz | None:
    """Returns where the tool must be carried by hand after a restart. None if the arm homes."""
    return None if rig.arm.home else mechanism_of(rig).parks_at


def _is_reported(state: State) -> bool:
    return state.uncertainty is not None and state.uncertainty.kind is UncertaintyKind.REPORTED


def _after(error: HanoiError, tries_again: bool) -> list[AdviceStep]:
    if isinstance(error, AnswerNeededError) and error.question:
        return [AdviceStep("When you are at the table, press Start. The arm then asks again.")]
    if error.code == "disks-amiss":
        return list(_AT_THE_CAMERA["amiss"])
    if tries_again:
        return [_CABLES, AdviceStep("Keep clear. It tries every few seconds, and then goes on.")]
    if error.code == "stop-button":
        first = [
            AdviceStep("See that nobody is in danger. Then release the arm's own stop button.")
        ]
    elif isinstance(error, JournalError):
        first = [AdviceStep("The computer's disk may be full. Have somebody make room on it.")]
    elif error.code.startswith("camera-"):
        first = [AdviceStep("Open Camera. Set it up again there, or choose to play without it.")]
    elif isinstance(error, DeviceError | AnswerNeededError):
        first = [
            AdviceStep("Take away anything that blocks the arm, and wipe the tool and the disks."),
            AdviceStep(
                "See that the toy has not slid, and that the disks stand like this.", "table"
            ),
            _CABLES,
        ]
    else:
        remedy = f" What it needs: {error.remedy}." if error.remedy else ""
        return [AdviceStep(f"Show this page to whoever installed the exhibit.{remedy}"), _START]
    return [*first, _START, _FETCH_HELP]


def _before_answering(question: Question, rig: Rig, state: State) -> list[AdviceStep]:
    clear = "Take your hands away, and press the blue button. The arm counts down before it moves."
    if rig.arm.home:
        tool = AdviceStep("If the tool is down among the pegs, lift it clear: the arm will home.")
    else:
        tool = AdviceStep(
            "Unless it is there, move the tool gently by hand to where it stands at power-on.",
            "power-on",
        )
    match question:
        case WhereAreTheDisks(usual_start=usual_start):
            drag = AdviceStep("Drag the disks in the picture until it matches the table.", "table")
            if usual_start:
                # An arm that cannot home would lose its pose unawares, if it were moved by hand.
                keeps_pose = not rig.arm.home and (state.unparked or _is_reported(state))
                return [_TIDY, drag, *[tool] * (not keeps_pose), AdviceStep(clear)]
            return [_TIDY, drag, AdviceStep("Press the blue button. Nothing moves yet.")]
        case FreeTheTool(pose_lost=pose_lost, any_position=any_position):
            if any_position:
                return [_TIDY, *[tool] * pose_lost, AdviceStep(clear)]
            stand = AdviceStep(
                "See that the disks stand like this, each flat on its seat.", "table"
            )
            return [_TIDY, stand, *[tool] * pose_lost, AdviceStep(clear)]
        case DiscardGame():
            why = "Nothing is lost: the arm will start a new game. You are shown what to do next."
            return [_TIDY, AdviceStep(f"Press the blue button. {why}")]
        case ReleaseTool():
            return [AdviceStep("Hold any disk that is in the tool."), _TIDY, AdviceStep(clear)]
    return [AdviceStep(question.text), AdviceStep(clear)]
