"""The parts of a game that are used only when people play: talk out of turn, and night messages."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from kibitz.core.table import Table


class Remark(NamedTuple):
    """Words that a seat says out of turn.

    They are whispered to the seat `to`, or said to everyone if `to` is None.
    """

    seat: int
    words: str
    to: int | None = None


@dataclass(frozen=True)
class FreeTalk:
    """A game's rules for speaking out of turn, which is never allowed at night.

    Build one with `kit.talk.free_talk`.
    """

    speakers: Callable[[Any, Any], Collection[int]]
    """Gives the seats that may speak, from the game's options and state.

    The result must depend only on public events, or it would reveal secrets.
    """
    tell: Callable[[Table[Any, Any], Remark], None]
    whispers: bool = False
    replaces_speeches: bool = False
    """Whether people skip the speeches that the rules ask for, since they can talk at any time.

    Set this only if those speeches are plain table talk.
    """


@dataclass(frozen=True)
class Night:
    """The messages that people see before and during a night, which is a phase of secret actions
    that the rules begin with `Table.dusk`.
    """

    dusk: str = "Night falls. It begins when every person at the table is ready."
    ready: str = "Close my eyes"
    waiting: str = "Waiting for everyone to close their eyes\u2026"
    during: str = "It is night\u2026"
    noun: str = "the night"
