"""The SO-101 with weight and inertia, and with each kind of servo that it may have."""

import math
import random
from itertools import pairwise

import pytest

from controller import events
from controller.arms.drivers.so101 import kinematics, sag
from controller.arms.link.stop import Interrupted
from controller.errors import DeviceError, DeviceRestartedError, LineError
from controller.motion.geometry import between
from controller.simulation.bench import Bench
from firmware_sim.devices.so101 import body
from firmware_sim.devices.so101 import servo as sts
from tests.arms.test_so101 import ONE_BLOCK, RIG, Trace, at_top_block, connected, go, play
from tests.support.campaign import INTERRUPTIONS, Case, subject
from tests.support.host import host
from tests.support.rigs import rig_with, tower
from tests.support.so101 import MOVING_FLAGS, So101Build

pytestmark = pytest.mark.slow

# The encoders do not see backlash, so without it they and the world can be compared.
TIGHT = rig_with("so101", arm={"backlash": 0, "speed": 120, "acceleration": 600})


def fitted(bench, nm_rad, gain=None, extra_kg=0.0, **servo_figures):
    """With a `gain`, the servos' registers tell of another stiffness than they have."""
    for servo in bench.device.servos:
        servo.eeprom[sts.P_GAIN] = servo.memory[sts.P_GAIN] = gain or round(nm_rad / 0.375)
        servo.nm_rad_per_gain_volt *= nm_rad / servo.stiffness_nm_rad
        vars(servo).update(servo_figures)
    bench.device.weight = body.Weight(extra_kg)
    return bench


def above_pad(nm_rad, **figures):
    arm, bench = connected(TIGHT, bench=fitted(Bench(TIGHT, tower(TIGHT)), nm_rad, **figures))
    arm.home()
    go(arm, (165, 0, 60), (165, 0, 30))
    return arm, bench


def tip(bench):
    bench.wire.advance(bench.wire.now_s + 2)
    return bench.world.pose[1:4]


def off_path_mm(point, path):
    def off_line_mm(start, end):
        along = sum((p - a) * (b - a) for p, a, b in zip(point, start, end, strict=True))
        share = along / (math.dist(start, end) ** 2 or 1)
        return math.dist(point, between(start, end, min(max(share, 0), 1)))

    return min(off_line_mm(*line) for line in pairwise(path))


def test_host_and_simulator_agree_on_the_weight():
    chance, weight = random.Random(1), body.Weight()
    for _ in range(50):
        joints = tuple(chance.uniform(-95, 95) for _ in range(5))
        true = weight.torques_nm([math.radians(angle) for angle in joints])[:5]
        assert [load.own_nm for load in kinematics.loads(joints)] == pytest.approx(true, abs=0.003)


def test_without_the_lead_the_standard_kit_cannot_make_its_first_move(mocker):
    mocker.patch.object(sag.Sag, "lead", return_value=0.0)
    bench = Bench(RIG, tower(RIG))
    with pytest.raises(DeviceError, match="mm from its path"):
        play(bench)
    assert bench.world.moves == 0


@pytest.mark.parametrize(
    "figures",
    [
        {"speed_unit": 50},
        {"latency_s": 0.025},
        {"breakaway": 2.0},
        {"volts": 12, "gain": 32},
        {"speed_unit": 50, "latency_s": 0.025, "breakaway": 2.0, "wrist_kg": 0.06},
    ],
    ids=str,
)
def test_each_kind_of_servo_plays_in_time_with_no_retry(figures):
    bench, said = So101Build(**figures).fit(Bench(RIG, tower(RIG))), []
    connection = host(RIG, bench)
    connection.listeners.append(said.append)
    result = play(bench, connection=connection)
    assert (result.position, result.incidents) == (tower(RIG, -1).as_dict(), ())
    assert result.seconds < 50 and not any(isinstance(event, events.Notice) for event in said)


def test_the_moving_flag_changes_nothing_that_is_sent():
    def sent_with(flag):
        bench, sent = So101Build(moving_flag=flag).fit(Bench(ONE_BLOCK, tower(ONE_BLOCK))), []
        bench.wire.tap = lambda time_s, is_command, data: is_command and sent.append(data)
        assert play(bench, ONE_BLOCK).status == "solved"
        return tuple(sent)

    assert len(set(map(sent_with, MOVING_FLAGS))) == 1


def test_encoders_that_flicker_do_not_keep_the_arm_from_resting(mocker):
    chance, read = random.Random(1), sts.Servo.read

    def flickering(servo, address, count):
        servo.encoder += (flicker := chance.choice((-1, 0, 1)))
        data = read(servo, address, count)
        servo.encoder -= flicker
        return data

    mocker.patch.object(sts.Servo, "read", flickering)
    assert play(Bench(ONE_BLOCK, tower(ONE_BLOCK)), ONE_BLOCK).status == "solved"


@pytest.mark.parametrize(
    ("nm_rad", "figures", "on_the_way_mm"),
    [
        (5, {}, 3),
        (35, {}, 2),
        (5, {"gain": 90}, 3),
        (35, {"gain": 16}, 2),
        (5, {"friction_nm": 0.0}, 3),
        (5, {"friction_nm": 0.1}, 7),
        (5, {"extra_kg": 0.06}, 4),
        (5, {"damping_nm_s_rad": 0.3}, 4.5),
    ],
    ids=str,
)
def test_the_tip_keeps_to_the_path_whatever_the_first_guess(nm_rad, figures, on_the_way_mm):
    bench = fitted(Bench(TIGHT, tower(TIGHT)), nm_rad, **figures)
    connection, trace, paths, strays, misses = host(TIGHT, bench), Trace(bench), [], [], []

    def measure(event):
        if isinstance(event, events.PathBegan):
            paths.append([event.start, *(waypoint.point for waypoint in event.path)])
            trace.clear()
        elif isinstance(event, events.PathEnded) and paths:
            path = paths.pop()
            strays.extend(off_path_mm(pose[1:4], path) for pose in trace)
            misses.append(math.dist(bench.world.pose[1:4], path[-1]))

    connection.listeners.append(measure)
    play(bench, TIGHT, connection)
    assert (bench.position(), bench.world.incidents) == (tower(RIG, -1).as_dict(), [])
    assert max(strays) < on_the_way_mm and max(misses) < 1.5


@pytest.mark.parametrize(("nm_rad", "gain"), [(5, None), (5, 90), (35, 16)])
@pytest.mark.parametrize("mishap", INTERRUPTIONS)
def test_a_new_host_finishes_a_game_that_was_cut_short(mishap, nm_rad, gain):
    chance = random.Random(f"{mishap}{nm_rad}{gain}")
    for place in chance.sample(range(60, subject("so101").commands - 120), 2):
        case = Case("so101", mishap, place)
        fitted(case.bench, nm_rad, gain)
        assert case.play() == "resumed"


@pytest.mark.parametrize(("nm_rad", "gain"), [(5, None), (5, 90), (35, 16)])
def test_halts_and_new_hosts_leave_a_standing_arm_exactly_where_it_is(nm_rad, gain):
    arm, bench = above_pad(nm_rad, gain=gain)
    before = tip(bench)
    for _ in range(10):
        arm.halt()
        arm = connected(TIGHT, bench=bench)[0]
        arm.halt()
        arm.stiffen()
    assert tip(bench) == before


@pytest.mark.parametrize("nm_rad", [5, 35])
def test_a_level_move_that_is_halted_again_and_again_stays_level(nm_rad):
    arm, bench = above_pad(nm_rad)
    go(arm, (165, 0, 60), (150, 90, 60))
    trace, advance = Trace(bench), bench.wire.advance
    for _ in range(8):
        stop_s = bench.wire.now_s + 0.15

        def until_stopped(until_s, stop_s=stop_s):
            advance(min(until_s, stop_s))
            if until_s > stop_s:
                raise Interrupted

        bench.wire.advance = until_stopped
        with pytest.raises(Interrupted):
            go(arm, (150, -120, 60))
        bench.wire.advance = advance
        arm.halt()
    assert bench.world.pose.y < 50
    assert max(abs(pose.z - 60) for pose in trace) < 2.5


@pytest.mark.parametrize("nm_rad", [5, 35])
def test_a_pose_reads_the_same_whether_it_is_reached_by_hand_or_by_jog(nm_rad):
    arm, bench = above_pad(nm_rad)
    for place in ((170, 3, 10), (160, -4, 12), (161, -4, 12), (161, -4, 11)):
        go(arm, place)
        jogged = tip(bench)
        arm.go_limp()
        bench.device.lead_by_hand(*jogged)
        assert math.dist(arm.status().position, place) < 1.2
        arm.stiffen()
        assert math.dist(tip(bench), jogged) < 0.6


def test_an_obstacle_is_neither_pressed_on_nor_taken_for_weight(mocker):
    arm, bench = above_pad(6)
    elbow = bench.device.servos[2]
    mocker.patch.object(elbow, "friction_nm", 10.0)
    with pytest.raises(LineError, match="from its path"):
        go(arm, (165, 0, 5))
    arm.halt()
    goal, position = elbow.word(sts.GOAL), elbow.word(sts.POSITION)
    # The elbow's weight alone takes 33 steps.
    assert abs(position - goal - 33) < 30
    mocker.stopall()
    go(arm, (165, 0, 40))
    trace = Trace(bench)
    go(arm, (165, 0, 10))
    assert min(pose.z for pose in trace) > 9 and math.dist(tip(bench), (165, 0, 10)) < 1


def test_a_voltage_alarm_gives_the_volts_and_the_other_joints_do_not_sink():
    arm, bench = at_top_block()
    before, pan = tip(bench), bench.device.servos[0]
    pan.memory[sts.STATUS], pan.memory[sts.VOLTAGE] = sts.BAD_VOLTAGE, 38
    with pytest.raises(DeviceRestartedError, match=r"3\.8 V.*check the power supply") as caught:
        arm.status()
    assert "cool" not in str(caught.value)
    assert math.dist(tip(bench), before) < 0.5
