"""Photographs the panel's Game screen."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page

from benchmarks.pictures.screen import (
    page_at,
    photograph,
    photograph_dialog,
    taught_rig_file,
    wait_for_words,
)
from controller.workflows.rigs.load import read_rig
from tests.support.panel import panel_on
from tests.support.process import wait_until
from tests.support.setup import arm_on_a_port

_MOVE = 12


@contextmanager
def _carrying(width: int, height: int) -> Iterator[tuple[Any, Page]]:
    """Plays five disks, and all but halts the simulator's clock while one is in the air."""
    with panel_on(pace=1.0) as panel, page_at(f"{panel.link}#game", width, height) as page:
        wait_for_words(page, "#detail", "7 moves")
        panel.send_to("play", 202, disks=5, step=True)
        panel.wait_for(lambda state: state["activity"] == "paused")
        robot, world = panel.worker.robot, panel.world
        wire, pegs = robot._connection.bench.wire, robot._connection.rig.pegs

        def slow_down(*_: object) -> None:
            if world.moves == _MOVE - 1 and world.held:
                robot.set_pace(1.0)
                if world.pose.x < (pegs["B"].x + pegs["C"].x) / 2:
                    robot.set_pace(0.01)
                    wire.tap = None

        wire.tap = slow_down
        robot.set_pace(1000.0)
        panel.send_to("game/adjust", step=False)
        wait_until(lambda: wire.tap is None)
        wait_for_words(page, "#step", f"Move {_MOVE} of")
        try:
            yield panel, page
        finally:
            robot.set_pace(1000.0)


def playing() -> bytes:
    with _carrying(1000, 520) as (_, page):
        return photograph(page)


def phone() -> bytes:
    with _carrying(360, 640) as (_, page):
        return photograph(page)


def stopped() -> bytes:
    with _carrying(1000, 882) as (panel, page):
        page.click("#stop")
        panel.worker.robot.set_pace(1.0)
        wait_for_words(page, "#play", "Resume")
        return photograph(page)


def question() -> bytes:
    """The panel asks this only of an arm on a port, so the simulator is put on one."""
    file = taught_rig_file()
    with (
        arm_on_a_port(read_rig(file)) as (_, port),
        panel_on(file, False, port.name) as panel,
        page_at(f"{panel.link}#game", 960, 700) as page,
    ):
        wait_for_words(page, "#detail", "moves")
        panel.send_to("play", 202, start="A=3,2,1", confirm=True)
        wait_for_words(page, "dialog h2", "Do the disks stand like this?")
        return photograph_dialog(page)
