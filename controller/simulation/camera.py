"""The simulated camera at a bench. Importing this needs OpenCV."""

from collections.abc import Sequence

from controller.puzzle.position import Position
from controller.rig.model import Rig
from controller.simulation.bench import Bench
from firmware_sim.camera import ELEVATIONS_DEG, FRAME_S, Array, Camera

__all__ = ["ELEVATIONS_DEG", "FRAME_S", "Camera", "photographs"]

Marks = dict[str, tuple[tuple[float, float], tuple[float, float]]]


def photographs(
    rig: Rig, view: str, positions: Sequence[Position]
) -> tuple[Marks, list[tuple[Array, Position]]]:
    """The clicks and the pictures of a set-up, on a bench of their own, with the arm away."""
    bench = Bench(rig, positions[0])
    camera, pictures = Camera(bench.wire, view), []
    camera.shows_arm = False
    for position in positions:
        bench.world.arrange(position.as_dict())
        picture = camera.frame()
        assert picture is not None, "this bench has no faults"
        pictures.append((picture, position))
    return camera.marks(positions[0].disks), pictures
