"""`hanoi run`: play the puzzle."""

from pathlib import Path
from typing import Annotated

from typer import Option

from controller.cli import lists, options
from controller.cli.playing import Show, watchable_pace
from controller.cli.suggest import Way, resume_command
from controller.cli.terminal.prompts import Person
from controller.errors import InputError
from controller.options import Options
from controller.workflows.marking.list_input import make_hints
from controller.workflows.marking.playable import ListText, list_file
from controller.workflows.rigs.load import DEMO_DISKS, demo_rig, read_rig

EXAMPLES = """
hanoi run --dry-run                        watch a simulated arm
hanoi run rig.yaml --dry-run --disks 2     try your rig with no arm
hanoi run --dry-run --replay run.html      a page that replays it
hanoi run rig.yaml --port COM5 --speed 25%
hanoi run rig.yaml --start "A=3 B=2,1" --goal C
hanoi run rig.yaml --start last            on from the last game, or back to the start
hanoi run rig.yaml --start camera          from whatever stands there
python ada.py | hanoi run rig.yaml --moves - --until-illegal
hanoi run rig.yaml --repeat forever --rehome 100 --log exhibit.log
"""


def command(
    rig_file: options.OptionalRigFile = None,
    dry_run: options.DryRun = False,
    port: options.Port = None,
    arm: options.Adapter = None,
    camera: options.Camera = None,
    disks: options.Disks = None,
    start: options.Start = None,
    goal: options.Goal = None,
    moves: Annotated[
        Path | None, Option("--moves", metavar="FILE", help="Play this list. - reads a pipe.")
    ] = None,
    until_illegal: Annotated[
        bool, Option("--until-illegal", help="Play the list up to its first illegal move.")
    ] = False,
    names: lists.Names = None,
    fields: lists.Fields = None,
    numbering: lists.Numbering = None,
    lines: lists.Lines = None,
    yes: options.Yes = False,
    discard: options.Discard = False,
    speed: options.Speed = "100%",
    step: options.Step = False,
    repeat: Annotated[
        str, Option("--repeat", metavar="N|forever", help="Play N games, on from peg to peg.")
    ] = "1",
    rehome: Annotated[
        int | None, Option("--rehome", metavar="N", help="Home again every N moves.")
    ] = None,
    log: options.Log = None,
    replay: options.Replay = None,
    journal: options.JournalFile = None,
    pace: Annotated[
        float | None,
        Option("--pace", metavar="X", help="A dry run's speed: 1 is real time. 3 in a terminal."),
    ] = None,
    fault: options.Faults = None,
    seed: options.Seed = None,
    trace: options.Trace = False,
    as_json: options.Json = False,
) -> None:
    """Play the puzzle, on the arm or in the simulator."""
    if not dry_run and rig_file is None:
        raise InputError("name a rig file (`hanoi init` writes one), or add --dry-run")
    if not dry_run and (fault or pace is not None):
        raise InputError("--fault and --pace are for the simulator: add --dry-run")
    share = options.speed_share(speed)
    pace = watchable_pace(as_json, trace) if pace is None else options.checked_pace(pace)
    if rehome is not None and rehome < 1:
        raise InputError(f"--rehome {rehome} is no number of moves: give 1 or more")
    games = _games(repeat)
    hints, listed, piped = make_hints(names, fields, numbering, lines), None, str(moves) == "-"
    if moves:
        data = lists.standard_input() if piped else list_file(moves)
        name = "the list" if piped else str(moves)
        listed = ListText(data, name, hints, until_illegal)
    elif until_illegal or hints != make_hints():
        raise InputError("these options are for a list of moves: add --moves FILE")
    source = None if piped else moves
    if piped:
        lists.answer_from_terminal()
    person = Person(
        lambda other: resume_command(rig_file, Way(port, arm), other or journal, share, step, log),
        yes,
        discard,
        camera,
    )
    show = Show(person, as_json, trace, step, dry_run, shows_waiting=dry_run and not step)
    show.run(
        read_rig(rig_file, show.warn) if rig_file else demo_rig(),
        port,
        {
            "list of moves": source,
            "journal": journal,
            "log": log,
            "replay": replay,
        },
        lambda robot: robot.play(
            disks,
            start,
            goal,
            listed,
            share,
            discard=discard,
            seed=seed,
            games=games,
            rehome=rehome,
            step=step,
            replay=replay,
            confirm=True,
        ),
        Options(
            pace=pace,
            disks=None if rig_file else DEMO_DISKS,
            faults=fault or (),
            seed=seed or 0,
            camera=camera,
            adapter=arm,
        ),
    )


def _games(repeat: str) -> int | None:
    if repeat.lower() == "forever":
        return None
    if not repeat.isdecimal() or len(repeat) > 12 or int(repeat) < 1:
        raise InputError(f"cannot read --repeat {repeat}: give a number of games, or forever")
    return int(repeat)
