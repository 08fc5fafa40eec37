"""Keeps running totals over matches: who beat whom, and how each game tends to end."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from statistics import fmean
from typing import TypedDict

from kibitz.core.state import ALL
from kibitz.journal.records import MatchRow

NOBODY = "nobody"


class HeadToHead(TypedDict):
    game: str
    player: str
    opponent: str
    wins: int
    draws: int
    losses: int


class GameRow(TypedDict):
    game: str
    matches: int
    wins: dict[str, int]
    mean_length: float | None
    endings: dict[str, int]


@dataclass
class _Game:
    wins: Counter[str] = field(default_factory=Counter)
    endings: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)


class Totals:
    def __init__(self) -> None:
        self._games: defaultdict[str, _Game] = defaultdict(_Game)
        self._records: defaultdict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)

    def add(self, row: MatchRow) -> None:
        game = self._games[row["game"]]
        if any(seat["team"] != ALL for seat in row["seats"]):
            game.wins.update({s["team"] for s in row["seats"] if s["score"] == 1} or [NOBODY])
        game.endings[row["reason"]] += 1
        if row["rounds"] is not None:
            game.lengths[row["rounds"]] += 1
        scores = defaultdict(list)
        for seat in row["seats"] if row["rated"] else ():
            scores[seat["player"]].append(seat["score"] or 0)
        for player, opponent in permutations(scores, 2):
            lead = round(fmean(scores[player]) - fmean(scores[opponent]), 9)
            result = "wins" if lead > 0 else "losses" if lead < 0 else "draws"
            self._records[row["game"], player, opponent][result] += 1

    def head_to_head(self) -> list[HeadToHead]:
        return [
            HeadToHead(
                game=game,
                player=player,
                opponent=opponent,
                wins=n["wins"],
                draws=n["draws"],
                losses=n["losses"],
            )
            for (game, player, opponent), n in sorted(self._records.items())
        ]

    def games(self) -> list[GameRow]:
        return [
            {
                "game": name,
                "matches": game.endings.total(),
                "wins": dict(sorted(game.wins.items(), key=lambda won: (won[0] == NOBODY, won))),
                "mean_length": round(fmean(game.lengths.elements()), 2) if game.lengths else None,
                "endings": dict(game.endings.most_common()),
            }
            for name, game in sorted(self._games.items())
        ]
