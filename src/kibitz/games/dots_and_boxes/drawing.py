"""Draws the Dots and Boxes board."""

from collections.abc import Sequence
from functools import cache

from kibitz.core import Event
from kibitz.core.scenes import Circle, Group, Label, Path, Rect, Scene, Shape
from kibitz.games.dots_and_boxes.position import BOXES, LINES, SIZE, DotsAndBoxes
from kibitz.kit.board.squares import members
from kibitz.kit.board.state import BoardState
from kibitz.kit.drawing import gameboard
from kibitz.kit.drawing.gameboard import TOP, Layout
from kibitz.kit.drawing.tableau import WIDTH

_PITCH = 100
_LEFT, _HEAD = (WIDTH - SIZE * _PITCH) / 2, TOP + 30
_LAYOUT = Layout(
    _HEAD + SIZE * _PITCH + 30,
    {box: (_LEFT + _PITCH * (box % 4 + 0.5), _HEAD + _PITCH * (box // 4 + 0.5)) for box in BOXES},
    {box: f"box {box // 4 + 1},{box % 4 + 1}" for box in BOXES},
    24,
    gameboard.RED_BLUE,
)


def draw(state: BoardState, events: Sequence[Event], seat: int | None) -> Scene:
    position = state.position
    assert isinstance(position, DotsAndBoxes)
    shapes: list[Shape] = [_sheet()]
    shapes += (_name(label) for label, line in LINES.items() if not position.lines >> line & 1)
    for colour, boxes in zip(_LAYOUT.colours, position.boxes, strict=True):
        shapes += (_box(box, colour) for box in members(boxes))
    shapes += gameboard.stones(_LAYOUT, position.boxes, None)
    if state.moves:
        shapes.append(_line(state.moves[-1].move, "pen halo"))
    shapes += (_line(move.move, f"pen by-{_LAYOUT.colours[move.seat]}") for move in state.moves)
    shapes.append(_dots())
    words = gameboard.placed(_LAYOUT, position.boxes)
    words.append(f"Lines drawn: {'; '.join([move.move for move in state.moves]) or 'none'}")
    counts = [boxes.bit_count() for boxes in position.boxes]
    return gameboard.framed(state, events, seat, _LAYOUT, shapes, words, counts)


def _start(label: str) -> tuple[float, float]:
    row, column = divmod(LINES[label] % 16, 4)
    return _LEFT + _PITCH * column, _HEAD + _PITCH * row


@cache
def _line(label: str, style: str) -> Path:
    x, y = _start(label)
    return Path(f"M{x:g} {y:g}{label[0].lower()}{_PITCH}", style)


@cache
def _name(label: str) -> Label:
    x, y = _start(label)
    middle = (x + _PITCH / 2, y) if label[0] == "H" else (x, y + _PITCH / 2)
    return Label(*middle, label, "ink faint", 12)


@cache
def _box(box: int, colour: str) -> Rect:
    x, y = _LAYOUT.points[box]
    return Rect(x - _PITCH / 2, y - _PITCH / 2, _PITCH, _PITCH, f"{colour} wash")


@cache
def _sheet() -> Group:
    shapes: list[Shape] = [Rect(10, TOP, WIDTH - 20, _LAYOUT.foot - TOP, "paper", 10)]
    for label in LINES:
        width, height = (68, 36) if label[0] == "H" else (36, 68)
        target = Rect(-width / 2, -height / 2, width, height, "hit quiet inked", 12)
        shapes.append(Group((target,), _name(label).x, _name(label).y, label))
    return Group(tuple(shapes))


@cache
def _dots() -> Group:
    steps = range(0, SIZE * _PITCH + 1, _PITCH)
    return Group(tuple(Circle(x, y, 7, "ink") for x in steps for y in steps), _LEFT, _HEAD)
