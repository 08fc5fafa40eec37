"""Grades for Othello: exact in the endgame, and before it where alpha-beta meets the end."""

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
"""Empty squares, by the board's size."""
_LEVELS = {6: Level(depth=10, nodes=400_000), 8: Level(depth=8, nodes=300_000)}


def analyze(position: Othello) -> Mapping[str, Grade | float]:
    size = position.size
    if size * size - (position.discs[0] | position.discs[1]).bit_count() <= EXACT_FROM[size]:
        return {
            move: solved(margin, _distance(position.after(move), margin), margin)
            for move, margin in margins(position).items()
        }

    def judge(number: int, move: str) -> Grade | float:
        search = partial(engine.search, size)
        _, score = best_move(search, engine.encode(position), {number: move}, _LEVELS[size], 0)
        after = position.after(move)
        if abs(score) < PROVED and after.result is None:
            return score
        return solved(score, _distance(after, score))

    return {move: judge(number, move) for number, move in engine.numbered(position).items()}


def margins(position: Othello) -> dict[str, int]:
    """Each move's final lead with perfect play, however long that takes to find."""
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
    """Passes and wipe-outs hide how long a game will last, unless it ends at once."""
    if after.result is not None:
        return 1
    ends = (after.after(reply).result for reply in after.moves())
    return 2 if lead < 0 and any(end and end.winner == after.mover for end in ends) else None
