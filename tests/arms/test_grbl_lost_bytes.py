"""Grbl has no checksum, so it obeys a line that has lost a byte."""

import math
from functools import cache
from itertools import count

import pytest

from controller.arms.drivers.grbl.course import Course
from controller.arms.drivers.grbl.jog_path import as_jogs
from controller.motion.geometry import Waypoint, nearest
from controller.simulation.bench import Bench
from tests.support.campaign import Case
from tests.support.grbl import solved
from tests.support.host import host
from tests.support.lost_bytes import Trial
from tests.support.rigs import game_of, rig_named, rig_with, tower

TAUGHT = {
    "A": {"x": -240.37, "y": -100.62, "z": -90.45},
    "B": {"x": -155.81, "y": -99.24, "z": -90.3},
    "C": {"x": -70.93, "y": -98.17, "z": -90.75},
}
POINT_OF_Z = rb"Z-\d+\."


@cache
def trial(home=False):
    return Trial(rig_with(pegs=TAUGHT, arm={"home": home}))


def outcome(part, kept):
    """Loses the byte after `kept` from the first line that holds `part`."""
    number, line = next(one for one in enumerate(trial().lines) if part in one[1])
    return trial().lose(number, line.index(kept) + len(kept))


@pytest.mark.parametrize(
    ("part", "kept"),
    [
        pytest.param(b"Z-38F", b"Z", id="the lift goes far too high"),
        pytest.param(b"Z-37.45F", b"Z-37", id="the top of the lift turns back"),
        pytest.param(b"Z-36F", b"X-2", id="the corner shoots sideways"),
        pytest.param(b"X-80.9", b"X-80", id="the way across turns back"),
        pytest.param(b"X-79.9", b"Z-27", id="the disk plunges beside the peg"),
        pytest.param(b"X-70.93Z", b"Z-37", id="the disk plunges down the peg"),
        pytest.param(b"X-70.93Z", b"X-7", id="the descent begins beside the peg"),
        pytest.param(b"Z-85.75F", b"Z-85.", id="a short descent is not the hold button"),
    ],
)
def test_a_line_that_lost_a_byte_does_no_harm_and_needs_nobody(part, kept):
    assert outcome(part, kept) == "solved"


@pytest.mark.slow
def test_only_a_lost_point_in_a_height_can_do_harm():
    points = set(trial().places(POINT_OF_Z))
    others = [place for place in trial().places() if place not in points]
    assert {trial().lose(*place) for place in others[::17]} == {"solved"}
    assert sum(trial().lose(*place) != "solved" for place in points) <= 4


@pytest.mark.slow
def test_a_board_with_soft_limits_refuses_even_that():
    homing = trial(home=True)
    assert {homing.lose(*place) for place in homing.places(POINT_OF_Z)} == {"solved"}


def test_after_jogs_that_never_ran_no_axis_goes_to_where_they_would_have_ended():
    # The fork must leave its stack straight back, and the ignored path ends at another peg.
    assert Case("grbl-gantry+fork", "ignored-move", 100).play() == "solved"


def test_whole_heights_keep_a_corner_and_its_ends_where_they_were():
    start = 0.0, 0.0, -80.3
    corner = [(10 * (n / 20) ** 2, 0.0, -40.3 + 10 * (1 - (1 - n / 20) ** 2)) for n in range(21)]
    jogs = as_jogs(start, tuple(Waypoint(*at, 100.0) for at in corner), (0.007,) * 3, 500.0)
    assert jogs[-1].point == corner[-1] and [jog.z for jog in jogs[2:6]] == [-39, -38, -37, -36]
    legs = list(zip([start, *(jog.point for jog in jogs)], jogs, strict=False))
    for at in corner:
        assert min(math.dist(at, nearest(at, begin, end.point)) for begin, end in legs) < 0.05


def test_a_tool_that_goes_back_along_its_course_has_left_it():
    course = Course([(0, 0, -80), (0, 0, -40), (90, 0, -40)], 0.01)
    assert course.passes((0, 0, -50), 0.0) and not course.passes((0, 0, -51), 0.0)
    assert course.passes((30, 0.2, -40), 0.0) and not course.passes((40, 0, -41), 0.0)


@pytest.mark.parametrize("name", ["grbl-gantry", "cnc-3018"])
@pytest.mark.parametrize("every", [3, 4])
def test_a_report_that_is_torn_by_a_step_stops_nothing(name, every):
    rig = rig_named(name).with_smallest(2)
    bench, polls, cancels = Bench(rig, tower(rig)), count(1), []

    def tear(time_s, is_command, data):
        if data == b"?":
            bench.device.machine.tears_next_report = next(polls) % every == 0
        if data == b"\x85" and bench.world.first_motion_s is not None:
            cancels.append(time_s)

    assert solved(host(rig, bench, taps=[tear]), game_of(rig))
    assert not cancels


def test_one_report_from_too_far_ahead_is_forgotten_but_going_on_back_is_not():
    def verdicts(*heights):
        course = Course([(0, 0, -80), (0, 0, -40)], 0.01)
        return [course.passes((0, 0, z), 0.0) for z in heights]

    assert verdicts(-60, -55, -58, -57.9) == [True, True, False, True]
    assert verdicts(-60, -55, -58, -58.1) == [True, True, False, False]
