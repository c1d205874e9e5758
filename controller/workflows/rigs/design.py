"""Designs a toy for a rig's arm, and tries it on the simulator."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from controller.arms.registry import ARM_MODELS, driver_named, mechanism_of
from controller.errors import HanoiError, InputError
from controller.motion.estimate import classic_game, game_seconds
from controller.rig.fields import keys_of
from controller.rig.model import Carriage, Puzzle, Rig, Tool, Toy
from controller.rig.text.editor import with_values
from controller.rig.text.loader import parse
from controller.runner.state import GameState, new_game
from controller.simulation.bench import Bench
from controller.toy import arms
from controller.toy.design import Design, Designer
from controller.toy.kit import USUAL_SPOOLS, design_kit
from controller.toy.sizes import ConeChoice
from controller.workflows.rigs.check import passes_check
from controller.workflows.rigs.load import presets, read_rig
from controller.workflows.rigs.rehearsal import homing_way, planner_of, rehearse, survey_of

__all__ = ["MOST_DISKS", "USUAL_CONES", "ConeChoice", "design_toy", "with_design"]

MOST_DISKS = 12
_USUAL_DISKS = 8
# More disks than this are chosen only with room for a misplacement.
_FEWEST_USUAL = 4
# More disks than this are chosen only on pegs, since nothing holds a tall stack of blocks, and
# only while their game is short enough to watch.
_ENOUGH_DISKS = 5
_WATCHABLE_S = 900.0
_FEWEST_FOR_JAWS = 3
# A peg brings each disk back to the same place, so the moves between the extremes show nothing new.
_TRIAL_MOVES_ON_PEGS, _TRIAL_MOVES = 3, 7
# In every direction at once. Along the table that lets a toy stand 10 mm and 2 degrees off, and
# leaves some for the error with which a loose arm is taught.
_ROOM_FOR_JAWS_MM = 8.0
_CONE_ANGLES_DEG = (15, 50)
_CONE_PLAYS_MM = (0.1, 1.0)
_PRESET_WITH_THE_LARGEST_HEAD = "marlin-printer"
USUAL_CONES = ConeChoice()


def design_toy(
    rig: Rig,
    disks: int | None = None,
    table_z: float | None = None,
    payload_g: float | None = None,
    cones: ConeChoice | None = USUAL_CONES,
) -> Design:
    """Only the arm, the tool and the pegs' names count. With no `cones`, blocks are flat."""
    _check_cones(rig, cones)
    if disks is not None and not 1 <= disks <= MOST_DISKS:
        raise InputError(f"cannot design {disks} disks", remedy=f"choose 1 to {MOST_DISKS}")
    if table_z is not None and not abs(table_z) <= 5000:
        raise InputError(f"the table cannot be at z {table_z:g}", remedy="give a reading in mm")
    if payload_g is not None and not 0 < payload_g < math.inf:
        raise InputError(f"the payload cannot be {payload_g:g} g", remedy="give it in grams")
    driver = driver_named(rig.arm.driver)
    if problems := driver.problems(rig.arm, rig.tool):
        raise InputError("\n".join(problems))
    # The owner's word that homing is clear was about another toy.
    arm = rig.arm.model_copy(update={"homing_is_clear": False})
    rig = rig.model_copy(update={"puzzle": Puzzle(), "arm": arm})
    if rig.is_printer and not rig.carriage and rig.tool.type != "jaws":
        # The kit has a holder for the tool, so it is now known where the print head hangs.
        rig = rig.model_copy(update={"arm": arm.model_copy(update={"carriage": _usual_head()})})
    if table_z is None:
        table_z = arms.table_z(rig, driver.table_z(rig.arm))
    if cones and rig.tool.type == "fork":
        return _most_that_fit(partial(_kit, rig, cones, table_z), disks, USUAL_SPOOLS)
    payload_g = payload_g or arms.payload_g(rig, driver.payload_g)
    designer = Designer(rig, mechanism_of(rig), homing_way(rig), table_z, payload_g)
    attempt = _Attempts(designer, choosing=disks is None)
    if rig.tool.type == "jaws":
        for designer.cones, designer.least_room_mm in _kinds_for_jaws(cones):
            for count in [disks] if disks else range(_USUAL_DISKS, _FEWEST_FOR_JAWS - 1, -1):
                if isinstance(design := attempt(count), Design):
                    return design
        designer.cones, designer.least_room_mm = None, 0.0
    return _most_that_fit(attempt, disks, _USUAL_DISKS)


def _kinds_for_jaws(cones: ConeChoice | None) -> list[tuple[ConeChoice | None, float]]:
    """Returns the blocks' cones and their least room, in the order in which they are tried.

    Room comes first, since a toy without it cannot be taught. Then a few blocks that centre
    themselves play better than more that drift. Whoever chose a cone's sizes gets cones.
    """
    flat = (None, _ROOM_FOR_JAWS_MM)
    if cones is None:
        return [flat]
    roomy, tight = (cones, _ROOM_FOR_JAWS_MM), (cones, 0.0)
    return [roomy, flat, tight] if cones == USUAL_CONES else [roomy, tight, flat]


def _check_cones(rig: Rig, cones: ConeChoice | None) -> None:
    if cones is None:
        if rig.tool.type == "fork":
            raise InputError("a fork's spools cannot be flat", remedy="print them with cones")
        return
    for name, unit, value, (low, high) in (
        ("angle", "degrees", cones.angle_deg, _CONE_ANGLES_DEG),
        ("play", "mm", cones.play_mm, _CONE_PLAYS_MM),
    ):
        if value is not None and not low <= value <= high:
            cause = f"a cone's {name} cannot be {value:g} {unit}"
            raise InputError(cause, remedy=f"choose {low:g} to {high:g}")
        if value is not None and rig.tool.holds_by_top:
            cause = "the disks for a magnet or a cup have no cones"
            raise InputError(cause, remedy=f"give no cone's {name}")


def _usual_head() -> Carriage | None:
    return read_rig(presets()[_PRESET_WITH_THE_LARGEST_HEAD]).carriage


def _most_that_fit(attempt: Callable[[int], Design | str], disks: int | None, usual: int) -> Design:
    """`attempt` gives a design with so many disks, or else what stands in its way."""
    obstacle = last = ""
    for count in range(disks or usual, 0, -1):
        if isinstance(design := attempt(count), str):
            obstacle, last = obstacle or design, design
        elif disks in (None, count):
            return design
        else:
            cause = f"this arm cannot play {disks} disks, since {obstacle}"
            raise InputError(cause, remedy=f"ask for {count}, the most that it can")
    raise InputError(
        f"not even one disk suits this arm, since {last}",
        remedy="check the rig's reach, accuracy and tool, the table's height and the payload",
        code="no-toy",
    )


def _kit(rig: Rig, cones: ConeChoice, table_z: float, count: int) -> Design | str:
    design = design_kit(rig, count, cones, table_z, survey_of)
    return design if isinstance(design, str) or _plays(design.rig) else "its trial game failed"


class _TooLongError(Exception):
    """Ends the search for a place, since the game of so many disks is too long to watch."""


class _Attempts:
    """While `choosing` how many disks, more than a few must also have room and be quick."""

    def __init__(self, designer: Designer, choosing: bool) -> None:
        self._designer, self._choosing = designer, choosing
        self._least_move_s_per_disk = 0.0
        """Known from a game that was too long. A move shrinks no faster than its toy does."""

    def __call__(self, count: int) -> Design | str:
        designer = self._designer
        roomy, extra = (self._choosing and count > most for most in (_FEWEST_USUAL, _ENOUGH_DISKS))
        disk_moves = count * (2**count - 1)
        if extra and self._least_move_s_per_disk * disk_moves > _WATCHABLE_S:
            return ""

        def accept(rig: Rig) -> bool:
            # The simulator is slow, so it does not try a design that will be passed over.
            # One sample of a game on pegs gives its length to about 2%.
            seconds = game_seconds(planner_of(rig), classic_game(rig), windows=1) if extra else 0.0
            if seconds > _WATCHABLE_S:
                self._least_move_s_per_disk = seconds / disk_moves
                raise _TooLongError
            return passes_check(rig)

        try:
            design = designer.design(count, accept, roomy, pads=not extra)
        except _TooLongError:
            return ""
        if design and not _plays_a_game(design.rig):
            design = designer.design(count, _plays, roomy, pads=not extra)
        return design or designer.obstacle


def _plays(rig: Rig) -> bool:
    return passes_check(rig) and _plays_a_game(rig)


def _plays_a_game(rig: Rig) -> bool:
    """Tries a game of up to the usual number of disks, and tells whether it went well."""
    rig = rig.with_smallest(min(rig.toy.disks, _USUAL_DISKS))
    planner, games = planner_of(rig), _trial_games(rig)
    bench = Bench(rig, games[0].start)
    for game in games:
        bench.world.arrange(game.start.as_dict())
        try:
            rehearse(planner, game, bench)
        except HanoiError:
            return False
        if bench.world.incidents:
            return False
    return True


def _trial_games(rig: Rig) -> list[GameState]:
    """Returns the whole game, or its beginning, middle and end, where the stacks are tallest.

    Flat blocks drift from move to move, so only the whole game shows whether they stand.
    """
    solution = classic_game(rig)
    length = _TRIAL_MOVES_ON_PEGS if rig.toy.has_pegs else _TRIAL_MOVES
    if solution.count <= 3 * length or not (rig.toy.has_pegs or rig.toy.cone_height_mm):
        return [new_game(rig, solution.position_after(0), solution.position_after(solution.count))]
    moves, spare = tuple(solution.moves()), solution.count - length
    games = []
    for first in (0, spare // 2, spare):
        last = first + length
        game = new_game(rig, solution.position_after(first), solution.position_after(last))
        games.append(replace(game, moves=moves[first:last]))
    return games


def with_design(data: bytes, rig: Rig, note: str = "", name: str = "the rig") -> bytes:
    """Returns the owner's file, with its comments, and the new toy in place of the old."""
    old, new = parse(data, name, ARM_MODELS).model_dump(mode="json"), rig.model_dump(mode="json")
    values: dict[tuple[str, ...], object] = {}
    for section in ("toy", "arm", "tool", "pegs", "motion", "puzzle"):
        defaults = keys_of(Toy) if section == "toy" else keys_of(Tool) if section == "tool" else {}
        for key, value in new[section].items():
            if key == "carriage" and value and old[section][key]:
                values |= {
                    (section, key, inner): part
                    for inner, part in value.items()
                    if part != old[section][key][inner]
                }
            elif value != old[section][key]:
                usual = key in defaults and value == defaults[key].info.default
                values[section, key] = None if usual else value
    values["taught_with",] = None
    return with_values(data, values, ARM_MODELS, note, name)
