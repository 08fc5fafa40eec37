"""Everything that happens is an event, and every event names its audience."""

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
Audience = _Public | int | Iterable[int]


@dataclass(frozen=True)
class Event:
    """Subclasses are frozen dataclasses of JSON values, tuples and other such dataclasses."""

    closes_round: ClassVar[bool] = False
    """After such an event, a seat with summary memory rewrites its notes."""

    def text(self) -> str:
        """What its audience is told. An event for one seat may say "you"."""
        raise NotImplementedError

    def data(self) -> dict[str, Any]:
        """Its fields as JSON values, which `load` takes back."""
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
    """An event, who heard it (None is everyone), and how many steps were complete by then."""

    event: Event
    audience: tuple[int, ...] | None
    step: int

    def reaches(self, seat: int | None) -> bool:
        """Seat None is a spectator."""
        return self.audience is None or seat in self.audience


def events_in(*sources: ModuleType | type[Event]) -> dict[str, type[Event]]:
    """The core's own events, those given, and those that the given modules hold, by name."""
    found = [Seated, Forfeited, *sources]
    found += [
        kind for each in sources if isinstance(each, ModuleType) for kind in vars(each).values()
    ]
    return {
        kind.__name__: kind
        for kind in found
        if isinstance(kind, type) and issubclass(kind, Event) and kind is not Event
    }
