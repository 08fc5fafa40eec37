"""Defines `kibitz search`, which finds words in the speeches and reasoning of a run."""

import json
from typing import Annotated

from typer import Argument, Option

from kibitz.cli.flags import RunFolder, Secrets
from kibitz.cli.terminal import say, tell, typed


def search(
    folder: RunFolder,
    words: Annotated[str, Argument(metavar="WORDS", help="A phrase, in any case.")],
    game: Annotated[str | None, Option(help="Only this game.")] = None,
    player: Annotated[str | None, Option("--player", "-p", help="Only this player.")] = None,
    side: Annotated[str | None, Option(help="Only seats that started on this side.")] = None,
    within: Annotated[str | None, Option("--in", help="Only speeches, or only reasoning.")] = None,
    regex: Annotated[bool, Option("--regex", help="WORDS is a regular expression.")] = False,
    limit: Annotated[int, Option(min=0, help="The most to print; 0 is all.")] = 50,
    as_json: Annotated[bool, Option("--json", help="All of them, whole, as JSON Lines.")] = False,
    secrets: Secrets = False,
) -> None:
    """Find words in the speeches and reasoning of finished matches."""
    from collections import Counter

    from kibitz.core import name
    from kibitz.core.errors import unknown
    from kibitz.core.files import legible
    from kibitz.core.settings import plain
    from kibitz.core.state import ALL
    from kibitz.exports.filters import checked, seats_in
    from kibitz.exports.training import Filters
    from kibitz.reports.search import KINDS, excerpt, pattern_for, written
    from kibitz.reports.sources import opened
    from kibitz.reports.spoilers import refuse_if_in_play

    pattern, kind = pattern_for(words, regex=regex), plain(within)
    if kind is not None and kind not in KINDS:
        raise unknown("place to search:", kind, KINDS)
    # Refuse if people are still playing the match. It may have finished forks (replays from
    # part-way with another player), whose text would reveal its hidden cards.
    refuse_if_in_play(folder, secrets)
    counts, example = Counter[str](), ""
    with opened([folder]) as ((source,), _):
        filters = Filters(plain(game), player and legible(player), plain(side))
        checked(source.journal, filters)
        for played in source.journal.matches(filters.game):
            seats = seats_in(played, filters)
            for row in written(source, played, [kind] if kind else KINDS) if seats else ():
                if row["seat"] not in seats or not (found := pattern.search(row["text"])):
                    continue
                counts[row["player"]] += 1
                example = example or f"{row['match']} --at {row['step']}"
                if as_json:
                    print(json.dumps(row))
                elif not limit or counts.total() <= limit:
                    who = row["player"] + ("" if row["side"] == ALL else f" as {row['side']}")
                    verb = "reasons" if row["kind"] == "reasoning" else "says"
                    say(f"{row['match']}, step {row['step']}: {name(row['seat'])} ({who}) {verb}")
                    say(f"  {excerpt(row['text'], found)}")
    if not counts:
        tell("Nothing was found.")
        return
    by_player = ", ".join(f"{who} {count}" for who, count in counts.most_common())
    more = f" --limit 0 prints more than {limit}." if 0 < limit < counts.total() else ""
    tell(f"Found {counts.total()}: {by_player}.{'' if as_json else more}")
    tell(f"To read one in its match: kibitz show {typed(folder)} {example}")
