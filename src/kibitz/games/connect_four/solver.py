"""Solves Connect Four positions exactly, by narrowing the score with null-window searches.

Scores are for the player to move, and follow Pascal Pons's convention. A draw is 0. A win is 22
minus the number of discs that the winner has played by the end, and a loss is the negative of that.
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
"""The column numbers from the edges to the centre, one in each hexadecimal digit, starting with the
lowest digit.
"""
_KEY_BITS, _TABLE_BITS = COLUMNS * STRIDE, 22
_SPREAD = 0x13C6EF372FE95
_NO_BOUND = 32

MEMORY = np.dtype(
    [
        # Each entry of the transposition table is a single word, and holds bounds that are true
        # whichever search wrote them. So threads can share the table without a lock, and its
        # contents affect only the time taken.
        ("table", np.int64, 1 << _TABLE_BITS),
        # "booked" is the number of entries filled in the arrays "codes" and "scores", which hold
        # the opening book.
        ("booked", np.int64),
        ("codes", np.int32, BOOK_SIZE),
        ("scores", np.int8, BOOK_SIZE),
    ],
    align=True,
)


@kernel
def solve(memories: Any, mine: int, theirs: int) -> int:
    """The exact score of a position in which nobody has four in a line yet.

    `memories` is an array with one `MEMORY` record, which holds the transposition table and the
    opening book.
    """
    left = CELLS - popcount(mine | theirs)
    if playable(mine, theirs) & threats(mine, theirs):
        return left + 1 >> 1
    low, high = -(left >> 1), left + 1 >> 1
    while low < high:
        # The guess is moved away from 0, because a search for a quick win or loss is shallow and is
        # often enough to find the score.
        guess = low + high >> 1
        guess = min(guess, -(-low >> 1)) if guess <= 0 else max(guess, high >> 1)
        score = _search(memories[0], mine, theirs, guess)
        low, high = (low, score) if score <= guess else (score, high)
    return low


@lean
def _search(memory: Any, mine: int, theirs: int, alpha: int) -> int:
    """Tests whether the position's score is above `alpha`.

    If it is, the result is a lower bound above `alpha`. Otherwise the result is an upper bound at
    or below `alpha`. The caller must make sure that the mover has no move that wins at once.
    """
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

    # `ranked` packs one byte for each move. The high bits rank the move by the threats that it
    # leaves, and the low three bits give its column's place in _CENTRE_LAST.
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
    """An upper bound on the mover's score, supposing that the opponent always answers in the same
    column.

    This follows Victor Allis's rules of zugzwang. The opponent's answers take the even rows, except
    that X takes the odd rows in a column where it has a threat on an odd row. The playable cells
    that are left over are paired with each other.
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
    """A key that is unique to the position.

    Its top bits choose a slot in the table and the entry stores the other bits, so two positions
    are never confused.
    """
    return (mine + (mine | theirs)) * _SPREAD << 64 - _KEY_BITS


@lean
def _slot(key: int) -> Any:
    return np.uint64(shift_down(key, 64 - _TABLE_BITS + 1) << 1)


@lean
def _recall(memory: Any, key: int) -> int:
    """The table's entry for `key`.

    If there is none it returns 0, which decodes as no known bounds.
    """
    first: int = memory.table[_slot(key)]
    second: int = memory.table[_slot(key) + np.uint64(1)]
    return first * ((first ^ key << 16) >> 24 == 0) or second * ((second ^ key << 16) >> 24 == 0)


@lean
def _keep(memory: Any, key: int, known: int) -> None:
    """Stores an entry in the table.

    Slots come in pairs, and the first of a pair is kept for the position with more empty cells,
    which costs more to search again.
    """
    slot = _slot(key)
    memory.table[slot + np.uint64(memory.table[slot] >> 16 & 255 > known >> 16)] = key << 16 | known


@lean
def _code(x: int, o: int, mirrored: int) -> int:
    """Encodes a position as the opening book does.

    It goes up each column in turn, writing the bits 10 for an X disc and 11 for an O disc, and then
    0 to end the column.
    """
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
