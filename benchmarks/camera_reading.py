"""Readings of rendered toys, counted: python -m benchmarks.camera_reading [SOURCE...]

The reader's limits were chosen on other toys, with seeds below 6000. Keep it so.
"""

import hashlib
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import cv2
import numpy as np
from platformdirs import user_cache_path

from benchmarks.scenes.cases import Draw, cases, lessons, rig_and_marks
from benchmarks.scenes.stage import Array, Scene, Stage
from controller.camera.learn import learn
from controller.errors import InputError

_FIRST_SEEDS = {"povray": 6000, "opengl": 7000, "painter": 8000}
# Disks, finish, degrees above the table, on pads, in a row.
_TOYS = (
    (3, "wood", 28, False, True),
    (5, "coloured", 12, False, True),
    (8, "coloured", 40, False, False),
    (8, "wood", 22, False, True),
    (6, "coloured", 80, False, True),
    (5, "wood", 42, True, False),
    (4, "coloured", 33, True, True),
    (6, "flat", 18, False, True),
    (4, "wood", 65, False, True),
    (7, "wood", 10, False, True),
)


def report(source: str) -> Iterator[str]:
    draw = _cached(source)
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    read_s: dict[int, list[float]] = defaultdict(list)
    learn_s = []
    for number, (disks, finish, degrees, pads, row) in enumerate(_TOYS):
        stage = Stage(_FIRST_SEEDS[source] + number, disks, finish, degrees, pads, row)
        rig, marks = rig_and_marks(stage)
        pictures = lessons(stage, draw, by_hand=number % 2 == 1)
        began, reader = time.process_time(), None
        try:
            reader = learn(rig, marks, pictures)
            learn_s.append(time.process_time() - began)
        except InputError as error:
            yield f"Refused, and counted as unsure: {disks} {finish} at {degrees}°: {error.cause}"
        for case in cases(stage, draw, clear=8):
            began, seen = time.process_time(), None
            if reader:
                seen = reader.read(case.picture, case.disks).position
                read_s[disks].append(time.process_time() - began)
            outcome = "unsure" if not seen else "right" if seen == case.position else "wrong"
            counts[case.kind]["coloured" if finish == "coloured" else "plain"][outcome] += 1
            if outcome == "wrong":
                yield f"Wrong: {disks} {finish} at {degrees}°, {case.kind}"
    yield f"\n| {source}: right/unsure/wrong | coloured | plain |\n|---|---|---|"
    for kind, columns in counts.items():
        cells = [
            "{right}/{unsure}/{wrong}".format_map(columns[one]) for one in ("coloured", "plain")
        ]
        yield f"| {kind} | {' | '.join(cells)} |"
    yield f"\nCPU time on one thread. Learning: {min(learn_s):.1f} to {max(learn_s):.1f} s."
    for disks, times in sorted(read_s.items()):
        yield f"{disks} disks: median {np.median(times) * 1e3:.0f} ms, most {max(times) * 1e3:.0f}"


def _cached(source: str) -> Draw:
    module = import_module(f"benchmarks.scenes.{source}")
    folder = user_cache_path("hanoi-arm", ensure_exists=True)
    code = Path(str(module.__file__)).read_bytes()

    def draw(scene: Scene) -> Array:
        file = folder / f"{hashlib.sha256(code + repr(scene).encode()).hexdigest()[:20]}.png"
        if not file.exists():
            file.write_bytes(cv2.imencode(".png", module.draw(scene))[1].tobytes())
        return np.asarray(cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR))

    return draw


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for name in sys.argv[1:] or _FIRST_SEEDS:
        print(*report(name), sep="\n", flush=True)
