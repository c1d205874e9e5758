"""Numbers and users' text, made fit for a terminal."""

from collections.abc import Collection

QUIET_S = 1.5
"""Work that is over by then shows no progress, in a terminal or in the panel."""

_YEAR_S = 31_557_600
# The simulator follows these to their end. After a collision, it only carries on as if unharmed.
_MADE_GOOD = {"missed-pick", "drop"}


def printable(text: str) -> str:
    """`text` with control characters written out, so that no name can drive the terminal."""
    return "".join(
        char if char.isprintable() or char == "\n" else char.encode("unicode_escape").decode()
        for char in text
    )


def position_text(position: dict[str, list[int]]) -> str:
    return " ".join(f"{peg}={','.join(map(str, on))}" for peg, on in position.items() if on)


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def are_mishaps(incidents: Collection[str]) -> bool:
    """Tells whether a real toy would have come through these kinds of incident too."""
    return set(incidents) <= _MADE_GOOD


def ending_words(status: str, seen: bool, incidents: Collection[str] = ()) -> str:
    """Returns the headline for a game's end. It says "Solved" only if something saw the disks.

    `incidents` are the kinds that it met on its way to `status`.
    """
    if incidents and status in ("solved", "played"):
        if not are_mishaps(incidents):
            return "Finished, but not safely"
        return f"{ending_words(status, seen)} after a mishap"
    if status == "solved":
        return "Solved" if seen else "All the moves were made"
    return "Played" if status == "played" else "Failed"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    whole = round(seconds)
    if whole < 60:
        return f"{whole} s"
    if whole < 3600:
        return f"{whole // 60} min {whole % 60} s"
    if whole < 2 * 86400:
        return f"{whole // 3600} h {whole % 3600 // 60} min"
    if whole < 2 * _YEAR_S:
        return f"{seconds / 86400:.0f} days"
    years = seconds / _YEAR_S
    for size, name in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"), (1e3, "thousand")):
        if size <= years < size * 999.5:
            return f"{years / size:.3g} {name} years"
    return f"{years:.3g} years"
