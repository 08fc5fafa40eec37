"""Speech at the table."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kibitz.core import EVERYONE, Audience, Decision, Event, Game, Remark, Table, name
from kibitz.core.live import FreeTalk
from kibitz.core.seats import NAMES

# Line breaks and direction marks that JSON leaves alone, and the start of a chat template's own
# tokens (<|im_end|>, <start_of_turn>, [INST]), which local servers obey even inside a message.
_UNSAFE = re.compile(
    r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    r"|<(?=[|\uff5c/A-Za-z])|\[(?=/?[A-Z_]{4,24}\])"
)
_NAME = re.compile(rf"(?<![^\W_])(?ai:{'|'.join(NAMES)})(?![^\W_])")


def mentioned(words: str) -> set[int]:
    """The seats whose names are among `words`, in any case."""
    return {NAMES.index(found.capitalize()) for found in _NAME.findall(words)}


def quoted(words: str) -> str:
    """`words` whole, as one JSON string on one line, so that they cannot pass for the referee."""
    text = json.dumps(words, ensure_ascii=False)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


@dataclass(frozen=True)
class Said(Event):
    seat: int
    words: str
    private: bool = False

    def text(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        """Every seat is shown it, and some more than once."""
        if not self.words:
            return f"{name(self.seat)} says nothing."
        return f"{name(self.seat)} says{' privately' if self.private else ''}: {quoted(self.words)}"


@dataclass(frozen=True)
class Remarked(Said):
    """Said out of turn. Rules that count or order speeches have to pass over it."""

    to: int | None = None

    def text(self) -> str:
        if self.to is None:
            return super().text()
        return f"{name(self.seat)} whispers to {name(self.to)}: {quoted(self.words)}"


@dataclass(frozen=True)
class Whispered(Event):
    """All that the rest of the table learns of a whisper."""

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
    """Lets `speakers` talk out of turn, unless the game's option `talk` is off."""

    def allowed(options: Any, state: Any) -> Collection[int]:
        return speakers(options, state) if getattr(options, "talk", True) else ()

    return FreeTalk(allowed, _tell, whispers, replaces_speeches)


def the_living(options: Any, state: Any) -> Collection[int]:
    return tuple(state.living)


def worth_showing(game: Game[Any, Any], event: Event, seat: int | None) -> bool:
    """To a person: not a speech that was passed over, nor the notice of their own whisper."""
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
    """Each of `speakers` speaks once, in turn, having heard those before."""
    private = to is not EVERYONE
    for seat in speakers:
        words = await table.ask(Decision(seat, "speech", prompt, None, secret=private))
        table.tell(Said(seat, words, private), to=to)
