"""A look-ahead motion queue, as in Grbl, Marlin and their kin, run from event to event.

Each block is a straight line with a trapezoid of speed. The queue can always stop by the end of
its last block, and speeds up again as more arrive. Points have any number of axes, in any unit
(mm, degrees), and times are seconds. A device uses it like this:

    queue = MotionQueue(Limits((100, 100, 5), (3000, 3000, 100), 0.013), 15, (0, 0, 0), moved)

    def moved(time_s, point):  world.move_tool(time_s, *point)
    def tick():                queue.advance(now_s)
    def next_event_s():        return queue.next_event_s()
    def on_a_move():           queue.add(target, speed); queue.start()    # unless queue.full

Every call acts at the time of the latest `advance`, so advance first. One `advance` may span any
number of blocks: a device needs an event only where it waits for room or for rest.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

Point = tuple[float, ...]

_SEGMENT_S = 0.01
_SHORTEST_PIECE_S = 0.005


@dataclass(frozen=True, eq=False)
class Limits:
    speeds: tuple[float, ...]
    """The most for each axis, above zero. math.inf where there is none."""
    accelerations: tuple[float, ...]
    junction_deviation: float = 0.0
    """How far a corner is imagined to be rounded, to find its speed. 0 stops at each corner."""


class _Line:
    __slots__ = ("acceleration", "axes", "end", "length", "limits", "speed", "unit")

    def __init__(self, start: Point, end: Point, limits: Limits) -> None:
        self.end, self.limits = end, limits
        self.length = length = math.dist(start, end)
        self.unit = [(b - a) / length for a, b in zip(start, end, strict=True)]
        self.axes = tuple(zip(start, self.unit, strict=True))
        self.speed = _most_along(self.unit, limits.speeds)
        self.acceleration = _most_along(self.unit, limits.accelerations)

    def point_at(self, distance: float) -> Point:
        return tuple([a + u * distance for a, u in self.axes])


def _most_along(direction: list[float], maxima: tuple[float, ...]) -> float:
    return min([most / abs(share) for share, most in zip(direction, maxima, strict=True) if share])


# A game travels the same few paths again and again.
_line = lru_cache(maxsize=4096)(_Line)


@lru_cache(maxsize=4096)
def _corner_speed2(before: _Line, after: _Line) -> float:
    """The square of the speed on a circle that touches both lines and just misses the corner."""
    turn = [b - a for a, b in zip(before.unit, after.unit, strict=True)]
    chord = math.hypot(*turn)
    cosine = 1 - chord * chord / 2
    if cosine > 0.999999:
        return math.inf
    if cosine < -0.999999:
        return 0.0
    acceleration = chord * _most_along(turn, after.limits.accelerations)
    cos_half = math.sqrt((1 + cosine) / 2)
    return acceleration * after.limits.junction_deviation * cos_half / (1 - cos_half)


class _Block:
    """Names that end in 2 are squares of speeds."""

    __slots__ = ("acceleration", "corner2", "done", "entry2", "gain2", "line", "speed", "tag")

    def __init__(
        self, line: _Line, speed: float, acceleration: float, corner2: float, tag: object
    ) -> None:
        self.line, self.speed, self.acceleration, self.tag = line, speed, acceleration, tag
        self.corner2 = corner2
        self.done = 0.0
        self.gain2 = gain2 = 2 * acceleration * line.length
        # The fastest entry from which the queue can still stop in time.
        self.entry2 = corner2 if corner2 < gain2 else gain2


class _Run:
    """A block, or a stretch of one, with its times fixed."""

    __slots__ = (
        "block",
        "brake_s",
        "cruise_s",
        "end",
        "end_s",
        "entry",
        "from_",
        "peak",
        "start_s",
    )

    def __init__(self, block: _Block, start_s: float, entry: float) -> None:
        self.block, self.start_s, self.entry = block, start_s, entry
        self.from_, self.end = block.done, block.line.end
        self.peak = entry
        self.cruise_s = self.brake_s = self.end_s = start_s

    def speed_at(self, time_s: float) -> float:
        if time_s < self.cruise_s:
            return self.entry + self.block.acceleration * max(time_s - self.start_s, 0.0)
        if time_s <= self.brake_s:
            return self.peak
        return max(self.peak - self.block.acceleration * (time_s - self.brake_s), 0.0)

    def distance_at(self, time_s: float) -> float:
        half = self.block.acceleration / 2
        if time_s <= self.cruise_s:
            rising_s = time_s - self.start_s
            return self.from_ + (self.entry + half * rising_s) * rising_s
        distance = self.from_ + (self.entry + self.peak) / 2 * (self.cruise_s - self.start_s)
        distance += self.peak * (time_s - self.cruise_s)
        if time_s > self.brake_s:
            distance -= half * (time_s - self.brake_s) ** 2
        return distance

    def point_at(self, time_s: float) -> Point:
        return self.block.line.point_at(self.distance_at(time_s))


class MotionQueue:
    """`moved(time_s, point)` gets the end of each straight piece travelled, in order.

    Pieces end where a block, its acceleration or its cruise ends (phases under 5 ms are joined to
    their neighbour). A motion from rest begins with the resting point and the time of departure.
    `began(time_s, tag)` is told, in the same order, when a block that was given a tag starts.

    `segments` models a buffer of that many 10 ms step segments behind the planner (Grbl has 5).
    What is in it can no longer be replanned or held, and a block's slot is free as soon as the
    block is all in it. With none, a slot is free when its block ends.
    """

    def __init__(
        self,
        limits: Limits,
        capacity: int,
        position: Point,
        moved: Callable[[float, Point], None],
        *,
        began: Callable[[float, object], None] | None = None,
        segments: int = 0,
    ) -> None:
        self.limits = limits
        """May be replaced at any time; queued blocks keep theirs."""
        self.capacity = capacity
        self.now_s = 0.0
        self.target = position
        """Where the last block ends."""
        self.held = False
        """True from `hold` until `resume` or `abort`."""
        self._moved, self._began = moved, began
        self._blocks: list[_Block] = []
        self._runs: deque[_Run] = deque()
        self._head: _Run | None = None
        """The run of the first block. It is the last of `_runs`, and alone may still change."""
        self._exit2 = 0.0
        self._free_s = math.inf
        self._segment_ends_s = deque([0.0] * segments, maxlen=segments)
        self._told_s, self._told = -math.inf, position

    # Asking.

    def __len__(self) -> int:
        """How many slots are taken."""
        return len(self._blocks)

    @property
    def full(self) -> bool:
        return len(self._blocks) >= self.capacity

    @property
    def moving(self) -> bool:
        """Started and not yet at rest. Blocks may remain at rest: after `hold`, before `start`."""
        return bool(self._runs)

    def position(self) -> Point:
        if self._told_s < self.now_s and self._runs and self._runs[0].start_s < self.now_s:
            return self._runs[0].point_at(self.now_s)
        return self._told

    def heading_for(self) -> Point:
        """Returns the end of the line under way, or at rest the position."""
        return self._runs[0].block.line.end if self._runs else self._told

    def speed(self) -> float:
        """The speed as the planner knows it: with `segments`, at the far end of that buffer."""
        if self._head:
            return self._head.speed_at(self._fixed_until_s(self._head))
        ahead_s = self.now_s + len(self._segment_ends_s) * _SEGMENT_S
        return next((run.speed_at(ahead_s) for run in self._runs if ahead_s < run.end_s), 0.0)

    def next_event_s(self) -> float:
        """When the next slot comes free or, failing that, the motion ends. math.inf at rest."""
        if self._head or not self._runs:
            return self._free_s
        return self._runs[-1].end_s

    # Commanding.

    def add(
        self,
        target: Point,
        speed: float = math.inf,
        acceleration: float = math.inf,
        *,
        junction_speed: float | None = None,
        tag: object = None,
    ) -> bool:
        """Queue a line from `self.target`. Returns False, and queues nothing, if it has no length.

        Speed and acceleration are along the path, above zero, and are cut to the axes' limits.
        `junction_speed` replaces the junction deviation's verdict on the corner into this block
        (0 for an exact stop, or a jerk rule's figure). The caller minds `full`, and calls `start`.
        """
        if target == self.target:
            return False
        line = _line(self.target, target, self.limits)
        self.target = target
        if speed > line.speed:
            speed = line.speed
        if acceleration > line.acceleration:
            acceleration = line.acceleration
        blocks = self._blocks
        corner2 = 0.0
        if blocks:
            last = blocks[-1]
            slower = speed if speed < last.speed else last.speed
            corner2 = (
                _corner_speed2(last.line, line) if junction_speed is None else junction_speed**2
            )
            if corner2 > slower * slower:
                corner2 = slower * slower
        block = _Block(line, speed, acceleration, corner2, tag)
        entry2 = block.entry2
        for earlier in blocks[:0:-1]:
            entry2 += earlier.gain2
            if entry2 > earlier.corner2:
                entry2 = earlier.corner2
            if entry2 == earlier.entry2:
                blocks.append(block)
                return True
            earlier.entry2 = entry2
        blocks.append(block)
        head = self._head
        if head and entry2 > self._exit2 and head.brake_s < head.end_s and not self.held:
            self._replan(head, head.brake_s)
        return True

    def start(self, delay_s: float = 0.0) -> None:
        """Run what is queued. Does nothing if that is under way, or is held."""
        if self._blocks and not self._head and not self.held:
            start_s = self.now_s + delay_s
            self._begin(max(start_s, self._runs[-1].end_s) if self._runs else start_s, 0.0)
            self._retire()

    def hold(self) -> None:
        """Ramp down to rest along the path, and keep the blocks that remain."""
        if not self.held:
            self.held = True
            if self._head:
                self._replan(self._head, self._head.start_s)

    def resume(self) -> None:
        """Go on after `hold`. A ramp that is in its last block comes to rest first."""
        was_held, self.held = self.held, False
        if was_held and self._head:
            self._replan(self._head, self._head.start_s)
        self.start()

    def abort(self, position: Point | None = None) -> None:
        """Stop dead and drop every block. With `position`, call this place that from now on."""
        self.advance(self.now_s)
        self.target = self._told = self._told if position is None else position
        self._blocks.clear()
        self._runs.clear()
        self._segment_ends_s.extend([0.0] * len(self._segment_ends_s))
        self._head, self._free_s, self.held = None, math.inf, False

    def advance(self, now_s: float, whole_pieces: bool = False) -> None:
        """Travel until `now_s`. With `whole_pieces`, `moved` is spared the piece under way."""
        self.now_s = now_s
        if self._free_s <= now_s:
            self._retire()
        runs = self._runs
        while runs:
            run = runs[0]
            if run.start_s > now_s:
                return
            if run.start_s > self._told_s:
                self._tell(run.start_s, self._told)
            block = run.block
            if block.tag is not None and self._began:
                tag, block.tag = block.tag, None
                self._began(run.start_s, tag)
            if run.end_s - run.start_s > 2 * _SHORTEST_PIECE_S:
                last_s = run.end_s - _SHORTEST_PIECE_S
                for cut_s in run.cruise_s, run.brake_s:
                    if self._told_s + _SHORTEST_PIECE_S < cut_s < last_s and cut_s <= now_s:
                        self._tell(cut_s, run.point_at(cut_s))
            if run.end_s > now_s:
                if not whole_pieces and now_s > self._told_s:
                    self._tell(now_s, run.point_at(now_s))
                return
            runs.popleft()
            self._tell(run.end_s, run.end)

    # Planning.

    def _tell(self, time_s: float, point: Point) -> None:
        self._told_s, self._told = time_s, point
        self._moved(time_s, point)

    def _retire(self) -> None:
        blocks = self._blocks
        while self._free_s <= self.now_s and (head := self._head):
            self._buffer(head)
            del blocks[0]
            if blocks and (self._exit2 or not self.held):
                self._begin(head.end_s, math.sqrt(self._exit2))
            else:
                self._head, self._free_s = None, math.inf

    def _buffer(self, run: _Run) -> None:
        ends_s = self._segment_ends_s
        if ends_s:
            whole = int((run.end_s - run.start_s) / _SEGMENT_S - 1e-6)
            if whole:
                first = max(whole - len(ends_s), 0) + 1
                ends_s.extend([run.start_s + n * _SEGMENT_S for n in range(first, whole + 1)])
            ends_s.append(run.end_s)

    def _fixed_until_s(self, head: _Run) -> float:
        ends_s = self._segment_ends_s
        if not ends_s:
            return max(self.now_s, head.start_s)
        if self.now_s >= head.start_s:
            count = len(ends_s) + int((self.now_s - head.start_s) / _SEGMENT_S)
        else:
            count = len([end_s for end_s in ends_s if end_s <= self.now_s])
        return head.start_s + count * _SEGMENT_S

    def _replan(self, head: _Run, alike_until_s: float) -> None:
        """Plan the first block anew. The old and the new plan agree until `alike_until_s`."""
        fixed_s = self._fixed_until_s(head)
        if fixed_s <= alike_until_s:
            self._shape(head)
        else:
            self._cut(head, fixed_s)
            self._begin(fixed_s, head.speed_at(fixed_s))
        self._retire()

    def _cut(self, run: _Run, time_s: float) -> None:
        block = run.block
        block.done = min(run.distance_at(time_s), block.line.length)
        run.end, run.end_s = block.line.point_at(block.done), time_s
        self._buffer(run)

    def _begin(self, start_s: float, entry: float) -> None:
        self._head = run = _Run(self._blocks[0], start_s, entry)
        self._runs.append(run)
        self._shape(run)

    def _shape(self, run: _Run) -> None:
        block, entry = run.block, run.entry
        acceleration, length = block.acceleration, block.line.length - block.done
        entry2, gain2 = entry * entry, 2 * acceleration * length
        if self.held:
            exit2, peak2 = entry2 - gain2, entry2
            if exit2 < -1e-6:
                run.peak, run.cruise_s, run.brake_s = entry, run.start_s, run.start_s
                self._cut(run, run.start_s + entry / acceleration)
                self._head, self._free_s = None, math.inf
                return
        else:
            exit2 = self._blocks[1].entry2 if len(self._blocks) > 1 else 0.0
            if exit2 >= entry2 + gain2:
                peak2 = exit2 = entry2 + gain2
            else:
                peak2 = (entry2 + exit2 + gain2) / 2
                if peak2 > block.speed * block.speed:
                    peak2 = block.speed * block.speed
                if peak2 < entry2:
                    peak2 = entry2
        self._exit2 = exit2 = exit2 if exit2 > 0.0 else 0.0
        run.peak = peak = math.sqrt(peak2)
        run.cruise_s = run.brake_s = run.start_s + (peak - entry) / acceleration
        spare2 = gain2 + entry2 + exit2 - 2 * peak2
        if spare2 > 0.0:
            run.brake_s += spare2 / (2 * acceleration * peak)
        run.end_s = end_s = run.brake_s + (peak - math.sqrt(exit2)) / acceleration
        ends_s = self._segment_ends_s
        whole = int((end_s - run.start_s) / _SEGMENT_S - 1e-6)
        if not ends_s:
            self._free_s = end_s
        elif whole < len(ends_s):
            self._free_s = ends_s[whole]
        else:
            self._free_s = run.start_s + (whole + 1 - len(ends_s)) * _SEGMENT_S
