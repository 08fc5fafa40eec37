"""Grades Hex moves.

A grade is exact where a win or a loss can be proved. Other moves are scored by whether the solver
came nearer to proving a win or a loss.
"""

from collections.abc import Mapping

import numpy as np

from kibitz.core import Grade
from kibitz.games.hex import solver
from kibitz.games.hex.engine import think
from kibitz.games.hex.paths import quickest_win
from kibitz.games.hex.position import Hex
from kibitz.kit.board import PROVED, Level
from kibitz.kit.board.grades import solved

_POSITION_STEPS = 22_000
_MOVE_STEPS = 5_000
"""The budget of solver steps, each of which adds one node to the search.

It is shared among the moves whose results are still unknown after the position itself has been
searched.
"""
_TURNS = 5
_PLAYOUTS = Level(nodes=2_000)
"""The budget for a tree search of each move that the solver could not decide.

It proves some results that the solver misses because of the order in which the solver tries moves.
"""
_QUICK_STONES = 3


def analyze(position: Hex) -> Mapping[str, Grade | float]:
    works, nodes = np.zeros(1, solver.WORK), np.zeros(solver.CAPACITY, solver.NODE)

    def solve(position: Hex, steps: int) -> int:
        return solver.solve(works, nodes, *_sides(position), steps)

    lost = solve(position, _POSITION_STEPS) == solver.LOST
    after = {move: position.after(move) for move in position.moves()}
    results = dict.fromkeys(after, solver.LOST if lost else solver.UNKNOWN)
    # The moves take turns at the solver, because a proof about one move often decides others too.
    for _ in range(_TURNS):
        unknown = [move for move, result in results.items() if result == solver.UNKNOWN]
        for move in unknown:
            results[move] = -solve(after[move], _MOVE_STEPS // (_TURNS * len(unknown)))
    return {
        move: _proved(after[move], result) or -100 * solver.odds(works, nodes, *_sides(after[move]))
        for move, result in results.items()
    }


def _proved(after: Hex, result: int) -> Grade | None:
    if after.result is not None:
        return solved(solver.WON, 1)
    if result == solver.WON:
        return solved(result)
    if plies := quickest_win(*_sides(after), _QUICK_STONES)[1]:
        return solved(solver.LOST, 1 + plies)
    if result == solver.LOST:
        return solved(result)
    score = -think(after, _PLAYOUTS, 0)[1]
    return solved(score) if abs(score) > PROVED else None


def _sides(position: Hex) -> tuple[int, int, int]:
    return position.stones[position.mover], position.stones[1 - position.mover], position.mover
