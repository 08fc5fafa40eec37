"""Finds the bluffs in a match of Coup: claims to a card that the player did not hold."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event
from kibitz.games.coup import events as ev
from kibitz.games.coup.cards import ACTIONS, CoupOptions
from kibitz.games.coup.state import CoupState


def bluffs(options: CoupOptions, events: Sequence[Event]) -> Iterator[int]:
    """Yields the index in `events` of each action or block that claimed a card not held."""
    state = CoupState(options)
    for at, event in enumerate(events):
        if isinstance(event, ev.Declared | ev.Blocked):
            claim = event.card if isinstance(event, ev.Blocked) else ACTIONS[event.action].claim
            if claim and claim not in state.hands[event.seat]:
                yield at
        state.apply(event)
