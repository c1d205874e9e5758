"""What the margins cannot work out, found by trying it on the simulator."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from controller.arms.arm import Parking
from controller.arms.link.stop import StopSwitch
from controller.arms.registry import driver_named, mechanism_of
from controller.errors import HanoiError
from controller.motion.checks.margins import Survey
from controller.motion.geometry import Xyz, along
from controller.motion.planner import Planner
from controller.puzzle.position import Move, Position
from controller.puzzle.solver import plan
from controller.rig.model import Rig
from controller.runner.journal import Journal
from controller.runner.state import GameState, new_game
from controller.simulation.bench import Bench
from controller.workflows.core.connection import Connection

_STEP_MM = 2.0
_MOST_MOVES = 15
_REMEMBERED = 64
_ways: dict[str, tuple[Xyz, ...]] = {}
_last_planner: list[Planner] = []


class Mishap(NamedTuple):
    topic: str | None
    """That of the margins whose remedies may help."""
    text: str
    peg: str


def rehearse(planner: Planner, game: GameState, bench: Bench) -> None:
    """Play `game` from homing to parking. The bench shows what came of it. Raises as a run does."""
    connection = Connection(planner.rig, Journal(game), lambda event: None, dry_run=True)
    connection.planner, connection.bench = planner, bench
    with connection.guarded():
        connection.connect()[0].check_limits()
        connection.player.play()


def planner_of(rig: Rig, speed_share: float = 1.0) -> Planner:
    """Returns a planner. Trials of one rig in a row share it, with the paths that it found."""
    for planner in _last_planner:
        if planner.rig is rig and planner.speed_mm_s == rig.arm.speed_mm_s * speed_share:
            return planner
    _last_planner[:] = [planner := Planner(rig, mechanism_of(rig), speed_share)]
    return planner


def survey_of(rig: Rig) -> Survey:
    """With the margin for homing and parking, which takes the simulator."""
    return Survey(rig, mechanism_of(rig), homing_way(rig))


def homing_way(rig: Rig) -> tuple[Xyz, ...]:
    """Where the simulated tool goes from power-on, through homing, to parking, with no game."""
    key = rig.arm.model_dump_json(exclude={"port", "homing_is_clear"})
    key += rig.tool.model_dump_json(exclude={"offset", "diameter_mm", "spring_mm"})
    if key not in _ways:
        if len(_ways) == _REMEMBERED:
            _ways.clear()
        _ways[key] = _homing_way(rig)
    return _ways[key]


def _homing_way(rig: Rig) -> tuple[Xyz, ...]:
    driver, pegs = driver_named(rig.arm.driver), tuple(rig.pegs)
    if driver.problems(rig.arm, rig.tool):
        return ()
    bench = Bench(rig, Position.tower(pegs, rig.toy.disks, pegs[0]))
    watcher = bench.watch()
    arm = driver.create(bench.link(StopSwitch()), rig.arm, rig.tool, lambda warning: None)
    # An error here comes again in the rehearsal, which reports it.
    with suppress(HanoiError):
        arm.connect()
        arm.halt()
        arm.status()
        if rig.arm.home:
            arm.home()
            # Homing that is stopped begins again, perhaps from where it was about to end.
            arm.home()
        if isinstance(arm, Parking):
            arm.park()
    way = watcher.tips[:1]
    for tip in along(watcher.tips, _STEP_MM / 2):
        if math.dist(tip, way[-1]) >= _STEP_MM:
            way.append(tip)
    return (*way, watcher.tips[-1])


def first_mishap(survey: Survey, whole_games: bool = True) -> Mishap | None:
    """Rehearse a game of one move from each peg, so that the arm also homes and parks from each."""
    rig = survey.rig
    planner, bench = planner_of(rig), None
    for game in chain(_short_games(survey), _whole_games(survey) if whole_games else ()):
        start = game.start
        # An arm that does not home shows more by starting from power-on each time.
        bench = bench if bench and rig.arm.home else Bench(rig, start)
        bench.world.arrange(start.as_dict())
        bench.world.incidents.clear()
        watcher, failure = bench.watch(), None
        try:
            rehearse(planner, game, bench)
        except HanoiError as error:
            failure = Mishap(
                None, f"a rehearsal on the simulator failed: {error}", start.places()[1]
            )
        bench.world.observers.clear()
        for incident in bench.world.incidents:
            near = {n: math.dist((p.x, p.y), (incident.x, incident.y)) for n, p in rig.pegs.items()}
            peg, text = min(near, key=near.__getitem__), f"in a rehearsal, {incident.message}"
            if incident.kind == "missed-pick" and rig.tool.holds_by_top:
                return Mishap("height", text, peg)
            if watcher.picks_s and incident.time_s >= watcher.picks_s[0]:
                return Mishap("accuracy" if _is_optimistic(survey) else "homing", text, peg)
            if not rig.arm.homing_is_clear:
                return Mishap("homing", f"{text} as the arm started or homed", peg)
        if failure:
            return failure
    return None


def _is_optimistic(survey: Survey) -> bool:
    return max(survey.rig.arm.accuracy_mm, 1.0) < survey.likely_accuracy_mm


def _short_games(survey: Survey) -> Iterator[GameState]:
    rig, pegs = survey.rig, tuple(survey.rig.pegs)
    disks = tuple(range(rig.toy.disks, 0, -1))
    # The error in height is an estimate, so where it nearly uses up the spring each seat is tried.
    close = rig.tool.holds_by_top and 1.3 * survey.height_error_mm > rig.spring_mm
    splits = list(range(len(disks) if close else 1))
    if rig.arm.homing_is_clear:
        # Without the margin, only a game that ends in a whole tower shows whether parking is clear.
        splits = sorted({*splits, len(disks) - 1})
    for elsewhere in splits:
        for index in range(len(pegs) + (rig.arm.home and not elsewhere)):
            source, target = pegs[index % len(pegs)], pegs[(index + 1) % len(pegs)]
            stacks = dict.fromkeys(pegs, ()) | {
                source: disks[elsewhere:],
                target: disks[:elsewhere],
            }
            start, move = Position.from_dict(stacks), Move(1, source, target)
            yield replace(new_game(rig, start, start.after(move)), moves=(move,))


def _whole_games(survey: Survey) -> Iterator[GameState]:
    """The margins believe the rig's accuracy. If the simulated arm may be worse, these tell."""
    rig, pegs = survey.rig, tuple(survey.rig.pegs)
    ends = (pegs[0], pegs[-1]), (pegs[-1], pegs[1]), (pegs[1], pegs[0])
    for source, target in ends if _is_optimistic(survey) else ():
        start = Position.tower(pegs, rig.toy.disks, source)
        solution = plan(start, Position.tower(pegs, rig.toy.disks, target))
        moves = tuple(islice(solution.moves(), _MOST_MOVES))
        yield replace(new_game(rig, start, solution.position_after(len(moves))), moves=moves)
