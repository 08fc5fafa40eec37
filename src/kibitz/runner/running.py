"""Starts or continues a run in its folder."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kibitz.core import BadInput, Match
from kibitz.core.players import Player
from kibitz.journal.reader import Journal, NoRun
from kibitz.journal.records import Fixture
from kibitz.players.settings import PlayerSettings
from kibitz.runner.dispatch import Dispatcher
from kibitz.runner.estimate import Estimate, estimate
from kibitz.runner.experiment import Experiment
from kibitz.runner.forecast import Forecast
from kibitz.runner.opening import history, known_spend, require_prices, sitting_in
from kibitz.runner.playing import play_match
from kibitz.runner.rehearsal import loads_of
from kibitz.runner.schedules import Schedule, schedules_of


@dataclass(frozen=True)
class Progress:
    finished: int
    total: int | None
    """None where a precision or budget will end the run."""
    in_flight: int
    spent: float | None
    unpriced: bool
    in_doubt: float = 0


class Watcher:
    """Hears how a run is going. This one says nothing."""

    def estimated(self, estimate: Estimate) -> None:
        """Before the first call of a run with models in it."""

    def moved(self, fixture: Fixture, match: Match) -> None:
        """After every step. The match holds every secret."""

    def progressed(self, progress: Progress) -> None:
        pass


def continuing(folder: Path, wanted: Experiment) -> Experiment:
    """The experiment to play in `folder`. Raises `BadInput` if another is there."""
    stored = [Experiment.recalled(values) for values in history(folder)]
    if not stored:
        return wanted
    identity = wanted.identity()
    with Journal(folder) as journal:
        replied = journal.players_who_replied()
    stored = [known.mended_by(wanted, replied) for known in stored]

    def differences(known: Experiment) -> list[str]:
        return [key for key, value in identity.items() if known.identity()[key] != value]

    if different := min(map(differences, stored), key=len):
        hints = {"matches": "play more with --matches", "players": "add a player with -p"}
        hint = "".join(f" `kibitz resume` can {hints[key]}." for key in different if key in hints)
        raise BadInput(
            f"{folder} holds an experiment with different {' and '.join(different)}. "
            f"Choose another --out.{hint}"
        )
    return stored[-1].under_limits_of(wanted)


def cast_of(experiment: Experiment) -> dict[str, PlayerSettings]:
    guests = [schedule.guests() for schedule in schedules_of(experiment).values()]
    return {name: each for group in guests for name, each in group.items()} | experiment.players


async def dry_run(folder: Path, experiment: Experiment) -> Estimate:
    """Needs no key, and writes nothing."""
    cast, schedules = cast_of(experiment), schedules_of(experiment)
    require_prices(cast, experiment.budget)
    left = experiment.budget
    with suppress(NoRun), Journal(folder) as journal:
        left = _left(
            experiment, known_spend(journal, cast) + sum(h.dollars for h in journal.holds())
        )
        whole = {match.fixture.block for match in journal.matches() if match.whole}
        for block in journal.blocks():
            schedules[block.game].planned(block)
            if block.id in whole:
                schedules[block.game].finished(block.id, ())
    return estimate(schedules, cast, await loads_of(experiment, cast), left)


async def play(
    folder: Path,
    choose: Callable[[], Experiment],
    watcher: Watcher | None = None,
    people: Mapping[str, Player] | None = None,
    *,
    ray: str | None = None,
) -> list[str]:
    """Play the experiment that `choose` gives. Returns why the run paused, or nothing if done."""
    watcher = watcher or Watcher()
    before, experiment = history(folder), choose()
    cast = cast_of(experiment)
    async with AsyncExitStack() as stack:
        sitting = await stack.enter_async_context(
            sitting_in(folder, before, experiment, cast, people)
        )
        play_one: Any = partial(play_match, sitting)
        if ray:
            from kibitz.runner.cluster.driver import workers

            far = workers(ray, sitting, cast, list(experiment.plugins), experiment.concurrency)
            play_one = await stack.enter_async_context(far)
        sitting.moved = watcher.moved
        loads = await loads_of(experiment, cast)
        forecast = Forecast(cast, loads)
        schedules = schedules_of(experiment, forecast.seat)
        dispatcher = Dispatcher(sitting, schedules, forecast, play_one)
        if loads and any(each.open or each.matches < each.target for each in schedules.values()):
            left = _left(experiment, sitting.ledger.spent)
            watcher.estimated(estimate(schedules, cast, loads, left))
        reporting = asyncio.create_task(_report(dispatcher, watcher))
        try:
            await dispatcher.run(experiment.concurrency)
        finally:
            reporting.cancel()
            watcher.progressed(_progress(dispatcher))
    return sitting.pauses


def _left(experiment: Experiment, spent: float) -> float | None:
    return None if experiment.budget is None else max(0.0, experiment.budget - spent)


def _progress(dispatcher: Dispatcher) -> Progress:
    ledger = dispatcher.sitting.ledger
    schedules: list[Schedule] = list(dispatcher.schedules.values())
    total = sum(max(schedule.size(), schedule.matches) for schedule in schedules)
    in_flight = len(dispatcher.sitting.tasks)
    known = None if any(schedule.open_ended for schedule in schedules) else total
    return Progress(
        dispatcher.finished, known, in_flight, ledger.billed, ledger.unpriced, ledger.in_doubt
    )


async def _report(dispatcher: Dispatcher, watcher: Watcher) -> None:
    while True:
        watcher.progressed(_progress(dispatcher))
        await asyncio.sleep(0.25)
