"""Writes a move for firmware 4 so that a lost byte cannot send the tool to a wrong place. Pure.

Firmware 4 has no checksum. But it refuses a target that is out of reach, and still counts the next
relative move from there. So a move is two lines. The first aims metres away on every axis, and is
refused. The second aims back from there to the waypoint, and runs.

Every distance then has four whole digits. If it loses one, or its sign, point or letter, the
target stays metres away. So do all later targets of the path, since each counts from the last.
"""

from functools import lru_cache
from typing import NamedTuple

from controller.arms.protocols.lines import fixed
from controller.motion.geometry import Xyz

# Moves take these in turn, so that a line which comes twice does not cancel another. No sum of
# them that a fault can leave comes within 2 m of zero, and the arm's reach is under 0.8 m across.
_AWAY_MM = {"G18": 3000, "G19": 5000}
# A ninth is one digit repeated, as in .444, so the loss of one changes it by under 0.01 mm.
_PARTS_PER_MM = 9


class MoveLines(NamedTuple):
    away: str
    """It moves nothing. It sets the feed and the arc plane, both of which `$G` shows."""
    back: str


@lru_cache(1024)
def move_lines(last: Xyz | None, target: Xyz, feed: float, plane: str) -> MoveLines:
    """Returns the lines of one move. `last` is the target before it, or None as a path begins."""
    away_mm = _AWAY_MM[plane]
    # G53 makes one line absolute. A lost byte turns `G1G53G91` into words that are refused.
    away = f"G1{'' if last else 'G53'}G91{plane}X-{away_mm}Y-{away_mm}Z-{away_mm}F{fixed(feed, 2)}"
    back = ""
    for axis, begin_mm, end_mm in zip("XYZ", last or (0, 0, 0), target, strict=True):
        parts = round(end_mm * _PARTS_PER_MM) - round(begin_mm * _PARTS_PER_MM)
        whole_mm, ninths = divmod(parts, _PARTS_PER_MM)
        back += f"{axis}{away_mm + whole_mm}" + (f".{111 * ninths}" if ninths else "")
    return MoveLines(away, back)
