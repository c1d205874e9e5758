"""The common desktop arm: a turning base, two links, and rods that keep the tool level."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from controller.motion.geometry import Xyz
from controller.motion.mechanism import Mechanism
from controller.motion.timing import Dynamics

Range = tuple[float, float]

_DEG_A_RAD = math.degrees(1.0)


class Angles(NamedTuple):
    base_deg: float
    """Anticlockwise from +x, seen from above."""
    upper_deg: float
    """The upper arm's elevation above level."""
    fore_deg: float
    """The forearm's elevation above level: negative when it points down."""


@dataclass(frozen=True)
class Links:
    upper_mm: float
    fore_mm: float
    outward_mm: float
    """All level offsets together: base axis to shoulder, and wrist to the tool's tip."""
    upward_mm: float
    """The z reading of the tool's tip when the wrist is as high as the shoulder."""
    base_deg: Range
    upper_deg: Range
    fore_deg: Range
    elbow_deg: Range = (0.0, 180.0)
    """The inner angle between the links."""

    def angles(self, point: Xyz) -> tuple[float, float, float]:
        """Returns the fields of `Angles`, elbow up. Beyond the links' span, the nearest ones.

        Planning asks at every step, and a plain tuple is quicker to make.
        """
        x, y, z = point
        out, up = math.hypot(x, y) - self.outward_mm, z - self.upward_mm
        upper_mm, fore_mm, span = self.upper_mm, self.fore_mm, math.hypot(out, up) or 1e-9
        slope = math.atan2(up, out)
        upper = slope + _angle_opposite(fore_mm, upper_mm, span)
        fore = slope - _angle_opposite(upper_mm, fore_mm, span)
        low_deg, high_deg = self.base_deg
        middle_deg = (low_deg + high_deg) / 2
        base_deg = (math.atan2(y, x) * _DEG_A_RAD - middle_deg + 180) % 360 - 180 + middle_deg
        return base_deg, upper * _DEG_A_RAD, fore * _DEG_A_RAD

    def point(self, angles: Angles) -> Xyz:
        base, upper, fore = map(math.radians, angles)
        radius = self.outward_mm + self.upper_mm * math.cos(upper) + self.fore_mm * math.cos(fore)
        z = self.upward_mm + self.upper_mm * math.sin(upper) + self.fore_mm * math.sin(fore)
        return radius * math.cos(base), radius * math.sin(base), z

    def joint_places(self, tip: Xyz, out_mm: float, z: float) -> list[Xyz]:
        """Returns the shoulder, which is `out_mm` from the base's axis, the elbow and the wrist."""
        base, upper, fore = map(math.radians, self.angles(tip))
        places = [(out_mm, z)]
        for length_mm, slope in ((self.upper_mm, upper), (self.fore_mm, fore)):
            out_mm, z = out_mm + length_mm * math.cos(slope), z + length_mm * math.sin(slope)
            places.append((out_mm, z))
        return [(mm * math.cos(base), mm * math.sin(base), z) for mm, z in places]

    def margin_mm(self, point: Xyz) -> float:
        """Each joint's room to its limit, times the lever that it swings; the least of them."""
        (x, y, z), upper_mm, fore_mm = point, self.upper_mm, self.fore_mm
        radius = math.hypot(x, y)
        span = math.hypot(radius - self.outward_mm, z - self.upward_mm)
        room_mm, inner_mm = upper_mm + fore_mm - span, span - abs(upper_mm - fore_mm)
        if inner_mm < room_mm:
            room_mm = inner_mm
        if room_mm < 0:
            return room_mm
        base, upper, fore = self.angles(point)
        least_deg_mm = math.inf
        for angle, (low, high), lever_mm in (
            (base, self.base_deg, radius),
            (upper, self.upper_deg, upper_mm),
            (fore, self.fore_deg, fore_mm),
            (180 - upper + fore, self.elbow_deg, fore_mm),
        ):
            deg_mm = (angle - low if angle - low < high - angle else high - angle) * lever_mm
            if deg_mm < least_deg_mm:
                least_deg_mm = deg_mm
        joint_mm = math.radians(least_deg_mm)
        return joint_mm if joint_mm < room_mm else room_mm


def _angle_opposite(side: float, first: float, second: float) -> float:
    cosine = (first * first + second * second - side * side) / (2 * first * second)
    return math.acos(cosine) if -1.0 < cosine < 1.0 else 0.0 if cosine > 0 else math.pi


class Linkage(Mechanism):
    base = (0.0, 0.0)

    def __init__(self, links: Links, dynamics: Dynamics, turns_tool: bool = True) -> None:
        super().__init__(dynamics)
        self.links = links
        self.turns_tool = turns_tool

    def reach_margin_mm(self, point: Xyz) -> float:
        return self.links.margin_mm(point)

    def joint_places(self, tip: Xyz) -> list[Xyz]:
        return self.links.joint_places(tip, 0.0, self.links.upward_mm)
