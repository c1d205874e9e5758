"""`hanoi calibrate`: measure a servo arm, from poses that a person can judge."""

from controller.cli import options
from controller.cli.guide_keys import DryRun, steer
from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import say, warn
from controller.robot import Robot
from controller.workflows.rigs.check import report_on

EXAMPLES = """
hanoi calibrate rig.yaml --dry-run     practise on a simulated arm
hanoi calibrate rig.yaml
"""


def command(
    rig_file: options.RigFile,
    dry_run: DryRun = False,
    port: options.Port = None,
    arm: options.Adapter = None,
    journal: options.JournalFile = None,
) -> None:
    """Measure a hobby servo arm's pulse widths, or an SO-101's trim."""
    practice = "a simulated arm whose joints are a little off"
    way = Way(port, arm, journal)
    end, old, new = steer("calibrate", rig_file, way, dry_run, Robot.calibrate, practice)
    if dry_run:
        say(f"\nThat was practice, and {rig_file} is unchanged.")
        return
    if new.arm == old.arm:
        say(f"\n{rig_file} is unchanged.")
    else:
        say(f"\nSaved in {rig_file}. The pegs must be taught with this calibration.")
        for problem in report_on(new).problems:
            warn(problem)
    if end != "done":
        again = command_line("hanoi", "calibrate", rig_file, *way.words)
        say(f"Not every joint was measured. Unless the others are right already: {again}")
    say(f"Next, with the toy in its place: {command_line('hanoi', 'teach', rig_file, *way.words)}")
