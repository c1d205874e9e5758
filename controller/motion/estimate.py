"""How long a game takes on an arm, without playing it."""

from itertools import islice

from controller.motion.mechanism import Mechanism
from controller.motion.planner import Planner
from controller.puzzle.position import Position
from controller.puzzle.solver import Solution, plan
from controller.rig.model import Rig

_WINDOWS = 4
_WINDOW_MOVES = 12
"""The classic game's choice of pegs repeats every six moves."""


def game_seconds(planner: Planner, solution: Solution, windows: int = _WINDOWS) -> float:
    """From above the first disk to the last rise. A long game is judged by so many samples."""
    count = solution.count
    if not count:
        return 0.0
    if count <= windows * _WINDOW_MOVES:
        return _window_seconds(planner, solution, 0, count)
    # Golden-ratio steps keep the windows out of phase with the game's own periods.
    skips = [(count - _WINDOW_MOVES) * (618 * n % 1000) // 1000 for n in range(1, windows + 1)]
    sample_s = sum(_window_seconds(planner, solution, skip, _WINDOW_MOVES) for skip in skips)
    return sample_s / (windows * _WINDOW_MOVES) * count


def _window_seconds(planner: Planner, solution: Solution, skip: int, moves: int) -> float:
    tool, layout, seconds_of = planner.rig.tool, planner.layout, planner.mechanism.path_seconds
    position = solution.position_after(skip)
    # Start where the move before ended, or else above the first disk.
    before = next(solution.moves(max(skip - 1, 0)))
    if skip:
        at = layout.let_go_at(before.target, position.stack(before.target))
    else:
        at = layout.column(before.source, 0.0, layout.safe_z, layout.standoff_mm)
    seconds = 0.0
    for move in islice(solution.moves(skip), moves):
        fetch = planner.fetch(at, position, move.source)
        seat = fetch[-1].point if fetch else at
        carry = planner.carry(seat, position, move)
        seconds += seconds_of(at, fetch) + seconds_of(seat, carry)
        seconds += (tool.grip_time_s + tool.release_time_s) * tool.is_switched
        at, position = carry[-1].point, position.after(move)
    return seconds + (seconds_of(at, planner.leave(at)) if moves == solution.count else 0.0)


def classic_game_seconds(rig: Rig, mechanism: Mechanism, disks: int) -> float:
    """The smallest disks, from the first peg to the last."""
    smaller = rig.with_smallest(disks)
    return game_seconds(Planner(smaller, mechanism), classic_game(smaller))


def classic_game(rig: Rig) -> Solution:
    """Returns the game that takes all the disks from the first peg to the last."""
    pegs = tuple(rig.pegs)
    return plan(*(Position.tower(pegs, rig.toy.disks, on) for on in (pegs[0], pegs[-1])))
