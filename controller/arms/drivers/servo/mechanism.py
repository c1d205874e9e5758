"""Tool paths as timed pulse widths, and how true they can be. Pure."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from controller.arms.drivers.servo.protocol import FRAME_MS, LONGEST_SET_POINT_MS
from controller.arms.drivers.servo.settings import (
    LONGEST_PULSE_US,
    SHORTEST_PULSE_US,
    ServoSettings,
)
from controller.errors import DeviceError
from controller.motion.geometry import ToolPath, Waypoint, Xyz, between, describe
from controller.motion.linkage import Angles, Linkage
from controller.motion.timing import Dynamics
from controller.motion.trajectory import Joints, SetPoint, joint_path_seconds, timed_joints

Pulses = tuple[int, ...]

_CACHED_PATHS = 512
_EXCHANGES_S = 0.05
# Less than usual, because rounding the pulses to whole microseconds adds to it.
_BOW_MM = 0.15
# Each joint ends every move turning this way: the base to the left, the links downwards.
_LAST_TURNS = (1, -1, -1)
# Long enough that a frame falls within it, and that the servo follows.
_OVERSHOOT_MS = 2 * FRAME_MS
# Friction stops a soft servo up to this far short of its goal, from either side.
_STOPS_SHORT_DEG = 1.0


class TimedPulses(NamedTuple):
    duration_ms: int
    widths_us: Pulses


class ServoLinkage(Linkage):
    may_cut_paths = False

    def __init__(self, arm: ServoSettings) -> None:
        dynamics = Dynamics.of(arm, corner_chords=8, path_s=arm.settle_s + _EXCHANGES_S)
        super().__init__(arm.linkage(), dynamics)
        self.parks_at = self.homes_at = arm.rest.x, arm.rest.y, arm.rest.z
        self._joints = arm.joints
        if arm.base.backlash_deg:
            self.run_up_deg = arm.base.backlash_deg + 2 * _STOPS_SHORT_DEG
        self._speeds_deg_s = [joint.speed_deg_s for joint in arm.joints]
        self._errors_rad = [
            math.radians(joint.resolution_deg + joint.backlash_deg + 1 / abs(joint.us_per_deg)) / 2
            for joint in arm.joints
        ]
        self.timed_pulses = lru_cache(_CACHED_PATHS)(self._timed_pulses)

    def error_mm(self, point: Xyz) -> float:
        """With every joint at its worst at once."""
        base_rad, upper_rad, fore_rad = self._errors_rad
        _, upper_deg, fore_deg = self.links.angles(point)
        upper_mm, fore_mm = upper_rad * self.links.upper_mm, fore_rad * self.links.fore_mm
        aligned = abs(math.cos(math.radians(upper_deg - fore_deg)))
        across_mm = base_rad * math.hypot(point[0], point[1])
        return math.sqrt(across_mm**2 + upper_mm**2 + fore_mm**2 + 2 * upper_mm * fore_mm * aligned)

    def height_error_mm(self, point: Xyz) -> float:
        """Backlash holds the links up, as they end each move going down. Steps fall either way."""
        lag_mm, steps_mm = 0.0, []
        lengths_mm, (_, *angles_deg) = (
            (self.links.upper_mm, self.links.fore_mm),
            self.links.angles(point),
        )
        for joint, length_mm, angle_deg in zip(
            self._joints[1:], lengths_mm, angles_deg, strict=True
        ):
            mm_per_deg = math.radians(length_mm * abs(math.cos(math.radians(angle_deg))))
            lag_mm += joint.backlash_deg / 2 * mm_per_deg
            steps_mm += [
                joint.resolution_deg / 2 * mm_per_deg,
                mm_per_deg / 2 / abs(joint.us_per_deg),
            ]
        # A disk that is picked a step too high may be set down a step too low.
        return max(lag_mm + math.hypot(*steps_mm), 2 * sum(steps_mm))

    def path_seconds(self, start: Xyz, path: Sequence[Waypoint]) -> float:
        dynamics = self.dynamics
        seconds = joint_path_seconds(start, path, self.links.angles, self._speeds_deg_s, dynamics)
        return seconds and seconds + dynamics.path_s

    def pulses_at(self, point: Xyz) -> Pulses:
        return self._pulses(self.links.angles(point))

    def point_at(self, widths_us: Sequence[int]) -> Xyz:
        pairs = zip(self._joints, widths_us, strict=False)
        return self._forward(tuple(joint.angle_deg(width_us) for joint, width_us in pairs))

    def swing(self, start: Xyz, end: Xyz) -> list[Xyz]:
        """The way on which all joints turn evenly. It is in reach if its ends are."""
        first, last = self.links.angles(start), self.links.angles(end)
        pieces = math.ceil(math.dist(first, last) / 3)
        return [*(self._forward(between(first, last, n / pieces)) for n in range(1, pieces)), end]

    def _forward(self, joints_deg: Joints) -> Xyz:
        return self.links.point(Angles(*joints_deg))

    def _pulses(self, joints_deg: Joints) -> Pulses:
        pairs = zip(self._joints, joints_deg, strict=True)
        return tuple(_sendable(joint.pulse_us(angle_deg)) for joint, angle_deg in pairs)

    def _set_points(self, start: Xyz, path: Sequence[Waypoint]) -> tuple[SetPoint, ...]:
        return timed_joints(
            start,
            path,
            self.links.angles,
            self._forward,
            self._speeds_deg_s,
            self.dynamics,
            _BOW_MM,
        )

    def _timed_pulses(self, start: Xyz, path: ToolPath) -> tuple[TimedPulses, ...]:
        margin_mm, where = self.tightest([start, *(waypoint.point for waypoint in path)])
        # A stop may leave the arm just past a limit, and it has to get back.
        if margin_mm < min(self.reach_margin_mm(start), 0.0) - 0.1:
            raise DeviceError(
                f"{describe(where)} is {-margin_mm:.1f} mm out of the arm's reach: "
                "move the toy, or check the links and limits",
                code="out-of-reach",
            )
        durations_ms, rows = [0], [list(self.pulses_at(start))]
        due_s, sent_ms = 0.0, 0
        for seconds, joints_deg in self._set_points(start, path):
            before, widths_us = rows[-1], self._pulses(joints_deg)
            pieces = int(seconds * 1000 / (LONGEST_SET_POINT_MS - 1)) + 1
            for piece in range(1, pieces + 1):
                due_s += seconds / pieces
                durations_ms.append(round(due_s * 1000) - sent_ms)
                sent_ms += durations_ms[-1]
                pairs = zip(before, widths_us, strict=True)
                rows.append([round(a + (b - a) * piece / pieces) for a, b in pairs])
        self._take_up_play(durations_ms, rows)
        return tuple(map(TimedPulses, durations_ms[1:], map(tuple, rows[1:])))

    def _take_up_play(self, durations_ms: list[int], rows: list[list[int]]) -> None:
        """A joint that arrives the wrong way goes past its end by its play, and comes back.

        Its gears then always end on the same flank. Otherwise a disk is put down a little aside
        from where it is next picked up, and in a long game it walks off its stack.
        """
        goal = rows[-1].copy()
        for servo, joint in enumerate(self._joints):
            onward = _LAST_TURNS[servo] * math.copysign(1, joint.us_per_deg)
            play_us = (joint.backlash_deg + joint.resolution_deg) * abs(joint.us_per_deg)
            beyond_us = [onward * (row[servo] - goal[servo]) for row in rows]
            index = max((i for i, us in enumerate(beyond_us) if us > 0), default=None)
            if not joint.backlash_deg or index is None or min(beyond_us[index:]) <= -play_us:
                continue
            first = index + 1
            last = _end_of_overshoot(durations_ms, rows, first, goal)
            for row in rows[first : last + 1]:
                row[servo] = _sendable(goal[servo] - onward * play_us)
            for index in (first, last + 1):
                turn_deg = abs((rows[index][servo] - rows[index - 1][servo]) / joint.us_per_deg)
                least_ms = min(math.ceil(1000 * turn_deg / joint.speed_deg_s), LONGEST_SET_POINT_MS)
                durations_ms[index] = max(durations_ms[index], least_ms)


def _end_of_overshoot(
    durations_ms: list[int], rows: list[list[int]], first: int, goal: list[int]
) -> int:
    """The last set-point that it spans. Adds set-points at the goal so that one comes after."""
    last = first
    while True:
        if last + 1 == len(rows):
            durations_ms.append(_OVERSHOOT_MS)
            rows.append(goal.copy())
        if sum(durations_ms[first + 1 : last + 1]) >= _OVERSHOOT_MS:
            return last
        last += 1


def _sendable(width_us: float) -> int:
    return min(max(round(width_us), SHORTEST_PULSE_US), LONGEST_PULSE_US)


@lru_cache(8)
def linkage_of(arm: ServoSettings) -> ServoLinkage:
    """The planner and the driver share one, and so its caches."""
    return ServoLinkage(arm)
