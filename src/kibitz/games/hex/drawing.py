"""Draws the Hex board, with the two edges that each seat must join in that seat's colour."""

from collections.abc import Sequence
from functools import cache
from math import sqrt

from kibitz.core import Event
from kibitz.core.scenes import Circle, Group, Label, Path, Rect, Scene, Shape
from kibitz.games.hex.position import CELLS, EDGES, FILES, SIZE, STRIDE, Hex, chain
from kibitz.kit.board.state import BoardState
from kibitz.kit.drawing import gameboard
from kibitz.kit.drawing.gameboard import TOP, Layout, Point, through
from kibitz.kit.drawing.tableau import WIDTH

_PITCH = 32
_SIDE = _PITCH / sqrt(3)
_HEIGHT = 264
_MIDDLE = SIZE // 2


def _centre(rank: float, file: float) -> Point:
    down, over = rank - _MIDDLE, file - _MIDDLE
    x, y = WIDTH / 2 + _PITCH * (over + down / 2), TOP + _HEIGHT / 2 + 1.5 * _SIDE * down
    return round(x, 1), round(y, 1)


_LAYOUT = Layout(
    TOP + _HEIGHT,
    {cell: _centre(*divmod(cell, STRIDE)) for cell in CELLS.values()},
    {cell: label for label, cell in CELLS.items()},
    12.5,
    gameboard.RED_BLUE,
)


def draw(state: BoardState, events: Sequence[Event], seat: int | None) -> Scene:
    position = state.position
    assert isinstance(position, Hex)
    last = CELLS[state.moves[-1].move] if state.moves else None
    shapes = [_board(), *gameboard.stones(_LAYOUT, position.stones, last)]
    if position.result:
        winner = 1 - position.mover
        near, far = (chain(edge, position.stones[winner]) for edge in EDGES[winner])
        shapes += gameboard.winning_rows(_LAYOUT, near & far, (1, STRIDE - 1, STRIDE), 2)
    words = gameboard.placed(_LAYOUT, position.stones)
    return gameboard.framed(state, events, seat, _LAYOUT, shapes, words)


@cache
def _board() -> Group:
    shapes: list[Shape] = [Rect(10, TOP, WIDTH - 20, _HEIGHT, "frame", 10)]
    for seat, colour in enumerate(_LAYOUT.colours):
        for line, outward in ((0, -1), (SIZE - 1, 1)):
            ends = [(line + 0.55 * outward, along) for along in (-0.2, SIZE - 0.8)]
            side = [_centre(*(end[::-1] if seat else end)) for end in ends]
            shapes.append(Path(through(*side), f"pen broad by-{colour}"))
        spot = _centre(_MIDDLE, SIZE + 0.4) if seat else _centre(SIZE + 0.3, _MIDDLE)
        shapes.append(gameboard.stone(seat, colour, 9, *spot))
    for at, letter in enumerate(FILES):
        shapes.append(Label(*_centre(-1.15, at), letter, "chalk", 13))
        shapes.append(Label(*_centre(at, -1.05), str(at + 1), "chalk", 13))
    right = [(0, -_SIDE), (_PITCH / 2, -_SIDE / 2), (_PITCH / 2, _SIDE / 2)]
    tile = Path(through(*right, *((-x, -y) for x, y in right)) + "Z", "maple tile")
    cell = (tile, Circle(0, 0, _LAYOUT.radius, "hit inked quiet"))
    shapes += (Group(cell, *_LAYOUT.points[bit], label) for label, bit in CELLS.items())
    return Group(tuple(shapes))
