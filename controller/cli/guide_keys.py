"""Drives a guide, such as teaching or verifying, with single keys."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from controller import events
from controller.cli.suggest import Way, resume_command
from controller.cli.terminal.console import say, warn
from controller.cli.terminal.keys import ReadKey, at_terminal, keyboard
from controller.cli.terminal.prompts import Person
from controller.cli.terminal.signals import on_ctrl_c, on_stop_signal
from controller.cli.terminal.suspend import suspending
from controller.errors import AnswerNeededError, InputError, StoppedError
from controller.options import Options
from controller.questions import Question
from controller.rig.model import Rig
from controller.robot import Robot
from controller.views.poses import as_text
from controller.views.terminal.readout import Readout, position_line
from controller.views.text import position_text
from controller.workflows.rigs.load import read_rig
from controller.workflows.setup.guide import Guide, Step

DryRun = Annotated[
    bool, Option("--dry-run", help="Practise on a simulated arm. Opens no port, saves nothing.")
]

ENTER = "\n"
_FIGURES_KEY = "f"
_STEPS_MM = {"1": 10.0, "2": 1.0, "3": 0.1}
_WAY_OF_KEY = {
    "left": "left",
    "right": "right",
    "down": "towards you",
    "up": "away from you",
    "d": "down",
    "u": "up",
    "page-down": "down",
    "page-up": "up",
}
_KEY_OF_ACTION = {
    "accept": ENTER,
    "lead": "h",
    "hold": "h",
    "hover": "g",
    "work-out": "w",
    "skip": "n",
    "back": "n",
    "keep": "n",
    "previous": "b",
    "no": "n",
    "opposite": "o",
    "again": "a",
}
_KEY_OF_TURN = {
    "less": "left",
    "more": "right",
    "bit-less": "down",
    "bit-more": "up",
    "far-less": "page-down",
    "far-more": "page-up",
}

_PRACTICE_PACE = 4.0
_BETWEEN_LOOKS_S = 0.1
_KEY_REPEAT_S = 0.15


def steer(
    command: str,
    rig_file: Path,
    way: Way,
    dry_run: bool,
    begin: Callable[[Robot], Guide],
    practice: str = "a simulated arm, with its toy a little off",
    faults: Sequence[str] = (),
    then: Callable[[Robot], Guide] | None = None,
) -> tuple[str, Rig, Rig]:
    """Returns the last step's name, and the rig before and after. The arm is left at rest.

    `then` begins a second guide on the same connection, if the first was finished.
    """
    rig = read_rig(rig_file, warn)
    if dry_run and (way.port or way.journal):
        raise InputError("--dry-run opens no port and keeps no journal: drop --port and --journal")
    if not at_terminal():
        raise InputError(
            f"hanoi {command} is steered by key presses, and its input is not a terminal: run it "
            "in a terminal window, in the foreground, with no pipe or redirection"
        )
    person = Person(lambda other: resume_command(rig_file, way, other or way.journal))
    options = Options(logs=False, pace=_PRACTICE_PACE, faults=faults, adapter=way.adapter)

    def ask(question: Question) -> object:
        with on_stop_signal(_interrupt):
            return person(question)

    with Robot(rig, way.port, dry_run, journal=way.journal, ask=ask, options=options) as robot:
        steering = _GuideKeys(robot)
        if dry_run:
            say(f"Practice: {practice}. Nothing is saved.")
        try:
            with on_stop_signal(steering.stop):
                guide = begin(robot)
                with steering.at_the_keys():
                    steering.follow(guide)
                if then and guide.step.name == "done":
                    guide = then(robot)
                    with steering.at_the_keys():
                        steering.follow(guide)
        except StoppedError as error:
            say("Stopped.")
            raise typer.Exit(error.exit_status) from None
        if guide.step.name == "quit" and not steering.began:
            raise AnswerNeededError("not started, and nothing moved")
        return guide.step.name, rig, robot.rig


def _interrupt() -> None:
    raise KeyboardInterrupt


class _GuideKeys:
    def __init__(self, robot: Robot) -> None:
        self.began = False
        self._robot = robot
        self._readout = Readout()
        self._step_mm = 0.0
        self._shows_figures = False
        self._kept: list[str] = []
        self._stopping = False
        self._read: ReadKey = lambda wait_s: None
        self._while_idle: Callable[[], None] = lambda: None
        robot.subscribe(self._on_event)

    def stop(self) -> None:
        self._stopping = True
        self._robot.stop()

    def _on_event(self, event: events.Event) -> None:
        match event:
            case events.Message(text, heading):
                self._readout.tell(text, heading)
            case events.Warned(text=text) | events.Notice(text=text):
                self._readout.tell(f"warning: {text}")
            case events.Scrambled(seed, position):
                self._readout.tell(f"Dealt with --seed {seed}: {position_text(position)}")
            case events.Busy(doing):
                self._readout.show([f"{doing}... Ctrl-C stops the arm."])

    @contextmanager
    def at_the_keys(self) -> Iterator[None]:
        with (
            suspending(self._robot, stay_paused=False) as self._while_idle,
            keyboard() as self._read,
            self._readout.showing(),
        ):
            yield

    def follow(self, guide: Guide) -> None:
        told: Step | None = None
        while not guide.over:
            step = guide.step
            self.began |= step.name not in ("let-go", "home", "clear-table")
            if not told or (step.heading, step.text) != (told.heading, told.text):
                self._readout.tell(step.text, step.heading)
                if step.name == "try-stop":
                    self._readout.tell("In a terminal, Stop is Ctrl-C.")
                if step.reminder:
                    self._readout.tell(step.reminder)
                if step.directions and not (told and told.directions):
                    self._readout.tell(f"Stand {step.directions.stand}.")
                if step.picture:
                    self._readout.tell(f"\n{as_text(step.picture)}")
            if not told or _place_of(step) != _place_of(told):
                self._step_mm = step.jog_steps_mm[0] if step.jog_steps_mm else 0.0
            if step.note and not (told and told.note == step.note):
                self._readout.tell(step.note)
            told = step
            self._act(guide)

    def _act(self, guide: Guide) -> None:
        """Wait for a key that means something at this step, and do that."""
        while True:
            key, step = self._key(guide), guide.step
            way = _WAY_OF_KEY.get(key)
            axis, sign = step.directions.axis_of(way) if way and step.directions else ("", 0)
            actions = {_key_of(step, name): name for name in step.actions} | {"q": "quit"}
            if _STEPS_MM.get(key) in step.jog_steps_mm:
                self._step_mm = _STEPS_MM[key]
            elif key == _FIGURES_KEY:
                self._shows_figures = not self._shows_figures
            elif sign and "jog" in step.actions and axis in step.jog_axes:
                guide.jog(**{axis: sign * self._step_mm})
                return
            elif key in actions:
                # This step asks for Ctrl-C, and goes on after it. Other signals end the guide.
                with on_ctrl_c(self._robot.stop) if step.name == "try-stop" else nullcontext():
                    guide.do(actions[key])
                return

    def _key(self, guide: Guide) -> str:
        """The next key, with the step on show and the arm watched meanwhile."""
        self._drop_stale_keys()
        while not self._kept:
            self._readout.show(self._lines(guide.step))
            if self._stopping:
                self._robot.stop()
            if key := self._read(_BETWEEN_LOOKS_S):
                self._kept.append(key)
            else:
                guide.watch()
            self._while_idle()
        return self._kept.pop(0).lower()

    def _drop_stale_keys(self) -> None:
        """Nothing that was typed while the arm moved may move it again.

        A change of step is kept: to lose one would make the next step larger than was meant.
        """
        wait_s = 0.0
        while not self._stopping and (key := self._read(wait_s)):
            if key.lower() in (*_STEPS_MM, _FIGURES_KEY, "q"):
                self._kept.append(key)
            elif key == ENTER:
                # A key that is still held down must not answer the next question.
                wait_s = _KEY_REPEAT_S

    def _lines(self, step: Step) -> list[str]:
        lines, jogs = [], "jog" in step.actions
        figures = position_line(step.tool) if step.tool and step.jog_steps_mm else step.reading
        parts = [figures] * self._shows_figures
        if step.jog_steps_mm:
            parts += ["led by hand"] * step.led + [f"step {self._step_mm:g} mm"] * jogs
        parts += ["F figures"] * bool(figures)
        if line := "   ".join(filter(None, parts)):
            lines.append(line)
        if step.sight:
            lines.append(f"You see: {step.sight}.")
        if step.nudged and step.directions and (moved := step.directions.in_words(step.nudged)):
            lines.append(f"Nudged by {moved}.")
        if step.seen and step.directions:
            way = step.directions.in_words(step.seen)
            lines.append(f"You see: {f'go {way}' if way else 'the tool is there'}.")
        if jogs:
            keys = [key for key, mm in _STEPS_MM.items() if mm in step.jog_steps_mm]
            sizes = "/".join(f"{_STEPS_MM[key]:g}" for key in keys)
            height = "D/U down/up   " if "z" in step.jog_axes else ""
            lines.append(
                f"Arrow keys left/right/nearer/away   {height}{'/'.join(keys)} step {sizes} mm"
            )
        turns = [
            f"{key.title()} {step.actions[name]}"
            for name, key in _KEY_OF_TURN.items()
            if name in step.actions
        ]
        if turns:
            lines.append("   ".join(turns))
        choices = [
            f"{'Enter' if key == ENTER else key.upper()} {words}"
            for name, words in step.actions.items()
            if (key := _key_of(step, name)) and name not in _KEY_OF_TURN
        ]
        return [*lines, "   ".join([*choices, "Q quit"])]


def _place_of(step: Step) -> tuple[object, ...]:
    return step.heading, step.text, step.jog_steps_mm


def _key_of(step: Step, action: str) -> str | None:
    if action == "accept" and step.deliberate:
        return "y"
    return (_KEY_OF_ACTION | _KEY_OF_TURN).get(action)
