"""Defines the `SeatContext` that a player is handed in a run, which stores its calls in the
journal.
"""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from kibitz.budget.ledger import Hold
from kibitz.core import Chance
from kibitz.core.players import Bill, Call, seat_chance
from kibitz.runner.host import Host, Place


@dataclass
class StoredContext:
    """The context of one seat in one job, where a job is a match or another task that makes calls.

    It reserves money and stores calls through the run's `host`.
    """

    host: Host
    job: str
    game: str
    player: str
    seat: int = 0
    seed: str = ""
    step: int = 0
    calls: list[Call] = field(default_factory=list)
    brief: str = ""
    among_copies: bool = False
    turn: int = 0
    reworded: bool = False
    """Whether this seat's match began under an earlier wording of the game's prompts."""
    ceiling: float = math.inf
    """The most dollars to reserve for one call, unless the call's own minimum is higher."""

    def chance(self) -> Chance:
        return seat_chance(self.seed, self.seat, self.turn)

    def alias(self, label: str) -> str:
        return Chance(self.seed, f"alias/{self.host.run_id}/{self.job}/{self.seat}/{label}").token()

    @asynccontextmanager
    async def spending(self, wanted: float, least: float) -> AsyncIterator[Bill]:
        wanted = min(wanted, self.ceiling)
        async with self.host.holding(self.job, self.player, wanted, least) as hold:
            yield _Bill(self, hold, hold.dollars)

    async def store(self, call: Call, hold: Hold | None = None, *, in_doubt: float = 0) -> None:
        place = Place(self.job, self.seat, len(self.calls), self.step, self.game, self.player)
        self.calls.append(call)
        await self.host.store(hold, place, call, in_doubt)


@dataclass(frozen=True)
class _Bill:
    context: StoredContext
    hold: Hold
    dollars: float

    def cancel(self) -> None:
        self.context.host.cancel(self.hold)

    async def store(self, call: Call, *, in_doubt: float = 0) -> None:
        await self.context.store(call, self.hold, in_doubt=in_doubt)
