"""Principal variation search with iterative deepening and a transposition table.

It prunes nothing that could change the result at its depth, so a proved score is exact.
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
    play,
    room,
    settle,
)

_INFINITY = 2 * WIN
_MAX_PLIES = 256
_MAX_MOVES = 64
_MAX_TABLE_BITS = 20  # 16 MiB for each search in progress
_COUNTED = WIN - _MAX_PLIES  # Scores beyond this count the plies to the end.
_MOVE = (1 << MOVE_BITS) - 1
_LOWER, _UPPER = 1, 2

# One array holds all that a search writes, since passing arrays is what a call costs in Numba.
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
    """Run `search`, a game's kernel around `deepen`. `moves` labels each legal move's number."""
    bits = min(_MAX_TABLE_BITS, level.nodes.bit_length(), 4 + 3 * level.depth // 2)
    memory = np.zeros(_TABLE + (2 << bits), np.int64)
    memory[:_KILLERS] = level.nodes, level.noise, seed, (1 << bits) - 2, len(moves)
    memory[_STACK : _STACK + len(moves)] = list(moves)
    move, score = search(*position, level.depth, memory)
    return moves[move], score


@lean
def deepen(rules: Rules, mine: int, theirs: int, limit: int, memory: Words) -> tuple[int, int]:
    """Search one ply deeper at a time, until the depth, the nodes or the game run out."""
    end = _STACK + memory[_ROOT_MOVES]
    if memory[_SEED]:  # Of equal moves the first is played, so the seed shuffles them.
        for at in range(_STACK + 1, end):
            other = _STACK + shift_down(mix(memory[_SEED] + at), 1) % (at - _STACK + 1)
            memory[at], memory[other] = memory[other], memory[at]
    nodes, score = memory[_NODES], 0
    memory[_NODES] = 1 << 60  # The first ply is always finished.
    ply: Any = np.int64(1)  # A literal here would compile a copy that crashes when cached.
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
    """The position's score if it lies inside (alpha, beta), else a bound on that side."""
    memory[_NODES] -= 1
    settled: int = settle(rules, mine, theirs)
    if settled < OPEN:
        return _farther(settled, ply)
    if depth == 0 and settled != FORCED:
        return int(evaluate(rules, mine, theirs) + _noise(mine, theirs, memory))
    if alpha >= WIN - ply:  # A faster win is already in hand.
        return alpha
    depth = min(depth, room(rules, mine, theirs))

    key = mix(mine + mix(theirs))
    slot = _TABLE + 2 * (key & memory[_SLOTS])
    if memory[slot] != key and (memory[slot + 2] == key or _depth(memory[slot + 1]) > depth):
        slot += 2  # Slots come in pairs, and the first is kept for deep results.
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

    below = depth if settled == FORCED else depth - 1
    best, best_move, bounds = -_INFINITY, 0, _UPPER
    for at in range(first, end):
        move = _take_best(memory, at, end)
        ours, others, points = play(rules, mine, theirs, move)
        # Later moves are expected to be worse, which a window of no width shows cheaply.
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
    """The score of the same ending, seen from `plies` earlier."""
    if score > _COUNTED:
        return score - plies
    return score + plies if score < -_COUNTED else score


@lean
def _noise(mine: int, theirs: int, memory: Words) -> int:
    """An error that stays the same for a position throughout one search."""
    most: int = memory[_NOISE]
    if most == 0:
        return 0
    draw = shift_down(mix(mine + mix(theirs ^ memory[_SEED])), 32)
    return (draw * (2 * most + 1) >> 32) - most


@lean
def _take_best(moves: Words, at: int, end: int) -> int:
    """Sort one move into place. Most nodes are cut off before the rest are needed."""
    best: int = moves[at]
    for other in range(at + 1, end):
        best, moves[other] = max(best, moves[other]), min(best, moves[other])
    return best & _MOVE
