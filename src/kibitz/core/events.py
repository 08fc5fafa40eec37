"""Defines events, which record everything that happens in a match, and who is told each one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from types import ModuleType
from typing import Any, ClassVar, Self

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from kibitz.core.seats import name, names
from kibitz.core.values import value


class _Public(Enum):
    EVERYONE = "everyone"


EVERYONE = _Public.EVERYONE
REFEREE: tuple[int, ...] = ()
"""The audience of an event that no seat is told."""
Audience = _Public | int | Iterable[int]


@dataclass(frozen=True)
class Event:
    """Something that happened in a match.

    Each subclass must be a frozen dataclass. Its fields may hold JSON values, tuples, and other
    dataclasses of the same sort.
    """

    closes_round: ClassVar[bool] = False
    """Whether this event ends a round.

    A model with summary memory rewrites its notes after each round.
    """

    def text(self) -> str:
        """Returns the words that the event's audience is told.

        An event for one seat may say "you".
        """
        raise NotImplementedError

    def data(self) -> dict[str, Any]:
        """Returns the event's fields as JSON values, from which `load` can rebuild it."""
        fields: dict[str, Any] = to_jsonable_python(self)
        return fields

    @classmethod
    def load(cls, data: Mapping[str, Any]) -> Self:
        kind: type = cls
        event: Self = _validator(kind)(data)
        return event


@cache
def _validator(kind: type) -> Callable[[Any], Any]:
    return TypeAdapter(kind).validator.validate_python


@dataclass(frozen=True)
class Seated(Event):
    seat: int
    seats: int

    def text(self) -> str:
        return f"You are {name(self.seat)}. The players, in order, are {names(range(self.seats))}."


@dataclass(frozen=True)
class Forfeited(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} gave no legal move and forfeits."


@value
class Told:
    """An entry in a match's log: an event, the seats that heard it, and the step (the number of the
    round of questions) at which it happened.

    An audience of None means everyone.
    """

    event: Event
    audience: tuple[int, ...] | None
    step: int

    def reaches(self, seat: int | None) -> bool:
        """Returns whether `seat` hears this event.

        None stands for a spectator, who hears only public events.
        """
        return self.audience is None or seat in self.audience


def events_in(*sources: ModuleType | type[Event]) -> dict[str, type[Event]]:
    """Collects event classes by name, for a game's `events`.

    Each source is an event class, or a module whose event classes are all taken. `Seated` and
    `Forfeited` are always included.
    """
    found = [Seated, Forfeited, *sources]
    found += [
        kind for each in sources if isinstance(each, ModuleType) for kind in vars(each).values()
    ]
    return {
        kind.__name__: kind
        for kind in found
        if isinstance(kind, type) and issubclass(kind, Event) and kind is not Event
    }
