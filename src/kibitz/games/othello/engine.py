"""Othello's rules and evaluation for the alpha-beta search.

A move is the bit number of a square, or 64 for a pass. A won game scores `PROVED`, plus `SOONER`
for each square left empty, plus the lead in discs. A lost game scores the negative of that.
"""

from functools import partial
from typing import NamedTuple

from kibitz.games.othello.position import PASS, Othello
from kibitz.kit.board import PROVED, Level
from kibitz.kit.board.squares import NUMBERS, area
from kibitz.kit.search.alphabeta import best_move, deepen
from kibitz.kit.search.bits import lowest, popcount, shift_down, signed
from kibitz.kit.search.jit import kernel, lean
from kibitz.kit.search.rules import FORCED, MOVE_BITS, OPEN, Words, compiled_rules, weigh

SOONER = 100
_PASS = 64
_SMALL = area(6)
_INNER_FILES = 0x7E7E7E7E7E7E7E7E
_FILE_A = 0x0101010101010101
_NOT_A, _NOT_H = ~_FILE_A, signed(area(8) & ~(_FILE_A << 7))

# The evaluation's weights for each board size. It blends the EARLY weights, for an empty board,
# with the LATE weights, for a full one. tools/tune.py fits them to self-play games.
EARLY_6 = (
    243, -4475, -977, 1952, -4276, 31768, -21102, -7083, -1741, -4006, 6086, -1116, 6722, -6515,
    960,
)  # fmt: skip
LATE_6 = (
    -1239, 3352, 3117, 984, 2871, -1544, 5817, 568, 1936, 1884, 6118, -4303, -1229, 733, -1428,
)  # fmt: skip
EARLY_8 = (
    345, -4122, 465, 314, -740, 32739, -16776, -6201, 1522, -1180, 17156, -7238, 2774, -2474, 345,
)  # fmt: skip
LATE_8 = (
    -3421, 4076, 743, 1732, 1785, -133, 228, 921, 962, 819, 4877, -3509, -596, 564, 136,
)  # fmt: skip


@lean
def _run_up(origins: int, discs: int, step: int) -> int:
    """The unbroken runs of up to six `discs` that start next to a square in `origins`.

    The runs go in the direction of a left shift by `step` bits.
    """
    run = discs & origins << step
    run |= discs & run << step
    pairs = discs & discs << step
    run |= pairs & run << 2 * step
    return run | pairs & run << 2 * step


@lean
def _run_down(origins: int, discs: int, step: int) -> int:
    run = discs & shift_down(origins, step)
    run |= discs & shift_down(run, step)
    pairs = discs & shift_down(discs, step)
    run |= pairs & shift_down(run, 2 * step)
    return run | pairs & shift_down(run, 2 * step)


@lean
def _ends(mine: int, discs: int, step: int) -> int:
    return _run_up(mine, discs, step) << step | shift_down(_run_down(mine, discs, step), step)


@lean
def _bracketed(placed: int, mine: int, discs: int, step: int) -> int:
    up, down = _run_up(placed, discs, step), _run_down(placed, discs, step)
    return (up if up << step & mine else 0) | (down if shift_down(down, step) & mine else 0)


@lean
def placements(mine: int, theirs: int, board: int) -> int:
    inner = theirs & _INNER_FILES
    one, seven, eight, nine = _steps()
    ends = _ends(mine, inner, one) | _ends(mine, inner, seven) | _ends(mine, inner, nine)
    return (ends | _ends(mine, theirs, eight)) & board & ~(mine | theirs)


@lean
def flips(mine: int, theirs: int, placed: int) -> int:
    inner = theirs & _INNER_FILES
    one, seven, eight, nine = _steps()
    return (
        _bracketed(placed, mine, inner, one)
        | _bracketed(placed, mine, inner, seven)
        | _bracketed(placed, mine, inner, nine)
        | _bracketed(placed, mine, theirs, eight)
    )


@lean
def _steps() -> tuple[int, int, int, int]:
    """The bit shifts for the four directions of a line.

    They are returned from a function because Numba would compile a separate copy of each helper for
    every literal that it is passed.
    """
    return 1, 7, 8, 9


@lean
def _beside(squares: int) -> int:
    return squares << 1 & _NOT_A | shift_down(squares, 1) & _NOT_H


@lean
def _over(squares: int) -> int:
    return squares << 8 | shift_down(squares, 8)


@lean
def _touching(squares: int) -> int:
    return _beside(squares) | _over(squares | _beside(squares))


@lean
def _corners(size: int) -> int:
    ends = 1 | 1 << size - 1
    return ends | ends << 8 * (size - 1)


@lean
def _anchored(discs: int, corners: int, rim: int) -> int:
    """The `discs` on the edge that are joined to a corner by an unbroken line of their own colour,
    and so can never be flipped.
    """
    held, more = 0, discs & corners
    while more:
        held |= more
        more = (_beside(held) | _over(held)) & discs & rim & ~held
    return held


@lean
def features(mine: int, theirs: int, size: int) -> tuple[int, ...]:
    board = _SMALL if size == 6 else -1
    corners, empty = _corners(size), board & ~(mine | theirs)
    rim = board & (_FILE_A | _FILE_A << size - 1 | 255 | 255 << 8 * (size - 1))
    my_moves, their_moves = placements(mine, theirs, board), placements(theirs, mine, board)
    risky, frontier = _touching(corners & empty), _touching(empty)
    ours, others = popcount(my_moves), popcount(their_moves)
    exposed = rim & (_beside(empty & rim) | _over(empty & rim))
    return (
        1,
        popcount(empty) & 1,
        ours - others,
        min(popcount(my_moves & ~risky), 3) - min(popcount(their_moves & ~risky), 3),
        popcount(theirs & frontier) - popcount(mine & frontier),
        popcount(mine & corners) - popcount(theirs & corners),
        popcount(mine & risky & ~rim) - popcount(theirs & risky & ~rim),
        popcount(mine & risky & rim) - popcount(theirs & risky & rim),
        popcount(_anchored(mine, corners, rim)) - popcount(_anchored(theirs, corners, rim)),
        popcount(mine) - popcount(theirs),
        popcount(my_moves & corners),
        popcount(their_moves & corners),
        popcount(mine & rim) - popcount(theirs & rim),
        popcount(mine & exposed) - popcount(theirs & exposed),
        popcount(empty & _touching(theirs)) - popcount(empty & _touching(mine)),
    )


@compiled_rules
class Rules(NamedTuple):
    size: int
    board: int

    def outcome(self, mine: int, theirs: int) -> int:
        if placements(mine, theirs, self.board):
            return OPEN
        if placements(theirs, mine, self.board):
            return FORCED
        lead = popcount(mine) - popcount(theirs)
        won = PROVED + SOONER * popcount(self.board & ~(mine | theirs))
        return lead + ((lead > 0) - (lead < 0)) * won

    def room(self, mine: int, theirs: int) -> int:
        return popcount(self.board & ~(mine | theirs))

    def evaluate(self, mine: int, theirs: int) -> int:
        counts, full = features(mine, theirs, self.size), popcount(mine | theirs)
        if self.size == 6:
            return (weigh(counts, EARLY_6) * (36 - full) + weigh(counts, LATE_6) * full) // 36
        return (weigh(counts, EARLY_8) * (64 - full) + weigh(counts, LATE_8) * full) // 64

    def expand(self, mine: int, theirs: int, moves: Words, at: int) -> int:
        """Lists the legal moves.

        Moves that leave the opponent few replies are ranked first, because they tend to be good and
        are quick to search.
        """
        squares, corners = placements(mine, theirs, self.board), _corners(self.size)
        if squares == 0:
            moves[at] = _PASS
            return at + 1
        risky = _touching(corners & ~(mine | theirs))
        while squares:
            placed = squares & -squares
            flipped = flips(mine, theirs, placed)
            replies = placements(theirs ^ flipped, mine | placed | flipped, self.board)
            promise = 3 * (placed & corners != 0) - 2 * (placed & risky != 0)
            promise -= popcount(replies) + 2 * popcount(replies & corners)
            moves[at] = 6 * promise << MOVE_BITS | lowest(placed)
            squares ^= placed
            at += 1
        return at

    def play(self, mine: int, theirs: int, move: int) -> tuple[int, int, int]:
        if move == _PASS:
            return theirs, mine, 0
        flipped = flips(mine, theirs, 1 << move)
        return theirs ^ flipped, mine | flipped | 1 << move, 0


@kernel
def search(size: int, mine: int, theirs: int, depth: int, memory: Words) -> tuple[int, int]:
    return deepen(Rules(size, _SMALL if size == 6 else -1), mine, theirs, depth, memory)


def encode(position: Othello) -> tuple[int, int]:
    return signed(position.discs[position.mover]), signed(position.discs[1 - position.mover])


def numbered(position: Othello) -> dict[int, str]:
    return {_PASS if move == PASS else NUMBERS[move]: move for move in position.moves()}


def think(position: Othello, level: Level, seed: int) -> tuple[str, int]:
    sized = partial(search, position.size)
    return best_move(sized, encode(position), numbered(position), level, seed)
