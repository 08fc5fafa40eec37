"""The output cap of a player that has not set one.

Too low a cap wastes whole replies. Too high a one is refused by some models, counts against
OpenAI's tokens a minute, and ties up the budget while a call is in flight.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kibitz.core.players import Call
from kibitz.providers.faults import Fault, Kind
from kibitz.providers.settings import ModelSettings

FIRST = 32_000
MOST = 128_000
LEAST = 1_024
_FIRST_LOCAL, _MOST_LOCAL = 8_192, 32_768
"""Ollama sets memory aside for the whole cap."""
_ENOUGH_REPLIES = 8
_USUAL_FLOOR, _TIGHT_FLOOR = 8_192, 2_048
_ABOUT_THE_CAP = re.compile(
    r"max_\w*tokens|maxoutputtokens|(?:completion|output) tokens|in the completion"
)


class Span(NamedTuple):
    least: int
    """Below this, a call is not worth making."""
    wanted: int


def first_span(settings: ModelSettings) -> Span:
    """Before any reply has been seen."""
    if settings.max_tokens:
        return Span(settings.max_tokens, settings.max_tokens)
    least = LEAST + thinking_budget(settings)
    return Span(least, max(least, _FIRST_LOCAL if settings.provider == "ollama" else FIRST))


def thinking_budget(settings: ModelSettings) -> int:
    """The tokens that the user has set aside for reasoning. A cap has to be above them."""
    for table, key in (("thinking", "budget_tokens"), ("reasoning", "max_tokens")):
        given = settings.extra_body.get(table)
        if isinstance(given, dict) and isinstance(tokens := given.get(key), int):
            return max(0, tokens)
    return 0


class OutputCap:
    def __init__(self, settings: ModelSettings) -> None:
        self._first = first_span(settings)
        self._fixed = settings.max_tokens is not None
        # OpenRouter turns an effort into a share of the cap, so there a lower cap changes play.
        self._may_fall = not (settings.provider == "openrouter" and settings.reasoning_effort)
        self.most = settings.max_tokens or (_MOST_LOCAL if settings.provider == "ollama" else MOST)
        self._replies = self._longest = 0
        self._tight = False
        self._batched = settings.served_tier == "batch"
        """A whole wave's worst case has to fit in the budget at once."""

    def span(self, calls: Sequence[Call], topic: str) -> Span:
        """`calls` are the seat's, which remember what this process has not seen."""
        if self._fixed:
            return self._first
        longest = max([self._longest, *(c.usage.output for c in calls if c.verdict == "ok")])
        room = longest * (2 if self._tight or self._batched else 4)
        settled = self._may_fall and self._replies >= (1 if self._tight else _ENOUGH_REPLIES)
        floor = _TIGHT_FLOOR if self._tight or self._batched else _USUAL_FLOOR
        least = max(self._first.least if self._may_fall else self._first.wanted, longest)
        wanted = max(least, room, floor if settled else self._first.wanted)
        if cut := [c.max_tokens for c in calls if (c.topic, c.verdict) == (topic, "cut_off")]:
            least, wanted = max(least, 2 * max(cut)), max(wanted, 2 * max(cut), self._first.wanted)
        return Span(min(least, self.most), min(wanted, self.most))

    def heard(self, output_tokens: int) -> None:
        """Of a reply that ended by itself."""
        self._replies += bool(output_tokens)
        self._longest = max(self._longest, output_tokens)

    def lowered_by(self, fault: Fault, cap: int) -> bool:
        """Learn from a refusal. Returns whether a lower cap is worth trying at once."""
        said = fault.message.lower()
        self._tight |= fault.kind in (Kind.LIMITED, Kind.TOO_LARGE) and "token" in said
        numbers = [
            int(n) for n in re.findall(r"\b\d{3,7}\b", re.sub(r"(?<=\d),(?=\d{3})", "", said))
        ]
        blamed = fault.kind in (Kind.REJECTED, Kind.OVERFLOW) and (
            cap in numbers or _ABOUT_THE_CAP.search(said)
        )
        if self._fixed or cap <= self._first.least or not (blamed or fault.kind is Kind.TOO_LARGE):
            return False
        # Only a plain rejection names the model's own limit. The others count the prompt too.
        least = self._first.least
        limits = [n for n in numbers if least <= n < cap and fault.kind is Kind.REJECTED]
        self.most = min(self.most, max(limits, default=max(least, cap // 2)))
        return True
