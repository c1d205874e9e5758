"""Random commands, restarts, edits and stale answers hit no stack, and no word is false.

`Walk.check` holds the assertions. Set HANOI_SEEDS to try more walks.
"""

import os

import pytest

from controller.workflows.core.gate import Gate
from tests.support.faces import ServedArm, VirtualArm, Walk

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("HANOI_SEEDS", "3")))


@pytest.mark.parametrize("seed", SEEDS)
def test_on_the_virtual_clock(seed, tmp_path):
    with Walk(tmp_path, seed, VirtualArm, ["grbl-gantry", "marlin-printer"][seed % 3 == 2]) as walk:
        walk.take(12)


@pytest.mark.parametrize("seed", SEEDS[1::3])
def test_against_a_served_simulator(seed, tmp_path):
    with Walk(tmp_path, 1000 + seed, ServedArm) as walk:
        walk.take(12)


def test_the_walk_catches_a_gate_that_trusts_the_default_start(tmp_path, mocker):
    mocker.patch.object(Gate, "find_disks", lambda gate, start, basis: start)
    with pytest.raises(AssertionError, match="Incident"), Walk(tmp_path, 1, VirtualArm) as walk:
        for _ in range(30):
            walk.python()
