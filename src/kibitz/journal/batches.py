"""Records in the journal the batches of calls that are sent to providers.

A call in a batch counts as outstanding until its result has been stored.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from kibitz.journal.reader import SETTLED, Journal
from kibitz.journal.records import BatchedCall, StoredBatch, StoredHold
from kibitz.journal.writer import Writer

_BATCH, _ID, _CLOSED, _FOUND = "batch", "batch id", "batch not run", "batch found"
_LOST = "batch lost"


@dataclass(frozen=True)
class Outstanding:
    """A batch that has been sent, and some of whose results are not stored yet."""

    batch: StoredBatch
    id: str | None
    """The provider's id for the batch. It is None if no id arrived, so the batch may not exist."""
    places: list[int]
    """The indexes in `batch.calls` of the calls that have not been stored."""

    @property
    def dollars(self) -> float:
        return sum(self.batch.calls[at].dollars for at in self.places)


def write_batch(writer: Writer, batch: StoredBatch) -> None:
    writer.record(batch.key, _BATCH, vars(batch))


def write_id(writer: Writer, batch: StoredBatch, batch_id: str) -> None:
    writer.record(batch.key, _ID, batch_id)


def write_closed(writer: Writer, batch: StoredBatch) -> None:
    """Record that no results are expected from the batch, so its calls may be made again."""
    writer.record(batch.key, _CLOSED, True)


def write_lost(writer: Writer, batch: StoredBatch, hold: StoredHold) -> None:
    """Record that the provider never confirmed the batch, but may still run it and bill for it.

    `hold` reserves its cost until the batch is found, or the user runs `kibitz settle`.
    """
    writer.record(batch.key, _LOST, hold)


def write_found(
    writer: Writer, batch: StoredBatch, batch_id: str, wanted: Collection[int], surplus: float
) -> None:
    """Records that a batch which the provider never confirmed has been found after all.

    `wanted` holds the indexes of the batch's calls whose results are still needed. Its other calls
    have been sent again since, and `surplus` is the dollars that they cost in this batch.
    """
    write_id(writer, batch, batch_id)
    writer.record(batch.key, _FOUND, sorted(wanted))
    writer.record(batch.key, SETTLED, {batch.player: surplus})


def known_ids(journal: Journal) -> set[str]:
    return set(journal.records(_ID).values())


def last_wave(journal: Journal) -> int:
    return max((int(batch["wave"]) for batch in journal.records(_BATCH).values()), default=0)


def outstanding(journal: Journal) -> list[Outstanding]:
    if not (batches := journal.records(_BATCH)):
        return []
    ids, found_late = journal.records(_ID), journal.records(_FOUND)
    closed = journal.records(_CLOSED).keys() - found_late.keys()
    stored, left = journal.call_places(), []
    for key in batches.keys() - closed:
        batch = _load(batches[key])
        wanted = found_late.get(key, range(len(batch.calls)))
        if places := [at for at in wanted if batch.calls[at][:3] not in stored]:
            left.append(Outstanding(batch, ids.get(key), places))
    return left


def lost(journal: Journal) -> list[tuple[StoredBatch, StoredHold]]:
    """Returns each batch that its provider never confirmed and that may yet be billed, with the
    reservation of money that covers it.
    """
    holds = set(journal.holds())
    return [
        (_load(journal.record(_BATCH, key)), StoredHold(*hold))
        for key, hold in journal.records(_LOST).items()
        if tuple(hold) in holds
    ]


def still_wanted(journal: Journal, batch: StoredBatch) -> set[int]:
    """Returns the indexes of the calls in an unconfirmed batch that have not been sent again."""
    taken = journal.call_places()
    taken |= {left.batch.calls[at][:3] for left in outstanding(journal) for at in left.places}
    return {at for at, call in enumerate(batch.calls) if call[:3] not in taken}


def _load(stored: dict[str, Any]) -> StoredBatch:
    return replace(StoredBatch(**stored), calls=[BatchedCall(*call) for call in stored["calls"]])
