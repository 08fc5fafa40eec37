"""The commands that only read."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer
from typer import Argument, Option

from kibitz.cli.playing import RunFolder
from kibitz.cli.terminal import FAILED, say, show_sections, tell, writing_a_file
from kibitz.core import BadInput
from kibitz.core.files import legible
from kibitz.core.settings import plain
from kibitz.games import catalogue, find, load_plugins

_MOST_PROBLEMS = 20


def games(game: Annotated[str | None, Argument(metavar="[GAME | PLUGIN.py]")] = None) -> None:
    """List the games, or show one game's rules, options and bots."""
    if game and game.endswith(".py"):
        load_plugins([Path(game)])
        game = None
    if game is None:
        for each in catalogue().values():
            say(f"{each.name:<20}{each.summary}")
        return
    found = find(game)
    options = found.options.parse({}, found.name)
    say(found.rulebook(options))
    say("\n## Options")
    for name, value in options.model_dump(mode="json").items():
        say(f"- {name} = {json.dumps(value)}: {found.options.model_fields[name].description}")
    say("\n## Built-in players")
    say(
        fill(
            ", ".join([*(f"bot/{n}" for n in found.bots), *(f"engine/{n}" for n in found.engines)]),
            100,
        )
    )
    if found.metrics:
        say("\n## Habits")
        say("\n".join(f"- {name}: {meaning}" for name, meaning in found.metrics.items()))


def report(
    folders: Annotated[list[Path], Argument(metavar="RUN...", help="One or more runs.")],
    as_json: Annotated[bool, Option("--json", help="Write JSON.")] = False,
    as_markdown: Annotated[bool, Option("--markdown", help="Write Markdown.")] = False,
    html: Annotated[
        Path | None, Option(metavar="DIR", help="Write a static site, with replays.")
    ] = None,
) -> None:
    """Show ratings, habits and costs. Several runs are joined."""
    from kibitz.analysis.markdown import markdown
    from kibitz.analysis.report import report as build
    from kibitz.analysis.sections import everything

    if as_json + as_markdown + bool(html) > 1:
        raise BadInput("Choose one of --json, --markdown and --html.")
    found = build(folders)
    if html:
        from kibitz.web.site import write_site

        say(f"Open {write_site(found, folders, html)}")
    elif as_json:
        print(json.dumps(found, indent=2))
    elif as_markdown:
        writing_a_file()
        say(markdown(everything(found)))
    else:
        show_sections(everything(found))


def show(
    folder: RunFolder,
    match: Annotated[str | None, Argument(metavar="[MATCH]", help="Such as coup-3.")] = None,
    seat: Annotated[int | None, Option(help="Only what this seat saw; seats count from 0.")] = None,
    prompts: Annotated[
        bool, Option("--prompts", help="With --seat: the model's exact conversation.")
    ] = False,
) -> None:
    """List a run's matches, or show one transcript."""
    from kibitz.analysis import transcript
    from kibitz.journal.reader import Journal

    if (seat is not None and match is None) or (prompts and seat is None):
        raise BadInput("Name a match and a seat, as in: kibitz show RUN coup-1 --seat 0")
    with Journal(folder) as journal:
        lines: Iterable[str]
        if match is None:
            lines = map(transcript.one_line, journal.matches())
        elif seat is None:
            lines = transcript.all_seeing(journal, journal.match(match))
        else:
            view = transcript.conversation if prompts else transcript.seat_view
            lines = view(journal, journal.match(match), seat)
        for line in lines:
            say(line)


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


def export(
    folder: RunFolder,
    what: Annotated[
        str, Argument(metavar="matches|unfinished|decisions|sft|preferences|labels|plans")
    ],
    as_csv: Annotated[bool, Option("--csv", help="Matches or decisions as CSV.")] = False,
    game: Annotated[str | None, Option(help="Training data: only this game.")] = None,
    player: Annotated[str | None, Option("--player", "-p", help="Only this player.")] = None,
    side: Annotated[str | None, Option(help="Only seats that started on this side.")] = None,
    result: Annotated[str | None, Option(help="Only seats that won, lost or came between.")] = None,
    max_loss: Annotated[
        float | None, Option(min=0, max=1, help="Only graded moves that lost at most this value.")
    ] = None,
) -> None:
    """Write a run as JSON Lines."""
    from kibitz.analysis.export import export as rows_of
    from kibitz.analysis.spreadsheet import write_csv
    from kibitz.analysis.training import Filters
    from kibitz.journal.reader import Journal

    if as_csv and plain(what) not in ("matches", "decisions"):
        raise BadInput("Only matches and decisions can be written as CSV.")
    with Journal(folder) as journal:
        player = player and legible(player)
        filters = Filters(plain(game), player, plain(side), plain(result), max_loss)
        rows = rows_of(journal, plain(what), filters)
        if not as_csv:
            sys.stdout.writelines(json.dumps(row) + "\n" for row in rows)
            return
        writing_a_file(newline="")
        sys.stdout.write("\ufeff")  # Excel takes a file without it for the local code page.
        write_csv(rows, sys.stdout)
