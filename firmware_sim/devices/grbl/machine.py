"""Grbl's state, its motors and its two outputs.

Grbl is one loop that blocks while it waits. Here that loop is a generator (`Steps`), which yields
the time at which to wake it. It may be woken early, so each wait checks its condition again.
"""

import math
from collections.abc import Callable, Generator
from functools import lru_cache

from firmware_sim.device import NEVER, Device
from firmware_sim.devices.grbl import settings as s
from firmware_sim.devices.grbl.dialect import Dialect
from firmware_sim.devices.grbl.errors import Alarm
from firmware_sim.planner import MotionQueue, Point

Steps = Generator[float, None, None]

_SEGMENTS = 5
_DWELL_STEP_S = 0.05
_ALARM_PAUSE_S = 0.5
_LEAST_SPEED_MM_S = 1 / 60
_HOLDING_DUTY = 128
# Processor time on a 16 MHz ATmega328P, fitted to the real firmware under simavr.
_PLAN_S = 0.0009
_FIRST_SEGMENTS_S = 0.0014

IDLE, RUN, JOG, HOLD = "Idle", "Run", "Jog", "Hold"
HOME, ALARM, CHECK, SLEEP = "Home", "Alarm", "Check", "Sleep"
_CLEARING_S = 0.0003


@lru_cache(maxsize=4096)
def on_whole_steps(point: Point, steps_per_mm: Point) -> Point:
    (x, y, z), (on_x, on_y, on_z) = point, steps_per_mm
    return (
        int(x * on_x + math.copysign(0.5, x)) / on_x,
        int(y * on_y + math.copysign(0.5, y)) / on_y,
        int(z * on_z + math.copysign(0.5, z)) / on_z,
    )


class Machine:
    def __init__(self, board: Device, eeprom: s.Eeprom, output: str, dialect: Dialect) -> None:
        self.dialect = dialect
        self.board, self.eeprom, self.settings = board, eeprom, eeprom.settings
        self._output = output
        # The mechanics are those that the first settings describe.
        self._built_steps_per_mm = self.steps_per_mm = eeprom.positive_axes(s.STEPS_PER_MM)
        self._built_directions = int(self.settings[s.DIRECTION_MASK])
        self._scale: Point = (1.0, 1.0, 1.0)
        self._origin = s.ORIGIN
        self.queue = MotionQueue(
            eeprom.limits(),
            dialect.blocks,
            s.ORIGIN,
            self._moved,
            began=self._began,
            segments=_SEGMENTS,
        )
        self._last_step_s = 0.0
        self.state = IDLE
        self.on_rest: Callable[[], None] | None = None
        """Called once, when motion next ends."""
        self.cut_next_motion = False
        self.tears_next_report = False
        self.clear()

    def clear(self) -> None:
        """Forget what a reset forgets."""
        self.attentive = True
        """False while the loop is where it does not look at the real-time commands."""
        self.stepping = self.cancelling = self.suspended = self.critical = False
        self._clearing_until_s = 0.0
        self.position = self.counted()
        """Where the parser believes that the last move ends."""
        self.rpm, self.duty, self.reversed, self.coolant = 0.0, 0, False, False
        self._laser_rpm: float | None = None
        self.reports_until_offset = self.reports_until_overrides = 0

    def say(self, line: str) -> None:
        self.board.outbox += line.encode("ascii") + b"\r\n"

    # The count of steps, and where the tool truly is.

    def counted(self) -> Point:
        return on_whole_steps.__wrapped__(self.queue.position(), self.steps_per_mm)

    def reported(self) -> Point:
        """Returns the count as a report copies it: from the low byte up, with interrupts on.

        If a step carries between two bytes of that copy, its axis reads 255 steps ahead. Here that
        happens on demand, at any count, to the axis with the furthest to go.
        """
        count, tears, self.tears_next_report = self.counted(), self.tears_next_report, False
        if not (tears and self.queue.moving):
            return count
        left_mm = [to - mm for mm, to in zip(count, self.queue.heading_for(), strict=True)]
        axis = max(range(3), key=lambda axis: abs(left_mm[axis]))
        ahead_mm = math.copysign(255 / self.steps_per_mm[axis], left_mm[axis])
        return (*count[:axis], count[axis] + ahead_mm, *count[axis + 1 :])

    def true_position(self) -> Point:
        terms = zip(self._origin, self._scale, self.queue.position(), strict=True)
        return tuple(origin + scale * mm for origin, scale, mm in terms)

    def counted_at(self, axis: int, true_mm: float) -> float:
        return (true_mm - self._origin[axis]) / self._scale[axis]

    def recount(self, counted: Point, true: Point) -> None:
        """At rest: from now on, this count means that place."""
        self.queue.abort(counted)
        terms = zip(true, self._scale, counted, strict=True)
        self._origin = tuple(place - scale * mm for place, scale, mm in terms)

    def slip(self, by_mm: Point) -> None:
        """The axes move without the count."""
        now_s, here = self.board.now_s, self.queue.position()
        self._tell_world(now_s, here)
        self._origin = tuple(a + b for a, b in zip(self._origin, by_mm, strict=True))
        self._tell_world(now_s, here)

    def apply_settings(self) -> None:
        self.queue.limits = self.eeprom.limits()
        steps_per_mm = self.eeprom.positive_axes(s.STEPS_PER_MM)
        flipped = int(self.settings[s.DIRECTION_MASK]) ^ self._built_directions
        scale = tuple(
            (-1 if flipped >> axis & 1 else 1) * steps_per_mm[axis] / self._built_steps_per_mm[axis]
            for axis in range(3)
        )
        if scale != self._scale:
            true = self.true_position()
            terms = zip(self.counted(), self.steps_per_mm, steps_per_mm, strict=True)
            self._scale, self.steps_per_mm = scale, steps_per_mm
            self.recount(tuple(mm * old / new for mm, old, new in terms), true)

    def _moved(self, time_s: float, point: Point) -> None:
        self._last_step_s = time_s
        self._tell_world(time_s, point)

    def _tell_world(self, time_s: float, point: Point) -> None:
        (x, y, z), (x0, y0, z0), (kx, ky, kz) = point, self._origin, self._scale
        self.board.world.move_tool(time_s, x0 + kx * x, y0 + ky * y, z0 + kz * z)

    # Outputs.

    def set_coolant(self, on: bool) -> None:
        self.coolant, self.reports_until_overrides = on, 0
        if self._output == "coolant":
            self.board.world.set_tool(self.board.now_s, on)

    def set_spindle(self, mode: float, rpm: float) -> None:
        """`mode` is the number of M3, M4 or M5."""
        self.reversed, self.reports_until_overrides = mode == 4, 0
        off = mode == 5 or (mode == 4 and self.settings[s.LASER_MODE])
        self._set_pwm(self.board.now_s, 0.0 if off else rpm)

    def _set_pwm(self, time_s: float, rpm: float) -> None:
        least, most = self.settings[s.MIN_RPM], self.settings[s.MAX_RPM]
        if not rpm:
            self.rpm, self.duty = 0.0, 0
        elif rpm >= most or least >= most:
            self.rpm, self.duty = most, 255
        else:
            self.rpm = max(rpm, least)
            self.duty = 1 + int((self.rpm - least) * 254 / (most - least))
        if self._output == "spindle":
            self.board.world.set_tool(time_s, self.duty >= _HOLDING_DUTY)

    def _began(self, time_s: float, laser_rpm: object) -> None:
        assert isinstance(laser_rpm, float)
        self._set_pwm(time_s, laser_rpm)

    def switch_outputs_off(self) -> None:
        self.set_spindle(5, 0.0)
        self.set_coolant(False)

    # Waiting.

    def busy(self, seconds: float) -> Steps:
        until_s, was_attentive = self.board.now_s + seconds, self.attentive
        self.attentive = False
        while self.board.now_s < until_s:
            yield until_s
        self.attentive = was_attentive

    def finish_motion(self) -> Steps:
        self.start_cycle()
        while self.stepping:
            yield self.queue.next_event_s()

    def dwell(self, seconds: float) -> Steps:
        yield from self.finish_motion()
        for _ in range(math.ceil(seconds / _DWELL_STEP_S - 1e-6) % 65536):
            yield self.board.now_s
            yield from self.busy(_DWELL_STEP_S)

    def idle_delay_s(self) -> float:
        delay_ms = self.settings[s.IDLE_DELAY_MS]
        return 0.0 if delay_ms == s.ALWAYS_ON else delay_ms / 1000

    # Motion.

    def beyond_travel(self, target: Point) -> bool:
        limit = self.settings
        if not limit[s.SOFT_LIMITS]:
            return False
        x, y, z = target
        return not (
            0 <= -x <= limit[s.TRAVEL]
            and 0 <= -y <= limit[s.TRAVEL + 1]
            and 0 <= -z <= limit[s.TRAVEL + 2]
        )

    def queue_line(self, target: Point, speed_mm_s: float, parse_s: float, rpm: float) -> Steps:
        """Wait for room and plan one block. `rpm` counts in laser mode only."""
        board, queue = self.board, self.queue
        ready_s = board.now_s + parse_s + _PLAN_S
        while True:
            if queue.full:
                self.start_cycle()
                yield max(queue.next_event_s() + _PLAN_S, ready_s)
            elif board.now_s < ready_s:
                yield ready_s
            else:
                break
        if board.ignores_move():
            return
        tag = float(rpm) if self.settings[s.LASER_MODE] else None
        if speed_mm_s < _LEAST_SPEED_MM_S:
            speed_mm_s = _LEAST_SPEED_MM_S
        queue.add(on_whole_steps(target, self.steps_per_mm), speed_mm_s, tag=tag)
        if self.stepping:
            queue.start()

    def start_cycle(self, state: str = RUN) -> None:
        if self.state == IDLE and len(self.queue):
            self.state, self.stepping = state, True
            self.queue.start(_FIRST_SEGMENTS_S)
            if self.cut_next_motion:
                self.cut_short()

    def notice_rest(self) -> float:
        """The steppers have stopped. Returns until when their idle delay blocks the loop."""
        free_s = self._last_step_s + self.idle_delay_s()
        if self.board.now_s < free_s:
            return free_s
        self.stepping = False
        if self.cancelling:
            self.position = self.counted()
            self.recount(self.position, self.true_position())
            self.cancelling = self.suspended = False
            self._clearing_until_s = self.board.now_s + _CLEARING_S
            self.state = IDLE
        elif self.state == HOLD:
            self._hold_is_complete()
        else:
            self.state = IDLE
        if on_rest := self.on_rest:
            self.on_rest = None
            on_rest()
        return 0.0

    def cancel(self) -> None:
        """Ramp down, then empty the planner, but not the receive buffer nor the line in hand."""
        self.cancelling = self.suspended = True
        self.queue.hold()

    def hear_late_cancel(self) -> None:
        """While the firmware clears up after a cancelled jog, its state is still Jog.

        A cancel that comes then is served once it is idle, and suspends it until a cycle start.
        """
        if self.state == IDLE and self.board.now_s < self._clearing_until_s:
            self.suspended = True

    def cut_short(self) -> None:
        """The fault: the rest of the path is lost too, until the host looks at the pose."""
        self.cut_next_motion = self.state not in (RUN, JOG)
        if not self.cut_next_motion:
            self.cancel()
            self.board.start_ignoring_moves()
            self.board.ignores_move()

    def hold(self) -> None:
        if self.state == JOG:
            self.cancel()
        elif self.state in (IDLE, RUN) and not self.cancelling:
            self.state, self.suspended = HOLD, True
            self.queue.hold()
            if not self.stepping:
                self._hold_is_complete()

    def _hold_is_complete(self) -> None:
        if self.settings[s.LASER_MODE] and self.duty:
            self._laser_rpm = self.rpm
            self.set_spindle(5, 0.0)

    def resume(self) -> None:
        if self.state == IDLE:
            self.suspended = False
        elif self.state == HOLD and not self.stepping:
            if self._laser_rpm is not None:
                self.say("[MSG:Restoring spindle]")
                if len(self.queue):
                    self.set_spindle(3, self._laser_rpm)
                self._laser_rpm = None
            self.state, self.suspended = IDLE, False
            self.queue.resume()
        self.start_cycle()

    # Alarms.

    def stop_dead(self) -> None:
        self.queue.abort()
        self.recount(self.counted(), self.true_position())
        self.stepping = self.suspended = False
        self.switch_outputs_off()

    def raise_alarm(self, alarm: Alarm) -> Steps:
        self.state = ALARM
        self.say(f"ALARM:{alarm}")
        yield from self.busy(_ALARM_PAUSE_S)

    def trip_soft_limit(self) -> Steps:
        """Never returns: only a reset gets the board out of this."""
        if self.stepping:
            self.queue.hold()
            yield from self.finish_motion()
        self.stop_dead()
        self.critical = True
        yield from self.raise_alarm(Alarm.SOFT_LIMIT)
        self.say("[MSG:Reset to continue]")
        self.critical = self.attentive = False
        while True:
            yield NEVER
