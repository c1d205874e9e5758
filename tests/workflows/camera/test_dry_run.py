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
