"""A tool path as timed joint set-points, for arms that only know their joints.

Between two set-points every joint turns at a steady rate. A straight line therefore becomes a row
of shallow bows, and a ramp of speed becomes a staircase.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from controller.motion.geometry import Waypoint, Xyz, between, nearest
from controller.motion.timing import Dynamics, trapezoid_seconds

Joints = tuple[float, ...]
Inverse = Callable[[Xyz], Joints]
Forward = Callable[[Joints], Xyz]

_CACHED_PATHS = 512
_TOLERANCE_MM = 0.2
_STAIR_S = 0.1
_SAMPLE_MM = 2.0
_FINEST_SAMPLE_MM = 0.25
_GENTLE_TURN = 2 * math.sin(math.radians(30) / 2)


class SetPoint(NamedTuple):
    seconds: float
    """From the set-point before, or from the start."""
    joints_deg: Joints


def timed_joints(
    start: Xyz,
    path: Sequence[Waypoint],
    inverse: Inverse,
    forward: Forward,
    joint_speeds_deg_s: Sequence[float],
    dynamics: Dynamics,
    tolerance_mm: float = _TOLERANCE_MM,
) -> tuple[SetPoint, ...]:
    """From rest at `start`, which is left out, to rest at the end. Empty for a path of no length.

    The speeds and accelerations of `dynamics` hold for the tool, not for each axis alone. On a
    ramp or at a corner, the velocity steps by about what `_STAIR_S` of acceleration would give.
    No bow leaves the path by more than `tolerance_mm`.

    Results are cached by the identity of `inverse` and `forward`, so keep passing the same ones.
    Whatever `inverse` raises passes through.
    """
    speeds = tuple(joint_speeds_deg_s)
    return _timed(start, tuple(path), inverse, forward, speeds, dynamics, tolerance_mm)


def joint_path_seconds(
    start: Xyz,
    path: Sequence[Waypoint],
    inverse: Inverse,
    joint_speeds_deg_s: Sequence[float],
    dynamics: Dynamics,
) -> float:
    """How long `timed_joints` would have the path take, without choosing its set-points."""
    return _seconds(start, tuple(path), inverse, tuple(joint_speeds_deg_s), dynamics)


class _Leg(NamedTuple):
    start: Xyz
    end: Xyz
    length_mm: float
    direction: Xyz
    speed_mm_s: float
    acceleration_mm_s2: float


@dataclass(slots=True)
class _Step:
    """A short stretch of a leg, and the joints at its end."""

    leg: int
    length_mm: float
    speed_mm_s: float
    acceleration_mm_s2: float
    joints_deg: Joints


class _Profile(NamedTuple):
    legs: list[_Leg]
    steps: list[_Step]
    speeds_mm_s: list[float]
    times_s: list[float]
    """Like the speeds: at the start, and after each step."""


# The planner times a few paths, and the driver then asks for one of them.
@lru_cache(32)
def _profile(
    start: Xyz,
    path: tuple[Waypoint, ...],
    inverse: Inverse,
    speeds_deg_s: Joints,
    dynamics: Dynamics,
) -> _Profile:
    legs = _legs(start, path, dynamics)
    steps = _steps(legs, inverse(start), inverse, speeds_deg_s) if legs else []
    speeds = _speeds(legs, steps)
    times_s = [0.0, *accumulate(map(_step_seconds, steps, speeds, speeds[1:]))]
    return _Profile(legs, steps, speeds, times_s)


@lru_cache(8 * _CACHED_PATHS)
def _seconds(
    start: Xyz,
    path: tuple[Waypoint, ...],
    inverse: Inverse,
    speeds_deg_s: Joints,
    dynamics: Dynamics,
) -> float:
    return _profile(start, path, inverse, speeds_deg_s, dynamics).times_s[-1]


@lru_cache(_CACHED_PATHS)
def _timed(
    start: Xyz,
    path: tuple[Waypoint, ...],
    inverse: Inverse,
    forward: Forward,
    joint_speeds_deg_s: Joints,
    dynamics: Dynamics,
    tolerance_mm: float,
) -> tuple[SetPoint, ...]:
    legs, steps, speeds, times_s = _profile(start, path, inverse, joint_speeds_deg_s, dynamics)
    if not legs:
        return ()
    places_mm = [0.0, *accumulate(step.length_mm for step in steps)]
    joints = [inverse(start), *(step.joints_deg for step in steps)]
    corners = [i for i in range(1, len(steps)) if steps[i - 1].leg != steps[i].leg]

    def will_do(first: int, last: int) -> bool:
        passed = speeds[first : last + 1]
        if max(passed) - min(passed) > steps[first].acceleration_mm_s2 * _STAIR_S * 1.001:
            return False
        length_mm = places_mm[last] - places_mm[first]
        cut = [(places_mm[i] - places_mm[first]) / length_mm for i in corners if first < i < last]
        near = legs[steps[first].leg : steps[last - 1].leg + 1]
        turns = [(a, b - a) for a, b in zip(joints[first], joints[last], strict=True)]
        for share in (0.5, *cut, 0.25, 0.75):
            point = forward(tuple([a + turn * share for a, turn in turns]))
            for leg in near:
                if math.dist(point, nearest(point, leg.start, leg.end)) <= tolerance_mm:
                    break
            else:
                return False
        return True

    kept = [0]
    musts = [i for i in corners if _must_meet(legs[steps[i - 1].leg], legs[steps[i].leg])]
    for must in (*musts, len(steps)):
        while (first := kept[-1]) < must:
            farther = range(first + 2, must + 1)
            kept.append(first + 1 + bisect_left(farther, True, key=lambda i: not will_do(first, i)))
    return tuple(SetPoint(times_s[b] - times_s[a], joints[b]) for a, b in pairwise(kept))


def _legs(start: Xyz, path: Sequence[Waypoint], dynamics: Dynamics) -> list[_Leg]:
    def limit(limits: Xyz, direction: Xyz) -> float:
        by_axis = (most / abs(part) for most, part in zip(limits, direction, strict=True) if part)
        return min(max(limits), *by_axis)

    legs = []
    for waypoint in path:
        end = waypoint.point
        length_mm = math.dist(start, end)
        if length_mm < 1e-6:
            continue
        dx, dy, dz = ((b - a) / length_mm for a, b in zip(start, end, strict=True))
        speed_mm_s = min(waypoint.speed_mm_s, limit(dynamics.speed_mm_s, (dx, dy, dz)))
        acceleration = limit(dynamics.acceleration_mm_s2, (dx, dy, dz))
        legs.append(_Leg(start, end, length_mm, (dx, dy, dz), speed_mm_s, acceleration))
        start = end
    return legs


def _steps(
    legs: Sequence[_Leg], joints: Joints, inverse: Inverse, speeds_deg_s: Joints
) -> list[_Step]:
    steps = []
    for index, (start, end, whole_mm, _, most_mm_s, acceleration_mm_s2) in enumerate(legs):
        first_stair_mm = acceleration_mm_s2 * _STAIR_S**2 / 2
        count = math.ceil(whole_mm / min(max(first_stair_mm, _FINEST_SAMPLE_MM), _SAMPLE_MM))
        length_mm = whole_mm / count
        for done in range(1, count + 1):
            before, joints = joints, inverse(between(start, end, done / count))
            least_s = length_mm / most_mm_s
            for joint, speed_deg_s in enumerate(speeds_deg_s):
                if (joint_s := abs(joints[joint] - before[joint]) / speed_deg_s) > least_s:
                    least_s = joint_s
            steps.append(_Step(index, length_mm, length_mm / least_s, acceleration_mm_s2, joints))
    return steps


def _must_meet(before: _Leg, after: _Leg) -> bool:
    """Whether the corner between two legs needs a set-point of its own."""
    sharp = math.dist(before.direction, after.direction) > _GENTLE_TURN
    return sharp or not math.isclose(before.speed_mm_s, after.speed_mm_s, rel_tol=0.01)


def _corner_mm_s(before: _Leg, after: _Leg) -> float:
    turn = math.dist(before.direction, after.direction)
    if turn < 1e-9:
        return math.inf
    acceleration = min(before.acceleration_mm_s2, after.acceleration_mm_s2)
    # Chords of a curve come quickly one after another, and together must not bend too hard.
    radius_mm = (before.length_mm + after.length_mm) / 2 / turn
    return min(acceleration * _STAIR_S / turn, math.sqrt(acceleration * radius_mm))


def _speeds(legs: Sequence[_Leg], steps: Sequence[_Step]) -> list[float]:
    """The speed at the start and after each step, with look-ahead over the whole path."""
    speeds = [0.0]
    for step, following in pairwise(steps):
        attainable = math.sqrt(speeds[-1] ** 2 + 2 * step.acceleration_mm_s2 * step.length_mm)
        speed = min(attainable, step.speed_mm_s, following.speed_mm_s)
        if step.leg != following.leg:
            speed = min(speed, _corner_mm_s(legs[step.leg], legs[following.leg]))
        speeds.append(speed)
    speeds.append(0.0)
    for index in range(len(steps) - 1, 0, -1):
        braking = 2 * steps[index].acceleration_mm_s2 * steps[index].length_mm
        if (stoppable := math.sqrt(speeds[index + 1] ** 2 + braking)) < speeds[index]:
            speeds[index] = stoppable
    return speeds


def _step_seconds(step: _Step, entry_mm_s: float, exit_mm_s: float) -> float:
    return trapezoid_seconds(
        step.length_mm, step.speed_mm_s, step.acceleration_mm_s2, entry_mm_s, exit_mm_s
    )
