"""Move the camera and resize the disks until the known stacks lie on the pictures' edges."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from controller.camera.colours import mismatch
from controller.camera.edges import STEP_PX, Probe, edges_in
from controller.camera.geometry import RISE, Outlines, PegShape, project
from controller.camera.pictures import Array
from controller.camera.pose import ROUNDING, THICKNESS, Pose, improved
from controller.puzzle.position import Position

# Pixels of outline that count as one independent measurement.
_INDEPENDENT_PX = 12.0
_SLIDE_PX = 16


class TrainingPicture(NamedTuple):
    tones: Array
    position: Position


class _Views:
    """Every stack that a picture shows on one peg. Their disks are worked on together."""

    def __init__(self, lessons: Sequence[TrainingPicture], peg: int) -> None:
        self.stacks = [at.stacks[peg] for _, at in lessons if at.stacks[peg]]
        self.tones = [tones for tones, at in lessons if at.stacks[peg]]
        self.bare = next(tones for tones, at in lessons if not at.stacks[peg])
        self.disks = np.concatenate(self.stacks) - 1
        ends = accumulate(map(len, self.stacks), initial=0)
        self.rows = [slice(*pair) for pair in pairwise(ends)]
        """Where each stack is in `disks`."""


class _Pulls(NamedTuple):
    """Samples of one peg's outlines, and the edges that pull on them."""

    disks: Array
    points_mm: Array
    inwards_mm: Array
    goals: Array
    normals: Array
    weights: Array

    def misses(self, matrices: Array, wider: Array, taller: Array, rounder: Array) -> Array:
        """Returns how far each sample is from its edge, weighted: a row for each matrix."""
        x_mm, y_mm, z_mm = self.points_mm.T
        wider = wider[:, self.disks]
        moved_mm = [x_mm * wider, y_mm * wider, z_mm * taller + self.inwards_mm * rounder]
        misses = project(matrices, np.stack(moved_mm, axis=1).mT) - self.goals
        return np.asarray(np.einsum("vij,ij->vi", misses, self.normals) * self.weights)


class PoseRefinement:
    def __init__(self, lessons: Sequence[TrainingPicture], to_crop: Array, grain: float) -> None:
        """`to_crop` takes the pixels that were clicked to those of the lessons."""
        self._to_crop, self._grain = to_crop, grain
        self._pegs = {
            peg: _Views(lessons, peg)
            for peg in range(len(lessons[0].position.stacks))
            if any(at.stacks[peg] for _, at in lessons)
        }

    def nearest(self, pose: Pose, start: Array) -> list[PegShape]:
        """Settles a guess that is right to a pixel or two."""
        return self._shapes(pose, self._settled(pose, start, (3, 2, 2)))

    def best(self, guesses: Sequence[tuple[Pose, Array]]) -> list[PegShape]:
        """Settles each guess, and then tries to jolt the best one on to better edges."""
        tried = [(pose, self._settled(pose, start, (9, 6, 4, 3))) for pose, start in guesses]
        pose, vector = max(tried, key=lambda one: self._merit(*one))
        vector = self._settled(pose, vector, (3, 2))
        merit = self._merit(pose, vector)
        # Thin disks have many parallel edges, and a fit can settle on the wrong ones.
        for _ in range(3):
            before = merit
            for jolt in [*self._slides(pose, vector), *pose.jolts()]:
                other = self._settled(pose, vector + jolt, (4, 3, 2))
                if pose.is_possible(other) and (its := self._merit(pose, other)) > merit:
                    vector, merit = other, its
            if merit < before + 0.02 * abs(before):
                break
        return self._shapes(pose, self._settled(pose, vector, (2, 2)))

    def _slides(self, pose: Pose, vector: Array) -> Iterator[Array]:
        """Each peg's shifts to the two next best places for its outlines."""
        span = np.arange(-_SLIDE_PX, _SLIDE_PX + 1)
        shifts_px = np.stack(np.meshgrid(span, span), axis=-1).reshape(-1, 2)
        shifts_px = shifts_px[np.hypot(*shifts_px.T) <= _SLIDE_PX]
        shapes = self._shapes(pose, vector)
        for peg, views in self._pegs.items():
            shape = shapes[peg]
            outlines, edge, offsets_px = self._edges(views, shape, _SLIDE_PX)
            seen = outlines.lengths > 0
            steps = np.rint((outlines.normals[seen] @ shifts_px.T - offsets_px[0]) / STEP_PX)
            there = np.take_along_axis(edge[seen], steps.astype(int), axis=-1)
            scores = outlines.lengths[seen] @ there
            ends = project(shape.matrix, np.vstack([np.zeros(3), np.eye(3)]))
            shift_px = np.zeros(2)
            for _ in range(2 * scores.any()):
                scores[np.hypot(*(shifts_px - shift_px).T) < 4] = 0
                shift_px = shifts_px[scores.argmax()]
                yield pose.peg_shift(peg, (ends[1:] - ends[0]).T, shift_px)

    def _shapes(self, pose: Pose, vector: Array) -> list[PegShape]:
        return [shape.seen_through(self._to_crop) for shape in pose.shapes(vector)]

    def _edges(
        self, views: _Views, shape: PegShape, reach_px: float
    ) -> tuple[Outlines, Array, Array]:
        outlines = shape.visible(*map(shape.pile, views.stacks))
        probe = Probe(outlines, reach_px)
        slopes = np.concatenate(list(map(probe.slopes, views.tones, views.rows)))
        edge, old = edges_in(slopes, probe.slopes(views.bare), self._grain)
        return outlines, edge.sum(axis=0) * (1 - old), probe.offsets_px

    def _settled(self, pose: Pose, vector: Array, reaches_px: Sequence[float]) -> Array:
        for reach_px in reaches_px:
            better = self._step(pose, vector, reach_px)
            if not pose.is_possible(better):
                break
            vector = better
        return vector

    def _step(self, pose: Pose, vector: Array, reach_px: float) -> Array:
        """Pull each sample of the outlines towards the best edge within reach."""
        shapes = self._shapes(pose, vector)
        pulls = {}
        for peg, views in self._pegs.items():
            outlines, edge, offsets_px = self._edges(views, shapes[peg], reach_px)
            liked = edge**2 * np.exp(-((offsets_px / reach_px) ** 2))
            nearby = np.abs(offsets_px - offsets_px[liked.argmax(axis=-1)][..., None]) < 1.6
            pull_px = (edge * nearby) @ offsets_px / ((edge * nearby).sum(axis=-1) + 1e-6)
            weights = np.sqrt(liked.max(axis=-1) * outlines.lengths / _INDEPENDENT_PX)
            used = weights > 0.1
            rows, samples = used.nonzero()
            disks, normals = views.disks[rows], outlines.normals[used]
            # How far each sample rises as the edges get rounder.
            inwards_mm = (1 - 2 * RISE[samples]) * shapes[peg].thickness_mm[disks]
            goals = outlines.points[used] + normals * pull_px[used, None]
            pulls[peg] = _Pulls(
                disks, outlines.points_mm[used], inwards_mm, goals, normals, weights[used]
            )
        radii_mm, _ = pose.sizes_mm(vector)

        def residuals(others: Array) -> Array:
            wider = pose.sizes_mm(others)[0] / radii_mm
            taller = np.exp(others[:, THICKNESS, None] - vector[THICKNESS])
            rounder = others[:, ROUNDING, None] - vector[ROUNDING]
            matrices = self._to_crop @ pose.matrices(others)
            misses = [
                one.misses(matrices[:, peg], wider, taller, rounder) * (2.5 / reach_px)
                for peg, one in pulls.items()
            ]
            return np.hstack([pose.strain(others), *misses])

        better = improved(residuals, vector).copy()
        better[ROUNDING] = np.clip(better[ROUNDING], 0, 0.4)
        return better

    def _merit(self, pose: Pose, vector: Array) -> float:
        """Edges on the outlines, and colours that are even within them, less the strain."""
        shapes = self._shapes(pose, vector)
        merit = 0.0
        faces: dict[tuple[int, bool], list[tuple[Array, Array]]] = {}
        for peg, views in self._pegs.items():
            shape = shapes[peg]
            outlines, edge, _ = self._edges(views, shape, 0)
            merit += float(((edge[..., 0] - 0.3) * outlines.lengths).sum())
            pixels = shape.pixels(views.bare.shape, 2)
            rays, flat = shape.rays(pixels), pixels @ (1, views.bare.shape[1])
            for stack, tones in zip(views.stacks, views.tones, strict=True):
                entry, on_top = rays.meet(*shape.cylinders(shape.pile(stack)))
                first = entry.min(axis=0)
                free = np.isfinite(first)
                for disk, its_entry, its_top in zip(stack, entry, on_top, strict=True):
                    shown = free & (its_entry == first)
                    free &= ~shown
                    for top in (False, True):
                        at = flat[shown & (its_top == top)]
                        seen, bare = (one.reshape(-1, 3).take(at, 0) for one in (tones, views.bare))
                        faces.setdefault((disk, top), []).append((seen, bare))
        for face in faces.values():
            tones, bare = (np.concatenate(column).T for column in zip(*face, strict=True))
            if tones.size:
                typical = np.median(tones, axis=1, keepdims=True)
                merit += float((mismatch(tones, bare) - mismatch(tones, typical)).sum())
        return merit / _INDEPENDENT_PX * 4 - float((pose.strain(vector) ** 2).sum())
