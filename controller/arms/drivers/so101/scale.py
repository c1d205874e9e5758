"""The servos' steps as the arm's degrees and millimetres."""

import math
from collections.abc import Sequence
from functools import lru_cache
from operator import sub

from controller.arms.drivers.so101 import kinematics
from controller.arms.drivers.so101.calibration import RECALIBRATE, motor, ranges_deg
from controller.arms.drivers.so101.kinematics import STEP_DEG, Kinematics, Load
from controller.arms.drivers.so101.servos import JAW, Servos
from controller.errors import DeviceError
from controller.motion.geometry import Xyz
from controller.motion.trajectory import Joints

Place = Sequence[float]
"""Of the five joints, in steps."""

_CACHED_PLACES = 4096
# The moving finger meets a block at a slant, so its tip stays up to so much wider than the block.
_SLANT_MM = 6.0


class Scale:
    def __init__(self, servos: Servos) -> None:
        self._servos = servos
        self._zeros: list[float] = []
        self.ranges_deg: list[tuple[float, float]] = []
        # A game goes through the same places again and again.
        self.steps = lru_cache(_CACHED_PLACES)(self._steps)
        self.meant_gap_mm: float | None = None
        """What the jaws were last set to."""

    def take_calibration(self, trims_deg: Sequence[float]) -> None:
        pairs = zip(self._servos.sweeps, trims_deg, strict=False)
        self._zeros = [(low + high) / 2 + trim / STEP_DEG for (_, low, high), trim in pairs]
        self.ranges_deg = ranges_deg(self._servos.sweeps, trims_deg)
        self.steps.cache_clear()

    # The last reading.

    def joints_deg(self) -> Joints:
        return self.degrees(self._servos.positions())

    def gap_mm(self, aimed_at: bool = False) -> float:
        jaw = self._servos.readings[JAW]
        steps = (jaw.goal if aimed_at else jaw.position) - self._servos.sweeps[JAW].range_min
        return kinematics.gap_mm(steps * STEP_DEG)

    def kinematics(self) -> Kinematics:
        """For the gap that was meant, unless the finger is elsewhere."""
        gap_mm, meant_mm = self.gap_mm(), self.meant_gap_mm
        if meant_mm is not None and abs(gap_mm - meant_mm) <= _SLANT_MM:
            return kinematics.kinematics(meant_mm)
        return kinematics.kinematics(round(2 * gap_mm) / 2)

    def tip(self) -> Xyz:
        return self.tip_at(self._servos.positions())

    def tip_at(self, place: Place) -> Xyz:
        return self.kinematics().forward(self.degrees(place))

    def miss_mm(self, wanted: Place) -> float:
        return math.dist(self.tip(), self.tip_at(wanted))

    # Either way.

    def degrees(self, steps: Place) -> Joints:
        return tuple([turn * STEP_DEG for turn in map(sub, steps, self._zeros)])

    def clamped(self, joints_deg: Joints) -> Joints:
        limits = zip(joints_deg, self.ranges_deg, strict=True)
        return tuple([min(max(angle, low), high) for angle, (low, high) in limits])

    def loads(self, place: Place) -> list[Load]:
        return kinematics.loads(self.degrees(place))

    def _steps(self, joints_deg: Joints) -> tuple[int, ...]:
        """A servo would clamp a goal without a word."""
        for index, (low, high) in enumerate(self.ranges_deg):
            if not low - STEP_DEG / 2 <= joints_deg[index] <= high + STEP_DEG / 2:
                raise DeviceError(
                    f"the path needs {motor(index)} at {joints_deg[index]:.0f} degrees, beyond its "
                    "calibrated range",
                    remedy=f"move the toy, or {RECALIBRATE}",
                    code="out-of-reach",
                )
        pairs = zip(joints_deg, self._zeros, strict=True)
        return tuple([round(zero + angle / STEP_DEG) for angle, zero in pairs])

    def jaw_steps(self, gap_mm: float) -> int:
        _, closed, widest = self._servos.sweeps[JAW]
        return min(closed + round(kinematics.jaw_deg(max(gap_mm, 0.0)) / STEP_DEG), widest)
