"""One process's time with a run: its lock, journal, ledger and players."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from kibitz.core import Chance, Match
from kibitz.core.errors import Paused, PlayerPaused
from kibitz.core.players import Bill, Call, Player
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture
from kibitz.journal.writer import Writer
from kibitz.runner.ledger import Closing, Hold, Ledger, OutOfBudget

T = TypeVar("T")
Job = Callable[[], Awaitable[None]]
GRACE_SECONDS = 5


@dataclass
class Sitting:
    journal: Journal
    writer: Writer
    ledger: Ledger
    players: dict[str, Player]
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

    async def asking(self, player: str, question: Awaitable[T]) -> T:
        try:
            return await question
        except PlayerPaused as pause:
            self.benched.setdefault(player, f"{player} is paused. {pause}")
            raise

    @asynccontextmanager
    async def winding_down(self) -> AsyncIterator[None]:
        """However work ends, calls in flight get to land first: they are already paid for."""
        try:
            yield
            await self.ledger.close()
        except BaseException:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.ledger.close(), GRACE_SECONDS)
            raise
        finally:
            for task in self.tasks:
                task.cancel()
            await asyncio.gather(*self.tasks, return_exceptions=True)
        if self._crash:
            raise self._crash


@dataclass(kw_only=True)
class Desk:
    """One seat's part of one job: the `Past` that its player is handed."""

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

    def chance(self) -> Chance:
        return Chance(self.seed, f"seat/{self.seat}/{self.turn}")

    @asynccontextmanager
    async def spending(self, at_most: float) -> AsyncIterator[Bill]:
        if self.player in self.sitting.benched or self.sitting.stopping:
            raise Closing
        async with self.sitting.ledger.holding(self.job, at_most) as hold:
            yield _Bill(self, hold)


@dataclass(frozen=True)
class _Bill:
    desk: Desk
    hold: Hold

    async def settle(self, call: Call, *, in_doubt: bool = False) -> None:
        desk, sitting = self.desk, self.desk.sitting
        place = (desk.job, desk.seat, len(desk.calls), desk.step, desk.game, desk.player)
        sitting.writer.call(*place, call)
        sitting.ledger.settle(self.hold, call.cost, in_doubt=in_doubt)
        costs = sitting.costs.setdefault(desk.job, {})
        costs[desk.player] = costs.get(desk.player, 0.0) + self.hold.dollars
        desk.calls.append(call)
        sitting.called(desk.game, desk.player, call)
        await sitting.writer.durable()


def desks(
    sitting: Sitting,
    job: str,
    game: str,
    players: Sequence[str],
    *,
    seed: str = "",
    fresh: bool = False,
) -> list[Desk]:
    """A desk for each seat, with the calls that the journal holds for it."""
    made = [
        Desk(sitting=sitting, job=job, game=game, player=player, seat=seat, seed=seed)
        for seat, player in enumerate(players)
    ]
    for _, seat, call in () if fresh else sitting.journal.calls(job):
        made[seat].calls.append(call)
    return made
