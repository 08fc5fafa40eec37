"""A game's options and its state."""

from typing import Protocol, TypeVar

from kibitz.core.events import Event
from kibitz.core.settings import Settings

ALL = "all"
"""The side and team of every seat in a game without teams."""


class Options(Settings):
    """A game's options, all public. Give each field a default and a description."""

    seats: int


class State(Protocol):
    """A fold of events. The referee's is fed them all, and a seat's only what that seat heard."""

    def apply(self, event: Event) -> None: ...


OptionsT = TypeVar("OptionsT", bound=Options)
StateT = TypeVar("StateT", bound=State)
