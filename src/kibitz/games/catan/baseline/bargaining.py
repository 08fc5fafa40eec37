"""How the baseline makes and answers offers. It demands more from a seat that is ahead of it."""

from collections.abc import Iterator

from kibitz.core import Event, name
from kibitz.games.catan import events as ev
from kibitz.games.catan.baseline.spending import WON, Spender
from kibitz.games.catan.baseline.tactics import standing
from kibitz.games.catan.cards import KINDS, NOTHING, Cards, covers, minus, only, plus, some, spelled
from kibitz.games.catan.counting import likely_hands
from kibitz.games.catan.state import CatanState

_WORTH_ASKING, _WORTH_TAKING = 0.3, 0.04
_FOR_EACH_STEP_AHEAD = 0.04
_LEADER, _DANGER = 6, 8
"""The bot will not trade with a sole leader who shows `_LEADER` points or more, nor with any seat
that shows `_DANGER` points or more.
"""


def refusal(state: CatanState, other: int) -> str:
    """The bot's reason for refusing every trade with `other`, or "" if it is willing to trade."""
    points = state.shown_points(other)
    if points >= _DANGER:
        return f"{name(other)} has {some(points, 'point')}, and one trade could win the game."
    if points >= _LEADER and all(points > state.shown_points(s) for s in state.others(other)):
        return f"{name(other)} leads with {some(points, 'point')}, and I do not help the leader."
    return ""


def _margin(state: CatanState, seat: int, other: int) -> float:
    """The least that the bot must gain from a trade with `other` to agree to it.

    The further ahead `other` is, the more the bot demands.
    """
    ahead = max(0.0, standing(state, other) - standing(state, seat))
    return _WORTH_TAKING + _FOR_EACH_STEP_AHEAD * ahead


def _prices(spender: Spender, wanted: Cards) -> Iterator[Cards]:
    """Yields up to two payments that the bot could offer for `wanted`.

    The first is the card that it would miss least, and the second adds the card that it would miss
    next least.
    """
    hand, give = plus(spender.state.hands[spender.seat], wanted), NOTHING
    for _ in range(2):
        spare = [only(kind) for kind in KINDS if hand[kind] and not wanted[kind]]
        if spare:
            card = max(spare, key=lambda each: spender.best(minus(hand, each)).value)
            hand, give = minus(hand, card), plus(give, card)
            yield give


def offer(spender: Spender) -> tuple[Event, str] | None:
    """Chooses an offer and the words to say with it, or None if no offer is worth making.

    The bot asks for a card that would improve this turn, from seats that are likely to hold it.
    """
    state, seat = spender.state, spender.seat
    # The bot is so far ahead that it would refuse a player in its own position. It expects the
    # others to refuse too, so it makes only one offer a turn.
    if state.offers and refusal(state, seat):
        return None
    hand, hands = state.hands[seat], likely_hands(state)
    partners = [other for other in state.others(seat) if not refusal(state, other)]

    def gain(cards: Cards) -> float:
        choice = spender.best(cards)
        return choice.value - spender.best(hand).value if choice.moves else 0

    merits: dict[Event, float] = {}
    for kind in KINDS:
        wanted, holders = only(kind), [other for other in partners if hands[other][kind] > 0.6]
        if not holders or gain(plus(hand, wanted)) < _WORTH_ASKING + spender.prices[kind]:
            continue
        # If the bot has already asked for this card in this turn, it asks again only with more
        # cards.
        refused = max((sum(made.give) for made in state.offers if made.get == wanted), default=0)
        give = next((give for give in _prices(spender, wanted) if sum(give) > refused), None)
        if give and (merit := gain(plus(minus(hand, give), wanted))) > _WORTH_ASKING:
            # An offer to everyone could be accepted by a seat that the bot does not want to help.
            to_all = len(holders) > 1 and partners == state.others(seat)
            to = None if to_all else max(holders, key=lambda other: hands[other][kind])
            merits[ev.Offered(seat, to, give, wanted)] = merit
    best = max(merits, key=merits.__getitem__, default=None)
    if not isinstance(best, ev.Offered):
        return None
    bargain = "Two cards for one: " if sum(best.give) == 2 else ""
    return best, f"{bargain}I can spare {spelled(best.give)}, and I need {spelled(best.get)}."


def answer(spender: Spender) -> tuple[Event, str]:
    state, seat = spender.state, spender.seat
    made, hand = state.offers[-1], state.hands[seat]
    if reason := refusal(state, made.seat):
        return ev.Declined(seat), f"No. {reason}"
    if not covers(hand, made.get):
        return ev.Declined(seat), ""
    least, left = spender.keeping(hand) + _margin(state, seat, made.seat), minus(hand, made.get)
    if spender.keeping(plus(left, made.give)) > least:
        return ev.Accepted(seat), ""
    theirs = likely_hands(state)[made.seat]
    cards = [only(k) for k in KINDS if theirs[k] - made.give[k] > 0.6 and not made.get[k]]
    for asks in (cards, [plus(made.give, card) for card in cards]):
        ask = max(asks, key=lambda each: spender.keeping(plus(left, each)), default=None)
        if ask and sum(ask) <= 2 and spender.keeping(plus(left, ask)) > least:
            return ev.Countered(seat, made.get, ask), f"Make it {spelled(ask)}, and it is a deal."
    # The bot declines in silence, as it does when it cannot pay, so that its words reveal nothing
    # about its hand.
    return ev.Declined(seat), ""


def pick(spender: Spender) -> tuple[Event, str]:
    state, seat = spender.state, spender.seat
    hand, words = state.hands[seat], ""
    merits: dict[Event, float] = {ev.Withdrew(seat): spender.best(hand).value}
    for deal in (deal for deal in state.deals if covers(hand, deal.give)):
        value = spender.best(plus(minus(hand, deal.give), deal.get)).value
        reason = refusal(state, deal.partner)
        if reason and value < WON:
            words = reason
        else:
            merits[deal] = value - _margin(state, seat, deal.partner)
    return max(merits, key=merits.__getitem__), words
