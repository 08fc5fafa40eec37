"""Breakthrough's rules and evaluation for the alpha-beta search.

The board is flipped after each move, so the player to move always plays up the board. A move is 4
times the number of the square reached, plus 0, 1 or 2 for a step left, straight or right.
"""

from typing import NamedTuple

from kibitz.games.breakthrough.position import BOARD, RANKS, SIZE, Breakthrough, ends
from kibitz.kit.board import WIN, Level
from kibitz.kit.search.alphabeta import best_move, deepen
from kibitz.kit.search.bits import lowest, popcount, shift_down, swap_bytes
from kibitz.kit.search.jit import kernel, lean
from kibitz.kit.search.rules import FORCED, MOVE_BITS, OPEN, Words, compiled_rules, weigh

_HOME, _SECOND, _THIRD, _FOURTH, _FIFTH, _GOAL = RANKS
_EDGES = BOARD // 0b111111 * 0b100001

WEIGHTS = (
    2440, 4852, 5334, 6574, 6378, -213, -1077, 657, 6490, -176, 824, -976, -102, -296, 9017, -4540,
    -5433, -6573, -5760, 51, 1248, -2553, -1915, -214, -1306, 1770, -194, 282, -2917,
)  # fmt: skip
"""The weight of each value that `features` returns. tools/tune.py fits them to self-play games."""


@lean
def _turned(pieces: int) -> int:
    return shift_down(swap_bytes(pieces), 8 * (8 - SIZE))


@lean
def _up(pieces: int) -> int:
    """The squares that the mover's pieces attack."""
    return (pieces << 7 | pieces << 9) & BOARD


@lean
def _down(pieces: int) -> int:
    return (pieces >> 7 | pieces >> 9) & BOARD


@lean
def _reach(mine: int, theirs: int) -> int:
    return (_up(mine) | mine << 8 & BOARD & ~theirs) & ~mine


@lean
def _side(mine: int, theirs: int) -> tuple[int, ...]:
    """The evaluation features of the side whose pieces are `mine`, which plays up the board."""
    guarded, watched = _up(mine), _down(theirs)
    doubly_guarded, doubly_watched = mine << 7 & mine << 9, theirs >> 7 & theirs >> 9
    holds = ~watched | doubly_guarded | guarded & ~doubly_watched
    # `steps` are the squares that a piece can move to safely. A piece that steps diagonally no
    # longer guards the square that it lands on, but a straight step leaves every guard in place.
    steps = mine << 8 & ~(mine | theirs) & holds | doubly_guarded & ~mine & ~doubly_watched
    steps = (steps | guarded & ~mine & ~watched) & BOARD
    gates = _FIFTH & ~watched
    return (
        popcount(mine & _HOME),
        popcount(mine & _SECOND),
        popcount(mine & _THIRD),
        popcount(mine & _FOURTH),
        popcount(mine & _EDGES),
        popcount(mine & _EDGES & _HOME),
        popcount(mine & _FOURTH & holds),
        int(guarded & theirs & (~watched | doubly_guarded & ~doubly_watched) != 0),
        popcount(guarded & theirs),
        popcount(steps),
        popcount(steps & _FOURTH),
        popcount(gates),
        popcount(mine & guarded),
        int(steps & (_down(gates) | gates >> 8) != 0),
    )


@lean
def features(mine: int, theirs: int) -> tuple[int, ...]:
    return (1,) + _side(mine, theirs) + _side(_turned(theirs), _turned(mine))  # noqa: RUF005


@compiled_rules
class Rules(NamedTuple):
    longest: int = 200
    """An upper limit on the moves in a game, by both sides, since each piece can take at most five
    steps.
    """

    def outcome(self, mine: int, theirs: int) -> int:
        if theirs & _HOME or mine == 0:
            return -WIN
        if mine & _FIFTH or (theirs & theirs - 1 == 0 and theirs & _up(mine)):
            return WIN - 1
        runners = theirs & _SECOND
        if runners:
            return FORCED if runners & runners - 1 == 0 and runners & _up(mine) else 2 - WIN
        if _reach(mine, theirs) & _FIFTH & ~_down(theirs):
            return WIN - 3
        return OPEN

    def room(self, mine: int, theirs: int) -> int:
        return self.longest

    def evaluate(self, mine: int, theirs: int) -> int:
        return weigh(features(mine, theirs), WEIGHTS)

    def expand(self, mine: int, theirs: int, moves: Words, at: int) -> int:
        allowed = theirs & _SECOND or BOARD & ~mine
        watched = _down(theirs)
        for step in range(3):
            targets = mine << 7 + step & allowed & ~(theirs if step == 1 else 0)
            while targets:
                target = lowest(targets)
                promise = 40 * (theirs >> target & 1) + 10 * (~watched >> target & 1) + target // 8
                moves[at] = promise << MOVE_BITS | 4 * target + step
                targets &= targets - 1
                at += 1
        return at

    def play(self, mine: int, theirs: int, move: int) -> tuple[int, int, int]:
        target = 1 << (move >> 2)
        return _turned(theirs & ~target), _turned(mine ^ target ^ target >> 7 + (move & 3)), 0


@kernel
def search(mine: int, theirs: int, depth: int, memory: Words) -> tuple[int, int]:
    return deepen(Rules(200), mine, theirs, depth, memory)


def encode(position: Breakthrough) -> tuple[int, int]:
    x, o = position.pieces
    if position.mover == 0:
        return x, o
    turned = [int.from_bytes(pieces.to_bytes(SIZE, "little"), "big") for pieces in (o, x)]
    return turned[0], turned[1]


def numbered(position: Breakthrough) -> dict[int, str]:
    def number(source: int, target: int) -> int:
        rank = SIZE - 1 - target // 8 if position.mover else target // 8
        return 4 * (8 * rank + target % 8) + 1 + target % 8 - source % 8

    return {number(*ends(move)): move for move in position.moves()}


def think(position: Breakthrough, level: Level, seed: int) -> tuple[str, int]:
    return best_move(search, encode(position), numbered(position), level, seed)
