"""Games under the simulated camera, judged by where the simulated disks end up."""

import random
import subprocess
import sys

import pytest

import controller
from controller import Robot, questions
from controller.errors import AnswerNeededError, DeviceError, InputError, StoppedError
from controller.options import Options
from controller.workflows.camera.monitor import CameraMonitor
from tests.support.camera import MISHAPS, Watched, play_case, sensorless
from tests.support.campaign import subject
from tests.support.rigs import PRESETS, rig_named, rig_with

pytestmark = pytest.mark.slow

TWO = sensorless(disks=2)


def finished(robot):
    return [tuple(event.move) for event in robot.told("move-finished")]


def test_a_game_with_no_fault_is_at_most_a_tenth_slower_and_never_steps_aside():
    with Robot(sensorless(), dry_run=True) as plain, Watched() as robot:
        unwatched, watched = plain.play(), robot.play()
        assert (watched.status, robot.table(), robot.notices()) == ("solved", "C=3,2,1", "")
        assert unwatched.seconds < watched.seconds <= 1.1 * unwatched.seconds
        assert robot.world.travel_mm < plain._connection.bench.world.travel_mm + 20


def test_a_missed_pick_is_tried_again_and_counts_once():
    with Watched(TWO) as robot:
        robot.at_move(2, lambda: robot.wire.strike("missed-pick"))
        robot.play()
        assert robot.table() == "C=2,1"
        assert finished(robot) == [(1, "A", "B"), (2, "A", "C"), (1, "B", "C")]
        assert robot.notices() == "missed disk 2; trying again"


def test_a_tool_that_never_grips_ends_the_game_with_a_true_journal():
    with Watched(TWO) as robot:
        unsubscribe = robot.subscribe(
            lambda event: event.type == "move-began" and robot.wire.strike("missed-pick")
        )
        with pytest.raises(DeviceError, match=r"disk 1 did not get .* in 3 tries"):
            robot.play()
        assert robot.state.position == robot.bench.position()
        unsubscribe()
        robot.resume()
        assert robot.table() == "C=2,1"


def test_a_bystander_is_planned_round():
    with Watched() as robot:
        robot.at_move(2, lambda: robot.wire.strike("bystander"))
        robot.play()
        assert robot.table() == "C=3,2,1"
        assert "the camera sees" in robot.notices()


def test_somebodys_list_goes_on_once_the_disks_are_back():
    moves = [("A", "B"), ("B", "C"), ("A", "B"), ("C", "B")]
    with Watched(TWO) as robot:
        robot.at_move(2, lambda: robot.wire.strike("bystander"))
        robot.play(moves=moves)
        assert robot.table() == "B=2,1"
        assert finished(robot)[2:] == [(2, "B", "A"), (2, "A", "B"), (1, "C", "B")]


def test_a_single_move_is_checked_before_and_after():
    with Watched(TWO) as robot:
        robot.begin()
        robot.wire.strike("missed-pick")
        robot.move("A", "B")
        assert robot.table() == "A=2 B=1"
        robot.world.arrange({"A": [2], "C": [1]})
        robot.move("A", "C")
        assert robot.table() == "B=1 C=2"
        assert robot.state.position == robot.bench.position() and not robot.state.unfinished


def test_disks_moved_during_a_pause_are_seen_before_the_pick():
    def meddle(event):
        if event.type == "paused" and event.paused:
            robot.world.arrange({"A": [2], "C": [1]})
            robot.unpause()

    with Watched(TWO) as robot:
        robot.subscribe(meddle)
        robot.at_move(2, robot.pause)
        robot.play()
        assert robot.table() == "C=2,1" and not robot.world.incidents


def test_the_start_is_checked_before_moving_or_taken_from_the_camera(monkeypatch):
    with Watched(TWO) as robot:
        monkeypatch.setattr(robot.connection, "lay_table", lambda position: None)
        robot.world.arrange({"B": [2], "C": [1]})
        with pytest.raises(InputError, match="the camera sees B=2 C=1, but the game starts"):
            robot.play()
        assert robot.world.first_motion_s is None and not robot.state.unfinished
        assert robot.play(start="camera").moves == 3
        assert robot.table() == "C=2,1"
        assert robot.look().position.as_dict() == robot.bench.position()


def test_a_start_that_the_arm_hides_is_checked_before_a_disk_is_touched(monkeypatch):
    monkeypatch.setattr(CameraMonitor, "before_moving", lambda *_: None)
    with Watched(TWO) as robot:
        monkeypatch.setattr(robot.connection, "lay_table", lambda position: None)
        robot.world.arrange({"B": [2, 1]})
        with pytest.raises(InputError, match="the camera sees B=2,1"):
            robot.play()
        assert robot.state.position == robot.bench.position() and not robot.state.unfinished
        robot.world.arrange({"A": [1], "B": [2]})
        robot.play(start="camera")
        assert (robot.table(), robot.world.moves) == ("C=2,1", 2)


def test_a_game_that_was_given_up_with_a_disk_in_the_tool_is_followed_by_a_watched_one():
    with Watched(TWO, ask=lambda question: True) as robot:
        robot.wire.tap = lambda *_: robot.world.held and robot.state.carrying and robot.stop()
        with pytest.raises(StoppedError):
            robot.play()
        robot.wire.tap = None
        robot.play(start="camera")
        assert robot.table() == "C=2,1"


def test_a_stream_that_is_two_seconds_behind_is_not_taken_for_a_missed_pick(monkeypatch):
    with Watched(TWO) as robot:
        camera, frames = robot.connection.camera.feed._camera, []
        draw = camera.frame

        def film(*_):
            if not frames or robot.wire.now_s > frames[-1][0] + 0.2:
                frames.append((robot.wire.now_s, draw()))

        def late():
            film()
            old = [picture for time_s, picture in frames if time_s < robot.wire.now_s - 2]
            return old[-1] if old else None

        robot.wire.tap = film
        monkeypatch.setattr(camera, "frame", late)
        result = robot.play()
        assert (result.status, result.moves, robot.table()) == ("solved", 3, "C=2,1")
        assert "missed" not in robot.notices() and "the camera sees" not in robot.notices()


def test_a_slip_that_the_grip_sensor_feels_is_made_good():
    rig = TWO.model_copy(update={"tool": TWO.tool.model_copy(update={"sensor": True})})
    with Watched(rig) as robot:

        def slip(event):
            if event.type == "path-began" and event.carrying and not robot.wire.struck["slip"]:
                robot.wire.strike("slip")

        robot.subscribe(slip)
        robot.play()
        assert robot.table() == "C=2,1" and "missed disk 1" in robot.notices()


def test_a_start_from_the_camera_needs_one():
    with pytest.raises(InputError, match="no camera is in use"):
        controller.run(TWO, dry_run=True, start="camera")


@pytest.mark.parametrize(
    ("fault", "step", "words"),
    [("disk-taken", 1, "disk 2 is on no peg"), ("wrong-stack", 2, "disk 3 lies on the smaller")],
)
def test_a_lost_disk_or_an_illegal_stack_stops_the_game(fault, step, words):
    with Watched() as robot:
        robot.at_move(step, lambda: robot.wire.strike(fault))
        with pytest.raises(DeviceError, match=words) as stop:
            robot.play()
        kept = robot.connection.camera.incident
        assert str(kept) in str(stop.value) and kept.read_bytes().startswith(b"\xff\xd8")
        assert robot.state.position is None and robot.world.moves == step
        robot.world.arrange({"A": [1], "C": [3, 2]})
        robot.resume()
        assert robot.table() == "C=3,2,1"


@pytest.mark.parametrize("fault", ["camera-freeze", "camera-stall", "view-blocked"])
def test_the_arm_waits_where_it_is_until_it_can_see_again(fault):
    with Watched(TWO) as robot:
        robot.at_move(2, lambda: robot.wire.strike(fault))
        result = robot.play()
        assert (result.status, robot.table()) == ("solved", "C=2,1")
        assert "wait" in robot.notices() and "missed" not in robot.notices()
        paused = "paused" in [state.activity for state in robot.told("state")]
        assert paused == fault.startswith("camera")
        assert ("frozen" in robot.notices()) == (fault == "camera-freeze")


@pytest.mark.parametrize("into_move_s", [0.0, 0.8, 2.2])
def test_a_frozen_picture_under_a_running_clock_is_not_taken_for_a_missed_pick(
    into_move_s, monkeypatch
):
    with Watched(TWO) as robot:
        camera, wire, frozen = robot.connection.camera.feed._camera, robot.wire, []
        draw = camera.frame

        def freeze(from_s):
            wire.tap = lambda time_s, *_: time_s < from_s or frozen or frozen.append(draw())

        def stamped():
            picture = frozen[0].copy() if frozen and wire.now_s < 25 else draw()
            picture[:20, :100] = int(wire.now_s * 30) * 50 % 256
            return picture

        monkeypatch.setattr(camera, "frame", stamped)
        robot.at_move(2, lambda: freeze(wire.now_s + into_move_s))
        robot.play()
        assert robot.table() == "C=2,1" and not robot.world.incidents
        assert "frozen" in robot.notices() and "missed" not in robot.notices()


def test_a_hand_that_hides_whole_disks_is_not_taken_for_their_loss():
    with Watched() as robot:
        robot.at_move(3, lambda: robot.wire.strike("view-blocked"))
        robot.play()
        assert robot.table() == "C=3,2,1" and "in the way" in robot.notices()


def test_after_30_s_it_asks_and_looks_again():
    asked = []

    def ask(question):
        asked.append((question.kind, robot.wire.now_s - robot.world.last_motion_s))
        robot.wire.mend()
        return True

    with Watched(TWO, ask=ask) as robot:
        robot.at_move(2, lambda: robot.wire.strike("camera-unplug"))
        robot.play()
        assert asked == [("clear-the-view", pytest.approx(30, abs=1))]
        assert robot.table() == "C=2,1"


def test_with_nobody_to_ask_a_paused_game_ends_and_is_not_said_to_go_on():
    with Watched(TWO) as robot:
        robot.at_move(2, lambda: robot.wire.strike("camera-unplug"))
        with pytest.raises(AnswerNeededError):
            robot.play()
        assert [event.paused for event in robot.told("paused")] == [True]
        assert (robot.state.activity, robot.table()) == ("failed", "B=1 C=2")


def test_a_stop_ends_the_wait_for_a_picture_within_100_ms():
    stopped_s = []

    def stop(event):
        if event.type == "notice":
            stopped_s.append(robot.wire.now_s)
            robot.stop()

    with Watched(TWO) as robot:
        robot.at_move(2, lambda: robot.wire.strike("camera-unplug"))
        unsubscribe = robot.subscribe(stop)
        sent_s = []
        robot.wire.tap = lambda time_s, sent, data: sent and stopped_s and sent_s.append(time_s)
        with pytest.raises(StoppedError):
            robot.play()
        assert sent_s[0] - stopped_s[0] < 0.1
        unsubscribe()
        robot.wire.mend()
        robot.resume()
        assert robot.table() == "C=2,1" and len(finished(robot)) == 3


def test_after_a_reboot_the_camera_says_where_the_disks_are_but_not_that_the_tool_is_free():
    with Watched(TWO) as robot:
        robot.at_move(2, lambda: robot.wire.strike("reboot"))
        with pytest.raises(DeviceError):
            robot.play()
        travel_mm = robot.world.travel_mm
        with pytest.raises(AnswerNeededError) as refusal:
            robot.resume()
        question = refusal.value.question
        assert isinstance(question, questions.FreeTheTool) and question.needs_hands
        assert question.any_position and robot.world.travel_mm == travel_mm
        robot.resume("camera")
        assert robot.table() == "C=2,1"


@pytest.mark.parametrize("start", ["camera", "A"])
def test_a_new_game_after_a_reboot_asks_for_a_position_only_if_it_needs_that_one(start):
    asked = []
    with Watched(
        TWO, ask=lambda question: asked.append(question) or question.kind == "discard-game"
    ) as robot:
        robot.at_move(2, lambda: robot.wire.strike("reboot"))
        with pytest.raises(DeviceError):
            robot.play()
        with pytest.raises(AnswerNeededError):
            robot.play(start=start)
    assert (asked[-1].kind, asked[-1].any_position) == ("free-the-tool", start == "camera")


def test_a_camera_that_is_off_changes_no_byte_and_a_password_reaches_no_file(tmp_path):
    def bytes_of(rig, camera):
        sent = []
        options = Options(camera=camera, taps=[lambda *exchange: sent.append(exchange)])
        with Robot(rig, dry_run=True, journal=tmp_path / "j.jsonl", options=options) as robot:
            robot.play(2, replay=tmp_path / "replay.html")
        return sent

    named = rig_with(camera={"source": "http://ada:sesame@127.0.0.1:9/video"})
    assert (
        bytes_of(named, "off") == bytes_of(rig_named("grbl-gantry"), None) != bytes_of(named, None)
    )
    written = [path.read_text("utf-8") for path in tmp_path.glob("*.*")]
    assert not any("sesame" in text for text in [*written, repr(named)])


def test_a_rig_with_no_camera_imports_no_opencv():
    program = (
        "import sys, controller\n"
        "controller.run(controller.load_rig(sys.argv[1]), dry_run=True, disks=1)\n"
        "assert not {'cv2', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, PRESETS["grbl-gantry"]], check=True)


def test_jaws_that_hide_the_toy_step_aside():
    with Watched(sensorless("so101")) as robot:
        robot.at_move(3, lambda: robot.wire.strike("missed-pick"))
        robot.play()
        assert robot.table() == "C=3,2,1"


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_seeded_sample_of_the_campaign(mishap):
    places = subject("grbl-gantry").places(mishap)
    count = 4 if mishap in ("missed-pick", "slip") else 1
    for place in random.Random(mishap).sample(places, count):
        assert play_case("grbl-gantry", mishap, place) != "harmed", place


def test_jaws_that_have_missed_do_not_sweep_that_disk_off_its_pad():
    assert play_case("mearm", "missed-pick", 31) == "solved"


def test_five_disk_games_finish_with_4_percent_of_picks_missing():
    misses = 0
    for seed in range(4):
        with Watched(sensorless(disks=5)) as robot:
            robot.miss_picks(0.04, seed)
            robot.play()
            assert robot.table() == "C=5,4,3,2,1"
            misses += robot.wire.struck["missed-pick"]
    assert misses >= 3
