"""Moves the five joints and the jaw, by sending goals twenty times a second.

A joint is *wanted* at a place, and its servo gets a *goal* that leads that place by the sag. A
position is therefore never sent back as a goal: the arm would sink by its sag each time.

The wanted places all lie on the path, and the arm follows them about a tenth of a second later.
Nothing makes up for that lag, which is the same in every joint. So the arm has little to overshoot
with, and if the goals stop coming it stops on its path.

Rest is judged from positions alone, since no source says when a servo's Moving flag drops.
"""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from controller.arms.drivers.so101.kinematics import JOINT_SPEED_DEG_S, STEP_DEG
from controller.arms.drivers.so101.sag import Sag
from controller.arms.drivers.so101.scale import Place, Scale
from controller.arms.drivers.so101.servos import JAW, Servos
from controller.arms.link.base import Link
from controller.errors import LineError
from controller.motion.geometry import Xyz, nearest
from controller.motion.trajectory import Joints, SetPoint

_TICK_S, _LONGEST_TICK_S = 0.05, 0.1
# How late the arm is to follow. Much less than its own lag would put goals beyond the path's end.
_LEAST_DELAY_S, _DELAY_SHARE = 0.08, 0.9
_TOP_STEPS_S = JOINT_SPEED_DEG_S / STEP_DEG
_LEAST_STEPS_S = 200
# A servo ramps its speed up and down, so it needs a little more than the average to be in time.
_HURRY, _CATCH_UP_S = 1.25, 0.12
# The arm may be this much later than its lag explains, and beside the path by so long a travel.
_LATE_S, _ASIDE_S = 0.08, 0.015
_MM_A_STEP = 0.3
# A shorter move is all starting and stopping. Learning from it would shift the goals of a grip.
_TEACHING_MOVE_S = 0.3

_POLL_S, _STILL_S, _SETTLING_S = 0.025, 0.045, 3.0
# An encoder that stands may flicker. So the longer the wait, the more steps pass for rest.
_FLICKER_STEPS, _FLICKER_STEP_S = 3, 0.12
_STILL_STEPS = 1
_TURNING_STEPS_S = 30.0

_ARRIVED_MM = 1.5
_CORRECTIONS, _CORRECTION_SHARE = 3, 0.6
_SLACK_STEPS, _SLACKENING_S = 20, 0.1
_JOINTS = range(JAW)
_STAY = (0,) * JAW


class _Reading(NamedTuple):
    time_s: float
    positions: Place
    set_points: Place
    """Where the servos were pulling to: the goals of the exchange before."""


class Drive:
    def __init__(self, link: Link, servos: Servos, scale: Scale, accuracy_mm: float) -> None:
        self._link = link
        self._servos = servos
        self._scale = scale
        self._accuracy_mm = max(accuracy_mm, _ARRIVED_MM)
        self._sag = Sag([0.0] * (JAW + 1))
        self._wanted: Place | None = None
        """None unless the arm is at rest where this program sent it."""
        self._ways = list(_STAY)
        """Which way each joint is being pushed."""
        self._readings: deque[_Reading] = deque(maxlen=3)
        """The latest, a tick apart."""

    def start_afresh(self) -> None:
        self._sag = Sag(self._servos.stiffnesses_nm_rad())
        self._wanted = None

    def _take_over(self) -> None:
        """The arm stands with its torque on, perhaps as another program left it."""
        here = self._servos.positions()
        leads = [goal - at for goal, at in zip(self._servos.goals(), here, strict=True)]
        self._sag.found_standing(self._scale.loads(here), leads)

    # From wanted places to goals.

    def _goals(self, wanted: Place, ways: Sequence[int], extras: Place = _STAY) -> list[int]:
        loads, lead = self._scale.loads(wanted), self._sag.lead
        rows = zip(wanted, loads, ways, extras, self._servos.sweeps, strict=False)
        return [
            min(max(round(at + lead(joint, load, way) + extra), low), high)
            for joint, (at, load, way, extra, (_, low, high)) in enumerate(rows)
        ]

    def staying_goals(self) -> list[int]:
        """Return the goals that carry the arm's weight where it was last read."""
        return self._goals(self._servos.positions(), _STAY)

    def _lag_s(self) -> float:
        return max(map(self._sag.lag_s, _JOINTS))

    def _set_out(self) -> Place:
        """Return the place that a motion starts from."""
        self._readings.clear()
        wanted, self._wanted = self._wanted, None
        if wanted:
            return wanted
        self._ways = list(_STAY)
        return self._servos.positions()

    def _head_for(self, start: Place, end: Place) -> None:
        for joint, (a, b) in enumerate(zip(start, end, strict=True)):
            if abs(b - a) > _STILL_STEPS:
                self._ways[joint] = 1 if b > a else -1

    def _send(self, goals: Sequence[int], seconds: float, wanted: Place | None = None) -> None:
        """The servos' set-points all take about so long to get there.

        Joints that are far from the `wanted` place go faster, each by its own distance. At one
        speed they would arrive one by one, and swing the tool aside.
        """
        here = self._servos.positions()
        rows = zip(self._servos.goals(), goals, here, wanted or here, strict=True)
        speeds = [
            max(_HURRY * abs(new - old) / seconds, abs(to - at) / _CATCH_UP_S, _LEAST_STEPS_S)
            for old, new, at, to in rows
        ]
        self._servos.send(goals, speeds)

    def _learn(self, reading: _Reading) -> None:
        self._readings.append(reading)
        if len(self._readings) < 3:
            return
        first, middle, last = self._readings
        early_s, late_s = middle.time_s - first.time_s, last.time_s - middle.time_s
        if max(early_s, late_s) > _LONGEST_TICK_S:
            return
        loads = self._scale.loads(middle.positions)
        for joint, at in enumerate(middle.positions):
            early = (at - first.positions[joint]) / early_s
            late = (last.positions[joint] - at) / late_s
            if min(early, late) > _TURNING_STEPS_S or max(early, late) < -_TURNING_STEPS_S:
                self._sag.saw_turning(
                    joint,
                    loads[joint],
                    middle.set_points[joint] - at,
                    (early + late) / 2,
                    2 * (late - early) / (early_s + late_s),
                )

    # Motion.

    def stiffen(self) -> None:
        if not self._servos.stiff:
            self._wanted = None
            self._servos.look()
            self._servos.stiffen(self.staying_goals())
            self._settle()

    def follow(
        self,
        set_points: Sequence[SetPoint],
        watch: Callable[[], None],
        carrying: bool,
        roughly: bool,
    ) -> None:
        """Returns at rest. `watch` is called after each reading.

        `roughly` is for a way with plenty of room, and lets the arm stray twice as far.
        """
        ends = [self._scale.steps(joints) for _, joints in set_points]
        places, self._sag.carrying = [self._set_out(), *ends], carrying
        times_s = [0.0, *accumulate(seconds for seconds, _ in set_points)]

        turns = [[(a, b - a) for a, b in zip(*leg, strict=True)] for leg in pairwise(places)]

        def place_at(time_s: float) -> Place:
            if not 0 < (index := bisect_left(times_s, time_s)) < len(times_s):
                return places[-1 if index else 0]
            share = (time_s - times_s[index - 1]) / (times_s[index] - times_s[index - 1])
            return [at + turn * share for at, turn in turns[index - 1]]

        done_s, aside_mm = 0.0, self._accuracy_mm * (2 if roughly else 1)
        while done_s < times_s[-1]:
            done_s = self._stream(place_at, done_s, times_s[-1], aside_mm, watch)
            miss_mm = self._arrive(
                place_at(done_s), (carrying or roughly) and done_s >= times_s[-1]
            )
            if done_s < times_s[-1] and miss_mm > self._accuracy_mm + aside_mm:
                raise LineError(f"the arm stays {miss_mm:.0f} mm from its path")
        self._wanted = places[-1]

    def _stream(
        self,
        place_at: Callable[[float], Place],
        from_s: float,
        until_s: float,
        aside_mm: float,
        watch: Callable[[], None],
    ) -> float:
        """Go on from rest until the end, or until the arm strays. Returns the time on the path."""
        link, servos, scale = self._link, self._servos, self._scale
        delay_s = max(_LEAST_DELAY_S, _DELAY_SHARE * self._lag_s())
        shapers = [self._sag.shaper(joint, delay_s) for joint in _JOINTS]
        path_s, tick_s = from_s, _TICK_S
        trail = [(from_s, scale.tip()), (from_s, scale.tip_at(place_at(from_s)))]
        self._readings.clear()
        while True:
            sent_s, set_points = link.now(), servos.goals()
            path_s += tick_s
            places = [place_at(max(path_s - n * delay_s, from_s)) for n in range(3)]
            ahead, wanted, behind = places
            rows = zip(shapers, ahead, wanted, behind, strict=True)
            shaping = [first * (a - w) + last * (b - w) for (first, last), a, w, b in rows]
            self._head_for(behind, ahead)
            goals = self._goals(wanted, self._ways, shaping)
            if path_s > until_s + delay_s:
                # After one last step a joint would creep on, too slowly for its encoder to show.
                pairs = zip(set_points, goals, strict=True)
                goals = [old if abs(new - old) <= _STILL_STEPS else new for old, new in pairs]
            self._send(goals, tick_s, wanted)
            watch()
            if until_s - from_s >= _TEACHING_MOVE_S:
                self._learn(_Reading(sent_s, servos.positions(), set_points))
            if path_s >= until_s + 2 * delay_s:
                return path_s
            trail.append((path_s, scale.tip_at(wanted)))
            while trail[1][0] < path_s - tick_s - _LATE_S:
                del trail[0]
            travel_mm = math.dist(ahead, behind) * _MM_A_STEP * _ASIDE_S / (2 * delay_s)
            if path_s < until_s and not self._keeps_to(trail, aside_mm + travel_mm):
                self._send(self._goals(ahead, self._ways), tick_s, ahead)
                self._settle(tick_s + self._lag_s())
                return path_s
            # On a slow line the goals come less often, and lie farther apart.
            taken_s = link.now() - sent_s
            link.sleep(tick_s - taken_s)
            tick_s = min(max(taken_s, _TICK_S), _LONGEST_TICK_S)

    def _keeps_to(self, trail: Sequence[tuple[float, Xyz]], near_mm: float) -> bool:
        tip, legs = self._scale.tip(), pairwise(trail)
        return any(math.dist(tip, nearest(tip, a, b)) <= near_mm for (_, a), (_, b) in legs)

    def _arrive(self, wanted: Place, leaning: bool) -> float:
        """Wait for rest, and correct a miss. Returns the miss that is left, in mm.

        A correction takes back only a share of the miss, so that it cannot hunt. An arm that may
        be `leaning` on a block's seat, or on its own stops, is left a little off its place.
        """
        servos, scale = self._servos, self._scale
        self._settle()
        first_goals, extras = servos.goals(), [0.0] * JAW
        tries, near_mm = (1, self._accuracy_mm) if leaning else (_CORRECTIONS, _ARRIVED_MM)
        for _ in range(tries):
            if scale.miss_mm(wanted) <= near_mm:
                break
            for joint, (at, to) in enumerate(zip(servos.positions(), wanted, strict=True)):
                if abs(to - at) > _STILL_STEPS:
                    way = 1 if to > at else -1
                    # If the joint is to turn back, friction's share of the lead does the work.
                    if way == self._ways[joint]:
                        extra = extras[joint] + _CORRECTION_SHARE * (to - at)
                        most = self._sag.pressing_steps(joint)
                        extras[joint] = min(max(extra, -most), most)
                    self._ways[joint] = way
            self._send(self._goals(wanted, self._ways, extras), _TICK_S)
            self._settle(_TICK_S + self._lag_s())
        if (miss_mm := scale.miss_mm(wanted)) > 2 * self._accuracy_mm:
            # Something is in the way. Do not press on it.
            self._send(first_goals, _TICK_S)
            self._settle(_TICK_S)
        return miss_mm

    # The jaws. A servo's torque limit also caps its speed, so it is low only for the squeeze.

    def close_jaws(
        self, joints_deg: Joints | None, gap_mm: float, squeeze_mm: float, seconds: float
    ) -> None:
        """The joints arrive as the gap does, and the finger then presses on by `squeeze_mm`."""
        servos, due_s = self._servos, self._link.now() + seconds
        # If the servos are late, they must go on in step.
        *speeds, jaw_speed = self._shift(joints_deg, gap_mm, seconds)
        goals = [*servos.goals(), self._scale.jaw_steps(gap_mm - squeeze_mm)]
        servos.send(goals, [*speeds, max(jaw_speed, _LEAST_STEPS_S)], squeezing=True)
        self._steady(max(due_s, self._link.now() + _TICK_S + _STILL_S))

    def open_jaws(self, joints_deg: Joints | None, gap_mm: float, seconds: float) -> None:
        """The squeeze goes first, or the arm would drag the block with it."""
        link, servos, jaw = self._link, self._servos, self._servos.readings[JAW]
        due_s, self._sag.carrying = link.now() + seconds, False
        if jaw.pushes and jaw.goal < jaw.position:
            goal, slack_s = jaw.position + _SLACK_STEPS, link.now() + _SLACKENING_S
            servos.send([*servos.goals(), goal], [*[_LEAST_STEPS_S] * JAW, _TOP_STEPS_S], False)
            link.sleep(slack_s - link.now())
        self._shift(joints_deg, gap_mm, seconds)
        self._steady(due_s)

    def _steady(self, due_s: float) -> None:
        """Come to rest after a shift, and no sooner than this."""
        self._link.sleep(due_s - _STILL_S - self._link.now())
        self._servos.look()
        if self._wanted:
            self._arrive(self._wanted, leaning=True)
        else:
            self._settle()

    def _shift(self, joints_deg: Joints | None, gap_mm: float, seconds: float) -> list[float]:
        """Send all six a single goal, which they reach together whatever becomes of the host.

        Returns their speeds, once they should be there.
        """
        link, servos, scale = self._link, self._servos, self._scale
        finger, touch = servos.readings[JAW].position, scale.jaw_steps(gap_mm)
        touch += round(math.copysign(self._sag.friction_steps(JAW), touch - finger))
        touch = min(max(touch, scale.jaw_steps(0.0)), servos.sweeps[JAW].range_max)
        goals, wanted = servos.goals(), scale.steps(joints_deg) if joints_deg else None
        if wanted:
            self._head_for(self._set_out(), wanted)
            goals = self._goals(wanted, self._ways)
        turns = [abs(b - a) for a, b in zip(servos.goals(), goals, strict=True)]
        turns.append(abs(touch - finger))
        # The other half is for the lag, the squeeze, and for the arm to steady.
        travel_s = max(seconds / 2, max(turns) / _TOP_STEPS_S, _TICK_S)
        due_s, scale.meant_gap_mm = link.now() + travel_s + self._lag_s(), gap_mm
        speeds = [turn / travel_s or _LEAST_STEPS_S for turn in turns]
        servos.send([*goals, touch], speeds, squeezing=False)
        link.sleep(due_s - link.now())
        self._wanted = wanted
        return speeds

    def halt(self) -> None:
        """Our own last goals are on the path, so the arm is left to reach them."""
        servos, self._wanted = self._servos, None
        servos.look()
        if all(reading.torque for reading in servos.readings):
            if self._rests_within(_SETTLING_S if servos.marked else 2 * _STILL_S):
                # It may have had its goals only a moment ago, and have yet to start.
                self._settle(self._lag_s())
                self._take_over()
                self._ease_off()
                return
            # Another program has sent it somewhere.
            servos.send(self.staying_goals(), [_LEAST_STEPS_S] * JAW)
        self._settle()

    def _ease_off(self) -> None:
        """Stop pushing on whatever holds a joint. Goals that only carry weight stay as they are."""
        sag, goals, eased = self._sag, self._servos.goals(), self.staying_goals()
        for joint, goal in enumerate(goals):
            if abs(goal - eased[joint]) <= sag.friction_steps(joint) + sag.pressing_steps(joint):
                eased[joint] = goal
        if eased != goals:
            self._send(eased, _TICK_S)
            self._settle(_TICK_S + self._lag_s())

    def _settle(self, after_s: float = 0.0) -> None:
        """`after_s` keeps an arm that has yet to start from passing for one that has stopped."""
        if after_s:
            self._link.sleep(after_s)
            self._servos.look()
        if not self._rests_within(_SETTLING_S):
            raise LineError("the arm does not come to rest")

    def _rests_within(self, seconds: float) -> bool:
        """Counts from the last reading. A joint without torque is not waited for."""
        link, servos = self._link, self._servos
        began_s = since_s = asked_s = link.now()
        stood = servos.readings
        while any(r.torque for r in stood) and link.now() - since_s < _STILL_S:
            if since_s - began_s > seconds:
                return False
            link.sleep(asked_s + _POLL_S - link.now())
            asked_s = link.now()
            most = min((asked_s - began_s) // _FLICKER_STEP_S, _FLICKER_STEPS)
            pairs = zip(stood, servos.look(), strict=True)
            if any(new.torque and abs(new.position - old.position) > most for old, new in pairs):
                since_s, stood = link.now(), servos.readings
        return True
