"""How well each of many piles explains what the picture shows at one peg."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import combinations, permutations
from typing import NamedTuple

import cv2
import numpy as np

from controller.camera.colours import mismatch
from controller.camera.edges import STEP_PX, Probe, edges_in
from controller.camera.geometry import CURVE, PegShape, Pile, Placed, project
from controller.camera.pictures import Array

# What a pixel shows. Disk d's side is 2 * d, and its top 2 * d + 1.
BARE, HOLE = 0, 1
STEP = 2
# What one compared pixel of the wrong colour costs, where a pixel of outline gains up to about 1.
_COLOUR_WEIGHT = 1.2
# How often an edge of one kind, lighter or darker, lies on an outline by chance.
_CHANCE_EDGE = 0.11
# Widths of a disk that was not learned, in that of disk 1.
_SMALLER_WIDTHS = (0.5, 0.6, 0.7, 0.82)
# Steps by which an eased outline may be wider than learned, and what each pixel of it then costs.
_GROWTHS, _GROWTH_COSTS = (0, -1, 1), (0, 0.05, 0.05)
# A stack has three sets of rivals, so this is for the last three stacks on a peg.
_KEPT_RIVALS = 9


class Looks(NamedTuple):
    """What the set-up's pictures taught about the disks."""

    shades: Array
    """Tones x faces x shades, from disk 1's side to the last disk's top."""
    edge_rates: Array
    """How often an outline shows: without and with a disk behind x lighter and darker x samples."""
    mimicry: float = 0.0
    """The most that grain and shadows alone scored as the outline of a smaller disk."""


class Sight(NamedTuple):
    """One picture at one peg."""

    tones: Array
    bare: Array
    """The most similar picture with this peg bare."""
    grain: float
    mismatches: Array
    """What a pixel may show x pixels."""
    costs: Array
    """The same, with the evidence of the background's pattern."""
    lost: float
    """The share of the bare toy's own edges that are gone."""


class PegView:
    def __init__(
        self, shape: PegShape, others: Sequence[PegShape], bare: Sequence[Array], slack_mm: float
    ) -> None:
        self.shape, self.bare = shape, bare
        self._others = [one for one in others if _overlap(one.box(4), shape.box(8))]
        grid = shape.pixels(bare[0].shape, STEP, 8)
        (left, top), (right, bottom) = grid[0], grid[-1]
        self._window = slice(top, bottom + 1), slice(left, right + 1)
        watched = shape.covered(grid, shape.tower, 5) & self.is_own(grid)
        self.watched = watched.reshape((bottom - top) // STEP + 1, -1)
        self.pixels = grid[watched]
        self.rays = shape.rays(self.pixels)
        self.rod, _ = self.rays.meet(shape.rod_radius_mm, 0, shape.rod_height_mm)
        # The rod's place is known less well than the disks', and a hole shows what lies below.
        wider_mm = shape.hole_radius_mm and shape.hole_radius_mm + 2 / shape.px_per_mm
        self.beside_rod, _ = self.rays.meet(wider_mm, 0, shape.rod_height_mm)
        ground, _ = self.rays.meet(1.2 * shape.radii_mm[-1], -0.1, 0)
        self.on_toy = np.isfinite(np.minimum(ground, self.rod))
        """The pixels that show the bare toy, and not the room behind it, which may change."""
        self._bare_slopes = [_slopes(one[self._window]) for one in bare]
        self._bare_tones = [self._at_pixels(one) for one in bare]
        # Beside an edge of the background, half a pixel's shift changes the colour.
        self._bare_slack = [
            0.7 * np.sqrt(self._pooled((one**2).sum(axis=0))) for one in self._bare_slopes
        ]
        self.slack_mm = slack_mm
        reach_mm = slack_mm + 0.7 / shape.px_per_mm
        rings = min(int(np.ceil(reach_mm * shape.px_per_mm / 1.3)), 8)
        spots = [0j] + [
            reach_mm * ring / rings * np.exp(2j * np.pi * turn / (4 + 4 * ring))
            for ring in range(1, rings + 1)
            for turn in range(4 + 4 * ring)
        ]
        moved = project(shape.matrix, np.array([[spot.real, spot.imag, 0] for spot in spots]))
        self.shifts_px = moved - moved[0]
        """Where a seated disk may lie, from where a centred one does."""
        self.shift_costs = 0.12 * (np.abs(spots) / reach_mm) ** 2
        disks = range(len(shape.radii_mm), 0, -1)
        stacks = [one for count in range(len(disks) + 1) for one in combinations(disks, count)]
        self.legal = Piles(self, [shape.pile(stack) for stack in stacks])
        self.rivals = lru_cache(_KEPT_RIVALS)(partial(Piles, self))
        """Draws a tuple of piles. Most pictures show a stack that was there just before."""

    def is_own(self, pixels: Array) -> Array:
        """Which pixels are in the picture, and out of reach of the other pegs' disks."""
        own = ((pixels >= 0) & (pixels < self.bare[0].shape[1::-1])).all(axis=1)
        for other in self._others:
            own &= ~other.covered(pixels, other.tower, 1.5)
        return np.asarray(own)

    def sight(self, tones: Array, grain: float, looks: Looks) -> Sight:
        seen = self._at_pixels(tones)
        as_bare = [
            mismatch(seen, *one) for one in zip(self._bare_tones, self._bare_slack, strict=True)
        ]
        which = int(np.argmin([one.sum() for one in as_bare]))
        as_disks = mismatch(seen[:, None, None], looks.shades[..., None]).min(axis=1)
        bare = np.min(as_bare, axis=0)
        hole = np.minimum(bare, as_disks.min(axis=0))
        mismatches = np.concatenate([[bare, hole], as_disks])
        # Where the background has a pattern, that shows through no disk, in any light.
        now, then = _slopes(tones[self._window]), self._bare_slopes[which]
        both, new, old = (
            self._pooled((a * b).sum(axis=0)) for a, b in ((now, then), (now, now), (then, then))
        )
        kept = np.clip((both / np.sqrt(new * old + 1e-12) - 0.55) / 0.3, -1, 1)
        pattern = 0.3 * kept * old / (old + grain**2)
        costs = mismatches.copy()
        costs[BARE] -= pattern
        costs[HOLE] = np.minimum(costs[BARE], hole + 0.1)
        marked = self.on_toy & (old > (2 * grain) ** 2)
        lost = float((marked & (kept < 0)).sum() / (marked.sum() + 10))
        return Sight(tones, self.bare[which], grain, mismatches, costs, lost)

    def mismatch_of(self, faces: Array, sight: Sight) -> Array:
        """Each pixel's, with whatever could show there if the disks were off centre."""
        least = sight.mismatches[faces, np.arange(len(faces))]
        # The first few pixels are allowed for in `patches`.
        across, down = np.maximum((self.shifts_px.max(axis=0) - 3) // STEP, 0).astype(int)
        kernel = np.ones((2 * down + 1, 2 * across + 1), np.uint8)
        grid = np.zeros(self.watched.shape, np.uint8)
        for face in np.unique(faces) if kernel.size > 1 else ():
            grid[self.watched] = faces == face
            near = cv2.dilate(grid, kernel)[self.watched] > 0
            least = np.where(near, np.minimum(least, sight.mismatches[face]), least)
        return np.asarray(least)

    def patches(self, marked: Array) -> Array:
        """Of the marked pixels, those in a patch: thin lines are only blurred edges."""
        grid = np.zeros(self.watched.shape, np.uint8)
        grid[self.watched] = marked
        opened = cv2.morphologyEx(grid, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8), borderValue=(0,))
        return np.asarray(opened[self.watched] > 0)

    def _at_pixels(self, tones: Array) -> Array:
        return np.ascontiguousarray(tones[self.pixels[:, 1], self.pixels[:, 0]].T)

    def _pooled(self, values: Array) -> Array:
        return np.asarray(cv2.blur(values, (5, 5))[::STEP, ::STEP][self.watched])


class Scores(NamedTuple):
    totals: Array
    """For each pile."""
    outlines: Array
    """For each disk of each pile, what its outline adds to the total."""
    edges: Array
    """Lighter and darker x those disks x samples: whether such an edge is there."""
    lengths: Array
    """And how many pixels of outline that judges."""


class Piles:
    """Piles, drawn once, to be held against any number of pictures."""

    def __init__(self, view: PegView, piles: Sequence[Pile]) -> None:
        self.piles, self._view, shape = list(piles), view, view.shape
        placed = sorted({one for pile in piles for one in pile})
        number = {one: index for index, one in enumerate(placed)}
        members = [[number[one] for one in pile] for pile in piles]
        self.owners = np.repeat(range(len(piles)), [len(pile) for pile in piles])
        """For each disk of each pile, the pile's index."""
        self._placed = np.array([index for pile in members for index in pile])
        outlines = shape.outlines(placed)
        pairs = np.array(
            sorted({two for pile in members for two in permutations(pile, 2)}), int
        ).reshape(-1, 2)
        crossed = np.zeros((len(placed), len(placed), 2, len(CURVE)), bool)
        crossed[pairs[:, 0], pairs[:, 1]] = np.stack(
            shape.crossings(placed, outlines, pairs), axis=1
        )
        in_piles = [crossed[np.ix_(pile, pile)].any(axis=1) for pile in members if pile]
        hidden, self.backed = np.moveaxis(np.concatenate(in_piles), 1, 0)
        """For each disk of each pile, and each sample: whether another disk is behind it."""
        own = view.is_own(outlines.points.reshape(-1, 2)).reshape(len(placed), -1)
        self._lengths = ((outlines.lengths * own)[self._placed] * ~hidden).astype(np.float32)
        self._by_backing = np.hstack([self._lengths * ~self.backed, self._lengths * self.backed])
        self._rows = [np.flatnonzero(self._placed == index) for index in range(len(placed))]
        self._probe = Probe(outlines, np.linalg.norm(view.shifts_px, axis=1).max())
        self._bare_slopes: dict[int, Array] = {}
        width = len(self._probe.offsets_px)
        steps = np.rint(outlines.normals @ view.shifts_px.T / STEP_PX).astype(int) + width // 2
        self._shifted = steps + width * np.arange(own.size).reshape(*own.shape, 1)

        radius_mm, low_mm, high_mm = shape.cylinders(placed)
        entry, on_top = view.rays.meet(radius_mm, low_mm, high_mm)
        faces = (2 * np.array([[one.disk] for one in placed]) + on_top).astype(np.uint8)
        faces[view.beside_rod < entry] = HOLE
        shown = entry < view.rod
        self.faces = np.zeros((len(piles), len(view.pixels)), np.uint8)
        """Piles x pixels: what each shows."""
        for drawn, pile in zip(self.faces, members, strict=True):
            for index in pile:
                np.copyto(drawn, faces[index], where=shown[index])
        self._cost_index = self.faces * np.intp(len(view.pixels)) + np.arange(len(view.pixels))

    def score(self, sight: Sight, looks: Looks, eased: bool = False) -> Scores:
        """`eased` lets each outline be a little wider or narrower than was learned."""
        shifted, shift_costs = self._shifted, self._view.shift_costs
        if eased:
            width = len(self._probe.offsets_px)
            lines, steps = np.divmod(shifted, width)
            grown = [lines * width + np.clip(steps + by, 0, width - 1) for by in _GROWTHS]
            shifted = np.concatenate(grown, axis=-1)
            shift_costs = np.add.outer(_GROWTH_COSTS, shift_costs)
        if id(sight.bare) not in self._bare_slopes:
            self._bare_slopes[id(sight.bare)] = self._probe.slopes(sight.bare)
        slopes = self._probe.slopes(sight.tones), self._bare_slopes[id(sight.bare)]
        edges, old = edges_in(*slopes, sight.grain)
        # An edge that the bare toy has too says nothing, for or against.
        fresh = 1 - old * (edges[0] + edges[1])
        rates = looks.edge_rates[..., None].astype(np.float32)
        misses = np.log((1 - rates.sum(axis=1)) / (1 - 2 * _CHANCE_EDGE))
        hits = np.log(rates / _CHANCE_EDGE) - misses[:, None]
        gains = [
            (fresh * (edges[0] * lighter + edges[1] * darker + miss)).take(shifted)
            for (lighter, darker), miss in zip(hits, misses, strict=True)
        ]
        by_shift = -np.outer(self._lengths.sum(axis=1), shift_costs)
        for rows, gain in zip(self._rows, np.concatenate(gains, axis=1), strict=True):
            by_shift[rows] += self._by_backing[rows] @ gain
        outlines = by_shift.max(axis=1)
        totals = np.bincount(self.owners, outlines, len(self.piles))
        totals -= _COLOUR_WEIGHT * sight.costs.take(self._cost_index).sum(axis=1)
        best = shifted[self._placed, :, by_shift.argmax(axis=1)]
        found = edges.reshape(2, -1).take(best, axis=1)
        return Scores(totals, outlines, found, self._lengths * fresh.take(best))


def smaller_disk(
    view: PegView, stack: Sequence[int], sight: Sight, looks: Looks
) -> tuple[float, Array]:
    """The best score for the outline of one on top of this stack, and the pixels that show it."""
    shape = view.shape
    seat_mm = shape.pile((*stack, 1))[-1].height_mm
    least_mm = shape.hole_radius_mm + 3 / shape.px_per_mm
    if stack:
        # The hole in the disk below may be wider than the rig says.
        least_mm = max(least_mm, 0.55 * shape.radii_mm[0])
    widths = [by for by in _SMALLER_WIDTHS if by * shape.radii_mm[0] > least_mm]
    if not widths:
        return -np.inf, np.zeros(len(view.pixels), bool)
    rivals = view.rivals(tuple((Placed(1, seat_mm, by),) for by in widths))
    gains = rivals.score(sight, looks).outlines
    return float(gains.max()), rivals.faces[gains.argmax()] > HOLE


def _slopes(tones: Array) -> Array:
    light = np.ascontiguousarray(tones[..., 0])
    return np.array([cv2.Sobel(light, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (0, 1)])


def _overlap(box: Array, other: Array) -> bool:
    return bool((box[0] < other[1]).all() and (other[0] < box[1]).all())
