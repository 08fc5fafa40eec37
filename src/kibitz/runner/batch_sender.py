"""Sends the waiting calls to providers in batches, and hands each result back to its match.

A batch is sent once no match can advance without it.
"""

import asyncio
import json
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING
from uuid import uuid4

from kibitz.budget.ledger import Closing
from kibitz.core.errors import Paused, PlayerPaused
from kibitz.core.players import SeatContext
from kibitz.journal import batches
from kibitz.journal.records import BatchedCall, StoredBatch
from kibitz.providers.advice import advice
from kibitz.providers.batch_apis import Refused, Results
from kibitz.providers.batching import NotBought
from kibitz.providers.faults import TEMPORARY, Fault, Kind
from kibitz.runner.open_run import OpenRun
from kibitz.runner.purchase import BatchLost, Purchase, request_id
from kibitz.runner.seat_context import StoredContext
from kibitz.runner.waves import CallKey, Slot

if TYPE_CHECKING:
    from kibitz.providers.client import Client

_MOST_CALLS, _MOST_BYTES = 50_000, 150_000_000
"""The most calls and bytes to put in one batch. Both OpenAI and Anthropic accept this much."""
_TICK = 0.02
"""The seconds between checks of whether any match can still advance without the next batch."""
_LONGEST_WAIT = 600
"""The longest time, in seconds, that batches are held back while players on other tiers finish
their calls.
"""
_MOST_FAILURES = 5
"""A player is paused when this many of its batches in a row are refused or lost."""
_STILL_OUT = (
    " Its batch has not been collected. If it never can be, give it up with "
    "`kibitz settle RUN --give-up-batches`."
)


class BatchSender:
    """Sends a run's batched calls in waves.

    A wave is a set of batches that are sent together, with a call from every match that is waiting.
    """

    def __init__(self, run: OpenRun, clients: Mapping[str, "Client"]) -> None:
        """`clients` maps each player's name to its client, for the players whose provider offers
        batches.
        """
        self._run, self._waves, self._clients = run, run.waves, clients
        self._known_ids = batches.known_ids(run.journal)
        self._most_bytes: defaultdict[str, float] = defaultdict(lambda: _MOST_BYTES)
        self._failures: Counter[str] = Counter()
        self._queue_full_since: dict[str, float] = {}
        self._delivered: list[tuple[Purchase, Collection[Slot]]] = []
        """The batches whose results have been collected, but whose files have not yet been deleted
        at the provider.
        """

    def has_sent(self, context: SeatContext) -> bool:
        """Whether this seat's next call is already in a batch."""
        return bool(self._waves.unclaimed) and _key_of(context) in self._waves.unclaimed

    @asynccontextmanager
    async def slot(self, context: SeatContext, wanted: float, least: float) -> AsyncIterator[Slot]:
        """Yields the place in a batch for a seat's next call.

        If the call is already in a batch, for example from before a restart, that place is reused.
        Otherwise money is reserved for a new one.
        """
        assert isinstance(context, StoredContext)
        ledger = self._run.ledger
        if (slot := self._waves.unclaimed.pop(_key_of(context), None)) is None:
            self._run.require_funding(context.job)
            hold = await ledger.reserve_for_batch(context.job, context.player, wanted, least)
            slot = Slot(hold, self._waves.enqueue)
        slot.context = context
        self._waves.waiting.add(slot)
        with ledger.awaiting_batch():
            try:
                yield slot
            finally:
                self._waves.waiting.discard(slot)
                if slot.hold.billed is not None or not slot.is_bought:
                    ledger.take_back(slot.hold)
                else:
                    self._waves.unclaimed[_key_of(context)] = slot

    async def keep_sending(self) -> None:
        """Collects the batches that an earlier process left, then sends new ones until it is
        cancelled.

        Batches go out in waves, and each wave waits for the one before it. All matches therefore
        advance together, and a run needs only as many waves as its longest match has steps.
        """
        with self._run.ledger.awaiting_batch():
            seated = [
                each for each in self._waves.outstanding if each[0].batch.player in self._clients
            ]
            await asyncio.gather(*(self._collect(left, slots) for left, slots in seated))
            if seated:
                await self._until_still()
        while True:
            if not self._waves.queue:
                self._waves.queue_grew.clear()
                await self._waves.queue_grew.wait()
            await self._until_still()
            await self.delete_stored_files()
            queued, self._waves.queue = self._waves.queue, []
            by_player: defaultdict[tuple[str, str], list[Slot]] = defaultdict(list)
            for slot in queued:
                if self._run.must_stop([slot.hold.player]) or self._run.ledger.is_closing:
                    slot.end(Closing())
                elif slot.sent and slot in self._waves.waiting:
                    by_player[slot.hold.player, slot.sent.path].append(slot)
            if not by_player:
                continue
            self._waves.wave += 1
            began = time.monotonic()
            await asyncio.gather(*(self._buy(*key, slots) for key, slots in by_player.items()))
            self._waves.seconds.append(time.monotonic() - began)

    async def delete_stored_files(self) -> None:
        """Deletes the provider's files for each batch whose replies have all been written to the
        journal.
        """
        stored = [
            each for each in self._delivered if all(s.hold.billed is not None for s in each[1])
        ]
        self._delivered = [each for each in self._delivered if each not in stored]
        with suppress(Paused):
            await self._run.writer.durable()
            await asyncio.gather(*(purchase.delete_files() for purchase, _ in stored))

    async def _until_still(self) -> None:
        """Waits until every match is waiting for a batch or for money, but no longer than
        `_LONGEST_WAIT` seconds.
        """
        run, began, before = self._run, time.monotonic(), None
        unbatched = [
            name
            for name in run.players
            if name not in self._clients or self._clients[name].settings.served_tier != "batch"
        ]
        while time.monotonic() - began < _LONGEST_WAIT:
            # A failed write can be ignored here, because the next match that writes will report it.
            with suppress(Paused):
                await run.writer.durable()
            await asyncio.sleep(_TICK)
            now = (len(self._waves.queue), len(run.tasks), run.writer.written)
            thinking = any(run.questions.open[name] for name in unbatched)
            if now == before and (not thinking or run.ledger.waits_for_batches):
                return
            before = now

    async def _buy(self, player: str, path: str, slots: Sequence[Slot]) -> None:
        """Sends as many of the calls in `slots` as fit in one batch, and delivers their results.

        The remaining calls are queued for the next wave of batches.
        """
        calls, size = list[BatchedCall](), 0
        for slot in slots[:_MOST_CALLS]:
            assert slot.context and slot.sent
            more = len(json.dumps(slot.body))
            if calls and size + more > self._most_bytes[player]:
                break
            size, slot.is_bought = size + more, True
            calls.append(BatchedCall(*_key_of(slot.context), slot.dollars, *slot.sent[1:]))
        self._waves.queue += slots[len(calls) :]
        batch = StoredBatch(uuid4().hex, player, self._waves.wave, time.time(), path, calls)
        batches.write_batch(self._run.writer, batch)
        taken = dict(enumerate(slots[: len(calls)]))
        bodies = {request_id(batch, at): slot.body for at, slot in taken.items()}
        purchase = self._purchase(batch)
        await self._deliver(purchase, taken, purchase.buy(bodies), size)

    async def _collect(self, left: batches.Outstanding, slots: Mapping[int, Slot]) -> None:
        purchase = self._purchase(left.batch, left.id)
        await self._deliver(purchase, slots, purchase.collect())

    def _purchase(self, batch: StoredBatch, batch_id: str | None = None) -> Purchase:
        client = self._clients[batch.player]
        return Purchase(batch, client, self._run.writer, self._known_ids, batch_id)

    async def _deliver(
        self,
        purchase: Purchase,
        slots: Mapping[int, Slot],
        coming: Awaitable[Results],
        size: float = 2 * _MOST_BYTES,
    ) -> None:
        """Waits for a batch's results, and hands each waiting call its result or the batch's
        failure.

        `size` is the batch's size in bytes. It is used to choose a smaller size if the provider
        refuses the batch as too large.
        """
        batch = purchase.batch
        try:
            results = await coming
        except Refused as refusal:
            self._close(batch, slots)
            await purchase.delete_files()
            failure = await self._after_refusal(batch, refusal, size)
        except BatchLost:
            failure = self._after_loss(batch, slots)
        except Fault as fault:
            failure = self._pause(batch, fault, _STILL_OUT)
        except Exception as error:
            failure = error
        else:
            self._delivered.append((purchase, slots.values()))
            self._queue_full_since.pop(batch.player, None)
            self._failures[batch.player] = 0
            # Allow a larger batch next time, since the account's queue at the provider may have
            # more room by then.
            most = self._most_bytes
            most[batch.player] = min(_MOST_BYTES, 1.5 * most[batch.player])
            for at, slot in slots.items():
                missing = Fault(Kind.PASSING, "its batch had no result for it", in_doubt=True)
                slot.end(results.get(request_id(batch, at), missing))
            return
        for slot in slots.values():
            slot.end(failure)

    def _close(self, batch: StoredBatch, slots: Mapping[int, Slot]) -> None:
        """Records that no results will come from this batch."""
        batches.write_closed(self._run.writer, batch)
        for at, slot in slots.items():
            slot.is_bought = False
            if self._waves.unclaimed.pop(batch.calls[at][:3], None):
                self._run.ledger.take_back(slot.hold)

    def _after_loss(self, batch: StoredBatch, slots: Mapping[int, Slot]) -> Exception:
        """Handles a batch that the provider never confirmed, and returns the exception for its
        calls.

        All the money reserved for the batch is counted as possibly spent, since it may still be
        billed. The exception is `NotBought`, which has the calls sent again, or `PlayerPaused`
        after too many failures in a row.
        """
        holds = [slot.hold for slot in slots.values()]
        doubt = self._run.ledger.put_in_doubt(holds[0], sum(hold.dollars for hold in holds))
        self._close(batch, slots)
        batches.write_lost(self._run.writer, batch, doubt)
        self._failures[batch.player] += 1
        if self._failures[batch.player] < _MOST_FAILURES:
            return NotBought()
        return self._pause(batch, Fault(Kind.PASSING, "it does not confirm the batches sent to it"))

    async def _after_refusal(self, batch: StoredBatch, refusal: Refused, size: float) -> Exception:
        """Handles a batch that the provider refused, and returns the exception for its calls.

        The exception is `NotBought`, which has the calls sent again, or `PlayerPaused` if trying
        again would not help.
        """
        settings = self._clients[batch.player].settings
        no_room = refusal.kind in (Kind.TOO_LARGE, Kind.OVERFLOW, Kind.LIMITED)
        if no_room and len(batch.calls) > 1:
            self._most_bytes[batch.player] = size / 2  # Make the next batch half as large.
        # The account's queue has no room for even one call, so wait for its other batches to end.
        elif refusal.kind is Kind.LIMITED:
            since = self._queue_full_since.setdefault(batch.player, time.monotonic())
            if time.monotonic() - since > settings.patience_seconds:
                return self._pause(batch, refusal, " The account's queue of batches is full.")
        else:
            self._failures[batch.player] += 1
            if refusal.kind not in TEMPORARY or self._failures[batch.player] >= _MOST_FAILURES:
                return self._pause(batch, refusal)
        await asyncio.sleep(refusal.wait or settings.patience / _MOST_FAILURES)
        return NotBought()

    def _pause(self, batch: StoredBatch, fault: Fault, more: str = "") -> PlayerPaused:
        client = self._clients[batch.player]
        client.scrub(fault)
        return PlayerPaused(advice(fault, client.settings, client.address) + more)


def _key_of(context: SeatContext) -> CallKey:
    assert isinstance(context, StoredContext)
    return context.job, context.seat, len(context.calls)
