"""This module saves the table of marks, and keeps what a teacher has added to it."""

from collections.abc import Sequence
from pathlib import Path

from controller.encoding import encoding_of
from controller.files import replace_atomically
from controller.puzzle.judge import Verdict
from controller.views import sheet
from controller.views.terminal.marks import HEADINGS, Row
from controller.workflows.marking.list_input import read_file


def as_bytes(rows: Sequence[Row]) -> bytes:
    # Without the byte order mark, Excel garbles names that are not ASCII.
    return sheet.as_csv(HEADINGS, rows).encode("utf-8-sig")


def holds_other_things(path: Path) -> bool:
    """Tells whether the file has content, but no table of ours."""
    return path.stat().st_size > 0 and _saved(path)[0] is None


def write(path: Path, rows: Sequence[Row]) -> int | None:
    """Writes the table, and counts the old rows that it keeps. None means that it is all new."""
    saved, encoding = _saved(path) if path.is_file() else (None, "")
    if not saved or sheet.is_untouched(saved, HEADINGS, list(Verdict)):
        replace_atomically(path, as_bytes(rows))
        return None
    text, old_rows = sheet.updated(saved, HEADINGS, rows)
    # In the file's own encoding the teacher's bytes stay the same, even if we have misread them.
    encoding = "utf-8-sig" if encoding == "ascii" else encoding
    replace_atomically(path, text.encode(encoding, "backslashreplace"))
    return old_rows


def _saved(path: Path) -> tuple[sheet.Sheet | None, str]:
    data = read_file(path)
    encoding = encoding_of(data)
    try:
        return sheet.find_sheet(data.decode(encoding), HEADINGS[:2]), encoding
    except UnicodeError:
        return None, encoding
