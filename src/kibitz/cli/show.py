"""Defines `kibitz show`, which prints stored matches, and `kibitz verify`, which checks them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from kibitz.cli.flags import RunFolder, Secrets
from kibitz.cli.terminal import FAILED, say, tell
from kibitz.core import BadInput

if TYPE_CHECKING:
    from kibitz.journal.reader import Journal

_MOST_PROBLEMS = 20


def show(
    folder: RunFolder,
    match: Annotated[str | None, Argument(metavar="[MATCH]", help="Such as coup-3.")] = None,
    seat: Annotated[int | None, Option(help="Only what this seat saw; seats count from 0.")] = None,
    prompts: Annotated[
        bool, Option("--prompts", help="With --seat: the model's exact conversation.")
    ] = False,
    at: Annotated[
        int | None, Option(metavar="STEP", help="Only the moment of this decision, marked.")
    ] = None,
    secrets: Secrets = False,
) -> None:
    """List a run's matches, or show one transcript."""
    from kibitz.journal.reader import Journal
    from kibitz.reports import transcript
    from kibitz.reports.spoilers import in_play, people_in_play

    if (seat is not None and match is None) or (prompts and seat is None):
        raise BadInput("Name a match and a seat, as in: kibitz show RUN coup-1 --seat 0")
    if at is not None and (match is None or seat is not None):
        raise BadInput("--at takes a match and no seat, as in: kibitz show RUN coup-1 --at 7")
    with Journal(folder) as journal:
        lines: Iterable[str]
        if not secrets and (people := people_in_play(journal)):
            if prompts or at is not None:
                raise BadInput(in_play(folder))
            lines = _without_secrets(journal, people, match, seat)
            tell(in_play(folder))
        elif match is None:
            lines = map(transcript.one_line, journal.matches())
        elif seat is None:
            lines = transcript.all_seeing(journal, journal.match(match), at)
        else:
            view = transcript.conversation if prompts else transcript.seat_view
            lines = view(journal, journal.match(match), seat)
        for line in lines:
            say(line)


def _without_secrets(
    journal: "Journal", people: set[str], match: str | None, seat: int | None
) -> list[str]:
    """Returns the lines that may be shown of a match that people are still playing.

    If one person is playing, the lines are what that person has seen. With several people we cannot
    tell who is asking, so only the public events are shown.
    """
    from kibitz.reports.spoilers import in_play

    if match is None:
        tables = (played.fixture for played in journal.matches() if not played.fixture.tags.fork)
        return [f"{each.id:<14} unfinished: {', '.join(sorted(each.players))}" for each in tables]
    table = journal.match(match).fixture
    if table.tags.fork:
        raise BadInput(in_play(journal.folder))
    own = table.players.index(min(people)) if len(people) == 1 else None
    if seat not in (None, own):
        raise BadInput(in_play(journal.folder))
    events = journal.events(table.id)
    return [event.text for event in events if event.audience is None or own in event.audience]


def verify(folder: RunFolder) -> None:
    """Replay every match from its seed and actions. Exits 1 if the run has been altered."""
    from kibitz.runner.verify import verify as check

    verdict = check(folder)
    if verdict.problems:
        say("\n".join(verdict.problems[:_MOST_PROBLEMS]))
        tell(f"{folder} is not as it was played. Problems found: {len(verdict.problems)}.")
        raise typer.Exit(FAILED)
    say(f"{verdict.replayed} matches replay exactly, and every checksum holds.")
    if verdict.unfinished:
        say(f"{verdict.unfinished} of them are unfinished.")
    if verdict.reworded:
        say(f"{verdict.reworded} of them began under an earlier wording of the same rules.")
    if verdict.other_version:
        say(f"{verdict.other_version} were played under other rules, so were not replayed.")
