"""What reports count in The Gang."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.gang import events as ev
from kibitz.games.gang.cards import GangOptions

METRICS = {
    "right_token": "Of its matches, those that it ended holding a correct token, won or not.",
}


def occasions(options: GangOptions, events: Sequence[Event]) -> Iterator[Occasion]:
    for event in events:
        if isinstance(event, ev.Showed):
            yield Occasion(event.seat, "right_token", event.token in event.correct)
