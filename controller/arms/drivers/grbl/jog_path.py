"""Shapes a path so that a byte which is lost from one of its lines does little harm. Pure.

Grbl's heights are below zero. A lost digit or sign therefore sends the tool up, and only a lost
point sends it down: Z-40.5 becomes Z-405. So heights are whole millimetres wherever they can be.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

from controller.motion.geometry import Waypoint, Xyz, between, nearest

_STEEP = 2.0
"""Height over width. In the flatter part of a corner, whole heights would cost too much speed."""
_TWO_CHORDS_MM = 3.0
_MOST_BEND_MM = 0.1
"""A point is moved only where that changes the path by less than this."""


@lru_cache(256)
def as_jogs(
    start: Xyz, path: tuple[Waypoint, ...], same_mm: Xyz, z_acceleration_mm_s2: float
) -> tuple[Waypoint, ...]:
    """An axis keeps its place unless it has over `same_mm` to go, so that no line need name it."""
    jogs, at = [], start
    for to in _with_whole_corners(start, path):
        terms = zip(at, to.point, same_mm, strict=True)
        x, y, z = (here if abs(there - here) <= same else there for here, there, same in terms)
        speed_mm_s, whole = to.speed_mm_s, math.floor(z) if z > at[2] else math.ceil(z)
        if (x, y) == at[:2] and same_mm[2] < abs(z - whole) < abs(z - at[2]) - same_mm[2]:
            jogs.append(Waypoint(x, y, whole, speed_mm_s))
            if to is path[-1]:
                # The tool has braked to this speed by then anyway, and a plunge stays as slow.
                speed_mm_s = min(speed_mm_s, math.sqrt(2 * z_acceleration_mm_s2 * abs(z - whole)))
        if (x, y, z) != at:
            jogs.append(Waypoint(x, y, z, speed_mm_s))
        at = x, y, z
    return tuple(jogs)


def _with_whole_corners(start: Xyz, path: tuple[Waypoint, ...]) -> Iterator[Waypoint]:
    """Slides each point in the steep part of a rounded corner along it, to a whole height."""
    points = [start, *(to.point for to in path)]
    for before, to, after in zip(points, path, points[2:], strict=False):
        rises_mm = to.z - before[2], after[2] - to.z
        if not (math.prod(rises_mm) > 0 and _is_steep_curve(before, to.point, after)):
            yield to
            continue
        whole = round(to.z)
        other = after if (whole - to.z) * rises_mm[1] > 0 else before
        # A point that cannot get there is left out, as its neighbour is nearer to that height.
        if abs(whole - to.z) < abs(other[2] - to.z):
            x, y, _ = between(to.point, other, (whole - to.z) / (other[2] - to.z))
            yield Waypoint(x, y, whole, to.speed_mm_s)
    yield from path[-1:]


def _is_steep_curve(before: Xyz, point: Xyz, after: Xyz) -> bool:
    return (
        _STEEP * math.dist(before[:2], after[:2]) < abs(after[2] - before[2])
        and math.dist(before, after) < _TWO_CHORDS_MM
        and math.dist(point, nearest(point, before, after)) < _MOST_BEND_MM
    )
