"""The Ned2's reach and pace with its tool pointing down, from its URDF and MoveIt joint limits."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from controller.arms.drivers.niryo.settings import NiryoSettings
from controller.motion.geometry import Waypoint, Xyz, between
from controller.motion.linkage import Linkage, Links
from controller.motion.timing import Dynamics, launch_seconds
from controller.rig.model import Tool

SHORTEST_MOVE_MM = 1.0
"""The robot takes a nearer target as reached already."""

_SHOULDER_Z_MM = 166.3
_WRIST_TO_FLANGE_MM = 48.2
_TOOL_LENGTHS_MM = {"magnet": 27.0, "suction": 35.0, "jaws": 85.0}
# At 100%, which on a Ned2 is half the planner's limits: base, shoulder, elbow and wrist.
_SPEEDS_RAD_S = (0.785, 0.5235, 0.785, 1.57)
_ACCELERATIONS_RAD_S2 = (1.0, 0.4, 1.0, 1.5)
_LEAST_ACCELERATION_PERCENT = 40
_STEP_MM = 20.0
_PLANNING_AND_REPORTS_S = 0.27


class MovePace(NamedTuple):
    percent: int
    seconds: float


def tool_length_mm(arm: NiryoSettings, tool: Tool) -> float:
    return _TOOL_LENGTHS_MM[tool.type] if arm.tool_length_mm is None else arm.tool_length_mm


class Ned2(Linkage):
    may_cut_paths = False

    def __init__(self, arm: NiryoSettings, tool: Tool) -> None:
        links = Links(
            upper_mm=221.3,
            fore_mm=237.2,
            outward_mm=9.25,
            upward_mm=_SHOULDER_Z_MM - _WRIST_TO_FLANGE_MM - tool_length_mm(arm, tool),
            # The last joint undoes the base's turn, and is the first to run out.
            base_deg=(-144.9, 144.9),
            upper_deg=(-18.1, 121.8),
            fore_deg=(-180.0, 27.8),
            elbow_deg=(24.3, 180.0),
        )
        super().__init__(links, Dynamics.of(arm), turns_tool=False)
        self._arm = arm
        self.pace = lru_cache(1024)(self._pace)

    def error_mm(self, point: Xyz) -> float:
        return max(SHORTEST_MOVE_MM - self._arm.accuracy_mm, 0.0)

    def path_seconds(self, start: Xyz, path: Sequence[Waypoint]) -> float:
        seconds = 0.0
        for waypoint in path:
            if math.dist(start, waypoint.point) >= SHORTEST_MOVE_MM:
                seconds += self.pace(start, waypoint).seconds + _PLANNING_AND_REPORTS_S
                start = waypoint.point
        return seconds

    def _pace(self, start: Xyz, to: Waypoint) -> MovePace:
        """The robot's speed is a percentage for its joints: find the most that the rig allows."""
        length_mm = math.dist(start, to.point)
        rates = self._most_rad_per_mm(start, to.point)
        full_speed, full_push = (
            min(limit / rate for limit, rate in zip(limits, rates, strict=True))
            for limits in (_SPEEDS_RAD_S, _ACCELERATIONS_RAD_S2)
        )
        allowed_mm_s = min(to.speed_mm_s, self._arm.speed_mm_s)
        for percent in range(self._arm.overdrive_percent, 0, -1):
            speed = full_speed * percent / 100
            push = full_push * max(percent, _LEAST_ACCELERATION_PERCENT) / 100
            gentle = push <= self._arm.acceleration_mm_s2 or percent <= _LEAST_ACCELERATION_PERCENT
            if gentle and min(speed, math.sqrt(push * length_mm)) <= allowed_mm_s:
                break
        return MovePace(percent, 2 * launch_seconds(length_mm / 2, speed, push))

    def _most_rad_per_mm(self, start: Xyz, end: Xyz) -> list[float]:
        length_mm = max(math.dist(start, end), SHORTEST_MOVE_MM)
        steps = math.ceil(length_mm / _STEP_MM)
        poses = [self.links.angles(between(start, end, n / steps)) for n in range(steps + 1)]
        joints = zip(*((base, up, fore - up, fore) for base, up, fore in poses), strict=True)
        return [
            math.radians(max(1e-6, *(abs(b - a) for a, b in pairwise(angles)))) * steps / length_mm
            for angles in joints
        ]
