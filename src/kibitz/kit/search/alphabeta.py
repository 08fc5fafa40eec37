"""Alpha-beta search (principal variation search) with iterative deepening and a transposition
table.

It skips no move that could change the result at the depth searched, so a win or loss that it proves
is exact.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from kibitz.kit.board import WIN, Level
from kibitz.kit.search.bits import mix, shift_down
from kibitz.kit.search.jit import lean
from kibitz.kit.search.rules import (
    FORCED,
    MOVE_BITS,
    OPEN,
    Rules,
    Words,
    evaluate,
    expand,
    outcome,
    play,
    room,
)

_INFINITY = 2 * WIN
_MAX_PLIES = 256
_MAX_MOVES = 64
# At this size the transposition table takes 16 MiB for each search in progress.
_MAX_TABLE_BITS = 20
# A score beyond this, of either sign, is a win or loss that encodes the number of moves left until
# the game ends.
_COUNTED = WIN - _MAX_PLIES
_MOVE = (1 << MOVE_BITS) - 1
_LOWER, _UPPER = 1, 2

# Everything that a search writes is kept in one array, because in Numba most of the cost of a call
# is in passing arrays. These constants are indexes into that array.
_NODES, _NOISE, _SEED, _SLOTS, _ROOT_MOVES, _KILLERS = range(6)
_STACK = _KILLERS + _MAX_PLIES
_TABLE = _STACK + _MAX_PLIES * _MAX_MOVES


def best_move(
    search: Callable[[int, int, int, Words], tuple[int, int]],
    position: tuple[int, int],
    moves: Mapping[int, str],
    level: Level,
    seed: int,
) -> tuple[str, int]:
    """Searches a position at the given level, and returns the best move's label and its score.

    `search` is the game's compiled function that calls `deepen`. `moves` maps the number of each
    legal move to its label.
    """
    bits = min(_MAX_TABLE_BITS, level.nodes.bit_length(), 4 + 3 * level.depth // 2)
    memory = np.zeros(_TABLE + (2 << bits), np.int64)
    memory[:_KILLERS] = level.nodes, level.noise, seed, (1 << bits) - 2, len(moves)
    memory[_STACK : _STACK + len(moves)] = list(moves)
    move, score = search(*position, level.depth, memory)
    return moves[move], score


@lean
def deepen(rules: Rules, mine: int, theirs: int, limit: int, memory: Words) -> tuple[int, int]:
    """Searches one ply deeper at a time, and returns the best move and its score.

    It stops at depth `limit`, when it has used up the nodes allowed, or when the result is proved.
    """
    end = _STACK + memory[_ROOT_MOVES]
    # The first of several equally good moves is played, so the moves are shuffled by the seed to
    # vary the play.
    if memory[_SEED]:
        for at in range(_STACK + 1, end):
            other = _STACK + shift_down(mix(memory[_SEED] + at), 1) % (at - _STACK + 1)
            memory[at], memory[other] = memory[other], memory[at]
    nodes, score = memory[_NODES], 0
    # The node limit does not apply to the first pass, which looks one move ahead, so that every
    # move gets a score.
    memory[_NODES] = 1 << 60
    # With a plain 1 here, Numba would compile a second copy of `_search` for that literal, and the
    # copy crashes when it is loaded from the cache.
    ply: Any = np.int64(1)
    for depth in range(min(limit, room(rules, mine, theirs))):
        alpha = -_INFINITY
        for at in range(_STACK, end):
            move = memory[at]
            ours, others, points = play(rules, mine, theirs, move)
            beta = _INFINITY if at == _STACK else alpha + 1
            while True:
                low, high = (alpha - points, beta - points) if points else (-beta, -alpha)
                value = _search(rules, ours, others, depth, low, high, ply, memory)
                value = points + value if points else -value
                if value < beta or beta == _INFINITY:
                    break
                beta = _INFINITY
            if memory[_NODES] < 0:
                return memory[_STACK], score
            if value > alpha:
                alpha = score = value
                for later in range(at, _STACK, -1):
                    memory[later] = memory[later - 1]
                memory[_STACK] = move
        if WIN - abs(score) <= depth + 1:
            break
        memory[_NODES] = min(memory[_NODES], nodes)
    return memory[_STACK], score


@lean
def _search(
    rules: Rules, mine: int, theirs: int, depth: int, alpha: int, beta: int, ply: int, memory: Words
) -> int:
    """Returns the position's score for the mover, if it lies between `alpha` and `beta`.

    Otherwise returns an upper bound at or below `alpha`, or a lower bound at or above `beta`.
    """
    memory[_NODES] -= 1
    status: int = outcome(rules, mine, theirs)
    if status < OPEN:
        return _farther(status, ply)
    if depth == 0 and status != FORCED:
        return int(evaluate(rules, mine, theirs) + _noise(mine, theirs, memory))
    # The search has already found a win at least as fast as any that is possible from here.
    if alpha >= WIN - ply:
        return alpha
    depth = min(depth, room(rules, mine, theirs))

    key = mix(mine + mix(theirs))
    slot = _TABLE + 2 * (key & memory[_SLOTS])
    if memory[slot] != key and (memory[slot + 2] == key or _depth(memory[slot + 1]) > depth):
        # Table slots come in pairs. The first keeps the deeper result, so a shallower one goes in
        # the second.
        slot += 2
    hinted = -1
    if memory[slot] == key:
        entry = memory[slot + 1]
        hinted = entry & _MOVE
        if _depth(entry) >= depth:
            known = _farther(entry >> 32, ply)
            at_least, at_most = entry >> 24 & _LOWER, entry >> 24 & _UPPER
            if (at_least and (at_most or known >= beta)) or (at_most and known <= alpha):
                return known

    first = _STACK + ply * _MAX_MOVES
    end = expand(rules, mine, theirs, memory, first)
    for at in range(first, end):
        move = memory[at] & _MOVE
        memory[at] += ((move == hinted) << 40) + ((move == memory[_KILLERS + ply]) << MOVE_BITS + 4)

    below = depth if status == FORCED else depth - 1
    best, best_move, bounds = -_INFINITY, 0, _UPPER
    for at in range(first, end):
        move = _take_best(memory, at, end)
        ours, others, points = play(rules, mine, theirs, move)
        # Moves after the first are expected to be worse. A null-window search confirms that
        # cheaply, and the move is searched again in full only if it turns out better.
        ceiling = beta if at == first else alpha + 1
        while True:
            low, high = (alpha - points, ceiling - points) if points else (-ceiling, -alpha)
            value = _search(rules, ours, others, below, low, high, ply + 1, memory)
            value = points + value if points else -value
            if value < ceiling or value >= beta:
                break
            ceiling = beta
        if memory[_NODES] < 0:
            return 0
        if value > best:
            best, best_move = value, move
        if value >= beta:
            memory[_KILLERS + ply], bounds = move, _LOWER
            break
        if value > alpha:
            alpha, bounds = value, _LOWER | _UPPER

    memory[slot] = key
    memory[slot + 1] = _farther(best, -ply) << 32 | bounds << 24 | depth << 16 | best_move
    return best


@lean
def _depth(entry: int) -> int:
    return entry >> 16 & 255


@lean
def _farther(score: int, plies: int) -> int:
    """Adjusts a winning or losing score for the game ending `plies` further away.

    Other scores are returned unchanged.
    """
    if score > _COUNTED:
        return score - plies
    return score + plies if score < -_COUNTED else score


@lean
def _noise(mine: int, theirs: int, memory: Words) -> int:
    """A random error to add to a position's evaluation, which makes the easier engines play worse.

    The same position gets the same error throughout one search.
    """
    most: int = memory[_NOISE]
    if most == 0:
        return 0
    draw = shift_down(mix(mine + mix(theirs ^ memory[_SEED])), 32)
    return (draw * (2 * most + 1) >> 32) - most


@lean
def _take_best(moves: Words, at: int, end: int) -> int:
    """Returns the most promising move in `moves[at:end]`, and leaves the others in `moves[at +
    1:end]`. This is quicker than sorting, since most nodes need only their first few moves.
    """
    best: int = moves[at]
    for other in range(at + 1, end):
        best, moves[other] = max(best, moves[other]), min(best, moves[other])
    return best & _MOVE
