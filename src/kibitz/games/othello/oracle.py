"""Grades Othello moves.

Grades are exact in the endgame, and earlier wherever the search proves a result. Other moves get
the search's estimate.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np

from kibitz.core import Grade
from kibitz.games.othello import engine, solver
from kibitz.games.othello.position import Othello
from kibitz.kit.board import PROVED, Level
from kibitz.kit.board.grades import solved
from kibitz.kit.board.squares import area
from kibitz.kit.search.alphabeta import best_move
from kibitz.kit.search.bits import signed

EXACT_FROM = {6: 20, 8: 18}
"""For each board size, the most empty squares with which a position is solved exactly."""
_LEVELS = {6: Level(depth=10, nodes=400_000), 8: Level(depth=8, nodes=300_000)}


def analyze(position: Othello) -> Mapping[str, Grade | float]:
    size = position.size
    if size * size - (position.discs[0] | position.discs[1]).bit_count() <= EXACT_FROM[size]:
        return {
            move: solved(margin, _distance(position.after(move), margin), margin)
            for move, margin in margins(position).items()
        }

    def assess(number: int, move: str) -> Grade | float:
        search = partial(engine.search, size)
        _, score = best_move(search, engine.encode(position), {number: move}, _LEVELS[size], 0)
        after = position.after(move)
        if abs(score) < PROVED and after.result is None:
            return score
        return solved(score, _distance(after, score))

    return {move: assess(number, move) for number, move in engine.numbered(position).items()}


def margins(position: Othello) -> dict[str, int]:
    """For each move, the mover's final lead in discs with perfect play.

    The search has no limit, so it is slow unless few squares are empty.
    """
    size, half = position.size, position.size // 2
    works = np.zeros(1, solver.WORK)
    works["board"] = signed(area(size))
    works["corners"] = signed((1 | 1 << size - 1) * (1 | 1 << 8 * (size - 1)))
    works["quarters"] = [signed(area(half) << half * step) for step in (0, 1, 8, 9)]
    found, guess = {}, 0
    for move in position.moves():
        guess = solver.solve(works, *engine.encode(position.after(move)), guess)
        found[move] = -guess
    return found


def _distance(after: Othello, lead: int) -> int | None:
    """How many plies the game lasts, counting the move that led to `after`, or None if unknown.

    Passes and early endings make the length hard to know, so it is given only when this move ends
    the game, or the opponent's reply can win it.
    """
    if after.result is not None:
        return 1
    ends = (after.after(reply).result for reply in after.moves())
    return 2 if lead < 0 and any(end and end.winner == after.mover for end in ends) else None
