"""A seat context that keeps its calls in memory, for questions that belong to no stored run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Self

from kibitz.core import Chance
from kibitz.core.players import Call, seat_chance


@dataclass
class MemoryContext:
    """A `SeatContext` that stores calls in a list and has no budget.

    It also serves as the `Bill` (the reservation of money) for each call.
    """

    seed: str = ""
    seat: int = 0
    turn: int = 0
    brief: str = ""
    among_copies: bool = False
    calls: list[Call] = field(default_factory=list)
    dollars: float = float("inf")

    def chance(self) -> Chance:
        return seat_chance(self.seed, self.seat, self.turn)

    def alias(self, label: str) -> str:
        return Chance(self.seed, f"alias/{label}").token()

    @asynccontextmanager
    async def spending(self, wanted: float, least: float) -> AsyncIterator[Self]:
        yield self

    def cancel(self) -> None:
        pass

    async def store(self, call: Call, *, in_doubt: float = 0) -> None:
        self.calls.append(call)
