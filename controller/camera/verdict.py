"""From what each peg seems to hold to a position, if nothing speaks against it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from controller.camera.geometry import CURVE, UNDER, Pile, Placed, project
from controller.camera.peg import Looks, PegView, Sight, smaller_disk
from controller.camera.pictures import Array
from controller.camera.reading import Doubt, Reading
from controller.puzzle.position import Position

# A pixel whose mismatch is greater shows something else.
_FOREIGN = 0.7
# Shares of the pixels of a disk, or of the toy around it, that may show something else: in patches,
# and in all.
_MOST_IN_PATCHES = 0.15
_MOST_MISMATCHED = 0.6
_MOST_LOST = 0.65
_LEAST_OUTLINE, _WHOLE_OUTLINE = 0.25, 0.65
# In scores, of which a pixel of clear outline is worth about 1.
_LEAD = 12.0
# How far past the highest seated place the top disk is looked for.
_RISES_PX = (0.5, 2, 4, 6, 8, 11, 14, 18, 22, 27, 33, 40)
# Widths of another toy's disks, in those of ours.
_OTHER_WIDTHS = (0.88, 1.13)


class PegFinding:
    """The legal stack that best explains one peg, whatever the others hold."""

    def __init__(self, peg: str, view: PegView, sight: Sight, looks: Looks, eased: bool) -> None:
        self.peg, self._view, self._sight, self._looks = peg, view, sight, looks
        self._eased = eased
        legal = view.legal
        self._scores = legal.score(sight, looks, eased)
        totals = self._scores.totals
        second, self._best = np.argsort(totals)[-2:]
        self.stack = tuple(one.disk for one in legal.piles[self._best])
        self.lead = float(totals[self._best] - totals[second])
        self._faces = legal.faces[self._best]
        self._wrong = view.mismatch_of(self._faces, sight) > _FOREIGN

    def recoloured(self) -> Reading | None:
        """A disk whose outline is all there is not hidden, so a wrong colour is its own."""
        rows = np.flatnonzero(self._view.legal.owners == self._best).tolist()
        for disk, row in zip(self.stack, rows, strict=True):
            wrong = _share(self._wrong, self._faces // 2 == disk)
            if wrong > _MOST_MISMATCHED and self._outline(row) > _WHOLE_OUTLINE:
                why = f"disk {disk} on peg {self.peg} has another colour than at the set-up"
                return Reading(None, Doubt.CHANGED, why, disk, self.peg)
        return None

    def stranger(self) -> Reading | None:
        """Something of a colour that neither the toy nor its background has."""
        # A hand has the colour of wood, but it hides the edges of the peg and the base.
        if not self.stack and self._sight.lost > _MOST_LOST:
            return self._blocked
        return self._covered(self._sight.mismatches.min(axis=0) > _FOREIGN)

    def weakness(self) -> Reading | None:
        """Being the best stack is not enough: each disk must be seen for itself."""
        legal, scores = self._view.legal, self._scores
        rows = np.flatnonzero(legal.owners == self._best).tolist()
        for disk, row in zip(self.stack, rows, strict=True):
            without = self._view.shape.pile([one for one in self.stack if one != disk])
            lead = scores.totals[self._best] - scores.totals[legal.piles.index(without)]
            mismatched = _share(self._wrong, self._faces // 2 == disk)
            # The underside's edge may be only the top edge of the disk below, so it counts only
            # for a disk that is well attested.
            outline = self._outline(row, with_underside=lead > 4 * _LEAD)
            if outline < _LEAST_OUTLINE or lead < _LEAD or mismatched > _MOST_MISMATCHED:
                why = f"disk {disk} may be on peg {self.peg}, but cannot be made out"
                return Reading(None, Doubt.UNCLEAR, why, disk, self.peg)
        return self._covered(self._wrong)

    def misplaced(self) -> Reading | None:
        """Whether these same disks fit better out of order, or with the top one off its seat."""
        if not self.stack:
            return None
        shape = self._view.shape
        ladder, seated = self._ladder(self.stack)
        swaps = [shape.pile(stack) for stack in _disorders(self.stack, ())]
        rivals = self._view.rivals((*ladder, *swaps))
        scores = rivals.score(self._sight, self._looks)
        as_found = rivals.score(self._sight, self._looks, eased=True) if self._eased else scores
        if swaps and (totals := as_found.totals[len(ladder) :]).max() > self._total - _LEAD / 3:
            return self._described(swaps[totals.argmax()])
        # A raised disk would uncover outlines below it, which its own true edges seem to confirm.
        below = scores.outlines.reshape(len(rivals.piles), -1)[:, :-1].sum(axis=1)
        rung = int((scores.totals - below)[: len(ladder)].argmax())
        return None if rung < seated else self._described(ladder[rung])

    def other_widths(self) -> Array:
        """By how much these same disks fit better if all are narrower, and if all are wider."""
        if not self.stack:
            return np.zeros(len(_OTHER_WIDTHS))
        pile = self._view.shape.pile(self.stack)
        rivals = [tuple(one._replace(widened=by) for one in pile) for by in _OTHER_WIDTHS]
        totals = self._view.rivals(tuple(rivals)).score(self._sight, self._looks).totals
        return np.asarray(totals - self._total)

    def intruder(self) -> Reading | None:
        """A disk on top that is smaller than any that was learned. Only its outline is known."""
        gain, pixels = smaller_disk(self._view, self.stack, self._sight, self._looks)
        # Grain and shadows make up such an outline in part, but no new colour.
        coloured = _share(self._wrong, pixels) > 0.5
        if gain < (_LEAD if coloured else max(2 * _LEAD, self._looks.mimicry + 3 * _LEAD)):
            return None
        why = f"peg {self.peg} holds a disk that is smaller than any of the set-up"
        return Reading(None, Doubt.CHANGED, why, peg=self.peg)

    def explanation(
        self, missing: Sequence[int], spare: Sequence[int]
    ) -> tuple[float, Reading | None]:
        """When the count is off: the best pile that is not legal, and by how much it wins."""
        shape = self._view.shape
        kept = tuple(disk for disk in self.stack if disk not in spare)
        rivals = [shape.pile(stack) for stack in _disorders(kept, missing)]
        for disk in missing:
            ladder, seated = self._ladder((*kept, disk))
            rivals += ladder[seated:]
        if not rivals:
            return 0.0, None
        totals = self._view.rivals(tuple(rivals)).score(self._sight, self._looks).totals
        return float(totals.max()) - self._total, self._described(rivals[totals.argmax()])

    @property
    def _total(self) -> float:
        return float(self._scores.totals[self._best])

    def _outline(self, row: int, with_underside: bool = True) -> float:
        """The share of one disk's outline that shows."""
        lengths = self._scores.lengths[row] * ((CURVE != UNDER) | with_underside)
        return float(self._scores.edges[:, row].sum(axis=0) @ lengths / (lengths.sum() + 5))

    def _covered(self, marked: Array) -> Reading | None:
        patches = self._view.patches(marked)
        parts = [self._view.on_toy, *(self._faces // 2 == disk for disk in self.stack)]
        if max(_share(patches, part) for part in parts) < _MOST_IN_PATCHES:
            return None
        return self._blocked

    @property
    def _blocked(self) -> Reading:
        why = f"something is in the way at peg {self.peg}"
        return Reading(None, Doubt.BLOCKED, why, peg=self.peg)

    def _ladder(self, stack: Sequence[int]) -> tuple[list[Pile], int]:
        """The stack with its top disk ever higher, and how many of those count as seated."""
        shape = self._view.shape
        *below, (disk, seat_mm, _) = shape.pile(stack)
        most_mm = max(shape.tip_mm - seat_mm, 0) + 2 * shape.radii_mm[-1]
        px_per_mm, _, seated_px = rise_scale(self._view, Placed(disk, seat_mm))
        seated = [-2, *np.linspace(0, seated_px - 0.5, 4)]
        raised = [seated_px + rise for rise in _RISES_PX if seated_px + rise <= most_mm * px_per_mm]
        ladder = [(*below, Placed(disk, seat_mm + rise / px_per_mm)) for rise in seated + raised]
        return ladder, len(seated)

    def _described(self, pile: Pile) -> Reading:
        stack = [one.disk for one in pile]
        if pile != self._view.shape.pile(stack):
            why = f"disk {stack[-1]} is above its place on peg {self.peg}, held or jammed"
            return Reading(None, Doubt.ALOFT, why, stack[-1], self.peg)
        below, above = next(two for two in pairwise(stack) if two[0] < two[1])
        why = f"disk {above} lies on the smaller disk {below} on peg {self.peg}"
        return Reading(None, Doubt.ILLEGAL, why, above, self.peg)


class Rise(NamedTuple):
    """How a disk's outline moves in the picture as the disk rises."""

    px_per_mm: float
    slack_px: float
    """How far that way it also moves by sliding on its seat."""
    seated_px: float
    """How far still passes as seated."""


def rise_scale(view: PegView, seated: Placed) -> Rise:
    low, high = view.shape.outlines([seated, Placed(seated.disk, seated.height_mm + 1)]).points
    px_per_mm = float(np.linalg.norm(high - low, axis=-1).mean())
    ends = project(view.shape.matrix, np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]))
    along = (ends[1:] - ends[0]) @ (high - low).mean(axis=0) / px_per_mm
    slack_px = view.slack_mm * float(np.linalg.norm(along))
    # The axis was learned from disks that lay off centre too, and an edge is a pixel or so wide.
    return Rise(px_per_mm, slack_px, max(slack_px + min(0.6 * slack_px, 2) + 1.2, 3.25))


def verdict(findings: Sequence[PegFinding], disks: int) -> Reading:
    stacks = tuple(one.stack for one in findings)
    return next(filter(None, _doubts(findings, disks)), None) or Reading(
        Position(tuple(one.peg for one in findings), stacks)
    )


def _doubts(findings: Sequence[PegFinding], disks: int) -> Iterator[Reading | None]:
    """Any one forbids a position. The order is that of the best explanation."""
    yield from (one.recoloured() for one in findings)
    if np.sum([one.other_widths() for one in findings], axis=0).max() > 2 * _LEAD:
        yield Reading(None, Doubt.CHANGED, "the disks are of other sizes than at the set-up")
    yield from (one.stranger() for one in findings)
    seen = Counter(disk for one in findings for disk in one.stack)
    missing = [disk for disk in range(1, disks + 1) if not seen[disk]]
    spare = [disk for disk, times in seen.items() if times > (disk <= disks)]
    if missing:
        explanations = [one.explanation(missing[:1], spare) for one in findings]
        gain, explanation = max(explanations, key=lambda one: one[0])
        yield explanation if gain > 2 * _LEAD else None
    else:
        yield from (one.misplaced() for one in findings)
    yield from (one.weakness() for one in findings)
    for disk in spare:
        pegs = [one.peg for one in findings if disk in one.stack]
        if disk > disks and not missing:
            why = f"disk {disk} is on peg {pegs[0]}, but is not in this game of {disks}"
            yield Reading(None, Doubt.EXTRA, why, disk, pegs[0])
        why = f"the disks on peg {' and '.join(pegs)} cannot be told apart"
        yield Reading(None, Doubt.UNCLEAR, why, disk, pegs[0])
    if missing:
        names = (
            f"disks {', '.join(map(str, missing))} are" if missing[1:] else f"disk {missing[0]} is"
        )
        yield Reading(None, Doubt.MISSING, f"{names} on no peg", missing[0])
    yield from (one.intruder() for one in findings)
    # Any other position differs from this one on two pegs at least.
    one, other = sorted(findings, key=lambda finding: finding.lead)[:2]
    if one.lead + other.lead < _LEAD:
        why = f"the disks on pegs {one.peg} and {other.peg} cannot be told apart"
        yield Reading(None, Doubt.UNCLEAR, why, peg=one.peg)


def _disorders(stack: tuple[int, ...], missing: Sequence[int]) -> set[tuple[int, ...]]:
    """Illegal stacks: two neighbours swapped, or a missing disk put in."""
    stacks = {
        (*stack[:at], stack[at + 1], stack[at], *stack[at + 2 :]) for at in range(len(stack) - 1)
    }
    stacks |= {(*stack[:at], disk, *stack[at:]) for disk in missing for at in range(len(stack) + 1)}
    return {one for one in stacks if list(one) != sorted(one, reverse=True)}


def _share(marked: Array, among: Array) -> float:
    return float((marked & among).sum() / (among.sum() + 1))
