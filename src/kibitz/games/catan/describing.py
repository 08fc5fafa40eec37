"""Describes the map and the position in words, for a seat's prompt.

Places are listed in numerical order, so that the order gives no hint of which is best.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from kibitz.core import View, listing, name, names
from kibitz.games.catan import cards as c
from kibitz.games.catan import legal
from kibitz.games.catan.board import CORNERS, EDGES, HEXES, HEXES_AT, WAYS, Island
from kibitz.games.catan.cards import RESOURCES, some, spelled
from kibitz.games.catan.counting import certain_hands
from kibitz.games.catan.events import edge_name
from kibitz.games.catan.roads import road_length
from kibitz.games.catan.sites import sites, sites_from
from kibitz.games.catan.state import CatanState, Phase
from kibitz.kit.board.squares import members


def layout(view: View[CatanState]) -> str:
    return _map(view.state.island)


@lru_cache(maxsize=64)
def _map(island: Island) -> str:
    rows = groupby(island.hexes, lambda each: HEXES[each.letter][1])
    hexes = (", ".join(f"{each.letter} {each}" for each in row) for _, row in rows)
    corners = (f"{at}: {_corners(island)[at]}; joins {_neighbours(at)}" for at in CORNERS)
    return "\n".join(
        [
            "## The map",
            "The hexes, row by row:",
            *hexes,
            "",
            "Each corner has its hexes, the cards that a settlement there collects in 36 average "
            "rolls (its yield), any port, and the corners one edge away.",
            *corners,
        ]
    )


@lru_cache(maxsize=64)
def _corners(island: Island) -> dict[int, str]:
    found = {}
    for corner in CORNERS:
        hexes = ", ".join(str(island.hex[letter]) for letter in HEXES_AT[corner])
        port = f"; {island.port_at[corner]}" if corner in island.port_at else ""
        found[corner] = f"{hexes}; yield {sum(island.yields[corner])}{port}"
    return found


def _numbers(corners: tuple[int, ...]) -> str:
    return " ".join(map(str, corners))


def _neighbours(corner: int) -> str:
    return _numbers(tuple(to for to, _ in WAYS[corner]))


def _open_corners(state: CatanState, seat: int) -> Iterator[str]:
    yield "Free corners. In brackets are the free corners one edge beyond the end of each road."
    facts = _corners(state.island)
    for corner in members(legal.settlement_places(state, seat)):
        roads = []
        for to, _ in WAYS[corner]:
            free = tuple(at for at, _ in WAYS[to] if at != corner and not state.crowded >> at & 1)
            roads.append(f"{to} ({_numbers(free)})" if free else str(to))
        yield f"{corner}: {facts[corner]}; road to {', '.join(roads)}"


def situation(view: View[CatanState]) -> str:
    state, seat = view.state, view.seat
    when = f"It is {name(state.active)}'s turn, {state.turn} of at most {state.options.max_turns}"
    lines = [f"You are {name(seat)}. {when if state.turn else 'This is the opening'}."]
    hands = certain_hands(state)
    for each in (seat, *state.others(seat)):
        lines += _player(state, each, hands[each], own=each == seat)
    stock = ", ".join(f"{n} {kind}" for n, kind in zip(state.bank, RESOURCES, strict=True))
    robbed = state.island.hex[state.robber]
    blocked = [seat for seat in state.seats if robbed.number and state.share(seat, robbed.letter)]
    blocking = f", where it blocks {names(blocked)}" if blocked else ""
    lines.append(
        f"The robber is on {robbed.letter} ({robbed}){blocking}. "
        f"The bank has {stock} and {some(state.deck_size, 'development card')}."
    )
    if progress := [card for card in state.played if card != c.KNIGHT]:
        lines.append(f"Played so far, besides Knights: {_card_counts(progress)}.")
    lines += (_open_corners if state.phase is Phase.OPENING else _prospects)(state, seat)
    if seat == state.active and (state.phase is Phase.ROBBER or c.KNIGHT in state.playable(seat)):
        lines += _hexes(state)
    return "\n".join(lines)


def _card_counts(cards: list[str] | tuple[str, ...]) -> str:
    return listing(f"{count} {card}" for card, count in Counter(cards).items())


def _player(state: CatanState, seat: int, hand: c.Cards, *, own: bool) -> Iterator[str]:
    holders = ((c.LONGEST_ROAD, state.longest_road), (c.LARGEST_ARMY, state.largest_army))
    awards = "".join(f", holds {award}" for award, holder in holders if holder == seat)
    hidden = state.points(seat) - state.shown_points(seat)
    yield (
        f"{name(seat)}{' (you)' if own else ''}: {some(state.points(seat), 'point')}"
        f"{f' ({hidden} hidden)' if hidden else ''}, road length {state.lengths[seat]}, "
        f"{some(state.knights[seat], 'Knight')} played{awards}."
    )
    if not state.reach[seat]:
        return
    unknown = state.counts[seat] - sum(hand)
    held = listing(c.counted(hand) + ([f"{unknown} unknown"] if unknown else [])) or "nothing"
    face_down = f"{state.face_down[seat]} face down" if state.face_down[seat] else "none"
    developments = _card_counts(state.developments[seat]) or face_down
    if own and seat == state.active and state.face_down[seat]:
        playable = [card for card in state.playable(seat) if card != c.VICTORY_POINT]
        developments = f"{developments} (playable this turn: {_card_counts(playable) or 'none'})"
    yield f"  Hand of {state.counts[seat]}: {held}. Development cards: {developments}."
    facts = _corners(state.island)
    for kind, corners in (("Settlements", state.settlements[seat]), ("Cities", state.cities[seat])):
        if corners:
            places = (f"{at} ({facts[at]})" if own else str(at) for at in members(corners))
            yield f"  {kind}: {', '.join(places)}."
    buildings, port_at = state.settlements[seat] | state.cities[seat], state.island.port_at
    if ports := dict.fromkeys(str(port_at[at]) for at in members(buildings) if at in port_at):
        yield f"  Trades at: {', '.join(ports)}."
    yield f"  Roads: {', '.join(edge_name(EDGES[at]) for at in members(state.roads[seat]))}."
    if not own and (ready := sites(state, seat, 0)):
        yield f"  Free corners on these roads: {', '.join(map(str, ready))}."
    yield f"  Yield in 36 rolls: {spelled(state.income[seat])}."


def _prospects(state: CatanState, seat: int) -> Iterator[str]:
    rates = ", ".join(f"{n} {kind}" for n, kind in zip(state.rates[seat], RESOURCES, strict=True))
    yield f"Your price at the bank for any one card: {rates}."
    yield (
        f"Pieces left: roads {c.MAX_ROADS - state.roads[seat].bit_count()}, "
        f"settlements {c.MAX_SETTLEMENTS - state.settlements[seat].bit_count()}, "
        f"cities {c.MAX_CITIES - state.cities[seat].bit_count()}."
    )
    if seat == state.active and state.options.offers:
        yield f"Offers left this turn: {state.options.offers - len(state.offers)}."
    facts, near = _corners(state.island), sites(state, seat, 2)
    yield "Free corners within two new roads:" if near else "No free corner is within two roads."
    for corner, route in sorted(near.items()):
        needs = f"needs {listing(map(edge_name, route))}" if route else "on your road"
        yield f"  {corner} ({facts[corner]}): {'; '.join([needs, *_rivalry(state, seat, corner)])}"
    if seat == state.active and (roads := list(_roads(state, seat))):
        yield f"Edges open to your roads: {'; '.join(roads)}."


def _rivalry(state: CatanState, seat: int, corner: int) -> Iterator[str]:
    """Describes the other players who could soon take a free corner, or settle next to it."""
    for other in state.others(seat):
        near = sites(state, other, 1)
        beside = [str(to) for to, _ in WAYS[corner] if near.get(to) == ()]
        if near.get(corner) == ():
            yield f"{name(other)}'s road already touches it"
        elif beside:
            yield f"{name(other)}'s road touches {listing(beside)}, next to it"
        elif corner in near:
            yield f"{name(other)} is one road from it"


def _roads(state: CatanState, seat: int) -> Iterator[str]:
    """Describes each edge where the seat may build a road.

    A description names the free corners that the road reaches or heads for, and the new length of
    the seat's longest road if that would grow.
    """
    blocked, reach = state.blocked(seat), state.reach[seat]
    for at in members(legal.road_places(state, seat)):
        far = sum(1 << corner for corner in EDGES[at]) & ~reach
        ahead = sites_from(far, blocked, state.paved | 1 << at, state.crowded | reach, 1)
        there = [str(corner) for corner, route in ahead.items() if not route]
        if there:
            leads = f"reaches {there[0]}"
        else:
            leads = f"heads for {listing(map(str, ahead))}" if ahead else "no free corner near"
        length = road_length(state.roads[seat] | 1 << at, blocked)
        longer = f", length {length}" if length > state.lengths[seat] else ""
        yield f"{edge_name(EDGES[at])} ({leads}{longer})"


def _hexes(state: CatanState) -> Iterator[str]:
    yield "Hexes with buildings, and the cards that each pays when its number is rolled:"
    for each in state.island.hexes:
        shares = [f"{name(s)} {n}" for s in state.seats if (n := state.share(s, each.letter))]
        if shares:
            yield f"  {each.letter} ({each}): {', '.join(shares) if each.number else 'nothing'}"
