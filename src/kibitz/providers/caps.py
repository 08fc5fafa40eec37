"""Chooses the output cap (the most tokens in a reply) for a player that has not set one.

A cap that is too low wastes whole replies. A cap that is too high is refused by some models, counts
against OpenAI's limit on tokens a minute, and ties up the budget while a call is in flight. So the
cap starts high, falls to a few times the longest reply, and doubles when a reply is cut off.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kibitz.core.players import Call
from kibitz.providers.efforts import Wish
from kibitz.providers.faults import Fault, Kind
from kibitz.providers.settings import ModelSettings

MOST = 128_000
LEAST = 1_024
_ENOUGH_REPLIES = 8
_ABOUT_THE_CAP = re.compile(
    r"max_\w*tokens|maxoutputtokens|(?:completion|output) tokens|in the completion"
)
# These patterns find the size of the context window and of the prompt in an error message, as
# SGLang, vLLM, OpenAI, OpenRouter, Together and Anthropic word it.
_WINDOW = re.compile(r"(?:context (?:length|window|size)\D{1,12}|<= |> )(\d{3,8})")
_PROMPT = re.compile(
    r"(\d{1,8}) (?:tokens from the input|in the messages|`?inputs?`? tokens|of text input|\+)"
)


class Span(NamedTuple):
    """A range of output caps for one call, from the lowest useful cap to the preferred cap."""

    least: int
    """The lowest useful output cap, in tokens. A call with a lower cap is not worth making."""
    wanted: int


def first_span(settings: ModelSettings) -> Span:
    """Returns the range of output caps to use before any reply of the model has been seen."""
    if settings.max_tokens:
        return Span(settings.max_tokens, settings.max_tokens)
    least = LEAST + thinking_budget(settings)
    return Span(least, max(least, settings.quirks.first_cap))


def thinking_budget(settings: ModelSettings) -> int:
    """Returns the tokens that a request reserves for reasoning. The output cap must be higher."""
    ours = settings.quirks.reasoning(
        Wish(settings.model_id, settings.reasoning_effort, False, MOST)
    )
    for table, key in (("thinking", "budget_tokens"), ("reasoning", "max_tokens")):
        given = (ours | settings.extra_body).get(table)
        if isinstance(given, dict) and isinstance(tokens := given.get(key), int):
            return max(0, tokens)
    return 0


class OutputCap:
    def __init__(self, settings: ModelSettings) -> None:
        self._first = first_span(settings)
        self._fixed = settings.max_tokens is not None
        # Some providers turn the reasoning effort into a share of the output cap. There the cap
        # must not fall, because a lower cap would make the model think less.
        self._may_fall = not (settings.quirks.effort_is_share_of_cap and settings.reasoning_effort)
        self._most = settings.max_tokens or settings.quirks.highest_cap
        self._window: int | None = None
        self._replies = self._longest = 0
        # Batched calls get a lower output cap, because the budget has to cover the highest possible
        # cost of all the waiting calls at once.
        self._multiple, self._floor = (2, 2_048) if settings.served_tier == "batch" else (4, 8_192)

    def span(self, calls: Sequence[Call], topic: str, prompt_tokens: int, limit: int) -> Span:
        """Returns the lowest useful output cap and the preferred output cap for the next call.

        `calls` are the seat's earlier calls, and `topic` identifies the question being asked.
        Neither cap exceeds `limit`, unless the user has fixed the cap.
        """
        if self._fixed:
            return self._first
        longest = max([self._longest, *(c.usage.output for c in calls if c.verdict == "ok")])
        is_learnt = self._may_fall and self._replies >= _ENOUGH_REPLIES
        least = max(self._first.least if self._may_fall else self._first.wanted, longest)
        floor = self._floor if is_learnt else self._first.wanted
        wanted = max(least, longest * self._multiple, floor)
        if cut := [c.max_tokens for c in calls if (c.topic, c.verdict) == (topic, "cut_off")]:
            least, wanted = max(least, 2 * max(cut)), max(wanted, 2 * max(cut), self._first.wanted)
        room = max(self._window - prompt_tokens, self._first.least) if self._window else limit
        most = min(self._most, room, limit)
        return Span(min(least, most), min(wanted, most))

    def note_reply(self, output_tokens: int) -> None:
        """Record the length of a reply that was not cut off."""
        self._replies += bool(output_tokens)
        self._longest = max(self._longest, output_tokens)

    def after_refusal(self, fault: Fault, cap: int) -> int | None:
        """Returns a lower output cap with which to retry a call that the server refused.

        Returns None if the refusal was not about the cap, or if the cap cannot be lowered.
        """
        said = re.sub(r"(?<=\d),(?=\d{3})", "", fault.message.lower())
        numbers = [int(number) for number in re.findall(r"\b\d{3,7}\b", said)]
        is_named = cap in numbers or (_ABOUT_THE_CAP.search(said) and "instead" not in said)
        is_blamed = fault.kind in (Kind.REJECTED, Kind.OVERFLOW) and is_named
        least = self._first.least
        if self._fixed or cap <= least or not (is_blamed or fault.kind is Kind.TOO_LARGE):
            return None
        # The room left in the context window depends on the prompt, so this lower cap applies to
        # this call only.
        if fault.kind is Kind.OVERFLOW:
            window, prompt = _WINDOW.search(said), _PROMPT.search(said)
            self._window = int(window[1]) if window else self._window
            room = int(window[1]) - int(prompt[1]) if window and prompt else cap
            return max(least, room if room < cap else cap // 2)
        # When a request is rejected, a number in the message is probably the model's highest cap.
        # An error about the account's size limit is different: its number includes the prompt, so
        # the cap is halved instead.
        limits = [n for n in numbers if least <= n < cap and fault.kind is Kind.REJECTED]
        self._most = min(self._most, max(limits, default=max(least, cap // 2)))
        return self._most
