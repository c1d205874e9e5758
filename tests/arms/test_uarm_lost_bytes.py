"""No byte that a move's line loses, and no line that comes twice, takes a uArm off its path."""

import random
import re

import pytest

from controller.arms.drivers.uarm.motion import LINKS
from controller.arms.drivers.uarm.move_lines import move_lines
from firmware_sim.devices.uarm.gcode4 import Modes, Refusal, parse
from firmware_sim.devices.uarm.version4 import Version4
from tests.support.campaign import Case, subject
from tests.support.lost_bytes import Trial
from tests.support.rigs import rig_with

TAUGHT = {
    "A": {"x": 221.37, "y": 75.62, "z": 10.45},
    "B": {"x": 219.81, "y": -0.24, "z": 10.3},
    "C": {"x": 218.93, "y": -74.17, "z": 9.75},
}
both_firmwares = pytest.mark.parametrize("firmware", [3, 4])


def trial_of(firmware):
    return Trial(rig_with("uarm-swift-pro", pegs=TAUGHT, arm={"firmware": firmware}))


@both_firmwares
def test_a_line_that_lost_a_byte_does_no_harm_and_needs_nobody(firmware):
    trial = trial_of(firmware)
    places = random.Random(firmware).sample(trial.places(rb"[-.\dXYZ]"), 12)
    assert {trial.lose(*place) for place in places} == {"solved"}


@pytest.mark.slow
@both_firmwares
def test_that_holds_for_every_byte_of_a_move(firmware):
    trial = trial_of(firmware)
    assert {trial.lose(*place) for place in trial.places()} == {"solved"}


@pytest.mark.slow
def test_no_command_that_comes_twice_moves_the_tool_twice():
    places = subject("uarm-swift-pro").places("repeated-command")[30:70]
    assert {Case("uarm-swift-pro", "repeated-command", at).play() for at in places} == {"solved"}


def test_no_line_outgrows_firmware_4_s_slot_when_a_line_end_is_lost():
    for data in trial_of(4).lines:
        for end in re.finditer(rb"\n", data):
            assert max(map(len, (data[: end.start()] + data[end.end() :]).split(b"\n"))) < 50


def reached(lines):
    """The targets within reach that firmware 4's parser makes of these lines."""
    modes, found = Modes(), []
    for line in lines:
        try:
            modes, targets = parse(line, modes, (0.0, 0.0, 0.0))
        except Refusal:
            continue
        found += filter(Version4.real.joints, targets)
    return found


@pytest.mark.parametrize("planes", [("G18", "G19"), ("G19", "G18")])
def test_anywhere_in_reach_a_lost_digit_sign_or_point_leaves_only_right_targets(planes):
    chance = random.Random(planes[0])
    places = [tuple(chance.uniform(-360, 360) for _ in "xyz") for _ in range(200)]
    places = [place for place in places if LINKS.margin_mm(place) > 2]
    assert len(places) > 10
    for first, second in zip(places[:5], places[5:], strict=False):
        lines = [
            *move_lines(None, first, 50.0, planes[0]),
            *move_lines(first, second, 50.0, planes[1]),
        ]
        assert reached(lines) == [pytest.approx(at, abs=0.06) for at in (first, second)]
        text = "\n".join(lines)
        for numbers in re.finditer(r"X[^F\n]*", text):
            for at in range(*numbers.span()):
                found = reached((text[:at] + text[at + 1 :]).split("\n"))
                assert (
                    found == [pytest.approx(to, abs=0.07) for to in (first, second)][: len(found)]
                )
