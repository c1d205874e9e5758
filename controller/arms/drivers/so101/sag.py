"""How far each servo's goal must lead the place where its joint is wanted. In encoder steps.

A servo pushes in proportion to how far it is from its goal. So a joint's lead is its servo's give
times the torque that it needs: for the arm's weight, a load on the wrist, a block, friction, speed,
acceleration, and a steady pull such as a cable's. A Kalman filter fits those torques to the
readings, so no figure comes from the owner. All but the pulls are shared by the joints.

Only a joint that turns is learnt from. One at rest may be anywhere within what friction holds, or
may lean on something.
"""

import cmath
import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from controller.arms.drivers.so101.kinematics import STEP_DEG, Load

_STEPS_A_RAD = math.degrees(1) / STEP_DEG
_SOFTEST_NM_RAD = 3.0
# A reading's error: its own steps, the time at which it was taken, and at speed the ramps of the
# servo's set-point, which we cannot read.
_NOISE_STEPS, _NOISE_S, _RAMP_STEPS_S2 = 1.5, 0.003, 25_000.0
_OUTLIER_SIGMAS = 2.5
# With each reading, this share of the first doubt comes back, so that the fit can follow a change.
_FORGETTING = 3e-5
_PRESSING_NM, _PRESSING_STEPS = 0.15, 4.0


class _Factor(NamedTuple):
    guess: float
    doubt: float
    least: float
    most: float


# Rhoban's bam measured the friction, damping and inertia on one STS3215.
_WEIGHT, _WRIST, _BLOCK, _FRICTION, _DAMPING, _INERTIA, _PULLS = range(7)
_FACTORS = (
    _Factor(1.0, 0.05, 0.0, 10.0),  # times the makers' masses
    _Factor(0.015, 0.03, -0.1, 1.0),  # kg
    _Factor(0.01, 0.01, 0.0, 0.5),  # kg
    _Factor(0.052, 0.02, 0.0, 1.0),  # N·m
    _Factor(0.62, 0.15, 0.1, 6.0),  # N·m·s/rad
    _Factor(0.033, 0.004, 0.003, 0.3),  # kg·m²
    *[_Factor(0.0, 0.015, -0.3, 0.3)] * 5,  # N·m
)
# If the servos are softer than they were taken to be, all those seem larger together.
_STIFFNESS_DOUBT, _GIVE_DOUBT = 0.2, 15.0


class Sag:
    def __init__(self, stiffnesses_nm_rad: Sequence[float]) -> None:
        """Takes a guess at the stiffness of each servo."""
        self._gives = [_STEPS_A_RAD / max(k, _SOFTEST_NM_RAD) for k in stiffnesses_nm_rad]
        self.factors = [factor.guess for factor in _FACTORS]
        self.carrying = False
        shared = (_STIFFNESS_DOUBT + _GIVE_DOUBT / self._gives[1]) ** 2
        self._covariance = [
            [shared * a.guess * b.guess + a.doubt**2 * (i == j) for j, b in enumerate(_FACTORS)]
            for i, a in enumerate(_FACTORS)
        ]
        self._only_guessed = True

    def lead(self, joint: int, load: Load, way: int) -> float:
        """Return the lead that stops a joint at its place, if it comes from this way (1 or -1).

        A way of 0 asks the joint only to stay, in the middle of what friction holds.
        """
        factors = self.factors
        kg = factors[_WRIST] + factors[_BLOCK] * self.carrying
        nm = factors[_PULLS + joint] + way * factors[_FRICTION]
        return self._gives[joint] * (nm - factors[_WEIGHT] * load.own_nm - kg * load.nm_per_kg)

    def friction_steps(self, joint: int) -> float:
        return self._gives[joint] * self.factors[_FRICTION]

    def pressing_steps(self, joint: int) -> float:
        """Return how much lead, beyond weight and friction, counts as pressing on something."""
        return self._gives[joint] * self.factors[_WEIGHT] * _PRESSING_NM + _PRESSING_STEPS

    def lag_s(self, joint: int) -> float:
        """Return how long a turning joint runs behind its goal."""
        return self._gives[joint] * self.factors[_DAMPING] / _STEPS_A_RAD

    def shaper(self, joint: int, apart_s: float) -> tuple[float, float]:
        """Return the weights of the places that lie `apart_s` ahead on a path and as far behind.

        The place between them has the rest of the weight. The weighted sum cancels the two poles
        of the servo's loop, so a joint that is sent there does not overshoot the path's end.
        """
        lag_s = self.lag_s(joint)
        inertia_s2 = self._gives[joint] * self.factors[_INERTIA] / _STEPS_A_RAD
        root = cmath.sqrt(lag_s * lag_s - 4 * inertia_s2)
        first, second = (cmath.exp(apart_s * (r - lag_s) / (2 * inertia_s2)) for r in (root, -root))
        whole = ((1 - first) * (1 - second)).real
        return 1 / whole, (first * second).real / whole

    def saw_turning(
        self, joint: int, load: Load, lead: float, steps_s: float, steps_s2: float
    ) -> None:
        motion = math.copysign(1.0, steps_s), steps_s / _STEPS_A_RAD, steps_s2 / _STEPS_A_RAD
        noise = _NOISE_STEPS + _NOISE_S * abs(steps_s) + steps_s * steps_s / (2 * _RAMP_STEPS_S2)
        self._fit(joint, load, lead, motion, noise)
        self._only_guessed = False

    def found_standing(self, loads: Sequence[Load], leads: Sequence[float]) -> None:
        """Mend the first guess by how another program left the arm, unless friction explains it."""
        rows = list(enumerate(zip(loads, leads, strict=True)))
        if self._only_guessed and any(
            abs(lead - self.lead(joint, load, 0)) > self.friction_steps(joint) + 2 * _NOISE_STEPS
            for joint, (load, lead) in rows
        ):
            for joint, (load, lead) in rows:
                self._fit(joint, load, lead, (0.0, 0.0, 0.0), self.friction_steps(joint))
            self._only_guessed = False

    def _fit(
        self, joint: int, load: Load, lead: float, motion: Sequence[float], noise_steps: float
    ) -> None:
        give, factors = self._gives[joint], self.factors
        a, b, (d, e, f), own = -load.own_nm, -load.nm_per_kg, motion, _PULLS + joint
        c = b * self.carrying
        # This runs a hundred times for each second of motion, so the sum is written out.
        *spreads, expected = [
            r[0] * a + r[1] * b + r[2] * c + r[3] * d + r[4] * e + r[5] * f + r[own]
            for r in (*self._covariance, factors)
        ]
        surprise = lead / give - expected
        variance = sum(map(mul, spreads, (a, b, c, d, e, f))) + spreads[own]
        variance += (noise_steps / give) ** 2
        if not self._only_guessed:
            # A hand on the arm, or a late reading, must not undo all that was learnt.
            variance = max(variance, (surprise / _OUTLIER_SIGMAS) ** 2)
        columns = tuple(enumerate(spreads))
        for index, (_, doubt, least, most) in enumerate(_FACTORS):
            share, row = spreads[index] / variance, self._covariance[index]
            for column, spread in columns:
                row[column] -= share * spread
            row[index] += _FORGETTING * doubt * doubt
            factor = factors[index] + share * surprise
            factors[index] = least if factor < least else most if factor > most else factor
