"""Defines `kibitz annotate`, which has a model label what the players of a run wrote."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer import Option

from kibitz.cli.flags import ModelFlags, RunFolder, with_model_flags
from kibitz.cli.terminal import FAILED, say, tell, typed
from kibitz.cli.work import exit_if_paused, work

_QUOTES = 5


@with_model_flags
def annotate(
    folder: RunFolder,
    judge: Annotated[str, Option(help="A model, or a player of the run.")],
    ask: Annotated[
        list[str] | None,
        Option(metavar="NAME=QUESTION", help="A yes-or-no question of your own. May be repeated."),
    ] = None,
    about: Annotated[
        str | None,
        Option(help="speeches, reasoning or plans.  [default: speeches, if the game has any]"),
    ] = None,
    game: Annotated[str | None, Option(help="Only this game.")] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Try it on N matches, and estimate the whole cost.")
    ] = None,
    budget: Annotated[
        float | None, Option(help="A hard cap on judging.  [default: what the run has left]")
    ] = None,
    *,
    models: ModelFlags,
) -> None:
    """Have a model label speeches and plans, or answer your own question about them."""
    from kibitz.experiment.loading import Flags
    from kibitz.jobs.annotate import Wanted
    from kibitz.jobs.annotate import annotate as label
    from kibitz.layout.sections import dollars

    flags = Flags({"budget": budget}, models=models)
    wanted = Wanted(ask or (), about or "", game, sample)
    done = work(lambda display: label(folder, judge, flags, display, wanted))
    failures = [found["labels"] is None for found in done.labelled]
    if failures or not done.answers:
        say(
            f"{failures.count(False)} matches are labelled, and the judge gave nothing usable on "
            f"{sum(failures)}."
        )
    for name, answers in done.answers.items():
        _show(name, answers)
        failures += [found["failed"] for found in answers]
    if done.share < 1 and not done.pauses and not all(failures):
        whole = f", for about {dollars(done.cost / done.share)} in all" if done.cost else ""
        percent = f"{100 * done.share:.2g}"
        say(f"That is {percent}% of the work. Leave out --sample to do the rest{whole}.")
    say(f"See: kibitz report {typed(folder)}")
    exit_if_paused(done.pauses)
    if any(failures):
        tell("Run this again to retry only those that failed, or try a more capable judge.")
    if failures and all(failures):
        raise typer.Exit(FAILED)


def _show(name: str, answers: Sequence[Any]) -> None:
    rows = [(found["subject"], row) for found in answers for row in found["rows"]]
    yeses = [(subject, row) for subject, row in rows if row["answer"]]
    dropped = sum(row["answer"] is None for _, row in rows)
    say(f"{name}: yes for {len(yeses)} of {len(rows) - dropped} passages (model-labelled).")
    for subject, row in yeses[:_QUOTES]:
        say(f'  {subject}, step {row["step"]}: "{" ".join(row["quote"].split())}"')
    if dropped:
        say(f"  {dropped} more were dropped, as the quotation was not in the passage.")
    if failed := sum(found["failed"] for found in answers):
        say(f"  The judge gave nothing usable on {failed} of {len(answers)}.")
