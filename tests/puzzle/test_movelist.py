import random
import re

import pytest

from controller.errors import InputError
from controller.puzzle.position import Move, Position, make_move
from controller.puzzle.printed.found import MAX_LIST_BYTES
from controller.puzzle.solution import listed
from controller.puzzle.solver import solve
from tests.support.pupils import legal_moves

START = Position.tower("ABC", 3, "A")
MOVES = list(solve(3))


def written(form, moves=MOVES, end="\n"):
    return "".join(
        form.format(n=step, d=disk, s=source, t=target) + end
        for step, (disk, source, target) in enumerate(moves, 1)
    )


FORMS = [
    "{s} {t}",
    "{s}{t}",
    "{s}->{t}",
    "{s}-->{t}",
    "{s} => {t}",
    "{s} → {t}",
    "{s}－＞{t}",
    "{s}-{t}",
    "{s} - {t}",
    "{s} to {t}",
    "{s}，{t}",
    "{d} {s} {t}",
    "{d}\t{s}\t{t}",
    "{n} {d} {s} {t}",
    "{n};{d};{s};{t}",
    '"{n}","{d}","{s}","{t}"',
    "{n}. {s} {t}",
    "{n}: {s}-{t}",
    "{n}) {s}{t}",
    "({d}, '{s}', '{t}')",
    "Move disk {d} from {s} to {t}",
    "Move disk #{d} from peg {s} to peg {t}.",
    "Move disk {d} from source {s} to destination {t}",
    "Step {n}: move disc {d} from rod {s} to rod {t}",
    "Move {n}: {s} -> {t}",
    "Move the top disk from {s} to {t}",
    "  {s} {t}  # a comment\n\n// another",
    '{{"source": "{s}", "target": "{t}"}}',
]


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    for text in (written(form), written(form).lower()):
        solution = legal_moves(text.encode(), START)
        assert list(solution.moves()) == MOVES
        assert solution.goal.tower_peg == "C"


@pytest.mark.parametrize("pegs", ["ABC", "ABCD", "123", "012", "左中右", ("a-1", "top", "P3")])
def test_typed_lists_may_mix_the_forms(pegs):
    dice = random.Random(1)
    for _ in range(25):
        start = Position.from_places(pegs, {disk: dice.choice(pegs) for disk in (1, 2, 3)})
        stacks, moves = start.as_dict(), []
        for _ in range(dice.choice([1, 2, 3, 8])):
            low, high = sorted(dice.sample(pegs, 2), key=lambda peg: stacks[peg][-1:] or [9])
            if stacks[low]:
                moves.append(make_move(stacks, None, low, high))
        forms = dice.sample([form for form in FORMS if len(pegs[0]) == 1 or "}{" not in form], 3)
        text = "\n".join(
            dice.choice(forms).format(n=step, d=disk, s=source, t=target)
            for step, (disk, source, target) in enumerate(moves, 1)
        )
        if moves:
            assert list(legal_moves(text.encode(), start).moves()) == moves, text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(encoding, end):
    text = f"# élève{end}" + written("{s} {t}", end=end)
    assert list(legal_moves(text.encode(encoding), START).moves()) == MOVES
    with pytest.raises(InputError, match="f, line 9:"):
        legal_moves((text + "A B").encode(encoding), START)


@pytest.mark.parametrize(
    "pegs",
    [("1", "2", "3"), ("左", "中", "右"), ("source", "top", "target"), ("a-1", "b.", "#c")],
)
@pytest.mark.parametrize(
    "form", ["{s} {t}", "{s}->{t}", "{d} {s} {t}", "{n},{d},{s},{t}", "move {d} from {s} to {t}"]
)
def test_pegs_of_any_name(pegs, form):
    named = dict(zip("ABC", pegs, strict=True))
    moves = [Move(disk, named[source], named[target]) for disk, source, target in MOVES]
    solution = legal_moves(written(form, moves).encode(), Position.tower(pegs, 3, pegs[0]))
    assert list(solution.moves()) == moves


@pytest.mark.parametrize(
    "pegs", [("source", "spare", "destination"), ("left", "source", "right"), ("top", "peg", "b")]
)
def test_a_word_that_a_peg_shares_may_stand_before_a_name(pegs):
    forms = [
        "Move disk {d} from source {s} to destination {t}",
        "Move the top disk from {s} to {t}",
        "{s} {t}",
        "Move disk {d} from peg {s} to peg {t}",
    ]
    named = dict(zip("ABC", pegs, strict=True))
    moves = [Move(disk, named[source], named[target]) for disk, source, target in MOVES]
    text = "".join(written(forms[at % 4], [move]) for at, move in enumerate(moves))
    assert list(legal_moves(text.encode(), Position.tower(pegs, 3, pegs[0])).moves()) == moves


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("A C\n\nA C", "f, line 3: 'A C' is illegal: disk 2 may not go on the smaller disk 1"),
        ("A C\nA C", "The position by then is A=3,2 C=1"),
        ("B C", "line 1: 'B C' is illegal: peg B is empty"),
        ("2 A C", "is disk 1, not disk 2"),
        ("Move disk 2 from A to C", "is disk 1, not disk 2"),
        ("1,2,A,C", "is disk 1, not disk 2"),
        ('{"disk": 2, "source": "A", "target": "C"}', "is disk 1, not disk 2"),
        ("1 A C\n1 A B\n1 C B", "line 2: '1 A B' is illegal: the top disk on peg A is disk 2"),
        ("A->D", "no peg 'D'"),
        ("A С", "U+0421"),
        ("A B C", "line 1: cannot read 'A B C'"),
        ("A->C, A->B, A->C", "line 1: move 3 is illegal"),
        ("do not move A to C", "cannot read"),
        ("A C\nTotal moves: 1\nA B", "line 2: cannot read"),
        ('{"source": "A"}', "cannot read"),
        pytest.param('{"a":' + "[" * 990 + "}", "cannot read", id="deep"),
        pytest.param("9" * 900 + " A C", "not disk 9999", id="huge number"),
        pytest.param("-" * 19_000, "cannot read", id="long line"),
        ("# nothing\n", "holds no moves"),
        ("", "holds no moves"),
    ],
)
def test_the_fault_is_named_with_its_line(text, complaint):
    with pytest.raises(InputError, match=re.escape(complaint)):
        legal_moves(text.encode(), START)


def test_the_size_cap():
    with pytest.raises(InputError, match="too large"):
        legal_moves(bytes(MAX_LIST_BYTES + 1), START)


def test_a_list_ends_where_it_ends():
    solution = listed(START, iter(MOVES[:3]))
    assert (str(solution.goal), solution.count, solution.shortest) == ("A=3 B=2,1", 3, False)
    assert list(solution.moves(2)) == MOVES[2:3]
    assert str(solution.position_after(1)) == "A=3,2 C=1"
    with pytest.raises(InputError, match="move 2 is illegal"):
        listed(START, [MOVES[0], MOVES[0]])
