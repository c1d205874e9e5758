"""Feetech's packets, and exchanges of them that a late or broken reply cannot confuse."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import cycle

from controller.arms.link.base import Link
from controller.errors import LineError

IDS = (1, 2, 3, 4, 5, 6)

_READ, _SYNC_READ, _SYNC_WRITE = 2, 0x82, 0x83
_BROADCAST = 0xFE
_REPLY_S = 0.3
_RESYNC_S = 6.0
_MOST_BYTES = 4096


def packet(to: int, instruction: int, parameters: bytes) -> bytes:
    body = bytes((to, len(parameters) + 2, instruction)) + parameters
    return b"\xff\xff" + body + bytes((~sum(body) & 0xFF,))


def sync_write(address: int, values: Sequence[bytes]) -> bytes:
    """To as many servos as there are values, from the first. None of them replies."""
    each = b"".join([b"%c%b" % pair for pair in zip(IDS, values, strict=False)])
    return packet(_BROADCAST, _SYNC_WRITE, bytes((address, len(values[0]))) + each)


@cache
def _sync_read(address: int, count: int) -> bytes:
    return packet(_BROADCAST, _SYNC_READ, bytes((address, count, *IDS)))


def find_reply(heard: bytes, sender: int, count: int, start: int = 0) -> tuple[bytes, int] | None:
    """The data of the first sound reply of this size from this servo, and where it ends."""
    header = b"\xff\xff%c%c" % (sender, count + 2)
    while (at := heard.find(header, start)) >= 0:
        end = at + count + 6
        if end <= len(heard) and sum(heard[at + 2 : end]) & 0xFF == 0xFF:
            return heard[at + 5 : end - 1], end
        start = at + 1
    return None


class Bus:
    def __init__(self, link: Link) -> None:
        self._link = link
        self.heard_anything = False
        self.in_step = True
        """No reply to an earlier question can still be on its way."""
        # Replies carry no serial number, so their size stands in. No other read is this short.
        # Nor is 2 used: on a board that echoes, that question would pass for its own reply.
        self._odd_sizes = cycle(range(3, 25))

    def read(self, number: int, address: int, count: int) -> bytes:
        return self._ask(packet(number, _READ, bytes((address, count))), [number], count)[0]

    def read_all(self, address: int, count: int, order: bytes = b"") -> list[bytes]:
        """`order` is a sync write. It has no reply to collide with, so the two go out as one."""
        if not self.in_step:
            self._resynchronise()
        return self._ask(order + _sync_read(address, count), IDS, count)

    def tell(self, order: bytes) -> None:
        self._link.write(order)

    def _resynchronise(self) -> None:
        deadline_s = self._link.now() + _RESYNC_S
        while self._link.now() < deadline_s:
            with suppress(LineError):
                self.read(IDS[0], 0, next(self._odd_sizes))
                return
        raise LineError("the servos have stopped answering: check their power supply")

    def _ask(self, question: bytes, senders: Sequence[int], count: int) -> list[bytes]:
        link = self._link
        link.read(link.now())
        self.in_step = False
        link.write(question)
        deadline_s = link.now() + _REPLY_S
        heard, replies = b"", list[bytes]()
        while link.now() < deadline_s and (data := link.read(deadline_s)):
            self.heard_anything = True
            heard, end = heard[-_MOST_BYTES:] + data, 0
            for sender in senders[len(replies) :]:
                if not (found := find_reply(heard, sender, count, end)):
                    break
                replies.append(found[0])
                end = found[1]
            else:
                self.in_step = True
                return replies
            heard = heard[end:]
        raise LineError(f"no sound reply from servo {senders[len(replies)]}")
