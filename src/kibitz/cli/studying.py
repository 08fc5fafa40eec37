"""The commands that learn more from matches already played."""

from typing import Annotated

import typer
from typer import Argument, Option

from kibitz.cli.playing import (
    BaseUrl,
    Budget,
    KeyVariable,
    MaxTokens,
    Players,
    PlayersFrom,
    Price,
    Ray,
    Rpm,
    RunFolder,
    ScoreUnusable,
    exit_if_paused,
    model_flags,
    work,
)
from kibitz.cli.terminal import FAILED, say, show_sections, tell, typed
from kibitz.core import name

_AGAIN = "the same command"


def annotate(
    folder: RunFolder,
    judge: Annotated[str, Option(help="A model, or a player of the run.")],
    budget: Annotated[
        float | None, Option(help="A hard cap on judging.  [default: what the run has left]")
    ] = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    price: Price = None,
    max_tokens: MaxTokens = None,
    rpm: Rpm = None,
    score_unusable: ScoreUnusable = False,
) -> None:
    """Have a model label the speeches: role claims, lies, slips and invented rules."""
    from kibitz.analysis.labels import KIND
    from kibitz.journal.reader import Journal
    from kibitz.runner.annotating import annotate as label
    from kibitz.runner.loading import Flags

    flags = Flags(
        {"budget": budget},
        models=model_flags(base_url, api_key_env, price, max_tokens, rpm, score_unusable),
    )
    pauses = work(lambda display: label(folder, judge, flags, display.progressed), _AGAIN)
    with Journal(folder) as journal:
        findings = [
            f for f in journal.findings(KIND).values() if f["judge"].endswith(judge.strip())
        ]
    failed = sum(found["labels"] is None for found in findings)
    say(
        f"{len(findings) - failed} matches are labelled, and the judge gave nothing usable on "
        f"{failed}. See: kibitz report {typed(folder)}"
    )
    exit_if_paused(pauses, _AGAIN)
    if failed and failed == len(findings):
        tell("Try a more capable judge.")
        raise typer.Exit(FAILED)


def grade(
    folder: RunFolder,
    oracle: Annotated[
        str | None, Option(help="An outside engine to value Connect Four, by its player's name.")
    ] = None,
    players_from: PlayersFrom = None,
    ray: Ray = None,
) -> None:
    """Have oracles grade every board move, on all cores."""
    from kibitz.analysis.report import report
    from kibitz.analysis.study_sections import graded
    from kibitz.journal.reader import Journal
    from kibitz.players.settings import PlayerSettings
    from kibitz.runner import grading
    from kibitz.runner.loading import chosen

    engine = None
    if oracle:
        with Journal(folder) as journal:
            known = journal.settings()[-1]["players"]
        (given,) = chosen([oracle], players_from, known, {}).values()
        engine = PlayerSettings.parse(given, f"player {oracle}")
        engine.check([])
    pauses = work(lambda shown: grading.grade(folder, shown.progressed, engine, ray), _AGAIN)
    show_sections(graded(report([folder])))
    exit_if_paused(pauses, _AGAIN)


def fork(
    folder: RunFolder,
    match: Annotated[str, Argument(metavar="MATCH")],
    at: Annotated[int, Option(metavar="STEP", help="A step, as in `export decisions`.")],
    player: Players = None,
    seat: Annotated[int | None, Option(help="[default: the first seat asked at that step]")] = None,
    times: Annotated[int, Option(help="How many forks.")] = 1,
    budget: Budget = None,
    players_from: PlayersFrom = None,
    base_url: BaseUrl = None,
    api_key_env: KeyVariable = None,
    price: Price = None,
    max_tokens: MaxTokens = None,
    score_unusable: ScoreUnusable = False,
) -> None:
    """Replay a match to a step, and hand the seat to another player from there."""
    from kibitz.analysis.layout import Section
    from kibitz.runner import forking
    from kibitz.runner.loading import Flags

    models = model_flags(base_url, api_key_env, price, max_tokens, None, score_unusable)
    flags = Flags({"budget": budget}, player or (), models=models)
    forks = work(
        lambda _: forking.fork(folder, match, at, seat, times, flags, players_from), _AGAIN
    )
    rows = [
        [
            " ".join(choice["action"].split())[:70]
            + f" ({choice['verdict']})" * (choice["verdict"] != "ok"),
            *(str(choice["times"]), f"{choice['mean_score']:.2f}", choice["matches"][0]),
        ]
        for choice in forks.choices
    ]
    was = forks.original
    ending = "" if was["score"] is None else f", and scored {was['score']:.2f}"
    note = f"In {match}, {was['player']} chose {was['action'][:70]!r}{ending}."
    if forks.reworded:
        note += " The wording of the prompts has changed since then."
    title = f"{forks.player} as {name(forks.seat)}, from step {at}"
    columns = ["Choice", "Times", "Mean score", "Example"]
    show_sections([Section(title, columns, rows, [note], ("Choice", "Example"))])
    exit_if_paused(forks.pauses, _AGAIN)
