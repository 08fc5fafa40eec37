"""Searches for wins in which each of the winner's moves makes a four, so every reply is forced."""

from typing import Any

import numpy as np

from kibitz.games.gomoku import shapes
from kibitz.games.gomoku.board import MARGIN, int64, next_threat, toggle
from kibitz.games.gomoku.position import STEPS
from kibitz.games.gomoku.shapes import LEADS_ON, REACH, THREATS
from kibitz.kit.search.jit import lean

_IN_LINE = np.zeros(MARGIN + 1, np.bool_)
_IN_LINE[np.outer(STEPS, range(1, REACH + 1))] = True


@lean
def five_point(board: Any, seat: int) -> int:
    """A point on which `seat` would make five, or 0."""
    return next_threat(board, seat, int64(shapes.FIVE), int64(0))


@lean
def win_by_fours(board: Any, work: Any, seat: int, last: int, plies: int) -> int:
    """Looks for a win by a series of fours for `seat`, which is to move.

    Returns the length of the win, which is at most `plies`, or 0 if none was found. `seat` must not
    already have a move that makes five. If the opponent has one, `seat` has to block it. After the
    first four, only points in line with the previous four, `last`, are tried.
    """
    fives = board.count[1 - seat, shapes.FIVE]
    if fives > 1 or plies < 3:
        return 0
    if fives:
        point = five_point(board, 1 - seat)
        threat = THREATS[board.stars[point, seat]]
        if threat != shapes.FOUR:
            return 3 if threat == shapes.UNSTOPPABLE else 0
    elif board.count[seat, shapes.UNSTOPPABLE]:
        return 3
    else:
        point = next_threat(board, seat, int64(shapes.FOUR), int64(0))
    while point and plies >= 5 and work.nodes > 0:
        away = abs(point - last)
        related = not last or (away <= MARGIN and _IN_LINE[away])
        if fives or (related and LEADS_ON[board.stars[point, seat]]):
            work.nodes -= 2
            toggle(board, point, seat)
            block = five_point(board, seat)
            toggle(board, block, 1 - seat)
            rest = win_by_fours(board, work, seat, point, plies - 2)
            toggle(board, block, 1 - seat)
            toggle(board, point, seat)
            if rest:
                return rest + 2
        point = 0 if fives else next_threat(board, seat, int64(shapes.FOUR), point + 1)
    return 0
