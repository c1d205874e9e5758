"""The Set-up screen in Chromium and in Firefox, by where the simulated disks ended up."""

# ruff: noqa: F811

import threading
import time
from pathlib import Path

import pytest

from controller.workflows.rigs.load import read_rig
from tests.support.browser import browser, only_chromium, tab  # noqa: F401
from tests.support.process import PATIENCE_S
from tests.support.setup import arm_on_a_port, plugged, set_up_on  # noqa: F401

pytestmark = pytest.mark.slow

RIG = Path("rig.yaml")
MISPLACED = (4.0, -3.0, 0.0)
KEYS = {"x": ("ArrowLeft", "ArrowRight"), "y": ("ArrowDown", "ArrowUp"), "z": ("d", "u")}
REDRAW_AT_THE_PRESS = """async () => {
    const {now, set} = await import("/static/shell/live.js");
    const steps = now("setup-steps").steps.map((step) => ({...step, done: !step.done}));
    const redraw = () => set("setup-steps", {...now("setup-steps"), steps});
    addEventListener("pointerdown", redraw, {once: true});
}"""


def shown(tab, selector):
    return tab.wait_for(lambda: any(box["width"] for box in tab.boxes(selector)), selector)


class Steering:
    """Waits for each key's effect, as a person does."""

    def __init__(self, tab):
        self._tab, self._serial = tab, None
        self.step = self._next()

    def _next(self):
        def ready():
            for now in self._tab.all("#pendant", "node => ({...node.dataset})"):
                return now["busy"] == "false" and now["serial"] != self._serial and now
            return self._serial and {"serial": None, "step": None}

        now = self._tab.wait_for(ready, "the next step")
        self._serial = now["serial"]
        return now["step"]

    def press(self, key):
        self._tab.press(key)
        self.step = self._next()

    def accept_until(self, name):
        while self.step not in (name, None):
            self.press("y" if self.step == "home" else "Enter")

    def steer(self, world, goal):
        for axis, mm in zip("xyz", goal, strict=True):
            for key, size_mm in (("1", 10), ("2", 1), ("3", 0.1)):
                self._tab.press(key)
                # Never past it on the way down, where the peg is.
                count = (mm - getattr(world.pose, axis)) / size_mm
                for _ in range(abs(int(count) if axis == "z" and size_mm > 0.1 else round(count))):
                    self.press(KEYS[axis][count > 0])


def test_a_printer_is_offered_the_fork_first_and_gets_its_kit(tab, plugged):
    with set_up_on() as setup:
        tab.goto(f"{setup.panel.link}#setup")
        shown(tab, "[data-preset=ender-3]")
        assert "fork is recommended" in tab.text("[data-preset=ender-3]")
        tab.click("[data-preset=ender-3]")
        tab.click("#with-fork.primary")
        tab.click("#port-page .next")
        tab.wait_for(lambda: "nothing to measure" in tab.text("#sizes-page"))
        assert read_rig(RIG).tool.type == "fork"
        tab.click("#save")
        shown(tab, "#download")
        tab.wait_for(lambda: "test print" in tab.text("#toy-offer"), "the design")
        tab.goto("about:blank")


def test_from_no_rig_to_a_solved_game(tab, plugged):
    with set_up_on() as setup:
        tab.goto(f"{setup.panel.link}#setup")
        tab.click("[data-preset=grbl-gantry]")
        tab.click("#port-page .next")

        tab.click("#has-toy")
        tab.click("[data-key='toy.base_thickness'] input")
        tab.press("3")
        disks = "[data-key='toy.disk_diameters']"
        tab.click(f"{disks} .fewer")
        tab.click(f"{disks} .more")
        tab.press(*"19,5")
        tab.wait_for(lambda: "decimal comma" in tab.text(f"{disks} .problem"))
        tab.press("Backspace", "Backspace", *".5 cm")
        tab.wait_for(lambda: tab.boxes("#margins .bad[data-kind=gap]"), "the margins")
        tab.press("Enter")
        tab.click("#save")
        shown(tab, "#fit-page .next[aria-disabled=false]")
        assert "largest disk is too wide" in tab.text("#fit-offer")
        assert tab.texts("#fit-offer .plan .name") == ["A", "B", "C"]
        tab.click("#fit-page .next")
        shown(tab, "#checkup-page")
        rig = read_rig(RIG)
        assert rig.toy.disk_diameters_mm == (35, 45) and "# measure yours" in RIG.read_text("utf-8")

        tab.click("#checkup-page .next")
        tab.click("#begin-teach")
        Steering(tab).accept_until("touch")
        assert tab.text("#sight").startswith("You see: go")
        tab.press("Escape")
        tab.wait_for(lambda: "Stopped" in tab.text("#teach-page"))

        with arm_on_a_port(rig, MISPLACED) as (bench, port):
            tab.click("#real")
            tab.click("#yes")
            shown(tab, "#real[aria-pressed=true]")
            setup.guide()
            tab.click("#step-port")
            plugged.append(port)
            tab.click("#ports .tag")
            shown(tab, "#ports [aria-pressed=true] .tag")

            tab.click("#step-teach")
            tab.click("#begin-teach")
            Steering(tab).accept_until("touch")
            tab.goto("about:blank")
            tab.goto(f"{setup.panel.link}#setup")
            steering = Steering(tab)
            for peg in rig.pegs.values():
                if tab.boxes("#do-hover"):
                    steering.press("g")
                x, y = peg.x + MISPLACED[0], peg.y + MISPLACED[1]
                steering.steer(bench.world, (x, y, peg.z + rig.toy.peg_height_mm))
                steering.press("Enter")
            steering.accept_until(None)

            tab.click("#teach-page .next.primary")
            tab.click("#begin-verify")
            Steering(tab).accept_until(None)
            tab.click("#verify-page .next.primary")
            tab.click("#play")
            tab.click("#yes")
            tab.wait_for(lambda: tab.text("#headline") == "All the moves were made", "the end")
            tab.goto("about:blank")
    assert bench.position()["C"] == [2, 1] and not bench.world.incidents
    assert read_rig(RIG).pegs["B"].x == pytest.approx(rig.pegs["B"].x + MISPLACED[0], abs=0.3)


def test_a_button_that_is_drawn_anew_while_it_is_pressed_takes_the_click(tab, plugged):
    with set_up_on() as setup:
        setup.change("arm", preset="grbl-gantry")
        tab.goto(f"{setup.panel.link}#setup")
        place = tab.middle("#step-sizes:enabled")
        tab.run(REDRAW_AT_THE_PRESS)
        tab.drag(place)
        shown(tab, "#sizes-page")
        tab.goto("about:blank")


@only_chromium
def test_a_lost_request_for_the_form_or_its_check_is_sent_again(tab, plugged):
    with set_up_on() as setup:
        setup.change("arm", preset="grbl-gantry")
        tab.refusals.append("net::ERR_")
        for path in ("setup", "setup/try"):
            tab.page.route(f"**/api/{path}", lambda route: route.abort(), times=1)
        tab.goto(f"{setup.panel.link}#setup")
        tab.click("#step-sizes")
        tab.click("#no-toy")
        shown(tab, "#margins li")
        tab.click("#save")
        shown(tab, "#fit-page")
        tab.goto("about:blank")


def test_an_edit_from_outside_is_shown_and_what_was_typed_stays(tab, plugged):
    with set_up_on() as setup:
        setup.change("arm", preset="grbl-gantry")
        tab.goto(f"{setup.panel.link}#setup")
        tab.resize(360, 740)
        # The check of what was typed may cross with the loading, and is then asked for again.
        tab.refusals = [*tab.refusals, 409]
        tab.click("#step-sizes")
        tab.click("#has-toy")
        tab.click("[data-key='toy.base_thickness'] input")
        tab.press("3")
        for key, digit in (("peg_height", "1"), ("disk_thickness", "6")):
            tab.click(f"[data-key='toy.{key}'] input")
            tab.press("End", "Backspace", digit)
        RIG.write_text(RIG.read_text("utf-8").replace("height: 45", "height: 5 cm"), "utf-8")
        tab.click("#load")
        height = "[data-key='toy.peg_height'] input"
        tab.wait_for(lambda: tab.all(height, "box => box.value") == ["5 cm"])
        assert tab.run("() => document.documentElement.scrollWidth") <= 360
        tab.click("#save")
        shown(tab, "#fit-page")
        toy = read_rig(RIG).toy
        assert (toy.peg_height_mm, toy.disk_thickness_mm) == (50, 6)
        tab.goto("about:blank")


def test_a_held_button_goes_on_by_single_steps_and_ends_even_if_its_release_is_lost(tab, plugged):
    with set_up_on() as setup:
        setup.change("arm", preset="grbl-gantry")
        setup.begin("teach")
        x = setup.accept_until("touch")["step"]["tool"][0]
        tab.goto(f"{setup.panel.link}#setup")
        tab.click("[data-mm='1']")
        # A busy computer can fall silent for a moment, which rightly ends a hold too.
        tab.run("() => { for (let id = setInterval(() => {}); id; id--) clearInterval(id); }")
        press = "new PointerEvent('pointerdown')"
        tab.run(f"() => document.querySelector('#jog-left').dispatchEvent({press})")
        tab.wait_for(lambda: setup.guide()["step"]["tool"][0] == pytest.approx(x - 20), "the hold")
        time.sleep(0.8)
        assert setup.panel.world.pose.x == pytest.approx(x - 20, abs=0.1)
        tab.goto("about:blank")


@only_chromium
def test_a_press_waits_for_the_change_that_the_page_has_under_way(tab, plugged):
    pressed = threading.Event()
    with set_up_on(practice=False) as setup:
        setup.panel.worker.on_open.append(lambda _: pressed.wait(PATIENCE_S))
        tab.goto(f"{setup.panel.link}#setup")
        try:
            tab.click("[data-preset=grbl-gantry]")
            shown(tab, "#step-teach:enabled")
            tab.wait_for(lambda: "rig.yaml" in tab.text("#rig"), "the arm to be half taken")
            tab.click("#practice")
            tab.settle()
        finally:
            pressed.set()
        shown(tab, "#practice[aria-pressed=true]")
        assert setup.panel.worker.practice and not tab.text("#messages")
        tab.goto("about:blank")


@only_chromium
def test_a_magician_lite_is_named_in_the_step_port(tab, plugged):
    with set_up_on() as setup:
        setup.change("arm", preset="dobot-magician")
        tab.goto(f"{setup.panel.link}#setup")
        shown(tab, "#ports .choice")
        tab.click("[data-model=lite]")
        shown(tab, "[data-model=lite][aria-pressed=true]")
        assert read_rig(RIG).arm.model == "lite"
        tab.goto("about:blank")
