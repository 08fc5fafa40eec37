"""Grades for Gomoku: exact where threats force a win, against every defence."""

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
"""The board counts fives and open fours, so search cannot miss a win shorter than this."""
_MOST = 2_000
"""A win that is likely but not proved scores far beyond any evaluation, and is cut to this."""


def analyze(position: Gomoku) -> Mapping[str, Grade | float]:
    boards, works, table = board_of(position.stones), np.zeros(1, WORK), np.zeros(1 << 17, ENTRY)

    def judge(move: str, level: Level) -> Grade | float:
        if (result := position.after(move).result) is not None:
            return solved(result.winner is not None, 1)
        point, bias = np.array([MARGIN + POINTS[move]]), np.zeros(1, np.int64)
        score = deepen(boards, works, table, point, bias, position.mover, level.depth, level.nodes)
        if abs(score) <= PROVED:
            return max(-_MOST, min(score, _MOST))
        plies = WIN - abs(score)
        return solved(score, plies if plies <= _SHORTEST else None)

    found = {move: judge(move, _EVERY_MOVE) for move in position.moves()}
    scores = {move: score for move, score in found.items() if not isinstance(score, Grade)}
    # Scores from different depths do not compare, so the deeper search adds only its proofs.
    for move in sorted(scores, key=lambda move: -scores[move])[:_BEST]:
        if isinstance(grade := judge(move, _BEST_MOVES), Grade):
            found[move] = grade
    return found
