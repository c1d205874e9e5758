"""The cable between a host and a device: it owns the clock, paces bytes and injects faults."""

import errno
from collections import Counter, deque
from collections.abc import Callable, Sequence

from firmware_sim import uart
from firmware_sim.device import NEVER, Device
from firmware_sim.faults import BYSTANDER_FAULTS, CAMERA_FAULTS, DEVICE_FAULTS, Fault, Schedule
from firmware_sim.room import Room

_USB_LATENCY_S = 0.0005
_BOOT_S = 2.0
_SLEEP_S = 600.0
_NOISE = b"\xaa\xaa\xff\xff\x01\xfe\x80\x00\xf8\xaa\xff"
_OPEN_ERRORS = {
    "port-missing": errno.ENOENT,
    "port-busy": errno.EBUSY,
    "port-forbidden": errno.EACCES,
}


class Wire:
    def __init__(self, device: Device, faults: Sequence[Fault] = (), seed: int = 0) -> None:
        for fault in faults:
            if fault.name in DEVICE_FAULTS and fault.name not in device.faults():
                raise ValueError(f"{fault.name} cannot happen on this device: choose another fault")
        self.device = device
        self.now_s = 0.0
        self.commands = 0
        self.struck: Counter[str] = Counter()
        self.plugged = True
        self.host_baud: int | None = None
        """None for a host whose rate we cannot see. It is taken to be right."""
        self.latency_s = _USB_LATENCY_S
        """What the adapter and the host's system add, each way."""
        self.tap: Callable[[float, bool, bytes], None] | None = None
        """Sees (time, whether the host sent it, the bytes)."""
        self._schedule = Schedule(faults, seed)
        self._random = self._schedule.random
        self.room = Room(device.world, self._random)
        self._inbound: deque[tuple[float, bytes]] = deque()
        self._outbound: deque[tuple[float, bytes]] = deque()
        self._inbound_free_s = self._outbound_free_s = self._deaf_until_s = 0.0
        self._reply_faults: list[str] = []
        self._trickle_until_s = self._held_until_s = self._slow_until_s = 0.0
        self._chatter_times_s: deque[float] = deque()
        self._device_lag_s = self._cut_until_s = 0.0
        self._slip_armed = self._wrong_baud = self._never_greets = False
        self._collect()

    # The host's end.

    @property
    def port_fault(self) -> str | None:
        """The fault, if any, that keeps the port from opening."""
        return next((name for name in self._schedule.at_open if name in _OPEN_ERRORS), None)

    def open(self) -> None:
        """The host opens the port. Raises OSError as the system would."""
        self._outbound.clear()
        self.plugged, self.device.hung_up = True, False
        if name := self.port_fault:
            self.struck[name] += 1
            raise OSError(_OPEN_ERRORS[name], name)
        self._never_greets = "no-greeting" in self._schedule.at_open
        for name in self._schedule.at_open:
            if name == "reset-on-open" or not self.struck[name]:
                self.strike(name)

    def reconnect(self) -> bool:
        """The host tries again after the device has hung up. Returns whether it listens."""
        if listens := self.now_s >= self._deaf_until_s:
            self._outbound.clear()
            self.device.hung_up = False
        return listens

    def write(self, data: bytes) -> None:
        self.commands += 1
        if self.tap:
            self.tap(self.now_s, True, data)
        if self._schedule.later:
            for name in self._schedule.due(self.commands):
                data = self.strike(name, data)
        if self._wrong_baud and not self._has_found_rate():
            self._queue_reply(_NOISE)
        elif self.plugged and data and not self.device.hung_up:
            if rates := self._differing_rates():
                data = uart.received(data, *rates)
            self._inbound_free_s = self._sent_by_s(data, self.latency_s, self._inbound_free_s)
            self._inbound.append((self._inbound_free_s, data))

    def read(self, deadline_s: float) -> bytes:
        """Run until bytes reach the host, and return them; or until the deadline, with none."""
        outbound = self._outbound
        while not (outbound and outbound[0][0] <= self.now_s):
            if self.now_s >= deadline_s or self.device.hung_up:
                return b""
            self._step(outbound[0][0] if outbound and outbound[0][0] < deadline_s else deadline_s)
        data = outbound.popleft()[1]
        while outbound and outbound[0][0] <= self.now_s:
            data += outbound.popleft()[1]
        if self.tap:
            self.tap(self.now_s, False, data)
        return data

    def advance(self, until_s: float) -> None:
        """Let time pass with nobody reading."""
        while self.now_s < until_s:
            self._step(until_s)

    def next_event_s(self) -> float:
        """When something may next happen, for a server that follows a real clock."""
        return min(self._next_step_s(), self._outbound[0][0] if self._outbound else NEVER)

    def unstruck(self) -> list[str]:
        return [fault.name for fault in self._schedule.later if not self.struck[fault.name]]

    def mend(self) -> None:
        """No more faults: a person has seen to the cable and the port."""
        self._schedule = Schedule((), 0)
        self._wrong_baud = self._slip_armed = False
        self.room.mend()

    def sync(self) -> None:
        """Bring the world up to date, before anybody looks at it."""
        self._tick()
        self.device.world.settle(self.device.now_s)
        if self.room.waiting:
            self.room.tick(self.now_s)

    # Rates.

    def _has_found_rate(self) -> bool:
        """The `wrong-baud` fault has the firmware at another usual rate than the rig says."""
        other_baud = 115200 if self.device.baud == 57600 else 57600
        return self.host_baud == other_baud

    def _differing_rates(self) -> tuple[int, int] | None:
        """The host's and the device's, where they are too far apart."""
        host, device = self.host_baud, self.device.baud
        if host == device or not host or not device or self._wrong_baud or uart.agree(host, device):
            return None
        return host, device

    # Time.

    def _sent_by_s(self, data: bytes, delay_s: float, free_s: float) -> float:
        """Returns when a message that sets out now is through a line that is busy until `free_s`.

        A poor network makes messages late, but keeps their order.
        """
        device, start_s = self.device, self.now_s + delay_s
        if device.cut_s:
            self._cut_until_s, device.cut_s = self.now_s + device.cut_s, 0.0
        if self._cut_until_s > self.now_s:
            start_s = self._cut_until_s + delay_s
        if device.jitter_s:
            start_s += self._random.uniform(0.0, device.jitter_s)
        if start_s < free_s:
            start_s = free_s
        # Eight data bits, a start bit and a stop bit.
        return start_s + len(data) * 10 / device.baud if device.baud else start_s

    def _slowed(self) -> bool:
        """It is motion that is slow: a magnet or a cup takes its usual time."""
        return not self.device.world.switching(self.now_s - self._device_lag_s)

    def _next_step_s(self) -> float:
        due_s = self.device.next_event_s() + self._device_lag_s
        if self.now_s < self._slow_until_s and self._slowed():
            due_s = min(self.now_s + 3 * (due_s - self.now_s), self._slow_until_s)
        if self._inbound and self._inbound[0][0] < due_s:
            due_s = self._inbound[0][0]
        if self._chatter_times_s and self._chatter_times_s[0] < due_s:
            due_s = self._chatter_times_s[0]
        return due_s

    def _step(self, limit_s: float) -> None:
        due_s = self._next_step_s()
        # The least step keeps rounding from holding the clock just short of an event.
        time_s = limit_s if due_s > limit_s else max(due_s, self.now_s + 1e-9)
        if self.now_s < self._slow_until_s and self._slowed():
            self._device_lag_s += (time_s - self.now_s) * 2 / 3
        self.now_s = time_s
        if due_s > limit_s:
            return
        self._tick()
        if self._inbound and self._inbound[0][0] <= time_s:
            data = self._inbound.popleft()[1]
            if time_s >= self._deaf_until_s:
                self.device.receive(data)
                self._collect()
        if self._chatter_times_s and self._chatter_times_s[0] <= time_s:
            self._chatter_times_s.popleft()
            self._queue_reply(self.device.chatter or _NOISE[-3:])

    def _tick(self) -> None:
        device = self.device
        device.now_s = self.now_s - self._device_lag_s
        device.tick()
        self._collect()
        if self._slip_armed and device.world.held and device.world.last_motion_s == device.now_s:
            self._slip_armed = False
            device.world.slip()
        if self.room.waiting:
            self.room.tick(self.now_s)

    # Replies.

    def _collect(self) -> None:
        if not self.device.outbox:
            return
        data = bytes(self.device.outbox)
        self.device.outbox.clear()
        if self._wrong_baud and not self._has_found_rate():
            data = _NOISE
        elif rates := self._differing_rates():
            data = uart.received(data, *reversed(rates))
        while self._reply_faults:
            data = self._spoil_reply(self._reply_faults.pop(), data)
        if self.now_s < self._trickle_until_s:
            for byte in data:
                self._outbound_free_s = max(self._outbound_free_s, self.now_s) + 0.001
                self._queue_reply(bytes([byte]))
        elif data:
            self._queue_reply(data)

    def _queue_reply(self, data: bytes) -> None:
        if self.plugged:
            if self._outbound_free_s < self._deaf_until_s:
                self._outbound_free_s = self._deaf_until_s
            self._outbound_free_s = self._sent_by_s(data, 0.0, self._outbound_free_s)
            arrival_s, held_s = self._outbound_free_s + self.latency_s, self._held_until_s
            self._outbound.append((arrival_s if arrival_s > held_s else held_s, data))

    def _spoil_reply(self, name: str, data: bytes) -> bytes:
        if name == "late-reply":
            self._held_until_s = self.now_s + 4.0
            return data
        if name == "line-noise":
            return _NOISE + data
        return self._with_flipped_bit(data) if name == "mangled-ack" and data else b""

    def _with_flipped_bit(self, data: bytes) -> bytes:
        at = self._random.randrange(len(data))
        return data[:at] + bytes([data[at] ^ 1 << self._random.randrange(8)]) + data[at + 1 :]

    # Faults.

    def strike(self, name: str, command: bytes = b"") -> bytes:
        """Make a fault happen now. Returns what is left of the command being written."""
        self.struck[name] += 1
        self._tick()
        world = self.device.world
        was_on = world.tool_on
        match name:
            case "lost-bytes" if command:
                at = self._random.randrange(len(command))
                return command[:at] + command[at + 1 :]
            case "garbled-number" if command:
                if command.isascii() and command.endswith(b"\n"):
                    return command.replace(b".", b",", 1)
                return self._with_flipped_bit(command) if len(command) > 1 else command
            case "repeated-command":
                return command * 2
            case "lost-ack" | "mangled-ack" | "late-reply" | "line-noise":
                self._reply_faults.append(name)
            case "chatter":
                self._reply_faults.append(name)
                self._chatter_times_s = deque(self.now_s + 0.2 * n for n in range(1, 51))
            case "split-reply":
                self._trickle_until_s = self.now_s + 0.5
            case "merged-replies":
                self._held_until_s = max(self._held_until_s, self.now_s + 0.05)
            case "reboot" | "reset-on-open":
                self._reboot(noisy=name == "reset-on-open")
            case "wrong-baud":
                self._wrong_baud = True
            case "unplug":
                self.plugged = False
                self._outbound.clear()
            case "host-sleep":
                self.advance(self.now_s + _SLEEP_S)
            case "slow-move":
                self._slow_until_s = self.now_s + 5.0
            case "missed-pick":
                world.miss_next_pick = True
            case "slow-seal":
                world.seal_next_slowly = True
            case "slip":
                self._slip_armed = True
            case _ if name in BYSTANDER_FAULTS:
                self.room.waiting.append(name)
            case _ if name in CAMERA_FAULTS:
                self.room.strike(name, self.now_s)
            case _ if name in DEVICE_FAULTS:
                self.device.faults()[name]()
                self._collect()
        world.tool_was_cut |= was_on and not world.tool_on
        return command

    def _reboot(self, noisy: bool) -> None:
        self._inbound.clear()
        if noisy:
            self._queue_reply(_NOISE)
        self._deaf_until_s = self.now_s + _BOOT_S
        self.device.reboot()
        if self._never_greets:
            self.device.outbox.clear()
        self._collect()
