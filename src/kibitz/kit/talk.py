"""Speech at the table."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kibitz.core import EVERYONE, Audience, Decision, Event, Table, name

# Line breaks and direction marks that JSON leaves alone, and the start of a chat template's own
# tokens (<|im_end|>, <start_of_turn>, [INST]), which local servers obey even inside a message.
_UNSAFE = re.compile(
    r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    r"|<(?=[|\uff5c/A-Za-z])|\[(?=/?[A-Z_]{4,24}\])"
)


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
        return f"{name(self.seat)} says{' privately' * self.private}: {quoted(self.words)}"


async def talk(
    table: Table[Any, Any], speakers: Iterable[int], prompt: str, *, to: Audience
) -> None:
    """Each of `speakers` speaks once, in turn, having heard those before."""
    private = to is not EVERYONE
    for seat in speakers:
        words = await table.ask(Decision(seat, "speech", prompt, None, secret=private))
        table.tell(Said(seat, words, private), to=to)
