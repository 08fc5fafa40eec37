"""Defines the commands `kibitz run`, `resume`, `demo` and `trust`."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, confirm

from kibitz.cli.flags import (
    Anchor,
    Budget,
    Concurrency,
    DryRun,
    GameOptions,
    Matches,
    ModelFlags,
    Players,
    PlayersFrom,
    Plugins,
    Precision,
    Ray,
    RunFolder,
    with_model_flags,
)
from kibitz.cli.terminal import say, show_sections, tell, typed
from kibitz.cli.work import exit_if_paused, work
from kibitz.core import BadInput

if TYPE_CHECKING:
    from kibitz.experiment.settings import Experiment

_DEAR = 50
"""Ask before a run that has no budget and may cost more than this many dollars."""
_DEMO_BOTS = ("bot/baseline", "bot/passive", "bot/random")
_DEMO_MATCHES = 18
_DEMO_SHOWN = {"coup": 90, "onuw": 240}
"""The games whose ratings the demo prints, with the larger number of matches that each gets."""


def demo(
    out: Annotated[Path | None, Option(help="The folder to write.  [default: runs/demo]")] = None,
) -> None:
    """Bots play every game. It needs no key and no network."""
    from kibitz.experiment.amending import continuing
    from kibitz.experiment.folders import numbered_folders
    from kibitz.experiment.loading import Flags, load
    from kibitz.games import catalogue

    matches = dict.fromkeys(catalogue(), _DEMO_MATCHES) | _DEMO_SHOWN
    settings = {"games": list(catalogue()), "matches": matches, "seed": "demo"}
    experiment = load(None, Flags(settings, players=_DEMO_BOTS))

    def is_free(folder: Path) -> bool:
        """Returns whether `folder` is unused, or holds a demo that this one can continue.

        It may instead hold the demo of another release, which has other games.
        """
        with suppress(BadInput):
            return bool(continuing(folder, experiment))
        return False

    folder = out or next(filter(is_free, numbered_folders(Path("runs/demo"))))
    _play(folder, lambda: continuing(folder, experiment), only=[*_DEMO_SHOWN, "overall"])


@with_model_flags
def run(
    what: Annotated[
        list[str] | None,
        Argument(metavar="[GAME]... [FILE.toml]", help="Games, an experiment file, or both."),
    ] = None,
    player: Players = None,
    preset: Annotated[str | None, Option(help="A ready-made study, such as coup-onuw.")] = None,
    matches: Matches = None,
    budget: Budget = None,
    out: Annotated[Path | None, Option(help="The run's folder.  [default: under runs/]")] = None,
    option: GameOptions = None,
    plugin: Plugins = None,
    seed: Annotated[str | None, Option(help="Any text.  [default: random]")] = None,
    schedule: Annotated[str | None, Option(help="balanced, swiss, adaptive or ladder.")] = None,
    seating: Annotated[str | None, Option(help="In team games: sides or field.")] = None,
    precision: Precision = None,
    concurrency: Concurrency = None,
    memory: Annotated[str | None, Option(help="full or summary.")] = None,
    anchor: Anchor = None,
    ray: Ray = None,
    dry_run: DryRun = False,
    *,
    models: ModelFlags,
) -> None:
    """Play an experiment. The same command again continues it."""
    from kibitz.experiment.amending import continuing
    from kibitz.experiment.folders import folder_for
    from kibitz.experiment.loading import Flags, load
    from kibitz.players.trust import approve

    files = [Path(word) for word in what or () if set(word) & set("./\\")]
    games = [name for word in what or () if Path(word) not in files for name in word.split(",")]
    if len(files) > 1:
        raise BadInput(f"Give one experiment file, not {len(files)}. Players go after -p.")
    settings = {"games": games or None, "preset": preset, "seed": seed, "schedule": schedule}
    limits = {"matches": matches, "budget": budget, "precision": precision}
    flags = Flags(
        {
            **settings,
            **limits,
            "seating": seating,
            "anchor": anchor,
            "plugins": plugin or None,
            "concurrency": concurrency,
        },
        player or (),
        option or (),
        models | {"memory": memory},
    )
    experiment = load(files[0] if files else None, flags)
    folder = folder_for(experiment, out)
    if dry_run:
        _estimate(folder, partial(continuing, folder, experiment))
    else:
        approve(experiment.players.values())
        _play(folder, partial(continuing, folder, experiment), ray=ray)


@with_model_flags
def resume(
    folder: RunFolder,
    budget: Budget = None,
    matches: Matches = None,
    player: Players = None,
    players_from: PlayersFrom = None,
    precision: Precision = None,
    concurrency: Concurrency = None,
    unset: Annotated[
        list[str] | None, Option(metavar="SETTING", help="Put a setting back to its default.")
    ] = None,
    retry: Annotated[
        list[str] | None,
        Option(metavar="MATCH", help="Continue a match that was set aside. Give its id, or all."),
    ] = None,
    abandon: Annotated[
        list[str] | None,
        Option(metavar="MATCH", help="Give up a match that was set aside. Give its id, or all."),
    ] = None,
    ray: Ray = None,
    dry_run: DryRun = False,
    *,
    models: ModelFlags,
) -> None:
    """Continue a run, with higher limits, more matches or new players if given."""
    from kibitz.experiment.amending import amended
    from kibitz.experiment.loading import Flags

    flags = Flags(
        {"budget": budget, "matches": matches, "precision": precision, "concurrency": concurrency},
        player or (),
        models=models,
        unset=unset or (),
    )
    amend = partial(amended, folder, flags, players_from)
    if dry_run:
        _estimate(folder, lambda: amend().experiment)
    else:
        _play(folder, lambda: amend().approved(), ray=ray, retry=retry or (), abandon=abandon or ())


def trust(folder: RunFolder) -> None:
    """Let a run from elsewhere start its engines, and send your keys to its addresses."""
    from kibitz.experiment import trusting

    say("\n".join(trusting.trust(folder)) or "Nothing in this run needs your approval.")


def _estimate(folder: Path, choose: Callable[[], "Experiment"]) -> None:
    from kibitz.budget.wording import estimate_section
    from kibitz.runner.run import dry_run

    show_sections([estimate_section(dry_run(folder, choose()))])


def _confirm_if_dear_or_slow(folder: Path, experiment: "Experiment") -> None:
    from kibitz.budget.wording import likely_dollars, long_wait_warning
    from kibitz.runner.run import dry_run

    if not any(player.may_charge for player in experiment.players.values()):
        return
    estimate, doubts = dry_run(folder, experiment), []
    if experiment.budget is None:
        unpriced = [name for name in estimate.unpriced if experiment.players[name].may_charge]
        if unpriced:
            doubts.append(f"The price of {unpriced[0]} is unknown, and there is no --budget.")
        elif estimate.cost and estimate.cost.high > _DEAR:
            doubts.append(f"This may cost {likely_dollars(estimate.cost)}, with no --budget.")
    if estimate.takes_weeks:
        doubts.append(long_wait_warning(estimate))
    if doubts:
        confirm(f"{' '.join(doubts)} Go on?", abort=True, err=True)


def _play(
    folder: Path,
    choose: Callable[[], "Experiment"],
    only: Sequence[str] = (),
    **how: Any,
) -> None:
    """Plays the experiment that `choose` returns, then prints and writes its report.

    With `only`, just those games are printed, and the whole site is written instead of a summary.
    """
    from kibitz.reports.outline import headline
    from kibitz.reports.report import report
    from kibitz.runner.run import run_experiment
    from kibitz.web.site import write_site, write_summary

    path = typed(folder)
    if sys.stdin and sys.stdin.isatty():
        _confirm_if_dear_or_slow(folder, choose())
    pauses = work(
        lambda display: run_experiment(folder, choose, display, **how), f"kibitz resume {path}"
    )
    found = report([folder])
    pages = []
    try:
        if only:
            tell("Drawing the report and a replay of every match...")
            pages.append(write_site(found, [folder], folder / "site"))
        else:
            pages.append(write_summary(found, folder / "summary.html"))
    except OSError as error:  # A full disk must not hide why the run paused.
        tell(f"The report's pages could not be written: {error.strerror}.")
    if only:
        found["ratings"] = [row for row in found["ratings"] if row["game"] in only]
        found["teams"] = []
    show_sections(headline(found))
    say(f"Saved in {folder}. For the whole report: kibitz report {path}")
    for page in pages:
        say(f"Open {page}")
    exit_if_paused(pauses, f"kibitz resume {path}")
