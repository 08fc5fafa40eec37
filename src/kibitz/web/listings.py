"""Writes the data for the report's pages of matches, habits and search.

Each data file is a script rather than JSON, because a browser does not let a page that was opened
from disk fetch other files.
"""

import json
import re
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import groupby
from typing import Any

from kibitz.core import Outcome
from kibitz.core.state import ALL
from kibitz.games import find
from kibitz.journal.records import Played
from kibitz.layout.names import ShortNames
from kibitz.layout.sections import spaced, title_of
from kibitz.reports.habits import in_order
from kibitz.reports.report import Report
from kibitz.reports.search import written
from kibitz.reports.sources import Source
from kibitz.reports.spoilers import hides_its_seating, is_held_back

_MATCHES_A_PART = 100
_QUICK = 3
"""A zlib compression level that takes half the time of the default level."""
_short_names = lru_cache(maxsize=8)(ShortNames)


def slug(label: str) -> str:
    """Encodes `label` so that it is safe in a file name or URL. Different labels stay different."""
    return re.sub(r"[^a-z0-9_-]", lambda found: f"~{ord(found[0]):x}~", label)


def habit_id(game: str, player: str, name: str) -> str:
    return blake2b(json.dumps([game, player, name]).encode(), digest_size=5).hexdigest()


def packed(value: Any) -> str:
    """Returns `value` as compressed JSON in base64, which `unpack` in listings.js reads."""
    return b64encode(zlib.compress(_json(value).encode(), _QUICK)).decode()


def short_names(sources: Sequence[Source]) -> ShortNames:
    return _short_names(tuple(label for each in sources for label in each.labelled_players()))


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def match_list(sources: Sequence[Source], secrets: bool = False) -> str:
    rows, short = [], short_names(sources)
    for source in sources:
        flagged = source.journal.matches_with_fallbacks()
        for played in source.journal.matches():
            held_back = is_held_back(source, played, secrets)
            shown = replace(played, outcome=None) if held_back else played
            fixture, outcome = shown.fixture, shown.outcome
            players = list(map(short, source.seated(fixture)))
            match_id = source.prefix + fixture.id
            ending = outcome.reason if outcome else "held back" if played.outcome else "unfinished"
            flag = "forfeit" if ending == "forfeit" else "fallback"
            game, results = find(fixture.game), list(dict.fromkeys(_results(players, outcome)))
            rows.append(
                [
                    *(match_id, slug(match_id), title_of(source.game_of(fixture)), ending),
                    flag if outcome and fixture.id in flagged else "",
                    # A team game's players are sorted, or their order would reveal which side the
                    # first seat was on.
                    sorted(results, key=str) if game.sides else results,
                    "" if hides_its_seating(shown) else fixture.tags.condition,
                    game.cooperative,
                ]
            )
    return f"window.MATCHES = {_json(rows)};\n"


def _results(players: Sequence[str], outcome: Outcome | None) -> Iterator[tuple[Any, ...]]:
    """Yields (player, side, score, swapped) for each seat of a match.

    In a team game, the score is that of the side on which the seat started. `swapped` counts the
    player's seats that started on that side, but were moved to another team and so got a different
    score.
    """
    if outcome is None:
        yield from ((player, ALL, None, 0) for player in players)
        return
    seats = list(zip(players, outcome.sides, outcome.teams, outcome.scores, strict=True))
    for player, side, _, score in seats:
        if side == ALL:
            yield player, side, score, 0
        else:
            result = max((score for _, _, team, score in seats if team == side), default=0)
            moved = [seat for seat in seats if seat[:2] == (player, side) and seat[2] != side]
            yield player, side, result, sum(seat[3] != result for seat in moved)


def habit_list(report: Report) -> str:
    short, rows = ShortNames(row["player"] for row in report["players"]), []
    for game, same in groupby(report["metrics"], lambda row: row["game"]):
        for row in (row for habit in in_order(same) for row in habit):
            splits = [{**split, "value": short(split["value"])} for split in row["splits"]]
            rows.append(
                {
                    **row,
                    "id": habit_id(game, row["player"], row["name"]),
                    "game": title_of(game),
                    "player": short(row["player"]),
                    "name": spaced(row["name"]).capitalize(),
                    "splits": splits,
                    "moments": [{**each, "page": slug(each["match"])} for each in row["moments"]],
                }
            )
    return f"window.HABITS = {_json(rows)};\nwindow.WORST = {_json(list(_worst(report)))};\n"


def _worst(report: Report) -> Iterator[dict[str, Any]]:
    """Yields each player's worst graded decisions in the same form as a habit's examples.

    A replay page can then step through either list with the same code.
    """
    graded: Sequence[Any] = report["grades"]
    for row in (row for row in graded if row.get("moments")):
        moments = []
        for each in row["moments"]:
            odds = "".join(f" It was {p:.0%} that {what}." for what, p in each["odds"].items())
            note = f"{each['best_action']} was better, by {each['loss']:.2f}.{odds}"
            place = {key: each[key] for key in ("match", "step", "seat")}
            moments.append(place | {"page": slug(each["match"]), "note": note})
        yield {
            "id": habit_id(row["game"], row["player"], "worst graded"),
            "name": "Worst decisions",
            "meaning": "As estimated from what the seat knew.",
            "numbers": f"index.html#{slug(row['game'])}",
            "moments": moments,
        }


def search_files(
    sources: Sequence[Source], secrets: bool = False
) -> Iterator[tuple[str, Callable[[], str]]]:
    """Yields the name of each data file of the search page, and a function that builds it.

    Each file of texts holds matches of one game only, so that a search loads only what it needs.
    """
    short, parts = short_names(sources), list[dict[str, Any]]()
    for source in sources:
        worded = source.journal.matches_with("Said", "Remarked")
        worded |= {job for job, *_ in source.journal.costs()}
        by_game: dict[str, list[Played]] = {}
        for played in source.journal.matches():
            if (
                played.fixture.id in worded
                and played.outcome
                and not is_held_back(source, played, secrets)
            ):
                by_game.setdefault(source.game_of(played.fixture), []).append(played)
        for game, matches in by_game.items():
            for start in range(0, len(matches), _MATCHES_A_PART):
                own = matches[start : start + _MATCHES_A_PART]
                name = f"search/{slug(source.prefix + game)}-{start // _MATCHES_A_PART + 1}.js"
                players = {short(label) for m in own for label in source.seated(m.fixture)}
                sides = {side for m in own if m.outcome for side in m.outcome.sides} - {ALL}
                about = {"players": sorted(players), "sides": sorted(sides)}
                parts.append({"file": name, "game": title_of(game), **about})
                yield name, partial(_search_part, source, name, own, short)
    yield "search.js", lambda: f"window.PARTS = {_json(parts)};\n"


def _search_part(source: Source, name: str, matches: Sequence[Played], short: ShortNames) -> str:
    rows = [
        {**row, "player": short(row["player"]), "page": slug(row["match"])}
        for played in matches
        for row in written(source, played, whispers=False)
    ]
    return f"(window.TEXTS ??= {{}})[{_json(name)}] = {_json(packed(rows))};\n"
