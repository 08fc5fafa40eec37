"""Counts how often each team wins a cooperative game, and lays out the tables."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from kibitz.games import find
from kibitz.layout.sections import Section, share, title_of
from kibitz.ratings.proportions import Share, ShareRow
from kibitz.studies import StudyMatch, studies

_Key = tuple[str, tuple[str, ...], str]


class TeamRow(ShareRow):
    game: str
    team: str
    condition: str
    players: list[str]
    mean_rounds: float | None
    chance_rate: float | None


class _Ending(NamedTuple):
    cluster: Hashable
    won: bool
    rounds: int | None
    chance: float | None


class Teams:
    def __init__(self) -> None:
        self._endings: defaultdict[_Key, list[_Ending]] = defaultdict(list)
        self._undecided: Counter[_Key] = Counter()

    def add(self, match: StudyMatch) -> None:
        fixture, outcome, tags = match.fixture, match.outcome, match.fixture.tags
        key = (match.game, tuple(sorted(set(map(match.label, fixture.players)))), tags.condition)
        if outcome is None:
            self._undecided[key] += 1
        else:
            cluster = fixture.block if tags.plans is None else (match.run, tags.plans)
            chance = find(fixture.game).chance_win(match.events)
            self._endings[key].append(
                _Ending(cluster, outcome.scores[0] == 1, outcome.rounds, chance)
            )

    def rows(self) -> Iterator[TeamRow]:
        for (game, players, condition), endings in sorted(self._endings.items()):
            trials = [(ending.cluster, ending.won) for ending in endings]
            chances = [ending.chance for ending in endings if ending.chance is not None]
            rounds = [ending.rounds for ending in endings if ending.rounds is not None]
            yield {
                "game": game,
                "team": " + ".join(players),
                "condition": condition,
                **Share.of_trials(trials, self._undecided[game, players, condition]).row(),
                "players": list(players),
                "mean_rounds": round(fmean(rounds), 2) if rounds else None,
                "chance_rate": round(fmean(chances), 4) if chances else None,
            }


def team_sections(rows: Sequence[TeamRow]) -> Iterator[Section]:
    for game, same in groupby(rows, lambda row: row["game"]):
        teams = list(same)
        yield _wins(game, teams)
        if mixed := [team["condition"] for team in teams if len(team["players"]) > 1]:
            yield _cross_play(game, [team for team in teams if team["condition"] == min(mixed)])


def _wins(game: str, teams: Sequence[TeamRow]) -> Section:
    listed = [condition for study in studies().values() for condition in study.conditions]
    order = {condition: at for at, condition in enumerate(listed, 1)}
    columns = ["Team", "Condition", "Wins (95% interval)", "Matches", "Rounds", "Chance"]
    rows = [
        [
            *(team["team"], team["condition"], share(team), str(team["chances"])),
            "-" if team["mean_rounds"] is None else f"{team['mean_rounds']:.1f}",
            "-" if team["chance_rate"] is None else f"{team['chance_rate']:.1%}",
        ]
        for team in sorted(
            teams, key=lambda t: (t["team"], order.get(t["condition"].partition(",")[0], 0))
        )
    ]
    for row in [columns, *rows] if not any(team["condition"] for team in teams) else ():
        del row[1]
    notes = ["Chance is how often random play would win the same deals."]
    return Section(title_of(game), columns, rows, notes, words=("Team", "Condition"))


def _cross_play(game: str, teams: Sequence[TeamRow]) -> Section:
    cells = {frozenset(team["players"]): team for team in teams}
    players = sorted({player for pair in cells for player in pair})
    rows = [[one, *(share(cells.get(frozenset((one, two)))) for two in players)] for one in players]
    return Section(f"{title_of(game)}: cross-play", ["Player", *players], rows)
