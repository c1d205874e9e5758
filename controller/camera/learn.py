"""Learn a set-up from clicks and from pictures of known positions, or say what to change."""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from controller.arms.registry import mechanism_of
from controller.camera.colours import tones_of
from controller.camera.edges import grain_of
from controller.camera.geometry import PegShape
from controller.camera.pictures import Array, Picture, size_of
from controller.camera.pose import Pose, guesses
from controller.camera.reader import Reader, steadier_for
from controller.camera.reading import PegEnds
from controller.camera.refine_pose import PoseRefinement, TrainingPicture
from controller.camera.setup import (
    MAX_PICTURES,
    MAX_SIDE_PX,
    Facts,
    SeenPeg,
    SeenSizes,
    Setup,
    crop_matrix,
    cropped,
)
from controller.camera.training_positions import MAX_DISKS, learning_positions, unseen
from controller.errors import InputError
from controller.puzzle.position import Position
from controller.rig.model import Rig

# Pictures are scaled until the largest disk is this wide, so that one set of limits suits all.
_WIDEST_PX = 120
# Once scaled. Without the search, disks of 6.5 pixels settle on one another's edges.
_THIN_PX = 7.5
_TOLERABLE_RISE_MM = 6.0
# A ruler tells a hole from its peg poorly, and real disks lie further off centre than it says.
_LEAST_SLACK_MM = 0.75
_BEST_VIEW = "Plain disks read best from 10 to 45 degrees above the table, lit from one side"
_CLOSER = "move the camera closer, or choose a higher resolution"


def check_marks(rig: Rig, marks: Mapping[str, PegEnds], size: tuple[int, int]) -> list[str]:
    """Advice on the clicks and the camera's place. What cannot work is an `InputError`."""
    pose, vector = _cameras(rig, marks, size)[0]
    advice = _judge_view(rig, pose.shapes(vector), size)
    if all(mark.tip[1] > mark.foot[1] + 10 for mark in marks.values()):
        advice.append("each tip is below its foot: unless the camera is upside down, swap them")
    return advice


def learn(
    rig: Rig,
    marks: Mapping[str, PegEnds],
    pictures: Sequence[tuple[Picture, Position]],
    exact: bool = False,
) -> Reader:
    """Returns a reader that has read its own pictures back. Its `setup` is what to store.

    `exact` says that the marks and the rig's sizes are true, as a simulator's are. The likeliest
    camera then only needs settling, and only thin disks need the search for a better one.
    """
    _check_pictures(rig, pictures)
    size = size_of(pictures[0][0])
    cameras = _cameras(rig, marks, size)
    rough = cameras[0][0].shapes(cameras[0][1])
    _judge_view(rig, rough, size)
    crop, scaled = _crop(rough, size)
    to_crop = crop_matrix(crop, scaled)
    crops = [cropped(picture, crop, scaled) for picture, _ in pictures]
    rough = [shape.seen_through(to_crop) for shape in rough]
    steadier = steadier_for(crops[0], rough)
    steadied = [steadier.steady(one) for one in crops]
    positions = [position for _, position in pictures]
    lessons = [
        TrainingPicture(tones_of(one.picture, one.gains), at)
        for one, at in zip(steadied, positions, strict=True)
    ]
    refinement = PoseRefinement(lessons, to_crop, grain_of(lessons[0].tones, steadier.near))
    thin = any(one.thickness_mm.min() * one.px_per_mm < _THIN_PX for one in rough)
    shapes = refinement.nearest(*cameras[0]) if exact and not thin else refinement.best(cameras)
    advice = _judge_view(rig, [one.seen_through(np.linalg.inv(to_crop)) for one in shapes], size)
    advice += [
        f"disk {disk} is on top in no picture, so more readings may be unsure: add one where it is"
        for disk in unseen(positions, (), rig.toy.disks)
    ]
    toy = SeenSizes.of(rig)
    fitted = {
        "disk_diameters": tuple((shapes[0].radii_mm * 2).tolist()),
        "disk_thickness": tuple(shapes[0].thickness_mm.tolist()),
        "peg_height": shapes[0].rod_height_mm,
    }
    facts = Facts(
        version=1,
        picture_size=size,
        crop=crop,
        toy=toy,
        fitted=toy.model_copy(update=fitted),
        rounding=shapes[0].rounding,
        slack=_slack_mm(rig),
        pegs={
            name: SeenPeg(place=(peg.x, peg.y, peg.z), matrix=shape.matrix.tolist())
            for (name, peg), shape in zip(rig.pegs.items(), shapes, strict=True)
        },
        positions=tuple(position.as_dict() for position in positions),
    )
    reader = Reader(Setup(facts, tuple(one.picture for one in steadied)))
    advice += _read_back(reader, pictures)
    reader.setup = Setup(facts.model_copy(update={"advice": tuple(advice)}), reader.setup.pictures)
    return reader


def _slack_mm(rig: Rig) -> float:
    """How far from the axis a seated disk may lie."""
    toy = rig.toy
    if toy.hole_diameter_mm and toy.peg_diameter_mm:
        stated_mm = (toy.hole_diameter_mm - toy.peg_diameter_mm) / 2
        return min(max(stated_mm, _LEAST_SLACK_MM), 0.1 * toy.disk_diameters_mm[-1])
    # Nothing centres a block on a pad, so it lies wherever the arm's error puts it.
    widest_mm = toy.disk_diameters_mm[-1]
    mechanism = mechanism_of(rig)
    backlash_mm = max(mechanism.error_mm((peg.x, peg.y, peg.z)) for peg in rig.pegs.values())
    error_mm = 1.5 * rig.arm.accuracy_mm + backlash_mm + 1
    return float(np.clip(error_mm, 0.06 * widest_mm, 0.15 * widest_mm))


def _read_back(reader: Reader, pictures: Sequence[tuple[Picture, Position]]) -> list[str]:
    """Advice. A picture that looks like another position is refused: it taught something false."""
    advice = []
    for number, (picture, position) in enumerate(pictures, 1):
        reading = reader.read(picture, position.disks)
        if reading.position == position:
            continue
        seen = f"it looks like {reading.position}" if reading.position else reading.why
        cause = f"picture {number} cannot be read as {position} ({seen})"
        advice.append(f"{cause}, so many readings may be unsure. {_BEST_VIEW}")
        if reader.likeliest(picture) != position.stacks or 2 * len(advice) > len(pictures):
            raise InputError(
                cause,
                remedy="check each picture's position, that the marks name the right pegs and "
                "ends, and the toy's sizes in the rig. Keep the arm out of the way and the camera "
                f"still. {_BEST_VIEW}",
                code="camera-pictures",
            )
    if (rise_mm := reader.unseen_rise_mm) > _TOLERABLE_RISE_MM:
        advice.append(
            f"from here a disk that is jammed up to {rise_mm:.0f} mm above its place can look "
            "seated: a camera that is lower or closer sees that better"
        )
    return advice


def _check_pictures(rig: Rig, pictures: Sequence[tuple[Picture, Position]]) -> None:
    def refuse(cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy=remedy, code="camera-pictures")

    pegs, disks = tuple(rig.pegs), rig.toy.disks
    _check_disks(rig)
    if len(pictures) > MAX_PICTURES:
        raise refuse(f"there are {len(pictures)} pictures", f"give at most {MAX_PICTURES}")
    for number, (picture, position) in enumerate(pictures, 1):
        if position.pegs != pegs or position.disks > disks:
            raise refuse(f"{position} is not a position of this toy", "check it against the rig")
        if picture.shape != pictures[0][0].shape:
            raise refuse(
                "picture {} is {} x {}, and the first is {} x {}".format(
                    number, *size_of(picture), *size_of(pictures[0][0])
                ),
                "take them all with the same camera, from the same place",
            )
    positions = [position for _, position in pictures]
    lacks = [f"peg {peg} bare" for peg in unseen(positions, pegs, 0)]
    shown = max((position.disks for position in positions), default=0)
    lacks += [f"disk {disk}" for disk in range(shown + 1, disks + 1)]
    if lacks:
        enough = learning_positions(Position.tower(pegs, disks, pegs[0]), by_hand=True)
        raise refuse(
            f"no picture shows {' or '.join(lacks)}",
            "each peg must be bare in one and each disk on top in one, as in "
            + "; ".join(map(str, enough)),
        )


def _check_disks(rig: Rig) -> None:
    if rig.toy.disks > MAX_DISKS:
        raise InputError(
            f"the camera reads up to {MAX_DISKS} disks, and the toy has {rig.toy.disks}",
            remedy=f"list only {MAX_DISKS} under toy.disk_diameters, and put the others away",
            code="camera-marks",
        )


def _bad(cause: str, remedy: str) -> InputError:
    return InputError(cause, remedy=remedy, code="camera-marks")


def _cameras(
    rig: Rig, marks: Mapping[str, PegEnds], size: tuple[int, int]
) -> list[tuple[Pose, Array]]:
    _check_disks(rig)
    if set(marks) != set(rig.pegs):
        raise _bad(
            f"the marks are for {', '.join(marks) or 'no peg'}",
            f"mark the foot and the tip of each of {', '.join(rig.pegs)}",
        )
    for peg, mark in marks.items():
        for end, (x, y) in mark._asdict().items():
            if not (0 <= x <= size[0] and 0 <= y <= size[1]):
                raise _bad(
                    f"the {end} of peg {peg}, at {x:g}, {y:g}, is outside the picture of "
                    f"{size[0]} x {size[1]}",
                    "count pixels from the top left, and keep the whole toy in view",
                )
    for (peg, mark), (other, its) in permutations(marks.items(), 2):
        if np.hypot(*np.subtract(mark.foot, its.foot)) < 8:
            raise _bad(
                f"the feet of pegs {peg} and {other} are marked in almost the same place",
                "mark each peg in pixels; if one hides the other, move the camera to one side",
            )
    cameras = guesses(rig, marks, size)
    again = (
        f"mark each peg's foot and then its tip, in the order {', '.join(rig.pegs)}, and check "
        "the pegs' places and height in the rig"
    )
    if not cameras:
        raise _bad("no camera above the table would see the pegs where they are marked", again)
    pose, vector = cameras[0]
    misses_px = np.linalg.norm(pose.misses_px(vector), axis=-1)
    if misses_px.max() > 8 * pose.click_error_px:
        index, which = np.unravel_index(misses_px.argmax(), misses_px.shape)
        raise _bad(
            f"the marks do not fit the toy: the {PegEnds._fields[which]} of peg "
            f"{list(rig.pegs)[index]} is {misses_px.max():.0f} pixels from where the others put it",
            again,
        )
    return cameras


def _judge_view(rig: Rig, shapes: Sequence[PegShape], size: tuple[int, int]) -> list[str]:
    advice = []
    named = dict(zip(rig.pegs, shapes, strict=True))
    px_per_mm = min(shape.px_per_mm for shape in shapes)
    smallest_px = rig.toy.disk_diameters_mm[0] * px_per_mm
    step_px = np.diff([0, *rig.toy.disk_diameters_mm]).min() * px_per_mm
    small = (
        f"the toy is small in the picture (disk 1 is {smallest_px:.0f} pixels wide, and "
        f"one disk is {step_px:.1f} wider than the next)"
    )
    if smallest_px < 12 or step_px < 2:
        raise _bad(small, _CLOSER)
    if smallest_px < 22 or step_px < 5:
        advice.append(f"{small}, so more readings may be unsure: {_CLOSER}")
    for peg, shape in named.items():
        points = shape.outlines(shape.tower).points
        outside = ((points < 0) | (points > size)).any(axis=-1).mean(axis=1).max()
        if outside > 0.3:
            raise _bad(f"a tower on peg {peg} would not be in the picture", "move the camera back")
    worst = (0.0, "")
    for (peg, shape), (other, its) in permutations(named.items(), 2):
        if its.matrix[2, 3] <= shape.matrix[2, 3]:
            outlines = shape.visible(shape.tower)
            hidden = its.covered(outlines.points.reshape(-1, 2), its.tower)
            lengths = outlines.lengths
            shares = (lengths * hidden.reshape(lengths.shape)).sum(axis=1) / (
                lengths.sum(axis=1) + 1e-9
            )
            worst = max(worst, (shares.max(), f"disks on peg {other} can hide those on peg {peg}"))
    higher = "raise the camera, or move it to where the pegs stand side by side"
    if worst[0] > 0.5:
        raise _bad(f"the pegs overlap in the picture, so that {worst[1]}", higher)
    if worst[0] > 0.15:
        advice.append(f"{worst[1]} in part: {higher}")
    return advice


def _crop(
    shapes: Sequence[PegShape], size: tuple[int, int]
) -> tuple[tuple[int, int, int, int], tuple[int, int]]:
    """The toy and enough of its surroundings to tell a nudge by, and the size to scale that to."""
    widest_px = float(np.mean([2 * shape.radii_mm[-1] * shape.px_per_mm for shape in shapes]))
    boxes = np.concatenate([shape.box(0.8 * widest_px) for shape in shapes])
    low = np.clip(boxes.min(axis=0), 0, size).astype(int)
    width, height = (np.clip(boxes.max(axis=0), 0, size).astype(int) - low) // 4 * 4
    scale = min(_WIDEST_PX / widest_px, 1.6, MAX_SIDE_PX / max(width, height))
    crop = int(low[0]), int(low[1]), int(width), int(height)
    return crop, (round(width * scale), round(height * scale))
