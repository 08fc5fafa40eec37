"""Draws the Connect Four board."""

from collections.abc import Sequence
from functools import cache

from kibitz.core import Event
from kibitz.core.scenes import Circle, Group, Label, Rect, Scene, Shape
from kibitz.games.connect_four.position import COLUMNS, LABELS, ROWS, STRIDE, ConnectFour
from kibitz.kit.board.state import BoardState
from kibitz.kit.drawing import gameboard
from kibitz.kit.drawing.gameboard import TOP, Layout
from kibitz.kit.drawing.tableau import WIDTH

_PITCH = 52
_XS = [WIDTH / 2 + _PITCH * (column - COLUMNS // 2) for column in range(COLUMNS)]
_SLOTS = {column * STRIDE + row: (column, row) for column in range(COLUMNS) for row in range(ROWS)}
_LAYOUT = Layout(
    TOP + ROWS * _PITCH + 32,
    {
        bit: (_XS[column], TOP + 8 + _PITCH * (ROWS - row - 0.5))
        for bit, (column, row) in _SLOTS.items()
    },
    {bit: f"{LABELS[column]} row {row + 1}" for bit, (column, row) in _SLOTS.items()},
    21,
    gameboard.RED_YELLOW,
)


def draw(state: BoardState, events: Sequence[Event], seat: int | None) -> Scene:
    position = state.position
    assert isinstance(position, ConnectFour)
    last = None
    if state.moves:
        column = LABELS.index(state.moves[-1].move)
        last = column * STRIDE + position.height(column) - 1
    shapes = [_rack(), *gameboard.stones(_LAYOUT, position.discs, last)]
    if position.result:
        steps = (1, STRIDE - 1, STRIDE, STRIDE + 1)
        shapes += gameboard.winning_rows(_LAYOUT, position.discs[1 - position.mover], steps, 4)
    words = gameboard.placed(_LAYOUT, position.discs)
    return gameboard.framed(state, events, seat, _LAYOUT, shapes, words)


@cache
def _rack() -> Group:
    height = _LAYOUT.foot - TOP
    shapes: list[Shape] = [Rect(10, TOP, WIDTH - 20, height, "rack", 14)]
    shapes += (Circle(x, y, 21, "slot") for x, y in _LAYOUT.points.values())
    for x, label in zip(_XS, LABELS, strict=True):
        target = Rect(-_PITCH / 2, 4, _PITCH, height - 8, "hit quiet", 12)
        shapes.append(
            Group((target, Label(0, height - 15, label, "chalk bold", 13)), x, TOP, label)
        )
    return Group(tuple(shapes))
