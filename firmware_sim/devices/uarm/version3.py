"""Firmware 3.2.0: Marlin planning in degrees. From its source alone, so its timing is rough."""

import math
import re
from collections import deque
from functools import reduce
from operator import xor

from firmware_sim.devices.uarm.kinematics import Geometry, cut_line
from firmware_sim.devices.uarm.machine import ENCODER_READ_S, RX_BYTES, Machine
from firmware_sim.planner import Limits, MotionQueue, Point

_BUNDLE = 4
_COMMANDS = 4
_DISCARDING_S = 0.5
# Marlin's jerk of one degree a second, put as the junction deviation that corners alike.
_LIMITS = Limits((2000.0,) * 3, (2000.0,) * 3, 0.0001)
_ACCELERATION_DEG_S2 = 100.0
_LINE = re.compile(rb"[^\r\n]*[\r\n]")
_COMMAND = re.compile(r"(?:#(\d+) *)?(?:N-?\d+ *)?([A-Z]) *(\d+)(.*)")
_INTEGER = re.compile(r" *([-+]?\d+)")
_WORD = re.compile(r"([A-Z])([-+]?(?:\d+\.?\d*|\.\d+))?")


class Version3(Machine):
    real = Geometry(shoulder_z=106.6, least_deg=0.0)
    segment_s = 0.003

    def _new_queue(self) -> MotionQueue:
        return self.queue_of(_LIMITS, 12 // _BUNDLE)

    def _boot(self) -> None:
        self._commands: deque[str] = deque()
        self._reply: str | None = None
        """Of the command under way, which is the first of `_commands`."""
        self._awaits_rest = self._relative = False
        self._last_number = 0
        self._feed, self._discard_until_s = 1500.0, 0.0
        self._position: Point = self.geometry.tip(self.queue.target)
        self.send(b"start\r\n")

    def _leave_state(self) -> None:
        self.set_mode(3)
        self._relative, self.motors_on = True, False
        self._last_number = 4711

    def receive(self, data: bytes) -> None:
        self.received += data[: RX_BYTES - len(self.received)]
        self._run()

    def tick(self) -> None:
        self.queue.advance(self.now_s)
        self._run()

    def next_event_s(self) -> float:
        return self.busy_until_s if self.busy_until_s > self.now_s else self.queue.next_event_s()

    def _run(self) -> None:
        while self.busy_until_s <= self.now_s:
            self._read_lines()
            if self.unplanned:
                if self.queue.full:
                    return
                self.feed_planner()
            elif self._awaits_rest and self.queue.moving:
                return
            elif self._reply is not None:
                self.send(self._reply.encode("latin-1"))
                self._commands.popleft()
                self._reply, self._awaits_rest = None, False
            elif self._commands:
                self._reply = self._answer(self._commands[0])
            else:
                return

    def _read_lines(self) -> None:
        while len(self._commands) < _COMMANDS and (found := _LINE.match(self.received)):
            text = found[0].decode("latin-1")
            del self.received[: len(text)]
            if (line := text.partition(";")[0].strip()) and self._passes_checks(line):
                if line == "M410":
                    self._quick_stop()
                self._commands.append(line)

    def _passes_checks(self, line: str) -> bool:
        """A line must have both a number and a checksum, or neither. Unread bytes are kept."""
        body, star, checksum = line.partition("*")
        last = self._last_number
        if not line.startswith("N"):
            if star:
                self.send(b"Error:No Line Number with checksum, Last Line: %d\n" % last)
            return not star
        renumbers = "M110" in line
        number = _integer(line[max(line.find("N", 4), 0) + 1 if renumbers else 1 :])
        if number != last + 1 and not renumbers:
            error = "Line Number is not Last Line Number+1"
        elif not star:
            error = "No Checksum with line number"
        elif _integer(checksum) != reduce(xor, body.encode("latin-1")):
            error = "checksum mismatch"
        else:
            self._last_number = number
            return True
        self.send(f"Error:{error}, Last Line: {last}\nResend: {last + 1}\nok\n".encode())
        return False

    def _quick_stop(self) -> None:
        self.queue.abort()
        self._discard_until_s = self.now_s + _DISCARDING_S
        # Marlin takes the motors' angles for x, y and z.
        lower, upper, base = self.queue.target
        self._position = base + 90, lower, upper

    def _plan(self, joints: Point) -> None:
        if self.now_s < self._discard_until_s:
            self.believe(joints)
        else:
            self.queue.add(joints, self._feed / 60, _ACCELERATION_DEG_S2)
            self.queue.start()

    def _answer(self, line: str) -> str:
        parts = _COMMAND.match(line.partition("*")[0])
        if not parts or parts[2] not in "GMP":
            return f'echo:Unknown command: "{line}"\n'
        words = {letter: float(value or 0) for letter, value in _WORD.findall(parts[4])[::-1]}
        said = self._execute(parts[2] + parts[3], words)
        return (f"${parts[1]} " if parts[1] else "") + (
            "ok\n" if said is None else f"ok {said}\r\n"
        )

    def _execute(self, code: str, words: dict[str, float]) -> str | None:
        """A number that it does not know gets `ok` too."""
        match code:
            case "G0" | "G1":
                return self._move(words)
            case "G90" | "G91":
                self._relative = code == "G91"
            case "M17":
                self.motors_on = True
                self.spend(1.0)
                self._count_from_encoders()
            case "M18" | "M2019":
                self.motors_on = False
            case "M400":
                self._awaits_rest = True
            case "M410":
                self._quick_stop()
            case "M2231" if "V" in words:
                self.switch(bool(words["V"]), self.gripper_closed)
            case "M2232" if "V" in words:
                self.switch(self.pump_on, bool(words["V"]))
            case "M2400" if "S" in words:
                self.set_mode(words["S"])
                self._count_from_encoders()
            case _:
                return self._query(code, words)
        return None

    def _query(self, code: str, words: dict[str, float]) -> str | None:
        if code == "P2200":
            self.spend(ENCODER_READ_S)
            lower, upper, base = self.measured()
            return f"B{base + 90:.2f} L{lower:.2f} R{upper:.2f}"
        if code == "P2220":
            return _place(self._position)
        if code == "M2221" and words.keys() >= set("BLR"):
            return _place(self.geometry.tip((words["L"], words["R"], words["B"] - 90)))
        if code == "M2222" and words.keys() >= set("XYZ"):
            return f"V{int(bool(self.geometry.joints(tuple(words[axis] for axis in 'XYZ'))))}"
        return {
            "P2201": "VSwiftPro",
            "P2203": "V3.2.0",
            "P2231": f"V{self.sensed(gripper=False)}",
            "P2232": f"V{self.sensed(gripper=True)}",
            "P2234": f"V{int(self.has_power)}",
            "P2400": f"V{self.geometry.mode}",
        }.get(code)

    def _count_from_encoders(self) -> None:
        self.believe_encoders()
        self._position = self.geometry.tip(self.queue.target)
        self.spend(ENCODER_READ_S)

    def _move(self, words: dict[str, float]) -> str:
        start = self._position
        target = tuple(
            words[axis] + old * self._relative if axis in words else old
            for axis, old in zip("XYZ", start, strict=True)
        )
        if not self.geometry.joints(target):
            return "E22 unreachable\r\n"
        if words.get("F", 0) > 0:
            self._feed = words["F"]
        if not self.ignores_move():
            # F sizes the segments as mm a minute, and then drives them as degrees a minute.
            segments = max(int(100 * math.dist(start, target) / (self._feed / 60)), 1)
            self.unplanned += cut_line(self.geometry, start, target, segments, _BUNDLE)
            self._position, self.motors_on = target, True
            self.work_out_next_block()
        return ""


def _integer(text: str) -> int:
    found = _INTEGER.match(text)
    return int(found[1]) if found else 0


def _place(point: Point) -> str:
    return f"X{point[0]:.2f} Y{point[1]:.2f} Z{point[2]:.2f}"
