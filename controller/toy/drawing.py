"""A picture of the finished kit, drawn from the meshes that are printed."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from manifold3d import Manifold
from numpy.typing import NDArray
from PIL import Image

from controller.motion.geometry import Xyz
from controller.toy import tool_meshes
from controller.toy.design import Design
from controller.toy.meshes import (
    Plate,
    base_solid,
    disk_profile,
    facets_of,
    plate_of,
    riser_solid,
    turned,
)

Array = NDArray[np.float64]
Colour = tuple[int, int, int]

_SIZE_PX = (1104, 612)
"""That is 200 dots to the inch on the sheet."""
_EDGE_MM = 1.5
_TURN_RAD, _PITCH_RAD = math.radians(24), math.radians(24)
_LIGHT = np.array([-0.35, -0.5, 0.8])
_DISKS = (
    (255, 122, 112),
    (255, 169, 77),
    (255, 220, 94),
    (127, 220, 138),
    (88, 211, 220),
    (127, 176, 255),
)
_TIE, _EDGE, _PAPER = (45, 45, 45), (40, 40, 40), (255, 255, 255)
_BASE, _TOOL, _MOUNT, _HEAD = (225, 215, 195), (70, 170, 200), (240, 240, 240), (130, 130, 135)


class Drawing(NamedTuple):
    image: Image.Image
    labels: dict[str, complex]
    """Where each named part is, from the bottom left, in widths of the image."""


class _Piece(NamedTuple):
    solid: Manifold
    colour: Colour
    name: str = ""
    label_at: Xyz = (0.0, 0.0, 0.0)


def draw_kit(design: Design) -> Drawing:
    """The tower stands on its first peg, and disk 1 is on its way to the last."""
    pieces = list(_pieces(design))
    cos, sin = math.cos(_TURN_RAD), math.sin(_TURN_RAD)
    right, toward = np.array([cos, sin, 0]), np.array([sin, -cos, 0])
    toward = toward * math.cos(_PITCH_RAD) + (0, 0, math.sin(_PITCH_RAD))
    view = np.array([right, np.cross(toward, right), toward]).T
    facets = [facets_of(piece.solid) for piece in pieces]
    seen = np.concatenate([corners for corners, _ in facets]).reshape(-1, 3) @ view
    low, high = seen.min(axis=0), seen.max(axis=0)
    scale = 0.94 * min(_SIZE_PX / (high - low)[:2])
    shift = np.array([*_SIZE_PX, 0]) / 2 - (low + high) / 2 * scale

    shown, colours = [], []
    for piece, (corners, normals) in zip(pieces, facets, strict=True):
        facing = normals @ toward > 1e-6
        shown.append(corners[facing] @ view * scale + shift)
        colours.append(np.outer(0.68 + 0.32 * normals[facing] @ _LIGHT, piece.colour))
    nearest = _nearest(np.concatenate(shown), _EDGE_MM * scale)
    palette = np.vstack([_PAPER, *colours, _EDGE]).clip(0, 255).astype(np.uint8)
    # One word for a pixel is much quicker to look up than three bytes.
    words = np.pad(palette, ((0, 0), (0, 1))).view(np.uint32).ravel()
    image = Image.frombytes("RGB", _SIZE_PX, words[nearest].data, "raw", "RGBX", 0, -1)
    places = {p.name: (np.array(p.label_at) @ view * scale + shift) for p in pieces if p.name}
    labels = {name: complex(x, y) / _SIZE_PX[0] for name, (x, y, _) in places.items()}
    return Drawing(image, labels)


def _nearest(triangles: Array, edge_px: float) -> NDArray[np.int32]:
    """Returns the number of the nearest triangle at each pixel, counted from 1.

    It is 0 where there is none, and -1 where the depth jumps by more than `edge_px`.
    """
    # A pixel's depth and its triangle share one integer, so the greatest of those gives both.
    bits = len(triangles).bit_length()
    far, near = triangles[..., 2].min() - 2 * edge_px, triangles[..., 2].max()
    levels_a_px = 2 ** (30 - bits) / (near - far)
    triangles = (triangles - (0, 0, far)) * (1, 1, levels_a_px)
    # Each triangle is cut at its middle corner, and each half into rows of pixels.
    by_height = np.take_along_axis(triangles, triangles[..., 1:2].argsort(axis=1), axis=1)
    low, middle, high = by_height.transpose(1, 0, 2)
    tips, firsts, lasts = (
        np.vstack([low, high]),
        np.vstack([low, middle]),
        np.vstack([middle, high]),
    )
    counts, y = _whole_numbers(firsts[:, 1], lasts[:, 1])
    rise = (y - tips[:, 1].repeat(counts)).astype(np.float32)

    def on_side(ends: Array, axis: int) -> NDArray[np.float32]:
        """Returns where each row meets the side that goes from its half's tip to `ends`."""
        slope = (ends[:, axis] - tips[:, axis]) / (ends[:, 1] - tips[:, 1] + 1e-12)
        start, slope = (part.astype(np.float32).repeat(counts) for part in (tips[:, axis], slope))
        return np.asarray(start + slope * rise, np.float32)

    sides = np.vstack([middle, middle]), np.vstack([high, low])
    (one_x, other_x), (one_z, other_z) = (
        [on_side(ends, axis) for ends in sides] for axis in (0, 2)
    )
    widths, x = _whole_numbers(np.minimum(one_x, other_x), np.maximum(one_x, other_x))
    slope = (other_z - one_z) / (other_x - one_x + np.float32(1e-6))
    z = (x - one_x.repeat(widths)) * slope.repeat(widths) + one_z.repeat(widths)
    owners = np.tile(np.arange(1, len(triangles) + 1, dtype=np.int32), 2).repeat(counts)
    keys = z.astype(np.int32) << bits | owners.repeat(widths)
    seen = np.zeros(_SIZE_PX[::-1], np.int32)
    np.maximum.at(seen.ravel(), ((y * _SIZE_PX[0]).repeat(widths) + x).astype(np.intp), keys)
    jump = int(edge_px * levels_a_px) << bits
    across, down = (np.abs(np.diff(seen, axis=axis)) > jump for axis in (1, 0))
    seen &= (1 << bits) - 1
    seen[:, 1:][across] = seen[1:][down] = -1
    return seen


def _whole_numbers(
    lows: NDArray[np.floating], highs: NDArray[np.floating]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Returns how many whole numbers each range has, and all those numbers in a row."""
    firsts = np.ceil(lows).astype(np.int32)
    counts = np.floor(highs).astype(np.int32) + 1 - firsts
    offsets = (firsts + counts - counts.cumsum(dtype=np.int32)).repeat(counts)
    return counts, (offsets + np.arange(len(offsets), dtype=np.int32)).astype(np.float32)


def _pieces(design: Design) -> Iterator[_Piece]:
    """The table is at z 0. A jointed arm's toy is seen from the arm."""
    rig, toy, plate = design.rig, design.rig.toy, plate_of(design)
    middle = sum(design.points) / len(design.points)
    ahead = 1j if design.axis is None else (middle - design.axis) / abs(middle - design.axis)
    pegs = [(point - middle) * 1j / ahead for point in design.points]
    nearest = min(pegs, key=lambda peg: (round(peg.imag), abs(peg.real)))
    top, front = design.riser_mm + design.base_mm, nearest - plate.radius_mm * 1j
    for number, group in enumerate([pegs] if plate.copies == 1 else [[peg] for peg in pegs]):
        one, names = Plate(group, plate.radius_mm, 1), ("", "") if number else ("base", "riser")
        base = base_solid(design, one).translate((0, 0, design.riser_mm))
        yield _Piece(base, _BASE, names[0], (front.real, front.imag, top - design.base_mm / 2))
        if design.riser_mm:
            at = front.real, front.imag, design.riser_mm / 2
            yield _Piece(riser_solid(design, one), _BASE, names[1], at)
    thick_mm = toy.thickness_mm(1)
    for disk in range(toy.disks, 0, -1):
        peg, z = pegs[0], top + (toy.disks - disk) * thick_mm
        if disk == 1:
            peg, z = pegs[-1], top + toy.peg_height_mm + toy.cone_height_mm + 14
        solid = turned(disk_profile(design, disk), 64).translate((peg.real, peg.imag, z))
        at = peg.real, peg.imag - toy.diameter_mm(disk) / 2, z + thick_mm - 1
        name = f"disk {disk}" if disk in (1, toy.disks) else ""
        yield _Piece(solid, _DISKS[(disk - 1) % len(_DISKS)], name, at)
    rise_mm = (toy.neck_height_mm or 0) - rig.tool.tine_thickness_mm
    tip = pegs[-1].real + rig.tool.offset.x, pegs[-1].imag + rig.tool.offset.y
    tip_z = z + (thick_mm if rig.tool.is_switched else rise_mm)
    for solid, colour, name, (x, y, up) in _tool_pieces(design):
        at = x + tip[0], y + tip[1], up + tip_z
        yield _Piece(solid.translate((*tip, tip_z)), colour, name, at)


def _tool_pieces(design: Design) -> Iterator[_Piece]:
    """About the tool's tip."""
    rig = design.rig
    is_fork = rig.tool.type == "fork"
    if not (tool := tool_meshes.fork(rig.tool) if is_fork else tool_meshes.holder(rig)):
        return
    mount = tool_meshes.mount_in_place(rig, tool)
    _, _, low_z, right, back, high_z = mount.bounding_box()
    yield _Piece(tool, _TOOL, "fork" if is_fork else "holder", (0, back - 8, high_z))
    yield _Piece(mount, _MOUNT, "mount", (right, back - 4, (low_z + high_z) / 2))
    if not is_fork:
        radius_mm = (rig.tool.diameter_mm or 0) / 2
        magnet = Manifold.cylinder(tool_meshes.MAGNET_LENGTH_MM, radius_mm, quality=32)
        name = "cup" if rig.tool.type == "suction" else "magnet"
        yield _Piece(magnet, _HEAD, name, (0, -radius_mm, 10))
    head = Manifold.cube((56, 40, high_z + 10 - low_z)).translate((-28, back, low_z - 2))
    for number, up_mm in enumerate(tool_meshes.NOTCHES_MM):
        z = low_z + up_mm
        across = Manifold.cube((34, 9, 3)).translate((-17, back - 9, z - 1.5))
        behind = Manifold.cube((58, 42, 3)).translate((-29, back - 1, z - 1.5))
        tie = Manifold.batch_hull([across, behind])
        yield _Piece(tie, _TIE, "cable ties" * (not number), (29, back + 25, z))
    name = "print head" if rig.is_printer else "carriage"
    yield _Piece(head, _HEAD, name, (0, back + 20, high_z + 8))
