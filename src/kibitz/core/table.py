"""What a game's rules can do: tell, ask and draw lots."""

from collections.abc import Callable, Container, Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic

from kibitz.core.chance import Chance
from kibitz.core.decisions import Decision
from kibitz.core.errors import BadInput
from kibitz.core.events import EVERYONE, Audience, Event, Told
from kibitz.core.state import ALL, OptionsT, StateT


@dataclass(slots=True)
class Asking:
    """Suspends the rules until `Match` has every answer."""

    decisions: Sequence[Decision]

    def __await__(self) -> Generator["Asking", dict[int, str], dict[int, str]]:
        return (yield self)


@dataclass(frozen=True)
class Lull:
    """A point in a night at which a table with people waits. Any other match runs straight on."""

    dusk: tuple[int, ...] = ()
    """At the start of a night, the seats that are still playing. Empty after a waking."""
    speech: bool = False
    most: int = 1
    """How many seats, as far as a spectator knows, the waking may have asked at once."""

    def __await__(self) -> Generator["Lull", None, None]:
        yield self


class Table(Generic[OptionsT, StateT]):
    def __init__(
        self,
        options: OptionsT,
        state: StateT,
        events: Container[str],
        chance: Callable[[str], Chance],
    ) -> None:
        self.options = options
        self.state = state
        self.seats = range(options.seats)
        self.sides = (ALL,) * options.seats
        self.log: list[Told] = []
        self.step = 0
        self.is_night = False
        self._events = events
        self._new_stream = chance
        self._streams: dict[str, Chance] = {}

    def chance(self, stream: str) -> Chance:
        """One stream for each purpose. The hidden set-up comes from "deal"."""
        if stream not in self._streams:
            self._streams[stream] = self._new_stream(stream)
        return self._streams[stream]

    def take_sides(self, sides: Iterable[str]) -> None:
        """Say where each seat starts, before the first question. No seat is told."""
        self.sides = tuple(sides)

    def tell(self, event: Event, *, to: Audience) -> None:
        """`to` is `EVERYONE`, `REFEREE`, a seat or several seats."""
        if (kind := type(event).__name__) not in self._events:  # No report could read it back.
            raise BadInput(f"List {kind} in its game's events, as in events=events_in({kind}).")
        audience = None if to is EVERYONE else (to,) if isinstance(to, int) else tuple(sorted(to))
        self.is_night &= audience is not None
        self.state.apply(event)
        self.log.append(Told(event, audience, self.step))

    async def ask(self, decision: Decision) -> str:
        return (await Asking([decision]))[decision.seat]

    async def ask_all(self, decisions: Iterable[Decision]) -> dict[int, str]:
        """Ask different seats at once. The answers come back by seat, in asking order."""
        asked = list(decisions)
        if len({decision.seat for decision in asked}) < len(asked):
            raise BadInput("ask_all takes one decision for each seat. Ask a seat's others in turn.")
        return await Asking(asked) if asked else {}

    async def dusk(self, seats: Iterable[int]) -> None:
        """Begin a night, once the people in these seats are ready. A public event ends it."""
        self.is_night = True
        await Lull(dusk=tuple(seats))

    async def hush(self, *, speech: bool = False, most: int = 1) -> None:
        """End one waking of the night, which takes its time whether or not anybody woke.

        Call it once for every question that a spectator thinks the night might hold. `most` is
        how many seats that question might be put to at once.
        """
        await Lull(speech=speech, most=most)
