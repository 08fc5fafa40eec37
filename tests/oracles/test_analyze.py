from itertools import pairwise

import pytest

import kibitz
from kibitz import BadInput, Grade


def test_moves_may_be_spelled_plainly():
    expected = kibitz.analyze("connect_four", ["C4", "C4", "C3"])
    for moves in ("4 c4 3", [4, 4, 3], iter(["column 4", "c4", "C3"])):
        assert kibitz.analyze("connect_four", moves) == expected


@pytest.mark.parametrize(
    ("game", "moves", "said"),
    [
        ("coup", [], "coup has no oracle. Choose a board game: .*connect_four"),
        ("conect_four", [], "connect_four"),
        ("connect_four", "4 8", "Move 2, '8', is not legal there. Legal moves include C1, C2"),
        ("connect_four", "1 1 1 1 1 1 1", "Move 7, '1', is not legal"),
        ("connect_four", "1 2 1 2 1 2 1", r"game is over \(four in a row\), so no move"),
        ("connect_four", "1 2 1 2 1 2 1 2", "Move 8, '2', comes after the game is over"),
    ],
)
def test_bad_input(game, moves, said):
    with pytest.raises(BadInput, match=said):
        kibitz.analyze(game, moves)


def test_merit_prefers_margin_then_a_fast_win_or_a_slow_loss():
    worst_first = [
        Grade(0, True, 9, -3),
        Grade(0, True, 2),
        Grade(0, True, 8),
        Grade(0, True),
        Grade(0.1, False),
        Grade(0.5, True, 7),
        Grade(0.9, False),
        Grade(1, True),
        Grade(1, True, 9),
        Grade(1, True, 1),
        Grade(1, True, 9, 3),
    ]
    assert all(worse.merit < better.merit for worse, better in pairwise(worst_first))
