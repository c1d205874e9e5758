"""What both firmwares drive: three steppers with encoders, a pump and a gripper."""

import math
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Mapping

from firmware_sim.device import Device
from firmware_sim.devices.uarm.kinematics import TIPS_MM, Geometry, encoder_reading
from firmware_sim.planner import Limits, MotionQueue, Point
from firmware_sim.world import World

RX_BYTES = 127
ENCODER_READ_S = 0.04
_REST = (200.0, 0.0, 120.0)


class Machine(Device):
    chatter = b"@6 N0 V0\n"
    # The encoders show lost steps only once the path, which may end down a peg, has been run.
    unpreventable = frozenset({"lost-steps"})

    real: Geometry
    """With the cup's tip, which is what the world follows whatever the work mode."""
    queue: MotionQueue
    """In the angles that the firmware believes."""
    segment_s: float
    """The time that the processor takes to work out one segment."""

    def __init__(self, world: World, has_gripper: bool = False, rest: Point | None = None) -> None:
        super().__init__(world)
        self.has_gripper = has_gripper
        self.has_power = True
        self.geometry = self.real
        self.pump_on = self.gripper_closed = False
        self.motors_on = True
        self.busy_until_s = 0.0
        self.received = bytearray()
        self.unplanned: deque[tuple[Point, int]] = deque()
        """What is left of the line that the main loop is feeding to the planner."""
        self._rest = rest or self.real.joints(_REST) or ()
        self._astray: Point = (0.0, 0.0, 0.0)
        self._cutting_short = False
        self.queue = self._new_queue()
        self._put(self._rest)
        self.reboot()

    @abstractmethod
    def _new_queue(self) -> MotionQueue: ...

    @abstractmethod
    def _boot(self) -> None: ...

    @abstractmethod
    def _leave_state(self) -> None:
        """What an earlier program may have left."""

    # Motors and encoders.

    def queue_of(self, limits: Limits, capacity: int, segments: int = 0) -> MotionQueue:
        return MotionQueue(limits, capacity, self._rest, self._moved, segments=segments)

    def _moved(self, time_s: float, believed: Point) -> None:
        astray = self._astray
        base = believed[2] + astray[2]
        x, y, z = self.real.tip((believed[0] + astray[0], believed[1] + astray[1], base))
        self.world.move_tool(time_s, x, y, z, math.radians(base))

    def true_joints(self) -> Point:
        return tuple(a + b for a, b in zip(self.queue.position(), self._astray, strict=True))

    def measured(self) -> Point:
        self.pose_was_read()
        return encoder_reading(self.true_joints())

    def believe(self, believed: Point) -> None:
        """Stop dead, and take the arm to be at these angles."""
        true = self.true_joints()
        self.queue.abort(believed)
        self._astray = tuple(a - b for a, b in zip(true, believed, strict=True))

    def believe_encoders(self) -> None:
        self.believe(encoder_reading(self.true_joints()))

    def _put(self, joints: Point) -> None:
        self._astray = tuple(a - b for a, b in zip(joints, self.queue.position(), strict=True))
        self.world.put_tool(*self.real.tip(joints), math.radians(joints[2]))

    def feed_planner(self) -> None:
        """Plan the next block, if there is room, and start on the one after it."""
        queue = self.queue
        if self._cutting_short and queue.moving:
            self._cutting_short = False
            self.unplanned.clear()
            queue.abort()
            self.start_ignoring_moves()
        elif not queue.full:
            self._plan(self.unplanned.popleft()[0])
            self.work_out_next_block()

    @abstractmethod
    def _plan(self, joints: Point) -> None: ...

    def work_out_next_block(self) -> None:
        if self.unplanned:
            self.spend(self.segment_s * self.unplanned[0][1])

    def spend(self, seconds: float) -> None:
        self.busy_until_s = max(self.busy_until_s, self.now_s) + seconds

    # Tools.

    def switch(self, pump_on: bool, gripper_closed: bool) -> None:
        self.pump_on, self.gripper_closed = pump_on, gripper_closed
        self.world.set_tool(self.now_s, gripper_closed if self.has_gripper else pump_on)

    def sensed(self, gripper: bool) -> int:
        """0 off, 1 working, 2 holding."""
        if not (self.gripper_closed if gripper else self.pump_on):
            return 0
        return 2 if gripper == self.has_gripper and self.world.holding(self.now_s) else 1

    def set_mode(self, mode: float) -> None:
        if mode in TIPS_MM:
            self.geometry = self.real._replace(mode=int(mode))

    # What a person or a fault does.

    def reboot(self) -> None:
        self.received.clear()
        self.unplanned.clear()
        self.believe_encoders()
        self.switch(False, False)
        self.motors_on, self.busy_until_s = True, self.now_s
        self._boot()

    def carry_to_rest(self) -> None:
        self._put(self._rest)
        self.believe_encoders()

    def lead_by_hand(self, x: float, y: float, z: float) -> None:
        if not self.motors_on and (joints := self.real.joints((x, y, z))):
            self._put(joints)

    def joints(self) -> list[tuple[float, float, float]]:
        return self.real.skeleton(self.true_joints())

    def faults(self) -> Mapping[str, Callable[[], None]]:
        return {
            "cut-short": self._cut_short,
            "ignored-move": self.start_ignoring_moves,
            "leftover-state": self._leave_state,
            "lost-steps": self._lose_steps,
        }

    def _cut_short(self) -> None:
        self._cutting_short = True

    def _lose_steps(self) -> None:
        lower, upper, base = self._astray
        radius_mm = math.hypot(self.world.pose.x, self.world.pose.y)
        self._astray = lower, upper, base + math.degrees(3 / radius_mm)
        self._moved(self.now_s, self.queue.position())
