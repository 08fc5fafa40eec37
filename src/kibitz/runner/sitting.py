"""One process's time with a run: its lock, journal, ledger and players."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from kibitz.core import Match
from kibitz.core.errors import Paused, PlayerPaused
from kibitz.core.players import Call, Player
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture
from kibitz.journal.writer import Writer
from kibitz.runner.ledger import Closing, Hold, Ledger, OutOfBudget

T = TypeVar("T")
Job = Callable[[], Awaitable[None]]
_log = logging.getLogger("kibitz")


class Place(NamedTuple):
    """Where a call goes in the journal."""

    job: str
    seat: int
    number: int
    step: int
    game: str
    player: str


@dataclass
class Sitting:
    journal: Journal
    writer: Writer
    ledger: Ledger
    players: dict[str, Player]
    run: str
    """Tells this run from others, even of the same seed."""
    moved: Callable[[Fixture, Match], None] = lambda _, __: None
    """Hears of every step."""
    called: Callable[[str, str, Call], None] = lambda _game, _player, _call: None
    benched: dict[str, str] = field(default_factory=dict)
    """Why each paused player is paused."""
    halted: str = ""
    """Why the whole run is."""
    broke: str = ""
    """Why the budget allows no more."""
    costs: dict[str, dict[str, float]] = field(default_factory=dict)
    """Dollars by job and player, for jobs that are not finished."""
    dearest: dict[str, float] = field(default_factory=dict)
    """Each player's dearest call in earlier sittings, in case its price is too low."""
    trusted: set[str] = field(default_factory=set)
    """Players whose failures are scored: they have given a usable answer, or the user said so."""
    _deciding: Counter[str] = field(default_factory=Counter)
    _decided: asyncio.Event = field(default_factory=asyncio.Event)
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    tasks: set[asyncio.Task[None]] = field(default_factory=set)
    _crash: BaseException | None = None

    @property
    def pauses(self) -> list[str]:
        reasons = [self.halted, *self.benched.values(), self.broke]
        return [reason for reason in dict.fromkeys(reasons) if reason]

    @property
    def stopping(self) -> bool:
        return bool(self.halted or self._crash)

    def start(self, job: Job) -> None:
        """Run a job. A pause ends it quietly, and is kept for the user."""

        async def guarded() -> None:
            try:
                await job()
            except OutOfBudget as pause:
                self.broke = str(pause)
            except (PlayerPaused, Closing):
                pass
            except Paused as pause:
                self.halted = self.halted or str(pause)
            except Exception as error:
                self._crash = self._crash or error
            finally:
                self.tasks.discard(task)
                self.changed.set()

        task = asyncio.create_task(guarded())
        self.tasks.add(task)

    async def next_change(self) -> None:
        await self.changed.wait()
        self.changed.clear()

    async def work_through(self, jobs: Iterable[Job], concurrency: int) -> None:
        waiting = iter(jobs)
        while not self.stopping:
            while len(self.tasks) < concurrency and not self.broke and (job := next(waiting, None)):
                self.start(job)
            if not self.tasks:
                return
            await self.next_change()

    @asynccontextmanager
    async def holding(
        self, job: str, player: str, wanted: float, least: float
    ) -> AsyncIterator[Hold]:
        self._require_going(player)
        least = max(least, self.dearest.get(player, 0))
        async with self.ledger.holding(job, player, max(wanted, least), least) as hold:
            try:
                self._require_going(player)  # It may have waited long for room.
            except Closing:
                self.cancel(hold)
                raise
            yield hold

    def cancel(self, hold: Hold) -> None:
        self.ledger.settle(hold, 0.0, in_doubt=False)

    def _require_going(self, player: str) -> None:
        if player in self.benched or self.stopping:
            raise Closing

    def record(self, hold: Hold, place: Place, call: Call, in_doubt: bool) -> None:
        self.writer.call(*place, call)
        self.ledger.settle(hold, call.cost, in_doubt=in_doubt)
        costs = self.costs.setdefault(place.job, {})
        costs[place.player] = costs.get(place.player, 0.0) + (hold.billed or 0)
        if (call.purpose, call.verdict) == ("move", "ok"):
            self.trusted.add(place.player)
        self.called(place.game, place.player, call)

    async def store(self, hold: Hold, place: Place, call: Call, in_doubt: bool) -> None:
        self.record(hold, place, call, in_doubt)
        await self.writer.durable()

    async def note(self, place: Place, call: Call) -> None:
        self.writer.call(*place, call)
        await self.writer.durable()

    def bench(self, player: str, reason: str) -> None:
        self.benched.setdefault(player, f"{player} is paused. {reason}")

    async def asking(self, player: str, question: Awaitable[T]) -> T:
        self._deciding[player] += 1
        try:
            return await question
        except PlayerPaused as pause:
            self.bench(player, str(pause))
            raise
        finally:
            self._deciding[player] -= 1
            self._decided.set()

    async def is_trusted(self, player: str) -> bool:
        """Its first usable answer may be on its way in another match, so this waits for those."""
        while player not in self.trusted and self._deciding[player]:
            self._decided.clear()
            await self._decided.wait()
        return player in self.trusted

    @asynccontextmanager
    async def winding_down(self) -> AsyncIterator[None]:
        """However work ends, calls in flight get to land first: they are already paid for."""
        try:
            yield
        finally:
            try:
                await self._let_calls_land()
            finally:
                for task in self.tasks:
                    task.cancel()
                await asyncio.gather(*self.tasks, return_exceptions=True)
        if self._crash:
            raise self._crash

    async def _let_calls_land(self) -> None:
        ledger, said_at = self.ledger, -math.inf
        ledger.close()
        while ledger.in_flight:
            if time.monotonic() - said_at > 2:
                said_at = time.monotonic()
                cost = f"put up to ${ledger.reserved:.2f} in doubt, and " if ledger.reserved else ""
                _log.warning(
                    "Waiting for %d calls in flight. Another Ctrl-C would %slose their replies.",
                    ledger.in_flight,
                    cost,
                )
            await ledger.next_landing()
