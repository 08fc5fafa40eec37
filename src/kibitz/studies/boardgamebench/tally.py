"""Adds up each player's results in BoardGameBench's games, and lays them out as a table."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, NotRequired, TypedDict

from kibitz.journal.records import DEFAULT_MATCHES
from kibitz.kit.board import Moved
from kibitz.layout.sections import Section
from kibitz.studies.base import StudyMatch
from kibitz.studies.boardgamebench.schedule import CONTROL, Round
from kibitz.studies.boardgamebench.scores import Score, bri, intervals, score_of


class CourseRow(TypedDict):
    """Holds one player's totals. The scores are None until all of its matches have finished."""

    player: str
    games: int
    wins: int
    losses: int
    draws: int
    forfeits: int
    raw_score: float | None
    normalized_score: float | None
    bri: float | None
    by_game: NotRequired[dict[str, float] | None]
    intervals: dict[str, list[float]] | None


class _Game(NamedTuple):
    name: str
    opening: tuple[str, str]
    result: float
    score: Score


class CourseTally:
    def __init__(self) -> None:
        self._games: defaultdict[str, list[_Game]] = defaultdict(list)
        self._lengths: defaultdict[str, dict[str, int]] = defaultdict(dict)
        """The number of matches that each player has to play in all, by player and then by run."""

    def add(self, match: StudyMatch) -> None:
        fixture, outcome, seat = (
            match.fixture,
            match.outcome,
            Round(**match.fixture.tags.record).seat,
        )
        if outcome:
            score = score_of(
                fixture, outcome, seat, sum(isinstance(e, Moved) for e in match.events)
            )
            game = _Game(fixture.game, (match.run, fixture.seed), outcome.scores[seat], score)
            self._games[match.player(seat)].append(game)
            asked, games = match.experiment["matches"], match.experiment["games"]
            self._lengths[match.player(seat)][match.run] = sum(
                asked.get(g, DEFAULT_MATCHES) for g in games
            )

    def rows(self) -> list[CourseRow]:
        return ranked([self._row(player, games) for player, games in self._games.items()])

    def _row(self, player: str, games: Sequence[_Game]) -> CourseRow:
        points = defaultdict(list)
        for game in games:
            points[game.name].append(game.score.points)
        results, raw = Counter(game.result for game in games), sum(map(sum, points.values()))
        means = {name: fmean(own) for name, own in points.items()}
        # Give no score until all of the player's matches have finished. The games that finish first
        # are the short ones, which earn the fewest points.
        whole = len(games) >= sum(self._lengths[player].values())
        return {
            "player": player,
            "games": len(games),
            "wins": results[1],
            "losses": results[0],
            "draws": results[0.5],
            "forfeits": sum(game.score.formula == "llm_forfeit" for game in games),
            "raw_score": round(raw, 4) if whole else None,
            "normalized_score": round(100 * raw / len(games), 2) if whole else None,
            "bri": bri(means) if whole else None,
            "by_game": {name: round(mean, 4) for name, mean in means.items()} if whole else None,
            "intervals": intervals((g.name, g.opening, g.score.points) for g in games)
            if whole
            else None,
        }


def ranked(rows: Sequence[CourseRow]) -> list[CourseRow]:
    return sorted(rows, key=lambda row: (-(row["bri"] or 0), -(row["normalized_score"] or 0)))


def course_section(rows: Sequence[CourseRow], title: str, who: str) -> Section:
    cells, notes = (
        [],
        [f"{CONTROL} shows what no skill earns." for r in rows if r["player"] == CONTROL],
    )
    for row in rows:
        counts = (row["games"], row["wins"], row["losses"], row["draws"], row["forfeits"])
        scores = ["-"] * 3
        if row["bri"] is None:
            notes.append(f"{row['player']} has no score until it has finished the course.")
        else:
            raw = f"{row['raw_score']:.2f}/{row['games']}"
            scores = [raw, f"{row['normalized_score']:.2f}", f"{row['bri']:.1f}"]
        if found := row["intervals"]:
            score, index = (" to ".join(map(str, ends)) for ends in found.values())
            notes.append(f"{row['player']}: normalized {score}, BRI {index} (95% intervals).")
        cells.append([row["player"], *map(str, counts), *scores])
    columns = [
        who,
        "Games",
        "Wins",
        "Losses",
        "Draws",
        "Forfeits",
        "Raw Score",
        "Normalized",
        "BRI",
    ]
    return Section(title, columns, cells, notes, words=(who,))
