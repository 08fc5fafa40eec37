"""Grades Gomoku moves.

A grade is exact where a series of threats wins against every defence, and other moves get the
engine's estimate.
"""

from collections.abc import Mapping

import numpy as np

from kibitz.core import Grade
from kibitz.games.gomoku.board import MARGIN, board_of
from kibitz.games.gomoku.position import POINTS, Gomoku
from kibitz.games.gomoku.search import ENTRY, WORK, deepen
from kibitz.kit.board import PROVED, WIN, Level
from kibitz.kit.board.grades import solved

_EVERY_MOVE = Level(depth=4, nodes=3_000)
_BEST_MOVES = Level(depth=10, nodes=15_000)
_BEST = 12
_SHORTEST = 6
"""Up to this many plies, a win that the search finds is sure to be the shortest.

The board keeps count of fives and open fours, so the search cannot miss a shorter win.
"""
_MOST = 2_000
"""Estimated scores are capped at this size.

A win that is likely but not proved would otherwise score far beyond any ordinary evaluation.
"""


def analyze(position: Gomoku) -> Mapping[str, Grade | float]:
    boards, works, table = board_of(position.stones), np.zeros(1, WORK), np.zeros(1 << 17, ENTRY)

    def assess(move: str, level: Level) -> Grade | float:
        if (result := position.after(move).result) is not None:
            return solved(result.winner is not None, 1)
        point, bias = np.array([MARGIN + POINTS[move]]), np.zeros(1, np.int64)
        score = deepen(boards, works, table, point, bias, position.mover, level.depth, level.nodes)
        if abs(score) <= PROVED:
            return max(-_MOST, min(score, _MOST))
        plies = WIN - abs(score)
        return solved(score, plies if plies <= _SHORTEST else None)

    found = {move: assess(move, _EVERY_MOVE) for move in position.moves()}
    scores = {move: score for move, score in found.items() if not isinstance(score, Grade)}
    # Estimates from different depths cannot be compared, so the deeper search's result is used only
    # when it proves a win or a loss.
    for move in sorted(scores, key=lambda move: -scores[move])[:_BEST]:
        if isinstance(grade := assess(move, _BEST_MOVES), Grade):
            found[move] = grade
    return found
