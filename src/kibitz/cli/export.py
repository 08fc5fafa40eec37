"""Defines `kibitz export`, which writes a run's data as JSON Lines or CSV."""

import json
import sys
from typing import Annotated

from typer import Argument, Option

from kibitz.cli.flags import RunFolder, Secrets
from kibitz.cli.terminal import tell, writing_a_file
from kibitz.core import BadInput
from kibitz.core.files import legible
from kibitz.core.settings import plain


def export(
    folder: RunFolder,
    what: Annotated[
        str,
        Argument(
            metavar="WHAT",
            help="matches, unfinished, events, decisions, habits, labels, answers, plans, sft or "
            "preferences.",
        ),
    ],
    as_csv: Annotated[bool, Option("--csv", help="Write CSV, for a spreadsheet.")] = False,
    game: Annotated[str | None, Option(help="Only this game.")] = None,
    player: Annotated[str | None, Option("--player", "-p", help="Only this player.")] = None,
    side: Annotated[str | None, Option(help="Only seats that started on this side.")] = None,
    result: Annotated[
        str | None, Option(help="Only seats with this result: won, lost or between.")
    ] = None,
    max_loss: Annotated[
        float | None, Option(min=0, max=1, help="Only graded moves that lost at most this value.")
    ] = None,
    reasoning: Annotated[
        bool, Option("--reasoning", help="In sft, start each reply with its reasoning.")
    ] = False,
    per_turn: Annotated[bool, Option("--per-turn", help="In sft, a row for each turn.")] = False,
    secrets: Secrets = False,
    hindsight: Annotated[
        bool, Option("--hindsight", help="In preferences, keep fork pairs that may be luck.")
    ] = False,
) -> None:
    """Write a run as JSON Lines."""
    from kibitz.exports.rows import export as rows_of
    from kibitz.exports.spreadsheet import write_csv
    from kibitz.exports.training import Filters, tokens_needed
    from kibitz.journal.reader import Journal
    from kibitz.reports.spoilers import refuse_if_in_play

    if as_csv and plain(what) in ("sft", "preferences"):
        raise BadInput("Conversations cannot be written as CSV. Leave out --csv.")
    with Journal(folder) as journal:
        player = player and legible(player)
        seats = plain(game), player, plain(side), plain(result)
        filters = Filters(*seats, max_loss, reasoning, per_turn, hindsight)
        rows = rows_of(journal, plain(what), filters)
        refuse_if_in_play(folder, secrets)
        if not as_csv:
            longest, is_for_training = 0, plain(what) in ("sft", "preferences")
            for row in rows:
                sys.stdout.write(json.dumps(row) + "\n")
                longest = max(longest, tokens_needed(row)) if is_for_training else 0
            if longest:
                tell(f"Train with max_length={longest}. TRL's default of 1024 cuts longer rows.")
            return
        writing_a_file(newline="")
        # Without this byte order mark, Excel would not read the file as UTF-8.
        sys.stdout.write("\ufeff")
        write_csv(rows, sys.stdout)
