"""The events and helpers with which players speak, in their turn or out of turn."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kibitz.core import EVERYONE, Audience, Decision, Event, Game, Remark, Table, name
from kibitz.core.live import FreeTalk
from kibitz.core.seats import NAMES

_as_json = json.JSONEncoder(ensure_ascii=False).encode
# This pattern finds the characters of a speech that need more escaping than JSON gives them:
# unusual line breaks, text direction marks, and the first character of a chat template's tokens
# (<|im_end|>, <start_of_turn>, [INST]). Local model servers obey those tokens even inside a
# message.
_UNSAFE = re.compile(
    r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    r"|<(?=[|\uff5c/A-Za-z])|\[(?=/?[A-Z_]{4,24}\])"
)
_NAME = re.compile(rf"(?<![^\W_])(?ai:{'|'.join(NAMES)})(?![^\W_])")


def mentioned(words: str) -> set[int]:
    """Returns the seats whose names appear in `words`, in upper or lower case."""
    return {NAMES.index(found.capitalize()) for found in _NAME.findall(words)}


def quoted(words: str) -> str:
    """Returns `words` as a JSON string on one line, with nothing cut.

    The quoting keeps a player's speech from being mistaken for a message from the referee.
    """
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", _as_json(words))


@dataclass(frozen=True)
class Said(Event):
    seat: int
    words: str
    private: bool = False

    def text(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        """The sentence that reports this speech. It is cached because every seat is shown it."""
        if not self.words:
            return f"{name(self.seat)} says nothing."
        return f"{name(self.seat)} says{' privately' if self.private else ''}: {quoted(self.words)}"


@dataclass(frozen=True)
class Remarked(Said):
    """A remark that a player made out of turn, either aloud or as a whisper to the seat `to`.

    Rules that count speeches, or that track whose turn it is to speak, must ignore remarks.
    """

    to: int | None = None

    def text(self) -> str:
        if self.to is None:
            return super().text()
        return f"{name(self.seat)} whispers to {name(self.to)}: {quoted(self.words)}"


@dataclass(frozen=True)
class Whispered(Event):
    """Tells the table that one seat whispered to another, without revealing the words."""

    seat: int
    to: int

    def text(self) -> str:
        return f"{name(self.seat)} has whispered to {name(self.to)}."


def free_talk(
    speakers: Callable[[Any, Any], Collection[int]] = lambda options, _: range(options.seats),
    *,
    whispers: bool = False,
    replaces_speeches: bool = False,
) -> FreeTalk:
    """Returns the `FreeTalk` setting that lets players of a game talk out of turn.

    `speakers(options, state)` gives the seats that may talk. Nobody may talk if the game has an
    option named `talk` and that option is off.
    """

    def allowed(options: Any, state: Any) -> Collection[int]:
        return speakers(options, state) if getattr(options, "talk", True) else ()

    return FreeTalk(allowed, _tell, whispers, replaces_speeches)


def the_living(options: Any, state: Any) -> Collection[int]:
    return tuple(state.living)


def worth_showing(game: Game[Any, Any], event: Event, seat: int | None) -> bool:
    """Returns whether to show `event` to the person who plays `seat`.

    Two kinds of event are hidden: the public notice of a whisper that this person sent or received,
    and an empty speech in a game where people talk freely instead of taking turns to speak.
    """
    if isinstance(event, Whispered):
        return seat not in (event.seat, event.to)
    passed_over = isinstance(event, Said) and not event.words
    return not (passed_over and game.free_talk and game.free_talk.replaces_speeches)


def _tell(table: Table[Any, Any], remark: Remark) -> None:
    seat, words, to = remark
    if to is None:
        table.tell(Remarked(seat, words), to=EVERYONE)
    else:
        table.tell(Remarked(seat, words, True, to), to=(seat, to))
        table.tell(Whispered(seat, to), to=EVERYONE)


async def talk(
    table: Table[Any, Any], speakers: Iterable[int], prompt: str, *, to: Audience
) -> None:
    """Asks each of `speakers` in turn for a speech, which the audience `to` then hears."""
    private = to is not EVERYONE
    for seat in speakers:
        words = await table.ask(Decision(seat, "speech", prompt, None, secret=private))
        table.tell(Said(seat, words, private), to=to)
