"""Draws the panels below the island: the viewer's hand, a row for each seat, and recent events."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from kibitz.core import Event, name
from kibitz.core.scenes import Group, Label, Rect, Shape
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan.cards import KINDS, RESOURCES, Cards
from kibitz.games.catan.counting import certain_hands
from kibitz.games.catan.drawing.island import FOOT
from kibitz.games.catan.drawing.pieces import COLOURS, LANDS, icon, ink_on, tile
from kibitz.games.catan.state import CatanState
from kibitz.kit.drawing.lettering import wrapped
from kibitz.kit.drawing.tableau import WIDTH
from kibitz.kit.talk import Said

_HAND, _HEADS, _ROW, _LINES = FOOT + 6, FOOT + 80, 22, 4
_NEWS = 16 * _LINES + 8
_DEVELOPMENTS = {
    c.KNIGHT: ("Knight", "knight"),
    c.ROAD_BUILDING: ("Roads", "free roads"),
    c.YEAR_OF_PLENTY: ("Plenty", "plenty"),
    c.MONOPOLY: ("Monop.", "monopoly"),
    c.VICTORY_POINT: ("Point", ""),
}
"""For each development card, its short label and the first words of the move that plays it."""
_POINTS, _CARDS, _UNKNOWN, _FACE_DOWN, _KNIGHTS, _LENGTH, _LUCK = 82, 110, 215, 244, 272, 299, 354


def height(state: CatanState) -> float:
    return _HEADS + 16 + _ROW * len(state.seats) + _NEWS + 10


def shapes(state: CatanState, events: Sequence[Event], seat: int | None) -> Iterator[Shape]:
    if seat is None:
        yield _hand(state.bank, None, ("The bank", f"{state.deck_size} in the deck"))
    else:
        yield _hand(state.hands[seat], state.rates[seat], ())
        yield _developments(state.developments[seat]) if state.developments[seat] else _prices()
    yield _heads()
    for each, hand in enumerate(certain_hands(state)):
        points = state.ended.standings[each].points if state.ended else state.points(each)
        unknown = state.counts[each] - sum(hand)
        figures = (
            (_POINTS, str(points), False),
            (_UNKNOWN, str(unknown or ""), False),
            (_FACE_DOWN, str(state.face_down[each] or ""), False),
            (_KNIGHTS, str(state.knights[each] or ""), state.largest_army == each),
            (_LENGTH, str(state.lengths[each]), state.longest_road == each),
            (_LUCK, f"{state.produced[each]} / {state.expected[each] / 36:.0f}", False),
        )
        lit = each == (state.ended.winner if state.ended else state.active if state.turn else None)
        row = (
            _name(each, own=each == seat, lit=lit),
            _counts(hand),
            *(_figure(*f) for f in figures),
        )
        action = f"rob {name(each)} | trade with {name(each)}"
        yield Group(row, 0, _HEADS + 21 + _ROW * each, action)
    yield Group((_news(tuple(events[-2 * _LINES :])),), 0, height(state) - _NEWS - 10)


@lru_cache(maxsize=4096)
def _hand(cards: Cards, rates: Cards | None, notes: tuple[str, ...]) -> Group:
    found = [_card(kind, cards[kind], rates[kind] if rates else 4) for kind in KINDS]
    labels = [Label(250, 20 + 19 * at, note, "chalk", 13, "start") for at, note in enumerate(notes)]
    return Group((*found, *labels), 0, _HAND)


@cache
def _card(kind: int, count: int, rate: int) -> Group:
    resource = RESOURCES[kind]
    found: list[Shape] = [
        Rect(-21, 0, 42, 58, "stock", 6),
        Group((tile(resource, 36),), 0, 21),
        Label(0 if rate == 4 else -11, 48.5, str(count), "print bold", 15),
    ]
    if rate < 4:
        found.append(Label(9, 49, f"{rate}:1", "print faint", 12))
    if not count:
        found.append(Rect(-21, 0, 42, 58, "cloth faint", 6))
    return Group((*found, Rect(-21, 0, 42, 58, "hit quiet", 6)), 32 + 46 * kind, 0, resource)


@lru_cache(maxsize=1024)
def _developments(held: tuple[str, ...]) -> Group:
    found = []
    for at, (card, count) in enumerate(Counter(held).items()):
        title, action = _DEVELOPMENTS[card]
        slip = (
            Rect(0, 0, 73, 18, "card back", 5),
            Label(36.5, 9, title if count == 1 else f"{count} {title}", "chalk", 12),
            Rect(0, 0, 73, 18, "hit bright", 5),
        )
        found.append(Group(slip, 242 + 76 * (at % 2), 20 * (at // 2), action))
    return Group(tuple(found), 0, _HAND)


@cache
def _prices() -> Group:
    found: list[Shape] = []
    costs = {"Road": c.ROAD, "Settlement": c.SETTLEMENT, "City": c.CITY, "Card": c.DEVELOPMENT}
    for at, (title, cost) in enumerate(costs.items()):
        found.append(Label(312, 15 * at, title, "chalk", 12, "end"))
        kinds = (RESOURCES[kind] for kind in KINDS for _ in range(cost[kind]))
        found += (Group((tile(kind, 13),), 324 + 14.5 * n, 15 * at) for n, kind in enumerate(kinds))
    return Group(tuple(found), 0, _HAND + 6)


@cache
def _heads() -> Group:
    found: list[Shape] = [icon("star", 15, "gilt", _POINTS, 0)]
    found += (Group((tile(RESOURCES[kind], 17),), _CARDS + 21 * kind, 0) for kind in KINDS)
    found += [
        Label(_UNKNOWN, 0, "?", "chalk bold", 13),
        Rect(_FACE_DOWN - 6, -8, 12, 16, "card back", 2),
        icon("dagger", 15, "chalk", _KNIGHTS, 0),
        icon("road", 15, "chalk", _LENGTH, 0),
        Label(_LUCK, 0, "dice / par", "chalk", 12),
    ]
    return Group(tuple(found), 0, _HEADS - 1)


@cache
def _name(seat: int, *, own: bool, lit: bool) -> Group:
    title = f"{name(seat)} (you)" if own else name(seat)
    return Group(
        (
            Rect(10, -10, WIDTH - 20, 20, "plate lit" if lit else "plate", 6),
            Rect(10, -10, 58, 20, COLOURS[seat], 6),
            Label(39, 0, title, f"{ink_on(seat)} bold{' narrower' if own else ''}", 12),
            Rect(10, -10, WIDTH - 20, 20, "hit bright", 6),
        )
    )


@lru_cache(maxsize=4096)
def _counts(hand: Cards) -> Group:
    found: list[Shape] = []
    for kind in (kind for kind in KINDS if hand[kind]):
        x, hue = _CARDS + 21 * kind, LANDS[RESOURCES[kind]][1]
        found += [Rect(x - 9, -8, 18, 16, hue, 3), Label(x, 0, str(hand[kind]), "chalk bold", 12)]
    return Group(tuple(found))


@lru_cache(maxsize=8192)
def _figure(x: float, text: str, awarded: bool) -> Group:
    if awarded:
        return Group((Rect(-11, -8, 22, 16, "gilt", 8), Label(0, 0, text, "print bold", 13)), x)
    return Group((Label(0, 0, text, "gilt bold" if x == _POINTS else "chalk", 13),), x)


@lru_cache(maxsize=4096)
def _news(events: tuple[Event, ...]) -> Group:
    """Draws a box with as many of the latest events as fit in it whole."""
    lines: list[tuple[str, str]] = []
    for event in reversed(events):
        if isinstance(event, ev.RoundEnded | ev.TurnBegan | ev.BoardLaid | ev.Shuffled):
            continue
        said = isinstance(event, Said)
        text = f"{name(event.seat)}: {event.words}" if isinstance(event, Said) else event.text()
        text = text.partition(". ")[0] + "." if isinstance(event, ev.Ended) else text
        more = wrapped(text, WIDTH - 36, 12, 3)
        if len(lines) + len(more) > _LINES:
            break
        lines[:0] = [(line, "gilt" if said else "chalk") for line in more]
    labels = (Label(18, 12 + 16 * at, *line, 12, "start") for at, line in enumerate(lines))
    return Group((Rect(10, 0, WIDTH - 20, _NEWS, "well", 9), *labels))
