"""Solves Hex by proof-number search with virtual connections, following Philip Henderson's work.

A *proof* is the set of cells that the winner needs, including its own stones: it still wins if the
loser holds every other cell. So one proof refutes every move outside it, and can decide other
positions too.
"""

from typing import Any

import numpy as np

from kibitz.games.hex.circuit import CIRCUIT, add_currents
from kibitz.games.hex.links import LINKS, must_play
from kibitz.games.hex.paths import SPAN, around, chain, int64, joined
from kibitz.games.hex.patterns import fill_in
from kibitz.games.hex.position import BOARD
from kibitz.kit.search.bits import lowest, mix, popcount
from kibitz.kit.search.jit import kernel, lean

UNKNOWN, WON, LOST = 0, 1, -1
CAPACITY = 1 << 16
_SLOTS = 2 * CAPACITY

NODE = np.dtype(
    [
        # The mover's stones, including the empty cells that are counted as the mover's because that
        # cannot change who wins.
        ("own", np.int64),
        ("other", np.int64),
        ("seat", np.int64),
        # WON, LOST or UNKNOWN, for the player to move.
        ("result", np.int64),
        # The moves that have not yet been proved to lose.
        ("open", np.int64),
        ("proof", np.int64),
        # "to_win" and "to_lose" estimate how much more search it would take to prove each result.
        ("to_win", np.float64),
        ("to_lose", np.float64),
        # The moves to try, with the most promising first.
        ("order", np.int8, SPAN),
        ("children", np.int32, SPAN),
    ],
    align=True,
)
WORK = np.dtype(
    [
        # How many nodes are in use. Node 0 is not counted, because index 0 means "no node".
        ("used", np.int64),
        ("slots", np.int32, _SLOTS),
        # How many proofs are stored, indexed by the winner's seat and by whether the winner moves
        # first.
        ("proved", np.int64, (2, 2)),
        ("stones", np.int64, (2, 2, CAPACITY)),
        ("cells", np.int64, (2, 2, CAPACITY)),
        ("currents", np.float64, SPAN),
        ("links", LINKS),
        ("circuit", CIRCUIT),
    ],
    align=True,
)


@kernel
def solve(works: Any, nodes: Any, own: int, other: int, seat: int, budget: int) -> int:
    """Searches for up to `budget` more steps, each of which adds at most one node, and returns WON,
    LOST or UNKNOWN for the mover.

    `works` is an array of one `WORK` record, and `nodes` is an array of `CAPACITY` `NODE` records.
    Both must start as zeros. Later calls with the same arrays build on what earlier calls found.
    """
    work = works[0]
    if work.used == CAPACITY - 1:
        return UNKNOWN
    root = _node(work, nodes, own, other, seat)
    for _ in range(min(budget, CAPACITY - 1 - work.used)):
        if nodes[root].result != UNKNOWN:
            break
        _step(work, nodes, root)
    return int(nodes[root].result)


@kernel
def odds(works: Any, nodes: Any, own: int, other: int, seat: int) -> float:
    """How close `solve` came to proving a win for the mover, compared with a loss.

    It is the logarithm of the work left to prove a loss divided by the work left to prove a win, so
    a positive value favours the mover. It is 0 for a position that is already solved.
    """
    if works[0].used == CAPACITY - 1:
        return 0.0
    root = nodes[_node(works[0], nodes, own, other, seat)]
    return float(np.log(root.to_lose / root.to_win)) if root.result == UNKNOWN else 0.0


@lean
def _step(work: Any, nodes: Any, index: int) -> None:
    """Follows the most promising moves down from node `index`, adds one new node at the end, and
    updates the nodes on the way back.
    """
    node = nodes[index]
    move = _update(work, nodes, node)
    if node.result != UNKNOWN:
        return
    if node.children[move]:
        _step(work, nodes, int64(node.children[move]))
    else:
        node.children[move] = _node(work, nodes, node.other, node.own | 1 << move, 1 - node.seat)
    _update(work, nodes, node)


@lean
def _update(work: Any, nodes: Any, node: Any) -> int:
    """Bring a node up to date with its children, and return its most promising move."""
    if node.result != UNKNOWN:
        return 0
    moves = node.open
    while moves:
        move = lowest(moves)
        child = nodes[node.children[move]]
        moves &= moves - 1
        if child.result == LOST:
            _record(
                work, node, int64(WON), _unfilled(child.proof, child.other, node.own | 1 << move)
            )
            return 0
        if child.result == WON:
            proof = _unfilled(child.proof, child.own, node.other)
            node.open &= proof
            node.proof |= proof
    if not node.open:
        _record(work, node, int64(LOST), node.proof)
        return 0
    # Only the best quarter or so of the remaining moves are considered. Others take their places as
    # they are proved to lose.
    live = popcount(node.open)
    width = min(live, 1 + (live + 3) // 4)
    best, rank = 0, 0
    node.to_win, node.to_lose = np.inf, 0.0
    for place in range(SPAN):
        move = int64(node.order[place])
        if node.open >> move & 1:
            child = nodes[node.children[move]]
            to_win, to_lose = (child.to_lose, child.to_win) if node.children[move] else (1.0, 1.0)
            node.to_lose += to_lose
            if to_win < node.to_win:
                best, node.to_win = move, to_win
            rank += 1
            if rank == width:
                break
    return best


@lean
def _unfilled(proof: int, filled: int, stones: int) -> int:
    """Extends a proof (the set of cells that a win needs) so that it holds on the real board, where
    the winner has only `stones`.

    `filled` is `stones` plus the empty cells that the solver counted as the winner's, because doing
    so could not change the result. If the proof relies on any such cell, it also needs the real
    stones around the cell.
    """
    captured = chain(proof, filled & ~stones)
    return proof | captured | around(captured) & stones


@lean
def _node(work: Any, nodes: Any, own: int, other: int, seat: int) -> int:
    """Returns the index of a position's node, creating the node if the position is new."""
    own, other = fill_in(own, other, seat)
    slot = mix(mix(own + seat) ^ other) & _SLOTS - 1
    while work.slots[slot]:
        node = nodes[work.slots[slot]]
        if node.own == own and node.other == other and node.seat == seat:
            return int64(work.slots[slot])
        slot = slot + 1 & _SLOTS - 1
    work.used += 1
    work.slots[slot] = work.used
    node = nodes[work.used]
    node.own, node.other, node.seat = own, other, seat
    _examine(work, node)
    if node.result == UNKNOWN:
        _update(work, nodes, node)
    return int64(work.used)


@lean
def _examine(work: Any, node: Any) -> None:
    """Decides a new node's result if that needs no search.

    Otherwise lists, best first, the moves that might avoid a loss.
    """
    own, other, seat = node.own, node.other, node.seat
    empty = BOARD & ~(own | other)
    if joined(own, seat):
        node.result, node.proof = WON, own
        return
    if joined(other, 1 - seat):
        node.result, node.proof = LOST, other
        return
    # Look for a stored proof (a set of cells that is enough to win) that fits this position. A
    # plain scan of all the proofs is fast enough, since it takes less time than finding the
    # position's virtual connections.
    for index in range(work.proved[seat, 1]):
        if not (work.stones[seat, 1, index] & ~own | work.cells[seat, 1, index] & other):
            node.result, node.proof = WON, work.cells[seat, 1, index]
            return
    for index in range(work.proved[1 - seat, 0]):
        if not (work.stones[1 - seat, 0, index] & ~other | work.cells[1 - seat, 0, index] & own):
            node.result, node.proof = LOST, work.cells[1 - seat, 0, index]
            return
    # If a stored proof shows that the opponent would win by moving now, the mover must play in one
    # of that proof's cells.
    moves, proof = empty, 0
    for index in range(work.proved[1 - seat, 1]):
        cells = work.cells[1 - seat, 1, index]
        if not (work.stones[1 - seat, 1, index] & ~other | cells & own) and moves & ~cells:
            moves, proof = moves & cells, proof | cells

    for cell in range(SPAN):
        work.currents[cell] = 0
    if moves:
        defences, needed = must_play(work.links, other, empty, 1 - seat)
        if moves & ~defences:
            moves, proof = moves & defences, proof | needed | other
    if not moves:
        _record(work, node, int64(LOST), proof)
        return
    add_currents(work.circuit, work.links, other, empty, 1 - seat, work.currents)
    defences, needed = must_play(work.links, own, empty, seat)
    if needed:
        _record(work, node, int64(WON), needed | own)
        return
    add_currents(work.circuit, work.links, own, empty, seat, work.currents)

    node.open, node.proof = moves, proof
    for count in range(popcount(moves)):
        move, place = lowest(moves), count
        moves &= moves - 1
        while place and work.currents[node.order[place - 1]] < work.currents[move]:
            node.order[place] = node.order[place - 1]
            place -= 1
        node.order[place] = move


@lean
def _record(work: Any, node: Any, result: int, proof: int) -> None:
    """Records a node's result, and stores its proof (the cells that the winner needs) for reuse,
    after removing the cells that do not matter.
    """
    first = int64(result == WON)
    winner = node.seat ^ 1 - first
    stones, against = (node.own, node.other) if first else (node.other, node.own)
    wide = proof & ~against
    tight = wide & ~fill_in(BOARD & ~wide, stones & wide, 1 - winner)[0]
    cells = tight & ~stones
    needed = chain(around(cells), stones & tight) if cells else tight
    node.result, node.proof = result, cells | needed
    count = work.proved[winner, first]
    work.stones[winner, first, count], work.cells[winner, first, count] = needed, node.proof
    work.proved[winner, first] += 1
