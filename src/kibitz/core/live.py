"""What a game adds for a table with people. A match without people uses none of it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from kibitz.core.table import Table


class Remark(NamedTuple):
    """Words that a seat says unasked: to everyone, or as a whisper `to` one seat."""

    seat: int
    words: str
    to: int | None = None


@dataclass(frozen=True)
class FreeTalk:
    """Who may speak out of turn. Nobody may at night. `kit.talk.free_talk` makes one."""

    speakers: Callable[[Any, Any], Collection[int]]
    """From the options and the state. It must depend on public events alone."""
    tell: Callable[[Table[Any, Any], Remark], None]
    whispers: bool = False
    replaces_speeches: bool = False
    """The speeches that the rules ask for are only table talk, so a person is not asked."""


@dataclass(frozen=True)
class Night:
    """What people are told around a phase that begins with `Table.dusk`."""

    dusk: str = "Night falls. It begins when every person at the table is ready."
    ready: str = "Close my eyes"
    waiting: str = "Waiting for everyone to close their eyes\u2026"
    during: str = "It is night\u2026"
    noun: str = "the night"
