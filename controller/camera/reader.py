"""A picture in, a position or a doubt out. The reader is never told what to expect."""

from collections.abc import Sequence

import cv2
import numpy as np

from controller.camera.appearance import looks_of
from controller.camera.colours import tones_of
from controller.camera.edges import grain_of
from controller.camera.geometry import PegShape, Placed, project
from controller.camera.peg import PegView
from controller.camera.pictures import Array, Picture, resized, size_of
from controller.camera.reading import Doubt, Reading
from controller.camera.setup import Setup, crop_matrix, cropped
from controller.camera.steady import Steadied, Steadier
from controller.camera.verdict import PegFinding, rise_scale, verdict
from controller.errors import InputError

# A larger shift, in widths of the largest disk, changes the angle of view too much to undo.
_LARGEST_NUDGE = 0.35
_LEAST_LIKENESS = 0.25
_MOVED = "the camera or the toy has moved since the set-up, or something fills the view"


def steadier_for(reference: Picture, shapes: Sequence[PegShape]) -> Steadier:
    covered = np.zeros(reference.shape[:2], np.uint8)
    for shape in shapes:
        points = shape.outlines(shape.tower).points.reshape(-1, 2)
        cv2.fillConvexPoly(covered, cv2.convexHull(points.astype(np.int32)), (1,))
    away_px = cv2.distanceTransform(1 - covered, cv2.DIST_L2, 3)
    return Steadier(reference, away_px > 5, away_px < 50)


class Reader:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        shapes = setup.shapes
        self._steadier = steadier_for(setup.pictures[0], shapes)
        lessons = [
            (tones_of(picture, self._steadier.gains(picture)), position)
            for picture, position in zip(setup.pictures, setup.positions, strict=True)
        ]
        self._views = {
            name: PegView(
                shape,
                [other for other in shapes if other is not shape],
                [tones for tones, position in lessons if not position.stack(name)][:3],
                setup.facts.slack,
            )
            for name, shape in zip(setup.facts.pegs, shapes, strict=True)
        }
        grain = grain_of(lessons[0][0], self._steadier.near)
        self._looks = looks_of(list(self._views.values()), lessons, grain)
        self._widest_px = 2 * shapes[0].radii_mm[-1] * shapes[0].px_per_mm

    def read(self, picture: Picture, disks: int | None = None) -> Reading:
        """With `disks`, only that many of the smallest should be on the toy."""
        learned = len(self.setup.facts.toy.disk_diameters)
        if disks is not None and not 1 <= disks <= learned:
            cause = f"cannot look for {disks} disks, since the toy has {learned}"
            raise InputError(cause, remedy=f"choose 1 to {learned}")
        steadied = self._steadied(picture)
        if isinstance(steadied, Reading):
            return steadied
        reading = verdict(self._findings(steadied), disks or learned)
        if reading.doubt is Doubt.ILLEGAL:
            # Close rims blur together at the set-up, and half a pixel off loses most of an edge.
            # Easing every reading would let more of another toy's disks pass for ours.
            eased = verdict(self._findings(steadied, eased=True), disks or learned)
            return eased if eased.position else reading
        return reading

    def likeliest(self, picture: Picture) -> tuple[tuple[int, ...], ...] | None:
        """Each peg's best stack, however weak the evidence. To judge a set-up by, never a game."""
        steadied = self._steadied(picture)
        if isinstance(steadied, Reading):
            return None
        return tuple(finding.stack for finding in self._findings(steadied))

    @property
    def unseen_rise_mm(self) -> float:
        """How far above its seat a disk may hang, on the worst peg, and still be read as seated."""
        rises = [rise_scale(view, Placed(1, 0)) for view in self._views.values()]
        # It may also have slid the way that hides its rise.
        return max((one.seated_px + one.slack_px) / one.px_per_mm for one in rises)

    def _findings(self, steadied: Steadied, eased: bool = False) -> list[PegFinding]:
        tones = tones_of(steadied.picture, steadied.gains)
        grain = grain_of(tones, self._steadier.near)
        return [
            PegFinding(name, view, view.sight(tones, grain, self._looks), self._looks, eased)
            for name, view in self._views.items()
        ]

    def covers(self, points_mm: Sequence[Sequence[float]], radius_mm: float = 0.0) -> bool:
        """Whether a ball at any of these points of the rig could be in front of a disk."""
        for name, view in self._views.items():
            shape = view.shape
            local = np.reshape(points_mm, (-1, 3)) - self.setup.facts.pegs[name].place
            depths = local @ shape.matrix[2, :3] + shape.matrix[2, 3]
            # What stands behind a tower spoils the view too, so depth only sets the ball's size.
            local, depths = local[depths > 1], depths[depths > 1]
            reach_px = radius_mm * shape.px_per_mm * shape.matrix[2, 3] / depths
            apart = project(shape.matrix, local)[:, None] - view.pixels[::3]
            if (np.linalg.norm(apart, axis=-1).min(axis=1) < reach_px + 4).any():
                return True
        return False

    def _steadied(self, picture: Picture) -> Steadied | Reading:
        facts, size = self.setup.facts, size_of(picture)
        if size != facts.picture_size:
            width, height = facts.picture_size
            if abs(size[0] * height / (size[1] * width) - 1) > 0.01 or size[0] < 0.6 * width:
                why = f"the picture is {size[0]} x {size[1]}, not {width} x {height} as at set-up"
                return Reading(None, Doubt.MOVED, why)
            picture = resized(picture, facts.picture_size)
        crop = cropped(picture, facts.crop, size_of(self.setup.pictures[0]))
        darkest, lightest = np.quantile(_grey(crop), [0.02, 0.98])
        if lightest < 25 or darkest > 240 or lightest - darkest < 8:
            how = "too dark" if lightest < 25 else "too bright" if darkest > 240 else "blank"
            return Reading(None, Doubt.DARK, f"the picture is {how}")
        steadied = self._steadier.steady(crop)
        if (
            steadied.shift_px > _LARGEST_NUDGE * self._widest_px
            or steadied.likeness.near < _LEAST_LIKENESS
        ):
            return Reading(None, Doubt.MOVED, _MOVED)
        # A toy may be so symmetrical that its mirror image reads well, with the pegs exchanged.
        if min(steadied.likeness) < 0.9 or steadied.shift_px:
            right, bottom = np.subtract(facts.picture_size, 1)
            for up_down in ([0, 1, 0], [0, -1, bottom]):
                flip = crop_matrix(facts.crop, size_of(crop)) @ [[-1, 0, right], up_down, [0, 0, 1]]
                flipped = cv2.warpAffine(picture, flip[:2], size_of(crop))
                pairs = zip(self._steadier.likeness(flipped), steadied.likeness, strict=True)
                if any(1 - its < 0.7 * (1 - own) - 0.01 for its, own in pairs):
                    why = "the picture is mirrored or upside down, unlike those of the set-up"
                    return Reading(None, Doubt.MOVED, why)
        return steadied


def _grey(picture: Picture) -> Array:
    return np.asarray(picture[::5, ::5].mean(axis=-1))
