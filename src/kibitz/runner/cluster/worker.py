"""Defines the worker, which plays matches on one machine of a cluster.

It stores results and reserves money by sending messages to the driver, which is the process that
has the journal. A worker cannot call the driver. The driver therefore polls `exchange` for
messages, and answers them through `reply`.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from kibitz.budget.ledger import Hold
from kibitz.core import Match, Outcome, Told
from kibitz.core.errors import Paused, QuestionStuck
from kibitz.core.players import Call, Player
from kibitz.games import load_plugins
from kibitz.journal.records import Answer, Fixture, StoredMatch
from kibitz.players.roster import endpoint_of, seated
from kibitz.players.settings import PlayerSettings
from kibitz.providers.faults import Fault
from kibitz.runner.cluster import messages as m
from kibitz.runner.host import Host, Place, Questions
from kibitz.runner.match_loop import play_match


class _Outbox:
    """Holds a worker's messages until the driver polls for them, and tracks the replies due."""

    def __init__(self) -> None:
        self.unsent: list[m.Numbered] = []
        self.written = asyncio.Event()
        self.replies: dict[int, asyncio.Future[Any]] = {}
        self._numbers = count()

    def send(self, message: m.Notice | m.Request) -> int:
        self.unsent.append((number := next(self._numbers), message))
        self.written.set()
        return number

    async def ask(self, request: m.Request) -> tuple[int, Any]:
        number = self.send(request)
        self.replies[number] = reply = asyncio.get_running_loop().create_future()
        return number, await reply

    @asynccontextmanager
    async def lease(self, request: m.Lease) -> AsyncIterator[tuple[int, Any]]:
        number, granted = await self.ask(request)
        try:
            yield number, granted
        finally:
            self.send(m.EndLease(number))


@dataclass
class _RayGate:
    """A player's rate limiter on a worker.

    It passes everything on to the driver, so that rate limits and pauses apply across the whole
    cluster.
    """

    outbox: _Outbox
    player: str

    def entry(self) -> AbstractAsyncContextManager[object]:
        return self.outbox.lease(m.EnterGate(self.player))

    def answered(self) -> None:
        self.outbox.send(m.GateFeedback(self.player))

    def turned_away(self, fault: Fault) -> None:
        self.outbox.send(m.GateFeedback(self.player, fault))


class _RayHost:
    """The `Host` of a worker's matches, which sends every write and every reservation of money to
    the driver. It also serves as its own `MatchWriter`.
    """

    def __init__(self, outbox: _Outbox, players: Mapping[str, Player], run_id: str) -> None:
        self._outbox, self.players, self.run_id, self.writer = outbox, players, run_id, self
        self.questions = Questions(self._pause, self._report_stuck)

    def _report_stuck(self, job: str, player: str, problem: QuestionStuck) -> None:
        self._outbox.send(m.ReportStuck(job, player, problem))

    def _pause(self, player: str, reason: str) -> None:
        self._outbox.send(m.PausePlayer(player, reason))

    def events(self, match_id: str, first: int, log: Iterable[Told]) -> None:
        self._outbox.send(m.WriteEvents(match_id, first, log))

    def answer(self, match_id: str, answer: Answer) -> None:
        self._outbox.send(m.WriteAnswer(match_id, answer))

    def store_outcome(self, fixture: Fixture, outcome: Outcome) -> None:
        self._outbox.send(m.WriteOutcome(fixture, outcome))

    async def durable(self) -> None:
        await self._outbox.ask(m.Flush())

    @asynccontextmanager
    async def holding(
        self, job: str, player: str, wanted: float, least: float
    ) -> AsyncIterator[Hold]:
        async with self._outbox.lease(m.HoldMoney(job, player, wanted, least)) as (number, hold):
            yield Hold(number, hold.dollars)

    def cancel(self, hold: Hold) -> None:
        assert hold.id is not None
        self._outbox.send(m.CancelHold(hold.id))

    async def store(self, hold: Hold | None, place: Place, call: Call, in_doubt: float) -> None:
        await self._outbox.ask(m.StoreCall(hold.id if hold else None, place, call, in_doubt))

    async def is_scored(self, player: str) -> bool:
        return bool((await self._outbox.ask(m.IsScored(player)))[1])

    def moved(self, fixture: Fixture, match: Match) -> None:
        """Does nothing, because matches on a cluster are not displayed step by step."""

    def must_stop(self, players: Sequence[str]) -> bool:
        # The driver stops a match by refusing its next call, so the worker need not check.
        return False


class Worker:
    async def open(
        self, players: Mapping[str, PlayerSettings], plugins: list[str], run_id: str
    ) -> None:
        """Loads the plugins and connects the players.

        API keys are read from this machine's own environment, and are never sent over the cluster.
        """
        load_plugins(map(Path, plugins))
        self._outbox, self._stack, self._tasks = (
            _Outbox(),
            AsyncExitStack(),
            set[asyncio.Task[None]](),
        )
        ready = await self._stack.enter_async_context(seated(players, {}))
        for name, player in ready.items():
            if endpoint := endpoint_of(player):
                endpoint.gate = _RayGate(self._outbox, name)
        self._host: Host = _RayHost(self._outbox, ready, run_id)

    async def close(self) -> None:
        await self._stack.aclose()

    async def begin(self, fixture: Fixture, recall: StoredMatch) -> None:
        task = asyncio.create_task(self._play(fixture, recall))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _play(self, fixture: Fixture, recall: StoredMatch) -> None:
        try:
            outcome = await play_match(self._host, fixture, recall)
            self._outbox.send(m.MatchEnded(fixture.id, outcome))
        except Exception as error:
            self._outbox.send(m.MatchEnded(fixture.id, error))

    async def exchange(self) -> list[m.Numbered]:
        await self._outbox.written.wait()
        self._outbox.written.clear()
        messages, self._outbox.unsent = self._outbox.unsent, []
        return messages

    async def reply(self, replies: list[tuple[int, object]]) -> None:
        for number, value in replies:
            reply = self._outbox.replies.pop(number)
            if isinstance(value, Paused):
                reply.set_exception(value)
            else:
                reply.set_result(value)
