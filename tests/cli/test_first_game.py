"""A new user, from `hanoi init` to a solved puzzle, at a real terminal and over a real port."""

import cmath
import math
import os
import re
import select
import subprocess
import sys
import time

import pytest

from tests.support.process import HANOI, PATIENCE_S, hanoi, posix_only, served
from tests.workflows.setup.owner import ENTER, STEP_KEYS, presses

pytestmark = [posix_only, pytest.mark.slow]

BYTES = {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", ENTER: "\r"}
MOVES = {"left": (-1, 0, 0), "right": (1, 0, 0), "down": (0, -1, 0), "up": (0, 1, 0)}
MOVES |= {"d": (0, 0, -1), "u": (0, 0, 1)}
READOUT = r"x +(\S+) +y +(\S+) +z +(\S+) +step (\S+) mm"
# Makes the pty the controlling terminal, as a shell's is, so that Ctrl-C becomes a signal.
LOG_IN = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, folder, *words):
        self.near, self.far = os.openpty()
        plain = {"TERM": "xterm", "COLUMNS": "80", "LINES": "24", "XDG_STATE_HOME": str(folder)}
        self.process = subprocess.Popen(
            [sys.executable, "-c", LOG_IN, *HANOI, *words],
            stdin=self.far,
            cwd=folder,
            env={**os.environ, **plain, "HOME": str(folder)},
        )
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.near)
        os.close(self.far)

    def press(self, key):
        self.unread = b""
        os.write(self.near, BYTES.get(key, key).encode())

    def see(self, pattern):
        """Waits for text that has appeared since the last key."""
        deadline_s = time.monotonic() + PATIENCE_S
        while True:
            text = re.sub(r"\x1b\[[\d;?]*\w", "", self.unread.decode(errors="replace"))
            if found := re.search(pattern, text, re.DOTALL):
                return found
            ended = self.process.poll() is not None
            if select.select([self.near], [], [], 0.1)[0]:
                self.unread += os.read(self.near, 65536)
            else:
                assert not ended and time.monotonic() < deadline_s, f"no {pattern!r} in {text}"

    def ends_with(self, pattern):
        self.see(pattern)
        return self.process.wait(PATIENCE_S)

    def jog_to(self, goal):
        *tip, step_mm = map(float, self.see(f".*{READOUT}").groups())
        for key in presses([wanted - now for wanted, now in zip(goal, tip, strict=True)]):
            if key in MOVES:
                tip = [now + step_mm * way for now, way in zip(tip, MOVES[key], strict=True)]
            elif key == STEP_KEYS[step_mm]:
                continue
            else:
                step_mm = next(mm for mm, name in STEP_KEYS.items() if name == key)
            self.press(key)
            self.see("x +{:z.1f} +y +{:z.1f} +z +{:z.1f} +step {:g} mm.*quit".format(*tip, step_mm))


@pytest.fixture
def sim(tmp_path):
    """The preset's rig, and a simulator whose toy is 10 mm and 3 degrees from where that says."""
    rig = tmp_path / "rig.yaml"
    assert hanoi("init", "grbl-gantry", rig).returncode == 0
    with served(rig, "--misplace", "8,-6,3", "--disks", 2, "--pace", 20) as simulator:
        yield simulator


def test_from_the_preset_to_a_solved_puzzle(tmp_path, sim):
    way = "--port", sim.port, "--journal", "own.json"
    preset = (tmp_path / "rig.yaml").read_text("utf-8")
    with Terminal(tmp_path, "teach", "rig.yaml", *way) as terminal:
        assert not re.search(READOUT, terminal.see(".*F figures.*Q quit")[0])
        for peg, along_mm in zip("ABC", (-85, 0, 85), strict=True):
            tip = complex(-155 + 8, -100 - 6) + cmath.rect(along_mm, math.radians(3))
            terminal.see(rf"Peg {peg} .*on the peg's tip.*Q quit")
            if peg == "A":
                terminal.press("f")
            terminal.jog_to((tip.real, tip.imag, -45))
            terminal.press(ENTER)
        terminal.see("Enter park the arm")
        terminal.press(ENTER)
        assert terminal.ends_with("Next: hanoi verify .*--journal own.json") == 0

    with Terminal(tmp_path, "verify", "rig.yaml", *way, "--disks", "2") as terminal:
        questions = [
            "Stack only 2 disks",
            "Picking",
            "above disk",
        ]
        for peg in "BC":
            questions += [f"Carrying disk 1 to {peg}", "hang freely"]
        for question in questions:
            terminal.see(f"{question}.*Q quit")
            terminal.press(ENTER)
        assert terminal.ends_with("Verified. Next: hanoi run .*--journal own.json") == 0

    with Terminal(tmp_path, "run", "rig.yaml", *way, "--disks", "2") as terminal:
        terminal.see(r"Start\?")
        terminal.press("y\r")
        assert terminal.ends_with("were made: 3 moves") == 0

    table = sim.final_table()
    assert table["position"] == {"A": [], "B": [], "C": [2, 1]}
    assert (table["moves"], table["incidents"]) == (3 + 3, [])
    taught = (tmp_path / "rig.yaml").read_text("utf-8")
    number = r"(?<=[xy]: )-[\d.]+"
    kept = re.sub(number, "", preset).replace(", taught: false", "")
    assert taught != preset and re.sub(number, "", taught).startswith(kept)


def test_a_burst_of_keys_is_one_step_and_ctrl_c_gives_the_terminal_back(tmp_path, sim):
    import termios

    with Terminal(tmp_path, "teach", "rig.yaml", "--port", sim.port) as terminal:
        terminal.see("Q quit")
        terminal.press(BYTES["left"] * 20 + "f2")
        assert terminal.see(r"x +(\S+) +y +\S+ +z +\S+ +step 1 mm")[1] == "-10.0"
        terminal.press("\x03")
        assert terminal.ends_with("Stopped") == 130
        if sys.platform == "linux":
            assert termios.tcgetattr(terminal.near)[3] & termios.ECHO
