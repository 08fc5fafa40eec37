"""Lets a game's own bots and engines take seats as players."""

import asyncio
from dataclasses import dataclass
from typing import Any

from kibitz.core import Decision, View
from kibitz.core.players import Reply, SeatContext


@dataclass(frozen=True)
class BotPlayer:
    name: str

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        bot = view.game.bot(self.name, among_copies=context.among_copies)
        return Reply(bot(view, decision, context.chance()))


@dataclass(frozen=True)
class EnginePlayer:
    name: str

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        engine = view.game.engines[self.name]
        return Reply(await asyncio.to_thread(engine, view, decision, context.chance()))
