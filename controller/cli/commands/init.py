"""`hanoi init`: write a rig file from a preset."""

import difflib
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import confirm, say, warn
from controller.cli.terminal.keys import at_terminal
from controller.errors import DeviceError, InputError, shown
from controller.rig.model import Rig
from controller.views.text import printable
from controller.workflows.rigs.adapter_guess import guess_adapter
from controller.workflows.rigs.create import (
    FilledIn,
    described_presets,
    fill_in,
    new_rig,
    preparation,
    preset_names,
    preset_rig,
    with_kit,
    write_rig,
)
from controller.workflows.rigs.own_arms import write_adapter

EXAMPLES = """
hanoi init                          list the presets
hanoi init grbl-gantry rig.yaml
hanoi init ender-3 --tool fork      a printer with nothing to buy or wire
hanoi init custom                   any arm that Python can drive
hanoi init ender-3 --port COM5      also enter the board's reach and speeds
"""


def command(
    preset: Annotated[str | None, Argument(metavar="[PRESET]", help="The kind of arm.")] = None,
    file: Annotated[Path, Argument(metavar="[FILE]", help="What to write.")] = Path("rig.yaml"),
    force: Annotated[bool, Option("--force", help="Overwrite FILE without asking.")] = False,
    port: Annotated[
        str | None,
        Option("--port", metavar="PORT", help="Ask this board for its limits. Nothing moves."),
    ] = None,
    tool: Annotated[
        str | None,
        Option("--tool", metavar="fork", help="A printed fork, for a printer or a gantry."),
    ] = None,
) -> None:
    """Write a commented rig file for your arm."""
    known = {name.lower(): name for name in preset_names()}
    if preset is None:
        for one in described_presets():
            print(textwrap.fill(f"{one.name:<16}{one.purpose}", 79, subsequent_indent=" " * 16))
        print("\nNext: hanoi init PRESET rig.yaml")
        print("For a 3D printer, add --tool fork: then there is nothing to buy or to wire.")
        return
    if preset.lower() not in known:
        like = [name for name in known if preset.lower() in name]
        like = like or difflib.get_close_matches(preset.lower(), known, 1)
        remedy = f"did you mean {like[0]}?" if like else f"choose from {', '.join(known)}"
        raise InputError(f"there is no preset {preset}: {remedy}")
    preset = known[preset.lower()]
    own, told = preset_rig(preset), [f"Wrote {file}."]
    if (tool := tool and tool.lower()) not in (None, "fork", own.tool.type):
        raise InputError(
            f"--tool takes fork, and not {shown(tool)}",
            remedy=f"leave it out for the preset's {own.tool.type}, or edit tool.type in the file",
        )
    data = new_rig(preset, fork := tool == "fork")
    try:
        if file.exists() and not force:
            _ask_to_overwrite(file)
        if port is not None:
            data, reported = _filled_in(data, port)
            told += _about(reported, port)
            if fork:
                data = with_kit(data)
                told.append("A disk lies loose on a fork, so the file may have lower ones.")
        if kept := write_rig(file, data, keep_old=True):
            told.append(f"What it held is kept in {kept}.")
        if written := write_adapter(preset, file):
            path, new = written
            told.append(
                f"Wrote {path}, the adapter: open it." if new else f"{path} is kept as it is."
            )
    except OSError as error:
        raise InputError(f"cannot write {file} ({error.strerror}): choose another name") from error
    if fork:
        told += _steps_with_a_fork(file)
    else:
        told += _next_steps(own, file, port, guess_adapter(own, file) if written else None)
        page = next(one.page for one in described_presets() if one.name == preset)
        told.append(f"How to wire and set up this arm: hanoi manual {page}")
        if own.is_printer:
            told.append("With --tool fork, a printer needs no magnet and no wiring.")
    if port is None:
        told.append("If the arm is not found, `hanoi ports` lists the serial ports.")
    print(printable("\n".join(told)))


def _filled_in(data: bytes, port: str) -> FilledIn:
    try:
        return fill_in(data, port, warn)
    except DeviceError:
        say("Nothing was written. Without --port, the preset is written as it is.")
        raise


def _about(reported: dict[str, str] | None, port: str) -> list[str]:
    if reported is None:
        return [f"Its port is {port}, which was not opened: this kind of arm reports no limits."]
    if not reported:
        return [f"The board on {port} answered, but reports no limits: the preset's stand."]
    lines = [f"Filled in from the board on {port}:"]
    lines += [f"  arm.{key}: {value}" for key, value in reported.items()]
    if "speed" in reported:
        lines.append("These are the most that it allows. Lower them if a disk swings or slips.")
    if "reach" not in reported:
        lines.append("It does not report its reach, so that is still the preset's.")
    return lines


def _step(why: str, *words: object) -> str:
    return f"  # {why}\n  {command_line('hanoi', *words)}"


def _steps_with_a_fork(file: Path) -> list[str]:
    return [
        "Next:",
        _step("watch a game in the simulator", "run", file, "--dry-run"),
        _step("make the files to print, and follow kit/sheet.pdf", "toy", file, "--out", "kit"),
        "The whole way to a first game: hanoi manual printers",
    ]


def _next_steps(rig: Rig, file: Path, port: str | None, adapter: str | None) -> list[str]:
    steps, needs, arm = [], preparation(rig), Way(adapter=adapter).words
    if needs.flashed:
        on_port = ["--port", port] if port else []
        steps.append(_step("put our sketch on the Arduino", "firmware", "--upload", *on_port))
    if needs.calibrated:
        steps.append(_step(needs.calibrated.words, "calibrate", file))
    return [
        "Next:",
        *steps,
        _step("see that Stop, the axes and the tool work", "checkup", file, *arm),
        _step(
            "with a toy: enter its sizes in the file, then find its place", "fit", file, "--write"
        ),
        _step("with none: design one, and go on with toy/rig.yaml", "toy", file, "--out", "toy"),
        _step("show the arm where the pegs are", "teach", file, *arm),
        _step("a slow trial with one disk", "verify", file, *arm),
        _step("play; with --dry-run, in the simulator", "run", file, *arm),
    ]


def _ask_to_overwrite(file: Path) -> None:
    remedy = "choose another name, or add --force"
    if not (at_terminal() and confirm(f"{file} exists. Overwrite it?", remedy)):
        raise InputError(f"{file} exists, and was left as it is: {remedy}")
