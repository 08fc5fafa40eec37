from pathlib import Path

import pytest

from support.board_suite import BoardSuite, known_counts, perft

from kibitz.core import BadReply
from kibitz.games import find
from kibitz.games.gomoku.position import POINTS, Gomoku

GAME = find("gomoku_19x19")
IDLE = ["1,8", "3,8", "5,8", "7,8", "9,8"]


class TestGomoku(BoardSuite):
    game = GAME
    golden = Path(__file__).parent
    matches = 1
    labels = 19 * 19
    spiel = "gomoku(size=19)"
    goal_words = ("X stones", "O stones")
    misreadings = ("10", "1011", "0,5", "20,5", "5,20", "1,2,3", "j10", "row 3", "y=3, 7")

    def spiel_label(self, state, action):
        row, column = state.action_to_string(action).split(",")
        return f"{int(column) + 1},{int(row) + 1}"

    def spelled(self, move):
        x, y = move.split(",")
        return [f"({x}, {y})", f"x={x}, y={y}", f"Row {y}, column {x}"]


def played(x, o):
    moves = [move for pair in zip(x, o, strict=False) for move in pair]
    return Gomoku().after(*moves, *x[len(o) :])


def test_the_count_of_two_plies_is_the_known_one(reference):
    assert perft(Gomoku(), 2) == known_counts(reference, GAME)[1]


def test_no_point_reads_as_one_whose_label_starts_the_same():
    decision = GAME.options.asking(Gomoku())
    for x in (1, 10, 11):
        for y in range(1, 20):
            assert decision.read(f"Answer: ({x}, {y})") == f"{x},{y}"
    with pytest.raises(BadReply):
        GAME.options.asking(Gomoku().after("10,11")).read("Answer: 10,11")


@pytest.mark.parametrize("text", ["3 7", "[3,7]", "X 3,7", "x: 3, y: 7", "column 3, row 7"])
def test_other_plain_spellings(text):
    assert GAME.options.asking(Gomoku()).read(f"Answer: {text}") == "3,7"


@pytest.mark.parametrize(
    ("line", "wins"),
    [
        ("15,19 16,19 17,19 18,19 19,19", True),
        ("19,1 19,2 19,3 19,4 19,5", True),
        ("1,1 2,2 3,3 4,4 5,5", True),
        ("5,15 4,16 3,17 2,18 1,19", True),
        ("1,1 2,1 3,1 5,1 6,1 4,1", True),
        ("1,1 2,1 3,1 4,1 6,1", False),
        ("17,1 18,1 19,1 1,2 2,2", False),
        ("2,1 1,2 19,2 18,3 17,4", False),
    ],
)
def test_five_or_more_win_and_lines_do_not_wrap(line, wins):
    result = played(line.split(), IDLE[: len(line.split()) - 1]).result
    assert (result and result.winner) == (0 if wins else None)


def test_a_full_board_is_a_draw():
    def is_x(label):
        x, y = map(int, label.split(","))
        return (x + 2 * y) % 4 in (0, 3)

    x = [label for label in POINTS if is_x(label)]
    o = [label for label in POINTS if not is_x(label)]
    assert played(x, o).result == (None, "the board is full")


def test_the_picture_has_the_column_first_and_row_1_on_top():
    header, *rows = Gomoku().after("12,3").text().splitlines()
    assert rows[2].split() == ["3", *"." * 11, "X", *"." * 7]
    assert header[: rows[2].index("X") + 1].endswith(" 12")


def test_the_eight_symmetries_are_alike():
    shape = Gomoku().after("2,5").canonical()
    alike = {move for move in POINTS if Gomoku().after(move).canonical() == shape}
    assert alike == {"2,5", "18,5", "2,15", "18,15", "5,2", "15,2", "5,18", "15,18"}
