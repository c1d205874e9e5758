"""Photographs an exhibit's two screens, and its card."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.pictures.screen import page_at, photograph, photograph_dialog, wait_for_words
from controller.exhibit.install.card import card
from controller.rig.exhibit_texts import texts_with
from tests.support.exhibit_panel import exhibit_on, offered
from tests.support.process import wait_until
from tests.support.rigs import rig_named
from tests.support.setup import arm_on_a_port

# This address is set aside for examples, so the card's code leads nowhere.
_EXAMPLE_LINK = "http://192.0.2.1:8255/?token=EXAMPLE"


@contextmanager
def _exhibit() -> Iterator[Any]:
    with exhibit_on(Path.cwd(), hours="daily 0-24") as panel:
        offered(panel, "watch")
        yield panel


def visitors() -> bytes:
    with _exhibit() as panel, page_at(panel.visitors_link, 1024, 700, scale=1) as page:
        page.get_by_text("What would you like to do?").wait_for()
        return photograph(page)


def staff() -> bytes:
    with _exhibit() as panel, page_at(panel.link, 1000, 645) as page:
        panel.send_to("exhibit/press", button="watch")
        wait_until(lambda: panel.worker.records.today.games)
        wait_for_words(page, "#phase", "Between games")
        page.click("#rest")
        wait_for_words(page, "#posture", "may be switched off")
        page.eval_on_selector(".card:has(#visitors-link)", "card => card.remove()")
        return photograph(page)


def recovery() -> bytes:
    """Only an arm on a port asks where the disks are, so the simulator is put on one."""
    with (
        arm_on_a_port(rig_named("grbl-gantry")) as (_, port),
        exhibit_on(Path.cwd(), practice=False, arm_port=port.name) as panel,
        page_at(panel.link, 1000, 900) as page,
    ):
        page.wait_for_selector("dialog .steps li")
        return photograph_dialog(page)


def attendants_card() -> bytes:
    file = Path("card.html").absolute()
    file.write_text(card(texts_with({})["title"], _EXAMPLE_LINK), "utf-8")
    with page_at(file.as_uri(), 720, 1000, scale=1) as page:
        return photograph(page, "body", colours=32)
