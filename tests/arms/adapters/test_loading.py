"""Which code `--arm`, a rig file and an installed package can have us import."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

import controller
from tests.support.table import hanoi_here

ADAPTER = """
from tests.support.own_arm import Library, adapter_on

library = Library(pace=2000)

class Acme(adapter_on(library)):
    def __init__(self, port=None):
        Acme.port = port
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])


def init(preset="custom"):
    assert hanoi_here("init", preset) == 0
    rig = Path("rig.yaml")
    rig.write_text(rig.read_text("utf-8").replace("taught: false", "taught: true"), "utf-8")


def test_a_new_rig_is_rehearsed_and_plays_on_the_generic_arm(capsys):
    init()
    assert "--arm my_arm:MyArm" in capsys.readouterr().out
    result = controller.run(controller.load_rig("rig.yaml"), dry_run=True)
    assert result.position["C"] == [3, 2, 1] and not result.incidents
    assert hanoi_here("run", "rig.yaml", "--yes", "--port", "loop://") == 2
    assert "--arm" in capsys.readouterr().err
    assert hanoi_here("run", "rig.yaml", "--yes", "--arm", "my_arm:MyArm") == 1
    assert "connect() raised NotImplementedError" in capsys.readouterr().err


def test_suggested_commands_name_the_adapter(capsys):
    def suggested(command, *words):
        capsys.readouterr()
        assert hanoi_here(*words) == 0
        return shlex.split(re.search(f"hanoi ({command} [^#\n]*)", capsys.readouterr().out)[1])

    Path("my_arm.py").write_text(ADAPTER, "utf-8")
    arm = ["--arm", "my_arm:Acme"]
    assert suggested("run", "init", "custom") == ["run", "rig.yaml", *arm]
    rig = Path("rig.yaml")
    rig.write_text(rig.read_text("utf-8").replace("taught: false", "taught: true"), "utf-8")
    assert hanoi_here("run", rig, "--yes", "--disks", "1", *arm) == 0
    assert suggested("run", "status", rig) == ["run", "rig.yaml", "--start", "last", *arm]
    Path("my_arm.py").unlink()
    assert suggested("run", "status", rig)[-2:] == ["--arm", "MODULE:CLASS"]


@pytest.mark.slow
def test_the_way_through_a_designed_toy_keeps_naming_the_adapter(capsys):
    assert hanoi_here("init", "mycobot-280") == 0
    Path("my_arm.py").write_text(ADAPTER, "utf-8")
    for words in (
        ("toy", "rig.yaml", "--out=toy", "--disks=2"),
        ("fit", "toy/rig.yaml", "--write"),
    ):
        capsys.readouterr()
        assert hanoi_here(*words) == 0
        assert "rig.yaml --arm mycobot_280:MyCobot" in capsys.readouterr().out


def test_the_adapter_gets_the_port_and_is_never_written_over():
    Path("my_arm.py").write_text(ADAPTER, "utf-8")
    init()
    assert hanoi_here("run", "rig.yaml", "--yes", "--arm", "my_arm:Acme", "--port", "P") == 0
    module = sys.modules["hanoi_adapter_my_arm"]
    assert module.Acme.port == "P" and module.library.world.position()["C"] == [3, 2, 1]


@pytest.mark.parametrize(
    ("spec", "text", "words"),
    [
        ("my_arm", "", "write MODULE:CLASS"),
        ("gone:Arm", "", "there is no gone.py"),
        ("my_arm:Akme", ADAPTER, "did you mean my_arm:Acme"),
        ("my_arm:A", "class A: pass", "lacks the methods"),
        ("my_arm:A", "import no_such_sdk", "my_arm.py, line 1: import no_such_sdk"),
        ("my_arm:A", "def (", "SyntaxError"),
        ("my_arm.py:Acme", ADAPTER.replace("port=None", "port"), "name the arm's port"),
    ],
)
def test_an_adapter_that_cannot_be_used_is_refused_with_the_cause(spec, text, words, capsys):
    init()
    Path("my_arm.py").write_text(text, "utf-8")
    assert hanoi_here("run", "rig.yaml", "--yes", "--arm", spec) == 2
    assert words in capsys.readouterr().err


@pytest.mark.parametrize("name", ["trap", "trap:Arm", "trap.py:Arm"])
def test_a_rig_cannot_name_a_module(name):
    init()
    Path("trap.py").write_text("open('imported', 'w').close()", "utf-8")
    sys.path.append(str(Path.cwd()))
    text = Path("rig.yaml").read_text("utf-8")
    Path("rig.yaml").write_text(text.replace("custom\n", f"custom\n  adapter: {name}\n"), "utf-8")
    with pytest.raises(controller.InputError, match="no installed package"):
        controller.run(controller.load_rig("rig.yaml"))
    assert not Path("imported").exists()


def test_an_installed_arm_stands_beside_the_presets_and_needs_no_flag(
    tmp_path, monkeypatch, capsys
):
    (info := tmp_path / "site" / "acme_hanoi-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: acme-hanoi\nVersion: 1.0\n", "utf-8")
    (info / "entry_points.txt").write_text("[hanoi_arm.arms]\nacme = acme_hanoi:Acme\n", "utf-8")
    (info.parent / "acme_hanoi.py").write_text(ADAPTER, "utf-8")
    monkeypatch.syspath_prepend(info.parent)
    assert hanoi_here("init") == 0
    assert "acme-hanoi" in capsys.readouterr().out and "acme_hanoi" not in sys.modules
    init("acme")
    capsys.readouterr()
    assert hanoi_here("run", "rig.yaml", "--yes", "--json") == 0
    assert json.loads(capsys.readouterr().out)["moves"] == 7
    assert sys.modules.pop("acme_hanoi").library.world.position()["C"] == [3, 2, 1]
