"""How long a device takes over a path."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from controller.motion.geometry import Waypoint, Xyz
from controller.rig.model import ArmSettings


@dataclass(frozen=True)
class Dynamics:
    speed_mm_s: Xyz
    acceleration_mm_s2: Xyz
    per_axis: bool = False
    """The limits hold for each axis alone, so a diagonal is faster. Else they hold for the tool."""
    junction_deviation_mm: float = 0.0
    """Grbl's measure of how fast a corner is taken. 0: the device stops at every waypoint."""
    corner_chords: int = 0
    """How many straight pieces make a rounded corner at full speed. 0 keeps corners square."""
    waypoint_s: float = 0.0
    """Time lost at each waypoint."""
    path_s: float = 0.0
    """Time lost once a path: starting, noticing the end, confirming the pose."""

    @classmethod
    def of(cls, arm: ArmSettings, **traits: Any) -> Self:
        speed, acceleration = arm.speed_mm_s, arm.acceleration_mm_s2
        return cls((speed, speed, speed), (acceleration, acceleration, acceleration), **traits)


def launch_seconds(distance_mm: float, speed_mm_s: float, acceleration_mm_s2: float) -> float:
    """The least time to cover a distance from rest, or to come to rest at its end."""
    if distance_mm < speed_mm_s**2 / (2 * acceleration_mm_s2):
        return math.sqrt(2 * distance_mm / acceleration_mm_s2)
    return distance_mm / speed_mm_s + speed_mm_s / (2 * acceleration_mm_s2)


def trapezoid_seconds(
    length_mm: float, cruise_mm_s: float, push_mm_s2: float, entry_mm_s: float, exit_mm_s: float
) -> float:
    """Up to the cruising speed, or as near it as the length allows, and down again."""
    ends_squared = entry_mm_s * entry_mm_s + exit_mm_s * exit_mm_s
    peak = math.sqrt(push_mm_s2 * length_mm + ends_squared / 2)
    if peak > cruise_mm_s:
        peak = cruise_mm_s
    ramps_mm = (2 * peak * peak - ends_squared) / (2 * push_mm_s2)
    return (2 * peak - entry_mm_s - exit_mm_s) / push_mm_s2 + (length_mm - ramps_mm) / peak


def path_seconds(start: Xyz, path: Sequence[Waypoint], dynamics: Dynamics) -> float:
    """From rest to rest, with trapezoidal speed and look-ahead over the whole path."""
    speed_x, speed_y, speed_z = dynamics.speed_mm_s
    push_x, push_y, push_z = dynamics.acceleration_mm_s2
    pieces: list[tuple[float, float, float]] = []
    entries_squared: list[float] = []
    x, y, z = start
    last_x = last_y = last_z = last_cruise = 0.0
    for next_x, next_y, next_z, cap in path:
        dx, dy, dz = next_x - x, next_y - y, next_z - z
        length = math.hypot(dx, dy, dz)
        if length < 1e-6:
            continue
        x, y, z, dx, dy, dz = next_x, next_y, next_z, dx / length, dy / length, dz / length
        on_x, on_y, on_z = abs(dx), abs(dy), abs(dz)
        cruise = 1 / max(on_x / speed_x, on_y / speed_y, on_z / speed_z)
        push = 1 / max(on_x / push_x, on_y / push_y, on_z / push_z)
        if dynamics.per_axis:
            cruise = min(cruise, cap / max(on_x, on_y, on_z))
        else:
            cruise, push = min(cruise, cap, speed_x), min(push, push_x)
        entry_squared = min(cruise, last_cruise) ** 2 if dynamics.junction_deviation_mm else 0.0
        sin_half = math.sqrt(max(0.5 + 0.5 * (dx * last_x + dy * last_y + dz * last_z), 0.0))
        if sin_half < 1 - 1e-9:
            bend = push * dynamics.junction_deviation_mm * sin_half / (1 - sin_half)
            entry_squared = min(entry_squared, bend)
        pieces.append((length, cruise, push))
        entries_squared.append(entry_squared)
        last_x, last_y, last_z, last_cruise = dx, dy, dz, cruise
    if not pieces:
        return 0.0
    entries_squared.append(0.0)
    for index in range(len(pieces) - 1, 0, -1):
        length, _, push = pieces[index]
        stoppable = entries_squared[index + 1] + 2 * push * length
        entries_squared[index] = min(entries_squared[index], stoppable)
    seconds = dynamics.path_s + dynamics.waypoint_s * len(pieces)
    entry = 0.0
    for (length, cruise, push), exit_limit in zip(pieces, entries_squared[1:], strict=True):
        leave = math.sqrt(min(exit_limit, entry * entry + 2 * push * length))
        seconds += trapezoid_seconds(length, cruise, push, entry, leave)
        entry = leave
    return seconds
