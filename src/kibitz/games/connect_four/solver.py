"""Solves Connect Four: searches with a window of no width close in on the score.

A score is the mover's, as Pascal Pons counts it: 0 for a draw, else 22 less the winner's discs at
the end, negative for a loss.
"""

from typing import Any

import numpy as np

from kibitz.games.connect_four.engine import playable, safe_moves, threats
from kibitz.games.connect_four.position import COLUMNS, ROWS, STRIDE
from kibitz.kit.search.bits import lowest, popcount, shift_down
from kibitz.kit.search.jit import kernel, lean

CELLS = COLUMNS * ROWS
BOOK_PLIES = 12
BOOK_SIZE = 4_200_899

_COLUMN = (1 << ROWS) - 1
_BOTTOM = sum(1 << column * STRIDE for column in range(COLUMNS))
_BOARD = _BOTTOM * _COLUMN
_ODD_ROWS, _EVEN_ROWS = _BOTTOM * 0b010101, _BOTTOM * 0b101010
_CENTRE_LAST = 0x3425160
"""The columns, a hexadecimal digit each, from the right."""
_KEY_BITS, _TABLE_BITS = COLUMNS * STRIDE, 22
_SPREAD = 0x13C6EF372FE95
_NO_BOUND = 32

MEMORY = np.dtype(
    [
        # Each entry is one word, and true of its position whatever search wrote it. So threads
        # can share the table without a lock, and what it holds changes only the time taken.
        ("table", np.int64, 1 << _TABLE_BITS),
        ("booked", np.int64),  # how many of the next two are filled
        ("codes", np.int32, BOOK_SIZE),
        ("scores", np.int8, BOOK_SIZE),
    ],
    align=True,
)


@kernel
def solve(memories: Any, mine: int, theirs: int) -> int:
    """The score of a position in which nobody has four. `memories` is an array of one `MEMORY`."""
    left = CELLS - popcount(mine | theirs)
    if playable(mine, theirs) & threats(mine, theirs):
        return left + 1 >> 1
    low, high = -(left >> 1), left + 1 >> 1
    while low < high:
        # Far from 0 a search is shallow, and often settles the matter.
        guess = low + high >> 1
        guess = min(guess, -(-low >> 1)) if guess <= 0 else max(guess, high >> 1)
        score = _search(memories[0], mine, theirs, guess)
        low, high = (low, score) if score <= guess else (score, high)
    return low


@lean
def _search(memory: Any, mine: int, theirs: int, alpha: int) -> int:
    """A lower bound above `alpha`, or else an upper bound. The mover cannot win at once."""
    left, moves = CELLS - popcount(mine | theirs), safe_moves(mine, theirs)
    if moves == 0:
        return -(left >> 1)
    if left <= 2:
        return 0
    low, high = 1 - (left >> 1), left - 1 >> 1
    if low > alpha:
        return low
    if high <= alpha:
        return high
    if left == CELLS - BOOK_PLIES and memory.booked:
        for mirrored in range(2):
            place = _place(memory, _code(mine, theirs, mirrored))
            if place >= 0:
                return int(memory.scores[place])
    if moves & moves - 1 == 0:
        return -_search(memory, theirs, mine | moves, -alpha - 1)
    high = min(high, _ceiling(mine, theirs))
    if high <= alpha:
        return high

    key = _key(mine, theirs)
    entry = _recall(memory, key)
    low, high = max(low, (entry & 255) - _NO_BOUND), min(high, _NO_BOUND - (entry >> 8 & 255))
    if low > alpha:
        return low
    if high <= alpha:
        return high

    # A byte for each move: its promise, and then its column's turn in _CENTRE_LAST.
    ranked, best = 0, -CELLS
    dangers = threats(theirs, mine)
    for turn in range(COLUMNS):
        move = moves & _COLUMN << STRIDE * (_CENTRE_LAST >> 4 * turn & 7)
        if move:
            best = max(best, (_recall(memory, _key(theirs, mine | move)) >> 8 & 255) - _NO_BOUND)
            made = threats(mine | move, theirs) & ~(dangers << 1)
            ranked = ranked << 8 | (1 + min(popcount(made), 30)) << 3 | turn
    if best <= alpha:
        best = -CELLS
    while ranked and best <= alpha:
        top, rest = ranked & 255, ranked >> 8
        ranked = 0
        while rest:
            ranked = ranked << 8 | min(top, rest & 255)
            top, rest = max(top, rest & 255), rest >> 8
        move = moves & _COLUMN << STRIDE * (_CENTRE_LAST >> 4 * (top & 7) & 7)
        best = max(best, -_search(memory, theirs, mine | move, -alpha - 1))

    low, high = (best, high) if best > alpha else (low, best)
    _keep(memory, key, left << 16 | _NO_BOUND - high << 8 | low + _NO_BOUND)
    return best


@lean
def _ceiling(mine: int, theirs: int) -> int:
    """The most that the mover can score if the opponent just answers in the same column.

    These are Victor Allis's rules of zugzwang. The answers take the even rows, save that X takes
    the odd ones in the column of an odd threat. Playable cells left over pair up with each other.
    """
    empty, ready = _BOARD & ~(mine | theirs), playable(mine, theirs)
    x_moves = popcount(empty) & 1 == 0
    share = mine | ready | empty & _ODD_ROWS
    waiting = threats(theirs, mine) & ~ready & (_EVEN_ROWS if x_moves else _ODD_ROWS)
    ceiling = CELLS
    while waiting:
        cell = lowest(waiting)
        waiting &= waiting - 1
        column = _COLUMN << cell - cell % STRIDE
        above = column & -(2 << cell)
        reached = share if x_moves else (share ^ column & empty) | ready
        if not _fours(reached & ~above):
            ceiling = min(ceiling, -1 - (popcount(above) >> 1))
    if x_moves and ceiling > 0 and not _fours(share):
        return -1 if _fours(_BOARD & ~share) else 0
    return ceiling


@lean
def _fours(discs: int) -> int:
    found = 0
    for step in (1, STRIDE - 1, STRIDE, STRIDE + 1):
        pairs = discs & discs >> step
        found |= pairs & pairs >> 2 * step
    return found


@lean
def _key(mine: int, theirs: int) -> int:
    """One to one. The top bits choose a slot, and the entry holds the rest, so none collide."""
    return (mine + (mine | theirs)) * _SPREAD << 64 - _KEY_BITS


@lean
def _slot(key: int) -> Any:
    return np.uint64(shift_down(key, 64 - _TABLE_BITS + 1) << 1)


@lean
def _recall(memory: Any, key: int) -> int:
    """The position's entry, or 0, which reads as no bounds."""
    first: int = memory.table[_slot(key)]
    second: int = memory.table[_slot(key) + np.uint64(1)]
    return first * ((first ^ key << 16) >> 24 == 0) or second * ((second ^ key << 16) >> 24 == 0)


@lean
def _keep(memory: Any, key: int, known: int) -> None:
    """Slots come in pairs, and the first is kept for the emptier board."""
    slot = _slot(key)
    memory.table[slot + np.uint64(memory.table[slot] >> 16 & 255 > known >> 16)] = key << 16 | known


@lean
def _code(x: int, o: int, mirrored: int) -> int:
    """The book's name for a position: by columns, 10 for X, 11 for O and 0 for the top."""
    code = 0
    for column in range(COLUMNS):
        cell = STRIDE * (COLUMNS - 1 - column if mirrored else column)
        while (x | o) >> cell & 1:
            code = code << 2 | 2 | o >> cell & 1
            cell += 1
        code <<= 1
    return code << 33 >> 32


@lean
def _place(memory: Any, code: int) -> int:
    low, high = 0, memory.booked - 1
    while low < high:
        middle = low + high >> 1
        low, high = (middle + 1, high) if memory.codes[middle] < code else (low, middle)
    return low if memory.codes[low] == code else -1
