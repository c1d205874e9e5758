"""How far the tool stays from the toy, on ways that are no hop from seat to seat."""

import math
from collections.abc import Iterable, Sequence

from controller.motion.geometry import Xyz, along, turned
from controller.motion.layout import Layout, Part
from controller.puzzle.position import Move, Position

_STEP_MM = 2.0


class Room:
    """With no `position`, any may stand: so there is a whole tower on every peg.

    With a `move`, its disk is in the tool. With `parts`, only those count.
    """

    def __init__(
        self,
        layout: Layout,
        position: Position | None = None,
        move: Move | None = None,
        parts: Sequence[Part] = (),
    ) -> None:
        self._layout = layout
        self.is_empty_tool = move is None
        rig, toy = layout.rig, layout.rig.toy
        carried = layout.carried_parts(move.disk) if move else []
        self._parts = list(parts or (*layout.parts, *layout.carriage, *carried))
        self._span_mm = max(part.span_mm for part in self._parts)
        self._sites = []
        for name, peg in rig.pegs.items():
            # Each body is a radius and the height of its top. The first is the peg's base.
            bodies, top_z = [(layout.stack_radius_mm, peg.z)], peg.z
            for disk in position.stack(name) if position else reversed(layout.disks):
                if not (move and disk == move.disk):
                    top_z += toy.thickness_mm(disk)
                    bodies.append((toy.diameter_mm(disk) / 2, top_z))
            if toy.peg_diameter_mm:
                bodies.append((toy.peg_diameter_mm / 2, peg.z + toy.peg_height_mm))
            upright = None if any(peg.lean) else (peg.x, peg.y)
            self._sites.append((peg, bodies, max(z for _, z in bodies), upright))

    def keeps(self, tips: Iterable[Xyz], gap_mm: float) -> bool:
        """Tells whether the tool keeps this gap at every point. It stops at the first fault."""
        return all(self.gap_mm([tip], gap_mm) >= gap_mm for tip in tips)

    def gap_mm(self, tips: Iterable[Xyz], enough_mm: float = math.inf) -> float:
        """The least gap with the tool's tip at these points, up to `enough_mm`. Negative inside."""
        layout, least_mm = self._layout, enough_mm
        near_mm = self._span_mm + layout.stack_radius_mm
        for tip in tips:
            x, y, z = tip
            angle_rad = layout.tool_angle_rad(tip)
            for peg, bodies, top_z, upright in self._sites:
                axis = upright or layout.axis(peg, min(z, top_z))
                if math.dist((x, y), axis) - near_mm >= least_mm:
                    continue
                for part in self._parts:
                    low_z = z + part.bottom_mm
                    if low_z - top_z >= least_mm:
                        continue
                    dx, dy = turned(part.x, part.y, angle_rad) if angle_rad else part[:2]
                    apart_mm = part.apart_mm((x + dx, y + dy), axis)
                    for radius_mm, body_z in bodies:
                        if apart_mm - radius_mm < least_mm and low_z - body_z < least_mm:
                            least_mm = max(apart_mm - radius_mm, low_z - body_z)
        return least_mm

    def allows(self, points: Sequence[Xyz]) -> bool:
        """Whether this way keeps the clearance, or at least comes no nearer than it starts."""
        needed_mm = self.gap_mm(points[:1], self._layout.rig.motion.clearance_mm) - 1e-6
        return needed_mm > 0 and self.keeps(along(points, _STEP_MM), needed_mm)
