"""`hanoi mark`: judge what pupils' programs print, with no arm."""

import json
import re
import shutil
from collections.abc import Iterator
from glob import glob
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from controller.cli import lists, options
from controller.cli.error_hints import remedy_for
from controller.cli.terminal.console import say
from controller.cli.terminal.waiting import Waiting
from controller.errors import InputError
from controller.files import replace_atomically
from controller.puzzle.doubts import name_choices
from controller.puzzle.exercise import Exercise
from controller.views import sheet
from controller.views.terminal import marks
from controller.views.text import counted, printable
from controller.workflows.marking import table_file
from controller.workflows.marking.folders import Collected, files_in
from controller.workflows.marking.list_input import make_hints
from controller.workflows.marking.mark import (
    HandedIn,
    Mark,
    make_exercise,
    mark_class,
    mark_each,
)

EXAMPLES = """
hanoi mark ada.txt
python ada.py | hanoi mark -
hanoi mark ada.txt --replay ada.html
hanoi mark class-7b
hanoi mark class-7b --disks 4 --csv marks.csv
hanoi mark ada.txt --start "A=3 B=2,1" --goal B
"""


def command(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Lists of moves, or folders of them. - reads a pipe."),
    ],
    disks: Annotated[
        str | None,
        Option(
            metavar="N",
            help="By default, the number that most lists solve. any judges each for its own.",
        ),
    ] = None,
    start: Annotated[
        str | None, Option(metavar="POS", help='Such as "A=3,2 B=1", or a peg. By default A.')
    ] = None,
    goal: Annotated[
        str | None, Option(metavar="POS", help="Where to end. By default the last peg.")
    ] = None,
    pegs: Annotated[int, Option(metavar="K", help="3 to 16, named A, B, C and so on.")] = 3,
    names: lists.Names = None,
    fields: lists.Fields = None,
    numbering: lists.Numbering = None,
    lines: lists.Lines = None,
    details: Annotated[
        bool, Option("--details", help="Report on each file in full, before the table.")
    ] = False,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write the table for a spreadsheet. - prints it.")
    ] = None,
    replay: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a page that plays one list, up to its mistake."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Judge lists of moves, such as pupils' programs print, with no arm."""
    each_own = (disks or "").strip().lower() == "any"
    hints = make_hints(names, fields, numbering, lines)
    exercise = make_exercise(None if each_own else _number(disks), start, goal, pegs, hints)
    prints_csv = str(csv) == "-"
    if prints_csv and as_json:
        raise InputError("--csv - and --json both print the results: give one of them")
    found = _collect(files, None if prints_csv else csv)
    many = len(found.files) > 1 or any(file.is_dir() for file in files)
    if replay:
        _check_replay(replay, found.files, csv)
    handed_in = [_handed_in(path) for path in found.files]
    if each_own:
        task, marked = exercise, mark_each(handed_in, exercise)
    else:
        with Waiting("Reading the lists"):
            task, marked = mark_class(handed_in, exercise)
    prints_text = not as_json and not prints_csv
    if many and not as_json:
        (print if prints_text else say)(_heading(task) + "\n" * prints_text)
    rows, results, all_opened = [], [], True
    advice: dict[str, None] = {}
    # Only a row is kept of each, so that many long lists need no more memory than one.
    with Waiting("Marking") as waiting:
        for one in marked:
            rows.append(marks.row(one.file, one.judgement))
            results.append(one.to_json())
            all_opened &= one.opened
            waiting.words = f"Marking: {len(rows)} of {len(handed_in)} done"
            if remedy := _names_remedy(one):
                advice[f"{remedy[0].upper()}{remedy[1:]}."] = None
            if prints_text and (details or not many):
                # From here on the reports themselves show how far it has got.
                waiting.end()
                print(*_report(one), *[""] * many, sep="\n")
            if replay:
                _write_replay(replay, one)
            del one
    if as_json:
        left_out = [str(path) for path, _ in found.left_out]
        print(json.dumps({"task": _task_json(task), "results": results, "left_out": left_out}))
    elif prints_csv:
        print(sheet.as_csv(marks.HEADINGS, rows).replace("\r\n", "\n"), end="")
    elif many:
        print(*marks.table(rows), *map(printable, advice), sep="\n")
        if not details:
            say("--details explains each verdict, and says how each file was read.")
    for path, why in found.left_out:
        say(printable(f"Left out: {path} ({why})."))
    if csv and not prints_csv:
        _write_table(csv, rows)
    if not all_opened:
        raise Exit(InputError.exit_status)


def _number(disks: str | None) -> int | None:
    try:
        return None if disks is None else int(disks)
    except ValueError:
        raise InputError(f"--disks takes a whole number or any, not {disks!r}") from None


def _heading(task: Exercise) -> str:
    if task.tied:
        return f"{marks.task_words(task)} --disks says which you set."
    return marks.task_words(task) + " --disks sets another." * task.by_vote


def _task_json(task: Exercise) -> dict[str, object]:
    disks = None if task.any_height or task.tied else task.start.disks
    return {"disks": disks, "text": marks.task_words(task)}


def _collect(files: list[Path], csv: Path | None) -> Collected:
    found = files_in(path for file in files for path in _matching(file))
    if csv and csv.is_file():
        # In `--csv *.txt` the first pupil's list stands where the table's name should.
        if table_file.holds_other_things(csv):
            why = f"--csv would overwrite {csv}, which is not our table: give another name"
            raise InputError(why)
        # The table of an earlier marking may lie among the lists.
        found.files = [path for path in found.files if path.resolve() != csv.resolve()]
    return found


def _write_table(csv: Path, rows: list[marks.Row]) -> None:
    old_rows = table_file.write(csv, rows)
    if old_rows is not None:
        old = f", with {counted(old_rows, 'row')} of files not marked now" * bool(old_rows)
        say(f"{csv} is updated. What you added to it is kept{old}.")


def _check_replay(replay: Path, paths: list[Path], csv: Path | None) -> None:
    # These take a while to import, and most marking needs none of them.
    from controller.system.paths import refuse_shared_files
    from controller.workflows.play.replay import check_page_name

    if len(paths) != 1:
        raise InputError(f"--replay plays one list, and there are {len(paths)}: name just one")
    check_page_name(replay)
    refuse_shared_files({"list of moves": paths[0], "table": csv, "replay": replay})


def _write_replay(replay: Path, one: Mark) -> None:
    """The mark stands, with or without its page."""
    from controller.workflows.marking.replay import list_page

    title = "A list of moves" if one.file == "-" else Path(one.file).name
    try:
        replace_atomically(replay, list_page(title, one.judgement).encode())
    except InputError as error:
        say(f"{replay} was not written: {error}.")
    else:
        say(f"Replay: {replay}")


def _matching(file: Path) -> list[Path]:
    """The shells of Windows leave *.txt to the program."""
    found = [] if file.exists() else sorted(glob(str(file)))  # noqa: PTH207
    return [Path(name) for name in found] or [file]


def _handed_in(path: Path) -> HandedIn:
    return HandedIn("-", lists.standard_input, False) if str(path) == "-" else HandedIn.at(path)


def _names_remedy(one: Mark) -> str:
    """Gives the two options that would settle which name is the goal, ready to be pasted."""
    choices = sorted(name_choices(one.judgement))
    if not choices or not all(re.fullmatch(r"[\w ]+", name) for name in choices[0]):
        return ""
    goal = one.judgement.listing.start.pegs.index(one.judgement.listing.goal.tower_peg or "")
    first, second = (
        f'--names "{",".join(names)}" if {names[goal]} is the goal' for names in choices
    )
    return f"add {first}, or {second}"


def _report(one: Mark) -> Iterator[str]:
    fault = one.judgement.fault
    remedy = _names_remedy(one) or (remedy_for(fault.code) if fault else "")
    if fault and fault.code == "list-names" and fault.line:
        remedy += ", and --pegs how many there are"
    width = max(shutil.get_terminal_size().columns, 40)
    return marks.report(one.file, one.judgement, width, remedy)
