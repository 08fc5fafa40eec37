"""Draws the Breakthrough board.

A person makes a move by clicking two squares, so a click on a square sends only that square's name.
"""

from collections.abc import Sequence
from functools import cache

from kibitz.core import Event
from kibitz.core.scenes import Circle, Group, Path, Rect, Scene, Shape
from kibitz.games.breakthrough.position import SIZE, Breakthrough, ends
from kibitz.kit.board.state import BoardState
from kibitz.kit.drawing import gameboard

_LAYOUT = gameboard.squares(SIZE, upward=True)


def draw(state: BoardState, events: Sequence[Event], seat: int | None) -> Scene:
    position = state.position
    assert isinstance(position, Breakthrough)
    shapes: list[Shape] = [_board()]
    target = None
    if state.moves:
        source, target = ends(state.moves[-1].move)
        (x0, y0), (x1, y1) = _LAYOUT.points[source], _LAYOUT.points[target]
        shapes += (Path(f"M{x0:g} {y0:g}L{x1:g} {y1:g}", "trail"), Circle(x0, y0, 5, "trail"))
    shapes += gameboard.stones(_LAYOUT, position.pieces, target)
    words = gameboard.placed(_LAYOUT, position.pieces)
    counts = [pieces.bit_count() for pieces in position.pieces]
    return gameboard.framed(state, events, seat, _LAYOUT, shapes, words, counts)


@cache
def _board() -> Group:
    return gameboard.chequer(_LAYOUT, ("walnut", "maple"), Rect(-26, -26, 52, 52, "hit inked", 5))
