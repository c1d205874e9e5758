"""A short game in which one chosen byte of one move's line never reaches the board."""

import re
from contextlib import suppress

from controller.errors import DeviceError
from controller.puzzle.solver import plan
from controller.runner.state import new_game
from controller.simulation.bench import Bench
from tests.support.host import host
from tests.support.rigs import tower

_MOVE = re.compile(rb"(\$J=|G0?1[ G]).*[XYZ]-?\d|#\d+ X")


class Trial:
    """The first `moves` of the rig's game. `lines` are the move commands of a sound run."""

    def __init__(self, rig, moves=1):
        self.rig, start = rig, tower(rig)
        goal = plan(start, tower(rig, -1)).position_after(moves)
        self.game = new_game(rig, start, goal)
        self.lines = self._play(-1, 0)[1]

    def places(self, pattern=rb"(?s)."):
        """The number of the line and of the byte, for the last byte of each match."""
        return [
            (number, match.end() - 1)
            for number, line in enumerate(self.lines)
            for match in re.finditer(pattern, line)
        ]

    def lose(self, number, at):
        """`solved`, `stopped` with no harm, or `harmed`."""
        bench, _, ended = self._play(number, at)
        solved = ended and bench.position() == self.game.goal.as_dict()
        return "harmed" if bench.world.incidents else "solved" if solved else "stopped"

    def _play(self, number, at):
        bench, lines, ended = Bench(self.rig, self.game.start), [], False
        write = bench.wire.write

        def lossy_write(data):
            if _MOVE.search(data):
                lines.append(data)
                if len(lines) == number + 1:
                    data = data[:at] + data[at + 1 :]
            write(data)

        bench.wire.write = lossy_write
        with suppress(DeviceError):
            ended = host(self.rig, bench).play(self.game).status == "solved"
        bench.wire.sync()
        return bench, lines, ended
