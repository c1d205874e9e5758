"""`hanoi play`: a person chooses the moves, and the arm makes them."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Annotated

from typer import Option

from controller.cli import options
from controller.cli.playing import Show, draws_live, watchable_pace
from controller.cli.suggest import Way, command_line, resume_command
from controller.cli.terminal.keys import ReadKey, at_terminal, keyboard
from controller.cli.terminal.prompts import Person, camera_words
from controller.cli.terminal.suspend import suspending
from controller.errors import InputError
from controller.options import Options
from controller.puzzle.position import Move, Position
from controller.robot import Robot
from controller.views.terminal.towers import picture
from controller.views.text import position_text, sentence
from controller.workflows.core.result import Result
from controller.workflows.play.match import Match
from controller.workflows.play.request import GameRequest
from controller.workflows.rigs.load import DEMO_DISKS, demo_rig, read_rig

EXAMPLES = """
hanoi play --dry-run                  with a simulated arm
hanoi play rig.yaml --disks 4 --turns
hanoi play rig.yaml --start last      on from where the disks are
"""

_COMMANDS = {"h": "hint", "u": "undo", "t": "take turns", "f": "finish it for me", "q": "quit"}
_PLACES = "1234567890abcdeg"
_BETWEEN_LOOKS_S = 0.1


def command(
    rig_file: options.OptionalRigFile = None,
    dry_run: options.DryRun = False,
    port: options.Port = None,
    arm: options.Adapter = None,
    camera: options.Camera = None,
    disks: options.Disks = None,
    start: options.Start = None,
    goal: options.Goal = None,
    turns: Annotated[bool, Option("--turns", help="The arm makes every second move.")] = False,
    yes: options.Yes = False,
    discard: options.Discard = False,
    speed: options.Speed = "100%",
    seed: options.Seed = None,
    log: options.Log = None,
    journal: options.JournalFile = None,
    as_json: options.Json = False,
) -> None:
    """Choose each move with two keys, and the arm makes it."""
    if not dry_run and rig_file is None:
        raise InputError("name a rig file (`hanoi init` writes one), or add --dry-run")
    share, usual_disks = options.speed_share(speed), None if rig_file else DEMO_DISKS

    def go_on(other: str | None) -> str:
        return resume_command(rig_file, Way(port, arm), other or journal, share, log=log)

    show = Show(
        Person(go_on, yes, discard, camera), as_json, trace=False, step=False, dry_run=dry_run
    )
    given = {"--goal": goal, "--port": port, "--arm": arm, "--journal": journal}
    words = [word for pair in given.items() if pair[1] for word in pair]
    again = command_line("hanoi", "play", rig_file, "--start", "last", *words)
    show.afterwards = "" if dry_run else f"To play on from there: {again}{camera_words(camera)}"

    def play(robot: Robot) -> Result:
        match = Match(robot, GameRequest(disks, start, goal, seed=seed), share, discard, True)
        match.taking_turns = turns
        return _Table(robot, match, show).play()

    show.run(
        read_rig(rig_file, show.warn) if rig_file else demo_rig(),
        port,
        {"journal": journal, "log": log},
        play,
        Options(
            pace=watchable_pace(as_json, trace=False),
            disks=usual_disks,
            camera=camera,
            adapter=arm,
        ),
    )


def keys_for(pegs: Sequence[str]) -> dict[str, str]:
    """Each key's peg. Names of one letter are their own keys, and places count from 1."""
    names = [peg.lower() for peg in pegs]
    by_place = dict(zip(_PLACES, pegs, strict=False))
    if len(set(names)) < len(pegs) or any(
        len(n) > 1 or not n.isascii() or n in _COMMANDS for n in names
    ):
        return by_place
    spare = {} if by_place.keys() & names else by_place
    return dict(zip(names, pegs, strict=True)) | spare


class _Table:
    def __init__(self, robot: Robot, match: Match, show: Show) -> None:
        self._robot, self._match, self._show = robot, match, show
        self._keys = keys_for(list(match.score().position))
        self._source: str | None = None
        self._remark = ""
        self._read: ReadKey | None = None
        self._while_idle: Callable[[], None] = lambda: None
        self._view = None
        if draws_live(show.as_json, trace=False):
            from controller.views.terminal.live import LiveView

            timing = robot.timing
            self._view = LiveView(timing.rig, timing.now, timing.path_seconds, "")

    def play(self) -> Result:
        robot, match = self._robot, self._match
        with ExitStack() as stack:
            self._while_idle = stack.enter_context(suspending(robot, stay_paused=False))
            if at_terminal():
                self._read = stack.enter_context(keyboard())
            if self._view:
                stack.enter_context(self._show.drawing(self._view))
            self._draw(changed=True)
            while match.score().left and (key := self._next_key()) != "q":
                self._press(key)
            self._remark = "Parking the arm."
            self._draw(changed=False, playing=False)
            with self._show.arm_moving():
                result = match.end()
        self._show.say(match.score().text)
        return result

    def _next_key(self) -> str:
        if self._read is None:
            return (sys.stdin.read(1) if sys.stdin else "").lower() or "q"
        while not (key := self._read(_BETWEEN_LOOKS_S)):
            self._while_idle()
        return key.lower()

    def _press(self, key: str) -> None:
        match, source, peg = self._match, self._source, self._keys.get(key)
        if peg is None and key not in _COMMANDS:
            return
        self._source, self._remark = None, ""
        try:
            if peg and source is None:
                if not match.score().position[peg]:
                    raise InputError(f"peg {peg} is empty")
                self._source = peg
            elif peg and source and peg != source:
                self._watch(match.choose(source, peg))
            elif key == "u":
                self._watch(match.undo())
            elif key == "f":
                self._watch(match.finish(), until_a_key=True)
            elif key == "t":
                match.taking_turns = not match.taking_turns
                self._remark = "The arm makes every second move." * match.taking_turns
            elif key == "h" and (move := match.hint()):
                self._remark = f"Hint: disk {move.disk} from {move.source} to {move.target}."
        except InputError as error:
            self._remark = f"Not made: {error}."
        self._draw(changed=False)

    def _watch(self, moves: Iterator[Move], until_a_key: bool = False) -> None:
        with self._show.arm_moving():
            for move in moves:
                if self._view is None and self._show.dry_run:
                    self._show.say(
                        sentence(f"disk {move.disk} from {move.source} to {move.target}")
                    )
                self._draw(changed=True)
                # What was typed while the arm moved must not move it again.
                typed = list(iter(lambda: self._read and self._read(0.0), None))
                if typed and until_a_key:
                    return

    def _draw(self, changed: bool, playing: bool = True) -> None:
        score = self._match.score()
        pegs = {peg: key.upper() for key, peg in reversed(self._keys.items())}
        keys = ", ".join(pegs[peg] + f" for {peg}" * (pegs[peg] != peg) for peg in score.position)
        ask = f"From {self._source} to which peg?" if self._source else "From which peg?"
        lines = [f"Goal: {position_text(score.goal)}. {score.text}", self._remark]
        if playing and score.left:
            commands = "   ".join(f"{key.upper()} {what}" for key, what in _COMMANDS.items())
            lines += [f"{ask} Press {keys}.", commands]
        if self._view:
            self._view.stand(Position.from_dict(score.position), lines)
        elif changed:
            self._show.say("\n".join([*picture(Position.from_dict(score.position), 78), *lines]))
        elif self._remark:
            self._show.say(self._remark)
