"""`hanoi camera`: set a camera up, live in the browser or from pictures."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from controller.camera import sources
from controller.camera.stored import need_camera_extra
from controller.cli import options
from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import say, show, warn
from controller.cli.terminal.waiting import Waiting
from controller.errors import InputError
from controller.rig.model import Rig
from controller.workflows.camera.look import learn_from_file
from controller.workflows.rigs.adapter_guess import guess_adapter
from controller.workflows.rigs.load import read_rig
from controller.workflows.setup.camera import with_source

EXAMPLES = """
hanoi camera rig.yaml                      choose a camera and click the pegs, in the browser
hanoi camera rig.yaml --dry-run            practise that with no arm and no camera
hanoi camera rig.yaml --list
hanoi camera rig.yaml --from setup.json    learn from pictures that you have taken
"""


def command(
    rig_file: options.RigFile,
    from_file: Annotated[
        Path | None,
        Option("--from", metavar="SETUP.json", help="Learn from these clicks and pictures."),
    ] = None,
    camera: Annotated[
        str | None,
        Option("--camera", metavar="SOURCE", help="A number, name or URL, to write into the rig."),
    ] = None,
    only_list: Annotated[bool, Option("--list", help="Only list the cameras.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Practise on the simulator.")] = False,
    port: options.Port = None,
    arm: options.Adapter = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open the browser.")] = False,
    as_json: options.Json = False,
) -> None:
    """Set up a camera that checks every move."""
    rig = read_rig(rig_file, warn)
    need_camera_extra()
    if camera is not None and not sources.is_off(camera):
        sources.parse(camera)
    if from_file and dry_run:
        raise InputError("--from moves nothing, and stores what it learns: leave out --dry-run")
    if from_file:
        way = Way(port, arm or guess_adapter(rig, rig_file))
        return _learn(rig, from_file, camera, way, as_json)
    if as_json and not only_list:
        raise InputError("the live set-up is in a browser: give --json with --from or --list")
    found = [] if dry_run else sources.list_cameras()
    lines = [f"{one.number}: {one.name}" for one in found]
    listed = "\n".join(lines) or "No camera is plugged in. A phone's stream will do as well."
    if only_list:
        return show(json.dumps({"cameras": [c._asdict() for c in found]}) if as_json else listed)
    if not dry_run:
        say(listed)
    from controller.cli.commands.panel import open_panel
    from controller.panel.worker import RobotWorker

    worker = RobotWorker(rig_file, dry_run, port, pace=3.0)
    worker.adapter = arm
    worker.camera = camera or ("front" if dry_run else None)
    return open_panel(worker, None, no_open, screen="camera")


def _learn(rig: Rig, setup_json: Path, camera: str | None, way: Way, as_json: bool) -> None:
    with Waiting("Learning from the pictures"):
        learned = learn_from_file(rig, setup_json)
    if camera is not None:
        rig = with_source(rig, camera)
    if as_json:
        files = {"file": str(learned.file), "overlay": str(learned.overlay)}
        counted = {"pictures": len(learned.pictures), "advice": learned.advice}
        return show(json.dumps({"status": "ok", **files, **counted}))
    for advice in learned.advice:
        warn(advice)
    show(f"Learned from {len(learned.pictures)} pictures, and read each back: {learned.file}")
    say(f"What it sees is drawn in {learned.overlay}.")
    if rig.camera.source is None:
        run = command_line("hanoi", "run", rig.file, *way.words, "--camera", "0")
        say(f"To use it, give the rig a camera.source, or name one as in: {run}")
    return None
