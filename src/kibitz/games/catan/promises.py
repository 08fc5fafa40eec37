"""Chooses which older talk to keep in a seat's prompt, which otherwise shows only recent events.

Nothing here tries to recognise a promise by its wording. A speech is kept for its context, such as
having been made during a trade that the seat took part in.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from kibitz.core import Event, View
from kibitz.games.catan import events as ev
from kibitz.games.catan.state import CatanState
from kibitz.kit.talk import Said, mentioned

_ROOM = {"deal": 1600, "personal": 600, "general": 300}
"""How many characters of each kind of talk are kept.

Each kind has its own limit, so that small talk cannot push out a deal.
"""
_named_in = lru_cache(maxsize=4096)(mentioned)


@dataclass
class _Stretch:
    """A part of the match that begins with a turn or an offer, and ends at the next turn or
    offer.
    """

    setting: list[int]
    """The indexes of the events that give this stretch of the match its context: the start of the
    turn, and the trade that was made or, if there was none, the offer.
    """
    addressed: tuple[int | None, ...] = ()
    """The seat that made the offer, and the seat that it was made to (None for everyone)."""
    traders: tuple[int, ...] = ()
    speeches: list[tuple[int, Said]] = field(default_factory=list)

    def kind(self, said: Said, seat: int) -> str:
        """Says how closely a speech concerns `seat`: "deal", "personal" or "general"."""
        if said.private or (seat in self.traders and said.seat in self.traders):
            return "deal"
        personal = seat == said.seat or seat in self.addressed or seat in _named_in(said.words)
        return "personal" if personal else "general"


def remembered(view: View[CatanState], before: int) -> set[int]:
    """Picks the older events to remind the seat of, and returns their indexes, all below `before`.

    They are the latest speeches of each kind that fit that kind's limit in `_ROOM`, and the turns,
    offers and trades that give those speeches their context.
    """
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
