"""Defines `Table`, through which a game's rules announce events, ask seats and draw at random."""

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
    """The rules await this object to ask for decisions.

    They are suspended until `Match` has every answer.
    """

    decisions: Sequence[Decision]

    def __await__(self) -> Generator["Asking", dict[int, str], dict[int, str]]:
        return (yield self)


@dataclass(frozen=True)
class Lull:
    """A pause in a night phase.

    A table with people waits here, so that timing does not reveal who acted. Any other match runs
    straight on.
    """

    dusk: tuple[int, ...] = ()
    """The seats that are still in the game, if this pause begins a night.

    The tuple is empty for the later pauses of the night.
    """
    speech: bool = False
    most: int = 1
    """The largest number of seats that, as far as a spectator knows, could have been asked a
    question together just before this pause.
    """

    def __await__(self) -> Generator["Lull", None, None]:
        yield self


class Table(Generic[OptionsT, StateT]):
    """The object through which a game's rules run a match.

    They use it to announce events, to ask seats for decisions and to draw at random.
    """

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
        """Returns the match's random stream of this name.

        Use a separate stream for each purpose, and the one named "deal" for the hidden set-up.
        """
        if stream not in self._streams:
            self._streams[stream] = self._new_stream(stream)
        return self._streams[stream]

    def take_sides(self, sides: Iterable[str]) -> None:
        """Records the side on which each seat starts.

        Call this before the first question. It tells the seats nothing.
        """
        self.sides = tuple(sides)

    def tell(self, event: Event, *, to: Audience) -> None:
        """Applies an event to the state and logs it for its audience.

        `to` is `EVERYONE`, `REFEREE`, a seat or several seats.
        """
        # A report could not load an event whose class the game does not list.
        if (kind := type(event).__name__) not in self._events:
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
            raise BadInput(
                "ask_all takes one decision for each seat. "
                "To ask one seat several questions, ask them one after another."
            )
        return await Asking(asked) if asked else {}

    async def dusk(self, seats: Iterable[int]) -> None:
        """Begins a night, once any people in `seats` say that they are ready.

        The next public event ends the night.
        """
        self.is_night = True
        await Lull(dusk=tuple(seats))

    async def hush(self, *, speech: bool = False, most: int = 1) -> None:
        """Ends one part of the night, such as the Seer's turn.

        When people are playing, the match pauses here whether or not any seat was asked, so that
        timing reveals nothing.

        Call this once for every question that a spectator thinks the night might hold. `most` is
        how many seats that question might be put to at once, and `speech` says whether it asks for
        a speech.
        """
        await Lull(speech=speech, most=most)
