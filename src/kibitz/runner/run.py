"""Starts or continues a run in its folder."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

from kibitz.budget.costs import Costs
from kibitz.budget.estimate import Estimate, estimate
from kibitz.core import BadInput, Outcome
from kibitz.core.players import Player
from kibitz.experiment.schedules import schedules_of, schedules_so_far
from kibitz.experiment.settings import Experiment
from kibitz.journal.batches import outstanding
from kibitz.journal.connection import NoRun
from kibitz.journal.reader import Journal, settings_history
from kibitz.journal.records import Fixture, StoredMatch
from kibitz.players.functions import Function
from kibitz.players.settings import PlayerSettings
from kibitz.runner.dispatch import Dispatcher, Play
from kibitz.runner.match_loop import play_match
from kibitz.runner.open_run import OpenRun
from kibitz.runner.progress import Watcher
from kibitz.runner.set_aside import SetAsideMatches
from kibitz.runner.startup import known_spend, open_run, refuse_batches, require_prices


def players_of(experiment: Experiment) -> dict[str, PlayerSettings]:
    extra = [schedule.extra_players() for schedule in schedules_of(experiment).values()]
    return {name: each for group in extra for name, each in group.items()} | experiment.players


def dry_run(folder: Path, experiment: Experiment) -> Estimate:
    """Estimates the cost and time of what is left of an experiment.

    It needs no API key, and writes nothing.
    """
    players, schedules, spent = players_of(experiment), schedules_of(experiment), 0.0
    require_prices(players, experiment.budget)
    costs = Costs(experiment, players)
    with suppress(NoRun), Journal(folder) as journal:
        costs = Costs(experiment, players, journal.origin().hex())
        costs.recall(journal)
        spent = known_spend(journal, players) + sum(hold.dollars for hold in journal.holds())
        spent += sum(left.dollars for left in outstanding(journal))
        schedules = schedules_so_far(experiment, journal)
        for match in journal.matches():
            if match.whole and match.fixture.block in schedules[match.fixture.game].open:
                schedules[match.fixture.game].finished(match.fixture.block, ())
    return estimate(schedules, costs, _left(experiment, spent))


async def run_experiment(
    folder: Path,
    choose: Callable[[], Experiment],
    watcher: Watcher | None = None,
    people: Mapping[str, Player] | None = None,
    *,
    ray: str | None = None,
    functions: Mapping[str, Function] | None = None,
    retry: Sequence[str] = (),
    abandon: Sequence[str] = (),
    match_loop: Callable[[OpenRun, Fixture, StoredMatch], Awaitable[Outcome]] = play_match,
) -> list[str]:
    """Plays the experiment that `choose` returns, storing it in `folder`.

    Returns the reasons why the run paused, or an empty list if it finished. `retry` and `abandon`
    name matches that were set aside because a question kept failing. `match_loop` is the function
    that plays one match.
    """
    before, experiment = settings_history(folder), choose()
    players = players_of(experiment)
    if ray and functions:
        raise BadInput("A Python function cannot play on a cluster. Leave out `ray`.")
    if ray:
        refuse_batches(players, "Batches cannot be sent from a cluster")
    async with AsyncExitStack() as stack:
        run = await stack.enter_async_context(
            open_run(folder, before, experiment, players, watcher, people, functions)
        )
        play: Play = partial(match_loop, run)
        if ray:
            if run.waves.bought:
                raise BadInput(
                    "This run has batches waiting at a provider. "
                    "Resume it without --ray first, to collect them."
                )
            from kibitz.runner.cluster.driver import workers

            cluster = workers(ray, run, players, list(experiment.plugins), experiment.concurrency)
            play = await stack.enter_async_context(cluster)
        costs = Costs(experiment, players, run.run_id)
        costs.recall(run.journal)
        stack.callback(costs.remember)
        set_aside = SetAsideMatches(run.journal, run.writer, players)
        set_aside.decide(retry, abandon)
        schedules = schedules_of(experiment, costs.seat_dollars)
        dispatcher = Dispatcher(run, schedules, costs, set_aside, play)
        has_more = any(each.open or each.matches < each.target for each in schedules.values())
        if has_more and any(player.is_model for player in players.values()):
            run.watcher.estimated(estimate(schedules, costs, _left(experiment, run.ledger.spent)))
        reporting = asyncio.create_task(_keep_reporting(dispatcher))
        try:
            await dispatcher.play_all(experiment.concurrency)
        finally:
            reporting.cancel()
            dispatcher.report()
    return [*run.pauses, *set_aside.messages()]


def _left(experiment: Experiment, spent: float) -> float | None:
    return None if experiment.budget is None else max(0.0, experiment.budget - spent)


async def _keep_reporting(dispatcher: Dispatcher) -> None:
    while True:
        dispatcher.report()
        await asyncio.sleep(0.25)
