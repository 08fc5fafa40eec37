"""Running totals over matches: who beat whom, and how each game tends to end."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from statistics import fmean
from typing import Any

from kibitz.core.game import ALL

Row = dict[str, Any]


@dataclass
class _Game:
    wins: Counter[str] = field(default_factory=Counter)
    endings: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)


class Totals:
    def __init__(self) -> None:
        self._games: defaultdict[str, _Game] = defaultdict(_Game)
        self._records: defaultdict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)

    def add(self, row: Row) -> None:
        game = self._games[row["game"]]
        game.wins.update({seat["team"] for seat in row["seats"] if seat["score"] == 1} - {ALL})
        game.endings[row["reason"]] += 1
        if row["rounds"] is not None:
            game.lengths[row["rounds"]] += 1
        scores = defaultdict(list)
        for seat in row["seats"] if row["rated"] else ():
            scores[seat["player"]].append(seat["score"])
        for player, opponent in permutations(scores, 2):
            lead = round(fmean(scores[player]) - fmean(scores[opponent]), 9)
            result = "wins" if lead > 0 else "losses" if lead < 0 else "draws"
            self._records[row["game"], player, opponent][result] += 1

    def head_to_head(self) -> list[Row]:
        return [
            {"game": game, "player": player, "opponent": opponent}
            | {result: record[result] for result in ("wins", "draws", "losses")}
            for (game, player, opponent), record in sorted(self._records.items())
        ]

    def games(self) -> list[Row]:
        return [
            {
                "game": name,
                "matches": game.endings.total(),
                "wins": dict(sorted(game.wins.items())),
                "mean_length": round(fmean(game.lengths.elements()), 2) if game.lengths else None,
                "endings": dict(game.endings.most_common()),
            }
            for name, game in sorted(self._games.items())
        ]
