"""`hanoi status`: where the disks are, and what is unfinished."""

import json

from controller.cli import options
from controller.cli.suggest import Way, command_line, resume_command
from controller.cli.terminal.console import show, warn
from controller.views.terminal.towers import picture
from controller.views.text import sentence
from controller.workflows.play.status import standing_of
from controller.workflows.rigs.adapter_guess import guess_adapter
from controller.workflows.rigs.load import read_rig

EXAMPLES = """
hanoi status rig.yaml
hanoi status rig.yaml --json
"""


def command(
    rig_file: options.RigFile, journal: options.JournalFile = None, as_json: options.Json = False
) -> None:
    """Say where the journal has the disks, and what is unfinished. Opens no port."""
    rig = read_rig(rig_file, warn)
    position, unfinished, carrying, goal, text, orphan, certain = standing_of(rig, journal)
    if as_json:
        if orphan:
            warn(text)
        report = {
            "position": position and position.as_dict(),
            "unfinished": unfinished,
            "carrying": carrying and carrying._asdict(),
            "goal": goal and goal.as_dict(),
        }
        return show(json.dumps(report))
    lines = [*picture(position, 78), ""] if position and not carrying else []
    lines.append(sentence(text))
    way = Way(adapter=guess_adapter(rig, rig_file), journal=journal)
    if unfinished or orphan:
        lines.append(f"To go on: {resume_command(rig_file, way, orphan or journal)}")
    elif certain:
        run = command_line("hanoi", "run", rig_file, "--start", "last", *way.words)
        lines.append(f"To play from there: {run}")
    return show("\n".join(lines))
