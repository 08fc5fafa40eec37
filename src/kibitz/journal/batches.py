"""Batches in the journal. A call in one is outstanding until the call itself is stored."""

from dataclasses import dataclass

from kibitz.journal.reader import Journal
from kibitz.journal.records import BatchedCall, StoredBatch
from kibitz.journal.writer import Writer

_BATCH, _ID = "batch", "batch id"


@dataclass(frozen=True)
class Outstanding:
    batch: StoredBatch
    id: str | None
    """The provider's. None if it was never heard, so that the batch may or may not exist."""
    places: list[int]
    """Of the batch's calls that have not been stored."""

    @property
    def dollars(self) -> float:
        return sum(self.batch.calls[at].dollars for at in self.places)


def write_batch(writer: Writer, batch: StoredBatch) -> None:
    writer.finding(batch.key, _BATCH, vars(batch))


def write_id(writer: Writer, batch: StoredBatch, batch_id: str) -> None:
    writer.finding(batch.key, _ID, batch_id)


def write_not_run(writer: Writer, batch: StoredBatch) -> None:
    writer.finding(batch.key, f"{_BATCH} not run", True)


def known_ids(journal: Journal) -> set[str]:
    return set(journal.findings(_ID).values())


def last_wave(journal: Journal) -> int:
    return max((int(batch["wave"]) for batch in journal.findings(_BATCH).values()), default=0)


def outstanding(journal: Journal) -> list[Outstanding]:
    if not (batches := journal.findings(_BATCH)):
        return []
    ids, not_run = journal.findings(_ID), journal.findings(f"{_BATCH} not run")
    stored, found = journal.calls_at_tier("batch"), []
    for key in batches.keys() - not_run.keys():
        calls = [BatchedCall(*call) for call in batches[key]["calls"]]
        if places := [at for at, call in enumerate(calls) if call[:3] not in stored]:
            batch = StoredBatch(**batches[key] | {"calls": calls})
            found.append(Outstanding(batch, ids.get(key), places))
    return found
