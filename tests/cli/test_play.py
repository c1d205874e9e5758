import io
import json

import pytest

from controller import Robot, StoppedError
from controller.cli.commands.play import keys_for
from controller.options import Options
from controller.workflows.play.match import Match
from controller.workflows.play.request import GameRequest
from tests.support.host import aloft
from tests.support.rigs import PRESETS, rig_named
from tests.support.table import Table, hanoi_here

FILE, RIG = PRESETS["grbl-gantry"], rig_named("grbl-gantry")


@pytest.fixture
def table(monkeypatch):
    return Table(monkeypatch, RIG)


@pytest.fixture
def play(monkeypatch, capsys):
    def play(keys, *words, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(keys))
        assert hanoi_here("play", FILE, "--json", *words) == status
        said = capsys.readouterr()
        return json.loads(said.out), said.err

    return play


def test_two_keys_make_a_move_and_an_illegal_one_is_explained_and_not_made(table, play):
    report, said = play("y\nac AC b 12 cb ac ba bc ac")
    assert "disk 2 may not go on the smaller disk 1" in said and "peg B is empty" in said
    assert (
        "All the moves were made, 7 in all: the fewest possible." in said
        and report["status"] == "solved"
    )
    assert (table.position(), table.world.moves, table.world.incidents) == (table.tower(-1), 7, [])


def test_a_detour_is_counted_undone_and_hinted_at_and_quitting_parks(table, play):
    report, said = play("ab h u u q", "--yes")
    assert "It can still be done in 8; 7 would have done" in said
    assert "Hint: disk 1 from B to C" in said and "no move has been made yet" in said
    assert (report["status"], report["moves"], table.position()) == ("played", 0, table.tower())
    assert table.world.pose[1:4] == pytest.approx((0, 0, 0), abs=0.01)


def test_the_arm_takes_turns_and_finishes(table, play):
    _, said = play("ac cb u f", "--yes", "--turns")
    assert (
        "All the moves were made, 7 in all: the fewest possible. The arm chose 6 of them." in said
    )
    assert (table.position(), table.world.moves, table.world.incidents) == (table.tower(-1), 11, [])


def test_after_a_stop_the_advice_finishes_the_move_and_plays_on(table, play):
    table.stop_when(None, aloft(table.bench, after_moves=1))
    _, said = play("ac ab", "--yes", status=130)
    assert "To go on: hanoi resume" in said and "--start last" in said and table.world.held
    assert hanoi_here("resume", FILE) == 0
    assert table.position() == {"A": [3], "B": [2], "C": [1]}


def test_a_stopped_move_counts_once_it_is_resumed(table):
    with Robot(RIG) as robot:
        match = Match(robot, GameRequest())
        table.stop_when(robot, aloft(table.bench, after_moves=0))
        with pytest.raises(StoppedError):
            list(match.choose("A", "C"))
        assert match.score().made == 0
        robot.resume()
        assert len(list(match.finish())) == 6 and match.score().made == 7
    assert (table.position(), table.world.incidents) == (table.tower(-1), [])


@pytest.mark.parametrize("faults", [[], ["missed-pick"]])
def test_a_simulated_match_ends_as_the_same_game_does(faults):
    def ending(result):
        return result.status, result.despite_incidents, result.position, len(result.incidents)

    with Robot(RIG, dry_run=True, options=Options(faults=faults)) as robot:
        game = robot.play(1)
    with Robot(RIG, dry_run=True, options=Options(faults=faults)) as robot:
        match = Match(robot, GameRequest(1))
        list(match.finish())
        assert ending(match.end()) == ending(game)
    assert game.status == ("incident" if faults else "solved")


@pytest.mark.parametrize(
    ("pegs", "keys"),
    [("ABC", "abc123"), ("012", "012"), ("FGH", "123"), (["left", "up", "x"], "123")],
)
def test_every_peg_has_a_key_that_is_no_command(pegs, keys):
    assert list(keys_for(pegs).items()) == list(zip(keys, [*pegs] * 2, strict=False))


def test_an_uncertain_last_position_is_not_played_from(table, play, capsys):
    table.stop_when(None, aloft(table.bench, after_moves=1))
    play("ac ab", "--yes", status=130)
    table.bench.device.reboot()
    assert hanoi_here("resume", FILE, "--yes") == 3
    assert hanoi_here("play", FILE, "--yes", "--start", "last") == 2
    assert "the last position is not certain" in capsys.readouterr().err
