"""A board that keeps, stone by stone, what each side would make on every empty point."""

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
"""Added to a position's point numbers, so that no line runs off the arrays."""
END = MARGIN + SIZE * STRIDE
_SPAN = END + MARGIN
_WORDS = _SPAN // 64 + 1
_OFFSETS = np.array([[step * away for away in range(-REACH, REACH + 1) if away] for step in STEPS])

int64 = cast(Callable[[int], int], np.int64)
"""Keeps Numba from compiling a copy of a function for a literal or a narrow argument."""

BOARD = np.dtype(
    [
        ("key", np.int64),
        ("value", np.int64, 2),  # by seat, over all empty points
        ("count", np.int64, (2, FIVE + 1)),  # empty points, by seat and threat
        ("where", np.int64, (2, FIVE + 1, _WORDS)),  # the same points, as bits
        ("lines", np.uint16, (_SPAN, len(STEPS))),
        ("stars", np.uint16, (_SPAN, 2)),
        ("empty", np.uint8, _SPAN),
    ],
    align=True,
)


def board_of(stones: tuple[int, int]) -> Any:
    """An array of one `BOARD`."""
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
    """Put a stone of `seat` on the point, or take it off again."""
    board.key ^= mix(2 * point + seat)
    board.empty[point] = not board.empty[point]
    for side in range(2):
        star, none = int64(board.stars[point, side]), int64(0)
        before, after = (none, star) if board.empty[point] else (star, none)
        _recount(board, point, side, before, after)
    for line in range(len(STEPS)):
        for place in range(SIGHT):
            # Unsigned, which spares Numba's handling of negative indices.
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
    """The first point from `start` on where `seat` would make this threat, or 0. Not for QUIET."""
    unseen = int64(-1) << (start & 63)
    for word in range(start >> 6, _WORDS):
        bits = board.where[seat, threat, word] & unseen
        if bits:
            return 64 * word + lowest(bits)
        unseen = -1
    return 0
