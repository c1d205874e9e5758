"""A result says what a command came to."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from controller.events import SeenBy
from controller.motion.geometry import describe
from controller.records import Stacks
from controller.simulation.bench import Bench
from controller.views.text import ending_words


class Incident(NamedTuple):
    """A mishap on the simulated table."""

    kind: str
    time_s: float
    x: float
    y: float
    z: float
    message: str

    def __str__(self) -> str:
        place = describe((self.x, self.y, self.z))
        return f"{self.kind} at {self.time_s:.2f} s ({place}): {self.message}"


@dataclass(frozen=True)
class Result:
    """In a dry run all of this comes from the simulated world, not from the plan."""

    status: str
    """`solved`; `played` for moves that end elsewhere than at the goal; or `incident` where a dry
    run met one or left the disks elsewhere."""
    moves: int
    position: Stacks
    """Each peg's disks from the bottom up."""
    seconds: float
    """From the first motion to the last."""
    incidents: tuple[Incident, ...]
    seen_by: SeenBy | None = None
    """What checked the disks. With None, `status` and `position` are only reckoned."""
    despite_incidents: str | None = None
    """`solved` or `played`, if the disks ended as planned although there were incidents."""

    @property
    def headline(self) -> str:
        """Says in a few words how the game ended."""
        kinds = [incident.kind for incident in self.incidents]
        return ending_words(self.despite_incidents or self.status, bool(self.seen_by), kinds)

    def judged_against(self, planned: Stacks | None) -> "Result":
        """Returns a dry run's result, as `incident` if it met one or the disks are elsewhere."""
        arrived = self.position == planned
        if arrived and not self.incidents:
            return self
        return replace(self, status="incident", despite_incidents=self.status if arrived else None)


def incidents_on(bench: Bench, skip: int = 0) -> tuple[Incident, ...]:
    return tuple(Incident(*incident) for incident in bench.world.incidents[skip:])
