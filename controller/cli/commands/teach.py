"""`hanoi teach`: show the arm where the pegs are."""

from typing import Annotated

from typer import Option

from controller.cli import options
from controller.cli.guide_keys import DryRun, steer
from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import say, warn
from controller.robot import Robot
from controller.workflows.rigs.check import report_on
from controller.workflows.setup.guide import Guide
from controller.workflows.setup.verify import disks_for_a_trial

EXAMPLES = """
hanoi teach rig.yaml --dry-run     practise on a simulated arm
hanoi teach rig.yaml --verify      teach, and go on to a slow trial
hanoi teach rig.yaml --peg B       one peg alone
hanoi teach rig.yaml --lean        two points a peg, for a lift that leans
"""


def command(
    rig_file: options.RigFile,
    peg: Annotated[
        list[str] | None, Option("--peg", metavar="NAME", help="Teach only this peg.")
    ] = None,
    lean: Annotated[bool, Option("--lean", help="Teach a low and a high point a peg.")] = False,
    verify: Annotated[
        bool, Option("--verify", help="Go on to verify, without homing again.")
    ] = False,
    dry_run: DryRun = False,
    port: options.Port = None,
    arm: options.Adapter = None,
    journal: options.JournalFile = None,
) -> None:
    """Steer the tool to each peg, and save where it is."""
    way, trials = Way(port, arm, journal), []

    def trial(robot: Robot) -> Guide:
        trials.append(disks := disks_for_a_trial(robot.rig, robot.state))
        return robot.verify(disks)

    ending, old, new = steer(
        "teach",
        rig_file,
        way,
        dry_run,
        lambda robot: robot.teach(peg, lean),
        then=trial if verify else None,
    )
    taught = [name for name, place in new.pegs.items() if place is not old.pegs[name]]
    if dry_run:
        say(f"\nThat was practice, and {rig_file} is unchanged.")
    elif trials and ending == "done":
        disks = ["--disks", trials[0]] if trials[0] not in (None, new.toy.disks) else []
        say(f"\nVerified. Next: {command_line('hanoi', 'run', rig_file, *way.words, *disks)}")
    elif not taught:
        say(f"\nNothing was taught, and {rig_file} is unchanged.")
    else:
        say(f"\nSaved in {rig_file}: {', '.join(taught)}.")
        to_verify = command_line("hanoi", "verify", rig_file, *way.words)
        problems = report_on(new).problems
        for problem in problems:
            warn(problem)
        say(f"{'Mend that, and then' if problems else 'Next'}: {to_verify}")
