"""The earlier talk that a seat is reminded of, after it has left the latest events.

Nothing here tries to recognise a promise by its wording. Talk is kept for where it was said.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from kibitz.core import Event, View
from kibitz.games.catan import events as ev
from kibitz.games.catan.state import CatanState
from kibitz.kit.talk import Said, mentioned

_ROOM = {"deal": 1600, "personal": 600, "general": 300}
"""Characters for each kind of talk, so that small talk cannot push out a deal."""
_named_in = lru_cache(maxsize=4096)(mentioned)


@dataclass
class _Stretch:
    """From the start of a turn, or from an offer, until the next of either."""

    setting: list[int]
    """The places of the events that say when it was, and what was traded or else offered."""
    addressed: tuple[int | None, ...] = ()
    """The seat that made the offer, and the seat that it named."""
    traders: tuple[int, ...] = ()
    speeches: list[tuple[int, Said]] = field(default_factory=list)

    def kind(self, said: Said, seat: int) -> str:
        if said.private or (seat in self.traders and said.seat in self.traders):
            return "deal"
        personal = seat == said.seat or seat in self.addressed or seat in _named_in(said.words)
        return "personal" if personal else "general"


def remembered(view: View[CatanState], before: int) -> set[int]:
    """The places of the latest speeches of each kind, and of the events that explain them."""
    events, room, kept = view.events, dict(_ROOM), set[int]()
    for stretch in reversed(list(_stretches(events))):
        for at, said in reversed(stretch.speeches):
            if at < before and room[kind := stretch.kind(said, view.seat)] > 0:
                new = {at, *stretch.setting} - kept
                room[kind] -= sum(len(events[place].text()) for place in new)
                kept |= new
    return {place for place in kept if place < before}


def _stretches(events: Sequence[Event]) -> Iterator[_Stretch]:
    turn, stretch = list[int](), _Stretch([])
    for at, event in enumerate(events):
        if isinstance(event, Said):
            stretch.speeches.append((at, event))
        elif isinstance(event, ev.TurnBegan):
            yield stretch
            turn, stretch = [at], _Stretch([at])
        elif isinstance(event, ev.Offered):
            yield stretch
            stretch = _Stretch([*turn, at], (event.seat, event.to))
        elif isinstance(event, ev.Traded):
            stretch.setting = [*turn, at]
            stretch.traders = (event.seat, event.partner)
    yield stretch
