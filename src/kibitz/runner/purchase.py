"""Sees one batch through at its provider, so that it is neither lost nor bought twice."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from tenacity import AsyncRetrying, retry_if_exception, stop_after_delay

from kibitz.journal import batches
from kibitz.journal.records import StoredBatch
from kibitz.journal.writer import Writer
from kibitz.providers.batch_apis import Refused, Results, batch_api
from kibitz.providers.faults import TEMPORARY, Fault, Kind
from kibitz.providers.retries import BACKOFF
from kibitz.providers.wires.base import Json

if TYPE_CHECKING:
    from kibitz.providers.client import Client

T = TypeVar("T")
_FIRST_POLL, _SLOWEST_POLL = 0.1, 60
_KEPT_SECONDS = 29 * 86_400
"""How long providers keep results."""


def request_id(batch: StoredBatch, place: int) -> str:
    return f"{batch.key}-{place}"


@dataclass
class Purchase:
    """Its methods raise `Refused` if the batch is known never to have run."""

    batch: StoredBatch
    client: "Client"
    writer: Writer
    known_ids: set[str]
    """Of all the run's batches."""

    def __post_init__(self) -> None:
        self._api = batch_api(self.client.settings.provider, self.client.transport)

    async def buy(self, bodies: Mapping[str, Json]) -> Results:
        await self.writer.durable()
        try:
            batch_id = await self._api.create(self.batch.key, self.batch.path, bodies)
        except Fault as fault:
            if fault.in_doubt or fault.kind in (Kind.BUSY, Kind.PASSING):  # Any 5xx may be late.
                return await self._find(time.time(), fault)
            raise Refused(fault.kind, fault.message, fault.wait) from None
        await self._keep(batch_id)
        return await self._results(batch_id)

    async def collect(self, batch_id: str | None) -> Results:
        """Of a batch that an earlier process wrote down."""
        try:
            if batch_id:
                return await self._results(batch_id)
            return await self._find(time.time(), Fault(Kind.PASSING, "it was never sent"))
        except Fault as fault:
            if fault.kind is Kind.REJECTED and time.time() > self.batch.at + _KEPT_SECONDS:
                return {}
            raise

    async def _find(self, since: float, fault: Fault) -> Results:
        """A request that was cut off may still be making the batch, so look for a while."""
        batch, ruled_out = self.batch, set[str]()
        patience = self.client.settings.patience
        while True:
            last_look = time.time() >= min(since + patience, batch.at + 10 * patience)
            listed = await self._patiently(
                lambda: self._api.candidates(batch.key, len(batch.calls), batch.at)
            )
            for batch_id in listed:
                if batch_id not in ruled_out | self.known_ids:
                    results = await self._results(batch_id)
                    if any(name.startswith(batch.key) for name in results):
                        await self._keep(batch_id)
                        return results
                    ruled_out.add(batch_id)
            if last_look:
                raise Refused(Kind.PASSING, fault.message)
            await asyncio.sleep(patience / 4)

    async def _keep(self, batch_id: str) -> None:
        self.known_ids.add(batch_id)
        batches.write_id(self.writer, self.batch, batch_id)
        await self.writer.durable()

    async def _results(self, batch_id: str) -> Results:
        delay = _FIRST_POLL
        while (results := await self._patiently(lambda: self._api.results(batch_id))) is None:
            await asyncio.sleep(delay)
            delay = min(2 * delay, _SLOWEST_POLL)
        return results

    async def _patiently(self, ask: Callable[[], Awaitable[T]]) -> T:
        async def attempt() -> T:
            return await ask()

        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda e: isinstance(e, Fault) and e.kind in TEMPORARY),
            wait=BACKOFF,
            stop=stop_after_delay(self.client.settings.patience_seconds),
            reraise=True,
        )
        answer: T = await retrying(attempt)
        return answer
