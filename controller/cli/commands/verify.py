"""`hanoi verify`: a slow trial of the taught pegs."""

import typer

from controller.cli import options
from controller.cli.guide_keys import DryRun, steer
from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import say
from controller.errors import AnswerNeededError

EXAMPLES = """
hanoi verify rig.yaml
hanoi verify rig.yaml --dry-run              practise on a simulated arm
hanoi verify rig.yaml --start "A=3 B=2,1"    where the disks stand now
"""


def command(
    rig_file: options.RigFile,
    dry_run: DryRun = False,
    port: options.Port = None,
    arm: options.Adapter = None,
    disks: options.Disks = None,
    start: options.Start = None,
    journal: options.JournalFile = None,
) -> None:
    """Try the taught pegs slowly, with one disk, and correct them."""
    way = Way(port, arm, journal)
    ending = steer("verify", rig_file, way, dry_run, lambda r: r.verify(disks, start))[0]
    if ending == "quit":
        raise AnswerNeededError("the trial is unfinished: run it again before a game")
    if dry_run:
        say(f"\nThat was practice, and {rig_file} is unchanged.")
        raise typer.Exit(0 if ending == "done" else 1)
    given = {"--disks": disks, "--start": start}
    words = [word for pair in given.items() if pair[1] for word in pair]
    say(f"\nVerified. Next: {command_line('hanoi', 'run', rig_file, *way.words, *words)}")
