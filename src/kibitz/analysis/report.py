"""The report: everything that is said about one or more runs, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, permutations
from pathlib import Path
from statistics import fmean
from typing import Any

from kibitz.analysis.across import across_games
from kibitz.analysis.grades import Grades, graded_moves
from kibitz.analysis.habits import Habits, Judged, occasions
from kibitz.analysis.ratings import ratings, standings
from kibitz.analysis.sources import Source, opened
from kibitz.analysis.studies import Studies
from kibitz.analysis.usage import usage_rows
from kibitz.core.game import ALL
from kibitz.games import find

Report = dict[str, Any]


def report(folders: Sequence[Path]) -> Report:
    with opened(folders) as (sources, notes):
        habits, studies, rows, judges = Habits(), Studies(), [], []
        counts: Counter[str] = Counter(finished=0, unfinished=0)
        grades, forks = Grades(), 0
        for source in sources:
            judged = Judged(source)
            for _, block in groupby(source.journal.matches(), lambda match: match.fixture.block):
                for played in block:
                    if "fork" in played.fixture.tags:
                        forks += 1
                        continue
                    counts["finished" if played.outcome else "unfinished"] += 1
                    if played.whole:
                        fixture = played.fixture
                        needed = find(fixture.game).metrics or "study" in fixture.tags
                        events = source.events(fixture) if needed else []
                        rows.append(source.row(played))
                        habits.count(source, fixture, occasions(source, fixture, events))
                        if find(fixture.game).forfeits:
                            seated = [seat["player"] for seat in rows[-1]["seats"]]
                            grades.add(
                                rows[-1]["game"], seated, graded_moves(source.journal, fixture.id)
                            )
                        studies.add(source, played, rows[-1], events)
                        habits.count(source, fixture, judged.occasions(played))
                habits.end_block()
            judges += judged.summary()
        games = [game for game in standings(rows) if game.groups]
        usage = usage_rows(sources)
        known = sum(spend.dollars for source in sources for spend in source.journal.spending())
        players = _players(sources)
        outside = {
            p["player"]: p["outside_score"] for p in players if p["outside_score"] is not None
        }
        return {
            "runs": [{"name": source.name, "experiment": source.experiment} for source in sources],
            "matches": dict(counts),
            "rated_matches": sum(row["rated"] for row in rows),
            "waiting_for_their_block": counts["finished"] - len(rows),
            "cost_usd": None if any(row["cost_usd"] is None for row in usage) else round(known, 8),
            "known_cost_usd": round(known, 8),
            "unsettled_usd": round(sum(sum(s.journal.holds().values()) for s in sources), 8),
            "ratings": ratings(games),
            "metrics": habits.rows(),
            "head_to_head": _head_to_head(rows),
            "grades": grades.rows(),
            "forks": forks,
            "judges": judges,
            "games": _totals(rows),
            "players": players,
            "usage": usage,
            "across": across_games(games, outside) if len(games) + bool(outside) > 1 else None,
            **studies.results(),
            "notes": notes,
        }


def _players(sources: Sequence[Source]) -> list[dict[str, Any]]:
    players: dict[str, dict[str, Any]] = {}
    for source in sources:
        for name, settings in source.players.items():
            row: dict[str, Any] = {
                "player": source.player(name),
                "outside_score": None,
                "answered_by": [],
            }
            row = players.setdefault(source.player(name), row | {"settings": settings.identity()})
            if settings.outside_score is not None:
                row["outside_score"] = settings.outside_score
        for name, model, host in source.journal.answered_by():
            seen = players[source.player(name)]["answered_by"] if name in source.players else []
            if {"model": model, "host": host} not in seen:
                seen.append({"model": model, "host": host})
    return list(players.values())


def _head_to_head(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    records: defaultdict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for row in rows:
        scores = defaultdict(list)
        for seat in row["seats"] if row["rated"] else ():
            scores[seat["player"]].append(seat["score"])
        for player, opponent in permutations(scores, 2):
            lead = round(fmean(scores[player]) - fmean(scores[opponent]), 9)
            result = "wins" if lead > 0 else "losses" if lead < 0 else "draws"
            records[row["game"], player, opponent][result] += 1
    return [
        {"game": game, "player": player, "opponent": opponent}
        | {result: record[result] for result in ("wins", "draws", "losses")}
        for (game, player, opponent), record in sorted(records.items())
    ]


def _totals(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    by_game = defaultdict(list)
    for row in rows:
        by_game[row["game"]].append(row)
    totals = []
    for game, played in sorted(by_game.items()):
        wins = Counter(
            team
            for row in played
            for team in {seat["team"] for seat in row["seats"] if seat["score"] == 1} - {ALL}
        )
        lengths = [row["rounds"] for row in played if row["rounds"] is not None]
        totals.append(
            {
                "game": game,
                "matches": len(played),
                "wins": dict(sorted(wins.items())),
                "mean_length": round(fmean(lengths), 2) if lengths else None,
                "endings": dict(Counter(row["reason"] for row in played).most_common()),
            }
        )
    return totals
