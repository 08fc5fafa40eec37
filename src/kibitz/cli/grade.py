"""Defines `kibitz grade`, which works out how good each decision in a run was."""

from typing import Annotated

from typer import Option

from kibitz.cli.flags import PlayersFrom, Ray, RunFolder
from kibitz.cli.terminal import show_sections
from kibitz.cli.work import exit_if_paused, work


def grade(
    folder: RunFolder,
    oracle: Annotated[
        str | None, Option(help="An outside engine to value Connect Four, by its player's name.")
    ] = None,
    players_from: PlayersFrom = None,
    ray: Ray = None,
) -> None:
    """Grade each decision in the board games, Coup and any other game that has a grader."""
    from kibitz.experiment.players import select_players
    from kibitz.jobs import grade as grading
    from kibitz.journal.reader import Journal
    from kibitz.reports.grade_sections import grade_sections
    from kibitz.reports.report import report

    engine = None
    if oracle:
        with Journal(folder) as journal:
            known = journal.settings()[-1]["players"]
        (engine,) = select_players([oracle], players_from, known, {}).approved().values()
        engine.check([])
    pauses = work(lambda shown: grading.grade(folder, shown, engine, ray))
    show_sections(grade_sections(report([folder])["grades"]))
    exit_if_paused(pauses)
