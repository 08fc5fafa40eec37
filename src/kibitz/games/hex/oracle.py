"""Grades for Hex: exact where the solver finds a proof, and elsewhere by how near it came."""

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
"""Shared by the moves that the position's own search leaves open."""
_TURNS = 5
_PLAYOUTS = Level(nodes=2_000)
"""A tree search proves some results that the solver's order of moves puts off."""
_QUICK_STONES = 3


def analyze(position: Hex) -> Mapping[str, Grade | float]:
    works, nodes = np.zeros(1, solver.WORK), np.zeros(solver.CAPACITY, solver.NODE)

    def solve(position: Hex, steps: int) -> int:
        return solver.solve(works, nodes, *_sides(position), steps)

    lost = solve(position, _POSITION_STEPS) == solver.LOST
    after = {move: position.after(move) for move in position.moves()}
    results = dict.fromkeys(after, solver.LOST if lost else solver.UNKNOWN)
    # In turns, because a proof about one move often settles others.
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
