"""Puts one easy question to a player, to find out cheaply whether it is set up right."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Self

from kibitz.core import BadInput, Match
from kibitz.core.chance import fresh_seed
from kibitz.core.errors import Paused
from kibitz.core.players import REPLIES, Call
from kibitz.players.memory_context import MemoryContext
from kibitz.players.roster import endpoint_of, seated
from kibitz.players.settings import PlayerSettings
from kibitz.providers.caps import thinking_budget

CAP = 1_024
"""A cent, at $10 for a million output tokens."""
_PATIENCE = 5


@dataclass
class Checkup:
    player: str
    settings: PlayerSettings
    call: Call | None = None
    """Its reply, if it is a model or an agent and one came."""
    action: str | None = None
    fix: str = ""
    """What is wrong and how to mend it; empty if nothing is."""
    limits: Mapping[str, str] = field(default_factory=dict)
    """Its rate limits, as its provider states them."""


class _Replied(Exception):
    pass


class _OneReply(MemoryContext):
    @asynccontextmanager
    async def spending(self, wanted: float, least: float) -> AsyncIterator[Self]:
        if any(call.verdict in REPLIES for call in self.calls):
            raise _Replied
        yield self


async def check(name: str, settings: PlayerSettings, match: Match) -> Checkup:
    """Ask for the next move of `match`, once."""
    found, context = Checkup(name, settings), _OneReply(fresh_seed())
    cap = CAP + thinking_budget(settings)
    small = {"max_tokens": min(settings.max_tokens or cap, cap), "patience": _PATIENCE}
    # A batch could take hours, and the rest would add calls of their own.
    plain = {"script": None, "defence": False, "memory": None}
    plain_tier = (
        {"tier": "standard"} if settings.is_model and settings.served_tier == "batch" else {}
    )
    ((seat, decision),) = match.pending.items()
    try:
        settings.check([match.game] if not settings.is_model else [])
        async with seated(
            {name: settings.model_copy(update=small | plain | plain_tier)}, {}
        ) as players:
            with suppress(_Replied):
                found.action = (
                    await players[name].decide(match.view(seat), decision, context)
                ).action
            if endpoint := endpoint_of(players[name]):
                found.limits = endpoint.limits
    except (BadInput, Paused) as problem:
        found.fix = str(problem)
    found.call = next((call for call in reversed(context.calls) if call.verdict in REPLIES), None)
    # The cap here is far lower than in a run, so a model that reaches it has done no wrong.
    if found.call and found.call.verdict not in ("ok", "cut_off") and not found.fix:
        found.fix = (
            f"Its reply was {found.call.verdict}. If that keeps happening, check its server and "
            "chat template, or try a stronger model."
        )
    return found
