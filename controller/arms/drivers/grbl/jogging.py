"""Streaming a path as jogs, in such a way that it can be stopped cleanly.

A cancel empties the planner, but a line that is waiting for room there outlives it, and then cuts
straight across to its target. With a disk on a peg that is a jam. So no line is sent until room for
it is about to come, and a stop first waits that moment for the line's acknowledgement.

Grbl has no checksum, and obeys X-24 where X-240 was sent. So the tool is watched all the way, and
stopped as soon as it leaves its path.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, repeat

from controller.arms.drivers.grbl import protocol
from controller.arms.drivers.grbl.board import ANSWER_S, GrblBoard
from controller.arms.drivers.grbl.course import Course
from controller.arms.drivers.grbl.jog_path import as_jogs
from controller.arms.drivers.grbl.machine import Machine
from controller.arms.drivers.grbl.protocol import GrblReport
from controller.errors import DeviceError, LineError
from controller.motion.geometry import Waypoint, Xyz, describe, nearest
from controller.motion.timing import launch_seconds

_FREED_EARLY_S = 0.045
"""A block leaves the planner once it is cut into step segments, this long before its end."""
_BRIEF_WAIT_S = 0.025
_ACKNOWLEDGEMENT_GRACE_S = 0.06
_CANCEL_EVERY_S = 0.002
_STOPPING_S = 10.0
_LONGEST_WAIT_S = 0.5
_ROUNDING_MM = 0.001
_UNSEEN_MM = 0.6
"""How far a tool that starts from rest may stray between two looks."""


class JogRun:
    """One path, from its first line until the tool is at rest at its end."""

    def __init__(
        self,
        board: GrblBoard,
        machine: Machine,
        start: Xyz,
        path: Sequence[Waypoint],
        z_speed_mm_s: float,
    ) -> None:
        self._board, self._machine, self._z_speed_mm_s = board, machine, z_speed_mm_s
        x, y, z = (step_mm / 2 + _ROUNDING_MM for step_mm in machine.steps_mm)
        self._path = as_jogs(start, tuple(path), (x, y, z), machine.accelerations_mm_s2[2])
        self._points = [start, *(waypoint.point for waypoint in self._path)]
        self._course = Course(self._points, max(machine.steps_mm) / 2 + _ROUNDING_MM)
        self._sent = 0
        self._deadline_s = 0.0
        stray_s = math.sqrt(2 * _UNSEEN_MM / max(machine.accelerations_mm_s2))
        self._look_every_s = min(max(stray_s, _BRIEF_WAIT_S), _LONGEST_WAIT_S)

    def run(self) -> None:
        board, machine, points = self._board, self._machine, self._points
        if not self._path:
            return
        names_all, board.reached_target = not board.reached_target, False
        speed_x, speed_y, speed_z = machine.speeds_mm_s
        speeds = speed_x, speed_y, min(speed_z, self._z_speed_mm_s)
        ramp_s = max(v / a for v, a in zip(speeds, machine.accelerations_mm_s2, strict=True))
        seconds = list(map(_cruise_seconds, points, self._path, repeat(speeds)))
        self._deadline_s = board.link.now() + ANSWER_S + 4 * ramp_s
        lag_s = ANSWER_S
        for index, waypoint in enumerate(self._path):
            if (oldest := index - machine.planner_blocks) >= 0:
                self._await_room(points[oldest], points[oldest + 1], seconds[oldest])
            line = protocol.jog_line(points[index], waypoint, self._z_speed_mm_s, names_all)
            names_all = False
            sent_s = board.link.now()
            deadline_s = max(self._deadline_s, sent_s + ANSWER_S)
            # Only an answer that is later than the link's usual ones is a reason to look.
            board.queue(line, deadline_s, lag_s + self._look_every_s, self._look)
            self._sent, lag_s = index + 1, min(lag_s, board.link.now() - sent_s)
            # A late acknowledgement must leave time to ask where the tool is.
            self._deadline_s = max(self._deadline_s, board.link.now() + ANSWER_S)
            self._deadline_s += 3 * seconds[index] + ramp_s / 4
        self._await_arrival()
        board.reached_target = True

    def _await_room(self, start: Xyz, oldest: Xyz, seconds: float) -> None:
        """Waits until the oldest block in a full planner, which takes `seconds`, is nearly done."""
        if seconds <= _BRIEF_WAIT_S:
            return
        axis, step_mm = _busiest_axis(start, oldest)
        speed_mm_s = abs(step_mm) / seconds
        while (asked_s := self._board.link.now()) < self._deadline_s:
            if (at := self._under_way()) is None:
                return
            left_mm = (oldest[axis] - at[axis]) * math.copysign(1, step_mm)
            room_in_s = min(left_mm, abs(step_mm)) / speed_mm_s - _FREED_EARLY_S
            if room_in_s <= _BRIEF_WAIT_S:
                return
            self._listen(asked_s, room_in_s - _BRIEF_WAIT_S / 2)
        raise LineError(f"Grbl took too long on the way to {describe(oldest)}")

    def _await_arrival(self) -> None:
        """Jogs refuse `G4`, so the end is found by asking, no later than it could have come."""
        goal, machine = self._points[-1], self._machine
        speed_mm_s, acceleration_mm_s2 = max(machine.speeds_mm_s), max(machine.accelerations_mm_s2)
        while (asked_s := self._board.link.now()) < self._deadline_s:
            if (at := self._under_way()) is None:
                return
            left_mm = _longest_axis_mm(at, goal)
            self._listen(asked_s, launch_seconds(left_mm, speed_mm_s, acceleration_mm_s2))
        raise LineError(f"Grbl took too long on the way to {describe(goal)}")

    def _listen(self, since_s: float, seconds: float) -> None:
        """Waits `seconds` from `since_s`, or until the tool could have left its course."""
        straight_s = self._course.straight_mm / math.hypot(*self._machine.speeds_mm_s)
        seconds = min(seconds, max(self._look_every_s, straight_s), _LONGEST_WAIT_S)
        # Listening, not sleeping: a restart must be seen as it happens.
        self._board.drain(since_s + seconds - self._board.link.now())

    def _read(self) -> tuple[GrblReport, Xyz]:
        """Returns a report and its place. It cancels the jog if the tool has left its course."""
        board = self._board
        # A report may be damaged too, so it takes two to stop the tool.
        for _ in range(2):
            report = board.report()
            at = board.machine_position(report)
            if report.state != "Jog" or self._course.passes(at, board.rounding_mm(report)):
                return report, at
        board.link.write(protocol.CANCEL_JOG)
        family, hint = self._machine.family, self._limit_hint()
        raise LineError(f"{family} left its path at {describe(at)}, and was stopped{hint}")

    def _look(self) -> None:
        self._read()

    def _limit_hint(self) -> str:
        shortens = self._machine.may_shorten_jogs
        return " (a soft limit may have shortened the move)" if shortens else ""

    def _under_way(self) -> Xyz | None:
        """Returns where the tool is while it moves, and None once it rests at the last line sent.

        The board's hold button empties the queue too. The next line must not be sent after that.
        """
        machine, end = self._machine, self._points[self._sent]
        # A jog starts a moment after its `ok`, and a report may be damaged: so ask more than once.
        for _ in range(3):
            report, at = self._read()
            if report.state == "Jog":
                return at
            tolerance_mm = max(machine.steps_mm) + self._board.rounding_mm(report) + _ROUNDING_MM
            if report.state == "Idle" and _longest_axis_mm(at, end) <= tolerance_mm:
                return None
        stop = (
            f"{machine.family} stopped ({report.state}) at {describe(at)}, not at {describe(end)}"
        )
        stop += self._limit_hint()
        sent = self._points[: self._sent + 1]
        # Somebody may have stopped the arm on purpose, so it must not go on by itself.
        if report.state == "Idle" and _braked_on_the_way(at, sent, tolerance_mm):
            raise DeviceError(
                f"{stop}, as it does when its own hold button is pressed",
                remedy="let that go, then resume",
                code="stop-button",
            )
        raise LineError(stop)


# A game travels the same few paths again and again.
@lru_cache(4096)
def _cruise_seconds(start: Xyz, to: Waypoint, speeds_mm_s: Xyz) -> float:
    terms = zip(start, to.point, speeds_mm_s, strict=True)
    return max(abs(end - begin) / min(speed, to.speed_mm_s) for begin, end, speed in terms)


@lru_cache(4096)
def _busiest_axis(start: Xyz, end: Xyz) -> tuple[int, float]:
    """Returns the axis that has farthest to go, and how far in which direction."""
    return max(((axis, end[axis] - start[axis]) for axis in range(3)), key=lambda go: abs(go[1]))


def _braked_on_the_way(at: Xyz, sent: Sequence[Xyz], within_mm: float) -> bool:
    """A cancelled jog ends on the path. So may a damaged line, and a lost one ends at a corner."""
    end = sent[-1]
    misread = (
        (*end[:axis], mm, *end[axis + 1 :])
        for axis in range(3)
        for mm in protocol.misreadings(end[axis])
    )
    if any(_longest_axis_mm(at, point) <= within_mm for point in (*sent, *misread)):
        return False
    return any(math.dist(at, nearest(at, *leg)) <= 2 * within_mm for leg in pairwise(sent))


def _longest_axis_mm(first: Sequence[float], second: Sequence[float]) -> float:
    return max(abs(first[0] - second[0]), abs(first[1] - second[1]), abs(first[2] - second[2]))


def cancel(board: GrblBoard) -> None:
    """Returns with the planner empty and the tool at rest."""
    link = board.link
    if board.line_in_flight:
        board.drain(_ACKNOWLEDGEMENT_GRACE_S, until=lambda line: not board.line_in_flight)
    deadline_s = link.now() + _STOPPING_S
    line_may_follow = board.line_in_flight
    while link.now() < deadline_s:
        # Should a line outlive the first cancel after all, the next ends it within some 1 mm.
        for _ in range(5):
            link.write(protocol.CANCEL_JOG)
            board.drain(_CANCEL_EVERY_S)
        state = board.report().state
        if state == "Idle":
            # A cancel that lands just as a jog ends leaves Grbl suspended. It then says Idle, but
            # reads no more lines until a cycle start. With an empty planner that moves nothing.
            link.write(protocol.CYCLE_START)
            if line_may_follow:
                line_may_follow = False
                continue
        if state in ("Idle", "Alarm"):
            return
        if state in ("Hold", "Door"):
            raise DeviceError(
                "Grbl is held by its own feed-hold or door switch: close the door and press "
                "cycle start"
            )
    raise LineError("Grbl did not come to rest")
