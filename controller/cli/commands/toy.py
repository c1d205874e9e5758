"""`hanoi toy`: design a toy for my arm."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from controller.cli import options
from controller.cli.quick_start import loading
from controller.cli.suggest import Way, command_line
from controller.cli.terminal.console import warn
from controller.cli.terminal.waiting import Waiting
from controller.errors import InputError
from controller.toy.sizes import ConeChoice
from controller.views.text import counted, duration, printable
from controller.workflows.rigs.adapter_guess import guess_adapter
from controller.workflows.rigs.toy import MadeToy, make_toy

EXAMPLES = """
hanoi toy rig.yaml --out my-toy
hanoi toy rig.yaml --out small-toy --disks 3
"""


def command(
    rig_file: options.RigFile,
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder for the toy's files.")],
    disks: Annotated[
        int | None, Option("--disks", metavar="N", help="By default as many as play well, up to 8.")
    ] = None,
    table: Annotated[
        float | None,
        Option("--table", metavar="Z", help="The arm's z reading with its tool on the table."),
    ] = None,
    payload: Annotated[
        float | None, Option("--payload", metavar="GRAMS", help="The most that a disk may weigh.")
    ] = None,
    cone_angle: Annotated[
        float | None,
        Option("--cone-angle", metavar="DEGREES", help="From the axis. Less, if cones hang."),
    ] = None,
    cone_play: Annotated[
        float | None,
        Option("--cone-play", metavar="MM", help="Round each cone. More, if cones stick."),
    ] = None,
    flat: Annotated[bool, Option("--flat", help="Blocks with no cones, to cut by hand.")] = False,
    force: Annotated[bool, Option("--force", help="Overwrite files in DIR.")] = False,
    as_json: options.Json = False,
) -> None:
    """Design a toy for your arm, to print or to cut. Opens no port."""
    cones = ConeChoice(cone_angle, cone_play)
    if flat and cones != ConeChoice():
        raise InputError("flat blocks have no cones", remedy="leave out --flat or the cone's sizes")
    with Waiting("Designing the toy, and trying it on the simulator"), loading():
        made = make_toy(
            rig_file,
            out,
            disks,
            table_z=table,
            payload_g=payload,
            cones=None if flat else cones,
            overwrite=force,
            warn=warn,
        )
    if made.left_over:
        warn(f"not part of this toy: {', '.join(map(str, made.left_over))}")
    if made.left_out:
        keys = " and ".join(made.left_out)
        warn(f"{out / 'rig.yaml'} may be passed on, so it lacks {keys}: add that by hand")
    if made.kept:
        warn(f"the rig that was in {out} is kept as {made.kept}")
    if as_json:
        files, count = [str(file) for file in made.files], made.design.rig.toy.disks
        print(json.dumps({"files": files, "disks": count, "seconds": round(made.seconds, 1)}))
    else:
        way = Way(adapter=guess_adapter(made.design.rig, rig_file))
        print(printable("\n".join(_lines(made, out, way))))


def _lines(made: MadeToy, out: Path, way: Way) -> list[str]:
    design, toy, rig = made.design, made.design.rig.toy, out / "rig.yaml"
    kind = f"on pegs {toy.peg_height_mm:g} mm high" if toy.has_pegs else "on pads, with no pegs"
    kind = "with cones that centre them" if design.sizes.cone else kind
    ends_mm = sorted({toy.diameter_mm(1), toy.diameter_mm(toy.disks)})
    widths = " to ".join(f"{mm:g}" for mm in ends_mm)
    size = f"{widths} mm wide and {toy.thickness_mm(1):g} mm thick"
    lines = [
        f"{counted(toy.disks, 'disk')}, {size}, {kind}.",
        f"A game takes about {duration(made.seconds)}.",
    ]
    if design.riser_mm:
        lines += [f"It stands on a riser of {design.riser_mm:g} mm."]
    if washer := design.sizes.washer:
        lines += [f"Each disk needs a steel washer: {washer.name}, {washer.diameter_mm:g} mm wide."]
    if design.sizes.cone:
        lines += ["No such kit has been printed yet: begin with the sheet's test print."]
    if design.rig.bed_z != design.table_z:
        lines += [
            f"The table is taken to be at z {design.table_z:zg}; --table sets another height."
        ]
    teach, run = (command_line("hanoi", name, rig, *way.words) for name in ("teach", "run"))
    return [
        *lines,
        f"\nWrote into {out}: {', '.join(file.name for file in made.files)}. Next:",
        f"  print {out / 'sheet.pdf'} at 100%, and make the toy as it says",
        f"  {teach}    # show the arm where the toy really is",
        f"  {run}    # play; with --dry-run, in the simulator",
    ]
