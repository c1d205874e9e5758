"""Where the empty tool can wait without hiding the toy from a camera."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from controller.errors import DeviceError
from controller.motion import detour
from controller.motion.geometry import ToolPath, Waypoint, Xyz, along, turned
from controller.motion.layout import Layout
from controller.motion.planner import Planner
from controller.motion.room import Room

Covers = Callable[[Sequence[Xyz], float], bool]
"""Whether a ball of this radius, at any of these points, is in the picture of a tower."""

_STEPS_MM = (30, 60, 100, 150)
_RISES_MM = (0, 30, 60)
_DIRECTIONS = 12
# How far inside its reach the arm stays: at the height for travel, and above it.
_LEVEL_MARGIN_MM, _RAISED_MARGIN_MM = 0.5, 3.0
# No rig describes the arm above its tool, so it is taken for a post of this size.
_POST_MM, _BULK_MM = 80.0, 8.0


def hides(layout: Layout, tip: Xyz, covers: Covers) -> bool:
    radius_mm = layout.tool_radius_mm + _BULK_MM
    x, y, z = tip
    post = along([(x, y, z + radius_mm / 2), (x, y, z + radius_mm / 2 + _POST_MM)], radius_mm)
    return covers(list(post), radius_mm)


def way_aside(planner: Planner, start: Xyz, covers: Covers, far: bool) -> ToolPath:
    """Over the toy, however the disks stand, to the nearest place out of view, or the farthest.

    If the arm reaches no such place, it goes as far from the pegs as it can.
    """
    layout = planner.layout
    if out := planner.back_out(start):
        # Behind the stacks a fork hides nothing from the front, and Z is slow.
        return out + (way_aside(planner, out[-1].point, covers, far) if far else ())

    def away_mm(place: Xyz) -> float:
        return min(math.dist(place, (peg.x, peg.y, peg.z)) for peg in layout.rig.pegs.values())

    pegs = layout.rig.pegs.values()
    middle = sum(peg.x for peg in pegs) / len(pegs), sum(peg.y for peg in pegs) / len(pegs)
    farthest = sorted(_places(layout, *middle), key=away_mm, reverse=True)
    nearest = sorted(_places(layout, *start[:2]), key=lambda place: math.dist(start, place))
    swung = sorted(_swings(layout), key=lambda place: math.dist(start, place))
    for places, clear in (
        (farthest if far else nearest, True),
        (sorted(swung, key=away_mm, reverse=True) if far else swung, True),
        (farthest, False),
    ):
        for place in places:
            if clear and hides(layout, place, covers):
                continue
            if math.dist(start, place) <= layout.tolerance_mm(place):
                return ()
            with suppress(DeviceError):
                way = detour.way_over(layout, start, [place], Room(layout))
                return tuple(Waypoint(*point, planner.speed_mm_s) for point in way[1:])
    return planner.rise(start)


def _places(layout: Layout, x: float, y: float) -> Iterator[Xyz]:
    ways = product(_STEPS_MM, range(_DIRECTIONS))
    steps = [(0.0, 0.0), *(turned(mm, 0, math.tau * turn / _DIRECTIONS) for mm, turn in ways)]
    for (dx, dy), rise_mm in product(steps, _RISES_MM):
        place = x + dx, y + dy, layout.safe_z + rise_mm
        margin_mm = _RAISED_MARGIN_MM if rise_mm else _LEVEL_MARGIN_MM
        if layout.mechanism.reach_margin_mm(place) >= margin_mm:
            yield place


def _swings(layout: Layout) -> Iterator[Xyz]:
    """Round the base from each peg. High up, the reach can be too thin a ring for `_places`."""
    if (base := layout.mechanism.base) is None:
        return
    for peg, arc_mm, way in product(layout.rig.pegs.values(), _STEPS_MM, (1, -1)):
        out = peg.x - base[0], peg.y - base[1]
        dx, dy = turned(*out, way * arc_mm / math.hypot(*out))
        place = base[0] + dx, base[1] + dy, layout.safe_z
        if layout.mechanism.reach_margin_mm(place) >= _LEVEL_MARGIN_MM:
            yield place
