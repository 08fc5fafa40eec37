"""The Hex engine. It uses Monte Carlo tree search, or alpha-beta if the level limits the depth.

A win can be proved by virtual connections, which are links that the opponent cannot break. Such a
win is scored by the most plies that it could take.
"""

from typing import Any

import numpy as np

from kibitz.games.hex import fixed, tree
from kibitz.games.hex.links import LINKS
from kibitz.games.hex.paths import SPAN, quickest_win
from kibitz.games.hex.position import CELLS, Hex
from kibitz.kit.board import WIN, Level

_LABELS = {cell: label for label, cell in CELLS.items()}
_QUICK_STONES = 4
"""If the mover can force a win with at most this many stones, it always takes the quickest way."""
_SURE = 1_000
"""The score given to a move that wins all of its playouts (random games played to the end)."""


def think(position: Hex, level: Level, seed: int) -> tuple[str, int]:
    seat = position.mover
    own, other = position.stones[seat], position.stones[1 - seat]
    if level.depth < Level.depth:
        searches = np.zeros(1, fixed.SEARCH)
        searches["nodes"] = level.nodes
        move, score = fixed.deepen(searches, own, other, seat, level.depth)
    else:
        move, score = _best(own, other, seat, level.nodes, seed)
    return _LABELS[move], score


def _best(own: int, other: int, seat: int, playouts: int, seed: int) -> tuple[int, int]:
    move, plies = quickest_win(own, other, seat, _QUICK_STONES)
    if plies:
        return move, WIN - plies
    links = np.empty(1, LINKS)

    def search(budget: int, examine_at: int) -> tuple[Any, int, int]:
        nodes = np.zeros(budget // tree.EXPAND_AT + 1, tree.NODE)
        table = np.zeros(2 << len(nodes).bit_length(), np.int32)
        scratch = np.empty((2, SPAN), np.int64)
        left, tried = tree.grow(
            nodes, table, scratch, links, own, other, seat, budget, examine_at, seed
        )
        return nodes[0], left, tried

    root, left, tried = search(playouts, tree.EXAMINE_AT)
    cells = int(root["needed"]).bit_count()
    if root["winning"] >= 0:
        move, fewest = tree.tightest_win(links, own, other, seat)
        return (move, WIN - fewest) if 0 < fewest <= cells else (int(root["winning"]), WIN - cells)
    if not root["open"]:
        # Every move loses to perfect play. Search again without using proofs, to find the move with
        # the best chance against an opponent who may err.
        root, _, tried = search(max(left, playouts // 4), -1)
        return _favourite(root, tried), cells + 1 - WIN
    move = _favourite(root, tried)
    return move, round(_SURE * float(2 * (root["wins"][move] + 1) / (root["visits"][move] + 2) - 1))


def _favourite(root: Any, last_refuted: int) -> int:
    if root["winning"] >= 0:
        return int(root["winning"])
    unrefuted = int(root["open"])
    moves = (cell for cell in CELLS.values() if unrefuted >> cell & 1)
    return max(moves, key=root["wins"].tolist().__getitem__, default=last_refuted)
