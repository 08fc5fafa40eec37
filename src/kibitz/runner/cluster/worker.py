"""Runs the match loop far from the journal. All that it writes or spends goes through the driver.

The driver cannot be called, so it polls `exchange` for messages and answers them through `reply`.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from kibitz.core.errors import Paused
from kibitz.core.players import Call
from kibitz.games import load_plugins
from kibitz.journal.records import Fixture, Recall
from kibitz.players.roster import seated
from kibitz.players.settings import PlayerSettings
from kibitz.runner.ledger import Hold
from kibitz.runner.playing import play_match
from kibitz.runner.sitting import Place, Sitting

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


class _FarWriter:
    def __init__(self, post: _Post) -> None:
        for method in ("events", "answer", "outcome", "call"):
            setattr(self, method, partial(post.send, "write", method))
        self.durable = partial(post.ask, "durable")


class _FarGate:
    """Rate limits and pauses are the driver's, so they hold across the cluster."""

    def __init__(self, post: _Post, player: str) -> None:
        self._send = partial(post.send, "gate", player)
        self.entry = partial(post.lease, "enter", player)
        self.answered = partial(self._send, "answered")
        self.turned_away = partial(self._send, "turned_away")


class _FarSitting(Sitting):
    post: _Post

    @asynccontextmanager
    async def holding(
        self, job: str, player: str, wanted: float, least: float
    ) -> AsyncIterator[Hold]:
        async with self.post.lease("hold", job, player, wanted, least) as (number, dollars):
            yield Hold(number, dollars)

    def cancel(self, hold: Hold) -> None:
        self.post.send("cancel", hold.id)

    async def store(self, hold: Hold, place: Place, call: Call, in_doubt: bool) -> None:
        await self.post.ask("store", hold.id, place, call, in_doubt)

    async def is_trusted(self, player: str) -> bool:
        await super().is_trusted(player)
        try:
            await self.post.ask("trusted", player)
        except Paused:
            return False
        return True

    def bench(self, player: str, reason: str) -> None:
        self.post.send("bench", player, reason)


class Worker:
    async def open(
        self, players: Mapping[str, PlayerSettings], plugins: list[str], run: str
    ) -> None:
        """Keys come from this machine's own environment, and never travel."""
        load_plugins(map(Path, plugins))
        self._post, self._stack, self._tasks = _Post(), AsyncExitStack(), set[asyncio.Task[None]]()
        ready = await self._stack.enter_async_context(seated(players, {}))
        for name, player in ready.items():
            if model := getattr(player, "model", None):
                model.client.endpoint.gate = _FarGate(self._post, name)
        far: Any = _FarWriter(self._post)
        self._sitting = _FarSitting(far, far, far, ready, run)
        self._sitting.post = self._post

    async def close(self) -> None:
        await self._stack.aclose()

    async def begin(self, fixture: Fixture, recall: Recall) -> None:
        task = asyncio.create_task(self._play(fixture, recall))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _play(self, fixture: Fixture, recall: Recall) -> None:
        try:
            self._post.send("ended", fixture.id, await play_match(self._sitting, fixture, recall))
        except Exception as error:
            self._post.send("ended", fixture.id, error)

    async def exchange(self) -> list[Message]:
        await self._post.written.wait()
        self._post.written.clear()
        messages, self._post.outbox = self._post.outbox, []
        return messages

    async def reply(self, replies: list[tuple[int, object]]) -> None:
        for number, refusal in replies:
            reply = self._post.replies.pop(number)
            reply.set_exception(refusal) if isinstance(refusal, Paused) else reply.set_result(
                refusal
            )
