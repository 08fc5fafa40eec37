"""The report: everything that is said about one or more runs, as plain data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from kibitz.analysis.across import across_games
from kibitz.analysis.grades import Grades, graded_moves
from kibitz.analysis.habits import Habits, Judged, occasions
from kibitz.analysis.ratings import Standings, current, left_out_of_overall, ratings, standings
from kibitz.analysis.sources import Source, is_reworded, opened
from kibitz.analysis.studies import Studies
from kibitz.analysis.totals import Totals
from kibitz.analysis.usage import usage_rows
from kibitz.games import find
from kibitz.journal.records import Played
from kibitz.kit.board import BoardGame

Report = dict[str, Any]


class _Tally:
    """Goes through the matches once, and keeps none of them."""

    def __init__(self) -> None:
        self.habits, self.studies = Habits(), Studies()
        self.grades, self.totals = Grades(), Totals()
        self.counts: Counter[str] = Counter()
        self.stalls: Counter[tuple[str, str, str]] = Counter()
        self.judges: list[dict[str, Any]] = []

    def rows(self, source: Source) -> Iterator[dict[str, Any]]:
        """The matches that have begun. Those of whole blocks are counted as they go by."""
        judged = Judged(source)
        for _, same in groupby(source.journal.matches(), lambda match: match.fixture.block):
            block = list(same)
            if "fork" in block[0].fixture.tags:
                self.counts["forks"] += len(block)
                continue
            self.counts["reworded"] += sum(is_reworded(played.fixture) for played in block)
            if block[0].whole:
                self.counts.update(whole=len(block), rated=len(block) * block[0].rated)
                yield from (self._count(source, played, judged) for played in block)
                self.habits.end_block()
            else:
                yield from self._unfinished(source, block)
        self.judges += judged.summary()

    def _unfinished(self, source: Source, block: Sequence[Played]) -> Iterator[dict[str, Any]]:
        self.counts.update("waiting" if played.outcome else "unfinished" for played in block)
        self.counts["stranded"] += sum(
            not played.outcome and played.fixture.rules_version != find(played.fixture.game).version
            for played in block
        )
        begun = [played for played in block if source.journal.has_begun(played.fixture.id)]
        # Beside people, who is being waited for may be a secret.
        if all(played.outcome for played in begun) or any(
            player.is_person for player in source.players.values()
        ):
            return
        for played in begun:
            fixture, row = played.fixture, source.row(played)
            self.studies.add_undecided(source, played, row)
            if played.outcome is None:
                self.counts["begun"] += 1
                stalls = source.journal.stalls(fixture.id)
                causes = {source.player(fixture.players[seat]): why for seat, why in stalls}
                self.stalls.update((row["game"], *each) for each in causes.items())
            yield row

    def _count(self, source: Source, played: Played, judged: Judged) -> dict[str, Any]:
        fixture, row = played.fixture, source.row(played)
        game = find(fixture.game)
        log = source.log(fixture) if game.metrics or "study" in fixture.tags else []
        self.counts["unread"] += log is None
        events = [told.event for told in log or ()]
        self.habits.count(source, fixture, occasions(source, fixture, log or ()))
        self.habits.count(source, fixture, judged.occasions(played))
        if isinstance(game, BoardGame):
            players = [seat["player"] for seat in row["seats"]]
            self.grades.add(row["game"], players, graded_moves(source.journal, fixture.id))
        self.studies.add(source, played, row, events)
        self.totals.add(row)
        return row


def report(folders: Sequence[Path]) -> Report:
    with opened(folders) as (sources, notes):
        tally = _Tally()
        rows = (row for source in sources for row in tally.rows(source))
        games, counts = [game for game in standings(rows) if game.groups], tally.counts
        usage = usage_rows(sources)
        spends = [spend for source in sources for spend in source.journal.spending()]
        known = sum(spend.dollars for spend in spends)
        known += sum(sum(source.journal.settled().values()) for source in sources)
        players = _players(sources)
        outside = {
            p["player"]: p["outside_score"] for p in players if p["outside_score"] is not None
        }
        return {
            "runs": [{"name": source.name, "experiment": source.experiment} for source in sources],
            "matches": {
                "finished": counts["whole"] + counts["waiting"],
                "unfinished": counts["unfinished"],
            },
            "rated_matches": int(counts["rated"]),
            "waiting_for_their_block": counts["waiting"],
            "unfinished_in_play": counts["begun"],
            "stalled": [
                {"game": game, "player": player, "cause": cause, "matches": count}
                for (game, player, cause), count in sorted(tally.stalls.items())
            ],
            "cost_usd": None if any(spend.unpriced for spend in spends) else round(known, 8),
            "known_cost_usd": round(known, 8),
            "unsettled_usd": round(sum(h.dollars for s in sources for h in s.journal.holds()), 8),
            "ratings": ratings(games),
            "left_out_of_overall": list(left_out_of_overall(current(games))),
            "metrics": tally.habits.rows(),
            "head_to_head": tally.totals.head_to_head(),
            "grades": list(tally.grades.rows()),
            "forks": counts["forks"],
            "judges": tally.judges,
            "games": tally.totals.games(),
            "players": players,
            "usage": usage,
            "across": across_games(current(games), outside)
            if len(current(games)) + bool(outside) > 1
            else None,
            **tally.studies.results(),
            "notes": [*notes, *_version_notes(counts, games)],
        }


def _version_notes(counts: Counter[str], games: Sequence[Standings]) -> Iterator[str]:
    if counts["reworded"]:
        yield (
            f"{counts['reworded']} matches began under an earlier wording of the prompts. "
            "Matches under the same rules are rated together, whatever their wording."
        )
    for game in games:
        if not current([game]):
            yield f"{game.game} was played under earlier rules, so it is rated apart."
    if counts["stranded"]:
        yield f"{counts['stranded']} matches began under earlier rules, and cannot be finished."
    if counts["unread"]:
        yield (
            f"{counts['unread']} matches hold events that their game no longer has. "
            "They are rated, but have no habits or pictures."
        )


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
