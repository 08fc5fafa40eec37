"""The measures of players' behaviour that reports show for The Gang."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.gang import events as ev
from kibitz.games.gang.cards import GangOptions

METRICS = {
    "right_token": "Of its matches, those that it ended holding a correct token, won or not.",
}


def occasions(options: GangOptions, events: Sequence[Event]) -> Iterator[Occasion]:
    last_turn: dict[int, int] = {}
    for at, event in enumerate(events):
        match event:
            case ev.Passed(seat) | ev.Took(seat) | ev.Returned(seat):
                last_turn[seat] = at
            case ev.Showed(seat, token=token, correct=correct):
                yield Occasion(seat, "right_token", token in correct, last_turn[seat])


def chance_win(events: Sequence[Event]) -> float | None:
    return next((event.chance_win for event in events[-1:] if isinstance(event, ev.Ended)), None)
