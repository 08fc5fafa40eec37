"""Sends one batch of calls to a provider and collects its results, taking care that the batch is
neither lost nor paid for twice.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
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
"""The shortest and longest waits, in seconds, between requests for a batch's results.

The wait starts at the shortest and doubles each time.
"""
KEPT_SECONDS = 29 * 86_400
"""How long, in seconds, providers keep a batch's results."""
_PATIENCES_TO_APPEAR = 10
"""How long to wait for a new batch to appear in its provider's list, as a multiple of the player's
`patience` setting.
"""
_log = logging.getLogger("kibitz")


class BatchLost(Exception):
    """The provider never confirmed the batch and does not list it, but it may still be run and
    billed.
    """


def request_id(batch: StoredBatch, place: int) -> str:
    return f"{batch.key}-{place}"


@dataclass
class Purchase:
    """Sends one batch to its provider and fetches the results.

    The methods raise `Refused` if the batch is known never to have run, and `BatchLost` if there is
    no way to tell whether it ran.
    """

    batch: StoredBatch
    client: "Client"
    writer: Writer
    known_ids: set[str]
    """The provider's ids for all the batches that this run has bought."""
    id: str | None = None
    """The provider's id for this batch, once it is known."""

    def __post_init__(self) -> None:
        self._api = batch_api(self.client.settings.quirks.wire, self.client.transport)
        self._ruled_out: set[str] = set()
        self._appears_by = self.batch.at + _PATIENCES_TO_APPEAR * self.client.settings.patience

    async def buy(self, bodies: Mapping[str, Json]) -> Results:
        """Sends the requests, which are keyed by `request_id`, and waits for their results."""
        await self.writer.durable()
        try:
            batch_id = await self._api.create(self.batch.key, self.batch.path, bodies)
        except Refused:
            raise
        except Fault as fault:
            # The provider may have created the batch despite the error, so look for it before
            # sending it again.
            if fault.in_doubt or fault.kind in (Kind.BUSY, Kind.PASSING):
                return await self._keep_looking()
            raise Refused(fault.kind, fault.message, fault.wait) from None
        await self._keep(batch_id)
        return await self._results(batch_id)

    async def collect(self) -> Results:
        """Waits for the results of a batch that an earlier process recorded in the journal."""
        try:
            return await (self._results(self.id) if self.id else self._keep_looking())
        except Fault as fault:
            if fault.kind is Kind.REJECTED and time.time() > self.batch.at + KEPT_SECONDS:
                return {}
            raise

    async def look(self) -> Results | None:
        """Searches the account's batches once for this batch, whose id was never received.

        Returns the batch's results, or None if it is not listed.
        """
        batch = self.batch
        listed = await self._patiently(
            lambda: self._api.candidates(batch.key, len(batch.calls), batch.at)
        )
        for batch_id in listed:
            if batch_id not in self._ruled_out | self.known_ids:
                results = await self._results(batch_id)
                if any(name.startswith(batch.key) for name in results):
                    self.id = batch_id
                    return results
                self._ruled_out.add(batch_id)
        return None

    async def delete_files(self) -> None:
        """Deletes the batch's files. If that fails, the provider deletes them after a month."""
        with suppress(Fault):
            await self._api.delete_files()

    async def _keep_looking(self) -> Results:
        """Repeats `look` until the batch appears, or raises `BatchLost` once it is overdue."""
        has_said = False
        while True:
            seconds_left = self._appears_by - time.time()
            if (results := await self.look()) is not None:
                await self._keep(self.id or "")
                return results
            if seconds_left <= 0:
                raise BatchLost
            if not has_said:
                has_said = True
                _log.warning(
                    "The provider did not confirm a batch for %s. So that it is not bought twice, "
                    "Kibitz will look for it for up to %d minutes.",
                    self.batch.player,
                    1 + seconds_left // 60,
                )
            await asyncio.sleep(self.client.settings.patience / 4)

    async def _keep(self, batch_id: str) -> None:
        """Stores the provider's id for the batch, so that a later process can collect it."""
        self.id = batch_id
        self.known_ids.add(batch_id)
        batches.write_id(self.writer, self.batch, batch_id)
        await self.writer.durable()

    async def _results(self, batch_id: str) -> Results:
        delay = _FIRST_POLL
        while (results := await self._patiently(lambda: self._api.results(batch_id))) is None:
            await asyncio.sleep(delay)
            delay = min(2 * delay, _SLOWEST_POLL)
        return results

    def _is_temporary(self, error: BaseException) -> bool:
        """Whether a failed request should be retried.

        "Not found" counts as temporary while the batch is new, because a provider may give that
        answer for a batch that it has just made.
        """
        if isinstance(error, Refused) or not isinstance(error, Fault):
            return False
        is_new = time.time() < self._appears_by
        return error.kind in TEMPORARY or (is_new and error.kind is Kind.REJECTED)

    async def _patiently(self, ask: Callable[[], Awaitable[T]]) -> T:
        """Calls `ask`, and retries temporary faults until the player's `patience_seconds`
        are up.
        """

        async def attempt() -> T:
            return await ask()

        retrying = AsyncRetrying(
            retry=retry_if_exception(self._is_temporary),
            wait=BACKOFF,
            stop=stop_after_delay(self.client.settings.patience_seconds),
            reraise=True,
        )
        answer: T = await retrying(attempt)
        return answer
