"""The reader, on painted toys: right or unsure, and never wrong."""

import io
import json
import zipfile
from functools import cache

import cv2
import numpy as np
import pytest

from benchmarks.scenes.cases import PEGS, cases, changed_toys, lessons, rig_and_marks
from benchmarks.scenes.painter import draw
from benchmarks.scenes.stage import SIZE, Paint, Solid, Stage
from controller.camera.learn import check_marks, learn
from controller.camera.reading import Doubt, PegEnds
from controller.camera.setup import Setup
from controller.camera.training_positions import learning_positions, proof_positions, unseen
from controller.errors import InputError
from controller.puzzle.position import Position
from controller.puzzle.solver import plan
from controller.rig.changes import moved, with_values
from controller.workflows.camera.look import learn_from_file, look_at_files

pytestmark = pytest.mark.slow

SPREAD = {"A": [4, 1], "B": [3], "C": [2]}


@cache
def learned():
    stage = Stage(1, 4, "coloured", 25)
    rig, marks = rig_and_marks(stage)
    pictures = lessons(stage, draw)
    return rig, marks, pictures, learn(rig, marks, pictures)


def picture_of(stacks, lifted=(0, 0), **changes):
    stage = Stage(1, 4, "coloured", 25)
    return stage.photograph(draw(stage.scene(stacks, lifted)), **changes)


def read(picture, disks=None):
    return learned()[-1].read(picture, disks)


@pytest.mark.parametrize("changes", [{}, {"gains": (0.5, 0.6, 0.7)}, {"nudge": (9, -6, 1)}])
def test_a_new_position_is_read(changes):
    assert read(picture_of(SPREAD, **changes)).to_json()["position"] == SPREAD


@pytest.mark.parametrize(
    ("stacks", "lifted", "disks", "expected"),
    [
        ({"A": [4, 1], "C": [2]}, (0, 0), None, (Doubt.MISSING, 3, None)),
        (SPREAD, (2, 8), None, (Doubt.ALOFT, 2, "C")),
        ({"A": [4, 1], "B": [2, 3]}, (0, 0), None, (Doubt.ILLEGAL, 3, "B")),
        (SPREAD, (0, 0), 3, (Doubt.EXTRA, 4, "A")),
    ],
)
def test_a_mishap_is_named(stacks, lifted, disks, expected):
    reading = read(picture_of(stacks, lifted), disks)
    assert (reading.position, reading.doubt, reading.disk, reading.peg) == (None, *expected)


def test_other_disks_on_the_same_base_are_noticed():
    stage = Stage(1, 4, "coloured", 25)
    for kind, scene in changed_toys(stage, SPREAD):
        reading = read(stage.photograph(draw(scene)))
        assert reading.position is None, kind
        assert reading.doubt == Doubt.CHANGED or kind != "other colours"


def test_shadows_that_look_like_a_smaller_disk_in_the_set_up_are_not_taken_for_one():
    stage = Stage(3007, 6, "flat", 18)
    reader = learn(*rig_and_marks(stage), lessons(stage, draw, by_hand=True))
    for case in cases(stage, draw, clear=8):
        if case.kind in ("clear", "camera nudged", "fewer disks", "a disk more"):
            assert reader.read(case.picture, case.disks).position == case.position, case.kind


def test_a_game_with_fewer_disks_is_read():
    assert str(read(picture_of({"B": [2], "C": [1]}), 2).position) == "B=2 C=1"


def test_an_empty_peg_behind_something_of_the_toys_colour_is_blocked():
    stage = Stage(1, 4, "coloured", 25)
    scene = stage.scene({"A": [4, 3, 2, 1]})
    wood = Paint(scene.solids[1].paint.rgb)
    hand = Solid("limb", (stage.feet["C"][0], -40, 25), (400, -40, 25, 45), wood)
    scene = type(scene)(**{**vars(scene), "solids": (*scene.solids, hand)})
    reading = read(stage.photograph(draw(scene)))
    assert (reading.doubt, reading.peg) == (Doubt.BLOCKED, "C")


def test_a_useless_picture_says_why():
    picture = picture_of(SPREAD)
    assert read(picture // 20).doubt == read(np.full_like(picture, 255)).doubt == Doubt.DARK
    for other in (picture[:, ::-1], picture[:360], np.roll(picture, 150, axis=1)):
        assert read(other.copy()).doubt == Doubt.MOVED


@pytest.mark.parametrize(
    "toy", [(103, 8, "wood", 35), (105, 4, "wood", 20, True), (107, 3, "coloured", 60, True, False)]
)
def test_other_toys_are_read_and_never_wrongly(toy):
    stage = Stage(*toy)
    reader = learn(*rig_and_marks(stage), lessons(stage, draw, by_hand=True))
    for case in cases(stage, draw):
        seen = reader.read(case.picture, case.disks).position
        assert seen == case.position or (seen is None and case.kind != "clear"), case.kind


@pytest.mark.parametrize("disks", range(1, 9))
def test_the_lessons_show_everything_in_few_moves(disks):
    start = Position.tower(PEGS, disks, "B")
    played, dealt = learning_positions(start), learning_positions(start, by_hand=True)
    assert played[0] == dealt[0] == start
    assert not unseen(played, PEGS, disks) and not unseen(dealt, PEGS, disks)
    assert len(dealt) <= 6
    assert plan(start, played[-1]).count <= 2 ** (disks - 1)
    assert not set(proof_positions(played)) & set(played)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda marks: {"A": marks["A"], "B": marks["B"]}, "the marks are for A, B"),
        (lambda marks: {**marks, "C": marks["B"]}, "almost the same place"),
        (lambda marks: {**marks, "C": PegEnds((900, 10), (900, 5))}, "outside the picture"),
        (lambda marks: {**marks, "B": PegEnds(*marks["B"][::-1])}, "do not fit"),
        (lambda marks: {peg: PegEnds(*np.divide(one, 7)) for peg, one in marks.items()}, "small"),
    ],
)
def test_bad_marks_get_advice(change, words):
    rig, marks, *_ = learned()
    with pytest.raises(InputError, match=words):
        check_marks(rig, change(marks), SIZE)


def test_pictures_that_teach_too_little_or_something_false_are_refused():
    rig, marks, pictures, _ = learned()
    with pytest.raises(InputError, match="no picture shows peg A bare"):
        learn(rig, marks, pictures[:1])
    with pytest.raises(InputError) as refusal:
        learn(rig, {**marks, "A": marks["C"], "C": marks["A"]}, pictures)
    assert refusal.value.code == "camera-pictures"


def test_a_changed_toy_is_noticed():
    rig, *_, reader = learned()
    reader.setup.check_toy(moved(rig, 1, 1))
    with pytest.raises(InputError, match="the place of peg A"):
        reader.setup.check_toy(moved(rig, 20, 0))
    with pytest.raises(InputError, match="disk_thickness"):
        reader.setup.check_toy(with_values(rig, {"toy.disk_thickness": 12.0}))


@pytest.mark.parametrize(
    ("keys", "words"),
    [({"version": 2}, "another version"), ({"pegs": {}}, "damaged"), (None, "damaged")],
)
def test_a_stored_set_up_that_cannot_be_used_is_refused(keys, words):
    whole, changed = learned()[-1].setup.to_bytes(), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(changed, "w") as new:
        facts = json.dumps(json.loads(old.read("setup.json")) | (keys or {}))
        for name in old.namelist():
            new.writestr(name, facts if name == "setup.json" else old.read(name))
    with pytest.raises(InputError, match=words):
        Setup.from_bytes(changed.getvalue() if keys else whole[:5000], "rig.camera.zip")


def test_a_set_up_from_files_is_kept_beside_the_rig_and_reads(tmp_path):
    rig, marks, pictures, _ = learned()
    rig = rig.from_file(tmp_path / "rig.yaml")
    listed = [{"file": f"{n}.png", "position": str(at)} for n, (_, at) in enumerate(pictures)]
    for entry, (picture, _) in zip(listed, pictures, strict=True):
        cv2.imwrite(str(tmp_path / entry["file"]), picture)
    ends = {peg.lower(): mark._asdict() for peg, mark in marks.items()}
    (tmp_path / "s.json").write_text(json.dumps({"marks": ends, "pictures": listed}), "utf-16")
    cv2.imwrite(str(tmp_path / "new.jpg"), picture_of(SPREAD))
    assert learn_from_file(rig, tmp_path / "s.json").file == tmp_path / "rig.camera.zip"
    (reading,) = look_at_files(rig, [tmp_path / "new.jpg"], overlays=tmp_path / "seen")
    assert reading.position.as_dict() == SPREAD
    assert cv2.imread(str(tmp_path / "seen" / "1-new.seen.jpg")).shape == pictures[0][0].shape
