from pathlib import Path

import numpy as np
from numba import njit

from support.alphabeta_suite import AlphaBetaSuite
from support.board_suite import random_game

from kibitz.games import find
from kibitz.games.dots_and_boxes import engine
from kibitz.games.dots_and_boxes.position import ALL_LINES, LINES
from kibitz.kit.board import Level

GAME = find("dots_and_boxes_3x3")
CORNERS = (("H1,1", "V1,1"), ("H1,3", "V1,4"), ("H4,1", "V3,1"), ("H4,3", "V3,4"))


@njit
def every_move(rules, mine, theirs):
    return np.array([line for line in range(32) if (ALL_LINES & ~mine) >> line & 1])


class TestDotsAndBoxes(AlphaBetaSuite):
    game = GAME
    golden = Path(__file__).parent
    labels = 2 * 3 * 4
    spiel = "dots_and_boxes(num_rows=3,num_cols=3)"
    goal_words = ("marked X", "marked O")
    misreadings = ("1,1", "H1,4", "V4,1", "H1", "H0,0", "H1,11", "H11,1")
    rules = engine.Rules()
    legal = staticmethod(every_move)

    def spiel_label(self, state, action):
        kind, row, column = state.action_to_string(action)[3:-1].split(",")
        return f"{kind.upper()}{int(row) + 1},{int(column) + 1}"

    def spelled(self, move):
        kind, row, column = move[0], move[1], move[3]
        word = {"H": "horizontal", "V": "vertical"}[kind]
        return [f"{kind}({row},{column})", f"{kind} {row}, {column}", f"{word} line {row},{column}"]

    def same_position(self, compiled_position, position):
        """The kernel does not tell a corner box's two outer lines apart."""

        def shape(lines):
            drawn = {label for label, line in LINES.items() if lines >> line & 1}
            return drawn.difference(*CORNERS), [len(drawn.intersection(two)) for two in CORNERS]

        return shape(compiled_position[0]) == shape(position.lines)

    def final_score(self, position, plies):
        return 100 * (position.boxes[0].bit_count() - position.boxes[1].bit_count())

    def endgames(self):
        return [random_game(GAME, seed)[17] for seed in range(20)], 24


def test_closing_two_boxes_scores_both_and_earns_one_move():
    position = GAME.start.after("H1,1", "H1,2", "H2,1", "H2,2", "V1,1", "V1,3", "V1,2")
    assert position.text().endswith("Boxes: X 2, O 0.")
    assert position.mover == 0
    assert position.after("H4,3").mover == 1


def test_the_board_names_just_the_lines_that_can_be_drawn():
    for position in random_game(GAME, "text"):
        assert {label for label in LINES if label in position.text()} == set(position.moves())


def test_the_engine_declines_two_boxes_to_keep_control():
    # The top row is a chain of three, open and with one box taken. The rest is a chain of six.
    walls = [label for label in LINES if label.startswith("H") and label != "H3,3"]
    position = GAME.start.after(*walls, "V2,4", "V3,4", "V1,1", "V1,2")
    assert GAME.search(position, 12) == ("V1,4", 100 * (7 - 2))


def test_the_second_player_wins_six_to_three():
    assert GAME.think(GAME.start, Level(nodes=100_000_000), 0)[1] == -300
