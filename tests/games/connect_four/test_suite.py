from pathlib import Path

import numpy as np
from numba import njit

from support.alphabeta_suite import AlphaBetaSuite
from support.board_suite import random_game

from kibitz.core import Chance
from kibitz.games import find
from kibitz.games.connect_four import engine
from kibitz.kit.board import WIN, Level
from kibitz.kit.search.bits import lowest
from kibitz.kit.search.rules import outcome

GAME = find("connect_four")


def after(columns):
    return GAME.start.after(*(f"C{column}" for column in columns))


@njit
def every_move(rules, mine, theirs):
    cells = 0 if outcome(rules, mine, theirs) == -WIN else engine.playable(mine, theirs)
    moves, count = np.zeros(7, np.int64), 0
    while cells:
        moves[count] = lowest(cells)
        cells &= cells - 1
        count += 1
    return moves[:count]


class TestConnectFour(AlphaBetaSuite):
    game = GAME
    golden = Path(__file__).parent
    variants = ({}, {"opening": ["C4", "C3"], "talk": True})
    labels = 7
    spiel = "connect_four"
    goal_words = ("four X discs", "four O discs")
    misreadings = ("C10", "C0", "8", "44", "D4", "row 4")
    rules = engine.Rules()
    legal = staticmethod(every_move)

    def spiel_label(self, state, action):
        return f"C{action + 1}"

    def spelled(self, move):
        return [move[1], f"column {move[1]}", f"Column {move}", f"drop in column {move[1]}"]

    def final_score(self, position, plies):
        return (2 * position.result.scores[0] - 1) * (WIN - plies)

    def endgames(self):
        games = (random_game(GAME, seed) for seed in range(300))
        return [positions[33] for positions in games if len(positions) > 34], 42


def test_the_faster_win_is_preferred():
    # X has C2, C3 and C4 with both ends open, so it would win even after a waste of time.
    position = after("223344")
    for seed in range(20):
        move, score = GAME.think(position, Level(depth=8), seed)
        assert move in {"C1", "C5"}
        assert score == WIN - 1


def test_a_threat_is_blocked_at_any_depth():
    assert {GAME.search(after("17171"), depth)[0] for depth in (1, 2, 6)} == {"C1"}


def test_scores_equal_those_of_an_outside_solver(reference):
    for file in ("Test_L3_R1", "Test_L2_R1"):
        lines = (reference / "connect4" / file).read_text().splitlines()
        for line in Chance(file, "sample").shuffled(lines)[:50]:
            columns, known = line.split()
            # The file gives 22 less the winner's discs at the end.
            discs, ours = 22 - abs(int(known)), int(known) > 0
            plies = 2 * discs - (ours == (len(columns) % 2 == 0)) - len(columns)
            expected = 0 if known == "0" else (WIN - plies) * (1 if ours else -1)
            assert GAME.think(after(columns), Level(nodes=20_000_000), 0)[1] == expected, line
