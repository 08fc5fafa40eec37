"""Draws the Gomoku board."""

from collections.abc import Sequence
from functools import cache

from kibitz.core import Event
from kibitz.core.scenes import Circle, Group, Label, Path, Rect, Scene, Shape
from kibitz.games.gomoku.position import POINTS, ROW, SIZE, STEPS, STRIDE, Gomoku
from kibitz.kit.board.state import BoardState
from kibitz.kit.drawing import gameboard
from kibitz.kit.drawing.gameboard import TOP, Layout
from kibitz.kit.drawing.tableau import WIDTH

_PITCH = 19
_LEFT, _HEAD = 37, TOP + 27
_SPAN = _PITCH * (SIZE - 1)
_LAYOUT = Layout(
    _HEAD + _SPAN + 12,
    {
        bit: (_LEFT + _PITCH * (bit % STRIDE), _HEAD + _PITCH * (bit // STRIDE))
        for bit in POINTS.values()
    },
    {bit: label for label, bit in POINTS.items()},
    8.8,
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
    steps = range(0, _SPAN + 1, _PITCH)
    lines = "".join(f"M{_LEFT} {_HEAD + at}h{_SPAN}M{_LEFT + at} {_HEAD}v{_SPAN}" for at in steps)
    shapes: list[Shape] = [
        Rect(10, TOP, WIDTH - 20, _LAYOUT.foot - TOP, "maple", 10),
        Path(lines, "ruling"),
    ]
    for number, at in enumerate(steps, 1):
        shapes.append(Label(_LEFT + at, TOP + 11, str(number), "print narrow", 12))
        shapes.append(Label(20, _HEAD + at, str(number), "print narrow", 12))
    shapes += (Circle(_LEFT + x, _HEAD + y, 2.5, "print") for x in steps[3::6] for y in steps[3::6])
    target = (Rect(-_PITCH / 2, -_PITCH / 2, _PITCH, _PITCH, "hit quiet inked", 7),)
    shapes += (Group(target, *_LAYOUT.points[bit], label) for label, bit in POINTS.items())
    return Group(tuple(shapes))
