"""Defines `kibitz play` and `kibitz serve`, which let people play in a terminal or a browser."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from kibitz.cli.flags import (
    GameOptions,
    ModelFlags,
    Players,
    PlayersFrom,
    Plugins,
    with_model_flags,
)
from kibitz.cli.terminal import INTERRUPTED, say, tell, typed
from kibitz.cli.work import exit_if_paused, until_stopped
from kibitz.core import BadInput
from kibitz.games import find, load_plugins

TABLES = Path("runs/tables")
TableBudget = Annotated[
    float | None, Option(help="A hard cap on a table, in US dollars.  [default: 2]")
]


@with_model_flags
def play(
    game: Annotated[str, Argument(metavar="GAME")],
    player: Players = None,
    option: GameOptions = None,
    plugin: Plugins = None,
    talk: Annotated[
        bool | None,
        Option(
            help="In Coup and board games, --talk also asks for your speech before each move, "
            "and --no-talk makes a silent table.",
            show_default=False,
        ),
    ] = None,
    seat: Annotated[int | None, Option(help="Your seat, from 0.  [default: random]")] = None,
    seed: Annotated[str | None, Option(help="Any text.  [default: random]")] = None,
    out: Annotated[Path | None, Option(help="The table's folder. Give it again to go on.")] = None,
    budget: TableBudget = None,
    players_from: PlayersFrom = None,
    *,
    models: ModelFlags,
) -> None:
    """Take a seat in the terminal. With no -p, bots fill the table."""
    from kibitz.cli.seat import TerminalSeat
    from kibitz.experiment.amending import amended
    from kibitz.experiment.loading import Flags, options_from
    from kibitz.experiment.tables import table_of
    from kibitz.journal.reader import settings_history
    from kibitz.reports.spoilers import without_numbers

    load_plugins(plugin or ())
    rules = find(game)
    folder = out or TABLES / f"{rules.name}-{datetime.now():%Y%m%d-%H%M%S}"
    said = [] if talk is None else [f"talk={str(talk).lower()}"]
    typed_options = options_from(said + (option or []), [rules.name])
    options = typed_options.get(rules.name, {})
    others = _opponents(player, players_from, models, [rules.name])
    if sys.stdin is None:
        raise BadInput("Playing needs a standard input to read your moves from.")
    # Piped input cannot talk out of turn, so it is asked for every speech that the rules have.
    every_speech = "talk" in options or not sys.stdin.isatty()
    if settings_history(folder):
        experiment = amended(folder, Flags({"budget": budget}, models=models)).approved()
        stored = experiment.options.get(rules.name, {})
        wanted = rules.options.parse(stored | options, rules.name).model_dump(mode="json")
        people = sum(each.is_person for each in experiment.players.values())
        same = wanted == stored and seed in (None, experiment.seed) and people == 1
        if not (same and others.keys() <= experiment.players.keys()):
            raise BadInput(f"{folder} is not your table with these settings. Choose another --out.")
    else:
        if not sys.stdin.isatty():
            options = rules.options.parse(options, rules.name).model_dump(mode="json")
        experiment = table_of(
            rules.name, options, 1, list(others.items()), budget=budget, seed=seed, seat=seat
        )
    again = f"kibitz play {rules.name} --out {typed(folder)}"
    again += "".join(f" --plugin {typed(path)}" for path in plugin or ())
    say(f"{rules.title}. Type ? for the rules, or help for what else you can type.")
    try:
        pauses = until_stopped(TerminalSeat(every_speech=every_speech).sit(folder, experiment))
    except KeyboardInterrupt:
        tell(f"You left the table. Continue with {again}")
        raise typer.Exit(INTERRUPTED) from None
    unnumbered = (without_numbers(pause, experiment.players) for pause in pauses)
    exit_if_paused(list(dict.fromkeys(unnumbered)), again)
    say(f"To see every secret and thought: kibitz show {typed(folder)} {rules.name}-1")


@with_model_flags
def serve(
    runs: Annotated[
        list[Path] | None, Argument(metavar="[RUN]...", help="Runs to show, even while they play.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8642,
    player: Players = None,
    players_from: PlayersFrom = None,
    budget: TableBudget = None,
    night_seconds: Annotated[
        float, Option(min=0, max=600, help="Time for a night choice, at tables of several people.")
    ] = 10,
    plugin: Plugins = None,
    tables: Annotated[Path, Option(help="Where tables are kept.")] = TABLES,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(help="A name by which others reach this machine.")
    ] = None,
    secrets: Annotated[
        bool, Option("--secrets", help="Show a match even while another with its deal is in play.")
    ] = False,
    *,
    models: ModelFlags,
) -> None:
    """Play in the browser, and watch runs. Each -p is an opponent that tables may choose."""
    from kibitz.server.app import serve as listen
    from kibitz.server.lobby import Lobby

    load_plugins(plugin or ())
    opponents = _opponents(player, players_from, models, [])
    lobby = Lobby(tables, opponents, budget, runs or [], night_seconds, shows_secrets=secrets)
    try:
        for problem in lobby.skipped:
            tell(f"A saved table could not be reopened: {problem}")
        listen(lobby, host, port, allow_host or [], lambda url: print(f"Open {url}", flush=True))
    except KeyboardInterrupt:
        tell("Stopped. When you serve again, every table will go on from where it was.")
        raise typer.Exit(INTERRUPTED) from None


def _opponents(
    specs: list[str] | None, file: Path | None, flags: dict[str, Any], games: list[str]
) -> dict[str, Any]:
    from kibitz.experiment.players import select_players
    from kibitz.players.settings import HUMAN

    others = [spec for spec in specs or () if spec.strip().lower() != HUMAN]
    players = select_players(others, file, {}, flags, games).approved()
    if any(player.is_person for player in players.values()):
        raise BadInput("Other people join a table from the page that `kibitz serve` opens.")
    return players
