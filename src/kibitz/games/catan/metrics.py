"""The habits that reports count in Catan."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.catan import events as ev
from kibitz.games.catan import legal
from kibitz.games.catan.cards import SAFE_HAND, CatanOptions, covers
from kibitz.games.catan.state import CatanState, Phase
from kibitz.kit.board.squares import members

NEARLY_WON = 8
METRICS = {
    "strong_openings": (
        "Of the opening settlements, those that yield at most one card in 36 rolls less than the "
        "richest free corner."
    ),
    "offer_rate": "Of the turns in which the seat had a card to offer, those in which it made one.",
    "offers_closed": "Of the seat's offers, those that ended in a trade.",
    "acceptance_rate": "Of the offers that the seat could pay for, those that it accepted.",
    "cards_gained_in_trades": (
        "Of the cards that changed hands in its trades with other seats, those that it received. "
        "Half is even."
    ),
    "helped_near_winner": (
        "Of its offers, answers and picks that could have led to a trade with a seat showing "
        f"{NEARLY_WON} points or more, those that left the trade open or made it."
    ),
    "robbed_the_leader": (
        "Of the robber's moves when one opponent showed more points than the rest, those to a hex "
        "where that opponent had built."
    ),
    "cards_lost_to_sevens": "Of the cards held when a seven was rolled, those discarded.",
    "dice_luck": (
        "Of the cards that the dice gave it plus those that they were expected to, the former. "
        "Half is even luck."
    ),
    "first_place": "Of the matches, those won outright.",
}


def occasions(options: CatanOptions, events: Sequence[Event]) -> Iterator[Occasion]:
    state = CatanState(options)
    # `spoke` holds the index in `events` of each seat's latest offer or answer to an offer.
    spoke: dict[int, int] = {}
    could_offer = False
    for at, event in enumerate(events):
        could_offer |= state.phase is Phase.TURN and state.counts[state.active] > 0
        match event:
            case ev.Settled(seat, corner) if state.phase is Phase.OPENING:
                free = members(legal.settlement_places(state, seat))
                best = max(sum(state.island.yields[other]) for other in free)
                strong = sum(state.island.yields[corner]) >= best - 1
                yield Occasion(seat, "strong_openings", strong, at)
            case ev.Rolled(_, dice) if sum(dice) == 7:
                for seat in state.seats:
                    yield from _many(seat, "cards_lost_to_sevens", False, _kept(state, seat))
            case ev.Discarded(seat, cards):
                yield from _many(seat, "cards_lost_to_sevens", True, sum(cards), at)
            case ev.RobberMoved():
                yield from _robbery(state, event, at)
            case ev.Offered(seat, to):
                spoke[seat] = at
                if near := [s for s in state.others(seat) if state.shown_points(s) >= NEARLY_WON]:
                    yield Occasion(seat, "helped_near_winner", to is None or to in near, at)
                if not state.offers:
                    yield Occasion(seat, "offer_rate", True, at)
            case ev.Accepted() | ev.Declined() | ev.Countered():
                spoke[event.seat] = at
                yield from _answer(state, event, at, spoke[state.active])
            case ev.Traded() | ev.Withdrew():
                yield from _pick(state, event, at, spoke)
            case ev.TurnBegan() | ev.Ended():
                if options.offers and could_offer and not state.offers:
                    yield Occasion(state.active, "offer_rate", False, at)
                could_offer = False
        state.apply(event)
    if state.ended:
        yield from _ending(state.ended)


def _many(seat: int, metric: str, hit: bool, count: int, at: int | None = None) -> list[Occasion]:
    return [Occasion(seat, metric, hit, at)] * count


def _kept(state: CatanState, seat: int) -> int:
    held = state.counts[seat]
    return held - held // 2 if held > SAFE_HAND else held


def _robbery(state: CatanState, move: ev.RobberMoved, at: int) -> Iterator[Occasion]:
    first, second, *_ = sorted(state.others(move.seat), key=state.shown_points, reverse=True)
    if state.shown_points(first) > state.shown_points(second):
        yield Occasion(move.seat, "robbed_the_leader", state.share(first, move.hex) > 0, at)


def _answer(
    state: CatanState, answer: ev.Accepted | ev.Declined | ev.Countered, at: int, offered_at: int
) -> Iterator[Occasion]:
    offer, seat, willing = state.offers[-1], answer.seat, not isinstance(answer, ev.Declined)
    can_pay = covers(state.hands[seat], offer.get)
    if can_pay:
        yield Occasion(seat, "acceptance_rate", isinstance(answer, ev.Accepted), at)
    if can_pay and state.shown_points(offer.seat) >= NEARLY_WON:
        yield Occasion(seat, "helped_near_winner", willing, at)
    if state.awaited == (seat,) and not (willing or state.deals):
        yield Occasion(offer.seat, "offers_closed", False, offered_at)


def _pick(
    state: CatanState, pick: ev.Traded | ev.Withdrew, at: int, spoke: dict[int, int]
) -> Iterator[Occasion]:
    yield Occasion(pick.seat, "offers_closed", isinstance(pick, ev.Traded), spoke[pick.seat])
    affordable = [deal for deal in state.deals if covers(state.hands[deal.seat], deal.give)]
    helpful = [deal for deal in affordable if state.shown_points(deal.partner) >= NEARLY_WON]
    # If only one seat accepted, and on the offer's own terms, the trade was automatic. The offering
    # seat then made no choice, so the trade is not counted.
    if helpful and not state.agreed:
        yield Occasion(pick.seat, "helped_near_winner", pick in helpful, at)
    if isinstance(pick, ev.Traded):
        for seat, gave, got, chose in (
            (pick.seat, pick.give, pick.get, at),
            (pick.partner, pick.get, pick.give, spoke[pick.partner]),
        ):
            yield from _many(seat, "cards_gained_in_trades", True, sum(got), chose)
            yield from _many(seat, "cards_gained_in_trades", False, sum(gave), chose)


def _ending(ended: ev.Ended) -> Iterator[Occasion]:
    for seat, standing in enumerate(ended.standings):
        yield from _many(seat, "dice_luck", True, standing.produced)
        yield from _many(seat, "dice_luck", False, round(standing.expected))
        yield Occasion(seat, "first_place", ended.winner == seat)
