"""Defines `kibitz fork`, which plays a stored match again from part-way with another player."""

from typing import Annotated

from typer import Argument, Option

from kibitz.cli.flags import (
    Budget,
    ModelFlags,
    Players,
    PlayersFrom,
    RunFolder,
    Secrets,
    with_model_flags,
)
from kibitz.cli.terminal import show_sections
from kibitz.cli.work import exit_if_paused, work
from kibitz.core import name


@with_model_flags
def fork(
    folder: RunFolder,
    match: Annotated[str, Argument(metavar="MATCH")],
    at: Annotated[int, Option(metavar="STEP", help="A step, as in `export decisions`.")],
    player: Players = None,
    seat: Annotated[int | None, Option(help="[default: the first seat asked at that step]")] = None,
    times: Annotated[int, Option(help="How many forks.")] = 1,
    budget: Budget = None,
    players_from: PlayersFrom = None,
    secrets: Secrets = False,
    *,
    models: ModelFlags,
) -> None:
    """Replay a match to a step, and hand the seat to another player from there."""
    from kibitz.experiment.loading import Flags
    from kibitz.exports.training import rewards_hindsight
    from kibitz.games import find
    from kibitz.jobs import fork as forking
    from kibitz.layout.sections import Section
    from kibitz.reports.spoilers import refuse_if_in_play

    refuse_if_in_play(folder, secrets)
    flags = Flags({"budget": budget}, player or (), models=models)
    forks = work(lambda _: forking.fork(folder, match, at, seat, times, flags, players_from))
    rows = [
        [
            " ".join(choice["action"].split())[:70]
            + (f" ({choice['verdict']})" if choice["verdict"] != "ok" else ""),
            *(str(choice["times"]), f"{choice['mean_score']:.2f}", choice["matches"][0]),
        ]
        for choice in forks.choices
    ]
    was = forks.original
    ending = "" if was["score"] is None else f", and scored {was['score']:.2f}"
    note = f"In {match}, {was['player']} chose {was['action'][:70]!r}{ending}."
    if forks.reworded:
        note += " The wording of the prompts has changed since then."
    if valued := [choice for choice in forks.choices if choice["value"] is not None]:
        values = ", ".join(f"{choice['action']} {choice['value']:.2f}" for choice in valued)
        note += (
            f" Forks keep the hidden cards. From what the seat knew, the estimates are: {values}."
        )
    elif rewards_hindsight(find(forks.game)):
        note += " Forks keep the hidden cards and later draws, so a lucky guess scores well."
    title = f"{forks.player} as {name(forks.seat)}, from step {at}"
    columns = ["Choice", "Times", "Mean score", "Example"]
    show_sections([Section(title, columns, rows, [note], ("Choice", "Example"))])
    exit_if_paused(forks.pauses)
