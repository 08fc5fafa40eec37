"""The Python interface, which lets programs and notebooks do what the commands do."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from kibitz.core.errors import BadInput, Paused
from kibitz.journal.reader import Journal

if TYPE_CHECKING:
    from kibitz.budget.estimate import Estimate
    from kibitz.experiment.loading import Flags
    from kibitz.experiment.settings import Experiment
    from kibitz.jobs.fork import Forks
    from kibitz.reports.report import Report

Where = str | PathLike[str]
Players = Sequence[str] | Mapping[str, str | Callable[..., Any] | Mapping[str, Any]]
Row = dict[str, Any]
T = TypeVar("T")


async def run_async(
    file: Where | None = None,
    *,
    players: Players = (),
    out: Where | None = None,
    ray: str | None = None,
    **settings: Any,
) -> "Run":
    """Plays an experiment, or continues it if it has been started before.

    `settings` are keys of the experiment file, such as `budget`, and override the file's values.

    Raises `Paused` if play has to stop early, for example when the budget runs out. Repeat the call
    to continue. If a player is a Python function, the repeated call must name the run's folder in
    `out`.
    """
    from kibitz.experiment.amending import continuing
    from kibitz.players.trust import approve
    from kibitz.runner.run import run_experiment

    folder, experiment = _experiment(file, players, out, settings)
    approve(experiment.players.values())
    choose, functions = partial(continuing, folder, experiment), _functions(players)
    _unless_paused(await run_experiment(folder, choose, ray=ray, functions=functions))
    return Run(folder)


def run(
    file: Where | None = None,
    *,
    players: Players = (),
    out: Where | None = None,
    ray: str | None = None,
    **settings: Any,
) -> "Run":
    """Plays an experiment and waits for it to end.

    This is the blocking form of `run_async`, so it cannot be used while an event loop is running.
    """
    return _blocking(run_async(file, players=players, out=out, ray=ray, **settings))


def estimate(
    file: Where | None = None, *, players: Players = (), out: Where | None = None, **settings: Any
) -> "Estimate":
    """Estimates the cost and time of `run` with these arguments.

    It needs no API key, and calls no model.
    """
    from kibitz.experiment.amending import continuing
    from kibitz.runner.run import dry_run

    folder, experiment = _experiment(file, players, out, settings)
    return dry_run(folder, continuing(folder, experiment))


def open(folder: Where, *, secrets: bool = False) -> "Run":
    """Opens a stored run for reading or continuing.

    With `secrets`, the run's report includes its seed, and a game with people in it can be read
    before the game is over.
    """
    Journal(Path(folder)).close()
    return Run(Path(folder), secrets)


@dataclass(frozen=True)
class Run:
    """A stored run. Each method that can cost money or time has an `_async` form."""

    folder: Path
    secrets: bool = False

    def _readable(self) -> Path:
        from kibitz.reports.spoilers import refuse_if_in_play

        refuse_if_in_play(self.folder, self.secrets)
        return self.folder

    def report(self, *others: "Run") -> Row:
        """Returns the report that `kibitz report --json` prints, with any `others` joined in."""
        from kibitz.reports.report import as_json

        return as_json(self._report(others), secrets=all(r.secrets for r in (self, *others)))

    def _report(self, others: Sequence["Run"]) -> "Report":
        from kibitz.reports.report import report

        return report([each._readable() for each in (self, *others)])

    def markdown(self, *others: "Run") -> str:
        from kibitz.layout.markdown import markdown
        from kibitz.reports.outline import everything

        return markdown(everything(self._report(others)))

    def write_site(self, folder: Where, *others: "Run") -> Path:
        """Writes the report and replays as a website in `folder`, and returns its first page's
        path.
        """
        from kibitz.web.site import write_site

        runs = (self, *others)
        folders, secrets = [run.folder for run in runs], all(run.secrets for run in runs)
        return write_site(self._report(others), folders, Path(folder), secrets=secrets)

    def export(
        self,
        what: str,
        *,
        game: str | None = None,
        player: str | None = None,
        side: str | None = None,
        result: str | None = None,
        max_loss: float | None = None,
        reasoning: bool = False,
        per_turn: bool = False,
        hindsight: bool = False,
    ) -> Iterator[Row]:
        """Yields the rows that `kibitz export` would write, one at a time."""
        from kibitz.exports.rows import export
        from kibitz.exports.training import Filters

        with Journal(self._readable()) as journal:
            filters = Filters(game, player, side, result, max_loss, reasoning, per_turn, hindsight)
            yield from export(journal, what, filters)

    def transcript(self, match: str, seat: int | None = None) -> str:
        """Returns a match as text: what `seat` saw, or everything if no seat is given."""
        from kibitz.reports.transcript import all_seeing, seat_view

        with Journal(self._readable()) as journal:
            played = journal.match(match)
            lines = (
                all_seeing(journal, played) if seat is None else seat_view(journal, played, seat)
            )
            return "\n".join(lines)

    def verify(self) -> list[str]:
        """Returns a message for each way in which the run has been altered since it was played.

        The list is empty if the run is intact.
        """
        from kibitz.runner.verify import verify

        return verify(self.folder).problems

    def trust(self) -> list[str]:
        """Allows this run to start the engine programs that it names, and to send API keys to the
        servers that it names, as `kibitz trust` does.

        Returns a description of each thing that is now allowed.
        """
        from kibitz.experiment.trusting import trust

        return trust(self.folder)

    def settle(self, billed: float, *, players: Sequence[str] = ()) -> Self:
        """Records the provider's real bill, in place of the worst case assumed for failed calls.

        `billed` is the whole bill in US dollars for `players`, or for all players if none are
        named.
        """
        from kibitz.budget.doubt import settle

        # Run `settle` in a new thread, because in a notebook the current thread already has a
        # running event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, settle(self.folder, billed, _listed(players))).result()
        return self

    async def resume_async(
        self, *, players: Players = (), ray: str | None = None, **changes: Any
    ) -> Self:
        """Continues the run, with any `changes` to its limits or to its models' settings.

        Examples of changes are `budget` and `matches`. Two more keywords, `retry` and `abandon`,
        deal with matches that were set aside because a question kept failing. Each takes match ids,
        or "all".
        """
        from kibitz.experiment.amending import amended
        from kibitz.runner.run import run_experiment

        how: Row = {name: _listed(changes.pop(name, ())) for name in ("retry", "abandon")}
        how |= {"ray": ray, "functions": _functions(players)}
        amend = partial(amended, self.folder, _flags(players, changes))
        _unless_paused(await run_experiment(self.folder, lambda: amend().approved(), **how))
        return self

    def resume(self, *, players: Players = (), ray: str | None = None, **changes: Any) -> Self:
        return _blocking(self.resume_async(players=players, ray=ray, **changes))

    async def annotate_async(
        self,
        judge: str,
        *,
        ask: Mapping[str, str] | None = None,
        about: str = "",
        game: str | None = None,
        sample: int | None = None,
        **settings: Any,
    ) -> Self:
        """Has the model `judge` answer questions about the run's matches, and stores its answers.

        `ask` maps a name to each question of your own. `settings` may hold a `budget`, and model
        settings for the judge, such as `temperature`.
        """
        from kibitz.jobs.annotate import Wanted, annotate

        own = [f"{name}={question}" for name, question in (ask or {}).items()]
        wanted = Wanted(own, about, game, sample)
        done = await annotate(self.folder, judge, _flags((), settings), wanted=wanted)
        _unless_paused(done.pauses)
        return self

    def annotate(self, judge: str, **settings: Any) -> Self:
        return _blocking(self.annotate_async(judge, **settings))

    async def grade_async(self, *, ray: str | None = None) -> Self:
        from kibitz.jobs.grade import grade

        _unless_paused(await grade(self.folder, ray=ray))
        return self

    def grade(self, *, ray: str | None = None) -> Self:
        return _blocking(self.grade_async(ray=ray))

    async def fork_async(
        self,
        match: str,
        *,
        at: int,
        player: str,
        seat: int | None = None,
        times: int = 1,
        **settings: Any,
    ) -> "Forks":
        """Plays a stored match again from step `at`, with `player` taking over a seat.

        Steps number a match's moments of decision, as in `kibitz export decisions`. The rest of the
        match is played `times` times. `settings` may hold a `budget`, and model settings for the
        new player, such as `temperature`.
        """
        from kibitz.jobs.fork import fork

        forks = await fork(self._readable(), match, at, seat, times, _flags([player], settings))
        _unless_paused(forks.pauses)
        return forks

    def fork(
        self,
        match: str,
        *,
        at: int,
        player: str,
        seat: int | None = None,
        times: int = 1,
        **settings: Any,
    ) -> "Forks":
        forking = self.fork_async(match, at=at, player=player, seat=seat, times=times, **settings)
        return _blocking(forking)


def _blocking(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine to its end, or raises `BadInput` if an event loop is already running."""
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        work.close()
        raise BadInput(
            "An event loop is running, as in a notebook. Await the async form, such as run_async."
        )
    return asyncio.run(work)


def _flags(players: Players, settings: Mapping[str, Any]) -> "Flags":
    """Converts the Python interface's arguments into the `Flags` that a command would give."""
    from kibitz.experiment.loading import Flags
    from kibitz.players.settings import PlayerSettings

    for_models = {
        key: value for key, value in settings.items() if key in PlayerSettings.model_fields
    }
    rest = {key: value for key, value in settings.items() if key not in for_models}
    unset, defined = (
        _listed(rest.pop("unset", ())),
        dict(players) if isinstance(players, Mapping) else {},
    )
    for name in _functions(players):
        own = defined[name]
        defined[name] = {**(own if isinstance(own, Mapping) else {}), "model": f"function/{name}"}
    return Flags(rest, _listed(players), models=for_models, defined=defined, unset=unset)


def _functions(players: Players) -> dict[str, Callable[..., Any]]:
    """Returns the players that are Python functions, by name.

    A function may be given as the whole player, or as the `model` in the player's settings.
    """
    if not isinstance(players, Mapping):
        if any(map(callable, players)):
            raise BadInput('Give a function a name, as in players={"mine": function}.')
        return {}
    models = {
        n: own.get("model") if isinstance(own, Mapping) else own for n, own in players.items()
    }
    return {name: model for name, model in models.items() if callable(model)}


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _experiment(
    file: Where | None, players: Players, out: Where | None, settings: Mapping[str, Any]
) -> tuple[Path, "Experiment"]:
    """Loads the experiment that these arguments describe, and returns its run's folder with it."""
    from kibitz.experiment.folders import folder_for
    from kibitz.experiment.loading import load

    experiment = load(None if file is None else Path(file), _flags(players, settings))
    return folder_for(experiment, None if out is None else Path(out)), experiment


def _unless_paused(pauses: list[str]) -> None:
    if pauses:
        raise Paused(" ".join(pauses))
