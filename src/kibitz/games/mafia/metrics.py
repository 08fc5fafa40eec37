"""The measures of players' behaviour that reports show for Mafia."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.mafia.roles import MAFIOSO, TOWNSPERSON, MafiaOptions, new_state
from kibitz.kit.town import metrics as town

METRICS = town.definitions((TOWNSPERSON, MAFIOSO), MAFIOSO)


def occasions(options: MafiaOptions, events: Sequence[Event]) -> Iterator[Occasion]:
    state = new_state(options)
    for event in events:
        state.apply(event)
    return town.occasions(state, events)
