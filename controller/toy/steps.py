"""The words of the sheet: what is needed, and what to do, step by step."""

import math
from collections.abc import Iterator

from controller.arms.registry import lacks_adapter
from controller.toy.design import Design
from controller.toy.meshes import plate_of
from controller.toy.tool_meshes import TIE_MM, holder

_PULL_TIMES_WEIGHT = 20
_LEAST_PULL_N = 2.0
_LEAST_CONE_DEG = 15.0


def peg_names(design: Design) -> list[str]:
    """A PDF's own fonts have only Latin letters. Any other peg goes by its place in the rig."""
    return [
        name if max(map(ord, name)) < 256 else f"no. {number}"
        for number, name in enumerate(design.rig.pegs, start=1)
    ]


def steps(design: Design) -> dict[str, list[str]]:
    """Under their headings, in the order of the work."""
    sections = {
        "First, a test print": _test_print(design),
        "Print the parts": _printing(design),
        "Fit the tool": _fitting(design),
        "Set it up": _setting_up(design),
    }
    return {title: items for title, words in sections.items() if (items := list(words))}


def parts(design: Design) -> Iterator[str]:
    rig, toy, copies = design.rig, design.rig.toy, plate_of(design).copies
    widths = ", ".join(f"{mm:g}" for mm in toy.disk_diameters_mm)
    shape = f", with holes of {toy.hole_diameter_mm:g} mm" if toy.has_pegs else ""
    shape += ", each with a cone below and a socket above" * bool(design.sizes.cone)
    times = f", {copies} times" if copies > 1 else ""
    yield (
        f"disk-1.stl to disk-{toy.disks}.stl: {widths} mm wide and {toy.thickness_mm(1):g} mm "
        f"thick{shape}. None weighs over {math.ceil(design.sizes.grams(toy.disks))} g in PLA."
    )
    places = "sockets" if design.sizes.cone else "pads"
    if toy.has_pegs:
        places = f"pegs {toy.peg_diameter_mm or 0:g} mm wide and {toy.peg_height_mm:g} mm high"
    yield f"base.stl{times}: {design.base_mm:g} mm thick, with {places}."
    if design.riser_mm:
        yield (
            f"riser.stl{times}: {design.riser_mm:g} mm high, to go under the base, since the "
            "arm does not reach the table well. Any firm box of that height will do."
        )
    if tool := _printed_tool(design):
        yield (
            f"{tool}.stl and mount.stl, and two cable ties, at most {TIE_MM:g} mm wide, that go "
            f"round the {_head(design)}. Join two ties if one is too short."
        )
    if washer := design.sizes.washer:
        yield (
            f"To buy: {toy.disks} wide steel washers, {washer.name} (ISO 7093 or DIN 9021): "
            f"{washer.diameter_mm:g} mm across, {washer.bore_mm:g} inside, {washer.thickness_mm:g} "
            "thick. Not stainless steel, which a magnet hardly holds."
        )
    if rig.tool.type == "magnet":
        weight_n = design.sizes.grams(toy.disks) * 9.81e-3
        pull_n = math.ceil(max(_LEAST_PULL_N, _PULL_TIMES_WEIGHT * weight_n))
        yield (
            f"To buy: an electromagnet {rig.tool.diameter_mm:g} mm wide that holds at least "
            f"{pull_n} N, made to stay on at the voltage of its output, and a diode such as the "
            "1N4007. The manual's page on magnets has the wiring: hanoi manual magnets"
        )
    elif rig.tool.type == "suction" and tool:
        yield (
            f"To buy: a bellows cup {rig.tool.diameter_mm:g} mm wide, a pump and a valve. The "
            "manual lists them, and has the wiring: hanoi manual magnets"
        )
    yield "Double-sided tape, and a ruler."


def _printed_tool(design: Design) -> str:
    return "fork" if design.rig.tool.type == "fork" else "holder" if holder(design.rig) else ""


def _head(design: Design) -> str:
    return "print head" if design.rig.is_printer else "carriage"


def _test_print(design: Design) -> Iterator[str]:
    if not (cone := design.sizes.cone):
        return
    time = " That takes about ten minutes." * (design.rig.tool.type == "fork")
    yield (
        "Nobody has printed this kit yet, and the ridges of a print may catch on its cones. So "
        f"first print test-disk.stl twice, as it lies, in PLA with layers of 0.2 mm.{time}"
    )
    off_mm = math.floor(0.75 * design.rig.toy.cone_catch_mm)
    yield (
        f"Hold one level, with its cone down. Lower the other's cone into its socket, {off_mm} mm "
        "off centre, and let go. It must slide to the middle and lie flat, ten times out of ten."
    )
    steeper_deg = max(cone.angle_deg - 8, _LEAST_CONE_DEG)
    yield (
        f"If it hangs on the slope, run hanoi toy again with --cone-angle {steeper_deg:g}, or "
        "print with layers of 0.12 mm. If it reaches the middle but sticks or stands proud, use "
        f"--cone-play {cone.play_mm + 0.2:g}. In the panel, both are under Wishes. Then repeat "
        "this test, and use only the new files."
    )


def _printing(design: Design) -> Iterator[str]:
    toy = design.rig.toy
    yield "Print each part as it lies, in PLA, with layers of 0.2 mm and no supports."
    if design.rig.tool.type == "fork":
        yield "Check on a flat table that the fork and the disks' plates have not warped."
    if design.sizes.washer:
        yield "Glue a washer into each disk's pocket, level with the disk's top."
    if design.rig.tool.type == "suction":
        yield "The cup needs a smooth, airtight top: switch ironing on, or stick clear tape on it."
    yield (
        f"Stack the disks on the base. They must stand {toy.disks * toy.thickness_mm(1):g} mm "
        "above it. If they are over half a millimetre off, correct toy.disk_thickness in rig.yaml."
    )


def _fitting(design: Design) -> Iterator[str]:
    rig, tool = design.rig, _printed_tool(design)
    if not tool:
        return
    held = "cup" if rig.tool.type == "suction" else rig.tool.type
    if rig.is_printer:
        yield "Let the nozzle and the bed cool. Keep them cold while the kit is on the printer."
    if tool == "holder":
        yield f"Screw or glue the {held} to the end of the holder's post, and connect it."
    yield (
        f"Hold the mount flat against the front of the {_head(design)}. Lay the {tool}'s upright "
        "between its rails, as in the picture. Pass both ties loosely round all three, through the "
        "notches, and clear of any belt, wheel or fan."
    )
    if rig.bed_z is None:
        move = f"Move the {_head(design)} to z {next(iter(rig.pegs.values())).z:zg}."
    else:
        move = (
            "With the bed empty, home the printer from its own screen. Then move it to the middle "
            f"of the bed, and to Z {rig.bed_z + design.base_mm:zg}."
        )
    yield (
        f"Slide the {tool} well up. {move} Lay the base under the {held}, and slide the {tool} "
        "down until it rests flat on that. Pull the ties tight."
    )


def _setting_up(design: Design) -> Iterator[str]:
    rig = design.rig
    word = "peg" if rig.toy.has_pegs else "pad"
    if design.axis is not None:
        yield "Lay the map on the table, and stand the arm so that it turns about the large cross."
    where = "on the map" if design.axis is not None else "where the plan and the map show"
    square = " Its row must run along x, square to the bed." * bool(
        rig.carriage or rig.tool.type == "fork"
    )
    yield (
        f"Fix the base {where}, with double-sided tape. It may be {math.floor(design.room_mm)} mm "
        f"off.{square}"
    )
    readings = "; ".join(
        f"{name}: x {peg.x:z.0f}, y {peg.y:z.0f}, z {peg.z:z.0f}"
        for name, peg in zip(peg_names(design), rig.pegs.values(), strict=True)
    )
    table = (
        ""
        if rig.bed_z is not None
        else (
            f" That takes the table to be at z {design.table_z:z.0f}. If it is not, pack the "
            "toy up to the right height, or run hanoi toy again with --table."
        )
    )
    yield (
        f"Show the arm where each {word} really is. In the panel, go on with Set-up. In a "
        "terminal, use hanoi teach rig.yaml, with this toy's rig.yaml. With the tool on the "
        f"base, the arm should read about: {readings}.{table}"
    )
    yield (
        f"Stack the disks on {word} {peg_names(design)[0]}, the largest first. Watch a slow trial "
        "with one disk: the step Verify, or hanoi verify rig.yaml"
    )
    yield "Play in the panel, or with hanoi run rig.yaml"
    if lacks_adapter(rig):
        yield "End each of these commands with --arm and your adapter, such as --arm my_arm:MyArm"


def cutting(design: Design) -> Iterator[str]:
    """For those who have no printer."""
    toy, washer = design.rig.toy, design.sizes.washer
    thick_mm = toy.thickness_mm(1)
    if design.sizes.cone:
        if design.rig.tool.is_switched:
            yield "Cones cannot be cut from board. hanoi toy --flat designs blocks that can."
        return
    yield "Stick the templates on cork or foam board, and cut along the solid lines."
    if washer:
        yield (
            "Glue a washer on each disk, in the dashed circle, and sink it in until it is level. "
            f"Board and washer together must be {thick_mm:g} mm thick."
        )
    else:
        yield f"Each disk must be {thick_mm:g} mm thick: glue layers together where you need to."
    if design.rig.tool.type == "suction":
        yield "Cover each disk's top with clear tape, since cork and paper leak."
    if toy.has_pegs:
        yield (
            f"Cut the pegs from a dowel {toy.peg_diameter_mm:g} mm wide, and taper their tips in a "
            f"pencil sharpener. Glue them upright in the base, {toy.peg_height_mm:g} mm above it."
        )
    if design.riser_mm:
        yield "Glue the riser's pieces in pairs, each as a T seen from above, under the base."
    yield "If your disks come out thicker or thinner, correct toy.disk_thickness in rig.yaml."
