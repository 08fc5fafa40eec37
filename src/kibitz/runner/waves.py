"""Gathers the calls that wait for a batch, and sends them together once nothing else can move."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from kibitz.budget.ledger import Closing, Hold
from kibitz.core.errors import Paused, PlayerPaused
from kibitz.core.players import Call, SeatContext
from kibitz.journal import batches
from kibitz.journal.records import BatchedCall, StoredBatch
from kibitz.providers.advice import advice
from kibitz.providers.batch_apis import Refused, Results
from kibitz.providers.batching import NotBought, Sent
from kibitz.providers.faults import TEMPORARY, Fault, Kind
from kibitz.providers.wires.base import Json
from kibitz.runner.purchase import BatchLost, Purchase, request_id
from kibitz.runner.seat_context import StoredContext

if TYPE_CHECKING:
    from kibitz.providers.client import Client
    from kibitz.runner.open_run import OpenRun

_MOST_CALLS, _MOST_BYTES = 50_000, 150_000_000
"""In one batch, within both providers' limits."""
_TICK = 0.02
_LONGEST_LINGER = 600
"""Seconds for which a wave waits for players on other tiers."""
_REFUSALS = 5
_STILL_OUT = (
    " Its batch has not been collected. If it never can be, give it up with "
    "`kibitz settle RUN --give-up-batches`."
)
_Place = tuple[str, int, int]


@dataclass(eq=False)
class _Slot:
    hold: Hold
    join: Callable[["_Slot"], None]
    context: StoredContext | None = None
    """None until a match has come to this call."""
    sent: Sent | None = None
    body: Json = field(default_factory=dict)
    is_bought: bool = False
    outcome: Any = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def dollars(self) -> float:
        return self.hold.dollars

    def cancel(self) -> None:
        """Its money is taken back when its context ends."""

    async def settle(self, call: Call, *, in_doubt: float = 0) -> None:
        assert self.context
        await self.context.store(call, self.hold, in_doubt=in_doubt)

    async def result(self, sent: Sent, body: Json) -> tuple[Sent, Any]:
        if self.sent is None:
            self.sent, self.body = sent, body
            self.join(self)
        await self.ended.wait()
        if isinstance(self.outcome, Exception) and not isinstance(self.outcome, Fault):
            raise self.outcome
        return self.sent, self.outcome

    def end(self, outcome: object) -> None:
        self.outcome, self.body = outcome, {}
        self.ended.set()


class Waves:
    def __init__(self, run: "OpenRun", clients: Mapping[str, "Client"]) -> None:
        """`clients` are those of every player whose provider sells batches."""
        self._run, self._clients = run, clients
        self.wave = batches.last_wave(run.journal)
        self.waiting: set[_Slot] = set()
        self._queue: list[_Slot] = []
        self._joined = asyncio.Event()
        self._known_ids = batches.known_ids(run.journal)
        self._most_bytes: defaultdict[str, float] = defaultdict(lambda: _MOST_BYTES)
        self._refusals: Counter[str] = Counter()
        self._queue_full_since: dict[str, float] = {}
        self._earlier: dict[_Place, _Slot] = {}
        """Calls that an earlier process put in batches."""
        self._delivered: list[tuple[Purchase, Collection[_Slot]]] = []
        """Batches whose files are still at the provider."""
        self._seconds: list[float] = []
        self._left = [(each, self._recall(each)) for each in batches.outstanding(run.journal)]

    @property
    def bought(self) -> int:
        """How many calls are in batches and not yet stored."""
        return len(self._earlier) + sum(slot.is_bought for slot in self.waiting)

    @property
    def pace(self) -> float | None:
        """The average seconds that a wave has taken in this process."""
        return fmean(self._seconds) if self._seconds else None

    def steps(self) -> dict[str, int]:
        """The step that each waiting job has reached."""
        return {slot.context.job: slot.context.step for slot in self.waiting if slot.context}

    @property
    def earlier_jobs(self) -> set[str]:
        return {job for job, _, _ in self._earlier}

    def _recall(self, left: batches.Outstanding) -> dict[int, _Slot]:
        batch, slots = left.batch, {}
        self._run.ledger.in_batches += left.dollars
        for at in left.places:
            call = batch.calls[at]
            hold = Hold(None, call.dollars, job=call.job, player=batch.player)
            sent = Sent(batch.path, call.cap, call.prompt)
            slots[at] = self._earlier[call[:3]] = _Slot(hold, self._join, sent=sent, is_bought=True)
        return slots

    def has_sent(self, context: SeatContext) -> bool:
        return bool(self._earlier) and _place(context) in self._earlier

    @asynccontextmanager
    async def slot(self, context: SeatContext, wanted: float, least: float) -> AsyncIterator[_Slot]:
        assert isinstance(context, StoredContext)
        ledger = self._run.ledger
        if (slot := self._earlier.pop(_place(context), None)) is None:
            self._run.require_funding(context.job)
            hold = await ledger.reserve_for_batch(context.job, context.player, wanted, least)
            slot = _Slot(hold, self._join)
        slot.context = context
        self.waiting.add(slot)
        with ledger.awaiting_batch():
            try:
                yield slot
            finally:
                self.waiting.discard(slot)
                if slot.hold.billed is not None or not slot.is_bought:
                    ledger.take_back(slot.hold)
                else:
                    self._earlier[_place(context)] = slot

    def _join(self, slot: _Slot) -> None:
        self._queue.append(slot)
        self._joined.set()

    async def keep_sending(self) -> None:
        """One wave at a time, so that a study takes as many as its longest match has steps."""
        with self._run.ledger.awaiting_batch():
            seated = [each for each in self._left if each[0].batch.player in self._clients]
            await asyncio.gather(*(self._collect(left, slots) for left, slots in seated))
            if seated:
                await self._until_still()
        while True:
            if not self._queue:
                self._joined.clear()
                await self._joined.wait()
            await self._until_still()
            await self.delete_stored_files()
            queued, self._queue = self._queue, []
            by_player: defaultdict[tuple[str, str], list[_Slot]] = defaultdict(list)
            for slot in queued:
                if self._run.must_stop([slot.hold.player]) or self._run.ledger.is_closing:
                    slot.end(Closing())
                elif slot.sent and slot in self.waiting:
                    by_player[slot.hold.player, slot.sent.path].append(slot)
            self.wave += bool(by_player)
            began = time.monotonic()
            await asyncio.gather(*(self._buy(*key, slots) for key, slots in by_player.items()))
            self._seconds += [time.monotonic() - began] * bool(by_player)

    async def delete_stored_files(self) -> None:
        """Prompts and replies are removed from the provider only once they are safe on disk."""
        stored = [
            each for each in self._delivered if all(s.hold.billed is not None for s in each[1])
        ]
        self._delivered = [each for each in self._delivered if each not in stored]
        with suppress(Paused):
            await self._run.writer.durable()
            await asyncio.gather(*(purchase.delete_files() for purchase, _ in stored))

    async def _until_still(self) -> None:
        """Until every match waits for a batch or for money."""
        run, began, before = self._run, time.monotonic(), None
        unbatched = [
            name
            for name in run.players
            if name not in self._clients or self._clients[name].settings.served_tier != "batch"
        ]
        while time.monotonic() - began < _LONGEST_LINGER:
            with suppress(Paused):  # The next write reports it.
                await run.writer.durable()
            await asyncio.sleep(_TICK)
            now = (len(self._queue), len(run.tasks), run.writer.written)
            thinking = any(run.questions.open[name] for name in unbatched)
            if now == before and (not thinking or run.ledger.waits_for_batches):
                return
            before = now

    async def _buy(self, player: str, path: str, slots: Sequence[_Slot]) -> None:
        calls, size = list[BatchedCall](), 0
        for slot in slots[:_MOST_CALLS]:
            assert slot.context and slot.sent
            more = len(json.dumps(slot.body))
            if calls and size + more > self._most_bytes[player]:
                break
            size, slot.is_bought = size + more, True
            calls.append(BatchedCall(*_place(slot.context), slot.dollars, *slot.sent[1:]))
        self._queue += slots[len(calls) :]
        batch = StoredBatch(uuid4().hex, player, self.wave, time.time(), path, calls)
        batches.write_batch(self._run.writer, batch)
        taken = dict(enumerate(slots[: len(calls)]))
        bodies = {request_id(batch, at): slot.body for at, slot in taken.items()}
        purchase = self._purchase(batch)
        await self._deliver(purchase, taken, purchase.buy(bodies), size)

    async def _collect(self, left: batches.Outstanding, slots: Mapping[int, _Slot]) -> None:
        purchase = self._purchase(left.batch, left.id)
        await self._deliver(purchase, slots, purchase.collect())

    def _purchase(self, batch: StoredBatch, batch_id: str | None = None) -> Purchase:
        client = self._clients[batch.player]
        return Purchase(batch, client, self._run.writer, self._known_ids, batch_id)

    async def _deliver(
        self,
        purchase: Purchase,
        slots: Mapping[int, _Slot],
        coming: Awaitable[Results],
        size: float = 2 * _MOST_BYTES,
    ) -> None:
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
            self._refusals[batch.player] = 0
            most = self._most_bytes  # Another job may have been filling the queue.
            most[batch.player] = min(_MOST_BYTES, 1.5 * most[batch.player])
            for at, slot in slots.items():
                missing = Fault(Kind.PASSING, "its batch had no result for it", in_doubt=True)
                slot.end(results.get(request_id(batch, at), missing))
            return
        for slot in slots.values():
            slot.end(failure)

    def _close(self, batch: StoredBatch, slots: Mapping[int, _Slot]) -> None:
        batches.write_closed(self._run.writer, batch)
        for at, slot in slots.items():
            slot.is_bought = False
            if self._earlier.pop(batch.calls[at][:3], None):
                self._run.ledger.take_back(slot.hold)

    def _after_loss(self, batch: StoredBatch, slots: Mapping[int, _Slot]) -> Exception:
        """Its calls are made again, but only with money that the lost batch cannot have spent."""
        holds = [slot.hold for slot in slots.values()]
        doubt = self._run.ledger.put_in_doubt(holds[0], sum(hold.dollars for hold in holds))
        self._close(batch, slots)
        batches.write_lost(self._run.writer, batch, doubt)
        self._refusals[batch.player] += 1
        if self._refusals[batch.player] < _REFUSALS:
            return NotBought()
        return self._pause(batch, Fault(Kind.PASSING, "it does not confirm the batches sent to it"))

    async def _after_refusal(self, batch: StoredBatch, refusal: Refused, size: float) -> Exception:
        settings = self._clients[batch.player].settings
        no_room = refusal.kind in (Kind.TOO_LARGE, Kind.OVERFLOW, Kind.LIMITED)
        if no_room and len(batch.calls) > 1:
            self._most_bytes[batch.player] = size / 2  # The account's queue takes less at once.
        elif refusal.kind is Kind.LIMITED:  # Other work fills the queue, and will leave it.
            since = self._queue_full_since.setdefault(batch.player, time.monotonic())
            if time.monotonic() - since > settings.patience_seconds:
                return self._pause(batch, refusal, " The account's queue of batches is full.")
        else:
            self._refusals[batch.player] += 1
            if refusal.kind not in TEMPORARY or self._refusals[batch.player] >= _REFUSALS:
                return self._pause(batch, refusal)
        await asyncio.sleep(refusal.wait or settings.patience / _REFUSALS)
        return NotBought()

    def _pause(self, batch: StoredBatch, fault: Fault, more: str = "") -> PlayerPaused:
        client = self._clients[batch.player]
        client.scrub(fault)
        return PlayerPaused(advice(fault, client.settings, client.address) + more)


def _place(context: SeatContext) -> _Place:
    assert isinstance(context, StoredContext)
    return context.job, context.seat, len(context.calls)
