"""Where the tool must be to hold a disk on a peg, and how much room the tool takes."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from controller.motion.geometry import Xy, Xyz, turned
from controller.motion.mechanism import Mechanism
from controller.rig.model import Peg, Rig

UPRIGHT_MM = 4.0
"""The thickness of a fork's upright."""
_BEAM_HALF_MM = 10_000.0
# A disk lies loose on a fork, so more is kept beside it than under it.
_LOOSE_MM = 2.0
# Of a cone's height. The rest covers an arm that comes down a few millimetres too low.
_FALL_SHARE = 0.8


class Part(NamedTuple):
    """An upright piece of the open tool, placed from its tip in its own frame.

    It is a cylinder or, with half sizes, a box whose corners have this radius.
    """

    x: float
    y: float
    radius_mm: float
    bottom_mm: float
    half_x_mm: float = 0.0
    half_y_mm: float = 0.0

    @property
    def span_mm(self) -> float:
        """How far it reaches from the tool's tip."""
        x, y = abs(self.x) + self.half_x_mm, abs(self.y) + self.half_y_mm
        return math.hypot(x, y) + self.radius_mm

    def apart_mm(self, middle: Xy, point: Xy) -> float:
        """How far a point is from its outline, when its middle is there."""
        x, y = (
            abs(middle[0] - point[0]) - self.half_x_mm,
            abs(middle[1] - point[1]) - self.half_y_mm,
        )
        return math.hypot(x if x > 0 else 0.0, y if y > 0 else 0.0) - self.radius_mm


class Layout:
    def __init__(self, rig: Rig, mechanism: Mechanism) -> None:
        self.rig = rig
        self.mechanism = mechanism
        toy, clearance_mm = rig.toy, rig.motion.clearance_mm
        self.disks = range(1, toy.disks + 1)
        self.parts = self._tool_parts()
        self.lift_mm = clearance_mm + (rig.tool.spring_mm or 0.0) * rig.tool.holds_by_top
        """How far the tip stays above what it passes. A sprung tool hangs lower once it is free."""
        self.tool_radius_mm = max(part.span_mm for part in self.parts)
        self.carriage = self._carriage_parts()
        """The print head and the X beam, if the rig has them."""
        self.below_tip_mm = max([0.0, *(-part.bottom_mm for part in self.carriage)])
        """How much lower than the empty tool's tip the carriage hangs."""
        self.side_mm = clearance_mm + _LOOSE_MM
        """The gap that a fork and its disk keep beside a stack."""
        self.stack_radius_mm = toy.diameter_mm(toy.disks) / 2
        self.tower_mm = self.stack_mm(self.disks)
        self.toy_height_mm = max(toy.peg_height_mm, self.tower_mm)
        self.cuts_corners = not (rig.motion.slow_distance_mm or rig.motion.stop_above_pegs)
        """Both keys ask for a careful way down, which has to be a straight one."""
        self.standoff_mm = 0.0
        """How far short of a disk side jaws or a fork come down, before they slide in."""
        if rig.tool.approach == "side":
            self.standoff_mm = self.stack_radius_mm + self.parts[0].radius_mm + clearance_mm
        elif rig.tool.type == "fork":
            ys = [peg.y for peg in rig.pegs.values()]
            clear_mm = self.stack_radius_mm + rig.tool.tine_reach_mm + self.side_mm
            self.standoff_mm = math.ceil(clear_mm + max(ys) - min(ys) + 0.1)
        tallest_mm = max(
            self.toy_height_mm + self.below_tip_mm,
            *(
                max(toy.peg_height_mm, self.tower_mm - toy.thickness_mm(disk)) + self.drop_mm(disk)
                for disk in self.disks
            ),
        )
        base_z = max(peg.z for peg in rig.pegs.values())
        self.top_z = base_z + self.toy_height_mm
        self.over_towers_z = base_z + self.tower_mm + self.lift_mm
        """At this height the empty tool clears any stack, but perhaps not the pegs."""
        self.safe_z = base_z + tallest_mm + self.lift_mm
        """At this height the tool and any disk clear everything, in any position."""

    def _tool_parts(self) -> list[Part]:
        tool = self.rig.tool
        if tool.type == "fork":
            front, back = -tool.tine_reach_mm, tool.shank_length_mm + UPRIGHT_MM
            half_mm = tool.slot_width_mm / 2 + tool.tine_width_mm
            return [Part(0, (front + back) / 2, 0, 0, half_mm, (back - front) / 2)]
        if not (tool.opening_mm and tool.finger_width_mm and tool.finger_length_mm) or (
            tool.type != "jaws"
        ):
            return [Part(0, 0, (tool.diameter_mm or 0) / 2, 0)]
        finger_mm, length_mm = tool.finger_width_mm / 2, tool.finger_length_mm
        spread_mm = tool.opening_mm / 2 + finger_mm
        if tool.approach == "top":
            x, y = turned(spread_mm, 0, math.radians(tool.jaw_angle_deg))
            palm = Part(0, 0, spread_mm + finger_mm, length_mm)
            return [Part(x, y, finger_mm, 0), Part(-x, -y, finger_mm, 0), palm]
        fingers = [
            Part(-length_mm * step / 4, y, finger_mm, 0)
            for step in range(5)
            for y in (spread_mm, -spread_mm)
        ]
        return [*fingers, Part(-length_mm - finger_mm, 0, finger_mm, 0)]

    def _carriage_parts(self) -> list[Part]:
        if not (carriage := self.rig.carriage):
            return []
        tip = carriage.tool_at
        (left, right), (front, back) = carriage.head_x_mm, carriage.head_y_mm
        front -= carriage.mount_depth_mm
        x, y = (left + right) / 2 - tip.x, (front + back) / 2 - tip.y
        head = Part(x, y, 0, -tip.z, (right - left) / 2, (back - front) / 2)
        beam = head._replace(bottom_mm=carriage.beam_height_mm - tip.z, half_x_mm=_BEAM_HALF_MM)
        return [head, beam]

    def carried_parts(self, disk: int) -> list[Part]:
        """The disk in the tool. A spool is its plate, and its neck down to the tip of its cone."""
        toy, tool = self.rig.toy, self.rig.tool
        whole = Part(-tool.offset.x, -tool.offset.y, toy.diameter_mm(disk) / 2, -self.drop_mm(disk))
        if tool.type != "fork" or not toy.neck_diameter_mm:
            return [whole]
        neck = whole._replace(radius_mm=toy.neck_diameter_mm / 2)
        return [whole._replace(bottom_mm=tool.tine_thickness_mm), neck]

    def stack_mm(self, disks: Sequence[int]) -> float:
        return sum(map(self.rig.toy.thickness_mm, disks))

    def hang_mm(self, disk: int) -> float:
        """How far a disk's underside is below the tool's tip, as the tool takes it."""
        tool, thickness_mm = self.rig.tool, self.rig.toy.thickness_mm(disk)
        if tool.type == "fork":
            # The tines go in with as much room above as below.
            return ((self.rig.toy.neck_height_mm or 0.0) - tool.tine_thickness_mm) / 2
        if tool.type != "jaws":
            return thickness_mm
        if tool.grip_depth_mm or not self.mechanism.best_grip_depth_mm:
            return thickness_mm - (tool.grip_depth_mm or thickness_mm / 2)
        deep_mm = max(thickness_mm - self.mechanism.best_grip_depth_mm, self._least_under_tip_mm)
        return min(deep_mm, thickness_mm / 2)

    @cached_property
    def _least_under_tip_mm(self) -> float:
        """What keeps the fingertips off whatever a disk lies on."""
        tips = [(p.x, p.y, p.z + mm) for p in self.rig.pegs.values() for mm in (0, self.tower_mm)]
        return self.rig.arm.accuracy_mm + max(map(self.mechanism.height_error_mm, tips)) + 0.25

    def drop_mm(self, disk: int) -> float:
        """How far a carried disk's lowest point is below the tool's tip."""
        # A fork rises through the room above its tines before the disk follows.
        hang_mm = self.hang_mm(disk) * (2 if self.rig.tool.type == "fork" else 1)
        return hang_mm + self.rig.toy.cone_height_mm

    def tool_angle_rad(self, tip: Sequence[float]) -> float:
        base = self.mechanism.base
        if base is None or not self.mechanism.turns_tool:
            return 0.0
        return math.atan2(tip[1] - base[1], tip[0] - base[0])

    def axis(self, peg: Peg, z: float) -> Xy:
        lean_x, lean_y = peg.lean
        return peg.x + lean_x * (z - peg.z), peg.y + lean_y * (z - peg.z)

    def tip_for(self, centre: Xy, z: float, back_mm: float = 0.0) -> Xyz:
        """Where the tool's tip is when it holds a disk with this centre, or `back_mm` short."""
        if self.rig.tool.type == "fork":
            return centre[0], centre[1] + back_mm, z
        offset, base = self.rig.tool.offset, self.mechanism.base
        dx, dy = offset.x - back_mm, offset.y
        if (dx or dy) and base is not None and self.mechanism.turns_tool:
            x, y = centre[0] - base[0], centre[1] - base[1]
            angle_rad = math.atan2(y, x)
            if dy:
                # The tool faces along its own radius, which is then not the disk's.
                angle_rad += math.asin(dy / max(math.hypot(x, y), abs(dy)))
            dx, dy = turned(dx, dy, angle_rad)
        return centre[0] + dx, centre[1] + dy, z

    def column(self, peg: str, hang_mm: float, z: float, back_mm: float = 0.0) -> Xyz:
        """The tool's tip at height `z`, such that a disk hanging from it is centred on the peg."""
        return self.tip_for(self.axis(self.rig.pegs[peg], z - hang_mm), z, back_mm)

    def seat(self, peg: str, stack: Sequence[int]) -> Xyz:
        """The tool's tip when it holds the top disk of this stack."""
        hang_mm = self.hang_mm(stack[-1])
        return self.column(peg, hang_mm, self.rig.pegs[peg].z + self.stack_mm(stack[:-1]) + hang_mm)

    def let_go_at(self, peg: str, stack: Sequence[int]) -> Xyz:
        """The tool's tip as it leaves the top disk of this stack.

        A cone that is held off centre would bind in its socket, so it is dropped the last part.
        """
        fall_mm = _FALL_SHARE * self.rig.toy.cone_height_mm * self.rig.tool.is_switched
        seat = self.seat(peg, stack)
        return self.column(peg, self.hang_mm(stack[-1]), seat[2] + fall_mm) if fall_mm else seat

    def extremes(self) -> Iterator[Xyz]:
        """The top and the bottom of each line that the tool's tip follows up and down."""
        least_hang_mm = min(map(self.hang_mm, self.disks))
        for name, peg in self.rig.pegs.items():
            for z, back_mm in product(
                (peg.z + least_hang_mm, self.safe_z), {0.0, self.standoff_mm}
            ):
                yield self.column(name, 0.0, z, back_mm)

    def bounds(self) -> tuple[Xyz, Xyz]:
        """The lowest and highest corners of the box in which the tool's tip plays any game."""
        x, y, z = zip(*self.extremes(), strict=True)
        return (min(x), min(y), min(z)), (max(x), max(y), max(z))

    def tolerance_mm(self, point: Xyz) -> float:
        """How far a reported pose may be from the one sent. The extra is for rounding to steps."""
        return self.rig.arm.accuracy_mm + self.mechanism.error_mm(point) + 0.1

    def route(self, start: Xyz, end: Xyz) -> list[Xyz]:
        """The straight way, or a swing about the base where that would leave the arm's reach."""
        base = self.mechanism.base
        if base is None or self.mechanism.reaches([start, end]):
            return [start, end]
        radii = [math.dist(point[:2], base) for point in (start, end)]
        first, last = (math.atan2(y - base[1], x - base[0]) for x, y, _ in (start, end))
        short_rad = math.remainder(last - first, math.tau)
        # A chord cuts inside its arc, so near the inner edge of the reach it must be short.
        sweeps_rad = short_rad, short_rad - math.copysign(math.tau, short_rad)
        for sweep_rad, piece_deg in product(sweeps_rad, (15, 4)):
            pieces = max(math.ceil(abs(sweep_rad) / math.radians(piece_deg)), 2)
            points = [start]
            for share in (piece / pieces for piece in range(1, pieces)):
                radius_mm = radii[0] + (radii[1] - radii[0]) * share
                x, y = turned(radius_mm, 0, first + sweep_rad * share)
                points.append((base[0] + x, base[1] + y, start[2] + (end[2] - start[2]) * share))
            if self.mechanism.reaches([*points, end]):
                return [*points, end]
        return [start, end]
