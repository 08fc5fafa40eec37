"""Connect Four's rules and evaluation for the alpha-beta search.

A move is represented by the bit number of the cell that it fills.
"""

from typing import NamedTuple

from kibitz.games.connect_four import book
from kibitz.games.connect_four.position import COLUMNS, LABELS, ROWS, STRIDE, ConnectFour
from kibitz.kit.board import WIN, Level
from kibitz.kit.search.alphabeta import best_move, deepen
from kibitz.kit.search.bits import lowest, popcount
from kibitz.kit.search.jit import kernel, lean
from kibitz.kit.search.rules import FORCED, MOVE_BITS, OPEN, Words, compiled_rules, weigh

_BOTTOM = sum(1 << column * STRIDE for column in range(COLUMNS))
_BOARD = _BOTTOM * 0b111111
_ODD_ROWS = _BOTTOM * 0b010101
_EVEN_ROWS = _BOTTOM * 0b101010
_MIDDLE = 0b111111 << 3 * STRIDE
_STEPS = (STRIDE - 1, STRIDE, STRIDE + 1, 1)
_CENTRALITY = tuple(3 - abs(column - 3) for column in range(COLUMNS))

WEIGHTS = (
    2230, -4144, 4282, -8641, 121, -210, 5579, -891, 939, -688, 500, -416, 627, 357, -129, -3564,
    -1593, -11645,
)  # fmt: skip
"""The weight of each value that `features` returns. tools/tune.py fits them to self-play games."""


@lean
def playable(mine: int, theirs: int) -> int:
    return (mine | theirs) + _BOTTOM & _BOARD


@lean
def threats(discs: int, others: int) -> int:
    """The empty cells that would give `discs` four in a line."""
    cells = discs << 1 & discs << 2 & discs << 3
    for step in (STRIDE - 1, STRIDE, STRIDE + 1):
        before, after = discs << step, discs >> step
        cells |= before & discs << 2 * step & (discs << 3 * step | after)
        cells |= after & discs >> 2 * step & (discs >> 3 * step | before)
    return cells & _BOARD & ~(discs | others)


@lean
def safe_moves(mine: int, theirs: int) -> int:
    """The moves after which the opponent cannot win at once."""
    moves, dangers = playable(mine, theirs), threats(theirs, mine)
    blocks = moves & dangers
    if blocks:
        moves = 0 if blocks & blocks - 1 else blocks
    return moves & ~(dangers >> 1)


@lean
def _fours(discs: int) -> int:
    found = 0
    for step in _STEPS:
        pairs = discs & discs >> step
        found |= pairs & pairs >> 2 * step
    return found


@lean
def _lines(discs: int, others: int) -> tuple[int, int]:
    """Counts the horizontal and diagonal lines of four that hold none of `others`.

    Returns how many of them hold at least two of `discs`, and how many hold at least one.
    """
    free, twos, ones = _BOARD & ~others, 0, 0
    for step in (STRIDE - 1, STRIDE, STRIDE + 1):
        pairs = free & free >> step
        lines = pairs & pairs >> 2 * step
        either, both = discs | discs >> step, discs & discs >> step
        twos += popcount(lines & (both | both >> 2 * step | either & either >> 2 * step))
        ones += popcount(lines & (either | either >> 2 * step))
    return twos, ones


@lean
def _above(cells: int) -> int:
    cells = cells << 1 & _BOARD
    for _ in range(ROWS - 2):
        cells |= cells << 1 & _BOARD
    return cells


@lean
def features(mine: int, theirs: int) -> tuple[int, ...]:
    """The features that the evaluation weighs. Most are counted for X or for O, and are negated
    when O is to move.

    A threat is an empty cell that would complete four. As the board fills, O can take the even rows
    by always answering in the same column, which leaves X the odd rows. So the value of a threat
    depends on its row, and on whether the opponent has a threat below it.
    """
    side = 1 - 2 * (popcount(mine | theirs) & 1)
    x, o = (mine, theirs) if side > 0 else (theirs, mine)
    x_threats, o_threats = threats(x, o), threats(o, x)
    x_odd = x_threats & _ODD_ROWS & ~_above(o_threats & _EVEN_ROWS)
    o_even = o_threats & _EVEN_ROWS & ~_above(x_threats & _ODD_ROWS)
    o_odd = o_threats & _ODD_ROWS & ~_above(x_threats & _EVEN_ROWS)
    x_twos, x_ones = _lines(x, o)
    o_twos, o_ones = _lines(o, x)
    empty = _BOARD & ~(x | o)
    x_share = x | empty & (_ODD_ROWS | playable(x, o))
    return (
        1,
        side,
        side * (x_odd != 0),
        side * (o_even != 0 and x_odd == 0),
        side * popcount(x_threats),
        side * popcount(o_threats),
        side * popcount(x_odd),
        side * popcount(o_odd),
        side * x_twos,
        side * o_twos,
        side * x_ones,
        side * o_ones,
        popcount(mine & _MIDDLE) - popcount(theirs & _MIDDLE),
        side * popcount(_fours(x_share)),
        side * popcount(_fours(_BOARD & ~x_share)),
        side * (_fours(x_share) == 0),
        side * ((x_threats & x_threats >> 1 != 0) - (o_threats & o_threats >> 1 != 0)),
        side * (popcount(o_odd) > 1),
    )


@compiled_rules
class Rules(NamedTuple):
    cells: int = COLUMNS * ROWS

    def outcome(self, mine: int, theirs: int) -> int:
        if _fours(theirs):
            return -WIN
        moves = playable(mine, theirs)
        if moves == 0:
            return 0
        if moves & threats(mine, theirs):
            return WIN - 1
        safe = safe_moves(mine, theirs)
        if safe == 0:
            return 2 - WIN
        return OPEN if safe & safe - 1 else FORCED

    def room(self, mine: int, theirs: int) -> int:
        return self.cells - popcount(mine | theirs)

    def evaluate(self, mine: int, theirs: int) -> int:
        return weigh(features(mine, theirs), WEIGHTS)

    def expand(self, mine: int, theirs: int, moves: Words, at: int) -> int:
        cells = safe_moves(mine, theirs)
        while cells:
            cell = lowest(cells)
            made = popcount(threats(mine | 1 << cell, theirs))
            moves[at] = (20 * made + 4 * _CENTRALITY[cell // STRIDE]) << MOVE_BITS | cell
            cells &= cells - 1
            at += 1
        return at

    def play(self, mine: int, theirs: int, move: int) -> tuple[int, int, int]:
        return theirs, mine | 1 << move, 0


@kernel
def search(mine: int, theirs: int, depth: int, memory: Words) -> tuple[int, int]:
    return deepen(Rules(COLUMNS * ROWS), mine, theirs, depth, memory)


def encode(position: ConnectFour) -> tuple[int, int]:
    return position.discs[position.mover], position.discs[1 - position.mover]


def numbered(position: ConnectFour) -> dict[int, str]:
    columns = sorted(map(LABELS.index, position.moves()), key=lambda column: abs(column - 3))
    return {column * STRIDE + position.height(column): LABELS[column] for column in columns}


def think(position: ConnectFour, level: Level, seed: int) -> tuple[str, int]:
    """Chooses a move, and returns it with its score.

    A level with no depth limit considers only the moves that the opening book rates best.
    """
    allowed = book.best_moves(position) if level.depth >= COLUMNS * ROWS else LABELS
    moves = {cell: label for cell, label in numbered(position).items() if label in allowed}
    return best_move(search, encode(position), moves, level, seed)
