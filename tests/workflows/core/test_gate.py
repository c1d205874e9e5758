"""Nothing moves on a guess, and nothing is called solved that nobody saw."""

import io
import json
import shutil

import pytest

import controller
from controller import AnswerNeededError, DeviceError, InputError, Options, Robot, StoppedError
from controller.puzzle.solver import solve
from controller.workflows.play.status import standing_of
from controller.workflows.setup import firmware
from tests.robot.test_held_disk import go_deaf
from tests.support.host import aloft
from tests.support.rigs import rig_named, text_with
from tests.support.table import Table, hanoi_here

ON_A, ON_C = {"A": [3, 2, 1], "B": [], "C": []}, {"A": [], "B": [], "C": [3, 2, 1]}
FOR_TWO = "".join(f"{source} -> {target}\n" for _, source, target in solve(2))


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "rig.yaml").write_text(text_with(), "utf-8")
    return path


@pytest.fixture
def rig(file):
    return controller.load_rig(file)


@pytest.fixture
def table(monkeypatch):
    table = Table(monkeypatch, rig_named("grbl-gantry"))
    yield table
    assert not table.world.incidents


@pytest.fixture
def played(table, rig):
    """The tower is on C, and `still()` tells that the arm has not moved since."""
    controller.run(rig)
    travel_mm = table.world.travel_mm
    table.still = lambda: table.world.travel_mm == travel_mm
    return table


def stopped(table, robot):
    table.stop_when(robot, aloft(table.bench, after_moves=table.world.moves + 1))
    with pytest.raises(StoppedError):
        robot.play()


def question_of(call):
    with pytest.raises(AnswerNeededError) as error:
        call()
    return error.value.question


@pytest.mark.parametrize("words", [["run"], ["run", "--discard"], ["run", "--disks", 2], ["play"]])
def test_a_default_start_that_the_journal_contradicts_exits_with_3(played, file, words, capsys):
    assert hanoi_here(words[0], file, "--yes", *words[1:]) == 3 and played.still()
    assert '--start "C=3,2,1"' in capsys.readouterr().err


@pytest.mark.parametrize("command", ["play", "begin", "verify"])
def test_a_second_program_is_asked_where_the_disks_are(played, rig, command):
    with Robot(rig) as robot:
        question = question_of(getattr(robot, command))
    assert (question.kind, question.position) == ("where-are-the-disks", ON_C) and played.still()


def test_the_rigs_own_start_is_a_default_too(played, file):
    file.write_text(text_with(puzzle={"start": "B"}), "utf-8")
    assert hanoi_here("run", file, "--yes") == 3 and played.still()


def test_the_answer_is_played_from_even_with_another_number_of_disks(played, rig):
    played.world.arrange({"A": [], "B": [2], "C": [1]})
    with Robot(rig, ask=lambda question: "B=2 C=1") as robot:
        assert robot.play().position == played.position() == {"A": [], "B": [], "C": [2, 1]}


def test_giving_a_game_up_does_not_say_where_its_disks_are(table, rig):
    with Robot(rig) as robot:
        robot.subscribe(lambda event: event.type == "move-finished" and robot.stop())
        with pytest.raises(StoppedError):
            robot.play()
    assert question_of(lambda: controller.run(rig, discard=True)).position == table.position()


@pytest.mark.parametrize("put", [shutil.move, shutil.copy])
def test_a_renamed_or_copied_rig_does_not_forget_the_table(played, file, put):
    other = put(file, file.with_name("other.yaml"))
    assert hanoi_here("run", other, "--yes") == 3 and played.still()
    assert hanoi_here("run", other, "--yes", "--start", "C", "--goal", "B") == 0
    shutil.copy(other, file)
    assert standing_of(controller.load_rig(file), None).position is None
    assert hanoi_here("run", file, "--yes", "--start", "last") == 2
    assert played.position()["B"] == [3, 2, 1]


@pytest.mark.parametrize("port", [None, "auto", "com5"])
def test_a_copy_is_asked_even_while_the_original_is_open(table, file, rig, port):
    file.write_text(text_with(arm={"port": "auto"}), "utf-8")
    with Robot(controller.load_rig(file), "COM5") as robot:
        robot.play()
        copy = controller.load_rig(shutil.copy(file, file.with_name("copy.yaml")))
        assert question_of(lambda: controller.run(copy, port=port)).position == ON_C


def test_the_question_suggests_where_the_later_game_left_the_disks(played, file, rig):
    copy = controller.load_rig(shutil.copy(file, file.with_name("copy.yaml")))
    controller.run(copy, start="C", goal="B")
    assert question_of(lambda: controller.run(rig)).position == played.position()


def test_a_stated_start_is_not_forgotten_when_its_game_fails(played, rig, monkeypatch):
    controller.run(rig, start="last")
    monkeypatch.setattr(played.wire, "open", lambda: open("/no/such/port"))  # noqa: PTH123, SIM115
    with pytest.raises(DeviceError):
        controller.run(rig, start="B")
    assert question_of(lambda: controller.run(rig)).kind == "where-are-the-disks"


@pytest.mark.parametrize("command", ["play", "begin", "verify"])
def test_after_a_stated_start_has_failed_nothing_trusts_the_older_position(
    played, rig, command, monkeypatch
):
    with monkeypatch.context() as patch, Robot(rig) as robot, pytest.raises(DeviceError):
        patch.setattr(played.wire, "open", lambda: open("/no/such/port"))  # noqa: PTH123, SIM115
        guide = getattr(robot, command)(start="A")
        guide.accept()
    with pytest.raises(InputError, match="said that the disks stand at A=3,2,1"):
        controller.run(rig, start="last")
    standing = standing_of(rig, None)
    assert (standing.position.as_dict(), standing.certain) == (ON_C, False) and played.still()


def test_a_persons_word_that_the_disks_are_elsewhere_holds_over_a_restart(table, rig):
    with Robot(rig) as robot:
        stopped(table, robot)
        robot.doubt_position()
    table.world.arrange(found := {"A": [2], "B": [3], "C": [1]})
    with Robot(rig) as robot:
        assert question_of(robot.resume).kind == "where-are-the-disks"
    with Robot(rig, ask=lambda one: found if one.kind == "where-are-the-disks" else True) as robot:
        robot.resume()
    assert table.position() == ON_C


def test_a_tool_that_is_in_the_way_is_named_with_a_way_out_that_works(table, rig):
    asked = []

    def ask(question):
        asked.append(question.text)
        if question.kind == "where-are-the-disks":
            return table.position()
        return "in the way" not in question.text

    with Robot(rig, ask=ask) as robot:
        table.stop_when(robot, lambda: table.world.moves == 2)
        with pytest.raises(StoppedError):
            robot.play()
        assert "low at peg B" in question_of(lambda: robot.play(start="B")).text
        robot.resume()
    assert "low at peg B" in asked[-2] and table.position() == ON_C


def test_no_other_command_opens_the_port_on_a_held_disk(table, file, rig):
    with Robot(rig) as robot:
        stopped(table, robot)
        robot.doubt_position("it has been moved")
    assert hanoi_here("init", "grbl-gantry", file.with_name("new.yaml"), "--port", "auto") == 2
    with Robot(rig) as robot:
        assert question_of(robot.checkup).kind == "disk-taken-off"
    with Robot(controller.load_rig(file.rename(file.with_name("renamed.yaml")))) as robot:
        with pytest.raises(InputError, match="unfinished"):
            robot.require_spare_port(to_open=True)
        assert question_of(robot.park).kind == "release-tool"
        assert question_of(robot.checkup).kind == "disk-taken-off"
    assert table.opened == 1 and table.world.held


def test_a_disk_that_a_trial_has_lifted_is_minded_too(table, rig, caplog):
    with Robot(rig) as robot:
        guide = robot.verify()
        while not table.world.held:
            guide.do("accept")
    with Robot(rig) as robot:
        assert question_of(robot.teach).kind == "disk-taken-off" and table.opened == 1
        robot.connect()
    assert "keep a hand under it" in caplog.text


def test_no_sketch_is_uploaded_to_an_arm_that_holds_a_disk(tmp_path, monkeypatch):
    (file := tmp_path / "mearm.yaml").write_text(text_with("mearm"), "utf-8")
    table = Table(monkeypatch, rig := controller.load_rig(file))
    with Robot(rig) as robot:
        table.stop_when(robot, lambda: robot.state.carrying)
        with pytest.raises(StoppedError):
            robot.play()
    monkeypatch.setattr(firmware, "find_uploader", lambda: None)
    with pytest.raises(InputError, match="is in the tool"):
        firmware.upload(str(tmp_path / "port"), print)


def test_a_second_arm_of_the_same_kind_has_its_own_table(table, file):
    assert hanoi_here("run", file, "--yes", "--port", "COM5") == 0
    table.world.arrange(ON_A)
    twin = shutil.copy(file, file.with_name("twin.yaml"))
    assert hanoi_here("run", twin, "--yes", "--port", "COM9") == 0


def test_a_robot_with_nobody_at_the_table_trusts_no_default(table, rig):
    with Robot(rig, options=Options(unattended=True)) as robot:
        assert question_of(robot.play).kind == "where-are-the-disks" and not table.opened


def test_a_new_scramble_must_be_stood_first_and_a_seeded_one_is_stated(table, file, rig):
    assert hanoi_here("run", file, "--yes", "--start", "random") == 3 and not table.opened
    with Robot(rig, ask=lambda question: table.world.arrange(question.position) or True) as robot:
        assert robot.play(start="random").position == table.position() == ON_C
    with Robot(rig, dry_run=True) as robot:
        robot.begin(start="random", seed=3)
        table.world.arrange(robot.state.position)
    assert hanoi_here("run", file, "--yes", "--start", "random", "--seed", 3) == 0


def test_a_list_for_fewer_disks_waits_until_the_others_are_off(table, file, rig, monkeypatch):
    (moves := file.with_name("two.txt")).write_text(FOR_TWO)
    assert hanoi_here("run", file, "--yes", "--moves", moves) == 3 and not table.opened
    with Robot(rig) as robot:
        assert question_of(lambda: robot.play(moves=FOR_TWO)).take_off == (3,)
    table.world.arrange({"A": [2, 1], "B": [], "C": []})
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert hanoi_here("run", file, "--moves", moves) == 0 and table.position()["C"] == [2, 1]


def test_the_arm_can_put_the_disks_at_the_start_that_it_has_shown(played, rig):
    with Robot(rig, ask=lambda question: "put-back") as robot:
        result = robot.play(start="A", goal="B", confirm=True)
    assert (result.moves, played.position()["B"], played.world.moves) == (7, [3, 2, 1], 21)


def test_a_camera_that_has_lost_its_set_up_stops_the_game(table, file):
    file.write_text(text_with(camera={"source": "0"}), "utf-8")
    assert hanoi_here("run", file, "--yes") == 2 and not table.opened
    assert hanoi_here("run", file, "--yes", "--camera", "off") == 0


@pytest.mark.parametrize("sensor", [False, True])
@pytest.mark.parametrize("command", ["run", "play"])
def test_only_what_was_seen_is_called_a_success(sensor, command, file, monkeypatch, capsys):
    file.write_text(text_with(tool={"sensor": sensor}), "utf-8")
    table = Table(monkeypatch, controller.load_rig(file))
    log, page = file.with_suffix(".log"), file.with_suffix(".html")
    words = [command, file, "--yes", "--log", log, *["--replay", page] * (command == "run")]
    monkeypatch.setattr("sys.stdin", io.StringIO("ff"))
    assert hanoi_here(*words) == 0 and table.position() == ON_C
    shown = "".join(capsys.readouterr()) + log.read_text()
    assert ("solved" in shown.lower()) == sensor
    assert command == "play" or ("Solved" in page.read_text("utf-8")) == sensor
    assert hanoi_here(*words, "--start", "last", "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["status"], report["seen_by"]) == ("solved", "sensor" if sensor else None)


def test_a_dry_run_is_seen_by_the_simulator(rig):
    assert controller.run(rig, dry_run=True).seen_by == "simulator"


def test_a_game_that_never_moved_leaves_the_last_replay(table, rig, tmp_path, monkeypatch):
    with Robot(rig) as robot:
        robot.play(replay=(page := tmp_path / "run.html"))
        good = page.read_bytes()
        table.wire.strike("unplug")
        monkeypatch.setattr(table.wire, "open", lambda: open("/no/such/port"))  # noqa: PTH123, SIM115
        with pytest.raises(DeviceError):
            robot.play(start="last", replay=page)
    assert page.read_bytes() == good


@pytest.mark.parametrize("switch_off", [go_deaf, lambda table: table.wire.strike("unplug")])
def test_an_idle_arm_that_is_switched_off_is_noticed(table, rig, switch_off, caplog):
    with Robot(rig) as robot:
        robot.play()
        robot.watch()
        assert (robot.state.activity, robot.state.connected) == ("idle", True)
        switch_off(table)
        robot.watch()
        assert "still move" not in robot.state.error + caplog.text
        assert (robot.state.activity, robot.state.connected, table.opened) == ("failed", False, 1)


def test_the_port_is_kept_for_an_unfinished_game_and_a_resume_warns_before_opening_it(table, rig):
    with Robot(rig) as robot:
        robot.require_spare_port(to_open=True)
        stopped(table, robot)
        with pytest.raises(InputError, match="disk 2 is in the tool"):
            robot.require_spare_port()
    with Robot(rig) as robot:
        robot.require_spare_port()
        with pytest.raises(InputError, match="unfinished"):
            robot.require_spare_port(to_open=True)
        assert question_of(lambda: robot.resume(confirm=True)).kind == "mind-the-disk"
        warned = []
        robot.subscribe(lambda event: event.type == "warning" and warned.append(table.opened))
        assert robot.resume().position == table.position() == ON_C and warned == [1]
        robot.require_spare_port(to_open=True)


def test_disks_that_were_taken_off_for_teaching_are_no_longer_known(played, rig):
    with Robot(rig) as robot:
        robot.begin(start="last")
        guide = robot.teach(lean=True)
        while not guide.over:
            guide.do("quit")
        assert robot.state.position is None
        with pytest.raises(InputError, match="begin"):
            robot.move("C", "A")
