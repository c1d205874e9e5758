"""What the tool and its disk run into on one straight step."""

import math
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from firmware_sim.contact import first_beyond, first_blow, first_within, span_between
from firmware_sim.table import Disk, Part, Peg, Pose, Table, Tool

_SOCKET_PLAY_MM = 0.05


class Hit(NamedTuple):
    share: float
    """How far along the step."""
    kind: str
    message: str


_Layers = list[tuple[Disk, float]]
"""A stack's disks from the top down and then its base, each with the height of its top.

A spool is two of them: its plate and its neck.
"""


class _Mover(NamedTuple):
    name: str
    part: Part
    give_mm: float


class _Zone(NamedTuple):
    """One mover can meet one obstacle only while the tool's tip is in this box."""

    top_z: float
    left: float
    right: float
    front: float
    back: float
    collide: Callable[[Pose, Pose, Container[str]], Hit | None]


class Obstacles:
    """Good until a disk is picked or placed."""

    def __init__(
        self, table: Table, tool: Tool, stacks: Mapping[str, Sequence[Disk]], held: Disk | None
    ) -> None:
        self.table, self.tool, self.stacks, self.held = table, tool, stacks, held
        self._slack_mm = table.slack_mm
        parts = tool.parts(2 * held.radius_mm if held else tool.opening_mm)
        # Only the tool is sprung.
        self._machine = [_Mover("the tool", part, tool.give_mm) for part in parts]
        self._machine += [_Mover(name, part, 0.0) for name, part in tool.carriage]
        self._movers = self._machine + [
            _Mover(f"disk {one.number}", _part_of(one), tool.give_mm)
            for one in (table.pieces(held) if held else ())
        ]
        self._cone_mm = held.z - table.cone_height_mm if held and table.cone_height_mm else None
        self._zones: dict[bool, list[_Zone]] = {}
        """For a tool that turns and for one that does not, the highest first."""

    def hits(self, old: Pose, new: Pose, touching: Container[str]) -> list[Hit]:
        """`touching` holds the messages of the step before."""
        _, x0, y0, z0, angle0_rad = old
        _, x1, y1, z1, angle1_rad = new
        hits: list[Hit] = []
        if self.held and z1 + (self._cone_mm or self.held.z) < self.tool.bed_z:
            hits.append(Hit(1.0, "hit-base", f"disk {self.held.number} hit the bed"))
        turns = angle0_rad != 0.0 or angle1_rad != 0.0
        if turns not in self._zones:
            zones = [zone for peg in self.table.pegs for zone in self._zones_at(peg, turns)]
            self._zones[turns] = sorted(zones, key=attrgetter("top_z"), reverse=True)
        if x1 < x0:
            x0, x1 = x1, x0
        if y1 < y0:
            y0, y1 = y1, y0
        lowest_z = z0 if z0 < z1 else z1
        for top_z, left, right, front, back, collide in self._zones[turns]:
            if lowest_z >= top_z:
                break
            near = x1 >= left and x0 <= right and y1 >= front and y0 <= back
            if near and (hit := collide(old, new, touching)):
                hits.append(hit)
        return hits

    def _zones_at(self, peg: Peg, turns: bool) -> Iterator[_Zone]:
        table, held, stack = self.table, self.held, self.stacks[peg.name]

        def box(part: Part, radius_mm: float, top_z: float) -> tuple[float, ...]:
            x, y, mm = peg.x - part.x, peg.y - part.y, part.radius_mm + radius_mm
            if turns:
                x, y, mm = peg.x, peg.y, mm + math.hypot(part.x, part.y)
            x_mm, y_mm = mm + part.half_x_mm, mm + part.half_y_mm
            return top_z - part.bottom_mm, x - x_mm, x + x_mm, y - y_mm, y + y_mm

        base = Disk(0, table.base_radius_mm, 10_000, peg.x, peg.y, peg.z - 10_000)
        pieces = [piece for disk in reversed(stack) for piece in table.pieces(disk)]
        layers = [(piece, piece.top) for piece in (*pieces, base)]
        astray_mm = max([0.0, *(math.hypot(d.x - peg.x, d.y - peg.y) for d in stack)])
        stack_mm, stack_z = base.radius_mm + astray_mm, layers[0][1]
        for mover in self._movers:
            collide = partial(self._collide_with_stack, mover, peg, layers)
            yield _Zone._make((*box(mover.part, stack_mm, stack_z), collide))
        if held and self._cone_mm is not None:
            tip = Part(held.x, held.y, 0.0, self._cone_mm, held.z)
            collide = partial(self._collide_with_cone, peg, layers)
            yield _Zone._make((*box(tip, stack_mm, stack_z), collide))
        if not table.peg_height_mm:
            return
        tip_z, peg_mm = peg.z + table.peg_height_mm, table.peg_diameter_mm / 2
        if leaning_mm := math.dist(peg.axis_at(tip_z), (peg.x, peg.y)):
            peg_mm = base.radius_mm + leaning_mm
        for mover in self._machine:
            collide = partial(self._collide_with_peg, mover, peg)
            yield _Zone._make((*box(mover.part, peg_mm, tip_z), collide))
        if held:
            collide = partial(self._slide_on_peg, held, peg)
            yield _Zone._make((*box(_part_of(held), peg_mm, tip_z), collide))

    def _collide_with_cone(
        self, peg: Peg, layers: _Layers, old: Pose, new: Pose, touching: Container[str]
    ) -> Hit | None:
        """The cone's tip may enter a stack only through the socket in its top."""
        disk, tip_mm, table = self.held, self._cone_mm, self.table
        assert disk and tip_mm is not None
        (x0, y0), (x1, y1) = old.place_of(disk.x, disk.y), new.place_of(disk.x, disk.y)
        for below, top_z in layers:
            step = x0 - below.x, y0 - below.y, x1 - below.x, y1 - below.y
            span = span_between(old.z, new.z, below.z - disk.z, top_z - tip_mm)
            if not span or (share := first_within(*step, below.radius_mm, span)) is None:
                continue
            room_mm = table.cone_catch_mm
            if not self.tool.fork:
                # A disk slides home on a fork. In a grip it cannot, and the socket narrows.
                sunk_mm = layers[0][1] - min(old.z, new.z) - tip_mm - self.tool.give_mm
                room_mm *= 1 - min(max(sunk_mm / table.cone_height_mm, 0.0), 1.0)
            astray = first_beyond(*step, room_mm + _SOCKET_PLAY_MM, (share, span[1]))
            if astray is None:
                return None
            message = f"the cone of disk {disk.number} missed its socket at peg {peg.name}"
            return Hit(astray, "hit-stack", message)
        return None

    def _collide_with_peg(
        self, mover: _Mover, peg: Peg, old: Pose, new: Pose, touching: Container[str]
    ) -> Hit | None:
        name, part, give_mm = mover
        peg_radius_mm = self.table.peg_diameter_mm / 2
        step = _step_from_axis(old, new, part.x, part.y, part.bottom_mm, peg)
        if _stays_beyond(*step, part.reach_mm + peg_radius_mm):
            return None
        heights = old.z, new.z, -math.inf, peg.z + self.table.peg_height_mm - part.bottom_mm
        share = first_blow(step, part.radius_mm + peg_radius_mm, *heights, give_mm, part[5:])
        return None if share is None else Hit(share, "hit-peg", f"{name} hit peg {peg.name}")

    def _slide_on_peg(
        self, disk: Disk, peg: Peg, old: Pose, new: Pose, touching: Container[str]
    ) -> Hit | None:
        """The held disk may pass a peg only with that in its hole."""
        x0, y0, x1, y1 = step = _step_from_axis(old, new, disk.x, disk.y, disk.z, peg)
        if math.hypot(x0, y0) <= self._slack_mm >= math.hypot(x1, y1):
            return None
        radius_mm = disk.radius_mm + self.table.peg_diameter_mm / 2
        span = span_between(old.z, new.z, -math.inf, peg.z + self.table.peg_height_mm - disk.z)
        if not span or (share := first_within(*step, radius_mm, span)) is None:
            return None
        if (forced := first_beyond(*step, self._slack_mm, (share, span[1]))) is None:
            return None
        jam = f"disk {disk.number} jammed on peg {peg.name}"
        if forced > share or jam in touching:
            return Hit(forced, "jam", jam)
        return Hit(share, "hit-peg", f"disk {disk.number} hit peg {peg.name}")

    def _collide_with_stack(
        self,
        mover: _Mover,
        peg: Peg,
        layers: _Layers,
        old: Pose,
        new: Pose,
        touching: Container[str],
    ) -> Hit | None:
        name, part, give_mm = mover
        lowest_z = old.z if old.z < new.z else new.z
        (x0, y0), (x1, y1) = old.place_of(part.x, part.y), new.place_of(part.x, part.y)
        for below, top_z in layers:
            high = top_z - part.bottom_mm
            if lowest_z >= high:
                break
            step = x0 - below.x, y0 - below.y, x1 - below.x, y1 - below.y
            if _stays_beyond(*step, part.reach_mm + below.radius_mm):
                continue
            heights = old.z, new.z, below.z - part.top_mm, high
            share = first_blow(step, part.radius_mm + below.radius_mm, *heights, give_mm, part[5:])
            if share is not None:
                kind, what = ("hit-stack", "stack") if below.number else ("hit-base", "base")
                return Hit(share, kind, f"{name} hit the {what} at peg {peg.name}")
        return None


def _part_of(held: Disk) -> Part:
    return Part(held.x, held.y, held.radius_mm, held.z, held.top)


def _stays_beyond(x0: float, y0: float, x1: float, y1: float, radius_mm: float) -> bool:
    """A quick proof, where there is one, that a step comes no nearer the origin than this."""
    ends_mm = math.hypot(x0, y0) + math.hypot(x1, y1)
    return ends_mm - math.hypot(x1 - x0, y1 - y0) > 2 * radius_mm


def _step_from_axis(
    old: Pose, new: Pose, x: float, y: float, z: float, peg: Peg
) -> tuple[float, float, float, float]:
    """The step of a point of the tool, measured from the peg's axis at that point's height."""
    (x0, y0), (x1, y1) = old.place_of(x, y), new.place_of(x, y)
    if not (peg.lean_x or peg.lean_y):
        return x0 - peg.x, y0 - peg.y, x1 - peg.x, y1 - peg.y
    (axis_x0, axis_y0), (axis_x1, axis_y1) = peg.axis_at(old.z + z), peg.axis_at(new.z + z)
    return x0 - axis_x0, y0 - axis_y0, x1 - axis_x1, y1 - axis_y1
