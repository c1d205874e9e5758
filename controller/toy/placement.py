"""Where a toy should stand: with room for a misplacement, and then where the game is quickest."""

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

from controller.motion.checks.margins import Survey
from controller.motion.geometry import Waypoint, Xyz
from controller.motion.layout import Layout
from controller.motion.mechanism import Mechanism
from controller.rig.model import Box, Peg, Point, Rig

Shape = tuple[complex, ...]
"""The pegs in the rig's order, from the toy's middle, as x + yj."""

ENOUGH_ROOM_MM = 10.0
_ROOM_STEP_MM = 2.0
_TURN_STEP_DEG = 15
_STEP_MM = 3
_RADII_MM = range(0, 1000, _STEP_MM)
_STRIDE = 5
_GRID_LINES = 5
# No rig gives the size of the arm's foot. On each arm that we know, it lies within this share of
# the arm's reach.
_FOOT_SHARE = 0.4
_MOST_ALONG = 10
_MOST_TIMED = 120
_MOST_SURVEYED = 60
_MOST_REFUSED = 8
_ELSEWHERE_MM = 25.0


class Placement(NamedTuple):
    rig: Rig
    room_mm: float
    """How far the toy may be misplaced and stay in reach. Counted up to `ENOUGH_ROOM_MM`."""


class _Spot(NamedTuple):
    room_mm: float
    points: Shape
    z: float
    turned: Shape


def shape_of(rig: Rig) -> Shape:
    middle = _middle(_points(rig))
    return tuple(point - middle for point in _points(rig))


def usual_shapes(pegs: int, spacing_mm: float) -> list[Shape]:
    """A row, two bows and a ring, with neighbours this far apart, each both ways round."""
    shapes = []
    for share in (0, 0.2, 0.5, 1):
        sides = [cmath.rect(spacing_mm, n * share * math.tau / pegs) for n in range(pegs - 1)]
        points = [sum(sides[:n], 0j) for n in range(pegs)]
        middle, along = _middle(points), cmath.rect(1, cmath.phase(points[-1]))
        shape = tuple((point - middle) / along for point in points)
        shapes += [shape, tuple(point.conjugate() for point in shape)]
    return shapes


def best_placement(
    rig: Rig,
    mechanism: Mechanism,
    shapes: Sequence[Shape],
    heights: Sequence[float],
    accept: Callable[[Rig], bool] = lambda rig: True,
    most_error_mm: float = math.inf,
    least_room_mm: float = 0.0,
    homing: Sequence[Xyz] = (),
) -> Placement | None:
    """The rig with its pegs in one of `shapes`, turned and moved, level at one of `heights`.

    No margin of the result fails; `homing` is as for `Survey`. `accept` has the last word, and may
    be slow: it is asked only a few times, each time about another part of the table.

    Of places with as much room, the lowest
    wins, then the quickest, then the nearest to where the rig has its toy. The pegs are untaught.
    """
    spots = list(_spots(rig, mechanism, shapes, heights, most_error_mm, least_room_mm))
    refused: list[complex] = []
    in_the_way: list[tuple[complex, float]] = []

    # Whether the print head passes the toy depends on how that is turned, and not on its place.
    @cache
    def head_passes(turned: Shape) -> bool:
        return Survey(_with_pegs(rig, turned, 0), mechanism).carriage_passes()

    for grade in sorted({spot.room_mm // _ROOM_STEP_MM for spot in spots}, reverse=True):
        equals = [spot for spot in spots if spot.room_mm // _ROOM_STEP_MM == grade]
        surveyed, cramped = 0, set[Shape]()
        for spot in _quickest_first(rig, mechanism, equals):
            middle = _middle(spot.points)
            tried = any(abs(middle - other) < _ELSEWHERE_MM for other in refused) or any(
                abs(middle - other) < _ELSEWHERE_MM / 2 and z <= spot.z for other, z in in_the_way
            )
            if tried or spot.turned in cramped or (rig.carriage and not head_passes(spot.turned)):
                continue
            if (surveyed := surveyed + 1) > _MOST_SURVEYED:
                break
            moved = _with_pegs(rig, spot.points, spot.z)
            failing = Survey(moved, mechanism, homing).first_failure()
            if failing == "homing":
                in_the_way.append((middle, spot.z))
            if failing == "gap" and mechanism.base is None:
                cramped.add(spot.turned)
            if failing:
                continue
            if accept(moved):
                return Placement(moved, spot.room_mm)
            refused.append(middle)
            if len(refused) == _MOST_REFUSED:
                return None
    return None


def _points(rig: Rig) -> Shape:
    return tuple(complex(peg.x, peg.y) for peg in rig.pegs.values())


def _middle(points: Sequence[complex]) -> complex:
    return sum(points) / len(points)


def _with_pegs(rig: Rig, points: Sequence[complex], z: float) -> Rig:
    pegs = {
        name: Peg(x=round(point.real, 2) + 0.0, y=round(point.imag, 2) + 0.0, z=z, taught=False)
        for name, point in zip(rig.pegs, points, strict=True)
    }
    return rig.model_copy(update={"pegs": pegs})


def _spots(
    rig: Rig,
    mechanism: Mechanism,
    shapes: Sequence[Shape],
    heights: Sequence[float],
    most_error_mm: float,
    least_room_mm: float,
) -> Iterator[_Spot]:
    """A quick sieve, which looks only at the foot and the top of each peg."""
    turned = _turned_shapes(tuple(shapes), shape_of(rig))
    for z in heights:
        layout = Layout(_with_pegs(rig, _points(rig), z), mechanism)
        room_at = _room_finder(layout, z, most_error_mm, least_room_mm)
        middles = _middles(layout, _middle(_points(rig)), room_at, least_room_mm)
        for shape in turned:
            for middle in middles(shape):
                room_mm = ENOUGH_ROOM_MM
                for point in shape:
                    if (mm := room_at(point + middle)) < room_mm:
                        room_mm = mm
                    if room_mm < least_room_mm:
                        break
                else:
                    yield _Spot(room_mm, tuple([point + middle for point in shape]), z, shape)


# The search for a design asks about the same shapes for each height and each room.
@lru_cache(maxsize=64)
def _turned_shapes(shapes: tuple[Shape, ...], now: Shape) -> list[Shape]:
    """Returns the shapes at each turn, beginning with the turn that is most like `now`."""

    def unlike(turn: complex) -> float:
        return sum(abs(new * turn - old) for new, old in zip(shapes[0], now, strict=True))

    turns = [cmath.rect(1, math.radians(deg)) for deg in range(0, 360, _TURN_STEP_DEG)]
    # Shapes that differ only in the order of their pegs play alike, so one of them is enough.
    distinct: dict[frozenset[complex], Shape] = {}
    for turn in sorted(turns, key=unlike):
        for shape in shapes:
            turned = tuple(point * turn for point in shape)
            key = frozenset(complex(round(p.real, 1), round(p.imag, 1)) for p in turned)
            distinct.setdefault(key, turned)
    return list(distinct.values())


def _room_finder(
    layout: Layout, z: float, most_error_mm: float, least_room_mm: float
) -> Callable[[complex], float]:
    """Returns a measure of the room at a peg's place. Below `least_room_mm` it is only rough."""
    mechanism, accuracy_mm = layout.mechanism, layout.rig.arm.accuracy_mm
    low_z = z + min(map(layout.hang_mm, layout.disks))
    ends_z, backs_mm = (layout.safe_z, low_z), {0.0, layout.standoff_mm}
    # Hobby servos jump to their rest, from wherever they are. Open jaws that just miss a stack
    # there would pass a rehearsal, but are not safe.
    rest, clearance_mm = getattr(layout.rig.arm, "rest", None), layout.rig.motion.clearance_mm
    top_z = z + layout.toy_height_mm + clearance_mm
    avoided = (rest.x, rest.y) if isinstance(rest, Point) and rest.z < top_z else None
    aside_mm = layout.tool_radius_mm + layout.stack_radius_mm + clearance_mm

    @cache
    def room_mm(centre: tuple[int, int]) -> float:
        if avoided and math.dist(centre, avoided) < aside_mm:
            return -math.inf
        least_mm = math.inf
        for back_mm in backs_mm:
            x, y, _ = layout.tip_for(centre, 0.0, back_mm)
            for end_z in ends_z:
                if (mm := mechanism.reach_margin_mm(tip := (x, y, end_z))) < least_mm:
                    least_mm = mm
                if least_mm < least_room_mm:
                    return least_mm
                if not back_mm and accuracy_mm + mechanism.error_mm(tip) > most_error_mm:
                    return -math.inf
        return least_mm

    def room_at(point: complex) -> float:
        return room_mm((round(point.real), round(point.imag)))

    return room_at


def _middles(
    layout: Layout, now: complex, room_at: Callable[[complex], float], least_room_mm: float
) -> Callable[[Shape], list[complex]]:
    """Likely places for a shape's middle."""
    rig, mechanism = layout.rig, layout.mechanism
    if mechanism.base is None:
        reach: Box | None = getattr(rig.arm, "reach", None)
        if reach is None:
            return lambda shape: [now]
        offset = rig.tool.offset
        best = complex(sum(reach.x) / 2 - offset.x, sum(reach.y) / 2 - offset.y)
        roomy = room_at(best) >= least_room_mm
        return lambda shape: _on_a_grid(reach, shape, rig, now) if roomy else []
    base = complex(*mechanism.base)
    # A peg may stand beyond the arm's reach by as much as the tool stays short of it.
    beyond_mm = math.hypot(rig.tool.offset.x, rig.tool.offset.y) + 2 * _STEP_MM
    # The toy stays on the side of the arm where it is, if the arm reaches there.
    for ahead in sorted((1, 1j, -1j, -1), key=lambda way: abs(base + way - now)):
        reach_mm = _reach_mm(mechanism, base, ahead, layout.safe_z)
        foot_mm = _FOOT_SHARE * reach_mm + layout.stack_radius_mm
        line_mm = [mm for mm in _RADII_MM if foot_mm <= mm <= reach_mm + beyond_mm]
        if good_mm := _roomy_along(base, ahead, line_mm, room_at, least_room_mm):
            break
    else:
        return lambda shape: []
    near_mm, far_mm = max(good_mm[0] - _STEP_MM, foot_mm), good_mm[-1] + _STEP_MM
    # The middle of a bow or a ring is nearer than its pegs.
    outward = [ahead * mm for mm in _RADII_MM if 0.6 * near_mm <= mm <= far_mm]

    def within_the_band(shape: Shape) -> list[complex]:
        middles = outward
        for point in shape:
            middles = [middle for middle in middles if near_mm <= abs(middle + point) <= far_mm]
        # Only some places are ever timed, so a wide band need not be searched closely.
        return [base + middle for middle in middles[:: len(middles) // _MOST_ALONG + 1]]

    return within_the_band


def _roomy_along(
    base: complex,
    ahead: complex,
    line_mm: list[int],
    room_at: Callable[[complex], float],
    least_room_mm: float,
) -> list[int]:
    """Returns the distances along a line from the base at which a peg has room."""
    good_mm, bad_until_mm = [], 0.0
    for mm in line_mm:
        if mm >= bad_until_mm:
            if (lacks_mm := least_room_mm - room_at(base + ahead * mm)) <= 0:
                good_mm.append(mm)
            elif lacks_mm < math.inf:
                # A place is about as far from having room as it lacks, so half that is skipped.
                bad_until_mm = mm + lacks_mm / 2
    return good_mm


@lru_cache(maxsize=256)
def _reach_mm(mechanism: Mechanism, base: complex, ahead: complex, z: float) -> float:
    """Returns how far from its base the arm reaches this way, or infinity if not at all."""

    def reaches(mm: int) -> bool:
        point = base + ahead * mm
        return mechanism.reach_margin_mm((point.real, point.imag, z)) >= 0

    # A band that is narrower than a stride holds no toy.
    near_mm = next(filter(reaches, reversed(_RADII_MM[::_STRIDE])), None)
    if near_mm is None:
        return math.inf
    return max(filter(reaches, range(near_mm, near_mm + _STRIDE * _STEP_MM, _STEP_MM)))


def _on_a_grid(reach: Box, shape: Shape, rig: Rig, now: complex) -> list[complex]:
    """Across all that leaves enough room, or else the very middle of the travel."""

    def lines(ends: tuple[float, float], tips: list[float], now_mm: float) -> set[float]:
        low = math.ceil(ends[0] - min(tips) + ENOUGH_ROOM_MM + 0.5)
        high = math.floor(ends[1] - max(tips) - ENOUGH_ROOM_MM - 0.5)
        if low >= high:
            return {(low + high) / 2}
        grid = {round(low + (high - low) * n / (_GRID_LINES - 1)) for n in range(_GRID_LINES)}
        return {min(max(round(now_mm), low), high), *grid}

    offset = rig.tool.offset
    tips = [point + complex(offset.x, offset.y) for point in shape]
    if rig.is_printer and rig.carriage:
        # The toy must also stand on the bed, which is the nozzle's travel.
        to_bed = complex(rig.carriage.tool_at.x, rig.carriage.tool_at.y)
        tips += [point + to_bed for point in shape]
    xs = lines(reach.x, [tip.real for tip in tips], now.real)
    ys = lines(reach.y, [tip.imag for tip in tips], now.imag)
    return [complex(x, y) for x in sorted(xs) for y in sorted(ys)]


def _quickest_first(rig: Rig, mechanism: Mechanism, spots: list[_Spot]) -> Iterator[_Spot]:
    """Gives the lowest places first, and of those the quickest.

    One plain carry between each two pegs ranks places as a whole game does.
    """
    now = _middle(_points(rig))
    layout = Layout(rig, mechanism)
    lift_mm = layout.safe_z - max(peg.z for peg in rig.pegs.values())
    gantry = mechanism.base is None
    if not gantry and len(spots) > _MOST_TIMED:
        spots = [spots[n * len(spots) // _MOST_TIMED] for n in range(_MOST_TIMED)]

    def carry_s(first: complex, last: complex, z: float) -> float:
        low_z, high_z = z + lift_mm / 2, z + lift_mm
        corners = (first, low_z), (first, high_z), (last, high_z), (last, low_z)
        start, *rest = (layout.tip_for((p.real, p.imag), at_z) for p, at_z in corners)
        path = [Waypoint(*point, rig.arm.speed_mm_s) for point in rest]
        return mechanism.path_seconds(start, path)

    def slowness(points: Shape, z: float) -> int:
        seconds = sum(carry_s(*pair, z) for pair in combinations(points[:4], 2))
        # Within a hundredth, two places are as quick as each other.
        return round(100 * math.log(seconds + 1e-3))

    # A gantry is as quick in one place as in another.
    slowness_of_shape = cache(slowness)

    def rank(spot: _Spot) -> tuple[float, ...]:
        slow = slowness_of_shape(spot.turned, 0.0) if gantry else slowness(spot.points, spot.z)
        return slow, abs(_middle(spot.points) - now)

    for z in sorted({spot.z for spot in spots}):
        yield from sorted((spot for spot in spots if spot.z == z), key=rank)
