"""Runs the match loop far from the journal. All that it writes or spends goes through the driver.

The driver cannot be called, so it polls `exchange` for messages and answers them through `reply`.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from kibitz.budget.ledger import Hold
from kibitz.core import Match, Outcome, Told
from kibitz.core.errors import Paused
from kibitz.core.players import Call, Player
from kibitz.games import load_plugins
from kibitz.journal.records import Answer, Fixture, StoredMatch
from kibitz.players.roster import endpoint_of, seated
from kibitz.players.settings import PlayerSettings
from kibitz.providers.faults import Fault
from kibitz.runner.host import Host, Place, Questions
from kibitz.runner.match_loop import play_match

Message = tuple[int | None, str, tuple[Any, ...]]
"""The number to reply to, if a reply is wanted; what is asked; and its arguments."""


class _Post:
    def __init__(self) -> None:
        self.outbox: list[Message] = []
        self.written = asyncio.Event()
        self.replies: dict[int, asyncio.Future[Any]] = {}
        self._numbers = count()

    def send(self, kind: str, *arguments: Any, number: int | None = None) -> None:
        self.outbox.append((number, kind, arguments))
        self.written.set()

    async def ask(self, kind: str, *arguments: Any) -> tuple[int, Any]:
        number = next(self._numbers)
        self.replies[number] = reply = asyncio.get_running_loop().create_future()
        self.send(kind, *arguments, number=number)
        return number, await reply

    @asynccontextmanager
    async def lease(self, kind: str, *arguments: Any) -> AsyncIterator[tuple[int, Any]]:
        """The driver holds it until it is returned, or until this worker dies."""
        number, granted = await self.ask(kind, *arguments)
        try:
            yield number, granted
        finally:
            self.send("release", number)


@dataclass
class _RayGate:
    """Rate limits and pauses are the driver's, so they hold across the cluster."""

    post: _Post
    player: str

    def entry(self) -> AbstractAsyncContextManager[object]:
        return self.post.lease("enter", self.player)

    def answered(self) -> None:
        self.post.send("answered", self.player)

    def turned_away(self, fault: Fault, seconds_ago: float) -> None:
        self.post.send("turned away", self.player, fault, seconds_ago)


class _RayHost:
    """It is its own `MatchWriter`."""

    def __init__(self, post: _Post, players: Mapping[str, Player], run_id: str) -> None:
        self._post, self.players, self.run_id, self.writer = post, players, run_id, self
        self.questions = Questions(partial(post.send, "pause"))

    def events(self, match_id: str, first: int, log: Iterable[Told]) -> None:
        self._post.send("events", match_id, first, log)

    def answer(self, match_id: str, answer: Answer) -> None:
        self._post.send("answer", match_id, answer)

    def outcome(self, match_id: str, block_id: str, outcome: Outcome) -> None:
        self._post.send("outcome", match_id, block_id, outcome)

    async def durable(self) -> None:
        await self._post.ask("durable")

    @asynccontextmanager
    async def holding(
        self, job: str, player: str, wanted: float, least: float
    ) -> AsyncIterator[Hold]:
        async with self._post.lease("hold", job, player, wanted, least) as (number, hold):
            yield Hold(number, hold.dollars)

    def cancel(self, hold: Hold) -> None:
        self._post.send("cancel", hold.id)

    async def store(self, hold: Hold | None, place: Place, call: Call, in_doubt: float) -> None:
        await self._post.ask("store", hold and hold.id, place, call, in_doubt)

    async def is_trusted(self, player: str) -> bool:
        return bool((await self._post.ask("trusted", player))[1])

    def moved(self, fixture: Fixture, match: Match) -> None:
        """Nobody watches a cluster's matches step by step."""

    def must_stop(self, players: Sequence[str]) -> bool:
        return False  # The driver refuses the match's next call.


class Worker:
    async def open(
        self, players: Mapping[str, PlayerSettings], plugins: list[str], run_id: str
    ) -> None:
        """Keys come from this machine's own environment, and never travel."""
        load_plugins(map(Path, plugins))
        self._post, self._stack, self._tasks = _Post(), AsyncExitStack(), set[asyncio.Task[None]]()
        ready = await self._stack.enter_async_context(seated(players, {}))
        for name, player in ready.items():
            if endpoint := endpoint_of(player):
                endpoint.gate = _RayGate(self._post, name)
        self._host: Host = _RayHost(self._post, ready, run_id)

    async def close(self) -> None:
        await self._stack.aclose()

    async def begin(self, fixture: Fixture, recall: StoredMatch) -> None:
        task = asyncio.create_task(self._play(fixture, recall))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _play(self, fixture: Fixture, recall: StoredMatch) -> None:
        try:
            self._post.send("ended", fixture.id, await play_match(self._host, fixture, recall))
        except Exception as error:
            self._post.send("ended", fixture.id, error)

    async def exchange(self) -> list[Message]:
        await self._post.written.wait()
        self._post.written.clear()
        messages, self._post.outbox = self._post.outbox, []
        return messages

    async def reply(self, replies: list[tuple[int, object]]) -> None:
        for number, value in replies:
            reply = self._post.replies.pop(number)
            if isinstance(value, Paused):
                reply.set_exception(value)
            else:
                reply.set_result(value)
