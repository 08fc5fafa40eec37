"""Solves Othello endgames exactly.

A score is the mover's final lead in discs, with any empty squares counted for the winner.
"""

from typing import Any

import numpy as np

from kibitz.games.othello.engine import flips, placements
from kibitz.kit.search.bits import lowest, mix, popcount
from kibitz.kit.search.jit import kernel, lean

_SQUARES = 64
_SORTED_FROM = 7
"""Moves are sorted, and results stored in the table, only with at least this many empty squares.

With fewer, that work costs more time than it saves.
"""
_TABLE_SIZE = 1 << 19

WORK = np.dtype(
    [
        ("board", np.int64),
        ("corners", np.int64),
        ("quarters", np.int64, 4),
        # The moves to try, with one row for each number of empty squares.
        ("moves", np.int64, (_SQUARES, _SQUARES)),
        # The transposition table. An entry holds each side's discs, and then one word with the
        # score's bounds and the best move.
        ("table", np.int64, (_TABLE_SIZE, 3)),
    ],
    align=True,
)


@kernel
def solve(works: Any, mine: int, theirs: int, guess: int) -> int:
    """Finds the position's exact score by a series of null-window searches that start from `guess`,
    which must be even.
    """
    low, high = -_SQUARES, _SQUARES
    while low < high:
        alpha = guess + 1 if guess == low else guess - 1
        guess = _search(works[0], mine, theirs, alpha)
        low, high = (guess, high) if guess > alpha else (low, guess)
    return low


@lean
def _search(work: Any, mine: int, theirs: int, alpha: int) -> int:
    """Tests whether the position's score is above `alpha`.

    Returns a lower bound above `alpha` if it is, and otherwise an upper bound below `alpha`. Scores
    are even and `alpha` is odd, so the two are never equal.
    """
    empty = work.board & ~(mine | theirs)
    left = popcount(empty)
    if left < _SORTED_FROM:
        return _finish(work, mine, theirs, alpha)
    squares = placements(mine, theirs, work.board)
    if squares == 0:
        if placements(theirs, mine, work.board):
            return -_search(work, theirs, mine, -alpha)
        return _final(mine, theirs, left)

    slot = mix(mine + mix(theirs)) & _TABLE_SIZE - 1
    low, high, hinted = -_SQUARES, _SQUARES, -1
    if work.table[slot, 0] == mine and work.table[slot, 1] == theirs:
        known = work.table[slot, 2]
        low, high, hinted = (known & 255) - _SQUARES, (known >> 8 & 255) - _SQUARES, known >> 16
    if low > alpha:
        return low
    if high < alpha:
        return high

    count, odd = 0, _odd(work, empty)
    while squares:
        placed = squares & -squares
        squares ^= placed
        flipped = flips(mine, theirs, placed)
        ours, others = mine | placed | flipped, theirs ^ flipped
        replies = placements(others, ours, work.board)
        # Moves that leave the opponent few replies are tried first, because such moves tend to be
        # good and are quick to search.
        cost = 4 * (popcount(replies) + popcount(replies & work.corners))
        cost -= 3 * (placed & work.corners != 0) + (placed & odd != 0)
        if left > _SORTED_FROM + 2:
            cost -= 2 * popcount(placements(ours, others, work.board))
        work.moves[left, count] = (cost - 1000 * (lowest(placed) == hinted)) << 6 | lowest(placed)
        count += 1

    best = -_SQUARES - 1
    for at in range(count):
        ranked = work.moves[left, at]
        for later in range(at + 1, count):
            other = work.moves[left, later]
            ranked, work.moves[left, later] = min(ranked, other), max(ranked, other)
        placed = 1 << (ranked & 63)
        flipped = flips(mine, theirs, placed)
        score = -_search(work, theirs ^ flipped, mine | placed | flipped, -alpha)
        if score > best:
            best, hinted = score, ranked & 63
        if best > alpha:
            break

    low, high = (best, high) if best > alpha else (low, best)
    work.table[slot, 0], work.table[slot, 1] = mine, theirs
    work.table[slot, 2] = hinted << 16 | high + _SQUARES << 8 | low + _SQUARES
    return best


@lean
def _finish(work: Any, mine: int, theirs: int, alpha: int) -> int:
    """Searches the last few empty squares, without a table or a full sort of the moves.

    Like `_search`, it returns a bound that shows whether the score is above or below `alpha`.
    """
    empty = work.board & ~(mine | theirs)
    if empty & empty - 1 == 0:
        return _last(mine, theirs, empty)
    squares = placements(mine, theirs, work.board)
    if squares == 0:
        if placements(theirs, mine, work.board):
            return -_finish(work, theirs, mine, -alpha)
        return _final(mine, theirs, popcount(empty))
    best, odd = -_SQUARES, _odd(work, empty)
    while squares and best < alpha:
        first = squares & odd or squares
        first = first & work.corners or first
        placed = first & -first
        squares ^= placed
        flipped = flips(mine, theirs, placed)
        best = max(best, -_finish(work, theirs ^ flipped, mine | placed | flipped, -alpha))
    return best


@lean
def _last(mine: int, theirs: int, empty: int) -> int:
    lead = popcount(mine) - popcount(theirs)
    flipped = flips(mine, theirs, empty)
    if flipped:
        return lead + 2 * popcount(flipped) + 1
    flipped = flips(theirs, mine, empty)
    return lead - 2 * popcount(flipped) - 1 if flipped else _final(mine, theirs, popcount(empty))


@lean
def _final(mine: int, theirs: int, left: int) -> int:
    lead = popcount(mine) - popcount(theirs)
    return lead + left * ((lead > 0) - (lead < 0))


@lean
def _odd(work: Any, empty: int) -> int:
    """The quarters of the board that have an odd number of empty squares, as a bit mask.

    The mover can expect to get the last move in such a quarter.
    """
    odd = 0
    for quarter in range(4):
        odd |= work.quarters[quarter] * (popcount(empty & work.quarters[quarter]) & 1)
    return odd
