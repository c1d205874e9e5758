"""The line that a tool should follow, to hold against the places that its board reports. Pure."""

import math
from collections.abc import Sequence

from controller.motion.geometry import Xyz, nearest

_LEEWAY_MM = 0.3
"""While two axes move, each may be some steps ahead of the other."""


class Course:
    """Follows the tool along `points`. `step_mm` is how exact the report of a still axis is."""

    def __init__(self, points: Sequence[Xyz], step_mm: float) -> None:
        self._points, self._step_mm = points, step_mm
        self._leg, self._reached = self._before = 1, points[0]

    @property
    def straight_mm(self) -> float:
        """The tool may go this far unwatched: as far as it has kept to this leg, and no further."""
        start, end = self._points[self._leg - 1], self._points[self._leg]
        return min(math.dist(start, self._reached), math.dist(self._reached, end))

    def passes(self, at: Xyz, rounding_mm: float) -> bool:
        """Whether `at` is on what is left of the course. If so, all before it is done with.

        Grbl copies its count of steps while it steps, so a report may be 255 steps ahead of the
        tool. A place between the last two reports therefore fails, but replaces the last one.
        """
        last = self._leg, self._reached
        if found := self._find(at, rounding_mm, *last):
            self._before, (self._leg, self._reached) = last, found
            return True
        if found := self._find(at, rounding_mm, *self._before):
            self._leg, self._reached = self._before = found
        return False

    def _find(self, at: Xyz, rounding_mm: float, first: int, start: Xyz) -> tuple[int, Xyz] | None:
        """Returns the leg that `at` is on and its place there, from `start` on leg `first`."""
        exact_mm = 2 * (self._step_mm + rounding_mm)
        for leg in range(first, len(self._points)):
            end = self._points[leg]
            foot = nearest(at, start, end)
            # A plunge from the last piece of a corner is only a step or two beside the descent.
            upright = self._points[leg - 1][:2] == end[:2]
            if math.dist(at, foot) <= exact_mm + (0 if upright else _LEEWAY_MM):
                return leg, foot
            start = end
        return None
