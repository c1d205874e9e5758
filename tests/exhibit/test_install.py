"""`hanoi exhibit`: what it writes, what it leaves alone, and its links."""

import json
import plistlib
import shlex
import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from controller.arms.adapters.loading import named_adapter
from controller.exhibit.install import plan
from controller.panel.http.address import Address
from tests.support.browser import chromium
from tests.support.process import posix_only
from tests.support.rigs import PRESETS, text_with
from tests.support.table import hanoi_here

LOOPBACK = "--listen", "127.0.0.1:8300"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it reads the systemd service")


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.delenv("SUDO_USER", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    file = tmp_path / "Hall 2, 100% $new" / "rig.yaml"
    file.parent.mkdir()
    file.write_text(text_with(exhibit={"texts": {"title": "<b>Türme"}}), "utf-8")
    return file


@pytest.fixture
def commands(mocker):
    run = mocker.patch.object(plan.subprocess, "run")
    run.return_value.returncode = 0
    return run


def links_of(rig, capsys):
    capsys.readouterr()
    assert hanoi_here("exhibit", rig, "--links", "--json") == 0
    return json.loads(capsys.readouterr().out)


@posix_only
def test_it_shows_every_change_and_makes_none_unless_asked(rig, commands, capsys, tmp_path):
    assert hanoi_here("exhibit", rig, *LOOPBACK) == 0
    shown = capsys.readouterr()
    assert not commands.called and not (tmp_path / "config").exists()
    links = links_of(rig, capsys)
    assert links["staff"].startswith("http://127.0.0.1:8300/?token=")
    files = {file.name: file.read_text("utf-8") for file in rig.parent.glob("*/install/*")}
    token = links["staff"].partition("=")[2]
    assert [name for name, text in files.items() if token in text] == ["card.html"]
    assert token not in shown.out + shown.err and "<b>Türme" not in files["card.html"]
    assert "<svg" not in files["card.html"] and "again with --listen" in files["card.html"]

    assert hanoi_here("exhibit", rig, "--apply", "--yes") == 0
    assert capsys.readouterr().out == shown.out and links_of(rig, capsys) == links
    taken = [call.args[0] for call in commands.call_args_list]
    assert len(taken) == shown.out.count(":\n      ") and taken[-1][-2] == "restart"


def test_with_nobody_to_ask_or_after_a_failed_step_it_goes_no_further(rig, commands, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert hanoi_here("exhibit", rig, *LOOPBACK, "--apply") == 3 and not commands.called
    commands.return_value.returncode = 1
    assert hanoi_here("exhibit", rig, "--apply", "--yes") == 1 and commands.call_count == 1


@pytest.fixture
def service(rig, commands, mocker):
    """Installs with these options, changing no computer, and returns the service's text."""
    mocker.patch.object(plan, "take_step", return_value=True)

    def install(*options, file=rig):
        assert hanoi_here("exhibit", file, "--apply", "--yes", *options) == 0
        return (file.parent / "rig.exhibit/install/hanoi-exhibit.service").read_text("utf-8")

    return install


@linux_only
@pytest.mark.parametrize(
    ("name", "value"), [("own-clock", []), ("port", ["COM77"]), ("listen", [LOOPBACK[1]])]
)
def test_installing_again_for_a_new_card_keeps_each_choice_until_it_is_undone(
    rig, service, capsys, name, value
):
    plain, chosen = service(), service(f"--{name}", *value)
    assert chosen != plain and ("time-wait-sync" in chosen) == (name != "own-clock")
    (rig.parent / "rig.exhibit/tokens.json").unlink()
    capsys.readouterr()
    assert service() == chosen and f"--forget {name}" in capsys.readouterr().err
    assert service("--forget", name) == service() == plain


@linux_only
def test_the_service_finds_its_adapter_from_any_folder_and_after_a_move(
    rig, service, monkeypatch, tmp_path, capsys
):
    adapters = PRESETS["grbl-gantry"].parent / "adapters"
    shutil.copy(adapters / "custom.yaml", rig)
    shutil.copy(adapters / "my_arm.py", rig.parent)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(rig.parent)
    assert hanoi_here("exhibit", rig) == 2 and "--arm" in capsys.readouterr().err
    assert hanoi_here("exhibit", rig, "--arm", "my_arm:Mine") == 2
    service("--arm", "my_arm:MyArm")
    monkeypatch.chdir(tmp_path)
    moved = rig.parent.rename(tmp_path / "hall") / rig.name
    words = shlex.split(service(file=moved).partition("ExecStart=")[2].splitlines()[0])
    assert words[-2] == "--arm" and named_adapter(words[-1]).__name__ == "MyArm"
    moved.with_name("my_arm.py").unlink()
    assert hanoi_here("exhibit", moved) == 2 and "not there" in capsys.readouterr().err


def test_damaged_choices_are_refused_and_not_taken_for_none(rig, capsys):
    assert hanoi_here("exhibit", rig, "--own-clock", "--port", "socket://me:SECRET@localhost") == 0
    (rig.parent / "rig.exhibit/install/choices.json").write_text("{")
    assert hanoi_here("exhibit", rig) == 2
    told = "".join(capsys.readouterr())
    assert "choices.json" in told and "SECRET" not in told


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_windows_and_macos_start_the_same_two_commands(system, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)
    files, steps = plan.installation(Path("100% rig.yaml"), tmp_path, "127.0.0.1:8300", [], True)
    assert all(str(tmp_path / name) in steps[-1].command for name in files)
    if system == "win32":
        lines = files["hanoi-exhibit.cmd"].decode().splitlines()
        assert sum('"100%% rig.yaml"' in line for line in lines) == 2
    else:
        words = [plistlib.loads(data)["ProgramArguments"][4:6] for data in files.values()]
        assert words == [["panel", "100% rig.yaml"], ["exhibit", "100% rig.yaml"]]


@pytest.mark.slow
def test_the_card_is_one_page_and_its_code_is_the_staffs_link(rig, capsys, monkeypatch):
    # As if phones could reach the loopback address.
    monkeypatch.setattr(Address, "urls_for_others", lambda where, token: [where.url(token)])
    assert hanoi_here("exhibit", rig, *LOOPBACK) == 0
    with chromium() as tab:
        tab.page.set_content((rig.parent / "rig.exhibit/install/card.html").read_text("utf-8"))
        pages = [tab.page.pdf(format=paper).count(b"/Type /Page\n") for paper in ("A4", "Letter")]
        code = tab.page.locator("svg").screenshot()
    picture = cv2.resize(cv2.imdecode(np.frombuffer(code, np.uint8), 0), None, fx=3, fy=3)
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == links_of(rig, capsys)["staff"]
    assert pages == [1, 1]
