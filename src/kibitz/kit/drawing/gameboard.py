"""Drawing code that the board games share: the frame, the stones and a board of squares.

A board is drawn as one group of shapes that never changes and holds everything clickable. Stones
are drawn on top of the board, and a click on a stone reaches the board beneath.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from kibitz.core import Event, name
from kibitz.core.events import Forfeited
from kibitz.core.scenes import Circle, Group, Label, Path, Rect, Scene, Shape
from kibitz.kit.board.position import MARKS, Result
from kibitz.kit.board.squares import FILES, members
from kibitz.kit.board.state import BoardState, Ended, Moved
from kibitz.kit.drawing import tableau
from kibitz.kit.drawing.pieces import badge
from kibitz.kit.drawing.tableau import WIDTH, Box

TOP = 42
"""The y coordinate of the top edge of a board."""
Point = tuple[float, float]
BLACK_WHITE, RED_YELLOW, RED_BLUE = ("black", "white"), ("red", "yellow"), ("red", "blue")
_SEAT_XS = (88, WIDTH - 88)


class Layout(NamedTuple):
    """Where and how a board is drawn in the picture.

    `foot` is the y coordinate of the board's bottom edge. `points` and `labels` give each cell's
    centre and name, keyed by the cell's bit in a bitboard. `radius` and `colours` describe the
    stones.
    """

    foot: float
    points: Mapping[int, Point]
    labels: Mapping[int, str]
    radius: float
    colours: tuple[str, str]


@cache
def stone(seat: int, colour: str, radius: float, x: float = 0, y: float = 0) -> Group:
    """Draws a stone, with a cross for seat 0 or a ring for seat 1.

    The mark lets a viewer tell the two sides apart without relying on colour.
    """
    arm, style = radius * 0.32, f"mark on-{colour}{' fine' if radius < 12 else ''}"
    cross = Path(
        f"M{-arm:.1f} {-arm:.1f}L{arm:.1f} {arm:.1f}M{arm:.1f} {-arm:.1f}L{-arm:.1f} {arm:.1f}",
        style,
    )
    shapes = (
        Circle(0, radius * 0.1, radius, "shadow"),
        Circle(0, 0, radius, f"stone {colour}"),
        Circle(0, 0, radius * 0.4, style) if seat else cross,
    )
    return Group(shapes, x, y)


def stones(layout: Layout, bitboards: Sequence[int], last: int | None) -> list[Shape]:
    """Draws both seats' stones, with a ring round the last one played, whose bit is `last`."""
    points, radius = layout.points, layout.radius
    shapes: list[Shape] = [
        stone(seat, colour, radius, *points[bit])
        for seat, colour in enumerate(layout.colours)
        for bit in members(bitboards[seat])
    ]
    if last is not None:
        shapes.append(Circle(*points[last], radius + 1, "latest"))
    return shapes


def placed(layout: Layout, bitboards: Sequence[int]) -> list[str]:
    """Describes in words where each seat's stones are, such as "X has a1; b2"."""
    return [
        f"{MARKS[seat]} has {'; '.join([layout.labels[bit] for bit in members(bits)])}"
        for seat, bits in enumerate(bitboards)
        if bits
    ]


def winning_rows(layout: Layout, bits: int, steps: Iterable[int], length: int) -> list[Shape]:
    """Draws a stroke through every straight line of `length` stones in the bitboard `bits`.

    Each of `steps` is the difference in bit number between neighbours in one direction.
    """
    ends = [
        (layout.points[bit], layout.points[bit + step * (length - 1)])
        for step in steps
        for bit in members(bits)
        if all(bits >> bit + step * n & 1 for n in range(length))
    ]
    return [Path(f"M{a:g} {b:g}L{c:g} {d:g}", "winning") for (a, b), (c, d) in ends]


def squares(size: int, *, upward: bool, colours: tuple[str, str] = BLACK_WHITE) -> Layout:
    """Returns the layout of a square board, whose cells have the bit number 8 * rank + file.

    Rank 1 is drawn at the bottom if `upward` is true, and otherwise at the top.
    """
    pitch = 336 / size
    bits = {8 * rank + file: (file, rank) for rank in range(size) for file in range(size)}
    points = {
        bit: (
            32 + pitch * (file + 0.5),
            TOP + 12 + pitch * ((size - 1 - rank if upward else rank) + 0.5),
        )
        for bit, (file, rank) in bits.items()
    }
    labels = {bit: f"{FILES[file]}{rank + 1}" for bit, (file, rank) in bits.items()}
    return Layout(TOP + 370, points, labels, pitch * 0.39, colours)


def chequer(layout: Layout, styles: tuple[str, str], target: Shape) -> Group:
    """Draws a board whose squares alternate between two `styles`, for a layout from `squares`.

    The shape `target` is drawn on every square, as the area that a person clicks.
    """
    size = round(len(layout.points) ** 0.5)
    pitch = 336 / size
    shapes: list[Shape] = [Rect(10, TOP, WIDTH - 20, 370, "frame", 10)]
    for at in range(size):
        shapes.append(Label(layout.points[at][0], TOP + 359, FILES[at], "chalk", 13))
        shapes.append(Label(21, layout.points[8 * at][1], str(at + 1), "chalk", 13))
    for bit, point in layout.points.items():
        square = Rect(-pitch / 2, -pitch / 2, pitch, pitch, styles[(bit + bit // 8) % 2])
        shapes.append(Group((square, target), *point, layout.labels[bit]))
    return Group(tuple(shapes))


def framed(
    state: BoardState,
    events: Sequence[Event],
    seat: int | None,
    layout: Layout,
    board: Iterable[Shape],
    words: Iterable[str],
    counts: Sequence[int] = (),
) -> Scene:
    """Returns the whole picture of a board game, with the shapes of `board` at the top.

    The two players' names go below the board. Below the names goes the latest speech, or the latest
    move or result if nobody has spoken or the game is over.
    """
    news, mover = tableau.latest(events, (Moved, Ended, Forfeited)), state.position.mover
    # A forfeit or the move limit can end a game although the position itself has no result, so the
    # latest event overrides the position's result.
    result = state.position.result
    if isinstance(news, Ended):
        result = Result(news.winner, news.reason)
    elif isinstance(news, Forfeited):
        result = Result(1 - news.seat, "forfeit")
    told = news.text() if news else "X moves first."
    title = f"Move {len(state.moves)}" if state.moves else "The start"
    if result is None:
        note = f"{name(mover)} to move"
    else:
        note = "Drawn" if result.winner is None else f"{name(result.winner)} wins"
    height = layout.foot + 122
    shapes: list[Shape] = [tableau.cloth(height), tableau.heading(title, note), *board]
    for at in (0, 1):
        won = result is not None and result.winner == at
        lit = result is None and mover == at
        count = str(counts[at]) if counts else ""
        shapes.append(_seat(at, layout.foot, layout.colours[at], count, at == seat, lit, won))
    box = Box(10, layout.foot + 48, WIDTH - 20, 64)
    if state.speeches and not isinstance(news, Ended | Forfeited):
        said = state.speeches[-1]
        shapes.append(tableau.bubble(said, box, (_SEAT_XS[said.seat], layout.foot + 37)))
    else:
        shapes += (Rect(*box, "well", 9), tableau.notice(told, box))
    return Scene(WIDTH, height, shapes, tableau.in_words([told, note, *words]))


@lru_cache(maxsize=2048)
def _seat(seat: int, y: float, colour: str, count: str, own: bool, lit: bool, won: bool) -> Group:
    shapes: list[Shape] = [
        tableau.plate(seat, 88, 8, own=own, lit=lit),
        stone(seat, colour, 13, -62, 24),
    ]
    if count:
        shapes.append(Label(51, 24, count, "chalk bold", 16, "start"))
    if won:
        shapes.append(badge("star", "hue-amber", -46, 11))
    return Group(tuple(shapes), _SEAT_XS[seat], y)


def through(*points: tuple[float, float]) -> str:
    """Returns the SVG path data for straight lines that join `points` in order."""
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
