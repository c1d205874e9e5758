"""A dry run's camera learns any toy that we offer, and any part of it."""

import pytest

from controller.workflows.rigs.design import design_toy
from tests.support.camera import Watched
from tests.support.rigs import rig_named

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("view", ["front", "above"])
@pytest.mark.parametrize("name", ["ender-3", "dobot-magician", "mearm"])
def test_one_disk_on_a_plain_base_is_not_taken_for_a_mirrored_picture(name, view):
    with Watched(rig_named(name), view=view) as robot:
        robot.world.arrange({"A": [1]})
        assert robot.play(1).status == "solved"
        assert robot.table() == "C=1"


@pytest.mark.parametrize("name", ["ender-3", "mearm", "so101"])
def test_a_mirrored_picture_of_a_symmetrical_toy_is_told_by_the_desk_around_it(name):
    with Watched(rig_named(name), view="above") as robot:
        robot.world.arrange({"C": [3, 2, 1]})
        camera = robot.connection.camera
        picture, reader = camera.picture(), camera.reader(3)
        assert str(reader.read(picture).position) == "C=3,2,1"
        assert reader.read(picture[:, ::-1].copy()).doubt == "moved"


@pytest.mark.parametrize("name", ["cnc-3018", "modbus-plc"])
def test_a_designed_toy_whose_pegs_stand_in_a_ring_is_seen_from_the_front(name):
    with Watched(design_toy(rig_named(name), 6).rig) as robot:
        assert robot.play(goal="A=6,5,4 C=3,2,1").status == "solved"
        assert robot.table() == "A=6,5,4 C=3,2,1"


@pytest.mark.parametrize("name", ["grbl-gantry", "modbus-plc"])
def test_a_tall_tower_of_thin_disks_is_followed_to_the_end(name):
    with Watched(design_toy(rig_named(name), 8).rig.with_smallest(7)) as robot:
        assert robot.play().status == "solved"
        assert robot.table() == "C=7,6,5,4,3,2,1"


@pytest.mark.parametrize(
    ("name", "disks", "view"),
    [
        pytest.param("dobot-magician", 5, "above", id="thin disks are not out of order"),
        pytest.param("uarm-swift-pro", 6, "above", id="nor is a lone wide one"),
        pytest.param("so101", 4, "above", id="an arm with a thin reach swings out of view"),
        pytest.param("so101", 4, "front", id="backlash does not make other sizes"),
        pytest.param("mearm", 5, "front", id="backlash does not make a smaller disk"),
        pytest.param("eezybotarm", 6, "above", id="backlash does not make disks alike"),
    ],
)
def test_a_game_that_goes_well_is_not_stopped(name, disks, view):
    with Watched(design_toy(rig_named(name), disks).rig, view=view) as robot:
        assert robot.play().status == "solved"
        assert robot.table() == "C=" + ",".join(map(str, range(disks, 0, -1)))


@pytest.mark.parametrize("stack", [[4, 5, 3, 2, 1], [5, 3, 4, 2, 1], [5, 4, 3, 1, 2]])
def test_wide_thin_disks_that_are_out_of_order_give_no_position(stack):
    with Watched(design_toy(rig_named("dobot-magician"), 5).rig, view="above") as robot:
        robot.world.arrange({"A": stack})
        camera = robot.connection.camera
        assert camera.reader(5).read(camera.picture()).position is None
