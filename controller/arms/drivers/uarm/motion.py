"""Reach and time. Both firmwares take F as a speed of the joints, not of the tool."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from controller.motion.geometry import Waypoint, Xyz, between
from controller.motion.linkage import Linkage, Links
from controller.motion.timing import Dynamics, path_seconds
from controller.rig.model import ArmSettings

# For work mode 0, with the joint limits that both firmwares allow.
LINKS = Links(
    upper_mm=142.07,
    fore_mm=158.81,
    outward_mm=13.2 + 56.65,
    upward_mm=107.4 - 74.55,
    base_deg=(-90.0, 90.0),
    upper_deg=(0.0, 135.6),
    fore_deg=(-119.9, 0.0),
    elbow_deg=(10.0, 151.0),
)
DEG_S_PER_FEED = 80 / 60
"""Of firmware 4, whose planner calls 80 degrees a millimetre."""
_FASTEST_DEG_S = 100 * DEG_S_PER_FEED
_HALF_COUNT_RAD = math.tau / 4096 / 2
_PIECES = 3


@lru_cache(1024)
def _pieces(start: Xyz, end: Xyz) -> tuple[Xyz, ...]:
    """The angles of the two links and the base at even steps along a line."""
    steps = (LINKS.angles(between(start, end, step / _PIECES)) for step in range(_PIECES + 1))
    return tuple((upper, fore, base) for base, upper, fore in steps)


@lru_cache(1024)
def joint_speed_deg_s(start: Xyz, to: Waypoint) -> float:
    """The speed of the joints together at which no axis of the tool exceeds the waypoint's."""
    piece_mm = max(abs(a - b) for a, b in zip(start, to.point, strict=True)) / _PIECES
    least_deg = min(math.dist(*ends) for ends in pairwise(_pieces(start, to.point)))
    if piece_mm < 1e-6 or least_deg == 0:
        return math.degrees(to.speed_mm_s / (LINKS.upper_mm + LINKS.fore_mm))
    return min(to.speed_mm_s * least_deg / piece_mm, _FASTEST_DEG_S)


@lru_cache(1024)
def travel_seconds(start: Xyz, path: tuple[Waypoint, ...], firmware: int) -> float:
    """The planner holds so few segments that the room to brake often sets the speed."""
    lines = list(zip((start, *(to.point for to in path)), path, strict=False))
    feed = max(joint_speed_deg_s(*line) for line in lines) / DEG_S_PER_FEED
    if firmware == 3:
        pushes, deviation_deg = (100.0, 100.0, 100.0), 0.002
    else:
        links = 40 + 3.6 * feed
        pushes, deviation_deg = (links, links, min(links, 104.0)), 0.8
    joints = []
    for begin, to in lines:
        length_mm, speed = math.dist(begin, to.point), joint_speed_deg_s(begin, to)
        if firmware == 3:
            ahead_mm = 10 * speed / 100
        else:
            ahead_mm = 19 * min(speed / DEG_S_PER_FEED / 30, length_mm / 10)
        for first, last in pairwise(_pieces(begin, to.point)):
            if (span_deg := math.dist(first, last)) < 1e-6:
                continue
            shares = [abs(a - b) / span_deg for a, b in zip(first, last, strict=True)]
            push = 1 / max(share / most for share, most in zip(shares, pushes, strict=True))
            ahead_deg = ahead_mm * span_deg * _PIECES / length_mm
            cruise = min(speed, math.sqrt(2 * push * ahead_deg))
            joints.append(Waypoint(*last, cruise * max(shares)))
    dynamics = Dynamics((_FASTEST_DEG_S,) * 3, pushes, True, deviation_deg)
    return path_seconds(_pieces(start, start)[0], joints, dynamics)


class SwiftPro(Linkage):
    def __init__(self, arm: ArmSettings, firmware: int) -> None:
        # Corners stay square: firmware 4 cuts even the shortest line into ten segments, and
        # working them out takes longer than a rounded corner saves.
        super().__init__(LINKS, Dynamics.of(arm, path_s=0.06 if firmware == 3 else 0.155))
        self._firmware = firmware

    def error_mm(self, point: Xyz) -> float:
        """Steps count from an encoder reading, which may be half a count off in each joint."""
        levers_mm = math.hypot(point[0], point[1], LINKS.upper_mm, LINKS.fore_mm)
        return _HALF_COUNT_RAD * levers_mm

    def path_seconds(self, start: Xyz, path: Sequence[Waypoint]) -> float:
        if not path:
            return 0.0
        return self.dynamics.path_s + travel_seconds(start, tuple(path), self._firmware)
