"""Draws the Othello board."""

from collections.abc import Sequence
from functools import cache

from kibitz.core import Event
from kibitz.core.scenes import Circle, Group, Label, Rect, Scene
from kibitz.games.othello.position import PASS, Othello
from kibitz.kit.board.squares import NUMBERS
from kibitz.kit.board.state import BoardState
from kibitz.kit.drawing import gameboard
from kibitz.kit.drawing.gameboard import Layout
from kibitz.kit.drawing.tableau import WIDTH


def draw(state: BoardState, events: Sequence[Event], seat: int | None) -> Scene:
    position = state.position
    assert isinstance(position, Othello)
    layout, board = _board(position.size)
    last = NUMBERS.get(state.moves[-1].move) if state.moves else None
    shapes = [board, *gameboard.stones(layout, position.discs, last)]
    words = gameboard.placed(layout, position.discs)
    counts = [discs.bit_count() for discs in position.discs]
    return gameboard.framed(state, events, seat, layout, shapes, words, counts)


@cache
def _board(size: int) -> tuple[Layout, Group]:
    layout = gameboard.squares(size, upward=False)
    board = gameboard.chequer(layout, ("baize", "baize"), Circle(0, 0, layout.radius, "hit"))
    button = (Rect(-26, -12, 52, 24, "hit", 12), Label(0, 0, "Pass", "chalk bold on-offer", 13))
    return layout, Group((board, Group(button, WIDTH / 2, layout.foot + 24, PASS)))
