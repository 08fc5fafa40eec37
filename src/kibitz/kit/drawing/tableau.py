"""Draws a game table from above: the cloth, the seats round it, speech bubbles and votes."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from math import ceil, hypot
from typing import NamedTuple, TypeVar

from kibitz.core import Event, name
from kibitz.core.scenes import Group, Label, Path, Rect, Scene, Shape
from kibitz.kit.drawing.emblems import emblem
from kibitz.kit.drawing.lettering import wrapped
from kibitz.kit.drawing.pieces import Face, Size, badge, card, counter
from kibitz.kit.talk import Said

WIDTH = 400
PLATE = 27
"""The height that a name plate adds below a seat's cards."""
HEADING, CAPTION = 44, 40
_MARGIN, _GAP, _LINE = 8, 12, 17

EventT = TypeVar("EventT", bound=Event)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Spot(NamedTuple):
    """The position of one seat in the picture.

    `x` and `y` give the middle of the seat's top edge. `front` is the point on its edge that faces
    the middle of the table, where arrows and speech bubbles attach.
    """

    x: float
    y: float
    front: tuple[float, float]


class Ring(NamedTuple):
    """The layout of a table: its height, each seat's position, and the free space in the middle."""

    height: float
    spots: tuple[Spot, ...]
    middle: Box


@cache
def ring(seats: int, size: Size, across: int, middle: float, head: float = HEADING) -> Ring:
    """Lays out seats of the given `size` round a table, clockwise from the top left.

    The top and bottom rows hold up to `across` seats each, and other seats go down the sides.
    `middle` is the least height between the rows, and `head` is the space above the top row.
    """
    width, height = size
    down = max(0, ceil(seats / 2) - across)
    top, bottom = ceil(seats / 2) - down, seats // 2 - down
    middle = max(middle, down * (height + _GAP) - _GAP)
    start = head + height + _GAP
    foot, edge = start + middle + _GAP, _MARGIN + 2 + width / 2
    xs = [
        [_MARGIN + (WIDTH - 2 * _MARGIN) * (at + 0.5) / count for at in range(count)]
        for count in (top, bottom)
    ]
    ys = [start - _GAP / 2 + (middle + _GAP) * (at + 0.5) / down for at in range(down)]
    inset = edge + width / 2 + _GAP if down else 2 * _MARGIN
    # The `front` of a seat in a corner is moved towards the middle of the table, so that an arrow
    # from that seat does not cross the seats next to it.
    low, high = inset - _GAP, WIDTH - inset + _GAP
    spots = (
        *(Spot(x, head, (_within(x, low, high), head + height)) for x in xs[0]),
        *(Spot(WIDTH - edge, y - height / 2, (WIDTH - edge - width / 2, y)) for y in ys),
        *(Spot(x, foot, (_within(x, low, high), foot)) for x in reversed(xs[1])),
        *(Spot(edge, y - height / 2, (edge + width / 2, y)) for y in reversed(ys)),
    )
    return Ring(foot + height + 14, spots, Box(inset, start, WIDTH - 2 * inset, middle))


@cache
def cloth(height: float, *, night: bool = False) -> Group:
    return Group(
        (
            Rect(0, 0, WIDTH, height, "rail", 18),
            Rect(4, 4, WIDTH - 8, height - 8, "cloth night" if night else "cloth", 14),
        )
    )


@lru_cache(maxsize=1024)
def heading(title: str, note: str = "", sign: str = "") -> Group:
    """Draws the top line of a picture, with `title` on the left and `note` on the right.

    `sign`, if given, names an icon to draw before the title.
    """
    shapes: list[Shape] = [Label(40 if sign else 16, 22, title, "chalk bold", 15, "start")]
    if sign:
        shapes.append(Group((emblem(sign, 18, "gilt"),), 25, 22))
    if note:
        shapes.append(Label(WIDTH - 16, 22, note, "chalk", 13, "end"))
    return Group(tuple(shapes))


@cache
def plate(
    seat: int,
    width: float,
    y: float,
    *,
    own: bool = False,
    out: bool = False,
    lit: bool = False,
    x: float = 0,
) -> Group:
    """Draws a seat's name plate, just below cards whose bottom edge is at `y`.

    `own` marks the viewer's seat, `out` strikes the name through, and `lit` highlights the plate.
    """
    style = f"plate{' own' if own else ''}{' lit' if lit else ''}"
    ink = f"{'print' if own else 'chalk'} bold{' struck' if out else ''}"
    title = f"{name(seat)} (you)" if own else name(seat)
    label = Label(0, 11, title, ink + (" narrow" if own and width < 76 else ""), 13)
    return Group((Rect(-width / 2, 0, width, 22, style, 11), label), x, y + PLATE - 22)


@lru_cache(maxsize=8192)
def sitter(
    seat: int,
    spot: Spot,
    held: Group,
    size: Size,
    *,
    own: bool,
    out: bool = False,
    lit: bool = False,
    won: bool = False,
    votes: int = 0,
    sign: tuple[str, str] | None = None,
) -> Group:
    """Draws a seat with its one card, `held`, and its name. Clicking the seat chooses that player.

    `sign` is the icon and colour of an optional badge on the card.
    """
    width, height = size
    shapes: list[Shape] = [
        Rect(-width / 2 - 2, -3, width + 4, height + PLATE + 6, "hit", 9),
        held,
        plate(seat, width, height, own=own, out=out, lit=lit),
    ]
    if won:
        shapes.append(badge("star", "hue-amber", 7 - width / 2, 7))
    if sign:
        shapes.append(badge(*sign, 7 - width / 2, height - 28))
    if votes:
        shapes.append(counter(str(votes), "hue-red", width / 2 - 7, height - 28))
    return Group(tuple(shapes), spot.x, spot.y, action=name(seat))


@lru_cache(maxsize=512)
def bubble(said: Said, box: Box, front: tuple[float, float]) -> Group:
    """Draws a speech bubble inside `box`, as near as possible to the speaker.

    `front` is the speaker's position, and the bubble's tail points towards it.
    """
    most = int((box.height - 30) // _LINE)
    lines = wrapped(said.words, box.width - 22, 13, most) or ("\u2026",)
    height = 30 + _LINE * len(lines)
    x, y = front
    left, right = box.x, box.x + box.width
    top = _within(y - height / 2, box.y, box.y + box.height - height)
    if box.y <= y <= box.y + box.height:
        base, side = _within(y, top + 18, top + height - 18), left + 1 if x < left else right - 1
        tail = f"M{side:g} {base - 8:.0f}L{x:.0f} {y:.0f}L{side:g} {base + 8:.0f}Z"
    else:
        base, side = _within(x, left + 20, right - 20), top + 1 if y < top else top + height - 1
        tip = f"{_within(x, base - 30, base + 30):.0f} {y + (2 if y < top else -2):.0f}"
        tail = f"M{base - 9:.0f} {side:g}L{tip}L{base + 9:.0f} {side:g}Z"
    style = "bubble whisper" if said.private else "bubble"
    speaker = name(said.seat) + (" whispers" if said.private else "")
    return Group(
        (
            Path(tail, style),
            Rect(left, top, box.width, height, style, 11),
            Label(left + 11, top + 14, speaker, "speaker bold", 12, "start"),
            *(
                Label(left + 11, top + 31 + _LINE * at, line, "print", 13, "start")
                for at, line in enumerate(lines)
            ),
        )
    )


@lru_cache(maxsize=512)
def notice(text: str, box: Box) -> Group:
    """Draws a message from the referee, centred in `box`.

    Line breaks in `text` are kept. If there are too many lines, only the last ones are shown.
    """
    most = int(box.height // 19)
    lines = [line for part in text.split("\n") for line in wrapped(part, box.width - 8, 14, most)]
    del lines[:-most]
    top = box.y + box.height / 2 - 9.5 * (len(lines) - 1)
    labels = (Label(0, 19 * at, line, "chalk", 14) for at, line in enumerate(lines))
    return Group(tuple(labels), box.x + box.width / 2, top)


@cache
def sky(sign: str, box: Box) -> Group:
    """Draws a large, faint sun or moon in `box`, to fill the middle of an otherwise empty table."""
    return Group((emblem(sign, 72, "gilt faint"),), box.x + box.width / 2, box.y + box.height / 2)


@lru_cache(maxsize=512)
def caption(text: str, table: Ring) -> Group:
    """Draws up to two lines of `text` in a strip below the table.

    The caller must make the picture taller by `CAPTION` to leave room for the strip.
    """
    box = Box(10, table.height - 8, WIDTH - 20, CAPTION - 2)
    lines = wrapped(text, box.width - 12, 13, 2)
    top = box.y + box.height / 2 - 8 * (len(lines) - 1)
    labels = (Label(WIDTH / 2, top + 16 * at, line, "chalk", 13) for at, line in enumerate(lines))
    return Group((Rect(*box, "well", 9), *labels))


@lru_cache(maxsize=512)
def arrows(pairs: tuple[tuple[int, int], ...], table: Ring) -> Group:
    """Draws an arrow for each pair of seats, from the first seat to the second, as for votes.

    The arrows curve towards the middle of the table.
    """
    box, shafts, heads = table.middle, [], []
    for source, target in pairs:
        (x0, y0), (x1, y1) = table.spots[source].front, table.spots[target].front
        # Each arrow bends a little to one side, so that the arrows of two seats that chose each
        # other do not overlap.
        bend_x = (x0 + x1) * 0.25 + (box.x + box.width / 2) * 0.5 + (y1 - y0) * 0.08
        bend_y = (y0 + y1) * 0.15 + (box.y + box.height / 2) * 0.7 + (x0 - x1) * 0.08
        length = hypot(x1 - bend_x, y1 - bend_y)
        dx, dy = (x1 - bend_x) / length, (y1 - bend_y) / length
        x, y = x1 - 17 * dx, y1 - 17 * dy
        shafts.append(f"M{x0:.0f} {y0:.0f}Q{bend_x:.0f} {bend_y:.0f} {x:.0f} {y:.0f}")
        heads.append(
            f"M{x + 11 * dx:.0f} {y + 11 * dy:.0f}L{x - 5 * dy:.0f} {y + 5 * dx:.0f}"
            f"L{x + 5 * dy:.0f} {y - 5 * dx:.0f}Z"
        )
    return Group((Path("".join(shafts), "arrow"), Path("".join(heads), "gilt")))


def latest(
    events: Sequence[Event], kinds: type[EventT] | tuple[type[EventT], ...]
) -> EventT | None:
    for event in reversed(events):
        if isinstance(event, kinds):
            return event
    return None


def in_words(parts: Iterable[str]) -> str:
    """Joins sentences into the text that describes a picture.

    Empty parts are skipped, and a full stop is added to each part that lacks one.
    """
    return " ".join([part if part[-1] == "." else f"{part}." for part in parts if part])


def town_ring(seats: int) -> tuple[Ring, Size]:
    """Returns the table layout and the card size for a game in which each seat has one card."""
    size = Size(78, 84) if seats <= 12 else Size(70, 64)
    return ring(seats, Size(size.width, size.height + PLATE), 4 if seats <= 12 else 5, 150), size


def plain_table(seats: int, events: Sequence[Event], seat: int | None) -> Scene:
    """Draws the default picture for a game that has no drawing code of its own.

    The picture shows the seats and the latest speech, or the latest event if nobody has spoken.
    """
    table, size = town_ring(seats)
    said = latest(events, Said)
    shapes: list[Shape] = [cloth(table.height), heading(f"{seats} players")]
    for at, spot in enumerate(table.spots):
        held = card(Face("Player", "person", "blue"), size)
        lit = said is not None and said.seat == at
        shapes.append(sitter(at, spot, held, size, own=at == seat, lit=lit))
    if said:
        shapes.append(bubble(said, table.middle, table.spots[said.seat].front))
    elif events:
        shapes.append(notice(events[-1].text(), table.middle))
    spoke = f"{name(said.seat)} spoke last" if said else ""
    return Scene(WIDTH, table.height, shapes, in_words([f"{seats} players at a table", spoke]))


def _within(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))
