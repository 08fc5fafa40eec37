"""Lets bots play a few matches as if they were models, to count the calls and prompt tokens."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

from kibitz.core import Chance, Match
from kibitz.games import find
from kibitz.kit.talk import quoted
from kibitz.players.attempts import Attempt
from kibitz.players.conversation import Conversation
from kibitz.players.settings import PlayerSettings
from kibitz.providers.tokens import likely_tokens
from kibitz.providers.wires.base import Completion

_MOST_MATCHES, _ENOUGH_CALLS = 8, 300
"""When bots simulate matches for a forecast, each bot stops after this many matches or calls.

A long game is therefore played only once.
"""
_NOTES = "Then " * 200
_USUAL_SPREAD = 0.2
_LEAST_DOUBT = 0.12
"""The least uncertainty in the length of a model's matches.

Even if all the bots need the same number of calls, a model may need a different number.
"""
_MOST_DOUBT = 0.65
"""The most uncertainty in the length of a model's matches.

A game's rules limit that length, so a wider range would only add impossible lengths.
"""


class Rehearsal(NamedTuple):
    """The figures of an average match, found by having bots play as if they were models.

    The calls and tokens are those of one seat.
    """

    calls: float
    prompt: float
    """The tokens of all the seat's prompts, if its replies hold nothing but the answer."""
    repeated: float
    """The part of `prompt` that repeats the start of an earlier request, and can be cached."""
    recalled: float
    """How many of the seat's earlier replies are repeated in its prompts, summed over all its
    prompts.
    """
    longest: int = 0
    """The length of the longest prompt, in characters."""
    steps: float = 1
    calls_in_a_row: float = 1
    """How many calls the match has to make one after another.

    Calls that several seats make at the same time count once.
    """
    spread: float = 0
    """How much the length of a match varies, as the standard deviation of its logarithm."""
    doubt: float = 0
    """How far the length of a model's average match may be from the bots' average, as the standard
    deviation of its logarithm.
    """


def rehearse(game: str, options: Mapping[str, Any], player: PlayerSettings) -> Rehearsal:
    return _rehearse(game, json.dumps(options), player.memory, player.defence)


@lru_cache(maxsize=64)
def _rehearse(game: str, options: str, memory: str | None, defence: bool) -> Rehearsal:
    player = PlayerSettings.of("", {"model": "function/bot", "memory": memory, "defence": defence})
    by_bot = [_matches(game, json.loads(options), player, bot) for bot in find(game).typical_bots]

    def typical(name: str) -> float:
        return geometric_mean(max(fmean(m[name] for m in own), 1e-9) for own in by_bot)

    lengths = [[max(match["calls"], 1e-9) for match in own] for own in by_bot]
    means = [math.log(fmean(own)) for own in lengths]
    return Rehearsal(
        calls=typical("calls"),
        prompt=typical("prompt"),
        repeated=typical("repeated"),
        recalled=typical("recalled"),
        longest=round(max(match["longest"] for own in by_bot for match in own)),
        steps=typical("steps"),
        calls_in_a_row=typical("calls_in_a_row"),
        spread=max(map(_spread, lengths)),
        # Treat the shortest and the longest of the bots' average match lengths as the two ends of a
        # 90% range, which is 3.3 standard deviations wide.
        doubt=min(math.hypot((max(means) - min(means)) / 3.3, _LEAST_DOUBT), _MOST_DOUBT),
    )


def _spread(lengths: Sequence[float]) -> float:
    """Returns how much `lengths` vary, as the standard deviation of the logarithm of a length.

    Two imaginary matches of the usual spread are added, which steadies the result when there are
    few lengths.
    """
    squares = sum((each / fmean(lengths) - 1) ** 2 for each in lengths) + 2 * _USUAL_SPREAD**2
    return math.sqrt(math.log1p(squares / (len(lengths) + 1)))


def _matches(game: str, options: Any, player: PlayerSettings, bot: str) -> list[dict[str, float]]:
    found: list[dict[str, float]] = []
    while len(found) < _MOST_MATCHES and sum(each["all_calls"] for each in found) < _ENOUGH_CALLS:
        found.append(
            _play(Match(find(game), f"rehearsal {len(found)}", options), player, bot, len(found))
        )
    return found


def _play(match: Match, player: PlayerSettings, bot: str, number: int) -> dict[str, float]:
    """Plays one match with `bot` in every seat, and counts its calls, tokens and steps."""
    seats, totals, longest, in_a_row = match.options.seats, Counter[str](), 0, 0
    conversations = [Conversation.of(player) for _ in range(seats)]
    while match.outcome is None:
        most = 0
        for seat, decision in match.pending.items():
            view, before = match.view(seat), totals["calls"]
            action = match.game.bots[bot](
                view, decision, Chance(f"{number}/{match.step}", str(seat))
            )
            answer = f"Answer: {action if decision.options else quoted(action)}"
            topic = f"move {match.step}"
            step = None if decision.forced else conversations[seat].decide(view, decision, topic)
            while isinstance(step, Attempt):
                texts = [message["content"] for message in step.messages]
                sizes, longest = list(map(likely_tokens, texts)), max(longest, sum(map(len, texts)))
                totals.update(calls=1, prompt=sum(sizes), recalled=len(sizes) // 2 - 1)
                totals["repeated"] += sum(sizes[:-2]) or sizes[0]
                step = step.reply(
                    Completion("complete", answer if step.is_last_question else _NOTES)
                )
            most = max(most, totals["calls"] - before)
            match.submit(seat, action)
        in_a_row += most
    each = {name: totals[name] / seats for name in ("calls", "prompt", "repeated", "recalled")}
    whole = {"all_calls": totals["calls"], "steps": match.step, "calls_in_a_row": in_a_row}
    return each | whole | {"longest": longest}
