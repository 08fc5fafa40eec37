"""The engine's Gomoku board.

As stones are added and removed, it keeps track of the threat that each side would make by playing
on each empty point.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numpy as np

from kibitz.games.gomoku.position import POINTS, SIZE, STEPS, STRIDE
from kibitz.games.gomoku.shapes import (
    FIVE,
    REACH,
    SHAPE_BITS,
    SHAPES,
    SIGHT,
    THREATS,
    VALUES,
)
from kibitz.kit.search.bits import lowest, mix
from kibitz.kit.search.jit import kernel, lean

MARGIN = REACH * (STRIDE + 1)
"""An offset added to every point's number, so that a line through a point at the edge of the board
stays within the arrays.
"""
END = MARGIN + SIZE * STRIDE
_SPAN = END + MARGIN
_WORDS = _SPAN // 64 + 1
_OFFSETS = np.array([[step * away for away in range(-REACH, REACH + 1) if away] for step in STEPS])

int64 = cast(Callable[[int], int], np.int64)
"""Casts a value to int64.

Without the cast, Numba compiles a separate copy of a function for an argument that is a literal or
a narrower integer.
"""

BOARD = np.dtype(
    [
        ("key", np.int64),
        # For each seat, the total value of all the empty points.
        ("value", np.int64, 2),
        # For each seat and kind of threat, how many empty points would make that threat.
        ("count", np.int64, (2, FIVE + 1)),
        # For each seat and kind of threat, the empty points that would make that threat, with one
        # bit for each point.
        ("where", np.int64, (2, FIVE + 1, _WORDS)),
        ("lines", np.uint16, (_SPAN, len(STEPS))),
        ("stars", np.uint16, (_SPAN, 2)),
        ("empty", np.uint8, _SPAN),
    ],
    align=True,
)


def board_of(stones: tuple[int, int]) -> Any:
    """Builds the engine's board from each seat's stones, as an array with one `BOARD` record."""
    boards = _empty_board().copy()
    for seat, bits in enumerate(stones):
        points = [MARGIN + at for at, bit in enumerate(f"{bits:b}"[::-1]) if bit == "1"]
        _place(boards, np.array(points, np.int64), seat)
    return boards


@cache
def _empty_board() -> Any:
    boards = np.zeros(1, BOARD)
    board, points = boards[0], MARGIN + np.array(list(POINTS.values()))
    board["empty"][points] = True
    walls = board["empty"][points[:, None, None] + _OFFSETS] == 0
    board["lines"][points] = (walls << np.arange(SIGHT)).sum(axis=2) * (1 | 1 << SIGHT)
    return boards


@kernel
def _place(boards: Any, points: Any, seat: int) -> None:
    for point in points:
        toggle(boards[0], point, seat)


@lean
def toggle(board: Any, point: int, seat: int) -> None:
    """Puts a stone of `seat` on the point if it is empty, and otherwise takes that stone off."""
    board.key ^= mix(2 * point + seat)
    board.empty[point] = not board.empty[point]
    for side in range(2):
        star, none = int64(board.stars[point, side]), int64(0)
        before, after = (none, star) if board.empty[point] else (star, none)
        _recount(board, point, side, before, after)
    for line in range(len(STEPS)):
        for place in range(SIGHT):
            # The index is unsigned, so that Numba skips its check for a negative index.
            seen_from: Any = np.uint64(point - _OFFSETS[line, place])
            old = board.lines[seen_from, line]
            new = np.uint16(old ^ 1 << place + SIGHT * seat)
            board.lines[seen_from, line] = new
            for side in range(2):
                change = int64(SHAPES[old, side] ^ SHAPES[new, side]) << SHAPE_BITS * line
                if change:
                    star = int64(board.stars[seen_from, side])
                    board.stars[seen_from, side] = star ^ change
                    if board.empty[seen_from]:
                        _recount(board, int64(seen_from), side, star, star ^ change)


@lean
def _recount(board: Any, point: int, seat: int, before: int, after: int) -> None:
    board.value[seat] += VALUES[after] - VALUES[before]
    old, new = THREATS[before], THREATS[after]
    if old != new:
        board.count[seat, old] -= 1
        board.count[seat, new] += 1
        board.where[seat, old, point >> 6] ^= 1 << (point & 63)
        board.where[seat, new, point >> 6] ^= 1 << (point & 63)


@lean
def next_threat(board: Any, seat: int, threat: int, start: int) -> int:
    """The first point at or after `start` where `seat` would make `threat`, or 0 if there is none.

    It does not work for the threat level QUIET.
    """
    unseen = int64(-1) << (start & 63)
    for word in range(start >> 6, _WORDS):
        bits = board.where[seat, threat, word] & unseen
        if bits:
            return 64 * word + lowest(bits)
        unseen = -1
    return 0
