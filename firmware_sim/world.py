"""Disks, pegs, gravity and the tool's true pose. The world never sees the plan.

A collision is reported, and the tool then carries on through: what a real toy does next is
anybody's guess, and the run has failed either way.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from firmware_sim.obstacles import Hit, Obstacles
from firmware_sim.table import Disk, Peg, Pose, Table, Tool

MAX_INCIDENTS = 200
_HARMLESS_FALL_MM = 3.0
_SLOW_SEAL_S = 0.6


class Incident(NamedTuple):
    kind: str
    """hit-peg, hit-stack, hit-base, jam, missed-pick, drop or large-on-small."""
    time_s: float
    x: float
    y: float
    z: float
    message: str


class Observer(Protocol):
    """Follows the world, which itself keeps no history."""

    def moved(self, pose: Pose) -> None: ...
    def picked(self, time_s: float, disk: Disk, peg: str) -> None: ...
    def placed(self, time_s: float, disk: Disk, peg: str | None) -> None: ...


class World:
    def __init__(self, table: Table, tool: Tool, stacks: Mapping[str, Sequence[int]]) -> None:
        self.table = table
        self.tool = tool
        self.pose = Pose(0.0, 0.0, 0.0, 0.0)
        self.tool_on = False
        self.held: Disk | None = None
        self.incidents: list[Incident] = []
        self.observers: list[Observer] = []
        self.moves = 0
        """How many times a disk has gone from one peg to another."""
        self.travel_mm = 0.0
        self.first_motion_s: float | None = None
        self.last_motion_s = 0.0
        self.miss_next_pick = False
        self.seal_next_slowly = False
        self.tool_was_cut = False
        """A fault switched the tool off, so even a gentle return to the same peg is a drop."""
        self._switch_at_s = math.inf
        self._contacts: set[str] = set()
        self._picked_from = ""
        self._missed: Disk | None = None
        """The disk that a fault makes a fork miss. The tines rise past it."""
        self.stacks: dict[str, list[Disk]] = {}
        self.loose: list[Disk] = []
        self.arrange(stacks)

    # What a device does.

    def put_tool(self, x: float, y: float, z: float, angle_rad: float = 0.0) -> None:
        """Set the tool down without travelling, as at power-on or when a person carries it."""
        self.pose = Pose(self.pose.time_s, x, y, z, angle_rad)
        for observer in self.observers:
            observer.moved(self.pose)

    def move_tool(
        self, time_s: float, x: float, y: float, z: float, angle_rad: float = 0.0
    ) -> None:
        """The tool's tip has gone in a straight line from its last pose to this one.

        Before a motion from rest, give the resting pose again with the time of departure.
        """
        old, new = self.pose, Pose(time_s, x, y, z, angle_rad)
        if self._switch_at_s <= time_s:
            # A tool that leaves before its grip has taken hold grips wherever it is by then.
            share = (self._switch_at_s - old.time_s) / (time_s - old.time_s or 1.0)
            self._travel(_between(old, new, min(max(share, 0.0), 1.0)))
            self._switch()
        if self.tool.fork and new.z != old.z:
            self._work_fork(old, new)
        self._travel(new)

    def note_motion(self, time_s: float) -> None:
        """The arm begins a motion whose path is not simulated. Its time still counts."""
        if self.first_motion_s is None:
            self.first_motion_s = self.last_motion_s = time_s

    def set_tool(self, time_s: float, on: bool) -> None:
        """Switch the magnet or pump, or start the jaws closing or opening."""
        self.settle(time_s)
        if on == self.tool_on or self.tool.fork:
            return
        self.tool_on = on
        delay_s = self.tool.engage_s if on else self.tool.let_go_s
        if on and self.seal_next_slowly:
            self.seal_next_slowly = False
            delay_s += _SLOW_SEAL_S
        self._switch_at_s = time_s + delay_s
        self.settle(time_s)

    def settle(self, time_s: float) -> None:
        """Let a grip or a release that is due by now take effect."""
        if self._switch_at_s <= time_s:
            self.pose = self.pose._replace(time_s=max(self._switch_at_s, self.pose.time_s))
            self._switch()

    def switching(self, time_s: float) -> bool:
        return time_s < self._switch_at_s < math.inf

    def holding(self, time_s: float) -> bool:
        """What a grip sensor reads."""
        self.settle(time_s)
        return self.held is not None

    def width_between_jaws_mm(self) -> float | None:
        """What closing jaws would stall on."""
        found = None if self.miss_next_pick else self._within_grasp()
        disk = self.held or (self.stacks[found.name][-1] if found else None)
        return 2 * disk.radius_mm if disk else None

    # What a person or a fault does.

    def arrange(self, stacks: Mapping[str, Sequence[int]]) -> None:
        """Put every disk on a peg by hand, bottom first."""
        self.held, self.loose, self.stacks = None, [], {}
        for peg in self.table.pegs:
            stack = self.stacks.setdefault(peg.name, [])
            for number in stacks.get(peg.name, ()):
                z = stack[-1].top if stack else peg.z
                radius_mm = self.table.disk_diameters_mm[number - 1] / 2
                thickness_mm = self.table.disk_thicknesses_mm[number - 1]
                stack.append(Disk(number, radius_mm, thickness_mm, *peg.axis_at(z), z))
        self._reshape()

    def slip(self) -> None:
        """The held disk falls although the tool is on. However short the fall, it is a drop."""
        if self.held:
            self._let_go(slipped=True)

    def position(self) -> dict[str, list[int]]:
        return {name: [disk.number for disk in stack] for name, stack in self.stacks.items()}

    # A fork.

    def on_fork(self) -> Peg | None:
        """The peg whose top disk would rise with the fork, and lie safely on its tines."""
        fork, pose = self.tool.fork, self.pose
        assert fork
        for peg in self.table.pegs:
            for disk in self.stacks[peg.name][-1:]:
                between = (
                    disk.z
                    <= pose.z + fork.thickness_mm
                    <= disk.z + self.table.neck_height_mm + 1e-6
                )
                astride = abs(disk.x - pose.x) + fork.slot_mm / 2 < disk.radius_mm
                # Its weight must be well behind the tips of the tines.
                if between and astride and -fork.reach_mm / 2 < disk.y - pose.y < fork.slot_mm / 2:
                    return peg
        return None

    def _work_fork(self, old: Pose, new: Pose) -> None:
        """Tines take a disk as they rise to its plate, and leave it as its neck comes down."""
        fork, disk = self.tool.fork, self.held
        assert fork
        if self._missed and old.z >= self._missed.top:
            self._missed = None
            self._reshape()
        for peg in self.table.pegs:
            stack = self.stacks[peg.name]
            if disk:
                z = (stack[-1].top if stack else peg.z) - disk.z
                meets = new.z < z <= old.z
            else:
                z = (
                    stack[-1].z + self.table.neck_height_mm - fork.thickness_mm
                    if stack
                    else math.inf
                )
                meets = old.z <= z < new.z
            if not meets:
                continue
            there = _between(old, new, (z - old.z) / (new.z - old.z))._replace(z=z)
            radius_mm = stack[-1].radius_mm if stack else self.table.base_radius_mm
            if math.hypot(there.x - peg.x, there.y - peg.y) < radius_mm:
                self._travel(there)
                if disk:
                    self._let_go()
                elif self.on_fork() == peg:
                    self._missed = stack[-1] if self.miss_next_pick else None
                    self._pick()
                    self._reshape()
                return

    # Gripping and letting go.

    def _switch(self) -> None:
        self._switch_at_s = math.inf
        if self.tool_on and not self.held:
            self._pick()
        elif self.held and not self.tool_on:
            self._let_go()

    def _within_grasp(self) -> Peg | None:
        pose, tool = self.pose, self.tool
        if tool.fork:
            return self.on_fork()
        for peg in self.table.pegs:
            if not self.stacks[peg.name]:
                continue
            disk = self.stacks[peg.name][-1]
            off_centre_mm = math.hypot(pose.x - disk.x, pose.y - disk.y)
            if tool.has_jaws:
                along_mm, across_mm = self._in_jaw_frame(disk)
                grasped = (
                    disk.z - tool.give_mm <= pose.z < disk.top
                    and abs(along_mm) + disk.radius_mm <= tool.opening_mm / 2
                    and abs(across_mm) <= disk.radius_mm / 2
                )
            else:
                # A cup leaks unless all of it is on the rim. A magnet holds if its middle is.
                spread_mm = tool.diameter_mm / 2 if tool.kind == "suction" else 0.0
                hole_mm = self.table.hole_diameter_mm / 2
                grasped = (
                    abs(pose.z - disk.top) <= tool.give_mm
                    and off_centre_mm + spread_mm <= disk.radius_mm
                    and (not hole_mm or off_centre_mm - spread_mm >= hole_mm)
                )
            if grasped:
                return peg
        return None

    def _in_jaw_frame(self, disk: Disk) -> tuple[float, float]:
        return _turned(
            disk.x - self.pose.x,
            disk.y - self.pose.y,
            -self.pose.angle_rad - self.tool.jaw_angle_rad,
        )

    def _pick(self) -> None:
        pose = self.pose
        peg = None if self.miss_next_pick else self._within_grasp()
        self.miss_next_pick = False
        if peg is None:
            self._report("missed-pick", pose, "the tool gripped nothing")
            return
        disk = self.stacks[peg.name].pop()
        if self.tool.has_jaws:
            self._centre_in_jaws(disk, peg)
        disk.x, disk.y = _turned(disk.x - pose.x, disk.y - pose.y, -pose.angle_rad)
        disk.z -= pose.z
        self.held, self._picked_from, self.tool_was_cut = disk, peg.name, False
        self._reshape()
        for observer in self.observers:
            observer.picked(pose.time_s, disk, peg.name)

    def _centre_in_jaws(self, disk: Disk, peg: Peg) -> None:
        """Closing jaws slide a disk to their middle, unless its peg is in the way.

        A cone cannot slide through the wall of its socket, so it rides up that.
        """
        along_mm, _ = self._in_jaw_frame(disk)
        dx, dy = _turned(along_mm, 0.0, self.pose.angle_rad + self.tool.jaw_angle_rad)
        centred = disk.x - dx, disk.y - dy
        if (
            not self.table.peg_height_mm
            or math.dist(centred, peg.axis_at(disk.z)) <= self.table.slack_mm
        ):
            disk.x, disk.y = centred
            if self.table.cone_height_mm:
                share = min(abs(along_mm) / self.table.cone_catch_mm, 1.0)
                disk.z += share * self.table.cone_height_mm

    def _let_go(self, slipped: bool = False) -> None:
        disk, pose = self.held, self.pose
        assert disk is not None
        self.held = None
        disk.x, disk.y = pose.place_of(disk.x, disk.y)
        disk.z += pose.z
        peg = next((peg for peg in self.table.pegs if self._lands_on(disk, peg)), None)
        if peg is None:
            disk.z = min(peg.z for peg in self.table.pegs)
            self.loose.append(disk)
            self._report("drop", pose, f"disk {disk.number} was dropped away from every peg")
        else:
            self._land(disk, peg, slipped)
        self._reshape()
        for observer in self.observers:
            observer.placed(pose.time_s, disk, peg.name if peg else None)

    def _lands_on(self, disk: Disk, peg: Peg) -> bool:
        if self.table.peg_height_mm:
            return math.dist((disk.x, disk.y), peg.axis_at(disk.z)) <= self.table.slack_mm + 1e-6
        if stack := self.stacks[peg.name]:
            return math.hypot(disk.x - stack[-1].x, disk.y - stack[-1].y) < stack[-1].radius_mm
        return math.hypot(disk.x - peg.x, disk.y - peg.y) < self.table.base_radius_mm

    def _land(self, disk: Disk, peg: Peg, slipped: bool) -> None:
        stack = self.stacks[peg.name]
        seat_z = stack[-1].top if stack else peg.z
        fall_mm = disk.z - seat_z
        below = stack[-1] if stack else peg
        astray_mm = math.hypot(disk.x - below.x, disk.y - below.y)
        if self.table.cone_height_mm and astray_mm <= self.table.cone_catch_mm:
            # A cone that is in its socket slides home, however far it has to go.
            disk.x, disk.y = below.x, below.y
            fall_mm -= self.table.cone_height_mm * (not self.tool.fork)
        elif self.table.cone_height_mm:
            message = f"disk {disk.number} came down {astray_mm:.1f} mm beside its socket"
            self._report("drop", self.pose, f"{message} at peg {peg.name}")
        if fall_mm > max(_HARMLESS_FALL_MM, 2 * self.tool.give_mm):
            message = f"disk {disk.number} fell {fall_mm:.1f} mm onto peg {peg.name}"
            self._report("drop", self.pose, message)
        elif slipped or (self.tool_was_cut and peg.name == self._picked_from):
            message = f"disk {disk.number} slipped from the tool onto peg {peg.name}"
            self._report("drop", self.pose, message)
        if stack and stack[-1].radius_mm < disk.radius_mm:
            message = f"disk {disk.number} lies on disk {stack[-1].number} at peg {peg.name}"
            self._report("large-on-small", self.pose, message)
        disk.z = seat_z
        stack.append(disk)
        self.moves += peg.name != self._picked_from

    # Collisions.

    def _reshape(self) -> None:
        stacks = {
            name: [disk for disk in stack if disk is not self._missed]
            for name, stack in self.stacks.items()
        }
        self._obstacles = Obstacles(self.table, self.tool, stacks, self.held)

    def _travel(self, new: Pose) -> None:
        old, self.pose = self.pose, new
        old_s, x0, y0, z0, old_rad = old
        new_s, x1, y1, z1, new_rad = new
        if (step_mm := math.hypot(x1 - x0, y1 - y0, z1 - z0)) or old_rad != new_rad:
            self.travel_mm += step_mm
            if self.first_motion_s is None:
                self.first_motion_s = old_s
            self.last_motion_s = new_s
            if (hits := self._obstacles.hits(old, new, self._contacts)) or self._contacts:
                self._collide(old, new, hits)
        for observer in self.observers:
            observer.moved(new)

    def _collide(self, old: Pose, new: Pose, hits: list[Hit]) -> None:
        # A contact that lasts over several steps is one incident.
        for share, kind, message in sorted(hits):
            if message not in self._contacts:
                self._contacts.add(message)
                self._report(kind, _between(old, new, share), message)
        self._contacts = {hit.message for hit in hits}

    def _report(self, kind: str, pose: Pose, message: str) -> None:
        if len(self.incidents) < MAX_INCIDENTS:
            self.incidents.append(Incident(kind, pose.time_s, pose.x, pose.y, pose.z, message))


def _turned(x: float, y: float, angle_rad: float) -> tuple[float, float]:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return x * cos - y * sin, x * sin + y * cos


def _between(old: Pose, new: Pose, share: float) -> Pose:
    return Pose(*(a + (b - a) * share for a, b in zip(old, new, strict=True)))
