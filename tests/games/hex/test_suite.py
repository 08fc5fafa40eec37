import re
from pathlib import Path

import pytest

from support.board_suite import BoardSuite

from kibitz.games import find
from kibitz.games.hex.position import CELLS, Hex, around

GAME = find("hex_7x7")


class TestHex(BoardSuite):
    game = GAME
    golden = Path(__file__).parent
    variants = ({}, {"opening": ["a4", "d4"]})
    labels = 7 * 7
    spiel = "hex(board_size=7)"
    goal_words = ("rank 1 (top) to rank 7 (bottom)", "file a (left) to file g (right)")
    misreadings = ("d", "4", "4,4", "h4", "d8", "d0", "d44", "d4 d5", "dd4")

    def spelled(self, move):
        file, rank = move
        return [f"{file} {rank}", f"({file},{rank})", f"cell {move}"]


def alternate(x, o):
    return [move for pair in zip(x, o, strict=False) for move in pair] + x[len(o) :]


def test_x_wins_down_the_board_and_o_across_it():
    down = [f"a{rank}" for rank in range(1, 8)]
    across = [f"{file}1" for file in "abcdefg"]
    idle = ["c3", "e3", "g3", "c5", "e5", "g5", "c7"]
    assert Hex().after(*alternate(down, idle[:6])).result.winner == 0
    assert Hex().after(*alternate(idle, across)).result.winner == 1
    assert Hex().after(*alternate(across, idle[:6])).result is None
    assert Hex().after(*alternate(idle, down)).result is None


@pytest.mark.parametrize(("files", "wins"), [("gfedcba", True), ("abcdefg", False)])
def test_only_the_short_diagonal_is_a_chain(files, wins):
    diagonal = [f"{file}{rank}" for rank, file in enumerate(files, 1)]
    position = Hex().after(*alternate(diagonal, ["b1", "c1", "d1", "e1", "f1", "c2"]))
    assert (position.result is not None) == wins


def test_the_rulebook_names_the_cells_that_touch():
    sentence = re.search(r"So b2 touches ([^.]+)\.", GAME.rulebook(GAME.options()))[1]
    named = re.findall(r"[a-g]\d", sentence)
    assert sum(1 << CELLS[cell] for cell in named) == around(1 << CELLS["b2"])


def test_the_picture_puts_a_stone_in_its_rank_and_beside_its_neighbours():
    lines = Hex().after("b2", "c1").text().splitlines()
    assert lines[1].split() == ["1", *"..O....", "1"]
    assert lines[2].split() == ["2", *".X.....", "2"]
    assert lines[1].index("O") == lines[2].index("X") + 1


def test_a_half_turn_is_the_only_symmetry():
    def shape(move):
        return Hex().after(move).canonical()

    assert [move for move in CELLS if shape(move) == shape("b1")] == ["b1", "f7"]
