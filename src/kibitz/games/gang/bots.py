"""A bot that plays its odds, and one that spells out its hand."""

from contextlib import suppress
from functools import lru_cache
from math import comb

from kibitz.core import Chance, Decision, View
from kibitz.games.gang import protocol
from kibitz.games.gang.asks import to_hold
from kibitz.games.gang.cards import Cards, distinct_strengths, possible_hands, strength
from kibitz.games.gang.state import GangState

_DOUBT = 0.5
"""What is left of the trust in a token each time that a partner takes it away."""


def honest(view: View[GangState], decision: Decision, chance: Chance) -> str:
    """Holds the token most likely to be correct. In a tug of war, the less sure seat gives way."""
    state, seat = view.state, view.seat
    odds = token_odds(state.board, state.hands[seat], state.seats)
    # A seat that is robbed after its last turn stays empty, which is a certain loss.
    settled = state.tokens[:seat] if state.round == state.last_round else ()
    best = max(
        (token for token in range(state.seats) if token not in settled),
        key=lambda token: odds[token] * _DOUBT ** state.robbed[seat, token],
    )
    return to_hold(state, seat, best)


def coded(view: View[GangState], decision: Decision, chance: Chance) -> str:
    """Follows the protocol if there is time and while everyone else does; otherwise is honest."""
    state, seat = view.state, view.seat
    strengths = distinct_strengths(state.board)
    if state.last_round >= protocol.rounds_needed(state.seats, len(strengths)):
        place = strengths.index(strength(state.board, state.hands[seat]))
        with suppress(protocol.OffProtocol):
            token = protocol.next_token(state.seats, len(strengths), place, state.history)
            return to_hold(state, seat, token)
    return honest(view, decision, chance)


@lru_cache(maxsize=1024)
def token_odds(board: Cards, hand: Cards, seats: int) -> tuple[float, ...]:
    """The chance that each token is correct, taking the other hands as independent."""
    own, others = strength(board, hand), seats - 1
    rivals = [
        rival
        for (first, second), rival in possible_hands(board).items()
        if first not in hand and second not in hand
    ]
    weaker = sum(rival < own for rival in rivals) / len(rivals)
    tied = rivals.count(own) / len(rivals)
    stronger = sum(rival > own for rival in rivals) / len(rivals)
    odds = [0.0] * seats
    for below in range(seats):
        for level in range(seats - below):
            ways = comb(others, below) * comb(others - below, level)
            share = ways * weaker**below * tied**level * stronger ** (others - below - level)
            for token in range(below, below + level + 1):
                odds[token] += share
    return tuple(odds)
