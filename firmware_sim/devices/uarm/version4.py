"""Firmware V4.10.0 on a V3.3.0 board: Grbl 0.9 planning in motor space, behind tagged commands."""

import math
import re
from collections import deque
from functools import lru_cache

from firmware_sim.device import NEVER
from firmware_sim.devices.uarm import gcode4
from firmware_sim.devices.uarm.gcode4 import Modes, Refusal
from firmware_sim.devices.uarm.kinematics import Geometry, cut_line
from firmware_sim.devices.uarm.machine import ENCODER_READ_S, RX_BYTES, Machine
from firmware_sim.devices.uarm.settings4 import SETTINGS
from firmware_sim.planner import Limits, MotionQueue, Point

_UNIT_DEG = 80.0
_OLD_UNIT_DEG = 625.0
"""What the planner takes for a millimetre."""
_BUNDLE = 3
_SLOTS = 20
_LINE_S, _OUT_OF_REACH_S = 0.006, 0.002
_VALVE_PASSES, _VALVE_PASS_S = 19, 0.05
_REAL_TIME = re.compile(rb"([?!~\x18])")
_LINE = re.compile(rb"[^\r\n]*[\r\n]")
_IGNORED = re.compile(r"[\x00- /]|\([^)]*\)?|;.*")
_TAGGED = re.compile(r"(?:#(\d*))?(.*)")
_REACH_QUERY = re.compile(r"X(-?\d+\.?\d*)Y(-?\d+\.?\d*)Z(-?\d+\.?\d*)P0")


@lru_cache(256)
def _limits(feed: float | None, old: bool = False) -> Limits:
    """A straight move sets the acceleration from its feed, and holds the base to a gentler one."""
    links = 10.0 if feed is None else 0.5 + feed * 0.045
    if old:
        links = 1.3 if feed is None else 0.005 + feed * 0.02
    unit_deg = _OLD_UNIT_DEG if old else _UNIT_DEG
    base = links if feed is None else min(links, 1.3)
    accelerations = links * unit_deg, links * unit_deg, base * unit_deg
    return Limits((math.inf,) * 3, accelerations, 0.01 * unit_deg)


class Version4(Machine):
    real = Geometry(shoulder_z=107.4, least_deg=-4.0)
    segment_s = 0.0048
    release = (4, 10, 0)
    """Before 4.3 the planner has another unit. A real board gains less speed by it."""
    work_offset: Point = (0.0, 0.0, 0.0)
    """G54, which lives in the EEPROM."""

    def _new_queue(self) -> MotionQueue:
        return self.queue_of(_limits(None), 18 // _BUNDLE, segments=5)

    def _boot(self) -> None:
        self._waiting: deque[tuple[str, str]] = deque()
        self._replies: deque[str] = deque(maxlen=_SLOTS)
        """Of G and M commands: held back until the arm is at rest."""
        self._query_reply = ""
        self._delay_until_s = self._speed_deg_s = 0.0
        self._valve_passes = 0
        self._in_pass = self._reports_stops = self._has_run = self._stalled = False
        self._accepts_moves = True
        self._modes = Modes()
        self._zero = self.queue.target
        self._false_start: Point | None = None
        self.send(
            b"angle offset:0.0000\r\ndevice name : SwiftPro\r\nsoft ver : V4.10.0\r\n"
            b"api ver : V4.0.5\r\nwork mode : %d\r\n@1\n" % self.geometry.mode
        )

    def _leave_state(self) -> None:
        self.set_mode(3)
        self.work_offset = (5.0, -5.0, 10.0)
        self._modes = Modes(units=20, distance=91)
        self.motors_on = self._accepts_moves = False
        self.queue.hold()
        self.received += b"G1X1"

    # The serial interrupt.

    def receive(self, data: bytes) -> None:
        for part in _REAL_TIME.split(data):
            if part == b"?":
                self._report_status()
            elif part == b"!":
                self.queue.hold()
                self.send(b"ok @9 V0\n")
            elif part == b"~":
                self.queue.resume()
                self.send(b"ok\n")
            elif part == b"\x18":
                self._reset()
            else:
                self.received += part[: RX_BYTES - len(self.received)]
        self._run()

    def _report_status(self) -> None:
        queue = self.queue
        state = "Hold" if queue.held else "Run" if queue.moving else "Idle"
        units = zip(queue.position(), self._zero, strict=True)
        place = ",".join(f"{(angle - zero) / _UNIT_DEG:z.3f}" for angle, zero in units)
        self.send(f"<{state},MPos:{place},WPos:{place}>\r\n".encode())

    def _reset(self) -> None:
        unplanned, old_zero = self.unplanned, self._zero
        self._count_from_encoders()
        if unplanned:
            # The reset makes room, and the line that was waiting for it records one more target,
            # counted from the old zero. The next line is cut as if it began there.
            steps = zip(unplanned[0][0], old_zero, self._zero, strict=True)
            self._false_start = tuple(target - old + new for target, old, new in steps)
            self._replies[-1] = self._replies[-1].replace(" ok", "")
            unplanned.clear()
        self.received.clear()
        self._modes, self.motors_on = Modes(), True
        self._query_reply += "ok\n"
        self._in_pass = True

    def _count_from_encoders(self) -> None:
        self.believe_encoders()
        self._zero, self._false_start = self.queue.target, None
        self.spend(ENCODER_READ_S)

    # The main loop.

    def tick(self) -> None:
        self.queue.advance(self.now_s)
        self._run()

    def next_event_s(self) -> float:
        if self.busy_until_s > self.now_s:
            return self.busy_until_s
        delayed = self._waiting and self._delay_until_s > self.now_s
        return min(self.queue.next_event_s(), self._delay_until_s if delayed else NEVER)

    def _run(self) -> None:
        queue = self.queue
        while self.busy_until_s <= self.now_s:
            if self.unplanned:
                if queue.full:
                    queue.start()
                    if queue.full:
                        return
                self.feed_planner()
            elif self._in_pass and self._valve_passes and not self._stalled:
                self._valve_passes -= 1
                self._stalled = True
                self.spend(_VALVE_PASS_S)
            else:
                self._end_pass()
                if not self._begin_pass():
                    return

    def _begin_pass(self) -> bool:
        """Read at most one line and run at most one. Returns whether there was anything to do."""
        if found := _LINE.match(self.received):
            text = found[0].decode("latin-1")
            del self.received[: len(text)]
            self._take(_IGNORED.sub("", text).upper())
        runs = bool(self._waiting) and self._delay_until_s <= self.now_s
        if runs:
            self._replies.append(self._answer(*self._waiting.popleft()))
        self._in_pass = bool(found or runs or self._valve_passes)
        return self._in_pass

    def _end_pass(self) -> None:
        queue = self.queue
        queue.start()
        if self._query_reply:
            self.send(self._query_reply.encode())
            self._query_reply = ""
        # A pass that pulses the valve starves the steppers, and the arm passes for idle.
        if not queue.held and (self._stalled or not queue.moving):
            while self._replies:
                self.send(self._replies.popleft().encode())
            if self._reports_stops and self._has_run:
                self._has_run = False
                self.send(b"@9 V0\n")
        self._in_pass = self._stalled = False

    def _take(self, line: str) -> None:
        if line.startswith("$"):
            said = {"$G": (self._modes.report(), "ok"), "$$": (*SETTINGS, "ok")}
            self.send("\r\n".join((*said.get(line, ["error: Invalid statement"]), "")).encode())
        elif line.startswith(tuple("#GMPS")) and (parts := _TAGGED.match(line)):
            tag, command = f"${parts[1]}" if parts[1] else "", parts[2]
            if command.startswith(("P", "S")):
                self._query_reply += self._answer(tag, command)
            elif len(self._waiting) < _SLOTS:
                self._waiting.append((tag, command))
            else:
                self.send(b"E23 buffer full\r\n")

    def _answer(self, tag: str, command: str) -> str:
        try:
            result = f"ok {self._execute(command)}"
        except Refusal as refusal:
            result = str(refusal)
        return f"{tag} {result}".strip() + "\n"

    # Commands.

    def _execute(self, line: str) -> str:
        word = gcode4.WORD.match(line)
        code, rest = (word[0], line[word.end() :]) if word else ("", line)
        if code.startswith("P"):
            return self._query(code)
        match code:
            case "G2004":
                self._delay_until_s = self.now_s + _argument(rest, "P", 32767) / 1000
            case "M17":
                self.motors_on = self._accepts_moves = True
                self._count_from_encoders()
            case "M18" | "M2019":
                self.motors_on = self._accepts_moves = False
            case "M2122":
                self._reports_stops, self._has_run = bool(_argument(rest, "V", 1)), False
            case "M2222":
                if not (point := _REACH_QUERY.match(rest)):
                    raise Refusal("E21")
                self.spend(0.003)
                return f"V{int(bool(self.geometry.joints(tuple(map(float, point.groups())))))}"
            case "M2231":
                value = _argument(rest, "V", 2)
                if value or self.pump_on:
                    self._valve_passes = 0 if value else _VALVE_PASSES
                self.switch(value == 1, self.gripper_closed)
            case "M2232":
                self.switch(self.pump_on, bool(_argument(rest, "V", 1)))
            case "M2400":
                self.set_mode(_argument(rest, "S", 11))
            case _:
                self._modes, targets = gcode4.parse(line, self._modes, self.work_offset)
                self._move(targets)
        return ""

    def _query(self, code: str) -> str:
        if code == "P2220":
            self.spend(ENCODER_READ_S)
            return "X{:z.4f} Y{:z.4f} Z{:z.4f}".format(*self.geometry.tip(self.measured()))
        if code == "P2231":
            state = self.sensed(gripper=False)
            if state:
                # The release build prints the pump's current, with no line end.
                self.send(b"value:%d      value2:0" % (40 if state == 2 else 120))
            return f"V{state}"
        return {
            "P2201": "SwiftPro",
            "P2202": "V3.3.0",
            "P2203": "V{}.{}.{}".format(*self.release),
            "P2204": "V4.0.5",
            "P2232": f"V{self.sensed(gripper=True)}",
            "P2233": "V0",
            "P2234": f"V{int(self.has_power)}",
            "P2400": f"V{self.geometry.mode}",
        }.get(code, "")

    def _move(self, targets: tuple[Point, ...]) -> None:
        if not targets:
            return
        geometry, straight = self.geometry, self._modes.motion != 0
        if not self._accepts_moves:
            raise Refusal("E27")
        if not geometry.joints(targets[-1]):
            self.spend(_OUT_OF_REACH_S)
            raise Refusal("E22")
        if not self._modes.feed or self.ignores_move():
            return
        feed = min(self._modes.feed, 100.0) if straight else self._modes.feed
        old = self.release < (4, 3)
        self.queue.limits = _limits(feed if straight else None, old)
        self._speed_deg_s = feed * (_OLD_UNIT_DEG if old else _UNIT_DEG) / 60
        start: Point = geometry.tip(self._false_start or self.queue.target)
        for target in targets:
            segments = max(int(math.dist(start, target) * 30 / feed), 10) if straight else 1
            self.unplanned += cut_line(geometry, start, target, segments, _BUNDLE)
            start = target
        self._false_start, self._has_run = None, True
        self.spend(_LINE_S * len(targets))
        self.work_out_next_block()

    def _plan(self, joints: Point) -> None:
        self.queue.add(joints, self._speed_deg_s)


def _argument(text: str, letter: str, most: int) -> int:
    found = re.match(rf"{letter}(\d+)", text)
    if not found or int(found[1]) > most:
        raise Refusal("E21")
    return int(found[1])
