"""Measures how lucky each seat was with the dice and the development cards.

Each kind of luck (a "term"), such as production from the dice, adds up what chance gave, minus what
it was expected to give at that moment. Its mean is therefore zero however the seats play, so
ratings can subtract it without favouring anyone.
"""

from collections.abc import Sequence
from statistics import fmean

from kibitz.core import Event
from kibitz.games.catan import events as ev
from kibitz.games.catan.cards import KNIGHT, SAFE_HAND, VICTORY_POINT, CatanOptions
from kibitz.games.catan.state import CatanState

WEIGHTS = {
    "production": 0.0227,
    "early production": 0.0026,
    "sevens rolled": 0.0383,
    "cards at risk": -0.0206,
    VICTORY_POINT: 0.0899,
    KNIGHT: -0.0065,
}
"""How much one unit of each kind of luck adds to a seat's score. tools/catan_luck.py fits these
weights.
"""
_FADE = 0.96
"""When luck in early production is added up, each turn counts this many times as much as the turn
before.
"""


def terms(options: CatanOptions, events: Sequence[Event]) -> list[dict[str, float]]:
    """Adds up each kind of luck, such as production from the dice, over a match.

    Returns the totals for each seat.
    """
    state = CatanState(options)
    found = [dict.fromkeys(WEIGHTS, 0.0) for _ in state.seats]
    for event in events:
        if isinstance(event, ev.Drew):
            for card in (VICTORY_POINT, KNIGHT):
                found[event.seat][card] += (event.card == card) - state.deck.count(card) / len(
                    state.deck
                )
        if not isinstance(event, ev.Rolled):
            state.apply(event)
            continue
        before, counts = _surplus(state), list(state.counts)
        state.apply(event)
        seven = (sum(event.dice) == 7) - 1 / 6
        found[event.seat]["sevens rolled"] += seven
        for own, was, now, count in zip(found, before, _surplus(state), counts, strict=True):
            own["production"] += now - was
            own["early production"] += (now - was) * _FADE**state.turn
            own["cards at risk"] += seven * (count // 2) if count > SAFE_HAND else 0
    return found


def luck(options: CatanOptions, events: Sequence[Event]) -> tuple[float, ...]:
    """How much luck added to each seat's score, compared with the average seat at the table."""
    worth = [sum(WEIGHTS[name] * own[name] for name in own) for own in terms(options, events)]
    return tuple(round(each - fmean(worth), 4) for each in worth)


def _surplus(state: CatanState) -> list[float]:
    """How many more cards the dice have given each seat than they were expected to."""
    return [got - due / 36 for got, due in zip(state.produced, state.expected, strict=True)]
