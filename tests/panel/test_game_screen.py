"""The Game screen in Chromium and Firefox, judged by where the simulated disks end up."""

# ruff: noqa: F811

import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from controller.panel.http import limits
from controller.questions import FreeTheTool
from tests.support.browser import browser, only_chromium, tab  # noqa: F401
from tests.support.panel import panel_on
from tests.support.process import PATIENCE_S, posix_only, served
from tests.support.rigs import FILES, text_with

pytestmark = pytest.mark.slow
TOWER = [3, 2, 1]
LABEL = "node => node.getAttribute('aria-label')"
NOTE_PLACES = """selector => {
    const nodes = [...document.querySelectorAll(selector)];
    window.places = nodes.map(() => new Set());
    const note = () => {
        nodes.forEach((node, i) => {
            const {x, y, width} = node.getBoundingClientRect();
            const scrolled = node.closest("header") ? 0 : scrollY;
            places[i].add([x, y + scrolled, width].map(Math.round).join());
        });
        requestAnimationFrame(note);
    };
    note();
}"""
# It stops the page's timers as "Out of touch" appears, however slow this computer is to press.
KEEP_THE_SILENCE_SHORT = """() => new MutationObserver(() => {
    for (let id = setInterval(() => {}); id; id--) clearInterval(id);
}).observe(document.querySelector("#touch"), {childList: true})"""


def shows(tab, selector, words):
    tab.wait_for(lambda: words in "".join(tab.texts(selector)), f"{words} in {selector}")
    tab.settle()


def drag(tab, arranger, disk, peg, by_taps=False):
    tab.middle(f"{arranger} [data-disk]")
    tab.settle()
    box = tab.boxes(f'{arranger} [data-disk="{disk}"]')[0]
    x = next(one["x"] for one in tab.boxes(f"{arranger} svg text") if one["name"] == peg)
    places = (box["x"], box["y"]), (x, box["y"])
    if by_taps:
        for place in places:
            tab.drag(place)
    else:
        tab.drag(*places)


def until_moves(tab, panel, moves, activity):
    tab.wait_for(lambda: (panel.world.moves, panel.state()["activity"]) == (moves, activity))


def test_a_dragged_puzzle_is_played_and_then_played_back(panel, tab):
    tab.goto(panel.link)
    shows(tab, "#detail", "7 moves")
    assert panel.token not in tab.run("() => location.href")
    tab.click("#more")
    drag(tab, "#start", 4, "C")
    drag(tab, "#goal", 1, "A", by_taps=True)
    shows(tab, "#detail", "6 moves")
    tab.click("#play")
    shows(tab, "#headline", "Solved")
    assert (panel.table(), panel.world.moves) == ({"A": [1], "C": [4, 3, 2]}, 6)
    shows(tab, "#detail", "Next game: 1 move")
    label = tab.all("#game-screen > .table-view svg", LABEL)[0]
    assert "Peg A: 1. Peg B: empty. Peg C: 4, 3, 2." in label
    page = tab.run("async () => (await fetch(document.querySelector('#replay').href)).text()")
    assert "<html" in page


def test_stepping_outlasts_a_reload_and_escape_stops(panel, tab):
    tab.goto(panel.link)
    shows(tab, "#detail", "7 moves")
    for moves in (1, 2):
        tab.click("#one-move")
        until_moves(tab, panel, moves, "paused")
        shows(tab, "#step", f"Move {moves + 1} of 7")
        shows(tab, "#play", "Go on")
    tab.goto("about:blank")
    tab.goto(f"{panel.base_url}/")
    shows(tab, "#headline", "Disk 1 from C to B")
    shows(tab, "#recursion", "1–2 to B")
    tab.press("Escape")
    shows(tab, "#headline", "unfinished")
    assert panel.table() == {"A": [3], "B": [2], "C": [1]}
    tab.click("#play")
    shows(tab, "#headline", "Solved")
    assert (panel.table(), panel.world.moves) == ({"C": TOWER}, 7)


def test_where_are_the_disks_is_answered_by_dragging_and_by_keys_on_a_phone(panel, tab):
    panel.send_to("play", 202, step=True)
    panel.wait_for(lambda state: state["activity"] == "paused")
    panel.send_to("stop")
    panel.at_rest()
    panel.worker.robot._connection.journal.record("uncertain", why="the power was off")
    tab.resize(360, 640)
    tab.goto(panel.link)
    shows(tab, "#play", "Resume")
    assert tab.run("() => document.documentElement.scrollWidth <= innerWidth")
    tab.click("#play")
    shows(tab, "dialog h2", "Where are the disks?")
    tab.click("#stop")
    tab.wait_for(lambda: not tab.boxes("dialog"))
    # The question goes a moment before the command ends, and until then the button is Pause.
    shows(tab, "#play", "Resume")
    tab.click("#play")
    shows(tab, "dialog h2", "Where are the disks?")
    tab.goto("about:blank")
    tab.goto(panel.link)
    drag(tab, "dialog", 3, "C")
    tab.run("() => document.querySelector('dialog').focus()")
    tab.press("Tab", "ArrowDown")
    tab.click("#yes")
    shows(tab, "dialog h2", "Is the table like this?")
    tab.click("#yes")
    shows(tab, "#headline", "Solved")
    # From A=2 B=1 C=3.
    assert (panel.table(), panel.world.moves) == ({"C": TOWER}, 2)


@only_chromium
def test_disks_that_are_elsewhere_are_shown_to_it_and_the_game_goes_on(panel, tab):
    panel.send_to("play", 202, step=True)
    panel.wait_for(lambda state: state["activity"] == "paused")
    tab.goto(panel.link)
    tab.click("#stop")
    shows(tab, "#headline", "unfinished")
    tab.click("#elsewhere")
    shows(tab, "dialog h2", "Where are the disks?")
    tab.click("#no")
    shows(tab, "#detail", "Resume will ask")
    tab.click("#play")
    drag(tab, "dialog", 3, "C")
    tab.click("#yes")
    shows(tab, "dialog h2", "Is the table like this?")
    tab.click("#yes")
    shows(tab, "#headline", "Solved")
    assert (panel.table(), panel.world.moves) == ({"C": TOWER}, 3)
    # As from a page that has not yet heard of the game's end.
    panel.send_to("elsewhere", 202)
    assert panel.at_rest()["position"] is None and panel.world.moves == 3


@only_chromium
def test_a_question_draws_no_position_if_the_camera_is_to_see_it(panel, tab):
    tab.goto(panel.link)
    shows(tab, "#detail", "7 moves")
    for any_position, title in ((False, "Is the table like this?"), (True, "on a peg?")):
        question = FreeTheTool("", {"A": TOWER, "B": [], "C": []}, False, False, any_position)
        panel.worker.listeners.tell(replace(panel.worker.state, question=question))
        shows(tab, "dialog h2", title)
        assert len(tab.boxes("dialog .table-view")) == (0 if any_position else 1)


def test_a_guest_watches_and_stops_and_names_stay_text(tab, tmp_path):
    rig = tmp_path / "<b>rig.yaml"
    rig.write_text(text_with())
    with panel_on(rig) as panel:
        tab.goto(f"{panel.base_url}/?token={panel.panel.access.invitation}#game")
        shows(tab, "#rig", "<b>rig.yaml")
        panel.send_to("play", 202, step=True)
        shows(tab, "#headline", "Disk 1 from A to C")
        assert not tab.boxes("#play, #puzzle")
        tab.click("#stop")
        shows(tab, "#activity", "Stopped")
        assert panel.table() == {"A": TOWER}
        tab.goto("about:blank")


@contextmanager
def frozen(panel):
    """Holds up the whole server, as a computer that swaps does."""
    begun, thawed = threading.Event(), threading.Event()
    panel.panel.stream.share("frozen", lambda: begun.set() or thawed.wait())
    try:
        assert begun.wait(PATIENCE_S)
        yield
    finally:
        thawed.set()


def test_a_short_silence_is_shown_and_loses_no_press(panel, tab, monkeypatch):
    monkeypatch.setattr(limits, "LATE_S", PATIENCE_S)
    tab.goto(panel.link)
    shows(tab, "#detail", "7 moves")
    place = tab.middle("#play")
    tab.run(KEEP_THE_SILENCE_SHORT)
    with frozen(panel):
        shows(tab, "#touch", "Out of touch")
        tab.drag(place)
    shows(tab, "#headline", "Solved")
    assert panel.table() == {"C": TOWER}


def test_a_press_that_is_held_up_for_long_starts_nothing(panel, tab):
    tab.goto(panel.link)
    shows(tab, "#detail", "7 moves")
    tab.refusals.append(408)
    with frozen(panel):
        late_s = time.time() + limits.LATE_S + 0.1
        tab.drag(tab.middle("#play"))
        tab.wait_for(lambda: time.time() > late_s, "the press to be late")
    shows(tab, "#activity", "Ready")
    assert panel.world.first_motion_s is None
    tab.click("#play")
    shows(tab, "#headline", "Solved")
    assert panel.table() == {"C": TOWER}


@only_chromium
def test_after_a_restart_an_old_tab_stops_the_arm_and_follows_the_new_panel(tab):
    with panel_on() as panel:
        tab.goto(panel.link)
        shows(tab, "#detail", "7 moves")
        port = panel.port
        tab.refusals += [401, "net::ERR_"]
    shows(tab, "#activity", "Out of touch")
    with panel_on(listen_port=port) as panel, tab.another() as new_tab:
        panel.send_to("play", 202, step=True)
        tab.wait_for(lambda: "needs its token" in tab.text("#touch"))
        # The old tab is kept from finding the new token by itself, as when it is hidden.
        tab.page.route("**/api/me", lambda route: route.abort())
        new_tab.goto(panel.link)
        shows(new_tab, "#play", "Go on")
        tab.click("#stop")
        assert panel.at_rest()["activity"] == "stopped"
        tab.page.unroute("**/api/me")
        tab.page.reload()
        shows(tab, "#activity", "Stopped")
        tab.click("#play")
        shows(new_tab, "#headline", "Solved")
        assert panel.table() == {"C": TOWER}
        tab.goto("about:blank")


@only_chromium
def test_what_a_screen_needs_is_asked_for_again_if_it_is_lost(panel, tab):
    tab.refusals.append("net::ERR_")
    for path in ("me", "scene", "game/preview"):
        tab.page.route(f"**/api/{path}", lambda route: route.abort(), times=1)
    tab.goto(panel.link)
    tab.click("#play")
    shows(tab, "#headline", "Solved")
    assert panel.table() == {"C": TOWER}


@only_chromium
def test_the_second_press_of_a_double_click_neither_pauses_nor_goes_on(panel, tab):
    def double_click(until):
        """The button has changed its meaning by the second press."""
        tab.click("#play")
        shows(tab, "#play", until)
        tab.page.mouse.down(click_count=2)
        tab.page.mouse.up(click_count=2)
        tab.settle()

    panel.send_to("play", 202, step=True)
    panel.wait_for(lambda state: state["activity"] == "paused")
    panel.send_to("game/adjust", pace=1)
    posts = []
    tab.page.on("request", note := lambda sent: sent.method == "POST" and posts.append(sent.url))
    tab.goto(panel.link)
    shows(tab, "#play", "Go on")
    double_click(until="Pause")
    double_click(until="Go on")
    tab.page.remove_listener("request", note)
    assert [url.rpartition("/")[2] for url in posts] == ["adjust", "pause"]
    assert panel.state()["activity"] == "paused"


@only_chromium
@pytest.mark.parametrize("size", [(1280, 720), (360, 640)])
def test_the_buttons_stay_where_they_are_through_a_game(panel, tab, size):
    tab.resize(*size)
    tab.goto(panel.link)
    tab.middle("#play")
    tab.run(NOTE_PLACES, "#play, #one-move, #stop, #speed")
    for _ in range(2):
        tab.click("#more")
    tab.click("#one-move")
    until_moves(tab, panel, 1, "paused")
    tab.click("#stop")
    shows(tab, "#play", "Resume")
    tab.click("#play")
    shows(tab, "#headline", "Solved")
    assert [len(places) for places in tab.run("() => places.map((set) => [...set])")] == [1] * 4


@only_chromium
def test_every_disk_has_its_picker_in_sight_and_the_button_that_adds_one_stays(panel, tab):
    overflow = "row => [row.scrollWidth - row.clientWidth, row.scrollHeight - row.clientHeight]"
    tab.goto(panel.link)
    shows(tab, "#detail", "7 moves")

    def places():
        for width in (360, 901, 1000, 1201):
            tab.resize(width, 720)
            tab.run("() => scrollTo(0, 0)")
            tab.settle()
            assert tab.all("#puzzle .each", overflow) == [[0, 0]] * 2
            yield round(tab.boxes("#more")[0]["y"])

    before = list(places())
    for _ in range(5):
        tab.click("#more")
    shows(tab, "#detail", "255 moves")
    assert list(places()) == before and len(tab.boxes("#start select")) == 8


@only_chromium
@posix_only
def test_two_pages_and_a_restart_never_move_a_real_arm_on_an_old_answer(tab):
    rig = FILES["grbl-gantry"]
    tab.refusals += [400, 401, 409, "net::ERR_"]
    with served(rig, "--pace", "20", "--disks", "2") as device, tab.another() as second:
        with panel_on(rig, practice=False, port=device.port) as panel:
            port = panel.port
            for page in (tab, second):
                page.goto(f"{panel.link}#game")
            tab.click("#fewer")
            tab.click("#play")
            shows(tab, "dialog h2", "Do the disks stand like this?")
            # The question is the panel's, so the second page's answer ends it on both.
            second.click("#yes")
            shows(tab, "#headline", "All the moves were made")
            assert not tab.boxes("dialog") and "Solved" not in tab.text("main")

            tab.click("#one-move")
            tab.click("#yes")
            shows(tab, "#step", "Move 2 of 3")
            shows(tab, "#play", "Go on")
            tab.press("Escape")
            shows(second, "#play", "Resume")
            standing = panel.state()["position"]
        with panel_on(rig, practice=False, port=device.port, listen_port=port) as panel:
            second.goto(f"{panel.link}#game")
            shows(second, "#play", "Resume")
            # The first tab has had no reload. Giving the game up must show the new start first.
            shows(tab, "#activity", second.text("#activity"))
            tab.click("#start [aria-label='Start: all on C']")
            tab.click("#anew")
            shows(tab, "dialog h2", "Give up the unfinished game?")
            tab.click("#yes")
            shows(tab, "dialog h2", "Do the disks stand like this?")
            tab.wait_for(lambda: "Peg C: 2, 1." in "".join(tab.all("dialog svg", LABEL)))
            tab.click("#no")
            assert panel.at_rest()["position"] == standing
            for page in (tab, second):
                page.goto("about:blank")
        table = device.final_table()
    assert (table["position"], table["incidents"]) == (standing, [])
