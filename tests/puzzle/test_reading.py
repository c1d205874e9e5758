"""What programs print, right and wrong, gets the verdict that the moves deserve."""

from pathlib import Path

import pytest

from controller.workflows.marking.list_input import make_hints
from controller.workflows.marking.mark import make_exercise, mark
from tests.support.pupils import POSITIONS, SHAPES, Shape, programs, recursion, verdict

CASES = sorted((Path(__file__).parent / "lists").glob("*.txt"))
SENTENCE = Shape("Move disk {d} from {s} to {t}")


def marked(text, *exercise, goal=None, pegs=3, **hints):
    return mark(text, make_exercise(*exercise, goal=goal, pegs=pegs, hints=make_hints(**hints)))


def outcome(text, *exercise, **more):
    result = marked(text, *exercise, **more).to_json()
    return result["verdict"], result["line"]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_saved_lists(path):
    result = marked(path.read_bytes()).to_json()
    if path.stem in ("to-from-silent", "wrong-disk"):
        expected = "illegal", 2, {"A": [3, 2], "B": [], "C": [1]}
    else:
        expected = "shortest", None, {"A": [], "B": [], "C": [3, 2, 1]}
    assert (result["verdict"], result["line"], result["position"]) == expected


@pytest.mark.parametrize("shape", SHAPES + POSITIONS, ids=lambda shape: ascii(shape.move)[1:30])
def test_every_shape_is_read_and_no_bug_is_misjudged(shape):
    lists = [(4, recursion(4)), *((3, moves) for moves in programs(3).values())]
    for disks, moves in lists:
        expected = verdict(moves, disks, "C" if shape.ordered else "BC")
        if not shape.ordered and expected[0] in ("shortest", "solved"):
            expected = "unsure", None
        if expected[0] == "illegal" and shape in POSITIONS:
            continue
        judged = marked(shape.text(moves, disks)).judgement
        if expected[0] == "illegal" and judged.verdict in ("unsure", "unreadable"):
            continue
        assert (judged.verdict, judged.count) == (expected[0], len(moves))
        # With no source, or with disks counted from the largest, a bug shows at another move.
        if expected[1] and "{s}" in shape.move and "{r}" not in shape.move:
            assert judged.legal + 1 == expected[1]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("7\n1 3\n1 2\n3 2", "Pegs: 1 is A, 2 is B, 3 is C."),
        ("7\n1 3\n1 2\n3 2", "Passed over: line 1, '7'."),
        ("Disks? Move A to B\nMove A to C\nMove B to C", "Passed over: line 1, 'Disks?'."),
        ("n? Move it from A to B\nMove it from A to C\nMove it from B to C", "line 1, 'n?'."),
        ("disk 0: A->B\ndisk 1: A->C\ndisk 0: B->C", "numbered from 0, the smallest"),
        ("disk 2: A->B\ndisk 1: A->C\ndisk 2: B->C", "numbered from 1, the largest"),
        ("nach B von A\nnach C von A\nnach C von B", "Read as: nach <to> von <from>"),
        ("S -> D\nS -> H\nD -> H", "Pegs: S is A, H is B, D is C."),
    ],
)
def test_the_reading_is_told(text, said):
    assert said in " ".join(marked(text).to_json()["reading"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C -> A\nB -> A\nB -> C", ("illegal", 1)),
        ("Move from C to A\nMove from B to A", ("illegal", 1)),
        ("A B\nA C\nC B", ("illegal", 3)),
        ("disk 3: A->C\ndisk 2: A->B\ndisk 1: A->C\ndisk 1: C->B", ("illegal", 1)),
        ("Oben A C\nMova de A para B\nMova de A para C", ("unsure", 1)),
        ("[2,1] [] []\n[2] [1] []\n[2] [] [1]\n[2] [] [1]\n[] [2] [1]\n[1] [2] []", ("unsure", 4)),
        ("A -> B\nA -> A\nB -> C", ("illegal", 2)),
        ("{\\rtf1\\ansi\nA -> B\\\nA -> C\\\nB -> C}", ("unreadable", None)),
        ("A -> B\noops\nA -> C\nB -> C", ("unreadable", 2)),
        ("A -> B\nA -> C\nB -> None", ("unreadable", 3)),
        ("A -> B\nA -> C\nB -> C\nB -> C", ("illegal", 4)),
        ("A -> B\nA -> B\noops\nB -> C", ("illegal", 2)),
        ("A -> B\ncannot move A -> B\nA -> C\nB -> C\nC -> A", ("unreadable", 2)),
        ("step,disk,source,target\nn/a,1,A,B\n2,2,A,C\n3,1,B,C", ("unreadable", 2)),
        ("step,disk,source,target\n#DIV/0!,1,A,B\n2,2,A,C\n3,1,B,C", ("unreadable", 2)),
        ("left -> right\nleft -> middle\nright -> middle", ("unfinished", None)),
        ("[2, 1] [] []\n[2] [1] []\n[] [1, 2] []", ("illegal", 3)),
        ("[2, 1] [] []\n[2] [1] []\n[] [] [2, 1]", ("unsure", 3)),
        ("Bewege von B nach A\nBewege von C nach A\nBewege von C nach B", ("illegal", 1)),
        ("Zieh Scheibe 1: A B\nZieh Scheibe 1: A C\nZieh Scheibe 1: B C", ("illegal", 2)),
        ("1: A C\n2: A B\n1: C B\n3: A C\n1: B A\n1: B C\n1: A C", ("illegal", 6)),
        ("[2, 1] [] []\n[2] [1] []\noops\n[] [] [2, 1]", ("unreadable", 3)),
        ("Moving 3 disks from A to C\nSegmentation fault", ("unreadable", 1)),
        (
            "def hanoi(n, a, b, c):\n    hanoi(n - 1, a, c, b)\n    print(a, c)",
            ("unreadable", None),
        ),
    ],
)
def test_nothing_is_mended_to_make_a_list_legal(text, expected):
    assert outcome(text) == expected


@pytest.mark.parametrize(
    ("text", "hints"),
    [
        ("Hanoi: A -> C\nA -> B\nA -> C\nB -> C", {"lines": "2-"}),
        ("1 disk\nA C\n2 disks\nA B\nA C\nB C", {"lines": "4-6"}),
        ("A B\nA D\nB D", {"names": "A,B,D"}),
        ("red blue\ngreen blue\ngreen red", {"fields": "to,from", "names": "blue,red,green"}),
        ("B A\nC A\nC B", {"fields": "to,from"}),
        ("1 1 disco 2\n2 1 disco 3\n1 2 disco 3", {"fields": "disk,from,to"}),
        ("A B\nA C\nB C\nA C\nA B\nC B\nA C\nB A\nB C\nA C", {"lines": "4-"}),
        ("1 0 A B\n2 1 A C\n1 0 B C", {"fields": "disk,other,from,to"}),
    ],
)
def test_a_hint_settles_what_is_ambiguous(text, hints):
    assert marked(text).judgement.fault.code == f"list-{next(iter(hints))}"
    assert outcome(text)[0] in ("unsure", "unreadable")
    assert outcome(text, **hints) == ("shortest", None)


def test_a_number_that_may_be_no_disk_gives_both_readings():
    result = marked(Shape("Hanoi:{line} - {s} => {t}").text(recursion(3), 3)).to_json()
    assert (result["verdict"], result["bugs"], result["detour"]) == ("unsure", [], None)
    assert "move 1 is illegal" in result["why"] and "the list is shortest" in result["why"]
    assert outcome("[8] A B\n[8] A C\n[8] B C", numbering="none") == ("shortest", None)


def test_a_list_that_is_illegal_whatever_its_number_means_gets_no_bug():
    text = Shape("Hanoi:{line} - {s} => {t}").text(programs(3)["swapped"], 3)
    result = marked(text).to_json()
    assert (result["verdict"], result["line"], result["bugs"]) == ("illegal", 3, [])


def test_source_and_target_follow_the_task_but_left_and_right_stay():
    assert outcome("start temp\nstart end\ntemp end", None, "C", goal="B") == ("shortest", None)
    assert outcome("left mid\nleft right\nmid right", goal="B") == ("unfinished", None)


def test_a_tower_that_wanders_to_the_wrong_peg_has_no_textbook_bug():
    result = marked("[1] [] []\n[] [] [1]\n[] [1] []").to_json()
    assert (result["verdict"], result["bugs"]) == ("unfinished", [])


PROGRAM = """def hanoi(n, a, b, c):
    if n > 0:
        hanoi(n - 1, a, c, b)
        print(a, "->", c)
        hanoi(n - 1, b, a, c)
hanoi(2, "A", "B", "C")
"""
OUTPUT = "A -> B\nA -> C\nB -> C\n"


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("7b/ada.py", PROGRAM, "python ada.py"),
        ("a;rm.py", PROGRAM, "python hanoi.py"),
        ("ada.txt", f'{PROGRAM}"""\n{OUTPUT}"""', "python hanoi.py"),
        ("", 'print("A -> B")\nprint("A -> C")\nprint("B -> C")', "python hanoi.py"),
        ("", 'console.log("A -> C");', "node hanoi.js"),
        ("", 'class H {\n void main() {\n  System.out.println("A C");\n }\n}', "java hanoi.java"),
        ("a.out", b"\x7fELF\x02\x01 A C", "./hanoi"),
    ],
)
def test_a_program_is_not_its_output(name, text, command):
    result = mark(text, make_exercise(), name).to_json()
    assert result["verdict"] == "unreadable"
    assert "this is a program" in result["why"] and f"`{command} > output.txt`" in result["why"]


def test_output_that_is_pasted_under_its_program_is_read():
    assert outcome(PROGRAM + OUTPUT) == ("shortest", None)


def test_hints_overrule_the_reader():
    assert outcome("S H\nS D\nH D", names="S,D,H") == ("unfinished", None)
    assert outcome("0 A B\n1 A C\n0 B C", numbering="from-1") == ("illegal", 1)
    joined = "from_rod to by_rod\nfrom_rod to to_rod\nby_rod to to_rod"
    assert outcome(joined, names="from_rod,by_rod,to_rod") == ("shortest", None)
    constant = "Ziehe 1 von A nach B\nZiehe 1 von A nach C\nZiehe 1 von B nach C"
    assert outcome(constant) == ("illegal", 2)
    assert outcome(constant, fields="other,from,to") == ("shortest", None)


def test_other_exercises():
    assert outcome("A C\nA B\nC B", goal="B") == ("shortest", None)
    assert outcome("2 1\n2 3\n1 3", None, "B=2,1 C=3") == ("shortest", None)
    assert outcome("A B\nA C\nB C", 3) == ("unfinished", None)
    assert outcome("A B\nA C\nA D\nC D\nB D", pegs=4) == ("shortest", None)


@pytest.mark.parametrize("way", ["C B\nA C\nB A", "A B\nC A\nB C"])
def test_either_of_two_shortest_ways_is_no_detour(way):
    judged = marked(way + "\nA B", None, "A=2 C=1", goal="A=1 C=2").judgement
    assert (judged.detour.number, judged.detour.better) == (4, None)


def test_the_first_move_off_the_shortest_way():
    result = marked(SENTENCE.text(programs(3)["longer"], 3)).to_json()
    assert (result["verdict"], result["moves"], result["shortest"]) == ("solved", 8, 7)
    assert result["detour"]["move"] == 7
    assert result["detour"]["better"] == {"disk": 1, "source": "A", "target": "C"}
    calls = ["{disks}{source}{spare}{target}".format(**call) for call in result["detour"]["calls"]]
    assert calls == ["3ABC", "2BAC", "1ABC"]


@pytest.mark.parametrize("shape", [SENTENCE, Shape("{s} {t}", "1,2,3")], ids=["sentence", "bare"])
@pytest.mark.parametrize("disks", [3, 4])
@pytest.mark.parametrize(
    ("program", "named"),
    [
        ({"bug": "swapped"}, "second recursive call has the source and the spare swapped"),
        ({"bug": "second-call"}, "second recursive call is missing"),
        ({"bug": "base-case"}, "base case is missing its move"),
        ({"spare": "C", "target": "B"}, "wrong peg, B instead of C"),
    ],
)
def test_common_bugs_are_named(shape, disks, program, named):
    [bug] = marked(shape.text(recursion(disks, **program), disks), disks).judgement.bugs
    assert named in bug.text


@pytest.mark.parametrize(
    "text",
    [
        "> ?\n< <Idle|MPos:0.000,0.000,0.000|FS:0,0|WCO:0.000,0.000,0.000>\n> $G\n< ok\n" * 4,
        "".join(f"> G1 Z{z} F{z}0\n< ok\n> M400\n< busy: processing\n< ok\n" * z for z in (1, 2)),
        "".join(f"> #{i} G{i % 3} X{i}00 Y{i * i % 5} Z120 F25\n< ${i} ok\n" for i in range(1, 9)),
        "Call play(start={'A': [3, 2], 'B': [1], 'C': []})\nThen you get\n"
        "{'A': [], 'B': [], 'C': [3, 2, 1]}\n" + "and more prose\n" * 30,
        "Files: a\nLicense: x\nCopyright: 2010\nFiles: 2010\nLicense: x\nCopyright: none\n",
        # A right game, drawn in upright columns.
        "1\n2\n3\n---\n2\n3   1\n---\n3 2 1\n---\n  1\n3 2\n---\n  1\n  2 3\n---\n1 2 3\n---\n"
        "    2\n1   3\n---\n    1\n    2\n    3",
    ],
    ids=["status", "gcode", "numbered gcode", "prose", "year", "drawing"],
)
def test_what_is_no_list_of_moves_is_never_called_illegal(text):
    assert outcome(text)[0] == "unreadable"


@pytest.mark.parametrize("disks", [3, 5])
@pytest.mark.parametrize("stated", [True, False])
def test_a_missing_call_is_found_where_disks_are_numbered_from_the_largest(disks, stated):
    text = Shape("Move disk {r} from {s} to {t}").text(recursion(disks, bug="second-call"), disks)
    result = marked(text, disks if stated else None).to_json()
    assert (result["line"], result["disks"]) == (3, disks)
    assert "second" in result["bugs"][0]["text"]


def test_a_program_that_never_stops():
    crash = "Traceback (most recent call last):\nRecursionError: maximum recursion depth exceeded"
    for text in (crash, "Move disk -1 from A to B\nMove disk -2 from A to C"):
        assert [bug.code for bug in marked(text).judgement.bugs] == ["base-case"]


@pytest.mark.parametrize("between", ["\n", ", "])
def test_a_list_longer_than_what_is_decoded_at_once(between):
    shape = Shape("Step {i}: disk {d} from {s} to {t}", "left,middle,right", between=between)
    judged = marked(shape.text(recursion(13), 13) + between + "Step 1: disk 1 from left to right")
    assert (judged.judgement.legal, judged.to_json()["line"]) == (
        8191,
        1 + 8191 * (between == "\n"),
    )
