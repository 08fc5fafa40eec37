"""Defines the base classes for a game's options and for its state."""

from typing import Protocol, TypeVar

from kibitz.core.events import Event
from kibitz.core.settings import Settings

ALL = "all"
"""The name of the single side that every seat is on in a game without teams."""


class Options(Settings):
    """The base class for a game's options, which every seat may know.

    Give each field a default and a description.
    """

    seats: int


class State(Protocol):
    """The state of a match, which is built up by applying events in order.

    The referee's state is given every event. A seat's state is given only the events that the seat
    heard.
    """

    def apply(self, event: Event) -> None: ...


OptionsT = TypeVar("OptionsT", bound=Options)
StateT = TypeVar("StateT", bound=State)
