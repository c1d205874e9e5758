"""Moving and stopping on firmware 4, which is built on Grbl 0.9."""

import math
import re
from collections.abc import Sequence

from controller.arms.drivers.uarm.exchange import ANSWER_S, XYZ, Exchange
from controller.arms.drivers.uarm.motion import DEG_S_PER_FEED, joint_speed_deg_s
from controller.arms.drivers.uarm.move_lines import move_lines
from controller.errors import LineError
from controller.motion.geometry import Waypoint, Xyz

STATUS = re.compile(r"<([A-Za-z]+),MPos:([-\d.,]+)(?:,[A-Za-z]+:[^>]*)?>")
_MODES = re.compile(r"\[G\d+ G5\d (G1[789]) .* F(\d+).*]")
_HOLD, _RESET = b"!", b"\x18"
_POLL_S = 0.04
_BRAKING_S = 6.0
# The firmware hears nothing while a reset reads the encoders.
_RESETTING_S = 0.06
# Replies wait in twenty slots until the arm is at rest, and a further line overwrites the oldest.
# A move is two lines.
_MOVES_BETWEEN_RESTS = 9
# The firmware counts a line's segments, 30 / F to the millimetre, in sixteen bits.
_LEAST_FEED_PER_MM = 30 / 60_000


class Firmware4:
    version = 4

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._link = exchange.link
        self._plane = "G17"

    def follow(self, start: Xyz, path: Sequence[Waypoint], deadline_s: float) -> None:
        for first in range(0, len(path), _MOVES_BETWEEN_RESTS):
            stretch = path[first : first + _MOVES_BETWEEN_RESTS]
            self._follow_to_rest(start, stretch, deadline_s)
            start = stretch[-1].point

    def _follow_to_rest(self, start: Xyz, path: Sequence[Waypoint], deadline_s: float) -> None:
        """Sends each move's first line behind the move before it, and its second once checked."""
        exchange, back = self._exchange, ""
        for to in path:
            self._plane = "G19" if self._plane == "G18" else "G18"
            least = max(math.dist(start, to.point) * _LEAST_FEED_PER_MM, 0.01)
            feed = max(joint_speed_deg_s(start, to) / DEG_S_PER_FEED, least)
            lines = move_lines(start if back else None, to.point, feed, self._plane)
            if back:
                # Two lines that lost the end between them would overrun the firmware's 50 bytes.
                exchange.send(back, untagged=f"\n{lines.away}\n$G")
            else:
                exchange.lines.send(f"{lines.away}\n$G")
            self._check_modes(feed, deadline_s)
            start, back = to.point, lines.back
        exchange.reply(exchange.send(back), deadline_s)

    def _check_modes(self, feed: float, deadline_s: float) -> None:
        """Raises unless the firmware took a move's first line, with no greater feed than was sent.

        A line's reply comes only at rest, but `$G` is answered as soon as the lines before it are
        planned. It shows the arc plane, which a straight move does not use, and a rounded feed.
        """
        modes = self._exchange.expect(_MODES, deadline_s)
        if not modes or modes[1] != self._plane or int(modes[2]) > feed + 1:
            raise LineError("the uArm did not take a move as it was sent")

    def stop(self) -> None:
        self._exchange.abandon()
        self._hold()
        # A reset that cuts a line short leaves the firmware with a false idea of where that line
        # ended, and the next move swings out to there. A second reset puts it right.
        for _ in range(2):
            self._link.write(_RESET)
            if self._status(after_s=_RESETTING_S)[0] != "Idle":
                raise LineError("the uArm did not clear its queue")
        self._plane = "G17"
        self.engage()

    def _hold(self) -> None:
        """`Hold` is reported from the start of braking, so rest shows only in the position."""
        self._link.write(_HOLD)
        deadline_s, last = self._link.now() + _BRAKING_S, None
        while self._link.now() < deadline_s:
            state, place = self._status(after_s=_POLL_S)
            if state == "Run":
                self._link.write(_HOLD)
            elif place == last:
                return
            last = place
        raise LineError("the uArm did not come to rest")

    def _status(self, after_s: float) -> tuple[str, str]:
        """Reports carry no tag, so all that comes before the question is passed over."""
        asking_s = self._link.now() + after_s
        while self._exchange.hear(asking_s) is not None:
            pass
        self._link.write(b"?")
        if not (report := self._exchange.expect(STATUS, self._link.now() + ANSWER_S)):
            raise LineError("the uArm sent no status report")
        return report[1], report[2]

    def engage(self) -> None:
        """Power the motors, and count steps from what the encoders read."""
        self._exchange.ask("M17")

    def position(self) -> Xyz:
        x, y, z = map(float, self._exchange.ask("P2220", XYZ))
        return x, y, z

    def venting_s(self) -> float:
        """The first boards pulse the valve from the main loop, and a move meanwhile stutters."""
        (board,) = self._exchange.ask("P2202", r"V?(\d+\.\d+\.\d+)\S*")
        return 1.0 if board in ("3.3.0", "0.0.0") else 0.0
