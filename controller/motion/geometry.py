"""Points and paths, in the millimetres that the device itself reports, with z up."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Xy = tuple[float, float]
Xyz = tuple[float, float, float]


class Waypoint(NamedTuple):
    """The end of one straight piece of a path."""

    x: float
    y: float
    z: float
    speed_mm_s: float
    """The most that any axis may do on the way here."""

    @property
    def point(self) -> Xyz:
        return self.x, self.y, self.z


ToolPath = tuple[Waypoint, ...]


def between(start: Xyz, end: Xyz, share: float) -> Xyz:
    (x0, y0, z0), (x1, y1, z1) = start, end
    return x0 + (x1 - x0) * share, y0 + (y1 - y0) * share, z0 + (z1 - z0) * share


def nearest(at: Xyz, start: Xyz, end: Xyz) -> Xyz:
    """Returns the point between `start` and `end` that is nearest to `at`."""
    (x, y, z), (x0, y0, z0), (x1, y1, z1) = at, start, end
    dx, dy, dz = x1 - x0, y1 - y0, z1 - z0
    along, whole = (x - x0) * dx + (y - y0) * dy + (z - z0) * dz, dx * dx + dy * dy + dz * dz
    if not 0 < along < whole:
        return end if along >= whole else start
    share = along / whole
    return x0 + dx * share, y0 + dy * share, z0 + dz * share


def parabola(start: Xyz, corner: Xyz, end: Xyz, chords: int) -> list[Xyz]:
    """A bend that leaves `start` towards `corner`, and comes to `end` from there."""
    shares = [chord / chords for chord in range(chords + 1)]
    return [between(between(start, corner, s), between(corner, end, s), s) for s in shares]


def along(points: Sequence[Xyz], step_mm: float) -> Iterator[Xyz]:
    """A polyline's points, with more between them so that none are over `step_mm` apart."""
    yield points[0]
    for index in range(1, len(points)):
        start, end = points[index - 1], points[index]
        pieces = math.ceil(math.dist(start, end) / step_mm)
        for piece in range(1, pieces):
            yield between(start, end, piece / pieces)
        yield end


def start_of_descent(path: ToolPath) -> int:
    """The index of the first waypoint of the last straight way down; 0 if there is none."""
    downward = [
        index
        for index in range(1, len(path))
        if path[index - 1].z - path[index].z > math.dist(path[index - 1][:2], path[index][:2])
    ]
    if not downward:
        return 0
    # A slow final approach cuts the descent in two.
    index = downward[-1]
    return index - 1 if path[index].speed_mm_s < path[index - 1].speed_mm_s else index


def turned(x: float, y: float, angle_rad: float) -> Xy:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return x * cos - y * sin, x * sin + y * cos


def span_near(start: Xy, end: Xy, centre: Xy, radius_mm: float) -> tuple[float, float] | None:
    """The part of a line, as fractions within 0..1, that is nearer `centre` than `radius_mm`."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    x, y = start[0] - centre[0], start[1] - centre[1]
    square = dx * dx + dy * dy
    if square == 0:
        return (0.0, 1.0) if math.hypot(x, y) < radius_mm else None
    nearest = -(x * dx + y * dy) / square
    depth = radius_mm**2 - (x + dx * nearest) ** 2 - (y + dy * nearest) ** 2
    if depth <= 0:
        return None
    half = math.sqrt(depth / square)
    first, last = max(nearest - half, 0.0), min(nearest + half, 1.0)
    return (first, last) if first < last else None


def span_near_box(
    start: Xy, end: Xy, centre: Xy, half: Xy, radius_mm: float
) -> tuple[float, float] | None:
    """As `span_near`, for a rectangle that reaches `half` from its centre along x and y."""
    if not any(half):
        return span_near(start, end, centre, radius_mm)
    # The places that are so near are convex: two crossed rectangles, and a circle at each corner.
    corners = [(centre[0] + i * half[0], centre[1] + j * half[1]) for i in (-1, 1) for j in (-1, 1)]
    spans = [span_near(start, end, corner, radius_mm) for corner in corners]
    for grown in ((half[0] + radius_mm, half[1]), (half[0], half[1] + radius_mm)):
        first, last = 0.0, 1.0
        for at, to, middle, half_mm in zip(start, end, centre, grown, strict=True):
            if at != to:
                low, high = sorted((middle + way * half_mm - at) / (to - at) for way in (-1, 1))
                first, last = max(first, low), min(last, high)
            elif abs(at - middle) >= half_mm:
                last = 0.0
        spans.append((first, last) if first < last else None)
    found = [span for span in spans if span]
    return (min(span[0] for span in found), max(span[1] for span in found)) if found else None


def describe(point: Sequence[float]) -> str:
    return f"x {point[0]:z.1f}, y {point[1]:z.1f}, z {point[2]:z.1f}"
