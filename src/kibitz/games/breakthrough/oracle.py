"""Grades Breakthrough moves.

A grade is exact where the search proves a win or a loss, and other moves get the search's estimate.
"""

from collections.abc import Mapping

from kibitz.core import Grade
from kibitz.games.breakthrough.engine import encode, numbered, search
from kibitz.games.breakthrough.position import Breakthrough
from kibitz.kit.board import PROVED, WIN, Level
from kibitz.kit.board.grades import solved
from kibitz.kit.search.alphabeta import best_move

_SHALLOW = Level(depth=5, nodes=100_000_000)
"""This search has enough nodes always to reach its depth, so it finds every win within that depth.

If it finds no win and a deeper search finds one that is a single move longer, that win must be the
shortest.
"""
_DEEP = Level(depth=10, nodes=300_000)


def analyze(position: Breakthrough) -> Mapping[str, Grade | float]:
    def assess(number: int, move: str) -> Grade | float:
        for level in (_SHALLOW, _DEEP):
            _, score = best_move(search, encode(position), {number: move}, level, 0)
            if abs(score) > PROVED:
                plies = WIN - abs(score)
                return solved(score, plies if plies <= _SHALLOW.depth + 1 else None)
        return score

    return {move: assess(number, move) for number, move in numbered(position).items()}
