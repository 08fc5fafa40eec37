"""Monte Carlo tree search with RAVE, in which virtual connections prune moves and prove wins."""

from typing import Any

import numpy as np

from kibitz.games.hex.links import must_play
from kibitz.games.hex.paths import SPAN, int64, joined
from kibitz.games.hex.patterns import fill_in
from kibitz.games.hex.playouts import play_out
from kibitz.games.hex.position import BOARD
from kibitz.kit.search.bits import lowest, mix, popcount
from kibitz.kit.search.jit import kernel, lean

EXPAND_AT = 4
"""Playouts through a move before it gets a node."""
EXAMINE_AT = 12
"""Playouts through a node before its connections are worked out."""
_EXAMINATION_COST = 30
"""In playouts, of about the same time."""
_RAVE_PRIOR, _RAVE_WORTH, _EXPLORATION = 4.0, 400.0, 0.02
_UNSOLVED = -1

NODE = np.dtype(
    [
        ("own", np.int64),  # the mover's stones
        ("other", np.int64),
        ("open", np.int64),  # moves not yet refuted; with none, the position is lost
        ("needed", np.int64),  # the cells that the proof so far depends on
        ("winning", np.int64),  # a move proved to win, or _UNSOLVED
        ("playouts", np.int64),
        ("children", np.int32, SPAN),
        ("visits", np.float32, SPAN),
        ("wins", np.float32, SPAN),
        ("rave_visits", np.float32, SPAN),
        ("rave_wins", np.float32, SPAN),
    ],
    align=True,
)


@kernel
def grow(
    nodes: Any,
    table: Any,
    scratch: Any,
    links: Any,
    own: int,
    other: int,
    seat: int,
    budget: int,
    examine_at: int,
    seed: int,
) -> tuple[int, int]:
    """Search until `nodes[0]` is solved or the budget of playouts is spent.

    `nodes` and `table` come zeroed, and the table's length is a power of two above the nodes'.
    Returns the budget that is left, and the root's move that was tried last.
    """
    root, work, path, cells = nodes[0], links[0], scratch[0], scratch[1]
    _open(root, own, other, seat)
    used, tried = 1, lowest(root.open)
    while budget > 0 and root.open and root.winning == _UNSOLVED:
        budget -= 1
        index, mover, depth = 0, seat, 0
        while True:
            node = nodes[index]
            empty = BOARD & ~(node.own | node.other)
            if node.playouts == examine_at:
                budget -= _EXAMINATION_COST
                _examine(work, node, mover)
            node.playouts += 1
            if not node.open:
                won, filled = False, 0
                break
            move = _select(node, mix(seed + budget))
            tried = tried if index else move
            path[depth], depth = index * SPAN + move, depth + 1
            stones = node.own | 1 << move
            if not node.children[move] and node.visits[move] >= EXPAND_AT and used < len(nodes):
                node.children[move] = _find(nodes, table, node.other, stones, used)
                if node.children[move] == used:
                    _open(nodes[used], node.other, stones, 1 - mover)
                    used += 1
            index, mover = node.children[move], 1 - mover
            if not index:
                empty &= ~(1 << move)
                filled = play_out(node.other, empty, mover, move, mix(seed - budget), cells) & BOARD
                won = joined(filled, mover)
                break
            child = nodes[index]
            if child.winning != _UNSOLVED:
                # The same proof refutes every move that is outside its cells.
                node.open &= child.needed
                node.needed |= child.needed
                won, filled = True, 0
                break
            if not child.open:
                node.winning, node.needed = move, child.needed | 1 << move
                won, filled = False, 0
                break
        for step in range(depth - 1, -1, -1):
            won, filled = not won, BOARD & ~filled if filled else 0
            _credit(nodes[path[step] // SPAN], path[step] % SPAN, filled, won)
    return budget, tried


@kernel
def tightest_win(links: Any, own: int, other: int, seat: int) -> tuple[int, int]:
    """The move that links the edges through the fewest cells, and their number; or 0 cells."""
    best, fewest = 0, 0
    empty = BOARD & ~(own | other)
    for move in range(SPAN):
        if empty >> move & 1:
            defences, needed = must_play(links[0], own | 1 << move, empty & ~(1 << move), seat)
            if not defences and (not fewest or popcount(needed) + 1 < fewest):
                best, fewest = move, popcount(needed) + 1
    return best, fewest


@lean
def _open(node: Any, own: int, other: int, mover: int) -> None:
    node.own, node.other, node.winning = own, other, _UNSOLVED
    node.open = 0 if joined(other, 1 - mover) else BOARD & ~(own | other)


@lean
def _examine(work: Any, node: Any, mover: int) -> None:
    """Strike out the moves that are useless, or that leave the opponent a connection."""
    own, other = fill_in(node.own, node.other, mover)
    if joined(own, mover):
        own, other = node.own, node.other  # a win, but the search must still find the move
    defences, needed = 0, 0
    if not joined(other, 1 - mover):
        defences, needed = must_play(work, other, BOARD & ~(own | other), 1 - mover)
    node.open &= defences
    node.needed |= needed | other & ~node.other


@lean
def _find(nodes: Any, table: Any, own: int, other: int, fresh: int) -> int:
    """The node of this position if another order of moves has reached it, else `fresh`."""
    slot = mix(mix(own) ^ other) & len(table) - 1
    while table[slot]:
        if nodes[table[slot]].own == own and nodes[table[slot]].other == other:
            return int64(table[slot])
        slot = slot + 1 & len(table) - 1
    table[slot] = fresh
    return fresh


@lean
def _select(node: Any, salt: int) -> int:
    best, highest, moves = 0, -1.0, node.open
    curiosity = _EXPLORATION * np.sqrt(node.playouts)
    while moves:
        move = lowest(moves)
        moves &= moves - 1
        seen = node.rave_visits[move] + 2 * _RAVE_PRIOR
        # RAVE's evidence is biased, so it never counts for more than _RAVE_WORTH playouts.
        weight = _RAVE_WORTH / (_RAVE_WORTH + seen)
        wins = node.wins[move] + weight * (node.rave_wins[move] + _RAVE_PRIOR)
        value = wins / (node.visits[move] + weight * seen) + curiosity / (node.visits[move] + 20)
        value += ((salt ^ move) & 63) * 1e-9
        if value > highest:
            best, highest = move, value
    return best


@lean
def _credit(node: Any, move: int, filled: int, won: bool) -> None:
    """Count a playout, in which the node's mover ended with the stones `filled`."""
    node.visits[move] += 1
    node.wins[move] += won
    moves = filled & node.open
    while moves:
        cell = lowest(moves)
        moves &= moves - 1
        node.rave_visits[cell] += 1
        node.rave_wins[cell] += won
