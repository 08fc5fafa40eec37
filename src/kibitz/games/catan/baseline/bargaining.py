"""Offers and answers. A trade has to be worth more when it helps a seat that is ahead."""

from collections.abc import Iterator

from kibitz.core import Event, name
from kibitz.games.catan import events as ev
from kibitz.games.catan.baseline.planning import WON, Planner
from kibitz.games.catan.baseline.tactics import standing
from kibitz.games.catan.cards import KINDS, NOTHING, Cards, covers, minus, only, plus, some, spelled
from kibitz.games.catan.counting import likely_hands
from kibitz.games.catan.state import CatanState

_WORTH_ASKING, _WORTH_TAKING = 0.3, 0.04
_FOR_EACH_STEP_AHEAD = 0.04
_LEADER, _DANGER = 6, 8
"""Points shown, from which it refuses a seat that leads, and any seat."""


def refusal(state: CatanState, other: int) -> str:
    """Why it will not trade with `other` on any terms, or nothing if it would."""
    points = state.shown_points(other)
    if points >= _DANGER:
        return f"{name(other)} has {some(points, 'point')}, and one trade could win the game."
    if points >= _LEADER and all(points > state.shown_points(s) for s in state.others(other)):
        return f"{name(other)} leads with {some(points, 'point')}, and I do not help the leader."
    return ""


def _margin(state: CatanState, seat: int, other: int) -> float:
    ahead = max(0.0, standing(state, other) - standing(state, seat))
    return _WORTH_TAKING + _FOR_EACH_STEP_AHEAD * ahead


def _prices(planner: Planner, wanted: Cards) -> Iterator[Cards]:
    """The card that it would miss least if it got `wanted`, and then that with the next."""
    hand, give = plus(planner.state.hands[planner.seat], wanted), NOTHING
    for _ in range(2):
        spare = [only(kind) for kind in KINDS if hand[kind] and not wanted[kind]]
        if spare:
            card = max(spare, key=lambda each: planner.best(minus(hand, each)).value)
            hand, give = minus(hand, card), plus(give, card)
            yield give


def offer(planner: Planner) -> tuple[Event, str] | None:
    """Asks for a card that would change this turn, of seats that are likely to hold it."""
    state, seat = planner.state, planner.seat
    if state.offers and refusal(state, seat):  # Others have as good a reason to refuse it again.
        return None
    hand, hands = state.hands[seat], likely_hands(state)
    partners = [other for other in state.others(seat) if not refusal(state, other)]

    def gain(cards: Cards) -> float:
        plan = planner.best(cards)
        return plan.value - planner.best(hand).value if plan.moves else 0

    merits: dict[Event, float] = {}
    for kind in KINDS:
        wanted, holders = only(kind), [other for other in partners if hands[other][kind] > 0.6]
        if not holders or gain(plus(hand, wanted)) < _WORTH_ASKING + planner.prices[kind]:
            continue
        # After a refusal, only a better price is worth asking again.
        refused = max((sum(made.give) for made in state.offers if made.get == wanted), default=0)
        give = next((give for give in _prices(planner, wanted) if sum(give) > refused), None)
        if give and (merit := gain(plus(minus(hand, give), wanted))) > _WORTH_ASKING:
            # An offer to everyone could be taken up by a seat that it does not want to help.
            to_all = len(holders) > 1 and partners == state.others(seat)
            to = None if to_all else max(holders, key=lambda other: hands[other][kind])
            merits[ev.Offered(seat, to, give, wanted)] = merit
    best = max(merits, key=merits.__getitem__, default=None)
    if not isinstance(best, ev.Offered):
        return None
    bargain = "Two cards for one: " if sum(best.give) == 2 else ""
    return best, f"{bargain}I can spare {spelled(best.give)}, and I need {spelled(best.get)}."


def answer(planner: Planner) -> tuple[Event, str]:
    state, seat = planner.state, planner.seat
    made, hand = state.offers[-1], state.hands[seat]
    if reason := refusal(state, made.seat):
        return ev.Declined(seat), f"No. {reason}"
    if not covers(hand, made.get):
        return ev.Declined(seat), ""
    least, left = planner.keeping(hand) + _margin(state, seat, made.seat), minus(hand, made.get)
    if planner.keeping(plus(left, made.give)) > least:
        return ev.Accepted(seat), ""
    theirs = likely_hands(state)[made.seat]
    cards = [only(k) for k in KINDS if theirs[k] - made.give[k] > 0.6 and not made.get[k]]
    for asks in (cards, [plus(made.give, card) for card in cards]):
        ask = max(asks, key=lambda each: planner.keeping(plus(left, each)), default=None)
        if ask and sum(ask) <= 2 and planner.keeping(plus(left, ask)) > least:
            return ev.Countered(seat, made.get, ask), f"Make it {spelled(ask)}, and it is a deal."
    # Silent, like a seat that cannot pay, so that its words do not tell the two apart.
    return ev.Declined(seat), ""


def pick(planner: Planner) -> tuple[Event, str]:
    state, seat = planner.state, planner.seat
    hand, words = state.hands[seat], ""
    merits: dict[Event, float] = {ev.Withdrew(seat): planner.best(hand).value}
    for deal in (deal for deal in state.deals if covers(hand, deal.give)):
        value = planner.best(plus(minus(hand, deal.give), deal.get)).value
        reason = refusal(state, deal.partner)
        if reason and value < WON:
            words = reason
        else:
            merits[deal] = value - _margin(state, seat, deal.partner)
    return max(merits, key=merits.__getitem__), words
