"""One seat's part of one job: the `Past` that its player is handed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from kibitz.core import Chance
from kibitz.core.players import SET_ASIDE, Bill, Call
from kibitz.runner.ledger import Hold
from kibitz.runner.sitting import Place, Sitting


@dataclass
class Desk:
    sitting: Sitting
    job: str
    game: str
    player: str
    seat: int = 0
    seed: str = ""
    step: int = 0
    calls: list[Call] = field(default_factory=list)
    brief: str = ""
    turn: int = 0

    @classmethod
    def for_errand(cls, sitting: Sitting, job: str, game: str, player: str) -> "Desk":
        """For work outside a match, with the calls that the journal holds of it."""
        return cls(sitting, job, game, player, calls=[c for _, _, c in sitting.journal.calls(job)])

    def chance(self) -> Chance:
        return Chance(self.seed, f"seat/{self.seat}/{self.turn}")

    def alias(self, label: str) -> str:
        return Chance(self.seed, f"alias/{self.sitting.run}/{self.job}/{self.seat}/{label}").token()

    async def set_aside(self, topic: str) -> None:
        """The failed tries at a question will not count when it is put again."""
        call = Call(topic=topic, verdict=SET_ASIDE, problem="its player was paused")
        place = Place(self.job, self.seat, len(self.calls), self.step, self.game, self.player)
        self.calls.append(call)
        await self.sitting.note(place, call)

    @asynccontextmanager
    async def spending(self, wanted: float, least: float) -> AsyncIterator[Bill]:
        async with self.sitting.holding(self.job, self.player, wanted, least) as hold:
            yield _Bill(self, hold)


@dataclass(frozen=True)
class _Bill:
    desk: Desk
    hold: Hold

    @property
    def dollars(self) -> float:
        return self.hold.dollars

    def cancel(self) -> None:
        self.desk.sitting.cancel(self.hold)

    async def settle(self, call: Call, *, in_doubt: bool = False) -> None:
        desk = self.desk
        place = Place(desk.job, desk.seat, len(desk.calls), desk.step, desk.game, desk.player)
        desk.calls.append(call)
        await desk.sitting.store(self.hold, place, call, in_doubt)
