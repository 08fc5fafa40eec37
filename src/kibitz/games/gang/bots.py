"""Two bots for The Gang: one takes its most likely token, and one signals its hand in a code."""

from contextlib import suppress
from functools import lru_cache
from math import comb

from kibitz.core import Chance, Decision, View
from kibitz.games.gang import protocol
from kibitz.games.gang.asks import to_hold
from kibitz.games.gang.cards import Cards, distinct_strengths, possible_hands, strength
from kibitz.games.gang.state import GangState

_DOUBT = 0.5
"""Each time a partner takes a token from the bot, the bot multiplies its estimate that this token
is its correct one by this factor.
"""


def honest(view: View[GangState], decision: Decision, chance: Chance) -> str:
    """Takes or keeps the token that is most likely to be correct for the bot's hand.

    The bot grows less sure of a token each time a partner takes it away. When two bots want the
    same token, the less confident one therefore gives up first.
    """
    state, seat = view.state, view.seat
    odds = token_odds(state.board, state.hands[seat], state.seats)
    # In the last round, never take a token from a seat that has had its final turn. That seat would
    # end without a token, and the team would certainly lose.
    final = state.tokens[:seat] if state.round == state.last_round else ()
    best = max(
        (token for token in range(state.seats) if token not in final),
        key=lambda token: odds[token] * _DOUBT ** state.robbed[seat, token],
    )
    return to_hold(state, seat, best)


def coded(view: View[GangState], decision: Decision, chance: Chance) -> str:
    """Signals the bot's hand through its token moves, using the code in `protocol`.

    The bot plays as `honest` does if the game has too few rounds for the code, or once any player
    makes a move that does not fit the code.
    """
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
    """Returns the chance that each token is the correct one for `hand`.

    The other players' hands are treated as independent of each other, which is an approximation.
    """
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
