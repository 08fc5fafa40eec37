"""Checks whether a seat may make a move, and says why not if it may not."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import product

from kibitz.core import Event, IllegalAction, listing, name, names
from kibitz.games.catan import cards as c
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import (
    ALL_CORNERS,
    ANY,
    CORNERS,
    EDGE_BIT,
    EDGES_AT,
    HEXES,
    RIM_BITS,
    TOO_CLOSE,
    WAYS,
    Edge,
)
from kibitz.games.catan.cards import KINDS, RESOURCES, Cards, covers, spelled
from kibitz.games.catan.notation import End, Moves, Roll, written
from kibitz.games.catan.state import CatanState, Phase
from kibitz.kit.board.squares import members

Targets = tuple[tuple[int, int], ...]
_PROGRESS = (ev.RoadBuildingPlayed, ev.PlentyPlayed, ev.MonopolyPlayed)
_BUILDS = (ev.RoadBuilt, ev.Settled, ev.CityBuilt, ev.Bought)
_IN_PHASE: dict[Phase, tuple[tuple[type[Event], ...], str]] = {
    Phase.OPENING: ((ev.Settled, ev.RoadBuilt), "Place one settlement, and then one road."),
    Phase.ROLL: ((Roll, *_PROGRESS), "Before the roll you may only play a development card."),
    Phase.DISCARD: ((ev.Discarded,), "You have to discard."),
    Phase.ROBBER: ((ev.RobberMoved,), "You have to move the robber first."),
    Phase.TURN: (
        (End, *_BUILDS, *_PROGRESS, ev.BankTraded, ev.Offered),
        "You have rolled, and may now build, trade, play a card or end your turn.",
    ),
    Phase.ANSWER: (
        (ev.Accepted, ev.Declined, ev.Countered),
        "Accept, decline or counter. You can trade only with the player whose turn it is.",
    ),
    Phase.PICK: ((ev.Traded, ev.Withdrew), 'Begin with "trade with" and a name, or "no trade".'),
}
LAST = (End, Roll, ev.Offered, ev.Discarded, ev.Accepted, ev.Declined, ev.Countered)
"""The kinds of move that end an answer: no other move may follow one of them."""


@lru_cache(maxsize=4096)
def edges_from(corners: int) -> int:
    edges = 0
    for corner in members(corners):
        edges |= EDGES_AT[corner]
    return edges


def road_places(state: CatanState, seat: int, after: Edge | None = None) -> int:
    """The edges where the seat may build a road, as a bit mask.

    If `after` is given, the seat is treated as having already built a road on that edge.
    """
    reach, paved, used = state.reach[seat], state.paved, state.roads[seat].bit_count()
    if after:
        reach, paved, used = (
            reach | 1 << after[0] | 1 << after[1],
            paved | EDGE_BIT[after],
            used + 1,
        )
    return edges_from(reach & ~state.blocked(seat)) & ~paved if used < c.MAX_ROADS else 0


def settlement_places(state: CatanState, seat: int) -> int:
    if state.settlements[seat].bit_count() == c.MAX_SETTLEMENTS:
        return 0
    return (ALL_CORNERS if state.phase is Phase.OPENING else state.reach[seat]) & ~state.crowded


def city_places(state: CatanState, seat: int) -> int:
    return state.settlements[seat] if state.cities[seat].bit_count() < c.MAX_CITIES else 0


def targets(state: CatanState, seat: int) -> Targets:
    """The other seats that have a card to steal, each with a bit mask of its buildings' corners."""
    holders = (other for other in state.seats if other != seat and state.counts[other])
    return tuple([(other, state.settlements[other] | state.cities[other]) for other in holders])


def victims(state: CatanState, seat: int, letter: str) -> list[int]:
    return [other for other, buildings in targets(state, seat) if buildings & RIM_BITS[letter]]


def may_offer(state: CatanState) -> bool:
    return len(state.offers) < state.options.offers


def checked(state: CatanState, seat: int, moves: Moves) -> Moves:
    """Checks the moves of one answer in order, and returns them with implied details filled in.

    Raises `IllegalAction` if a move is not legal after the moves before it have been made.
    """
    if state.phase is Phase.OPENING and [*map(type, moves)] != [ev.Settled, ev.RoadBuilt]:
        raise IllegalAction(_IN_PHASE[Phase.OPENING][1])
    trial, done = state.copy(), list[Event]()
    for given in moves:
        if done and isinstance(done[-1], LAST):
            raise IllegalAction(f'No move can follow "{written(done[-1])}" in the same answer.')
        move = completed(trial, given)
        try:
            _check(trial, seat, move)
        except IllegalAction as error:
            when = f' after "{written(done[-1])}"' if done else ""
            what = "accept" if isinstance(move, ev.Traded) and move.partner == seat else None
            raise IllegalAction(f'"{what or written(move)}" is not legal{when}. {error}') from None
        trial.apply(move)
        done.append(move)
    return tuple(done)


def completed(state: CatanState, move: Event) -> Event:
    """Fills in the details of a move that leave no choice, such as the terms of a trade or the only
    seat that can be robbed. An offer made in reply to an offer becomes a counter-offer.
    """
    if isinstance(move, ev.Offered) and state.phase is Phase.ANSWER:
        back = move.to in (None, state.active)
        return ev.Countered(move.seat, move.give, move.get) if back else move
    if isinstance(move, ev.Traded):
        anyone = move.partner == move.seat and len(state.deals) == 1
        return next((deal for deal in state.deals if anyone or deal.partner == move.partner), move)
    if isinstance(move, ev.RobberMoved) and move.victim is None and move.hex in HEXES:
        found = victims(state, move.seat, move.hex)
        return replace(move, victim=found[0]) if len(found) == 1 else move
    return move


def _need(holds: object, otherwise: str) -> None:
    if not holds:
        raise IllegalAction(otherwise)


def _check(state: CatanState, seat: int, move: Event) -> None:
    allowed, instead = _IN_PHASE[state.phase]
    if isinstance(move, ev.RobberMoved) and move.knight:
        _need(state.phase in (Phase.ROLL, Phase.TURN), instead)
        _check_card(state, seat, c.KNIGHT)
    else:
        _need(isinstance(move, allowed), instead)
    match move:
        case ev.RoadBuilt(_, edge) if state.phase is Phase.OPENING:
            _check_edge(edge)
            bare = [at for at in members(state.settlements[seat]) if not state.paved & EDGES_AT[at]]
            _need(bare[0] in edge, f"The road must touch your new settlement, at {bare[0]}.")
        case ev.RoadBuilt(_, edge):
            _check_road(state, seat, edge)
            _check_hand(state, seat, c.ROAD)
        case ev.Settled(_, corner):
            _check_settlement(state, seat, corner)
        case ev.CityBuilt(_, corner):
            _need(state.settlements[seat] >> corner & 1, f"You have no settlement at {corner}.")
            _need(city_places(state, seat), f"All {c.MAX_CITIES} of your cities are built.")
            _check_hand(state, seat, c.CITY)
        case ev.Bought():
            _need(state.deck_size, "No development cards are left.")
            _check_hand(state, seat, c.DEVELOPMENT)
        case ev.RobberMoved(_, letter, victim):
            _check_robber(state, seat, letter, victim)
        case ev.RoadBuildingPlayed(_, (first, *second)):
            _check_card(state, seat, c.ROAD_BUILDING)
            _check_road(state, seat, first)
            _need(second or not road_places(state, seat, first), "Name two edges.")
            for edge in second:
                _check_road(state, seat, edge, first)
        case ev.PlentyPlayed(_, cards):
            _check_card(state, seat, c.YEAR_OF_PLENTY)
            _check_bank(state, cards)
            _need(0 < sum(cards) == min(2, sum(state.bank)), "Name two resources.")
        case ev.MonopolyPlayed():
            _check_card(state, seat, c.MONOPOLY)
        case ev.Discarded(_, cards):
            due = state.counts[seat] // 2
            _need(sum(cards) == due, f"You must discard {due} cards, and that is {sum(cards)}.")
            _check_hand(state, seat, cards)
        case _:
            _check_trade(state, seat, move)


def _check_trade(state: CatanState, seat: int, move: Event) -> None:
    match move:
        case ev.BankTraded(_, give, get):
            _check_terms(state, seat, give, get)
            _check_bank(state, get)
            rates = listing(f"{state.rates[seat][k]} {RESOURCES[k]}" for k in KINDS if give[k])
            _need(sum(get) in _lots(state, seat, give), f"Your price for one card is {rates}.")
        case ev.Offered(_, to, give, get):
            _need(state.options.offers, "Players may not trade with each other in this game.")
            _need(may_offer(state), "You have no offers left this turn.")
            others = state.others(seat)
            _need(to is None or to in others, f"The other players are {names(others)}.")
            _check_terms(state, seat, give, get)
        case ev.Countered(_, give, get):
            _check_terms(state, seat, give, get)
        case ev.Accepted():
            _check_hand(state, seat, state.offers[-1].get)
        case ev.Traded(_, _, give):
            willing = " or ".join(name(deal.partner) for deal in state.deals)
            _need(move in state.deals, f"You can trade with {willing}.")
            _check_hand(state, seat, give)


def _check_hand(state: CatanState, seat: int, cost: Cards) -> None:
    hand = state.hands[seat]
    if not covers(hand, cost):
        held = _shortfall(hand, cost)
        unseen = sum(hand) < state.counts[seat]
        note = " A card that you steal counts only from your next answer." if unseen else ""
        raise IllegalAction(f"It takes {spelled(cost)}, and you have {held}.{note}")


def _check_bank(state: CatanState, cards: Cards) -> None:
    _need(covers(state.bank, cards), f"The bank has {_shortfall(state.bank, cards)}.")


def _shortfall(held: Cards, wanted: Cards) -> str:
    return listing(f"{held[k] or 'no'} {RESOURCES[k]}" for k in KINDS if held[k] < wanted[k])


def _check_terms(state: CatanState, seat: int, give: Cards, get: Cards) -> None:
    _need(any(give) and any(get), "Each side must give something.")
    _need(not any(map(min, give, get)), "No resource may be on both sides.")
    _need(covers(c.BANK, get), f"There are only {c.BANK[0]} cards of each resource.")
    _check_hand(state, seat, give)


def _lots(state: CatanState, seat: int, give: Cards) -> Iterable[int]:
    """Returns each number of cards that the bank could pay in exchange for exactly the cards in
    `give`.

    There may be several, because a seat with a port may still choose to pay a worse rate.
    """
    ports = state.island.port_at
    own = members(state.settlements[seat] | state.cities[seat])
    general = {3 for corner in own if corner in ports and ports[corner].takes == ANY}
    each = [
        {count // rate for rate in {4, best, *general} if count % rate == 0}
        for count, best in zip(give, state.rates[seat], strict=True)
    ]
    return map(sum, product(*each))


def _check_card(state: CatanState, seat: int, card: str) -> None:
    _need(card in state.developments[seat], f"You hold no {card} card.")
    _need(not state.card_played, "You have already played a development card this turn.")
    _need(card in state.playable(seat), "A card cannot be played in the turn that it was bought.")


def _check_corner(corner: int) -> None:
    _need(corner in CORNERS, f"Corners are numbered from 1 to {len(CORNERS)}.")


def _check_edge(edge: Edge) -> None:
    for corner in edge:
        _check_corner(corner)
    if edge not in EDGE_BIT:
        joins = (f"{at} joins {listing(str(to) for to, _ in WAYS[at])}" for at in edge)
        raise IllegalAction(f"There is no such edge: {'; '.join(joins)}.")


def _check_road(state: CatanState, seat: int, edge: Edge, after: Edge | None = None) -> None:
    _check_edge(edge)
    where = ev.edge_name(edge)
    _need(edge != after and not state.paved & EDGE_BIT[edge], f"{where} already has a road.")
    used = state.roads[seat].bit_count() + (after is not None)
    _need(used < c.MAX_ROADS, f"All {c.MAX_ROADS} of your roads are built.")
    if not road_places(state, seat, after) & EDGE_BIT[edge]:
        touches = any(state.reach[seat] >> corner & 1 or corner in (after or ()) for corner in edge)
        _need(touches, f"{where} touches none of your roads or buildings.")
        raise IllegalAction("You cannot build on through another player's building.")


def _check_settlement(state: CatanState, seat: int, corner: int) -> None:
    _check_corner(corner)
    _need(not state.built >> corner & 1, f"Corner {corner} already has a building.")
    beside = listing(map(str, members(state.built & TOO_CLOSE[corner])))
    _need(not beside, f"It is one edge away from the building at {beside}.")
    if state.phase is not Phase.OPENING:
        _need(state.reach[seat] >> corner & 1, f"None of your roads leads to {corner}.")
        spare = settlement_places(state, seat)
        _need(spare, f"All {c.MAX_SETTLEMENTS} of your settlements are out. A city frees one.")
        _check_hand(state, seat, c.SETTLEMENT)


def _check_robber(state: CatanState, seat: int, letter: str, victim: int | None) -> None:
    _need(letter in HEXES, "Hexes are lettered from A to S.")
    _need(letter != state.robber, f"The robber must leave {letter}.")
    if found := victims(state, seat, letter):
        _need(victim in found, f"At {letter} you must rob {' or '.join(map(name, found))}.")
    else:
        _need(victim is None, f"Nobody can be robbed at {letter}.")
