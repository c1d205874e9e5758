"""`hanoi checkup`: the guided first contact with an arm."""

import typer

from controller.cli import options
from controller.cli.guide_keys import DryRun, steer
from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import say
from controller.errors import AnswerNeededError, InputError
from controller.robot import Robot

EXAMPLES = """
hanoi checkup rig.yaml
hanoi checkup rig.yaml --arm my_arm:MyArm                 also tests your own adapter
hanoi checkup rig.yaml --dry-run                          practise on a simulated arm
hanoi checkup rig.yaml --dry-run --fault reversed-axis    one that is built wrongly
"""


def command(
    rig_file: options.RigFile,
    dry_run: DryRun = False,
    port: options.Port = None,
    arm: options.Adapter = None,
    journal: options.JournalFile = None,
    faults: options.Faults = None,
) -> None:
    """See that Stop, each axis, homing and the tool do what they should."""
    if faults and not dry_run:
        raise InputError("--fault is for the simulator: add --dry-run")
    way, practice = Way(port, arm, journal), "a simulated arm"
    ending = steer("checkup", rig_file, way, dry_run, Robot.checkup, practice, faults or ())[0]
    if ending == "quit":
        raise AnswerNeededError("the checkup is unfinished: run it again before you teach the pegs")
    if ending == "faults":
        report = command_line("hanoi", "report", rig_file)
        say(f"\nMend that, and run the checkup again. For somebody who helps you: {report}")
        raise typer.Exit(1)
    words = ["--dry-run"] if dry_run else way.words
    say(f"\nNothing is wrong. Next: {command_line('hanoi', 'teach', rig_file, *words)}")
