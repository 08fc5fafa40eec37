"""Opens a run's folder for work that may cost money."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

from kibitz.core import BadInput
from kibitz.core.players import Player
from kibitz.journal.reader import Damaged, Journal, NoRun
from kibitz.journal.writer import Writer
from kibitz.players.roster import seated
from kibitz.players.settings import PlayerSettings
from kibitz.providers.prices import cost_of, is_priced
from kibitz.runner.experiment import Experiment
from kibitz.runner.ledger import Ledger
from kibitz.runner.sitting import Sitting
from kibitz.runner.verify import verify

Cast = Mapping[str, PlayerSettings]


def history(folder: Path) -> list[dict[str, Any]]:
    """A run's settings, oldest first; none if there is no run."""
    with suppress(NoRun), Journal(folder) as journal:
        return journal.settings()
    return []


def require_prices(cast: Cast, budget: float | None) -> None:
    for name, player in cast.items() if budget is not None else ():
        if player.is_model and not is_priced(player):
            raise BadInput(
                f"The price of {name} is unknown, so a budget cannot be kept. Give its dollars "
                "per million tokens, as --price INPUT,OUTPUT (0,0 if it is free) or as "
                "price = { input = 0.3, output = 1.2 } in the experiment file."
            )


@asynccontextmanager
async def sitting_in(
    folder: Path,
    before: list[dict[str, Any]],
    experiment: Experiment,
    cast: Cast,
    people: Mapping[str, Player] | None = None,
) -> AsyncIterator[Sitting]:
    """`before` is the history that `experiment` was checked against.

    Prices, keys and names are checked before the folder is made.
    """
    require_prices(cast, experiment.budget)
    guests = {name: cast[name].stored() for name in cast if name not in experiment.players}
    async with AsyncExitStack() as stack:
        players = await stack.enter_async_context(seated(cast, people or {}))
        writer = Writer(folder)
        stack.push_async_callback(writer.close)
        if history(folder) != before:
            raise BadInput(f"Another process has just changed {folder}. Run the command again.")
        if before and (problems := verify(folder).problems):
            raise Damaged(
                f"{folder} has been altered ({problems[0].rstrip('.')}). Restore it from a "
                "copy, or if a game's rules have changed, raise the game's version."
            )
        if before[-1:] != [experiment.stored()] or guests:
            writer.settings(len(before), experiment.stored(), guests)
        await writer.durable()
        journal = stack.enter_context(closing(Journal(folder, live=True)))
        spent = known_spend(journal, {**experiment.players, **cast})
        ledger = Ledger(writer, experiment.budget, spent, journal.holds())
        sitting = Sitting(journal, writer, ledger, players, journal.origin().hex())
        sitting.dearest = journal.dearest_calls()
        sitting.trusted = journal.players_heard() | {n for n in cast if cast[n].score_unusable}
        await stack.enter_async_context(sitting.winding_down())
        yield sitting


def known_spend(journal: Journal, cast: Cast) -> float:
    """Calls made before their player had a price are counted at the price that it has now."""
    return sum(journal.settled().values()) + sum(
        max(spend.dollars, cost_of(cast[spend.player], spend.usage) or 0.0)
        if spend.unpriced and spend.player in cast
        else spend.dollars
        for spend in journal.spending()
    )
