"""Can this arm play this toy, and what will a whole run be like?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from controller.arms.registry import driver_named, mechanism_of
from controller.errors import InputError, Problem, RigError
from controller.motion.checks.advice import Adviser
from controller.motion.checks.fixes import Change
from controller.motion.checks.margins import Margin, Survey
from controller.motion.estimate import game_seconds
from controller.puzzle.solver import Solution, plan
from controller.rig.model import Rig
from controller.rig.taught import why_untaught
from controller.rig.text.loader import problem_at
from controller.runner.state import new_game
from controller.simulation.bench import Bench
from controller.workflows.core.ends import read_ends
from controller.workflows.rigs.rehearsal import first_mishap, planner_of, rehearse, survey_of

_MOST_OF_A_TOPIC = 6
_NO_REMEDY = (
    "no one change that was tried mends this: it takes another place for the toy, or another toy"
)


@dataclass(frozen=True)
class Report:
    ok: bool
    problems: tuple[str, ...]
    details: tuple[Problem, ...]
    """The same problems, each with its key and line."""
    warnings: tuple[str, ...]
    moves: int | None
    seconds: float | None
    """An estimate of the whole run. None unless `ok`."""
    notes: tuple[str, ...] = ()
    """What the game needs, and no rig file can show."""


def report_on(rig: Rig, disks: int | None = None) -> Report:
    """Of the rig's own game, with all its disks or with the smallest."""
    if disks is not None:
        rig = rig.with_smallest(disks)
    details, warnings = (
        problems_of(rig),
        [
            *survey_of(rig).warnings(),
            *mechanism_of(rig).warnings,
            *filter(None, [why_untaught(rig)]),
        ],
    )
    moves = seconds = None
    try:
        solution = plan(*read_ends(rig, disks, None, None))
    except InputError as error:
        details += problems_in(error)
    else:
        moves = solution.count
        if not details:
            seconds = forecast(rig, solution)
    problems = tuple(detail.text for detail in details)
    return Report(
        not details, problems, tuple(details), tuple(warnings), moves, seconds, notes(rig)
    )


def notes(rig: Rig) -> tuple[str, ...]:
    found = []
    if rig.tool.type == "magnet":
        found.append(
            "A magnet needs steel in each disk: glue a plain steel washer level into each top, "
            "under where the magnet lands. It lifts no wood, plastic, brass or aluminium."
        )
    if rig.is_printer and not rig.carriage:
        found.append(
            "Nothing checks the print head and the X beam against the toy: give their sizes as "
            "arm.carriage, as the printers' presets do."
        )
    return tuple(found)


def problems_in(error: InputError) -> list[Problem]:
    return list(error.details) if isinstance(error, RigError) else [Problem(str(error))]


class Finding(NamedTuple):
    keys: tuple[str, ...]
    cause: str
    topic: str | None = None
    """That of the margin which failed, if one did."""
    changes: list[Change] | None = None
    """Each of them mends it. None where the cause gives its own remedy."""

    @property
    def text(self) -> str:
        if self.changes is None:
            return self.cause
        return (
            f"{self.cause}; {'; or '.join(change.words for change in self.changes) or _NO_REMEDY}"
        )


def findings(rig: Rig) -> list[Finding]:
    """Why this arm cannot play this toy. With none, every game's dry run is clean."""
    driver, survey = driver_named(rig.arm.driver), survey_of(rig)
    refusals = driver.problems(rig.arm, rig.tool)

    def survey_if_sound(new: Rig) -> Survey | None:
        toy = new.toy
        if toy.has_pegs and (toy.hole_diameter_mm or 0) >= toy.diameter_mm(1) and toy != rig.toy:
            return None
        return survey_of(new) if set(driver.problems(new.arm, new.tool)) <= set(refusals) else None

    adviser = Adviser(
        survey_if_sound, lambda new: bool(refusals) or not first_mishap(survey_of(new))
    )
    found = [Finding(("tool",), refusal) for refusal in refusals]
    failed = [margin for margin in survey.margins() if margin.fails]
    for topic in dict.fromkeys(margin.topic for margin in failed):
        changes = adviser.changes(survey, failed, topic)
        own = [margin for margin in failed if margin.topic == topic]
        if topic == "spools":
            remedy = "design the fork's own toy, and play with the rig that comes with it"
            found.append(Finding(own[0].keys, f"{own[0].problem}: {remedy}", topic))
            continue
        found += [Finding(m.keys, m.problem, topic, changes) for m in own[:_MOST_OF_A_TOPIC]]
    if found or not (mishap := first_mishap(survey)):
        return found
    keys = ("pegs", mishap.peg)
    if mishap.topic is None:
        return [Finding(keys, mishap.text)]
    failed = [Margin(mishap.topic, -1.0, mishap.text, keys)]
    return [Finding(keys, mishap.text, None, adviser.changes(survey, failed, mishap.topic))]


def passes_check(rig: Rig) -> bool:
    """Tells whether the rig has no `findings`, without the slow search for their remedies."""
    survey = survey_of(rig)
    return not (
        driver_named(rig.arm.driver).problems(rig.arm, rig.tool)
        or not survey.passes()
        or first_mishap(survey)
    )


def problems_of(rig: Rig) -> list[Problem]:
    """The findings, each with its place in the file."""
    return [problem_at(rig, finding.keys, finding.text) for finding in findings(rig)]


def check_rig(rig: Rig, warn: Callable[[str], None]) -> None:
    """Raises RigError unless every move of every game is safe on this rig."""
    if problems := problems_of(rig):
        raise RigError(problems, code="does-not-fit")
    for warning in survey_of(rig).warnings():
        warn(warning)


def forecast(rig: Rig, solution: Solution, speed_share: float = 1.0) -> float:
    """Estimates the seconds that a whole run takes.

    The moves are calculated. Homing, the first approach and parking are timed on the simulator.
    """
    planner = planner_of(rig, speed_share)
    seconds, extras_s = game_seconds(planner, solution), []
    # A tower of an odd height begins and ends with the same move, so one trial does for both.
    skips = {tuple(islice(solution.moves(n), 1)): n for n in (0, max(solution.count - 1, 0))}
    for moves, skip in skips.items():
        start, goal = (solution.position_after(skip + n) for n in (0, len(moves)))
        trial = replace(new_game(rig, start, goal), moves=moves)
        bench = Bench(rig, start)
        rehearse(planner, trial, bench)
        extras_s.append(bench.seconds() - game_seconds(planner, trial.solution()))
    return seconds + sum(extras_s) / len(extras_s)
