"""Puts a few typical questions to a player, to see whether the player is set up correctly and how
many dollars its calls cost.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Self

from kibitz.core import BadInput, Chance, Game, Match
from kibitz.core.chance import fresh_seed
from kibitz.core.errors import Paused
from kibitz.core.players import REPLIES, Call, Player
from kibitz.players.memory_context import MemoryContext
from kibitz.players.roster import endpoint_of, seated
from kibitz.players.settings import PlayerSettings
from kibitz.providers.caps import thinking_budget

CAP = 8_192
"""The default output cap for a check, in tokens.

It is enough for most replies, and keeps a call to about 20 cents at $25 for a million output
tokens.
"""
_PATIENCE = 5
_FIRST_STEPS = 16


@dataclass
class Checkup:
    """The result of asking one player a few test questions."""

    player: str
    settings: PlayerSettings
    replies: list[tuple[str, Call]] = field(default_factory=list)
    """Each reply that came from a model or an agent, paired with the name of the game."""
    action: str | None = None
    """The action that was read from the player's first reply."""
    fix: str = ""
    """A message that says what is wrong and how to fix it. It is empty if nothing is wrong."""
    limits: Mapping[str, str] = field(default_factory=dict)
    """The player's rate limits, as its provider states them."""


class _Replied(Exception):
    pass


class _OneReply(MemoryContext):
    """A seat context that allows only one reply, so a check never pays for a second attempt."""

    @asynccontextmanager
    async def spending(self, wanted: float, least: float) -> AsyncIterator[Self]:
        if any(call.verdict in REPLIES for call in self.calls):
            raise _Replied
        yield self


def typical_moment(game: Game[Any, Any], options: Mapping[str, Any], number: int) -> Match:
    """Returns a match that has been played at random up to an early decision with a real choice.

    Each `number` gives a different match.
    """
    for deal in count():
        match, chance = Match(game, f"check {number}/{deal}", options), Chance(str(deal), "check")
        while match.outcome is None:
            seat, decision = next(iter(match.pending.items()))
            if match.step >= (4 + 5 * number) % _FIRST_STEPS - deal and not decision.forced:
                return match
            match.submit(seat, game.bots["random"](match.view(seat), decision, chance))
    raise AssertionError("Later deals stop ever sooner, so one of them has a decision.")


async def check(name: str, settings: PlayerSettings, matches: Sequence[Match]) -> Checkup:
    """Asks a player once for the next move of each match, and reports what happened.

    The other matches are asked about only if the first one shows no fault.
    """
    found = Checkup(name, settings)
    small = {"max_tokens": settings.max_tokens or CAP + thinking_budget(settings)}
    # Turn off the settings `script` and `defence`, and use "full" memory, so that no extra calls
    # are made for rewording, summaries or notes. Avoid the provider's batch API too, since a batch
    # could take hours.
    plain = {"script": None, "defence": False, "memory": "full", "patience": _PATIENCE}
    plain |= {"tier": "standard"} if settings.is_batched else {}
    try:
        settings.check([] if settings.is_model else [match.game for match in matches])
        async with seated({name: settings.model_copy(update=small | plain)}, {}) as players:
            found.action = await _ask(players[name], matches[0], found)
            if not found.fix:
                await asyncio.gather(*(_ask(players[name], each, found) for each in matches[1:]))
            if endpoint := endpoint_of(players[name]):
                found.limits = endpoint.limits
    except BadInput as problem:
        found.fix = str(problem)
    # A reply that was cut off is not a fault here, because a check's output cap is lower than a
    # run's.
    verdicts = [call.verdict for _, call in found.replies]
    if verdicts and {"ok", "cut_off"}.isdisjoint(verdicts) and not found.fix:
        found.fix = (
            f"Its reply was {verdicts[0]}. If that keeps happening, check its server and "
            "chat template, or try a stronger model."
        )
    return found


async def _ask(player: Player, match: Match, found: Checkup) -> str | None:
    """Asks the player once for the next move, and adds its reply or its fault to `found`."""
    context, (seat, decision) = _OneReply(fresh_seed()), next(iter(match.pending.items()))
    action = None
    try:
        with suppress(_Replied):
            action = (await player.decide(match.view(seat), decision, context)).action
    except Paused as problem:
        found.fix = str(problem)
    found.replies += [(match.game.name, c) for c in context.calls if c.verdict in REPLIES]
    return action
