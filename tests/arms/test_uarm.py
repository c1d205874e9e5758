"""What is particular to the uArm driver."""

import math
import re

import pytest

import controller
from controller.arms.drivers.uarm.motion import LINKS
from controller.arms.link.stop import Interrupted, StopSwitch
from controller.errors import DeviceError, DeviceRestartedError, LineError, RigError
from controller.motion.geometry import Waypoint, between
from controller.simulation.bench import Bench
from controller.workflows.core.links import create_arm
from firmware_sim.devices.uarm.version3 import Version3
from firmware_sim.devices.uarm.version4 import Version4
from firmware_sim.world import Observer
from tests.support.host import host
from tests.support.rigs import game_of, rig_with, tower

PRESET = "uarm-swift-pro"
both_firmwares = pytest.mark.parametrize("firmware", [3, 4])


class Trial(Observer):
    def __init__(self, firmware=4, faults=(), rig_says=None):
        built = rig_with(PRESET, arm={"firmware": firmware})
        self.rig = rig_with(PRESET, arm={"firmware": rig_says}) if rig_says else built
        self.bench = Bench(built, tower(built), faults)
        self.device, self.wire, self.world = self.bench.device, self.bench.wire, self.bench.world
        self.switch = StopSwitch()
        self.warnings, self.poses = [], []
        self.world.observers.append(self)

    def moved(self, pose):
        self.poses.append(pose)

    def connect(self):
        self.arm = create_arm(self.rig, self.bench.link(self.switch), self.warnings.append)
        self.arm.connect()
        self.arm.status()
        return self

    def assert_solves(self):
        host(self.rig, self.bench).play(game_of(self.rig))
        assert self.bench.position() == tower(self.rig, -1).as_dict()
        assert not self.world.incidents


@both_firmwares
def test_the_arm_s_own_version_counts_and_not_the_rig_s(firmware):
    trial = Trial(firmware, rig_says=7 - firmware).connect()
    assert len(trial.warnings) == 1 and f"set arm.firmware to {firmware}" in trial.warnings[0]
    trial.assert_solves()


@pytest.mark.parametrize(("release", "too_fast"), [((4, 2, 0), True), ((4, 3, 0), False)])
def test_firmware_that_outruns_the_rig_s_speed_draws_a_warning(release, too_fast):
    trial = Trial()
    trial.device.release = release
    trial.connect().arm.move([Waypoint(200, 150, 120, 60.0)])
    seconds = trial.world.last_motion_s - trial.world.first_motion_s
    assert (150 / seconds > 60) == too_fast
    assert ["firmware 4.2.0" in warning for warning in trial.warnings] == [True] * too_fast
    trial.assert_solves()


def reword(trial, pattern, instead):
    send = trial.device.send
    trial.device.send = lambda data: send(re.sub(pattern, instead, data))


@both_firmwares
@pytest.mark.parametrize(
    ("pattern", "instead"),
    [
        (rb"(\$\d+ ok[^\r\n]*)", rb"\1  T21.5"),
        (rb" ([YZLR]-?\d)", rb"   \1"),
        (rb",WPos:[^>]*>", rb",Buf:0,RX:0>"),
        (rb"(ok V[34]\.\d+\.\d)", rb"\1-beta"),
    ],
)
def test_further_words_in_a_reply_are_passed_over(firmware, pattern, instead):
    trial = Trial(firmware)
    reword(trial, pattern, instead)
    trial.connect().arm.move([Waypoint(200, 40, 60, 100.0)])
    assert trial.arm.status().position == pytest.approx((200, 40, 60), abs=0.5)
    assert trial.world.pose[1:4] == pytest.approx((200, 40, 60), abs=0.5)


@pytest.mark.parametrize(
    ("pattern", "instead", "named"),
    [(rb"V3\.2\.0", b"V2.2.3", "firmware 2.2.3"), (rb"SwiftPro", b"Swift", "itself 'V?Swift'")],
)
def test_another_uarm_is_named(pattern, instead, named):
    trial = Trial(3)
    reword(trial, pattern, instead)
    with pytest.raises(DeviceError, match=named):
        trial.connect()


def test_a_board_with_other_firmware_is_quoted():
    trial, other = Trial(), rig_with("grbl-gantry")
    trial.bench = Bench(other, tower(other))
    with pytest.raises(DeviceError, match="looks like Grbl"):
        trial.connect()


def test_the_gripper_plays_on_firmware_4():
    rig = rig_with("uarm-3-gripper", arm={"firmware": 4})
    result = controller.run(rig, dry_run=True)
    assert (result.position, result.incidents) == (tower(rig, -1).as_dict(), ())


@both_firmwares
@pytest.mark.parametrize("target", [(200, 90, 120), (200, 0, 50), (300, 0, 100), (150, -80, 70)])
def test_no_axis_exceeds_the_waypoint_s_speed(firmware, target):
    trial = Trial(firmware).connect()
    trial.arm.move([Waypoint(*target, 30.0)])
    fastest_mm_s = max(
        abs(new[axis] - old[axis]) / (new.time_s - old.time_s)
        for old, new in zip(trial.poses, trial.poses[8:], strict=False)
        for axis in (1, 2, 3)
    )
    assert 18 < fastest_mm_s < 33


@both_firmwares
def test_another_program_s_work_mode_is_put_right_with_a_word(firmware):
    trial = Trial(firmware, ["leftover-state"]).connect()
    assert len(trial.warnings) == 1 and "normal work mode" in trial.warnings[0]
    assert trial.world.travel_mm == 0
    trial.assert_solves()


@both_firmwares
def test_an_arm_on_usb_power_alone_is_named(firmware):
    trial = Trial(firmware)
    trial.device.has_power = False
    with pytest.raises(DeviceError, match="12 V"):
        trial.connect()


def test_losing_motor_power_ends_the_run():
    trial = Trial().connect()
    trial.device.send(b"@5 V0\n")
    with pytest.raises(DeviceRestartedError, match="12 V"):
        trial.arm.status()


@both_firmwares
def test_no_part_of_a_path_runs_if_a_waypoint_is_out_of_reach(firmware):
    trial = Trial(firmware).connect()
    points = [(200, 0, 100), (200, 0, 400), (200, 50, 100)]
    with pytest.raises(DeviceError, match=r"cannot reach x 200\.0, y 0\.0, z 400\.0"):
        trial.arm.move([Waypoint(*point, 100.0) for point in points])
    trial.wire.advance(trial.wire.now_s + 5)
    assert trial.world.travel_mm == 0


@pytest.mark.parametrize(("firmware", "word"), [(3, b"Y10.5"), (4, b"Y5010.4")])
def test_nothing_runs_behind_a_damaged_line(firmware, word):
    trial = Trial(firmware).connect()
    write = trial.wire.write
    trial.wire.write = lambda data: write(data.replace(word, word.replace(b".", b",")))
    points = [(200, 0, 60), (200, 10.5, 60), (240, 40, 60)]
    with pytest.raises(LineError):
        trial.arm.move([Waypoint(*point, 100.0) for point in points])
    trial.wire.advance(trial.wire.now_s + 5)
    assert trial.world.pose[1:4] == pytest.approx(points[0], abs=0.3)


@both_firmwares
def test_a_feed_that_lost_its_point_moves_nothing(firmware):
    trial = Trial(firmware).connect()
    write = trial.wire.write
    trial.wire.write = lambda data: write(re.sub(rb"(F\d+)\.", rb"\1", data))
    with pytest.raises(LineError):
        trial.arm.move([Waypoint(200, 40, 120, 20.0)])
    trial.wire.advance(trial.wire.now_s + 5)
    assert trial.world.travel_mm == 0


@pytest.mark.parametrize("line", [b"X3200", b"X5000"])
def test_a_firmware_that_forgets_its_last_target_refuses_the_rest_of_the_path(line):
    # It does so when its own check of the encoders finds that the idle arm was pushed.
    trial = Trial().connect()
    write = trial.wire.write

    def forgetful_write(data):
        if line in data:
            trial.device._modes = trial.device._modes._replace(position=(0.0, 0.0, 0.0))
        write(data)

    trial.wire.write = forgetful_write
    with pytest.raises(LineError):
        trial.arm.move([Waypoint(200, y, 120, 100.0) for y in (0.5, 80, 160)])
    trial.wire.advance(trial.wire.now_s + 5)
    assert trial.world.travel_mm < 1


def test_a_path_longer_than_the_reply_slots_is_followed():
    trial = Trial().connect()
    waiting = []
    trial.wire.tap = lambda *seen: waiting.append(len(trial.device._replies))
    path = [Waypoint(*between((200, 0, 120), (200, 250, 60), n / 30), 30.0) for n in range(1, 31)]
    trial.arm.move(path)
    assert 10 < max(waiting) < 20
    assert trial.world.pose[1:4] == pytest.approx((200, 250, 60), abs=0.4)


def test_a_short_release_time_still_waits_out_the_valve():
    trial = Trial()
    trial.rig = rig_with(PRESET, tool={"release_time": 0.1})
    arm = trial.connect().arm
    trial.wire.advance(trial.wire.now_s + 2)
    arm.grip(44)
    arm.release()
    arm.move([Waypoint(200, 0, 60, 250.0)])
    trial.wire.sync()
    assert trial.world.pose.z == pytest.approx(60, abs=0.3)


@both_firmwares
def test_a_halt_in_a_slow_long_move_leaves_nothing_to_run(firmware):
    trial = Trial(firmware).connect()
    pressed_s = trial.wire.now_s + 6
    trial.wire.tap = lambda time_s, *seen: setattr(trial.switch, "stopping", time_s > pressed_s)
    with pytest.raises(Interrupted):
        trial.arm.move([Waypoint(200, y, 120, 5.0) for y in (40, 200)])
    trial.wire.sync()
    before = trial.world.pose
    with trial.switch.shield():
        trial.arm.halt()
    trial.wire.advance(trial.wire.now_s + 60)
    assert before.y > 1 and math.dist(before[1:4], trial.world.pose[1:4]) < 2


@both_firmwares
def test_a_halt_leaves_a_limp_arm_limp(firmware):
    trial = Trial(firmware).connect()
    trial.arm.go_limp()
    trial.arm.halt()
    trial.device.lead_by_hand(250, 30, 80)
    assert trial.arm.status().position == pytest.approx((250, 30, 80), abs=0.3)


@pytest.mark.parametrize("firmware", [Version3, Version4])
def test_the_planned_reach_lies_within_the_firmware_s(firmware):
    places = [(x, y, z) for x in range(5, 380, 15) for y in (0, 150) for z in range(-150, 200, 10)]
    inside = [place for place in places if LINKS.margin_mm(place) > 2]
    assert len(inside) > 500 and all(map(firmware.real.joints, inside))


def test_a_magnet_is_refused():
    with pytest.raises(RigError, match="no magnet"):
        controller.run(rig_with(PRESET, tool={"type": "magnet"}), dry_run=True)
