"""`kibitz annotate`."""

from typing import Annotated

import typer
from typer import Option

from kibitz.cli.flags import ModelFlags, RunFolder, with_model_flags
from kibitz.cli.terminal import FAILED, say, tell, typed
from kibitz.cli.work import exit_if_paused, work


@with_model_flags
def annotate(
    folder: RunFolder,
    judge: Annotated[str, Option(help="A model, or a player of the run.")],
    budget: Annotated[
        float | None, Option(help="A hard cap on judging.  [default: what the run has left]")
    ] = None,
    *,
    models: ModelFlags,
) -> None:
    """Have a model label the speeches: role claims, lies, slips and invented rules."""
    from kibitz.experiment.loading import Flags
    from kibitz.jobs.annotate import annotate as label
    from kibitz.journal.reader import Journal
    from kibitz.reports.labels import KIND

    flags = Flags(
        {"budget": budget},
        models=models,
    )
    pauses = work(lambda display: label(folder, judge, flags, display))
    with Journal(folder) as journal:
        findings = [
            f for f in journal.findings(KIND).values() if f["judge"].endswith(judge.strip())
        ]
    failed = sum(found["labels"] is None for found in findings)
    say(
        f"{len(findings) - failed} matches are labelled, and the judge gave nothing usable on "
        f"{failed}. See: kibitz report {typed(folder)}"
    )
    exit_if_paused(pauses)
    if failed and failed == len(findings):
        tell("Try a more capable judge.")
        raise typer.Exit(FAILED)
