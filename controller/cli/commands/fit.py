"""`hanoi fit`: make my toy play on my arm."""

import json
import math
from pathlib import Path
from typing import Annotated

import typer

from controller.cli import options
from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import warn
from controller.cli.terminal.waiting import Waiting
from controller.errors import InputError
from controller.rig.model import Rig
from controller.rig.taught import untaught_pegs
from controller.views.terminal.plan import plan_view
from controller.views.text import counted, duration, printable
from controller.workflows.rigs.adapter_guess import guess_adapter
from controller.workflows.rigs.fit import FitResult, fit, save
from controller.workflows.rigs.load import read_rig

EXAMPLES = """
hanoi fit rig.yaml
hanoi fit rig.yaml --spacing 130 --base 12 --write
"""

_MARKS = {"tool": "+ tool", "base": "@ base"}
_A_REAL_GAME = 3


def command(
    rig_file: options.RigFile,
    write: Annotated[
        bool, typer.Option("--write", help="Save the result in the rig file.")
    ] = False,
    spacing: Annotated[
        float | None,
        typer.Option("--spacing", metavar="MM", help="From one peg's middle to the next."),
    ] = None,
    base: Annotated[
        float | None, typer.Option("--base", metavar="MM", help="The thickness of the toy's base.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find how many disks of your toy can play, and where it should stand. Opens no port."""
    with Waiting("Trying places for the toy"):
        result = fit(read_rig(rig_file, warn), spacing, base)
    given = {"--spacing": spacing, "--base": base}
    ruler = [word for flag, mm in given.items() if mm is not None for word in (flag, f"{mm:g}")]
    rig, advice = result.rig, list(result.advice)
    if not rig or (result.left_out and rig.toy.disks < _A_REAL_GAME):
        toy = command_line("hanoi", "toy", rig_file, "--out", "toy")
        advice.append(f"`{toy}` designs a toy that suits this arm.")
    if write and (kept := save(result, rig_file)):
        advice.append(f"The rig with its old pegs is kept in {kept}.")
    if as_json:
        print(json.dumps(_as_json(result, advice, write)))
    else:
        lines = _found(result, rig) if rig else ["No disk of this toy can play on this arm."]
        lines += ["", *advice] if advice else []
        lines += ["", _next_step(result, rig, rig_file, write, ruler)] if rig else []
        print(printable("\n".join(lines)))
    raise typer.Exit(0 if rig else InputError.exit_status)


def _as_json(result: FitResult, advice: list[str], write: bool) -> dict[str, object]:
    rig = result.rig
    return {
        "ok": rig is not None,
        "disk_diameters": rig.toy.disk_diameters_mm if rig else [],
        "pegs": rig.model_dump(exclude_none=True)["pegs"] if rig else {},
        "offset": rig and rig.tool.offset.model_dump(),
        "room": result.room_mm if rig else None,
        "seconds": result.seconds and round(result.seconds, 1),
        "advice": advice,
        "written": write and bool(result.changes()),
    }


def _found(result: FitResult, rig: Rig) -> list[str]:
    toy, disks = result.given.toy, rig.toy.disks
    playing = f"{disks} of the {toy.disks} disks" if result.left_out else counted(disks, "disk")
    widths = ", ".join(f"{mm:g}" for mm in rig.toy.disk_diameters_mm)
    lines = [
        f"{playing} can play: {widths} mm. A game takes about {duration(result.seconds or 0)}."
    ]
    if result.left_out:
        lines.append(
            f"Leave out {', '.join(f'{toy.diameter_mm(n):g}' for n in result.left_out)} mm."
        )
    changes = result.changes()
    for section, key in changes:
        if section not in ("toy", "pegs"):
            lines.append(f"{section}.{key} {_becomes(changes[section, key])}.")
    moved = rig.pegs != result.stored.pegs
    lines += ["", "Stand the toy like this:" if moved else "The toy can stay where it is:", ""]
    lines += [*_plan(result, rig), "", *_distances(result, rig), ""]
    if result.box_mm:
        lines.append(f"Stand it on a box or a board, about {result.box_mm:g} mm high.")
    if result.room_mm:
        lines.append(f"It may be up to {result.room_mm:g} mm off, in any direction.")
    else:
        lines.append("There is no room to spare: place it with care.")
    return lines


def _becomes(value: object) -> str:
    if isinstance(value, dict):
        return "becomes {" + ", ".join(f"{axis}: {mm:g}" for axis, mm in value.items()) + "}"
    return "is removed: it names disks that are left out" if value is None else f"becomes {value:g}"


def _plan(result: FitResult, rig: Rig) -> list[str]:
    pegs = {name: result.on_page(peg.x, peg.y) for name, peg in rig.pegs.items()}
    marks = {_MARKS[mark.kind]: result.on_page(*mark.at) for mark in result.landmarks}
    view = "the arm faces up the page" if result.ahead else "you stand at the foot of the page"
    lines = plan_view(pegs, rig.toy.diameter_mm(rig.toy.disks) / 2, marks)
    return [*(f"    {line}".rstrip() for line in lines), "", f"Seen from above: {view}."]


def _distances(result: FitResult, rig: Rig) -> list[str]:
    ways = "left", "right", *(("back", "ahead") if result.ahead else ("nearer", "away"))
    lines, width = [], max(map(len, rig.pegs))
    for mark in result.landmarks:
        lines.append(f"From {mark.words}, level:")
        for name, peg in rig.pegs.items():
            across, up = result.on_page(peg.x - mark.at[0], peg.y - mark.at[1])
            lines.append(
                f"  {name:<{width}} {abs(up):4.0f} mm {ways[2 + (up > -0.5)]:<7}"
                f"{abs(across):4.0f} mm {ways[across > -0.5]:<6}"
                f"{math.hypot(across, up):5.0f} mm in a straight line"
            )
    return lines


def _next_step(result: FitResult, rig: Rig, file: Path, write: bool, ruler: list[str]) -> str:
    if result.changes() and not write:
        return f"Nothing is saved yet: {command_line('hanoi', 'fit', file, *ruler, '--write')}"
    saved = f"Saved in {file}." if result.changes() else f"{file} needs no change."
    if untaught_pegs(rig):
        arm = Way(adapter=guess_adapter(rig, file)).words
        return f"{saved} Place the toy, then: {command_line('hanoi', 'teach', file, *arm)}"
    return f"{saved} Next: {command_line('hanoi', 'run', file, '--dry-run')}"
