"""Can this arm play this toy? Each margin stands for a whole class of moves, at its worst."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, permutations
from typing import NamedTuple

from controller.motion.fork import limits_exceeded
from controller.motion.geometry import Xyz, along, describe, turned
from controller.motion.layout import Layout
from controller.motion.mechanism import Mechanism
from controller.motion.room import Room
from controller.rig.model import Rig

_LEVEL_MM = 0.9
_STEP_MM = 2.0
_LEAST_SEAT_MM = 2.0
"""Of a plate, on each of a fork's tines."""
_KIND_OF_TOPIC = {
    "footing": "slack",
    "opening": "jaws",
    "fingertips": "jaws",
    "palm": "jaws",
    "lift": "homing",
    "hang": "homing",
    "catch": "slack",
    **dict.fromkeys(("spools", "neck", "slot", "plate", "shank", "row", "slide"), "fork"),
}


class Margin(NamedTuple):
    topic: str
    """Margins of one topic have their remedies in common."""
    mm: float
    """What is left once the arm's error is taken off. Below zero the game is refused."""
    subject: str
    keys: tuple[str, ...]
    """Where in the rig file to look."""

    @property
    def kind(self) -> str:
        """reach, slack, rim, height, jaws, fork, gap, carriage, clearance or homing."""
        return _KIND_OF_TOPIC.get(self.topic, self.topic)

    @property
    def fails(self) -> bool:
        return self.mm < -1e-6

    @property
    def problem(self) -> str:
        if self.topic in ("spools", "slide"):
            return self.subject
        return f"{self.subject}: {-self.mm:.2f} mm short"


class Survey:
    """`homing` holds the places that the tool passes as the arm starts, homes and parks."""

    def __init__(self, rig: Rig, mechanism: Mechanism, homing: Sequence[Xyz] = ()) -> None:
        self.rig = rig
        self.homing = homing
        self.layout = layout = Layout(rig, mechanism)
        self._least_hang_mm = min(layout.hang_mm(disk) for disk in layout.disks)
        self._error_mm = {name: self._error_at(name) for name in rig.pegs}
        self._worst_peg = max(rig.pegs, key=self._error_mm.__getitem__)
        self.error_mm = self._error_mm[self._worst_peg]

    def margins(self) -> list[Margin]:
        """The tightest first."""
        found = [*self._reach(), *self.of_sizes(), *self._gaps(), *self.of_heights()]
        return sorted(
            [*found, *self.of_carriage(), *self._bed(), *self._homing()],
            key=lambda margin: margin.mm,
        )

    def passes(self) -> bool:
        """The same verdict as from `margins`, but sooner."""
        return self.first_failure() is None

    def first_failure(self) -> str | None:
        """Returns the topic of a margin that fails, and "homing" only if no other does."""
        quickest_first = chain(self.of_sizes(), self.of_heights(), self._gaps(), self._reach())
        for margin in chain(quickest_first, self._bed()):
            if margin.fails:
                return margin.topic
        if not self.carriage_passes():
            return "carriage"
        top_z = self.layout.top_z + self.layout.below_tip_mm
        low = (tip for tip in self.homing if tip[2] < top_z)
        is_clear = self.rig.arm.homing_is_clear or Room(self.layout).keeps(low, -1e-6)
        return None if is_clear else "homing"

    def of_heights(self) -> list[Margin]:
        return [self._clearance(), *self._lift(), *self._hang()]

    def of_sizes(self) -> list[Margin]:
        """Those between the tool, the disks and a peg, which hardly change with the toy's place."""
        if self.rig.tool.holds_by_top:
            return [*self._slack(), *self._rim(), self._height()]
        return [*self._slack(), *(self._jaws() if self.rig.tool.type == "jaws" else self._fork())]

    def warnings(self) -> Iterator[str]:
        toy = self.rig.toy
        if toy.has_pegs and self.error_mm <= self._slack_mm < 2 * self.error_mm:
            yield (
                f"the arm may be {self.error_mm:.2f} mm off as it picks and again as it places, "
                f"and the hole leaves {self._slack_mm:.2f} mm of slack: a disk can catch on a tip"
            )
        if toy.has_pegs and self.layout.tower_mm - toy.thickness_mm(1) >= toy.peg_height_mm:
            yield (
                f"the tower is {self.layout.tower_mm:g} mm high and the pegs only "
                f"{toy.peg_height_mm:g} mm: nothing holds the top disks in place"
            )
        height_mm = self.rig.arm.accuracy_mm + self.height_error_mm
        if self.rig.tool.holds_by_top and self._height().mm >= 0 > self.rig.spring_mm - height_mm:
            yield (
                f"with its errors added up, the arm may stop {height_mm:.1f} mm above or below a "
                f"disk, and the {self._tool_name}'s spring (tool.spring) takes up only "
                f"{self.rig.spring_mm:g} mm: it can miss a pick"
            )
        if self.rig.arm.homing_is_clear and (hit := self._nearest_in_homing()) and hit.fails:
            yield (
                f"the simulated arm hits the toy at peg {hit.keys[1]} as it starts or homes, and a "
                "dry run will show that. arm.homing_is_clear says that yours does not"
            )

    @cached_property
    def height_error_mm(self) -> float:
        """What the joints add to the rig's `accuracy` in height, at the worst seat."""
        layout = self.layout
        return max(
            layout.mechanism.height_error_mm(layout.column(name, 0.0, z))
            for name, peg in self.rig.pegs.items()
            for z in (self._lowest_z(name), peg.z + layout.tower_mm)
        )

    @property
    def likely_accuracy_mm(self) -> float:
        """An arm with loose joints also sags and trails, which only `accuracy` allows for."""
        return 0.4 * (self.error_mm - self.rig.arm.accuracy_mm)

    def offset_range_mm(self) -> tuple[float, float]:
        """How near to a disk's centre a magnet or cup may hold it, and how far from it.

        Every disk has the same hole, so an offset that suits the smallest suits them all.
        """
        toy, spread_mm = self.rig.toy, self.layout.tool_radius_mm + self.error_mm
        least_mm = toy.hole_diameter_mm / 2 + spread_mm if toy.hole_diameter_mm else 0.0
        return least_mm, toy.diameter_mm(1) / 2 - spread_mm

    @property
    def _tool_name(self) -> str:
        return "cup" if self.rig.tool.type == "suction" else "magnet"

    @property
    def _slack_mm(self) -> float:
        return ((self.rig.toy.hole_diameter_mm or 0) - (self.rig.toy.peg_diameter_mm or 0)) / 2

    def _lowest_z(self, peg: str) -> float:
        return self.rig.pegs[peg].z + self._least_hang_mm

    def _error_at(self, peg: str) -> float:
        layout = self.layout
        ends = (layout.column(peg, 0.0, z) for z in (self._lowest_z(peg), layout.safe_z))
        return self.rig.arm.accuracy_mm + max(map(layout.mechanism.error_mm, ends))

    def _reach(self) -> Iterator[Margin]:
        layout, mechanism = self.layout, self.layout.mechanism
        backs_mm = sorted({0.0, layout.standoff_mm})
        thinnest = min(layout.disks, key=layout.hang_mm)
        unreached = set()
        for peg in self.rig.pegs:
            heights = (self._lowest_z(peg), layout.safe_z)
            lines = [[layout.column(peg, 0.0, z, back) for z in heights] for back in backs_mm]
            if layout.standoff_mm:
                lines += [list(slide) for slide in zip(*lines, strict=True)]
            mm, where = min(map(mechanism.tightest, lines))
            high = where[2] > heights[1] - 1e-6 and mm < mechanism.reach_margin_mm(lines[0][0])
            doing = "lifting a disk clear of" if high else f"holding disk {thinnest} at"
            subject = f"reach for {doing} peg {peg} ({describe(where)})"
            yield Margin("reach", mm, subject, ("pegs", peg))
            if mm < 0:
                unreached.add(peg)
        if mechanism.base is None:
            return
        # A lower way across is taken only where it is in reach, so this one is always enough.
        for first, last in combinations([peg for peg in self.rig.pegs if peg not in unreached], 2):
            ways = [
                layout.route(
                    *(layout.column(peg, 0.0, layout.safe_z, back) for peg in (first, last))
                )
                for back in backs_mm
            ]
            mm, where = min(map(mechanism.tightest, ways))
            subject = f"reach on the way from peg {first} to peg {last} ({describe(where)})"
            yield Margin("reach", mm, subject, ("pegs", last))

    def _slack(self) -> Iterator[Margin]:
        toy = self.rig.toy
        against = f"against the arm's {self.error_mm:.2f} mm of error at peg {self._worst_peg}"
        if toy.has_pegs:
            subject = f"each disk's {self._slack_mm:.2f} mm of slack {against}"
            keys = ("toy", "hole_diameter")
            yield Margin("slack", self._slack_mm - self.error_mm, subject, keys)
            rim_mm = (toy.diameter_mm(1) - (toy.hole_diameter_mm or 0)) / 2
            if rim_mm < 0:
                yield Margin("rim", rim_mm, "disk 1's rim around its hole", keys)
        elif toy.cone_catch_mm:
            # Jaws centre a block between them. Any other tool adds its two errors.
            times = 1 if self.rig.tool.type == "jaws" else 2
            subject = f"the {toy.cone_catch_mm:g} mm that each cone catches {against}"
            subject += ", as it picks and again as it places" * (times == 2)
            mm = toy.cone_catch_mm - times * self.error_mm
            yield Margin("catch", mm, subject, ("toy", "cone_catch"))
        else:
            # The block stays well on the one below, and jaws still meet it near its middle.
            mm = toy.diameter_mm(1) / 4 - self.error_mm
            yield Margin("footing", mm, f"disk 1's footing {against}", ("toy", "disk_diameters"))

    def _rim(self) -> Iterator[Margin]:
        offset, name, keys = self.rig.tool.offset, self._tool_name, ("tool", "offset")
        offset_mm, (least_mm, most_mm) = math.hypot(offset.x, offset.y), self.offset_range_mm()
        yield Margin("rim", most_mm - offset_mm, f"the {name} inside disk 1's edge", keys)
        if self.rig.toy.has_pegs:
            subject = f"the {name} beside the peg and disk 1's hole"
            yield Margin("rim", offset_mm - least_mm, subject, keys)

    def _height(self) -> Margin:
        """The two errors are not added: a spring that is left out is only as long as one."""
        spring_mm, error_mm = (
            self.rig.spring_mm,
            max(self.rig.arm.accuracy_mm, self.height_error_mm),
        )
        subject = (
            f"the {self._tool_name}'s {spring_mm:g} mm of spring against the arm's "
            f"{error_mm:.2f} mm of error in height"
        )
        return Margin("height", spring_mm - error_mm, subject, ("tool", "spring"))

    def _jaws(self) -> Iterator[Margin]:
        toy, tool, layout = self.rig.toy, self.rig.tool, self.layout

        def margin(topic: str, mm: float, subject: str, key: str) -> Margin:
            return Margin(topic, mm - self.error_mm, subject, ("tool", key))

        room_mm = (tool.opening_mm or 0) / 2 - layout.stack_radius_mm
        subject = f"the open jaws around disk {toy.disks}"
        yield margin("opening", room_mm, subject, "opening")

        def depth_mm(disk: int) -> float:
            return toy.thickness_mm(disk) - layout.hang_mm(disk)

        thin = min(layout.disks, key=lambda disk: min(layout.hang_mm(disk), depth_mm(disk)))
        subject = f"the fingertips on disk {thin}'s edge"
        under_mm = layout.hang_mm(thin)
        if layout.mechanism.best_grip_depth_mm:
            # Such an arm tells how much of its error is in height. The rest does no harm here.
            under_mm += self.error_mm - self.rig.arm.accuracy_mm - self.height_error_mm
        yield margin("fingertips", min(under_mm, depth_mm(thin)), subject, "grip_depth")

        if tool.approach == "side":
            needed_mm, subject = layout.stack_radius_mm, f"the palm behind disk {toy.disks}"
        else:
            deepest_mm = max(map(depth_mm, layout.disks))
            needed_mm = max(toy.peg_height_mm - self._least_hang_mm, deepest_mm)
            subject = f"the palm above {'each peg' if toy.has_pegs else 'each disk'}"
        room_mm = (tool.finger_length_mm or 0) - needed_mm
        yield margin("palm", room_mm, subject, "finger_length")

    def _fork(self) -> Iterator[Margin]:
        toy, tool, layout = self.rig.toy, self.rig.tool, self.layout
        if not (toy.neck_diameter_mm and toy.cone_height_mm):
            subject = "a fork lifts only spools, which have a neck under each plate and a cone"
            yield Margin("spools", -1.0, subject, ("tool", "type"))
            return

        def margin(topic: str, mm: float, subject: str, *keys: str) -> Margin:
            return Margin(topic, mm - self.error_mm, subject, keys)

        subject = "the tines between two plates"
        yield margin("neck", layout.hang_mm(1), subject, "tool", "tine_thickness")
        mm = (tool.slot_width_mm - toy.neck_diameter_mm) / 2 - self.error_mm
        yield margin("slot", mm, "the slot around each neck", "tool", "slot_width")
        mm = min((toy.diameter_mm(1) - tool.slot_width_mm) / 2, tool.tine_reach_mm / 2)
        subject = "disk 1's plate on the tines"
        yield margin("plate", mm - _LEAST_SEAT_MM, subject, "toy", "disk_diameters")
        mm = tool.shank_length_mm - layout.stack_radius_mm
        yield margin("shank", mm, f"the upright behind disk {toy.disks}", "tool", "shank_length")
        for key, most, unit in limits_exceeded(self.rig):
            subject = f"at more than {most:g} {unit} a disk can slide off the fork"
            yield Margin("slide", -1.0, subject, ("arm", key))

    def _row(self) -> Margin:
        """Only in a row along x does straight back lead away from every stack."""
        pegs = self.rig.pegs
        front, *_, back = sorted(pegs, key=lambda name: pegs[name].y)
        aslant_mm = pegs[back].y - pegs[front].y
        subject = f"the fork's row along x, with peg {back} {aslant_mm:.1f} mm behind peg {front}"
        return Margin("row", self.rig.tool.tine_reach_mm / 2 - aslant_mm, subject, ("pegs", back))

    def carriage_passes(self) -> bool:
        """Tells whether no margin of the carriage fails, without measuring them."""
        parts = self.layout.carriage
        return not parts or Room(self.layout, parts=parts).keeps(
            self._lowest_tips(), self.error_mm - 1e-6
        )

    def of_carriage(self) -> Iterator[Margin]:
        layout = self.layout
        for name, part in zip(("print head", "X beam"), layout.carriage, strict=False):
            mm = Room(layout, parts=[part]).gap_mm(self._lowest_tips()) - self.error_mm
            subject = f"the {name} beside the toy, with the tool at the lowest disk"
            yield Margin("carriage", mm, subject, ("arm", "carriage"))

    def _lowest_tips(self) -> Iterator[Xyz]:
        """Gives the lowest places of the tool: at the pegs, and along the ways between them."""
        layout, pegs = self.layout, self.rig.pegs
        low_z = min(map(self._lowest_z, pegs))
        backs_mm = {0.0, layout.standoff_mm}
        ends = [layout.column(peg, 0.0, low_z, back) for peg in pegs for back in backs_mm]
        return chain(ends, *(along(way, _STEP_MM) for way in combinations(ends, 2)))

    def _bed(self) -> Iterator[Margin]:
        """The nozzle's travel is taken for the bed. A tool on a holder reaches beyond its edge."""
        rig = self.rig
        if not (rig.is_printer and rig.carriage):
            return
        for name, peg in rig.pegs.items():
            on_bed = peg.x + rig.carriage.tool_at.x, peg.y + rig.carriage.tool_at.y
            mm = self.layout.mechanism.reach_margin_mm((*on_bed, self._lowest_z(name)))
            if (
                mm
                < 0
                <= self.layout.mechanism.reach_margin_mm((peg.x, peg.y, self._lowest_z(name)))
            ):
                yield Margin("reach", mm, f"the bed under peg {name}", ("pegs", name))

    def _gaps(self) -> Iterator[Margin]:
        toy, layout, pegs = self.rig.toy, self.layout, self.rig.pegs
        largest = toy.disks
        if largest > 1:
            beside, beside_mm = f"disk {largest - 1}", toy.diameter_mm(largest - 1) / 2
        else:
            beside, beside_mm = "the next peg", (toy.peg_diameter_mm or 0) / 2
        for first, last in combinations(pegs, 2):
            apart_mm = min(
                math.dist(layout.axis(pegs[first], z), layout.axis(pegs[last], z))
                for z in (pegs[first].z, layout.safe_z)
            )
            # A peg that stands higher is on a plinth, taken to be as wide as the largest disk.
            level = abs(pegs[first].z - pegs[last].z) < _LEVEL_MM
            needed_mm = layout.stack_radius_mm + (beside_mm if level else layout.stack_radius_mm)
            mm = apart_mm - needed_mm - self._error_mm[first] - self._error_mm[last]
            subject = f"disk {largest} beside {beside} on pegs {first} and {last}"
            yield Margin("gap", mm, subject, ("pegs", last))
        if self.rig.tool.type == "fork":
            yield self._row()
        if not self.rig.tool.holds_by_top:
            tool = "open jaws" if self.rig.tool.type == "jaws" else "fork"
            for peg, other in permutations(pegs, 2):
                mm = self._jaw_gap_mm(peg, other) - self._error_mm[peg]
                subject = f"the {tool} at peg {peg} beside disk {largest} on peg {other}"
                yield Margin("gap", mm, subject, ("pegs", peg))

    def _jaw_gap_mm(self, peg: str, other: str) -> float:
        toy, layout, neighbour = self.rig.toy, self.layout, self.rig.pegs[other]
        low_z, gap_mm = self._lowest_z(peg), math.inf
        bodies = [
            (layout.stack_radius_mm, layout.tower_mm),
            ((toy.peg_diameter_mm or 0) / 2, toy.peg_height_mm),
        ]
        for back_mm in {layout.standoff_mm * step / 4 for step in range(5)}:
            tip = layout.column(peg, 0.0, low_z, back_mm)
            for part in layout.parts:
                dx, dy = turned(part.x, part.y, layout.tool_angle_rad(tip))
                apart_mm = part.apart_mm((tip[0] + dx, tip[1] + dy), (neighbour.x, neighbour.y))
                for radius_mm, height_mm in bodies:
                    over_mm = low_z + part.bottom_mm - neighbour.z - height_mm
                    gap_mm = min(gap_mm, max(apart_mm - radius_mm, over_mm))
        return gap_mm

    def _clearance(self) -> Margin:
        mm = self.rig.motion.clearance_mm - self.error_mm
        subject = f"the clearance against the arm's {self.error_mm:.2f} mm of error"
        return Margin("clearance", mm, subject, ("motion", "clearance"))

    def _lift(self) -> Iterator[Margin]:
        """A printer that has lost its pose may be anywhere, and sweeps its bed at this height."""
        lift_mm: float | None = getattr(self.rig.arm, "homing_lift_mm", None)
        if self.rig.arm.home and lift_mm is not None:
            top_z = self.layout.top_z
            subject = f"the {lift_mm:g} mm lift before homing against the toy's top at z {top_z:g}"
            mm = lift_mm - top_z - self.homing_drop_mm - self.error_mm
            yield Margin("lift", mm, subject, ("arm", "homing_lift"))

    @property
    def homing_drop_mm(self) -> float:
        """How far anything hangs below the tool's tip as the arm homes."""
        return max(self.layout.below_tip_mm, self._kept_disk_mm)

    @property
    def _kept_disk_mm(self) -> float:
        """A disk stays on a fork through a reset, and so through the homing that follows."""
        return 0.0 if self.rig.tool.is_switched else self.layout.drop_mm(1)

    def _hang(self) -> Iterator[Margin]:
        """A printer homes Z by bringing its nozzle down to the bed."""
        arm, carriage = self.rig.arm, self.rig.carriage
        if carriage and arm.home and self.rig.is_printer and not arm.homing_is_clear:
            what = "the tool" if self.rig.tool.is_switched else "a disk on the fork"
            mm = carriage.tool_at.z - self._kept_disk_mm
            if mm < 0:
                yield Margin("hang", mm, f"{what} above the bed as Z homes", ("arm", "carriage"))

    def _homing(self) -> Iterator[Margin]:
        if not self.rig.arm.homing_is_clear and (margin := self._nearest_in_homing()):
            yield margin

    def _nearest_in_homing(self) -> Margin | None:
        if not self.homing:
            return None
        room, pegs = Room(self.layout), self.rig.pegs
        mm, where = math.inf, self.homing[0]
        for tip in self.homing:
            if (gap_mm := room.gap_mm([tip], mm)) < mm:
                mm, where = gap_mm, tip
        peg = min(pegs, key=lambda name: math.dist(where[:2], (pegs[name].x, pegs[name].y)))
        what = "tool or the carriage" if self.layout.carriage else "tool"
        subject = (
            f"the {what} beside peg {peg} as the arm starts, homes or parks ({describe(where)})"
        )
        return Margin("homing", mm, subject, ("pegs", peg))
