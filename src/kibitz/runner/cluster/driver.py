"""The driver of a cluster hands matches to workers, and keeps the one journal, budget and set of
rate limits that they all share.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from time import monotonic
from typing import Any, assert_never

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError

from kibitz.core import BadInput, Outcome
from kibitz.core.errors import Paused
from kibitz.journal.records import Fixture, StoredMatch
from kibitz.players.roster import endpoint_of
from kibitz.players.settings import PlayerSettings
from kibitz.providers.gate import Gate
from kibitz.runner.cluster import connected
from kibitz.runner.cluster import messages as m
from kibitz.runner.cluster.worker import Worker
from kibitz.runner.dispatch import Play
from kibitz.runner.open_run import OpenRun

_LOSSES = 3
_START_SECONDS = 120
_EXPECTED_SECONDS = 20
"""How many seconds to wait for all the workers before play begins.

A worker that takes longer may have no free core to start on.
"""


class _WorkerLost(Exception):
    pass


def _end(ending: asyncio.Future[Outcome], result: Outcome | Exception) -> None:
    if ending.done():  # The run has already stopped waiting for this match.
        return
    if isinstance(result, Exception):
        ending.set_exception(result)
    else:
        ending.set_result(result)


class _Link:
    """The driver's connection to one worker.

    It tracks that worker's matches, and the money and rate-limit places that the worker holds.
    """

    def __init__(
        self, run: OpenRun, players: Mapping[str, PlayerSettings], plugins: list[str]
    ) -> None:
        # Ray's own retries are turned off, because they would restart a match from the beginning
        # and pay for its calls twice. The driver resumes a lost match from the journal instead.
        actors: Any = ray.remote(
            max_restarts=0, max_task_retries=0, scheduling_strategy="SPREAD", num_cpus=1
        )
        self._actor = actors(Worker).remote()
        self._run = run
        self.matches: dict[str, asyncio.Future[Outcome]] = {}
        self.ready = self.lost = False
        self._leases: dict[int, tuple[Any, asyncio.Event]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._replies: list[tuple[int, object]] = []
        self._pump = asyncio.create_task(self._serve(players, plugins))

    async def play(self, fixture: Fixture, recall: StoredMatch) -> Outcome:
        ending: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self.matches[fixture.id] = ending
        self._actor.begin.remote(fixture, recall)
        return await ending

    async def close(self) -> None:
        self._pump.cancel()
        await asyncio.wait([self._pump])
        with suppress(RayError, TimeoutError):
            await asyncio.wait_for(self._actor.close.remote(), 2 * self.ready)
        ray.kill(self._actor)

    async def _serve(self, players: Mapping[str, PlayerSettings], plugins: list[str]) -> None:
        """Starts the worker and handles its messages until it dies or is closed."""
        try:
            await self._actor.open.remote(players, plugins, self._run.run_id)
            self.ready = True
            while True:
                for number, message in await self._actor.exchange.remote():
                    self._receive(number, message)
        except RayTaskError as error:
            self._run.pause_reason = f"A worker could not start: {error.cause}"
        except RayActorError:
            pass
        finally:
            # The cost of the worker's calls in flight will never be known, so cancelling their
            # tasks leaves them counted against the budget at their worst case.
            self.lost = True
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            for ending in self.matches.values():
                _end(ending, _WorkerLost())

    def _receive(self, number: int, message: m.Notice | m.Request) -> None:
        run = self._run
        match message:
            case m.WriteEvents():
                run.writer.events(*message)
            case m.WriteAnswer():
                run.writer.answer(*message)
            case m.WriteOutcome():
                run.store_outcome(*message)
            case m.GateFeedback(player, fault):
                if fault:
                    self._gate(player).turned_away(fault)
                else:
                    self._gate(player).answered()
            case m.PausePlayer():
                run.pause_player(*message)
            case m.ReportStuck():
                run.report_stuck(*message)
            case m.CancelHold(lease):
                run.cancel(self._leases[lease][0])
            case m.EndLease(lease):
                self._leases.pop(lease)[1].set()
            case m.MatchEnded(match_id, result):
                _end(self.matches.pop(match_id), result)
            case m.IsScored(player):
                self._reply(number, player in run.scored)
            case m.Flush():
                self._answer(number, run.writer.durable())
            # Record the call now and not in a task, which would be cancelled if the worker died.
            case m.StoreCall(lease, place, call, in_doubt):
                run.record(None if lease is None else self._leases[lease][0], place, call, in_doubt)
                self._answer(number, run.writer.durable())
            case m.HoldMoney():
                self._spawn(self._lease(number, run.holding(*message)))
            case m.EnterGate(player):
                self._spawn(self._lease(number, self._gate(player).entry()))
            case _:
                assert_never(message)

    def _reply(self, number: int, value: object) -> None:
        """Queues the reply to the worker's request `number`.

        Replies that are ready at the same time are sent in one message, because each message is
        slow.
        """
        if not self._replies:
            asyncio.get_running_loop().call_soon(self._send_replies)
        self._replies.append((number, value))

    def _send_replies(self) -> None:
        replies, self._replies = self._replies, []
        self._actor.reply.remote(replies)

    def _gate(self, player: str) -> Gate:
        endpoint = endpoint_of(self._run.players[player])
        assert endpoint is not None
        return endpoint.gate

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def _answer(self, number: int, work: Awaitable[None]) -> None:
        """Replies to the worker's request `number` once `work` has finished."""

        async def answered() -> None:
            try:
                await work
                self._reply(number, None)
            except Paused as pause:
                self._reply(number, pause)

        self._spawn(answered())

    async def _lease(self, number: int, held: AbstractAsyncContextManager[Any]) -> None:
        """Enters the context manager `held` on a worker's behalf, such as a reservation of money.

        It is exited when the worker sends `EndLease` with this request's `number`.
        """
        try:
            async with held as value:
                self._leases[number] = value, (returned := asyncio.Event())
                self._reply(number, value)
                await returned.wait()
        except Paused as pause:
            self._reply(number, pause)


@asynccontextmanager
async def workers(
    address: str,
    run: OpenRun,
    players: Mapping[str, PlayerSettings],
    plugins: list[str],
    most: int,
) -> AsyncIterator[Play]:
    """Starts workers on the cluster, and yields a function that plays one match on them.

    There is one worker for each core, up to `most`. A worker that dies is replaced.
    """
    if any(player.is_person for player in players.values()):
        raise BadInput("People cannot be seated on a cluster.")
    with connected(address) as cores:
        links = [_Link(run, players, plugins) for _ in range(min(cores, most))]
        first, due = tuple(links), monotonic() + _EXPECTED_SECONDS

        def gathering() -> bool:
            """Whether to keep waiting for the original workers to start.

            Without this wait, the first worker to start would take every match.
            """
            return monotonic() < due and not all(link.ready or link.lost for link in first)

        async def idlest() -> _Link:
            """Returns the ready worker with the fewest matches, after replacing dead workers."""
            for _ in range(_START_SECONDS * 20):
                if run.stopping:
                    break
                links[:] = [_Link(run, players, plugins) if link.lost else link for link in links]
                if (ready := [link for link in links if link.ready]) and not gathering():
                    return min(ready, key=lambda link: len(link.matches))
                await asyncio.sleep(0.05)
            raise Paused(
                "No worker is ready. Check that the cluster has free cores, "
                "and that Kibitz is installed on its machines."
            )

        async def play(fixture: Fixture, recall: StoredMatch) -> Outcome:
            for _ in range(_LOSSES):
                with suppress(_WorkerLost):
                    return await (await idlest()).play(fixture, recall)
                await run.writer.durable()
                if outcome := run.journal.match(fixture.id).outcome:
                    # The worker stored the outcome, but died before it could report it.
                    return outcome
                recall = run.journal.recall(fixture)
            raise Paused(f"{_LOSSES} workers died while playing {fixture.id}. Check the cluster.")

        try:
            async with run.winding_down():
                yield play
        finally:
            await asyncio.gather(*(link.close() for link in links))
