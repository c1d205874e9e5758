"""The printed parts. Each lies flat side down, and overhangs by no more than 45 degrees."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from manifold3d import CrossSection, Manifold
from numpy.typing import NDArray

from controller.rig.model import Toy
from controller.toy.design import BRIM_MM, WIDEST_MM, Design
from controller.toy.sizes import CONE_TIP_MM, POCKET_SLACK_MM, Cone
from controller.toy.tool_meshes import tool_parts

TIP_MM = 1.5
CHAMFER_MM = 0.6
_SEGMENTS = 128
# A first layer spreads, and would make a disk wider than drawn.
_FOOT_CHAMFER_MM = 0.4
_RISER_WALL_MM = 2.4
_GROOVE_MM = 0.6
_STUB_RIM_MM = 3.5
_STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])

Profile = list[tuple[float, float]]
"""Half of a cut through a round part, as radii and heights, anticlockwise."""


class PrintedPart(NamedTuple):
    name: str
    copies: int
    solid: Manifold
    """As it lies on the printer's bed."""

    def stl(self) -> bytes:
        """Returns the part as a binary STL file."""
        corners, normals = facets_of(self.solid)
        facets = np.zeros(len(corners), _STL_FACET)
        facets["normal"], facets["corners"] = normals, corners
        return bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes()


def facets_of(solid: Manifold) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Returns the three corners of each triangle, and the unit vector that points out of it."""
    mesh = solid.to_mesh()
    corners = np.asarray(mesh.vert_properties[:, :3], np.float64).take(mesh.tri_verts, axis=0)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return corners, normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12)


class Plate(NamedTuple):
    """The base, as it lies on the printer's bed."""

    pegs: list[complex]
    radius_mm: float
    copies: int

    def section(self) -> CrossSection:
        return outline(self.pegs, self.radius_mm)


def outline(centres: Sequence[complex], radius_mm: float) -> CrossSection:
    circle = CrossSection.circle(radius_mm, _SEGMENTS)
    return CrossSection.batch_hull([circle.translate((c.real, c.imag)) for c in centres])


def plate_of(design: Design) -> Plate:
    """One for all the pegs, or else one for each, where that would not fit on the bed."""
    toy, points = design.rig.toy, design.points
    radius_mm = toy.diameter_mm(toy.disks) / 2 + BRIM_MM
    if (tool := design.rig.tool).type == "fork":
        # Wide enough for the fork to rest on as it is taught. A spool stands only on its neck.
        radius_mm = tool.slot_width_mm / 2 + tool.tine_width_mm + BRIM_MM
    along = cmath.rect(1, cmath.phase(points[-1] - points[0]))
    for turn_deg in range(0, 90, 5):
        turned = [point / along * cmath.rect(1, math.radians(turn_deg)) for point in points]
        xs, ys = [point.real for point in turned], [point.imag for point in turned]
        if max(max(xs) - min(xs), max(ys) - min(ys)) + 2 * radius_mm <= WIDEST_MM:
            middle = complex(max(xs) + min(xs), max(ys) + min(ys)) / 2
            return Plate([point - middle for point in turned], radius_mm, 1)
    return Plate([0j], radius_mm, len(points))


def parts_of(design: Design) -> list[PrintedPart]:
    plate = plate_of(design)
    parts = [
        PrintedPart(f"disk-{n}", 1, _as_printed(disk_profile(design, n)))
        for n in range(1, design.rig.toy.disks + 1)
    ]
    parts.append(PrintedPart("base", plate.copies, base_solid(design, plate)))
    if design.riser_mm:
        parts.append(PrintedPart("riser", plate.copies, riser_solid(design, plate)))
    if cone := design.sizes.cone:
        parts.append(PrintedPart("test-disk", 2, _as_printed(_test_profile(cone))))
    return parts + [PrintedPart(name, 1, solid) for name, solid in tool_parts(design.rig).items()]


def turned(profile: Profile, segments: int = _SEGMENTS) -> Manifold:
    return CrossSection([profile]).revolve(segments)


def _as_printed(profile: Profile) -> Manifold:
    """A disk with a cone is printed upside down, on its flat top."""
    if min(z for _, z in profile) < 0:
        top = max(z for _, z in profile)
        profile = [(radius, top - z) for radius, z in reversed(profile)]
    return turned(profile)


def _socket(cone: Cone, top: float) -> Profile:
    """From its mouth down to the edge of its floor."""
    slope = math.tan(math.radians(cone.angle_deg))
    return [(cone.mouth_mm, top), (cone.mouth_mm - slope * cone.depth_mm, top - cone.depth_mm)]


def _coned(cone: Cone, outer: float, top: float, toy: Toy | None = None) -> Profile:
    """With the neck of the `toy`, if that has one."""
    profile = [(0.0, -cone.height_mm), (CONE_TIP_MM, -cone.height_mm), (cone.root_mm, 0.0)]
    if toy and toy.neck_diameter_mm and toy.neck_height_mm:
        neck, plate = toy.neck_diameter_mm / 2, toy.neck_height_mm
        profile += [(neck, 0.0), (neck, plate), (outer, plate)]
    else:
        profile += [(outer, 0.0)]
    profile += [(outer, top - _FOOT_CHAMFER_MM), (outer - _FOOT_CHAMFER_MM, top)]
    mouth, (floor_radius, floor) = _socket(cone, top)
    # The socket ends in a point, which upside down needs no bridge.
    return [*profile, mouth, (floor_radius, floor), (0.0, floor - floor_radius)]


def _test_profile(cone: Cone) -> Profile:
    """The middle of a disk, with the same cone and socket, and quick to print."""
    return _coned(cone, cone.mouth_mm + _STUB_RIM_MM, math.ceil(cone.depth_mm + 1))


def disk_profile(design: Design, disk: int) -> Profile:
    """As it stands in a stack, with z 0 where it rests. A cone hangs below that."""
    toy, washer = design.rig.toy, design.sizes.washer
    outer, top = toy.diameter_mm(disk) / 2, toy.thickness_mm(disk)
    if cone := design.sizes.cone:
        return _coned(cone, outer, top, toy)
    inner = (toy.hole_diameter_mm or 0) / 2
    profile = [(outer - _FOOT_CHAMFER_MM, 0.0), (outer, _FOOT_CHAMFER_MM), (outer, top)]
    if washer:
        pocket, floor = (washer.diameter_mm + POCKET_SLACK_MM) / 2, top - washer.thickness_mm
        profile += [(pocket, top), (pocket, floor), (inner, floor)]
    else:
        profile += [(inner, top)]
    return profile + ([(inner, CHAMFER_MM), (inner + CHAMFER_MM, 0.0)] if inner else [(0.0, 0.0)])


def riser_solid(design: Design, plate: Plate) -> Manifold:
    wall = plate.section() - outline(plate.pegs, plate.radius_mm - _RISER_WALL_MM)
    return wall.extrude(design.riser_mm)


def base_solid(design: Design, plate: Plate) -> Manifold:
    toy, tool, top = design.rig.toy, design.rig.tool, design.base_mm
    base = plate.section().extrude(top)
    if toy.peg_diameter_mm:
        radius, tip = toy.peg_diameter_mm / 2, top + toy.peg_height_mm
        peg = [(0, 1), (radius, 1), (radius, tip - TIP_MM), (radius - TIP_MM, tip), (0, tip)]
        shape = turned([(float(r), float(z)) for r, z in peg])
    else:
        # A groove shows where each pad is: just outside the largest block, or under a fork's slot.
        inner, low = plate.radius_mm - BRIM_MM + 0.2, top - _GROOVE_MM
        inner = tool.slot_width_mm / 2 - _GROOVE_MM if tool.type == "fork" else inner
        outer = inner + _GROOVE_MM
        shape = turned([(inner, low), (outer, low), (outer, top + 1), (inner, top + 1)])
    if cone := design.sizes.cone:
        mouth, floor = _socket(cone, top)
        shape += turned([(0.0, floor[1]), floor, mouth, (mouth[0], top + 1), (0.0, top + 1)])
    for peg_at in plate.pegs:
        placed = shape.translate((peg_at.real, peg_at.imag, 0))
        base = base + placed if toy.has_pegs else base - placed
    return base
