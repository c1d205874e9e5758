"""The part of firmware 4's parser that it has from Grbl 0.9."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from firmware_sim.planner import Point

WORD = re.compile(r"([A-Z])([-+]?(?:\d+\.?\d*|\.\d+))")
_GROUPS: dict[str, tuple[int, ...]] = {
    "motion": (0, 1, 2, 3),
    "plane": (17, 18, 19),
    "units": (20, 21),
    "distance": (90, 91),
}
_GROUP_OF: dict[float, str] = {code: group for group, codes in _GROUPS.items() for code in codes}
_PLANE_AXES = {17: (0, 1), 18: (2, 0), 19: (1, 2)}
_ARC_TOLERANCE_MM = 0.002


class Refusal(Exception):
    """Its text is the reply's code. Grbl's errors of syntax get none."""


class Modes(NamedTuple):
    motion: int = 0
    plane: int = 17
    units: int = 21
    distance: int = 90
    feed: float = 0.0
    position: Point = (0.0, 0.0, 0.0)
    """The last target, even one that was out of reach."""

    def report(self) -> str:
        return (
            f"[G{self.motion} G54 G{self.plane} G{self.units} G{self.distance} G94 M0 M5 M9 T0 "
            f"F{self.feed:.0f}. S0.]"
        )


@lru_cache(1024)
def parse(line: str, modes: Modes, work_offset: Point) -> tuple[Modes, tuple[Point, ...]]:
    """The modes after a line, and the ends of the straight pieces that it asks for."""
    codes: dict[str, int] = {}
    values: dict[str, float] = {}
    at = 0
    while at < len(line):
        if not (word := WORD.match(line, at)):
            raise Refusal("")
        at, letter, value = word.end(), word[1], float(word[2])
        if letter == "G" and value == 53:
            work_offset = (0.0, 0.0, 0.0)
        elif letter == "G" and value in _GROUP_OF:
            if _GROUP_OF[value] in codes:
                raise Refusal("")
            codes[_GROUP_OF[value]] = int(value)
        elif letter in "XYZIJKFT" and letter not in values:
            values[letter] = value
        elif (letter, value) != ("M", 1):
            raise Refusal("E20")
    motion, plane, units, distance = (codes.get(name, getattr(modes, name)) for name in _GROUPS)
    scale = 25.4 if units == 20 else 1.0
    feed = values["F"] * scale if "F" in values else modes.feed
    new = Modes(motion, plane, units, distance, feed, modes.position)
    if feed < 0 or ("motion" in codes and motion and not feed):
        raise Refusal("")
    if values.keys().isdisjoint("XYZ"):
        return new, ()
    origin = modes.position if distance == 91 and "G53" not in line else work_offset
    target = tuple(
        zero + values[axis] * scale if axis in values else old
        for axis, zero, old in zip("XYZ", origin, modes.position, strict=True)
    )
    new = new._replace(position=target)
    if motion < 2:
        return new, (target,)
    return new, _chords(modes.position, new, [values.get(axis, 0.0) * scale for axis in "IJK"])


def _chords(start: Point, modes: Modes, to_centre: list[float]) -> tuple[Point, ...]:
    end, (first, second) = modes.position, _PLANE_AXES[modes.plane]
    spoke = -complex(to_centre[first], to_centre[second])
    centre = complex(start[first], start[second]) - spoke
    radius_mm, last_spoke = abs(spoke), complex(end[first], end[second]) - centre
    if radius_mm < _ARC_TOLERANCE_MM or abs(abs(last_spoke) - radius_mm) > 0.5:
        raise Refusal("E20")
    turn = last_spoke / spoke
    sign = 1 if modes.motion == 3 else -1
    sweep_rad = sign * (sign * math.atan2(turn.imag, turn.real) % math.tau or math.tau)
    chord_mm = 2 * math.sqrt(_ARC_TOLERANCE_MM * (2 * radius_mm - _ARC_TOLERANCE_MM))
    count = int(abs(sweep_rad) * radius_mm / chord_mm)
    points = []
    for share in (chord / count for chord in range(1, count)):
        place = centre + spoke * complex(math.cos(sweep_rad * share), math.sin(sweep_rad * share))
        point = [a + (b - a) * share for a, b in zip(start, end, strict=True)]
        point[first], point[second] = place.real, place.imag
        points.append(tuple(point))
    return (*points, end)
