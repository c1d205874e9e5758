"""The printed parts that go on a printer's head: a fork or a holder, and the mount for either.

Each is built where it works: about the tool's tip, with the print head towards +y.
"""

from manifold3d import CrossSection, Manifold

from controller.arms.registry import mechanism_of
from controller.motion.layout import UPRIGHT_MM
from controller.rig.model import GantrySettings, Rig, Tool
from controller.toy.kit import MOUNT_MM

TIE_MM = 3.6
"""The widest cable tie that the mount's notches take easily."""
MAGNET_LENGTH_MM = 20.0
"""What a holder leaves for the magnet or the cup. The mount takes up 10 mm either way."""

_SEGMENTS = 64
_UPRIGHT_HIGH_MM = 50.0
_FLARE_MM = 2.0
_HOLDER_WIDE_MM = 33.0
_GANTRY_HOLDER_MM = 40.0
_SHELF_MM = 4.0
_MOUNT_HIGH_MM = 36.0
_RAIL_MM = 6.0
_SLIDE_MM = 0.2
NOTCHES_MM = (8.0, 28.0)


def tool_parts(rig: Rig) -> dict[str, Manifold]:
    """By name, each as it lies on the bed. None for an arm that comes with its own tool."""
    if rig.tool.type == "fork":
        return {"fork": fork(rig.tool), "mount": _mount(_fork_wide_mm(rig.tool))}
    if not (upside_up := holder(rig)):
        return {}
    flipped = upside_up.rotate((0, 180, 0))
    return {
        "holder": flipped.translate((0, 0, -flipped.bounding_box()[2])),
        "mount": _mount(_HOLDER_WIDE_MM),
    }


def mount_in_place(rig: Rig, tool: Manifold) -> Manifold:
    """Behind the upright of this fork or holder."""
    wide_mm = _fork_wide_mm(rig.tool) if rig.tool.type == "fork" else _HOLDER_WIDE_MM
    *_, back_y, top_z = tool.bounding_box()
    upright = _mount(wide_mm).rotate((90, 0, 0))
    return upright.translate((0, back_y + MOUNT_MM, top_z - _MOUNT_HIGH_MM - 6))


def _box(xs: tuple[float, float], ys: tuple[float, float], zs: tuple[float, float]) -> Manifold:
    low, high = zip(xs, ys, zs, strict=True)
    size = high[0] - low[0], high[1] - low[1], high[2] - low[2]
    return Manifold.cube(size).translate((low[0], low[1], low[2]))


def _fork_wide_mm(tool: Tool) -> float:
    return tool.slot_width_mm + 2 * tool.tine_width_mm


def fork(tool: Tool) -> Manifold:
    """The slot ends in a half circle about the disk's centre, by which the fork is taught."""
    inner, outer = tool.slot_width_mm / 2, _fork_wide_mm(tool) / 2
    front, back = -tool.tine_reach_mm, tool.shank_length_mm + UPRIGHT_MM
    mouth = [(inner, 0.0), (inner, front + 2 * _FLARE_MM), (inner + _FLARE_MM, front)]
    mouth += [(-x, y) for x, y in reversed(mouth)]
    slot = CrossSection([mouth[::-1]]) + CrossSection.circle(inner, _SEGMENTS)
    blade = _box((-outer, outer), (front, back), (0, tool.tine_thickness_mm))
    # The tips slope down, so that one which comes in a little high slides under the plate.
    slope = (0.0, 1.0, -4.0)
    blade = blade.trim_by_plane(slope, (front - 4 * tool.tine_thickness_mm / 2) / 17**0.5)
    upright = _box((-outer, outer), (tool.shank_length_mm, back), (0, _UPRIGHT_HIGH_MM))
    return blade + upright - slot.extrude(3 * tool.tine_thickness_mm).translate((0, 0, -1))


def holder(rig: Rig) -> Manifold | None:
    """A post as wide as the magnet or cup, under a shelf that passes over the pegs."""
    tool, carriage = rig.tool, rig.carriage
    # An arm that turns about a base has no carriage to tie a holder to.
    is_gantry = isinstance(rig.arm, GantrySettings) and mechanism_of(rig).base is None
    if not (tool.holds_by_top and tool.diameter_mm and is_gantry):
        return None
    radius, back = tool.diameter_mm / 2, _GANTRY_HOLDER_MM + rig.toy.disk_diameters_mm[-1] / 2
    if carriage:
        back = carriage.head_y_mm[0] - carriage.tool_at.y - MOUNT_MM
    if back < radius + 2 * UPRIGHT_MM:
        return None
    toy_mm = max(rig.toy.peg_height_mm, rig.toy.disks * rig.toy.thickness_mm(1))
    low = max(_UPRIGHT_HIGH_MM, toy_mm + 10)
    half, top = _HOLDER_WIDE_MM / 2, low + _SHELF_MM
    post = Manifold.cylinder(top - MAGNET_LENGTH_MM, radius, quality=_SEGMENTS)
    upright = _box((-half, half), (back - UPRIGHT_MM, back), (top - _UPRIGHT_HIGH_MM, top))
    ends = post.translate((0, 0, MAGNET_LENGTH_MM)), upright
    shelf = Manifold.batch_hull([end.trim_by_plane((0, 0, 1), low) for end in ends])
    whole = shelf + ends[0] + upright
    # For the magnet's screw or wires, or the cup's hose.
    bore = min(4.2, tool.diameter_mm - 3) / 2
    return whole - Manifold.cylinder(top + 1, bore, quality=32) if bore > 0.7 else whole


def _mount(upright_mm: float) -> Manifold:
    """A plate whose rails keep the upright square. Ties in their notches clamp it at any height."""
    inner = upright_mm / 2 + _SLIDE_MM
    outer, thick = inner + _RAIL_MM, MOUNT_MM + UPRIGHT_MM
    mount = _box((-outer, outer), (0, _MOUNT_HIGH_MM), (0, thick))
    mount -= _box((-inner, inner), (-1, _MOUNT_HIGH_MM + 1), (MOUNT_MM, thick + 1))
    for y in NOTCHES_MM:
        notch = y - TIE_MM / 2 - 0.5, y + TIE_MM / 2 + 0.5
        mount -= _box((-outer - 1, outer + 1), notch, (MOUNT_MM + 1, thick + 1))
    return mount
