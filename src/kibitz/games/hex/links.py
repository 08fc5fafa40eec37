"""Finds virtual connections, which the opponent cannot break, by Anshelevich's H-search.

A *link* between two points holds even if the opponent moves first. A *half link* holds only if its
owner moves first. Each has a *carrier*, which is the set of empty cells that it needs. A point is
an empty cell, a group of stones (named by its lowest cell), or one of the two edges together with
the groups that touch it.
"""

from typing import Any

import numpy as np

from kibitz.games.hex.paths import FAR, NEAR, SPAN, around, chain, int64
from kibitz.kit.search.bits import lowest, popcount
from kibitz.kit.search.jit import lean

_NEAR_EDGE, _FAR_EDGE = SPAN, SPAN + 1
_EDGES = 1 << _NEAR_EDGE | 1 << _FAR_EDGE
_POINTS = SPAN + 2
_PAIRS = _POINTS * (_POINTS + 1) // 2
# The most links and half links that are kept for each pair of points. The limits can make the
# search miss a connection, but never make it find a false one.
_MAX_LINKS, _MAX_HALVES = 10, 20
_MAX_LOOSE_CARRIER = 3
"""The most empty cells that a half link between two empty cells may depend on.

Larger ones would take most of the search's time, and they matter least.
"""

LINKS = np.dtype(
    [
        ("links", np.int64, (_PAIRS, _MAX_LINKS)),
        ("halves", np.int64, (_PAIRS, _MAX_HALVES)),
        ("link_count", np.int8, _PAIRS),
        ("half_count", np.int8, _PAIRS),
        # For each pair of points, how many of the connections between them have been taken from the
        # queue and combined with other connections.
        ("combined", np.int8, _PAIRS),
        ("partners", np.int64, _POINTS),
        ("touching", np.int64, _POINTS),
        ("queue", np.int8, (_PAIRS * _MAX_LINKS, 2)),
        ("queued", np.int64),
    ],
    align=True,
)


@lean
def must_play(work: Any, own: int, empty: int, seat: int) -> tuple[int, int]:
    """Finds where the opponent, who is to move, must play to stop `seat` from joining its edges.

    Returns two bit masks: the cells that might stop `seat`, and the cells that `seat` needs in
    order to win after any other move. `seat` must not have joined its edges yet. `work` is a
    `LINKS` record.
    """
    _link_neighbours(work, own, empty, seat)
    defences, needed, taken = empty, 0, 0
    while taken < work.queued:
        first, second = int64(work.queue[taken, 0]), int64(work.queue[taken, 1])
        taken += 1
        pair = _pair(first, second)
        carrier = work.links[pair, work.combined[pair]]
        work.combined[pair] += 1
        work.partners[first] |= 1 << second
        work.partners[second] |= 1 << first
        for end, middle in ((first, second), (second, first)):
            if middle >= _NEAR_EDGE:
                continue
            key = empty & 1 << middle
            others = work.partners[middle] & ~(carrier | 1 << end)
            if key and empty >> end & 1 and popcount(carrier) >= _MAX_LOOSE_CARRIER:
                others &= ~empty
            while others:
                other = lowest(others)
                others &= others - 1
                onward, ends = _pair(middle, other), 1 << end | 1 << other
                for index in range(work.combined[onward]):
                    rest = work.links[onward, index]
                    if rest & (carrier | 1 << end):
                        continue
                    whole = carrier | rest | key
                    if ends == _EDGES:
                        if not key:
                            return 0, whole
                        if defences & ~whole:
                            defences, needed = defences & whole, needed | whole
                        if not defences:
                            return 0, needed
                    elif not key:
                        _add_link(work, end, other, whole)
                    elif ends & ~empty or popcount(whole) <= _MAX_LOOSE_CARRIER:
                        _add_half(work, end, other, whole)
    return defences, needed


@lean
def _pair(first: int, second: int) -> int:
    high = max(first, second)
    return (high * (high + 1) >> 1) + min(first, second)


@lean
def _link_neighbours(work: Any, own: int, empty: int, seat: int) -> None:
    """Clears `work`, and then links every two points that touch.

    Such a link needs no empty cells.
    """
    work.queued = 0
    for pair in range(_PAIRS):
        work.link_count[pair] = work.half_count[pair] = work.combined[pair] = 0
    near, far = chain(NEAR[seat], own), chain(FAR[seat], own)
    for point in range(_POINTS):
        work.partners[point] = work.touching[point] = 0
    work.touching[_NEAR_EDGE] = NEAR[seat] | around(near)
    work.touching[_FAR_EDGE] = FAR[seat] | around(far)
    left = empty | own & ~(near | far)
    while left:
        point = lowest(left)
        cells = 1 << point | chain(1 << point, own)
        left &= ~cells
        work.touching[point] = around(cells)
    for point in range(_POINTS):
        cells = work.touching[point] & empty
        while cells:
            _add_link(work, point, lowest(cells), int64(0))
            cells &= cells - 1


@lean
def _add_link(work: Any, first: int, second: int, carrier: int) -> None:
    pair = _pair(first, second)
    count = work.link_count[pair]
    for index in range(count):
        if not work.links[pair, index] & ~carrier:
            return
    if count < _MAX_LINKS:
        work.links[pair, count] = carrier
        work.link_count[pair] += 1
        work.queue[work.queued, 0], work.queue[work.queued, 1] = first, second
        work.queued += 1


@lean
def _add_half(work: Any, first: int, second: int, carrier: int) -> None:
    """Records a half link, which is a connection that holds if its owner moves first.

    If several half links between the same points have no cell in common, no single move can break
    them all, so a full link is added too.
    """
    pair = _pair(first, second)
    for index in range(work.link_count[pair]):
        if not work.links[pair, index] & ~carrier:
            return
    count, shared = int64(work.half_count[pair]), carrier
    for index in range(count):
        if not work.halves[pair, index] & ~carrier:
            return
        shared &= work.halves[pair, index]
    if not shared:
        for start in range(count):
            common, union = carrier, carrier
            for step in range(count):
                half = work.halves[pair, start + step - count * (start + step >= count)]
                if common & ~half:
                    common, union = common & half, union | half
                    if not common:
                        _add_link(work, first, second, union)
                        break
                elif not step:
                    break
    kept = 0
    for index in range(count):
        if carrier & ~work.halves[pair, index]:
            work.halves[pair, kept] = work.halves[pair, index]
            kept += 1
    if kept < _MAX_HALVES:
        work.halves[pair, kept] = carrier
        kept += 1
    work.half_count[pair] = kept
