"""Defines the `boardgamebench` command, which imitates the command line of the BoardGameBench
benchmark and plays its games with Kibitz.
"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from kibitz.cli.flags import Budget, ModelFlags, with_model_flags
from kibitz.cli.terminal import FAILED, Command, new_app, run_app, say, tell, writing_a_file
from kibitz.cli.work import exit_if_paused, work
from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.core.settings import plain

if TYPE_CHECKING:
    from kibitz.players.model_files import ModelFile

RESULTS = Path("benchmarks")
app = new_app("Score a model against an engine over seven board games.")


@app.callback(invoke_without_command=True)
def _help_alone(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        say(context.get_help())
        raise typer.Exit(FAILED)


@app.command("list-games")
def list_games() -> None:
    """List the games. A star marks the default set."""
    from kibitz.games import find
    from kibitz.studies.boardgamebench.scores import CURRICULUM

    for name, course in CURRICULUM.items():
        say(
            f"* {name:<20} {find(name).title:<20} rounds={course.nominal_rounds} "
            f"depth={course.depth} horizon={course.horizon}"
        )


@app.command(cls=Command)
def play(
    game: Annotated[str, Option(help="A game's id.")] = "connect_four",
    depth: Annotated[int, Option(help="Plies to search; 0 is the game's own depth.")] = 0,
) -> None:
    """Watch the engine play itself."""
    from kibitz.games import find_board
    from kibitz.kit.board import MARKS
    from kibitz.studies.boardgamebench.scores import CURRICULUM

    rules = find_board(_known(game))
    position = rules.start
    while position.result is None:
        move, score = rules.search(position, depth or CURRICULUM[rules.name].depth)
        say(f"{position.text()}\n{MARKS[position.mover]} plays {move} (evaluation {score})\n")
        position = position.after(move)
    winner = position.result.winner
    say(f"{position.text()}\nResult: {'draw' if winner is None else MARKS[winner]}")


@app.command(cls=Command)
@with_model_flags
def benchmark(
    model: Annotated[str | None, Option(help="Reads models/NAME.json.")] = None,
    model_file: Annotated[Path | None, Option(help="A model file anywhere.")] = None,
    games: Annotated[str, Option(help="Game ids, with commas.  [default: all seven]")] = "",
    rounds: Annotated[int, Option("--rounds", "-r", min=1, help="Games of each kind.")] = 10,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Print boards and moves.")] = False,
    debug_http: Annotated[bool, Option("--debug-http", help="List failed requests.")] = False,
    seed: Annotated[str, Option(help="Picks the openings.")] = "boardgamebench",
    budget: Budget = None,
    *,
    models: ModelFlags,
) -> None:
    """Play a model against the engine, and save its result. The same command continues."""
    from kibitz.experiment.amending import continuing
    from kibitz.experiment.folders import default_folder, first_usable, is_finished
    from kibitz.experiment.loading import Flags
    from kibitz.experiment.players import with_flags
    from kibitz.experiment.settings import Experiment
    from kibitz.players.trust import approve
    from kibitz.runner.run import run_experiment
    from kibitz.studies.boardgamebench import result_files as results
    from kibitz.studies.boardgamebench.schedule import NAME
    from kibitz.studies.boardgamebench.scores import CURRICULUM

    config = _model(model, model_file)
    names = list(dict.fromkeys(_known(name) for name in games.split(",") if name.strip()))
    names = names or list(CURRICULUM)
    settings = {"games": names, "matches": rounds, "schedule": NAME, "seed": seed}
    settings["players"] = with_flags({config.name: config.player}, models).players
    experiment = Experiment.of(Flags(settings | {"budget": budget, "concurrency": 128}).given())
    approve(experiment.players.values())
    stem = f"{results.file_name(config)}-{default_folder(experiment).name[-8:]}"
    folder, _ = first_usable(experiment, RESULTS / "runs" / stem)
    if is_finished(folder):
        tell("This run is already finished. Give another --seed for a new measurement.")
    say(f"Run: {folder}")
    # A score needs every game, so repeating the command also retries those that were set aside.
    choose = partial(continuing, folder, experiment)
    pauses = work(lambda shown: run_experiment(folder, choose, shown, retry=["all"]))
    if debug_http:
        _list_faults(folder)
    exit_if_paused(pauses)
    result, path = (
        results.result_of(folder, config, names, rounds),
        RESULTS / results.file_name(config),
    )
    for game in result["games"] if verbose else ():
        _replay(game)
    path = path.with_name(f"{path.name}.json")
    if moved := results.save(result, path):
        say(f"The earlier result is kept as {moved}")
    summary = result["summary"]
    say(f"Reasoning log: {result['reasoning_log']}\nSaved {path}")
    say(
        f"Score {summary['normalized_score']:.2f}/100 "
        f"({summary['raw_score']:.2f}/{summary['max_score']}): {summary['llm_wins']} wins, "
        f"{summary['engine_wins']} losses, {summary['draws']} draws"
    )


@app.command(cls=Command)
def report() -> None:
    """Rank the results in benchmarks/, as Markdown."""
    from kibitz.layout.markdown import markdown
    from kibitz.studies.boardgamebench.ranking import tables

    sections, skipped = tables(RESULTS)
    writing_a_file()
    say(markdown(sections) or f"There are no results in {RESULTS}/.")
    if skipped:
        tell(f"Skipped, as they are not results: {', '.join(skipped)}")


def _known(game: str) -> str:
    from kibitz.studies.boardgamebench.scores import CURRICULUM

    if plain(game) not in CURRICULUM:
        raise unknown("game", game, CURRICULUM)
    return str(plain(game))


def _model(name: str | None, path: Path | None) -> "ModelFile":
    from kibitz.players.model_files import read_model_file

    if (name is None) == (path is None):
        raise BadInput("Give exactly one of --model and --model-file.")
    if path is None:
        path = Path("models", f"{name}.json")
        if not path.is_file():
            raise unknown(
                "model in models/:", str(name), (p.stem for p in Path("models").glob("*.json"))
            )
    return read_model_file(path, name)


def _list_faults(folder: Path) -> None:
    from kibitz.journal.reader import Journal

    with Journal(folder) as journal:
        for played in journal.matches():
            for step, _, call in journal.calls(played.fixture.id):
                if call.verdict in ("fault", "overflow"):
                    tell(f"{played.fixture.id}, step {step}, {call.host}: {call.problem}")


def _replay(game: dict[str, Any]) -> None:
    from kibitz.games import find_board

    position = find_board(game["game_id"]).start
    say(f"\n{game['game_name']}, round {game['round']}: the model is {game['llm_side']}")
    for move in game["moves"]:
        position = position.after(move["move"])
        by = "opening" if move.get("opening") else move["player"]
        say(f"\n{move['side']} ({by}) plays {move['move']}\n{position.text()}")
    say(f"Outcome: {game['outcome']} ({game['termination_reason']})")


def main() -> None:
    run_app(app, "boardgamebench")
