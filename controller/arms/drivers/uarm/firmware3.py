"""Moving and stopping on firmware 3, which is built on Marlin."""

import math
from collections.abc import Sequence

from controller.arms.drivers.uarm.exchange import XYZ, Exchange, xyz_words
from controller.arms.drivers.uarm.motion import joint_speed_deg_s
from controller.arms.protocols.lines import fixed
from controller.arms.protocols.numbered import framed
from controller.motion.geometry import Waypoint, Xyz, between

# M410 discards segments for half a second. What the line under way has left after that would run.
_SEGMENTS_PER_LINE = 80
_ENGAGING_S = 3.0


class Firmware3:
    version = 3

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._number = 0

    def follow(self, start: Xyz, path: Sequence[Waypoint], deadline_s: float) -> None:
        """`ok` means queued. One line is in flight, so that M410 always finds room to be read."""
        exchange = self._exchange
        for to in path:
            speed = joint_speed_deg_s(start, to)
            segments = 100 * math.dist(start, to.point) / speed
            lines = math.ceil(segments / _SEGMENTS_PER_LINE)
            for line in range(1, lines + 1):
                words = xyz_words(between(start, to.point, line / lines))
                command = f"G1 {words} F{fixed(60 * speed, 1)}"
                self._send_with_checksum(command)
                exchange.untagged_reply(command, deadline_s)
            start = to.point
        exchange.reply(exchange.send("M400"), deadline_s)

    def _send_with_checksum(self, command: str) -> None:
        """Sends Marlin's numbered line, which is refused if damaged. It cannot have a tag too."""
        self._number += 1
        # The line has two ends. If it lost its only one, the next stop would end it and run it.
        self._exchange.lines.send(framed(self._number, command) + "\n")

    def stop(self) -> None:
        exchange = self._exchange
        exchange.abandon()
        # Only a bare M410 on a line of its own overtakes the queue.
        exchange.lines.send("\nM410")
        # Any number gets `ok`, so a damaged command cannot be told from a sound one. These must
        # not be missed: M110 sets the count of lines, and M17 mends the position that M410 spoils.
        for _ in range(2):
            self._send_with_checksum("M110")
            exchange.ask("M400")
            exchange.ask("G90")
            self.engage()

    def engage(self) -> None:
        """Power the motors, and a second later count steps from what the encoders read."""
        self._exchange.ask("M17", seconds=_ENGAGING_S)

    def position(self) -> Xyz:
        """P2220 gives only the last target, so the encoders' angles are asked for and converted."""
        ask = self._exchange.ask
        angles = " ".join(ask("P2200", r"(B-?[\d.]+)\s*(L-?[\d.]+)\s*(R-?[\d.]+)"))
        x, y, z = map(float, ask(f"M2221 {angles}", XYZ))
        return x, y, z

    def venting_s(self) -> float:
        return 0.0
