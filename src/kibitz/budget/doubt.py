"""Accounts for money in doubt, which is the worst-case cost of failed calls that may have been
billed. `settle` replaces that worst case with the provider's real bill.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.journal.batches import outstanding, write_closed, write_lost
from kibitz.journal.reader import SETTLED, Journal
from kibitz.journal.records import StoredHold
from kibitz.journal.writer import Writer


@dataclass
class Account:
    """The dollars that one player has cost, or may have cost."""

    billed: float = 0
    in_doubt: float = 0
    doubtful_calls: int = 0
    in_batches: float = 0
    """The most that the player's calls in uncollected batches can cost."""


def accounts(folder: Path) -> dict[str, Account]:
    """Returns each player's account by name.

    Runs in the oldest journal format did not record whose calls were in doubt, so that money is
    listed under an empty name.
    """
    found: defaultdict[str, Account] = defaultdict(Account)
    with Journal(folder) as journal:
        for spend in journal.spending():
            found[spend.player].billed += spend.dollars
        for player, dollars in journal.settled().items():
            found[player].billed += dollars
        for hold in journal.holds():
            found[hold.player].in_doubt += hold.dollars
            found[hold.player].doubtful_calls += 1
        for left in outstanding(journal):
            found[left.batch.player].in_batches += left.dollars
    return dict(sorted(found.items()))


def total(parts: Iterable[Account]) -> Account:
    return Account(*map(sum, zip(*map(astuple, parts), strict=True)))


@asynccontextmanager
async def _writing(folder: Path) -> AsyncIterator[Writer]:
    # Opening the journal fails if the folder has no run. Without this check, the writer would
    # create an empty one.
    Journal(folder).close()
    writer = Writer(folder)
    try:
        yield writer
    finally:
        await writer.close()


async def give_up_batches(folder: Path) -> None:
    """Gives up on every batch of the run that has not been collected.

    Their worst-case cost counts as possibly spent, and their calls are made again when the run is
    resumed.
    """
    async with _writing(folder) as writer:
        with Journal(folder) as journal:
            last = max((hold.id for hold in journal.holds()), default=0)
            for number, left in enumerate(outstanding(journal), last + 1):
                hold = StoredHold(number, left.batch.calls[0].job, left.dollars, left.batch.player)
                writer.hold(hold)
                write_closed(writer, left.batch)
                if left.id is None:
                    write_lost(writer, left.batch, hold)


async def settle(folder: Path, billed: float, players: Sequence[str]) -> float:
    """Replaces the worst case assumed for failed calls with what the provider really billed.

    `billed` is the whole bill in dollars for `players`, or for all players if none are named.
    Returns the part of the bill that the failed calls turn out to have cost.
    """
    if not 0 <= billed < 10**9:
        raise BadInput("Give the bill as a number of US dollars, 0 or more.")
    async with _writing(folder) as writer:
        with Journal(folder) as journal:
            if outstanding(journal):
                raise BadInput(
                    "This run has batches waiting at a provider, and the bill may include them. "
                    "Collect them first, with `kibitz resume`."
                )
        known = accounts(folder)
        if strangers := [player for player in players if player not in known]:
            raise unknown("player", strangers[0], filter(None, known))
        chosen = {player: known[player] for player in players or known}
        doubt = sum(account.in_doubt for account in chosen.values())
        if not doubt:
            raise BadInput("These players have no money in doubt, so there is nothing to settle.")
        sure = sum(account.billed for account in chosen.values())
        # A figure this low is probably a typing mistake, or only the part of the bill that was in
        # doubt.
        if billed < sure / 2:
            raise BadInput(
                f"${sure:.2f} is known to have been billed. "
                "Give the whole bill, including that sum."
            )
        extra = max(0.0, billed - sure)
        with Journal(folder) as journal:
            for hold in journal.holds():
                if hold.player in chosen:
                    writer.release(hold.id)
            shares = {player: extra * own.in_doubt / doubt for player, own in chosen.items()}
            writer.record(str(len(journal.records(SETTLED))), SETTLED, shares)
    return extra
