"""Monte Carlo tree search for Hex.

It uses RAVE, which also credits a move for the random games in which it was played later on.
Virtual connections, which the opponent cannot break, rule out moves and prove wins.
"""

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
"""How many playouts (random games) must start with a move before it gets its own node in
the tree.
"""
EXAMINE_AT = 12
"""How many playouts must pass through a node before its virtual connections are worked out."""
_EXAMINATION_COST = 30
"""How many playouts are charged to the budget for working out one node's virtual connections.

That work takes about as long as this many playouts.
"""
_RAVE_PRIOR, _RAVE_WORTH, _EXPLORATION = 4.0, 400.0, 0.02
_UNSOLVED = -1

NODE = np.dtype(
    [
        # The stones of the player to move.
        ("own", np.int64),
        ("other", np.int64),
        # The moves not yet proved to lose. If there are none, the position is lost.
        ("open", np.int64),
        # The cells that the proof of this position's result depends on so far.
        ("needed", np.int64),
        # A move that is proved to win, or _UNSOLVED if none is known.
        ("winning", np.int64),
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
    """Searches until the root, `nodes[0]`, is solved or `budget` playouts have been used.

    `nodes` and `table` must start as zeros. The length of `table` must be a power of two, and
    greater than the length of `nodes`. Returns the budget that is left, and the last move tried at
    the root.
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
                # The opponent's winning proof also beats every other move outside the cells that it
                # needs, so only moves inside them stay open.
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
    """Finds the move that unbreakably connects the edges of `seat` with the fewest empty cells.

    Returns the move and that number of cells, which includes the move itself. The number is 0 if no
    move makes such a connection.
    """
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
    """Removes from `node.open` the moves that cannot affect the result, and the moves that would
    leave the opponent an unbreakable connection between its edges.
    """
    own, other = fill_in(node.own, node.other, mover)
    if joined(own, mover):
        # Filling in the cells that cannot change the result shows that the mover wins, but not with
        # which move. So the filling is undone, and the search goes on to find the move.
        own, other = node.own, node.other
    defences, needed = 0, 0
    if not joined(other, 1 - mover):
        defences, needed = must_play(work, other, BOARD & ~(own | other), 1 - mover)
    node.open &= defences
    node.needed |= needed | other & ~node.other


@lean
def _find(nodes: Any, table: Any, own: int, other: int, fresh: int) -> int:
    """Returns the index of this position's node, if another order of moves has already reached it.

    Otherwise it enters the unused index `fresh` in `table`, and returns that.
    """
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
        # The RAVE (rapid action value estimation) counts include playouts in which the move was
        # made later on. That evidence is biased, so it never counts for more than _RAVE_WORTH
        # playouts.
        weight = _RAVE_WORTH / (_RAVE_WORTH + seen)
        wins = node.wins[move] + weight * (node.rave_wins[move] + _RAVE_PRIOR)
        value = wins / (node.visits[move] + weight * seen) + curiosity / (node.visits[move] + 20)
        value += ((salt ^ move) & 63) * 1e-9
        if value > highest:
            best, highest = move, value
    return best


@lean
def _credit(node: Any, move: int, filled: int, won: bool) -> None:
    """Records the result of a playout in which `move` was made at this node.

    `filled` is the stones that the node's mover had at the end. Each of those cells that is still a
    candidate move here is credited too, in the RAVE counts.
    """
    node.visits[move] += 1
    node.wins[move] += won
    moves = filled & node.open
    while moves:
        cell = lowest(moves)
        moves &= moves - 1
        node.rave_visits[cell] += 1
        node.rave_wins[cell] += won
