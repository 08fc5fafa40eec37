"""Opens a run's folder for work that may cost money."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kibitz.budget.ledger import Ledger
from kibitz.core import BadInput
from kibitz.core.players import Player
from kibitz.experiment.settings import Experiment
from kibitz.journal.connection import Damaged
from kibitz.journal.reader import Journal, settings_history
from kibitz.journal.writer import Writer
from kibitz.players.functions import Function
from kibitz.players.roster import client_of, seated
from kibitz.players.settings import PlayerSettings
from kibitz.players.trust import require_approval
from kibitz.providers.prices import cost_of, is_priced
from kibitz.runner.batch_sender import BatchSender
from kibitz.runner.lost_batches import find_lost_batches
from kibitz.runner.open_run import OpenRun
from kibitz.runner.progress import Watcher
from kibitz.runner.verify import verify

if TYPE_CHECKING:
    from kibitz.providers.client import Client

Players = Mapping[str, PlayerSettings]
_log = logging.getLogger("kibitz")


def require_prices(players: Players, budget: float | None) -> None:
    """Raises `BadInput` if there is a budget and some model's price is unknown."""
    for name, player in players.items() if budget is not None else ():
        if player.is_model and not is_priced(player):
            raise BadInput(
                f"The price of {name} is unknown, so a budget cannot be kept. Give its dollars "
                "per million tokens, as --price INPUT,OUTPUT (0,0 if it is free) or as "
                "price = { input = 0.3, output = 1.2 } in the experiment file."
            )


def refuse_batches(players: Players, why: str) -> None:
    for name, player in players.items():
        if player.is_batched:
            raise BadInput(f"{why}, and {name} is on the batch tier. Use --tier standard.")


@asynccontextmanager
async def open_run(
    folder: Path,
    before: list[dict[str, Any]],
    experiment: Experiment,
    players: Players,
    watcher: Watcher | None = None,
    people: Mapping[str, Player] | None = None,
    functions: Mapping[str, Function] | None = None,
) -> AsyncIterator[OpenRun]:
    """Opens a run's folder for play, and yields it with its players connected and its budget
    loaded.

    `before` is the folder's history of settings at the time when `experiment` was checked against
    it. If another process has changed that history since, this raises `BadInput`. Prices, API keys
    and model names are checked before the folder is created.
    """
    require_approval(folder, players)
    require_prices(players, experiment.budget)
    if people:
        refuse_batches(players, "People cannot wait for a batch")
    extra_players = {
        name: players[name].stored() for name in players if name not in experiment.players
    }
    async with AsyncExitStack() as stack:
        ready = await stack.enter_async_context(seated(players, people or {}, functions))
        writer = Writer(folder)
        stack.push_async_callback(writer.close)
        if settings_history(folder) != before:
            raise BadInput(f"Another process has just changed {folder}. Run the command again.")
        if before:
            with Journal(folder) as stored:
                stored.refuse_if_calls_are_lost()
        if before and (problems := verify(folder).problems):
            raise Damaged(
                f"{folder} has been altered ({problems[0].rstrip('.')}). Restore it from a "
                "copy, or if a game's rules have changed, raise the game's version."
            )
        if before[-1:] != [experiment.stored()] or extra_players:
            writer.settings(len(before), experiment.stored(), extra_players)
        await writer.durable()
        journal = stack.enter_context(closing(Journal(folder, live=True)))
        batch_clients = {
            name: client
            for name, player in ready.items()
            if (client := client_of(player)) and "batch" in client.settings.quirks.tiers
        }
        await find_lost_batches(journal, writer, batch_clients)
        spent = known_spend(journal, {**experiment.players, **players})
        ledger = Ledger(writer, experiment.budget, spent, journal.holds())
        run = OpenRun(journal, writer, ledger, ready, players, watcher or Watcher())
        await stack.enter_async_context(_sending_batches(run, batch_clients))
        await stack.enter_async_context(run.winding_down())
        yield run


@asynccontextmanager
async def _sending_batches(run: OpenRun, clients: Mapping[str, "Client"]) -> AsyncIterator[None]:
    """Sends the run's batches in the background while the `with` block runs."""
    sender = BatchSender(run, clients)
    for client in clients.values():
        client.batches = sender
    sending = asyncio.create_task(sender.keep_sending())
    try:
        yield
        await sender.delete_stored_files()
    finally:
        sending.cancel()
        await asyncio.wait([sending])
        if run.waves.bought:
            _log.warning(
                "%d calls are in batches, which go on without this process. "
                "Continue within 29 days to collect them.",
                run.waves.bought,
            )


def known_spend(journal: Journal, players: Players) -> float:
    """Returns the dollars that the run is known to have spent.

    Calls made before their player had a price are counted at the player's present price.
    """
    return sum(journal.settled().values()) + sum(
        max(spend.dollars, cost_of(players[spend.player], spend.usage) or 0.0)
        if spend.unpriced and spend.player in players
        else spend.dollars
        for spend in journal.spending()
    )
