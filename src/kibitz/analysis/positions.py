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
    """Each answer has `game`, `player`, `position`, `depth`, `kept`, `forfeit` and `random`.

    `kept` is None for a position that has been put to the player and not answered.
    """
    games: defaultdict[str, defaultdict[str, dict[str, Row]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for answer in answers:
        games[answer["game"]][answer["player"]][answer["position"]] = answer
    for game, players in sorted(games.items()):
        done = {p: [a for a in own.values() if a["kept"] is not None] for p, own in players.items()}
        order = sorted(
            (p for p in done if done[p]), key=lambda p: (-fmean(a["kept"] for a in done[p]), p)
        )
        leads = {one: _lead(players[one], players[two], two) for one, two in pairwise(order)}
        for player in order:
            own = list(players[player].values())
            depths = {
                d: _kept([a for a in own if a["depth"] == d])
                for d in sorted({a["depth"] for a in done[player]})
            }
            yield {
                "game": game,
                "player": player,
                **_kept(own),
                "forfeits": sum(answer["forfeit"] for answer in done[player]),
                "by_depth": depths,
                "lead": leads.get(player),
            }


def _kept(answers: Sequence[Row]) -> Row:
    done = [answer for answer in answers if answer["kept"] is not None]
    share = Share(undecided=len(answers) - len(done))
    for answer in done:
        share.add(answer["kept"], 1)
    return share.row() | {"random": round(fmean(answer["random"] for answer in done), 4)}


def _lead(one: Mapping[str, Row], two: Mapping[str, Row], over: str) -> Row | None:
    pairs = [(one[position]["kept"], two[position]["kept"]) for position in one if position in two]
    gaps = [mine - theirs for mine, theirs in pairs if None not in (mine, theirs)]
    if not gaps:
        return None
    worst = [(mine == 1) - (theirs != 0) for mine, theirs in pairs]
    best = [(mine != 0) - (theirs == 1) for mine, theirs in pairs]
    low, high = min(_end(gaps, -1), _end(worst, -1)), max(_end(gaps, 1), _end(best, 1))
    by = round(fmean(gaps), 4)
    return {"over": over, "by": by, "low": low, "high": high, "separated": low > 0}


def _end(gaps: Sequence[int], sign: int) -> float:
    """Of Bonett and Price's interval for paired proportions."""
    ahead, behind = ((gaps.count(gap) + 1) / (len(gaps) + 2) for gap in (1, -1))
    half = Z * math.sqrt((ahead + behind - (ahead - behind) ** 2) / (len(gaps) + 2))
    return round(max(-1, min(1, ahead - behind + sign * half)), 4)
