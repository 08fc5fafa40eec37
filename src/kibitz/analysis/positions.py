"""The positions study: how often each player kept the result, compared on the same positions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from kibitz.analysis.fit import Z
from kibitz.analysis.shares import Share

Row = dict[str, Any]


def position_rows(answers: Sequence[Row]) -> Iterator[Row]:
    """Each answer has `game`, `player`, `position`, `depth`, `kept`, `forfeit` and `random`."""
    games: defaultdict[str, defaultdict[str, dict[str, Row]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for answer in answers:
        games[answer["game"]][answer["player"]][answer["position"]] = answer
    for game, players in sorted(games.items()):
        order = sorted(players, key=lambda p: (-fmean(a["kept"] for a in players[p].values()), p))
        leads = {one: _lead(players[one], players[two], two) for one, two in pairwise(order)}
        for player in order:
            own = list(players[player].values())
            depths = {
                d: _kept([a for a in own if a["depth"] == d])
                for d in sorted({a["depth"] for a in own})
            }
            yield {
                "game": game,
                "player": player,
                **_kept(own),
                "forfeits": sum(answer["forfeit"] for answer in own),
                "by_depth": depths,
                "lead": leads.get(player),
            }


def _kept(answers: Sequence[Row]) -> Row:
    share = Share()
    for answer in answers:
        share.add(answer["kept"], 1)
    return share.row() | {"random": round(fmean(answer["random"] for answer in answers), 4)}


def _lead(one: Mapping[str, Row], two: Mapping[str, Row], over: str) -> Row | None:
    """Bonett and Price's interval for paired proportions."""
    gaps = [one[position]["kept"] - two[position]["kept"] for position in one if position in two]
    if not gaps:
        return None
    ahead, behind = ((gaps.count(gap) + 1) / (len(gaps) + 2) for gap in (1, -1))
    half = Z * math.sqrt((ahead + behind - (ahead - behind) ** 2) / (len(gaps) + 2))
    low, high = (round(max(-1, min(1, ahead - behind + sign * half)), 4) for sign in (-1, 1))
    return {
        "over": over,
        "by": round(fmean(gaps), 4),
        "low": low,
        "high": high,
        "separated": low > 0,
    }
