"""Bytes and time. A driver has no other way to either."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from controller.arms.link.stop import POLL_S, StopSwitch
from controller.errors import DeviceError, LineError

Tap = Callable[[float, bool, bytes], None]
"""Sees (time, whether the host sent it, the bytes)."""

_ASLEEP_S = 30.0
_MOST_REMEMBERED = 4096


class HungUpError(DeviceError):
    """The program at the other end of a socket has closed it."""

    code = "port-lost"

    def __init__(self, name: str) -> None:
        super().__init__(f"the connection to {name} was closed from the other end")


class Link(ABC):
    """Every call raises `Interrupted` on a stop or a pause, and `DeviceError` on a lost port."""

    slice_s = POLL_S

    baud: int | None = None
    """None where the rate is not ours to set, as on a network."""

    is_websocket = False

    def __init__(self, name: str, switch: StopSwitch) -> None:
        self.name = name
        """The port, for messages."""
        self.switch = switch
        self.taps: list[Tap] = []
        self.asked_s: float | None = None
        """When we first wrote to the device after it last said anything."""
        self.heard = b""
        """The first bytes read since this was last emptied, to explain a failure to connect."""
        self._awake_s = self._calendar_s()

    def set_baud(self, baud: int) -> None:
        """Without reopening the port. Raises `LineError` if it cannot run at this rate."""
        raise LineError(f"{self.name} cannot run at {baud} baud")

    def reopen(self) -> None:
        """Connect again after a `HungUpError`. Raises `DeviceError` while nothing listens."""
        raise HungUpError(self.name)

    def wake(self) -> None:
        """The host has been idle on purpose, so the gap is no sign of a sleeping computer."""
        self._awake_s = self._calendar_s()

    @abstractmethod
    def now(self) -> float:
        """Seconds on a clock that never goes back."""

    def write(self, data: bytes) -> None:
        """Send one command."""
        self.switch.check()
        calendar_s = self._calendar_s()
        away_s, self._awake_s = calendar_s - self._awake_s, calendar_s
        if away_s > _ASLEEP_S and not self.switch.shielded:
            raise LineError(f"the computer was away for {away_s:.0f} s")
        if self.asked_s is None:
            self.asked_s = self.now()
        for tap in self.taps:
            tap(self.now(), True, data)
        self._write(data)

    def read(self, deadline_s: float) -> bytes:
        """Whatever arrives first, cut anywhere; empty at the deadline."""
        while True:
            self._keep_watch()
            slice_end_s = self.now() + self.slice_s
            if data := self._read(deadline_s if deadline_s < slice_end_s else slice_end_s):
                self.asked_s = None
                if len(self.heard) < _MOST_REMEMBERED:
                    self.heard += data
                for tap in self.taps:
                    tap(self.now(), False, data)
                return data
            if self.now() >= deadline_s:
                return b""

    def sleep(self, seconds: float) -> None:
        deadline_s = self.now() + seconds
        while self.now() < deadline_s:
            self._keep_watch()
            self._sleep(min(deadline_s, self.now() + self.slice_s))

    @abstractmethod
    def close(self) -> None:
        """For whoever opened the link; a driver leaves it open."""

    def _keep_watch(self) -> None:
        self.switch.check()
        # A gap is left standing, for the next write to find.
        if (calendar_s := self._calendar_s()) - self._awake_s <= _ASLEEP_S:
            self._awake_s = calendar_s

    def _calendar_s(self) -> float:
        """A clock that runs on while the computer sleeps."""
        return self.now()

    @abstractmethod
    def _write(self, data: bytes) -> None: ...

    @abstractmethod
    def _read(self, deadline_s: float) -> bytes: ...

    @abstractmethod
    def _sleep(self, until_s: float) -> None: ...


class RealTimeLink(Link):
    """A link on this computer's own clocks."""

    def now(self) -> float:
        return time.perf_counter()

    def _calendar_s(self) -> float:
        return time.time()

    def _sleep(self, until_s: float) -> None:
        time.sleep(max(until_s - self.now(), 0.0))
