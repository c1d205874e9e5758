import csv
import io
import json
import os
import subprocess
import sys

import pytest

from controller.cli.main import main
from controller.workflows.marking import list_input
from controller.workflows.marking import mark as marking
from tests.support.pupils import Shape, recursion

RIGHT, LONGER, WRONG = "A B\nA C\nB C\n", "A B\nA C\nB A\nA C\n", "A C\nA B\nA B\n"


@pytest.fixture
def mark(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, files=(), pipe=""):
        for name, text in dict(files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, "utf-8")
        monkeypatch.setattr(sys, "argv", ["hanoi", "mark", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pipe.encode())))
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.out or printed.err

    return run


def test_one_list_gets_a_report(mark):
    report = " ".join(mark("-", pipe=LONGER).split())
    assert "-: solved. 4 moves; 3 would do for 2 disks." in report
    assert "should be disk 1 from B to C" in report
    assert "hanoi(1, B, A, C), inside hanoi(2, A, B, C)" in report


def test_an_illegal_move_gets_a_picture_of_that_moment(mark):
    report = mark("-", "--disks", "3", pipe=WRONG)
    assert "Line 3: move 3 (from A to B) is illegal: disk 3 may not go on" in report
    assert ["[==3==]", "[=2=]", "[1]"] in [line.split() for line in report.splitlines()]


def test_an_ambiguous_list_is_offered_an_option_that_works(mark):
    assert "--names" in mark("-", pipe="A B\nA D\nB D")
    assert "-: shortest" in mark("-", "--names", "A,B,D", pipe="A B\nA D\nB D")


def test_a_folder_gets_a_table(mark):
    files = {"c/p10": WRONG, "c/p2": RIGHT, "c/.DS_Store": "", "c/p3": "\x1b[2J\x07 hello"}
    table = mark("c", files=files)
    rows = [line.replace("\\", "/").split()[:2] for line in table.splitlines()[3:6]]
    assert rows == [["c/p2", "shortest"], ["c/p3", "unreadable"], ["c/p10", "illegal"]]
    assert "\x1b" not in table


def game(disks, names="A,B,C", **program):
    return Shape("{s} -> {t}", names).text(recursion(disks, **program), disks)


def verdicts(printed):
    return [(one["verdict"], one["disks"]) for one in json.loads(printed)["results"]]


def test_a_class_is_judged_by_the_number_that_most_lists_solve(mark, monkeypatch):
    files = {"c/a": game(3), "c/b": game(3), "c/late": game(4), "c/x": game(3, bug="second-call")}
    files |= {f"c/z{pupil}": game(1) for pupil in range(3)}
    assert mark("c", files=files).startswith("The task: 3 disks from A to C, as in most lists.")
    expected = [("shortest", 3)] * 2 + [("illegal", 3)] * 2 + [("unfinished", 3)] * 3
    assert verdicts(mark("c", "--json")) == expected
    monkeypatch.setattr(marking, "_KEPT_BYTES", 0)
    assert verdicts(mark("c", "-", "--json", pipe=game(2))) == [*expected, ("unfinished", 3)]
    assert verdicts(mark("c", "--json", "--disks", "any"))[2] == ("shortest", 4)
    assert verdicts(mark("c", "--json", "--disks", "4"))[2] == ("shortest", 4)
    assert "the fewest possible for 4 disks" in mark("c/late")


def test_a_tie_is_left_to_the_teacher(mark):
    files = {"c/a": game(3), "c/b": game(4), "c/c": game(1)}
    assert "3 or 4 disks" in mark("c", files=files)
    assert verdicts(mark("c", "--json")) == [("unsure", 3), ("unsure", 4), ("unfinished", 3)]


def test_unknown_names_are_settled_once_and_spoil_no_other_list(mark):
    files = {"c/a": game(3), "c/b": game(3, "Oslo,Rome,Bern"), "c/c": game(3, "Oslo,Bern,Rome")}
    files |= {"c/d": game(3, "my peg,his peg,a rod"), "c/e": game(3, "1,2,3")}
    assert mark("c", files=files).count('--names "Oslo,Rome,Bern" if Bern is the goal') == 1
    names = ("--names", "Oslo,Rome,Bern", "--names", "my peg,his peg,a rod")
    found = [verdict for verdict, _ in verdicts(mark("c", "--json", *names))]
    assert found == ["shortest", "shortest", "unfinished", "shortest", "shortest"]


def test_no_pupil_is_left_out_without_a_word(mark, tmp_path):
    files = {"c/__cy.txt": RIGHT, "c/.di.txt": RIGHT, "elsewhere/ada": RIGHT}
    mark("c", files=files)
    (tmp_path / "c/empty").mkdir()
    (tmp_path / "c/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "c")
    printed = json.loads(mark("c", "--json").replace("\\\\", "/"))
    assert [one["file"] for one in printed["results"]] == ["c/__cy.txt", "c/linked/ada"]
    assert printed["left_out"] == ["c/.di.txt", "c/empty", "c/linked/back"]


def test_a_bad_file_spoils_only_its_own_row(mark, monkeypatch, tmp_path):
    monkeypatch.setattr(list_input, "_PIPE_WAIT_S", 0.05)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(list_input.MAX_LIST_BYTES + 1)
    (tmp_path / "binary").write_bytes(bytes(range(256)) * 40)
    bad = ["huge", "binary"]
    if os.name == "posix":
        os.mkfifo(tmp_path / "silent")
        bad.append("silent")
    results = json.loads(mark(*bad, "good", "--json", files={"good": RIGHT}))["results"]
    assert [one["verdict"] for one in results] == ["unreadable"] * len(bad) + ["shortest"]
    assert results[-1].items() >= {"file": "good", "moves": 3, "shortest": 3, "line": None}.items()


def test_a_missing_file_is_an_error_once_the_others_are_marked(mark):
    assert "1 shortest, 1 unreadable" in mark("gone", "good", files={"good": RIGHT}, status=2)


def test_no_cell_can_become_a_formula(mark, tmp_path):
    files = {"=1+1": "=2+2;=3+3\n" + RIGHT, "@a;+b": "-4,@5", "ok": RIGHT}
    mark(*files, "--csv", "marks.csv", files=files)
    text = (tmp_path / "marks.csv").read_text("utf-8-sig")
    assert [row[1] for row in csv.reader(io.StringIO(text))][1:] == [
        "shortest",
        "unreadable",
        "shortest",
    ]
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))] == []


def test_the_table_replaces_an_earlier_table_but_never_a_list(mark, tmp_path):
    mark("c", "--csv", "c/marks.csv", files={"c/ada": RIGHT})
    assert "1 file: 1 shortest" in mark("c", "--csv", "c/marks.csv")
    assert "would overwrite" in mark("c", "--csv", "c/ada", status=2)
    assert "would overwrite" in mark("--csv", "c/ada", "c/bo", files={"c/bo": RIGHT}, status=2)
    assert (tmp_path / "c/ada").read_text() == RIGHT


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_what_a_teacher_added_to_the_table_is_kept(mark, tmp_path, separator, encoding):
    table = tmp_path / "marks.csv"

    def cells(between=separator, encoding=encoding):
        return list(csv.reader(io.StringIO(table.read_text(encoding)), delimiter=between))

    mark("c", "--csv", "marks.csv", files={"c/ada": WRONG, "c/bo": RIGHT, "c/cy": RIGHT})
    head, ada, bo, cy = cells(",", "utf-8-sig")
    with table.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [
                ["Class 7b"],
                ["Pupil", *head, "Note"],
                ["Bo", *bo, "=A3"],
                ["Cy", *cy, "left"],
                ["Zoë", *ada, "see me,\ntoday", "no heading"],
                ["Di was ill"],
            ]
        )
    (tmp_path / "c/cy").unlink()
    mark(str(tmp_path / "c"), "--csv", "marks.csv", files={"c/ada": RIGHT, "c/ed": WRONG})
    title, _, *rows = cells()
    assert title == ["Class 7b"]
    assert [(row[0], row[1][-2:], row[2], *row[-2:]) for row in rows] == [
        ("Bo", "bo", "shortest", "=A3", ""),
        ("Cy", "cy", "shortest", "left", ""),
        ("Zoë", "da", "shortest", "see me,\ntoday", "no heading"),
        ("Di was ill", "", "", "", ""),
        ("", "ed", "illegal", "", ""),
    ]


@pytest.mark.parametrize(
    "option",
    [
        ("--disks", "few"),
        ("--start", "C"),
        ("--fields", "from"),
        ("--lines", "9-2"),
        ("--start", "Q"),
        ("--names", "x,y"),
    ],
)
def test_a_bad_option_marks_nothing(mark, option):
    assert mark("-", *option, pipe=RIGHT, status=2).startswith("error: ")


def test_marking_loads_nothing_of_the_arm():
    loaded = "{'pydantic', 'serial'} & {*sys.modules}"
    check = f"import sys, controller.cli.commands.mark; sys.exit(len({loaded}))"
    subprocess.run([sys.executable, "-c", check], check=True)
