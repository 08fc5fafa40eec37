"""The commands that play matches."""

from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer import Argument, Option

from kibitz.cli.terminal import INTERRUPTED, PAUSED, say, show_sections, tell, typed
from kibitz.core import BadInput

if TYPE_CHECKING:
    from kibitz.cli.progress import Display
    from kibitz.runner.experiment import Experiment

T = TypeVar("T")
RunFolder = Annotated[Path, Argument(metavar="RUN", help="The folder of a run.")]
Players = Annotated[
    list[str] | None,
    Option("--player", "-p", help="provider/model, bot/NAME or engine/N. NAME=... renames it."),
]
PlayersFrom = Annotated[
    Path | None, Option(metavar="FILE.toml", help="An experiment file that describes players.")
]
GameOptions = Annotated[
    list[str] | None, Option("--option", "-o", help="A game option, as in coup.seats=4.")
]
Matches = Annotated[int | None, Option(help="Matches per game, rounded up to whole blocks.")]
Budget = Annotated[float | None, Option(help="A hard cap on the whole run, in US dollars.")]
Precision = Annotated[
    float | None, Option(help="Stop once every interval is within this many points.")
]
Concurrency = Annotated[int | None, Option(help="Matches in flight.  [default: 32]")]
BaseUrl = Annotated[str | None, Option(help="The address of openai-compatible players.")]
KeyVariable = Annotated[str | None, Option(help="The variable that holds their key.")]
Price = Annotated[
    str | None,
    Option(metavar="IN,OUT", help="Dollars per million tokens, for models of unknown price."),
]
MaxTokens = Annotated[int | None, Option(help="The models' output cap.  [default: fitted to each]")]
Effort = Annotated[str | None, Option(help="Such as low or high.")]
Tier = Annotated[
    str | None, Option(help="standard, flex, batch or cheapest. Waiting costs half as much.")
]
Rpm = Annotated[float | None, Option(help="The most requests a minute to each model.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Work on a Ray cluster.")]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", help="A Python file with games or bots of your own.")
]
ScoreUnusable = Annotated[
    bool,
    Option(
        "--score-unusable",
        help="Score a player that a filter blocks, or that has never given a usable answer.",
    ),
]
DryRun = Annotated[bool, Option("--dry-run", help="Only estimate calls, cost and intervals.")]

_DEMO_MATCHES = 16
_DEMO_SHOWN = {"coup": 60, "onuw": 240}


def demo(
    out: Annotated[Path, Option(help="The folder to write.")] = Path("runs/demo"),
) -> None:
    """Bots play every game. It needs no key and no network."""
    from kibitz.games import catalogue
    from kibitz.runner.loading import Flags, load
    from kibitz.runner.running import continuing

    matches = dict.fromkeys(catalogue(), _DEMO_MATCHES) | _DEMO_SHOWN
    settings = {"games": list(catalogue()), "matches": matches, "seed": "demo"}
    experiment = load(None, Flags(settings, players=["bot/baseline", "bot/random"]))
    _play(out, lambda: continuing(out, experiment), only=[*_DEMO_SHOWN, "overall"])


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
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    price: Price = None,
    max_tokens: MaxTokens = None,
    rpm: Rpm = None,
    reasoning_effort: Effort = None,
    tier: Tier = None,
    memory: Annotated[str | None, Option(help="full or summary.")] = None,
    score_unusable: ScoreUnusable = False,
    ray: Ray = None,
    dry_run: DryRun = False,
) -> None:
    """Play an experiment. The same command again continues it."""
    from kibitz.runner.loading import Flags, load
    from kibitz.runner.resuming import folder_for
    from kibitz.runner.running import continuing

    files = [Path(word) for word in what or () if set(word) & set("./\\")]
    games = [name for word in what or () if Path(word) not in files for name in word.split(",")]
    if len(files) > 1:
        raise BadInput(f"Give one experiment file, not {len(files)}. Players go after -p.")
    settings = {"games": games or None, "preset": preset, "seed": seed, "schedule": schedule}
    limits = {"matches": matches, "budget": budget, "precision": precision}
    models = model_flags(base_url, api_key_env, price, max_tokens, rpm, score_unusable)
    flags = Flags(
        {
            **settings,
            **limits,
            "seating": seating,
            "plugins": plugin or None,
            "concurrency": concurrency,
        },
        player or (),
        option or (),
        models | {"reasoning_effort": reasoning_effort, "memory": memory, "tier": tier},
    )
    experiment = load(files[0] if files else None, flags)
    folder = out or folder_for(experiment)
    (_estimate if dry_run else partial(_play, ray=ray))(
        folder, lambda: continuing(folder, experiment)
    )


def resume(
    folder: RunFolder,
    budget: Budget = None,
    matches: Matches = None,
    player: Players = None,
    players_from: PlayersFrom = None,
    precision: Precision = None,
    concurrency: Concurrency = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    price: Price = None,
    max_tokens: MaxTokens = None,
    rpm: Rpm = None,
    reasoning_effort: Effort = None,
    tier: Tier = None,
    unset: Annotated[
        list[str] | None, Option(metavar="SETTING", help="Put a setting back to its default.")
    ] = None,
    score_unusable: ScoreUnusable = False,
    ray: Ray = None,
    dry_run: DryRun = False,
) -> None:
    """Continue a run, with higher limits, more matches or new players if given."""
    from kibitz.runner.loading import Flags
    from kibitz.runner.resuming import changed

    flags = Flags(
        {"budget": budget, "matches": matches, "precision": precision, "concurrency": concurrency},
        player or (),
        models=model_flags(base_url, api_key_env, price, max_tokens, rpm, score_unusable)
        | {"reasoning_effort": reasoning_effort, "tier": tier},
        unset=unset or (),
    )
    (_estimate if dry_run else partial(_play, ray=ray))(
        folder, lambda: changed(folder, flags, players_from)
    )


def model_flags(
    base_url: str | None,
    key: str | None,
    price: str | None,
    cap: int | None,
    rpm: float | None,
    score_unusable: bool = False,
) -> dict[str, Any]:
    parts = [] if price is None else price.split(",")
    if len(parts) not in (0, 2):
        raise BadInput("Give --price as two numbers, input then output, as in 0.3,1.2.")
    priced = dict(zip(("input", "output"), parts, strict=False)) or None
    return {
        "base_url": base_url,
        "api_key_env": key,
        "price": priced,
        "max_tokens": cap,
        "rpm": rpm,
        "score_unusable": score_unusable or None,
    }


def _estimate(folder: Path, choose: Callable[[], "Experiment"]) -> None:
    import asyncio

    from kibitz.cli.progress import estimate_section
    from kibitz.runner.running import dry_run

    show_sections([estimate_section(asyncio.run(dry_run(folder, choose())))])


def _play(
    folder: Path,
    choose: Callable[[], "Experiment"],
    only: Sequence[str] = (),
    ray: str | None = None,
) -> None:
    """With `only`, just those games are printed, and the whole site is written for the rest."""
    from kibitz.analysis.report import report
    from kibitz.analysis.sections import headline
    from kibitz.runner.running import play
    from kibitz.web.site import write_site, write_summary

    path = typed(folder)
    pauses = work(lambda display: play(folder, choose, display, ray=ray), f"kibitz resume {path}")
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
    for part in ("ratings", "teams") if only else ():
        found[part] = [row for row in found[part] if row["game"] in only]
    show_sections(headline(found))
    say(f"Saved in {folder}. For the whole report: kibitz report {path}")
    for page in pages:
        say(f"Open {page}")
    exit_if_paused(pauses, f"kibitz resume {path}")


def work(begin: Callable[["Display"], Coroutine[Any, Any, T]], again: str) -> T:
    """Run paid work with its progress shown. `again` is how to continue it."""
    import asyncio

    from kibitz.cli.progress import Display

    try:
        with Display() as display:
            return asyncio.run(begin(display))
    except KeyboardInterrupt:
        tell(f"Interrupted. Continue with {again}")
        raise typer.Exit(INTERRUPTED) from None


def exit_if_paused(pauses: list[str], again: str) -> None:
    if pauses:
        tell("\n".join(f"Paused: {reason}" for reason in pauses))
        tell(f"Nothing is lost. Continue with {again}")
        raise typer.Exit(PAUSED)
