"""Gomoku's board."""

from collections.abc import Sequence
from functools import cache

from kibitz.core import Event
from kibitz.core.scenes import Circle, Group, Label, Path, Rect, Scene, Shape
from kibitz.games.gomoku.position import POINTS, ROW, SIZE, STEPS, STRIDE, Gomoku
from kibitz.kit import gameboard
from kibitz.kit.board.state import BoardState
from kibitz.kit.gameboard import TOP, Layout
from kibitz.kit.tableau import WIDTH

_PITCH = 18.5
_XS = [43 + _PITCH * column for column in range(SIZE)]
_YS = [TOP + 32 + _PITCH * row for row in range(SIZE)]
_LAYOUT = Layout(
    TOP + WIDTH - 20,
    {bit: (_XS[bit % STRIDE], _YS[bit // STRIDE]) for bit in POINTS.values()},
    {bit: label for label, bit in POINTS.items()},
    8.5,
    gameboard.BLACK_WHITE,
)


def draw(state: BoardState, events: Sequence[Event], seat: int | None) -> Scene:
    position = state.position
    assert isinstance(position, Gomoku)
    last = POINTS[state.moves[-1].move] if state.moves else None
    shapes = [_board(), *gameboard.stones(_LAYOUT, position.stones, last)]
    if position.result:
        shapes += gameboard.winning_rows(_LAYOUT, position.stones[1 - position.mover], STEPS, ROW)
    words = gameboard.placed(_LAYOUT, position.stones)
    return gameboard.framed(state, events, seat, _LAYOUT, shapes, words)


@cache
def _board() -> Group:
    shapes: list[Shape] = [Rect(10, TOP, WIDTH - 20, WIDTH - 20, "maple", 10)]
    for number, (x, y) in enumerate(zip(_XS, _YS, strict=True), 1):
        shapes += (
            Path(f"M{x:g} {_YS[0]:g}V{_YS[-1]:g}M{_XS[0]:g} {y:g}H{_XS[-1]:g}", "ruling"),
            Label(x, TOP + 13, str(number), "print", 12),
            Label(22, y, str(number), "print", 12),
        )
    target = (Circle(0, 0, _PITCH / 2, "hit inked quiet"),)
    shapes += (Group(target, *_LAYOUT.points[bit], label) for label, bit in POINTS.items())
    return Group(tuple(shapes))
