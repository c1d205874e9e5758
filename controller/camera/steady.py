"""Undo what a webcam does between two pictures: a nudge, and new exposure and white balance."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from controller.camera.pictures import Array, Picture, size_of

_FEWEST_CORNERS = 8
# Of 255, once blurred; and the share of pixels that may differ by more.
_NOISE, _SPECKS = 12, 0.001
# Of 127. Surroundings with fainter edges than this are plain, and two plain ones are alike.
_PLAIN = 6.0


class Likeness(NamedTuple):
    """Of the surroundings' edges to the reference's: 1 for the same, 0 for unrelated."""

    near: float
    everywhere: float


class Steadied(NamedTuple):
    picture: Picture
    gains: Array
    """For blue, green and red, to bring them to the reference's."""
    shift_px: float
    likeness: Likeness


class Steadier:
    def __init__(self, reference: Picture, still: Array, near: Array) -> None:
        """`still` marks the pixels that no disk can cover, and `near` those around the toy."""
        self.near = near
        light = _light(reference)
        self._detail = _detail(light)
        self._around = np.flatnonzero(still & near)[::3]
        self._colours = self._colours_around(reference)
        self._judged = still[::2, ::2]
        self._judged_near = near[::2, ::2][self._judged]
        self._still = self._judged.astype(np.float32)
        self._still_shares = _blurred(self._still)[self._judged]
        self._edges = self._edges_around(light)
        inner = cv2.erode(still[::2, ::2].astype(np.uint8), np.ones((7, 7), np.uint8))
        found = [
            cv2.goodFeaturesToTrack(self._detail, count, 0.03, 6, mask=inner * part)
            for count, part in ((90, near[::2, ::2]), (50, ~near[::2, ::2]))
        ]
        self._corners = np.concatenate(
            [np.empty((0, 1, 2), np.float32), *(some for some in found if some is not None)]
        )
        rows, columns = np.nonzero(~still)
        self._toy = np.stack([columns, rows, np.ones_like(rows)])[:, ::97]

    def steady(self, picture: Picture) -> Steadied:
        light = _light(picture)
        likeness, shift_px = self._likeness(light), 0.0
        if (warp := self._warp(_detail(light))) is not None:
            moved = self._likeness(_warped(light, warp * [1, 1, 0.5]))
            # Shadows have corners too, and move when the camera does not.
            if moved.near > likeness.near + 0.03 * (1 - likeness.near) + 0.005:
                shift_px = float(np.hypot(*(warp @ self._toy - self._toy[:2])).max())
                picture, likeness = _warped(picture, warp), moved
        return Steadied(picture, self.gains(picture), shift_px, likeness)

    def likeness(self, picture: Picture) -> Likeness:
        return self._likeness(_light(picture))

    def _warp(self, detail: Array) -> Array | None:
        if len(self._corners) < _FEWEST_CORNERS:
            return None
        there, found, _ = cv2.calcOpticalFlowPyrLK(
            self._detail, detail, self._corners, self._corners.copy(), winSize=(13, 13), maxLevel=3
        )
        kept = found.ravel() > 0
        if kept.sum() < _FEWEST_CORNERS:
            return None
        warp, agreed = cv2.estimateAffinePartial2D(
            self._corners[kept] * 2, there[kept] * 2, ransacReprojThreshold=1.5
        )
        return warp if warp is not None and agreed.sum() >= _FEWEST_CORNERS else None

    def _likeness(self, light: Array) -> Likeness:
        now, then, near = self._edges_around(light), self._edges, self._judged_near
        return Likeness(_correlation(now[near], then[near]), _correlation(now, then))

    def _edges_around(self, light: Array) -> Array:
        """Leaves the disks out of the blur. On a plain base their halos would be all that shows."""
        lighting = _blurred(light * self._still)[self._judged] / self._still_shares
        return _softened(light[self._judged] - lighting)

    def gains(self, picture: Picture) -> Array:
        now, then = self._colours_around(picture), self._colours
        # A channel that is at its limit says nothing of the light.
        usable = (np.maximum(now, then).max(axis=0) < 252) & (then.min(axis=0) > 20)
        ratios = np.log(then / now)
        if usable.mean() > 0.1:
            ratios = ratios.compress(usable, axis=1)
        level = ratios.mean(axis=0)
        return np.asarray(np.exp(np.median(level) + np.median(ratios - level, axis=1)))

    def _colours_around(self, picture: Picture) -> Array:
        """Returns a row for each channel, since numpy is slow along an axis of three."""
        return picture.reshape(-1, 3).take(self._around, axis=0).T.astype(np.float32, "C") + 1


def unchanged(one: Picture, other: Picture, low: ArrayLike, high: ArrayLike) -> bool:
    """Whether no more than noise differs between these corners. In other light, all does."""
    if one.shape != other.shape:
        return False
    (left, top), (right, bottom) = np.clip(np.array([low, high]), 0, size_of(one)).astype(int)
    parts = [cv2.blur(some, (5, 5))[top:bottom, left:right] for some in (one, other)]
    return bool((cv2.absdiff(*parts).max(axis=-1) > _NOISE).mean() < _SPECKS)


def _correlation(one: Array, other: Array) -> float:
    plain = _PLAIN**2 * (len(one) + 1)
    return float((one @ other + plain) / np.sqrt((one @ one + plain) * (other @ other + plain)))


def _light(picture: Picture) -> Array:
    """Returns the logarithm of the brightness, at half size."""
    grey = cv2.pyrDown(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)).astype(np.float32)
    return np.asarray(np.log(grey + 15))


def _detail(light: Array) -> Array:
    """Returns a picture with the lighting taken out."""
    return np.asarray(128 + _softened(light - _blurred(light))).astype(np.uint8)


def _blurred(values: Array) -> Array:
    return cv2.GaussianBlur(values, (0, 0), 2.5)


def _softened(fine: Array) -> Array:
    """Maps steps of brightness on to -127 to 127, so that a few strong ones do not rule."""
    return np.asarray(127 * fine / (np.abs(fine) + 0.08))


def _warped(picture: Array, warp: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, warp, size_of(picture), None, flags, cv2.BORDER_REPLICATE)
