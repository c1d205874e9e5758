"""Teaching and verifying, on every preset and every variant."""

import math
import re

import pytest

from controller import Robot
from controller.arms.arm import HandGuided
from controller.arms.link.stop import StopSwitch
from controller.arms.registry import ARM_MODELS, mechanism_of
from controller.motion.checks.margins import Survey
from controller.rig.taught import NOTE
from controller.rig.text.loader import parse
from controller.simulation.bench import Bench
from controller.workflows.core.links import create_arm
from controller.workflows.rigs.create import new_rig
from tests.support.rigs import FILES, PRESETS, quick_on, rig_named, tower
from tests.workflows.setup.owner import ENTER

QUICK = ("grbl-gantry", "dobot-magician", "mearm")
MISPLACED = (8, -6, 3)


def allowed_mm(rig):
    return Survey(rig, mechanism_of(rig)).error_mm + 0.2


def can_be_led(name):
    rig = rig_named(name)
    link = Bench(rig, tower(rig)).link(StopSwitch())
    return isinstance(create_arm(rig, link, print), HandGuided)


@pytest.mark.parametrize("name", quick_on(*QUICK))
def test_a_misplaced_toy_is_taught_verified_and_solved(desk_with, name):
    desk = desk_with(name, MISPLACED)
    assert desk.hanoi("teach", keys=desk.teach_by_keys()) == 0, desk.screen[-900:]
    assert desk.worst_error_mm() < allowed_mm(desk.rig)
    comments = re.findall("#.*", desk.file.read_text("utf-8"))
    assert comments == [*re.findall("#.*", desk.text), f"# {NOTE}"]
    desk.world.arrange(tower(desk.rig).as_dict())
    assert desk.hanoi("verify", keys=desk.agree()) == 0, desk.screen[-900:]
    assert desk.world.moves == len(desk.rig.pegs)
    assert desk.bench.position() == tower(desk.rig).as_dict()
    assert desk.solves(), desk.world.incidents


def test_a_fork_is_taught_on_the_bare_base_verified_and_solves(desk_with):
    text = new_rig("ender-3", fork=True).decode().replace(", 46, 50]", "]")
    desk = desk_with(text, MISPLACED)
    assert desk.hanoi("teach", keys=desk.teach_by_keys()) == 0, desk.screen[-900:]
    assert "on the ring about the pad's socket" in desk.screen and desk.worst_error_mm() < 0.2
    desk.world.arrange(tower(desk.rig).as_dict())
    assert desk.hanoi("verify", keys=desk.agree()) == 0, desk.screen[-900:]
    assert "are the tines level with the gap" in desk.screen
    assert (desk.world.moves, desk.world.incidents) == (3, [])
    assert desk.solves(), desk.world.incidents


@pytest.mark.parametrize("name", quick_on(*QUICK, among=PRESETS))
def test_a_practice_trial_is_mended_from_the_screen_alone(desk_with, name):
    desk = desk_with(name)
    keys = desk.follow_what_is_seen((1.0, 0.1))
    assert desk.hanoi("verify", "--dry-run", keys=keys) == 0, desk.screen[-900:]
    assert "Corrected" in desk.screen and "Ouch" not in desk.screen
    assert desk.file.read_text("utf-8") == desk.text and not desk.opened


@pytest.mark.parametrize("taught_off_mm", [0, 1])
def test_a_practice_trial_goes_by_what_was_taught_in_practice(taught_off_mm):
    rig = parse(new_rig("grbl-gantry"), None, ARM_MODELS)
    with Robot(rig, dry_run=True) as robot:
        guide = robot.teach()
        while not guide.over:
            if guide.step.name == "touch":
                x, y, z = guide.step.seen
                guide.jog(x + taught_off_mm, y)
                guide.jog(z=z)
            guide.do("accept")
        guide, misses_mm = robot.verify(1), []
        world = robot._connection.bench.world
        while not guide.over:
            assert "not yet taught" not in guide.step.text
            if seen := guide.step.seen:
                misses_mm.append(math.hypot(*seen))
                guide.jog(*seen[:2])
            guide.do("accept")
        assert max(misses_mm) == pytest.approx(taught_off_mm, abs=0.1)
        assert (world.position()["A"], world.moves, world.incidents) == ([1], 3, [])
        assert robot.rig == rig


@pytest.mark.parametrize("name", list(filter(can_be_led, FILES)))
def test_an_arm_with_encoders_is_led_by_hand_and_never_moves_in_the_hand(desk_with, name):
    desk = desk_with(name, MISPLACED)

    def lead():
        yield from desk.get_ready()
        yield "h"
        assert "weight" in desk.screen
        yield ENTER
        while "Enter it is there" in desk.prompt:
            goal = desk.wanted().tip
            for point in ((*desk.tip[:2], goal[2] + 60), (*goal[:2], goal[2] + 60), goal):
                desk.bench.device.lead_by_hand(*point)
            yield ENTER
            assert math.dist(desk.tip, goal) < 1
        assert "let go of it" in desk.screen
        yield from (ENTER, ENTER)

    assert desk.hanoi("teach", keys=lead()) == 0, desk.screen[-900:]
    assert desk.worst_error_mm() < allowed_mm(desk.rig)
    assert desk.solves(), desk.world.incidents


@pytest.mark.parametrize("name", list(filter(can_be_led, PRESETS)))
def test_in_practice_the_keys_lead_the_arm_as_far_as_it_goes(desk_with, name):
    desk = desk_with(name)

    def lead():
        yield from desk.get_ready()
        yield from ("f", "h", ENTER, *["right"] * 30, "h", "left")

    assert desk.hanoi("teach", "--dry-run", keys=lead()) == 0, desk.screen[-900:]
    assert len(set(re.findall(r"y +(\S+) .*led by hand", desk.screen))) > 2


@pytest.mark.parametrize("name", quick_on(*QUICK, among=PRESETS))
def test_a_held_key_takes_the_tool_to_the_edge_of_the_reach_and_no_farther(desk_with, name):
    desk = desk_with(name)

    def hold_keys():
        yield from desk.get_ready()
        for key in ("u", "up", "right"):
            for _ in range(60):
                yield key
                if "out of reach" in desk.readout:
                    break

    assert desk.hanoi("teach", keys=hold_keys()) == 0, desk.screen[-900:]
    assert "out of reach" in desk.screen and "checking the arm" not in desk.screen
    assert mechanism_of(desk.rig).reach_margin_mm(desk.tip) > -allowed_mm(desk.rig)
