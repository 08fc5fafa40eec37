"""The Gomoku engine.

It chooses only among `position.moves()`, so it also works for a variant of the game that forbids
some moves.
"""

import numpy as np

from kibitz.games.gomoku.board import MARGIN, board_of
from kibitz.games.gomoku.position import POINTS, SIZE, STRIDE, Gomoku
from kibitz.games.gomoku.search import ENTRY, UNPROVED, WORK, deepen
from kibitz.games.gomoku.shapes import FIVE, QUIET, THREATS, UNSTOPPABLE, VALUES
from kibitz.kit.board import PROVED, WIN, Level

_LABELS = {MARGIN + point: label for label, point in POINTS.items()}
_ROOT_WIDTH = 32
_MAX_DEPTH = 40
_GLANCE = 4
"""The search depth when the mover must block a five.

The move is forced, so the search is needed only to give it a score.
"""
_MAX_TABLE_BITS = 18


def think(position: Gomoku, level: Level, seed: int) -> tuple[str, int]:
    seat, boards = position.mover, board_of(position.stones)
    points = MARGIN + np.array([POINTS[move] for move in position.moves()])
    stars = boards[0]["stars"][points]
    threats = THREATS[stars]
    if (fives := points[threats[:, seat] == FIVE]).size:
        return _LABELS[fives[0]], WIN - 1

    # The raw output of the bit generator is used because it is the same in every version of NumPy,
    # which is not true of NumPy's distributions.
    draws = (np.random.PCG64(seed).random_raw(len(points)) >> np.uint64(1)).astype(np.int64)
    biases = draws % (2 * level.noise + 1) - level.noise
    y, x = np.divmod(points - MARGIN, STRIDE)
    off_centre = np.maximum(abs(x - SIZE // 2), abs(y - SIZE // 2))
    promise = VALUES[stars].sum(axis=1) + biases
    order = np.lexsort((draws, off_centre, -promise, -threats.max(axis=1)))
    forcing = np.count_nonzero(threats.max(axis=1) != QUIET)
    blocking = threats[:, 1 - seat].max() == FIVE
    order = order[: 1 if blocking else max(_ROOT_WIDTH, int(forcing))]

    moves, depth = points[order], min(level.depth, _GLANCE if blocking else _MAX_DEPTH)
    table = np.zeros(1 << min(level.nodes.bit_length(), 3 * depth, _MAX_TABLE_BITS), ENTRY)
    score = deepen(boards, np.zeros(1, WORK), table, moves, biases[order], seat, depth, level.nodes)
    if score < -PROVED and not boards[0]["count"][1 - seat, UNSTOPPABLE:].any():
        score += UNPROVED
    return _LABELS[moves[0]], score
