"""The SO-101's geometry in closed form, from so101_new_calib.urdf (TheRobotStudio/SO-ARM100).

The origin is on the table under the pan axis, with x ahead. Only one finger moves, so the tool's
tip, which is half-way between the fingertips, depends on the gap between them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from controller.motion.geometry import Waypoint, Xyz, turned
from controller.motion.linkage import Links
from controller.motion.mechanism import Mechanism
from controller.motion.timing import Dynamics
from controller.motion.trajectory import Joints, SetPoint, joint_path_seconds, timed_joints

LIMITS_DEG = (110.0, 100.0, 96.83, 95.0, 157.2)
"""Each way from zero: shoulder_pan, shoulder_lift, elbow_flex, wrist_flex and wrist_roll."""
STEP_DEG = 360 / 4096
JOINT_SPEED_DEG_S = 120.0
"""A servo manages about 200 with no load on the usual 5 V supply."""
WIDEST_GAP_MM = 80.0
"""Any wider, and the moving fingertip has swung up more than a block is thick."""

READY_OUT_MM, READY_UP_MM = 175.0, 75.0
"""Nearly the highest that the fingers can be while they point down, so above any playable toy."""
FOLDED_DEG = (-97.0, 94.0, 55.0)
"""Lift, elbow and wrist_flex: leaning on the joints' stops, the fingertips just over the table."""

Ranges = Sequence[tuple[float, float]]
FULL_RANGES_DEG = tuple((-limit, limit) for limit in LIMITS_DEG)

# One step of the elbow. A finer path would only take more commands.
_SPEEDS_DEG_S = (JOINT_SPEED_DEG_S,) * len(LIMITS_DEG)
_BOW_MM = 0.4
_SHOULDER_OUT_MM, _SHOULDER_UP_MM = 30.3992, 116.6
_UPPER_MM, _UPPER_AT_ZERO_DEG = math.hypot(28.0, 112.57), math.degrees(math.atan2(112.57, 28.0))
_FORE_MM, _FORE_AT_ZERO_DEG = math.hypot(134.9, 5.2), math.degrees(math.atan2(5.2, 134.9))
_ROLL_IN_LINE_DEG = 2.7891
_ROLL_AXIS_LEFT_MM = -0.1778
# The fingertips are measured on the URDF's meshes: they end 6.3 mm beyond its tool frame.
_HAND_MM = 61.1 + 104.4
_FIXED_FINGER_OUT_MM, _FINGERS_LEFT_MM = -7.9, -0.218
_HINGE_MM, _FINGER_MM = 28.1, math.hypot(12.3, 82.0)
_CLOSED_RAD = math.asin(-_HINGE_MM / _FINGER_MM)
# From the URDF's masses: the torque of each link, with all that hangs on its end, when its centre
# of mass is level with its joint; and how far above level that centre is in the zero pose.
_UPPER_NM, _UPPER_MASS_DEG = 0.411, 77.9
_FORE_NM, _FORE_MASS_DEG = 0.336, 2.1
_HAND_NM, _HAND_MASS_DEG = 0.117, 1.7
_CAMERA_MM, _NM_PER_KG_MM = 100.0, 9.81e-3

SQUARE_POSE_DEG = (
    0.0,
    _UPPER_AT_ZERO_DEG - 90,
    _FORE_AT_ZERO_DEG - _UPPER_AT_ZERO_DEG + 90,
    90 - _FORE_AT_ZERO_DEG,
    _ROLL_IN_LINE_DEG,
)
"""Straight ahead, the upper arm plumb, the forearm level, and the fingers down and in line."""
SQUARE_LINKS = ((_UPPER_MM, 90.0), (_FORE_MM, 0.0), (_HAND_MM, -90.0))
"""In that pose: each link's length, and its angle above level."""


class Stance(NamedTuple):
    """The tool's tip in the plane that turns with the base, and how the hand lies in it."""

    pan_deg: float
    """Clockwise from +x, seen from above."""
    out_mm: float
    up_mm: float
    pitch_deg: float = 90.0
    """Of the fingers, below level."""
    roll_deg: float = _ROLL_IN_LINE_DEG

    @property
    def twist_deg(self) -> float:
        """How far the jaws are from closing in line with the arm."""
        return self.roll_deg - _ROLL_IN_LINE_DEG


def jaw_deg(gap_mm: float) -> float:
    """How far the moving finger is from closed."""
    return math.degrees(math.asin((gap_mm - _HINGE_MM) / _FINGER_MM) - _CLOSED_RAD)


def gap_mm(opened_deg: float) -> float:
    return _HINGE_MM + _FINGER_MM * math.sin(math.radians(opened_deg) + _CLOSED_RAD)


@dataclass(slots=True)
class Load:
    """Torques of gravity on one joint, towards greater angles."""

    own_nm: float
    """Of the arm's own weight."""
    nm_per_kg: float
    """Of anything that is fixed to the hand."""


_NO_LOAD = Load(0.0, 0.0)


def loads(joints: Joints) -> list[Load]:
    _, lift, elbow, flex, _ = joints
    result, own_nm, nm_per_kg = [_NO_LOAD], 0.0, 0.0
    for link_nm, mass_deg, length_mm, link_deg, turned_deg in (
        (_HAND_NM, _HAND_MASS_DEG, _CAMERA_MM, 0.0, lift + elbow + flex),
        (_FORE_NM, _FORE_MASS_DEG, _FORE_MM, _FORE_AT_ZERO_DEG, lift + elbow),
        (_UPPER_NM, _UPPER_MASS_DEG, _UPPER_MM, _UPPER_AT_ZERO_DEG, lift),
    ):
        own_nm += link_nm * math.cos(math.radians(mass_deg - turned_deg))
        nm_per_kg += _NM_PER_KG_MM * length_mm * math.cos(math.radians(link_deg - turned_deg))
        result.append(Load(own_nm, nm_per_kg))
    return [_NO_LOAD, *reversed(result)]


@dataclass(frozen=True)
class Kinematics:
    gap_mm: float

    def _off_axis_mm(self, roll_deg: float) -> tuple[float, float]:
        """The tip from the roll axis: in the arm's plane, and to its left."""
        out_mm, left_mm = _FIXED_FINGER_OUT_MM + self.gap_mm / 2, _FINGERS_LEFT_MM
        if roll_deg != _ROLL_IN_LINE_DEG:
            out_mm, left_mm = turned(out_mm, left_mm, math.radians(roll_deg - _ROLL_IN_LINE_DEG))
        return out_mm, left_mm + _ROLL_AXIS_LEFT_MM

    def _tip_mm(self, joints: Joints) -> Xyz:
        """Out, left and up, in the frame that turns with the base."""
        _, lift, elbow, flex, roll = joints
        upper = math.radians(_UPPER_AT_ZERO_DEG - lift)
        fore = math.radians(_FORE_AT_ZERO_DEG - lift - elbow)
        off_mm, left_mm = self._off_axis_mm(roll)
        out_mm, up_mm = turned(_HAND_MM, off_mm, -math.radians(lift + elbow + flex))
        out_mm += _SHOULDER_OUT_MM + _UPPER_MM * math.cos(upper) + _FORE_MM * math.cos(fore)
        up_mm += _SHOULDER_UP_MM + _UPPER_MM * math.sin(upper) + _FORE_MM * math.sin(fore)
        return out_mm, left_mm, up_mm

    def stance(self, joints: Joints) -> Stance:
        pan, lift, elbow, flex, roll = joints
        out_mm, _, up_mm = self._tip_mm(joints)
        return Stance(pan, out_mm, up_mm, lift + elbow + flex, roll)

    def joints(self, stance: Stance) -> Joints:
        """Elbow up. Beyond the links' span, the angles that come nearest."""
        pan, out_mm, up_mm, pitch, roll = stance
        hand_out_mm, hand_up_mm = turned(_HAND_MM, self._off_axis_mm(roll)[0], -math.radians(pitch))
        out_mm -= _SHOULDER_OUT_MM + hand_out_mm
        up_mm -= _SHOULDER_UP_MM + hand_up_mm
        cosine = (out_mm**2 + up_mm**2 - _UPPER_MM**2 - _FORE_MM**2) / (2 * _UPPER_MM * _FORE_MM)
        bend = math.acos(min(max(cosine, -1.0), 1.0))
        raised = math.atan2(_FORE_MM * math.sin(bend), _UPPER_MM + _FORE_MM * math.cos(bend))
        # Measured from straight up, so that a wrist behind the shoulder meets no seam.
        lift = _UPPER_AT_ZERO_DEG - 90 + math.degrees(math.atan2(out_mm, up_mm) - raised)
        elbow = math.degrees(bend) - _UPPER_AT_ZERO_DEG + _FORE_AT_ZERO_DEG
        return pan, lift, elbow, pitch - lift - elbow, roll

    def forward(self, joints: Joints) -> Xyz:
        out_mm, left_mm, up_mm = self._tip_mm(joints)
        x, y = turned(out_mm, left_mm, -math.radians(joints[0]))
        return x, y, up_mm

    def upright(self, point: Xyz, twist_deg: float = 0.0) -> Stance:
        """Fingers down. Untwisted, they are in line with the arm, the fixed one nearer the base."""
        x, y, z = point
        roll_deg = _ROLL_IN_LINE_DEG + twist_deg
        left_mm = self._off_axis_mm(roll_deg)[1]
        out_mm = math.sqrt(max(x * x + y * y - left_mm * left_mm, 0.0))
        pan_deg = math.degrees(math.atan2(left_mm, out_mm) - math.atan2(y, x))
        return Stance(pan_deg, out_mm, z, roll_deg=roll_deg)

    def inverse(self, point: Xyz) -> Joints:
        return self.joints(self.upright(point))

    def set_points(
        self, start: Xyz, path: Sequence[Waypoint], dynamics: Dynamics
    ) -> tuple[SetPoint, ...]:
        return timed_joints(
            start, path, self.inverse, self.forward, _SPEEDS_DEG_S, dynamics, _BOW_MM
        )


@lru_cache(256)
def kinematics(gap_mm: float) -> Kinematics:
    """The same object for the same gap, so that trajectories are found in their cache."""
    return Kinematics(gap_mm)


def _upright_links(gap_mm: float, ranges_deg: Ranges) -> Links:
    pairs = zip(ranges_deg, LIMITS_DEG, strict=True)
    pan, lift, elbow, flex, _ = ((max(low, -most), min(high, most)) for (low, high), most in pairs)
    level_deg = _FORE_AT_ZERO_DEG - 90
    inner_deg = 180 - _UPPER_AT_ZERO_DEG + _FORE_AT_ZERO_DEG
    return Links(
        _UPPER_MM,
        _FORE_MM,
        outward_mm=_SHOULDER_OUT_MM + _FIXED_FINGER_OUT_MM + gap_mm / 2,
        upward_mm=_SHOULDER_UP_MM - _HAND_MM,
        base_deg=(-pan[1], -pan[0]),
        upper_deg=(_UPPER_AT_ZERO_DEG - lift[1], _UPPER_AT_ZERO_DEG - lift[0]),
        fore_deg=(level_deg + flex[0], level_deg + flex[1]),
        elbow_deg=(inner_deg - elbow[1], min(inner_deg - elbow[0], 180.0)),
    )


class So101(Mechanism):
    base = (0.0, 0.0)
    turns_tool = True
    may_cut_paths = False
    # The moving finger slants, and steps back 10 mm above its tip. Any less deep, its face presses
    # on a block's top edge, and wedges the block down and out. Here, the step bites the side.
    best_grip_depth_mm = 11.5

    def __init__(
        self, opening_mm: float, backlash_deg: float, ranges_deg: Ranges, dynamics: Dynamics
    ) -> None:
        super().__init__(dynamics)
        self._open = kinematics(opening_mm)
        self._open_and_closed = [_upright_links(mm, ranges_deg) for mm in (opening_mm, 0.0)]
        self._tightest = lru_cache(512)(super().tightest)
        self._play_rad = math.radians(backlash_deg + STEP_DEG) / 2

    def reach_margin_mm(self, point: Xyz) -> float:
        opened, closed = self._open_and_closed
        return min(opened.margin_mm(point), closed.margin_mm(point))

    def joint_places(self, tip: Xyz) -> list[Xyz]:
        return self._open_and_closed[0].joint_places(tip, _SHOULDER_OUT_MM, _SHOULDER_UP_MM)

    def tightest(self, points: Sequence[Xyz]) -> tuple[float, Xyz]:
        # A game asks about the same few ways again and again.
        return self._tightest(tuple(points))

    def error_mm(self, point: Xyz) -> float:
        """With the play of every joint lying the same way."""
        return self._play_rad * math.hypot(*self._levers_mm(point), point[0], point[1])

    def height_error_mm(self, point: Xyz) -> float:
        return self._play_rad * self._levers_mm(point)[0]

    def _levers_mm(self, point: Xyz) -> tuple[float, float]:
        """How far the tip is from wrist, elbow and shoulder, added up: outwards, and upwards."""
        links = self._open_and_closed[0]
        _, upper_deg, fore_deg = links.angles(point)
        out_mm, up_mm = links.outward_mm - _SHOULDER_OUT_MM, -_HAND_MM
        levers_out_mm, levers_up_mm = abs(out_mm), abs(up_mm)
        for length_mm, angle_deg in ((_FORE_MM, fore_deg), (_UPPER_MM, upper_deg)):
            out_mm += length_mm * math.cos(math.radians(angle_deg))
            up_mm += length_mm * math.sin(math.radians(angle_deg))
            levers_out_mm, levers_up_mm = levers_out_mm + abs(out_mm), levers_up_mm + abs(up_mm)
        return levers_out_mm, levers_up_mm

    def path_seconds(self, start: Xyz, path: Sequence[Waypoint]) -> float:
        seconds = joint_path_seconds(start, path, self._open.inverse, _SPEEDS_DEG_S, self.dynamics)
        return seconds and seconds + self.dynamics.path_s
