"""Searches again for batches that a provider never confirmed, and that may or may not have been
billed.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from kibitz.journal import batches
from kibitz.journal.reader import Journal
from kibitz.journal.writer import Writer
from kibitz.providers.faults import Fault
from kibitz.runner.purchase import KEPT_SECONDS, Purchase, request_id

if TYPE_CHECKING:
    from kibitz.providers.client import Client


async def find_lost_batches(
    journal: Journal, writer: Writer, clients: Mapping[str, "Client"]
) -> None:
    """Looks for each unconfirmed batch at its provider, and records the batches that are found.

    If a match is still waiting for a call in such a batch, that call is collected as usual. The
    batch's other calls have been sent again in the meantime, so only their cost is recorded.
    """
    for batch, hold in batches.lost(journal):
        client = clients.get(batch.player)
        if client is None or time.time() > batch.at + KEPT_SECONDS:
            continue
        purchase, results = Purchase(batch, client, writer, batches.known_ids(journal)), None
        with suppress(Fault):
            results = await purchase.look()
        if results is not None and purchase.id:
            wanted = batches.still_wanted(journal, batch)
            surplus = sum(
                client.cost_in_batch(batch.path, results.get(request_id(batch, at)), call.dollars)
                for at, call in enumerate(batch.calls)
                if at not in wanted
            )
            batches.write_found(writer, batch, purchase.id, wanted, surplus)
            writer.release(hold.id)
            await writer.durable()
