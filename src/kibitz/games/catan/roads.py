"""How long a seat's road is, and who holds Longest Road."""

from collections.abc import Sequence
from functools import lru_cache

from kibitz.games.catan.board import EDGES, EDGES_AT, WAYS
from kibitz.games.catan.cards import LEAST_ROAD
from kibitz.kit.board.squares import members


@lru_cache(maxsize=16_384)
def road_length(roads: int, blocked: int) -> int:
    """The length of the longest path along `roads` that uses no edge twice.

    The path may end at a `blocked` corner, but may not pass through one. Both arguments are bit
    masks.
    """
    unwalked = roads

    def walk(corner: int, left: int) -> int:
        nonlocal unwalked
        longest = 0
        for to, edge in WAYS[corner]:
            if left & edge:
                unwalked &= ~edge
                length = 1 if blocked >> to & 1 else 1 + walk(to, left ^ edge)
                if length > longest:
                    longest = length
        return longest

    # A longest path need only be sought from a dead end, a junction of three roads or a corner with
    # an opponent's building, since a path from any other corner could have begun further back. A
    # closed ring has no such corner, so the `while` loop measures the rings.
    corners = {corner for at in members(roads) for corner in EDGES[at]}
    starts = [c for c in corners if blocked >> c & 1 or (roads & EDGES_AT[c]).bit_count() != 2]
    longest = max([walk(start, roads) for start in starts], default=0)
    while unwalked:
        longest = max(longest, walk(EDGES[unwalked.bit_length() - 1][0], roads))
    return longest


def holder_of_longest_road(lengths: Sequence[int], holder: int | None) -> int | None:
    """The seat that now holds Longest Road, or None.

    The current `holder` keeps it on a tie, but any other seat needs a longer road than everyone
    else.
    """
    longest = max(lengths)
    if longest < LEAST_ROAD:
        return None
    if holder is not None and lengths[holder] == longest:
        return holder
    return lengths.index(longest) if lengths.count(longest) == 1 else None
