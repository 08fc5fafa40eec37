"""Writes the report's opening sentences: what the figures show, and what they cannot tell."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import comb
from statistics import NormalDist
from typing import Any, Literal, TypedDict

from kibitz.core import listing
from kibitz.core.state import ALL
from kibitz.layout.sections import spaced, title_of
from kibitz.ratings.differences import ByBlock, Difference, comparisons, outliers
from kibitz.ratings.standings import OVERALL, RatingRow, Standings, current, group_letter, leads
from kibitz.reports.habits import REPLY_METRICS, HabitRow, Habits
from kibitz.reports.moments import Moment
from kibitz.reports.own_copies import in_words, own_copies_rows

FALSE_LEADS = FALSE_HABITS = 0.025
"""If all players are equal, at most this share of reports may state a false lead, and at most this
share may state a false difference in habits.
"""
_MAIN_LEADS, _MAIN_HABITS, _MOST_NAMED = 3, 6, 4
_LEAST_GAP = 0.05


class Finding(TypedDict):
    kind: Literal["lead", "close", "trust", "habit"]
    text: str
    game: str
    player: str
    figures: dict[str, Any]
    moments: list[Moment]
    main: bool
    """Whether this finding is one of the few that are shown at the top of the report."""


def findings(
    games: Sequence[Standings], rated: Sequence[RatingRow], habits: Habits, rows: Sequence[HabitRow]
) -> list[Finding]:
    return [
        *rating_findings(games, rated),
        *_own_copies_findings(games),
        *_habit_findings(habits, rows),
    ]


def _own_copies_findings(games: Sequence[Standings]) -> Iterator[Finding]:
    """Yields a finding for each player that clearly trusts or distrusts its own copies.

    A player's copies are the other seats that it fills in a match. These findings go at the top of
    the report, because such a bias affects the ratings.
    """
    for row in own_copies_rows(games):
        if row["verdict"] in ("trusts", "distrusts"):
            yield {
                "kind": "trust",
                "text": in_words(row),
                "game": row["game"],
                "player": row["player"],
                "figures": {
                    key: value for key, value in row.items() if key not in ("game", "player")
                },
                "moments": [],
                "main": True,
            }


def rating_findings(games: Sequence[Standings], rated: Sequence[RatingRow]) -> list[Finding]:
    """Says who leads each leaderboard, or that first place is too close to call."""
    boards = [
        list(rows) for _, rows in groupby(rated, lambda r: (r["game"], r["side"], r["group"]))
    ]
    # Skip any leaderboard with only one player. That happens when the player met only the built-in
    # engines, whose ratings are fixed.
    boards = [board for board in boards if len(board) > 1]
    played_in_all = sum(row["matches"] for row in rated)
    found: list[Finding] = []
    for board in sorted(boards, key=lambda b: (b[0]["game"] != OVERALL, -_matches(rated, b))):
        game, side = board[0]["game"], board[0]["side"]
        played = current(games) if game == OVERALL else [g for g in games if g.game == game]
        apart = any(row["group"] > 1 for row in rated if row["game"] == game)
        # The allowed chance of a false lead is divided among the leaderboards in proportion to
        # their matches. A leader is picked after the results are known, so each leaderboard's part
        # is divided again among all of its pairs of players.
        allowed = FALSE_LEADS * sum(row["matches"] for row in board) / played_in_all
        z = NormalDist().inv_cdf(1 - allowed / 2 / comb(len(board), 2))
        among = f", in group {group_letter(board[0]['group'])}" if apart else ""
        if game == OVERALL and not apart and len(board) < len({row["player"] for row in rated}):
            among = f", among the {len(board)} players who have an overall rating"
        finding = _leader(played, board, z, among)
        # A leaderboard for one side, such as the wolves, gets a finding only if it has a clear
        # leader who is not already named as the leader of the whole game.
        known = any(
            (f["kind"], f["game"], f["player"]) == ("lead", game, finding["player"])
            and f["figures"]["side"] == ALL
            for f in found
        )
        if side == ALL or (finding["kind"] == "lead" and not known):
            finding["main"] = len(found) < _MAIN_LEADS
            found.append(finding)
    return found


def _matches(rated: Sequence[RatingRow], board: Sequence[RatingRow]) -> int:
    return sum(r["matches"] for r in rated if (r["game"], r["side"]) == (board[0]["game"], ALL))


def _leader(
    games: Sequence[Standings], board: Sequence[RatingRow], z: float, among: str
) -> Finding:
    first, *others = (row["player"] for row in board)
    game, side = board[0]["game"], board[0]["side"]
    gaps = {
        other: [round(part, 1) for part in gap]
        for other, gap in zip(others, leads(games, side, first, others, z), strict=True)
    }
    behind = [other for other in others if gaps[other][1] > 0]
    close = [first, *(other for other in others if other not in behind)]
    where = "Overall" if game == OVERALL else f"In {title_of(game)}"
    where += among if side == ALL else f", as {side}{among}"
    by, low, high = gaps[others[0]]
    if len(close) == 1:
        text = f"{where}, {first} leads {others[0]} by {by:.0f} points ({low:.0f} to {high:.0f})."
    else:
        text = f"{where}, first place is too close to call between {_named(close)}"
        separated = (lead := board[0]["lead"]) and lead["separated"]
        text += ", given how many comparisons are made here." if separated else "."
        if behind:
            text += f" {first} is clearly ahead of {_named(behind)}."
    figures = {"side": side, "over": others[0], "by": by, "low": low, "high": high}
    return {
        "kind": "lead" if len(close) == 1 else "close",
        "text": text,
        "game": game,
        "player": first,
        "figures": figures | {"ahead_of": behind, "level_with": close[1:]},
        "moments": [],
        "main": False,
    }


def _named(players: Sequence[str]) -> str:
    if len(players) <= _MOST_NAMED:
        return listing(players)
    return listing([*players[: _MOST_NAMED - 1], f"{len(players) - _MOST_NAMED + 1} others"])


def _habit_findings(habits: Habits, rows: Sequence[HabitRow]) -> list[Finding]:
    """Finds the habits in which a player clearly differs from the others.

    The largest differences come first, except that every player's first finding in a game comes
    before any player's second.
    """
    fields: defaultdict[tuple[str, str], dict[str, ByBlock]] = defaultdict(dict)
    for (game, player, name), habit in sorted(habits.found.items()):
        if habit.chosen and (name not in REPLY_METRICS or name in ("bad_replies", "fallbacks")):
            fields[game, name][player] = habit.by_block
    level = FALSE_HABITS / max(1, sum(comparisons(len(field)) for field in fields.values()))
    by_key = {(row["game"], row["player"], row["name"]): row for row in rows}
    found = [
        finding
        for (game, name), field in fields.items()
        for odd in outliers(field, level)
        for finding in _habit(odd, {player: by_key[game, player, name] for player in field})
    ]
    found.sort(key=lambda finding: -abs(finding["figures"]["by"]))
    seen, turns = Counter[tuple[str, str]](), []
    for finding in found:
        seen[finding["game"], finding["player"]] += 1
        turns.append(seen[finding["game"], finding["player"]])
    found = [found[at] for at in sorted(range(len(found)), key=turns.__getitem__)]
    for finding in found[:_MAIN_HABITS]:
        finding["main"] = True
    return found


def _habit(odd: Difference, field: dict[str, HabitRow]) -> Iterator[Finding]:
    row = field[odd.player]
    hits = sum(field[other]["hits"] for other in odd.others)
    chances = sum(field[other]["chances"] for other in odd.others)
    rate, usual = row["hits"] / row["chances"], hits / chances
    if abs(rate - usual) < _LEAST_GAP and max(rate, usual) < 2 * min(rate, usual):
        # A difference this small is not worth a sentence, even though it is real.
        return
    aside = [player for player in field if player != odd.player and player not in odd.others]
    others = odd.others[0] if len(odd.others) == 1 else "the others"
    others += f" apart from {listing(aside)}" if aside and odd.others[1:] else ""
    habit = spaced(row["name"]) + (" (model-labelled)" if row["model_labelled"] else "")
    yield {
        "kind": "habit",
        "text": f"In {title_of(row['game'])}, {odd.player} is {'high' if rate > usual else 'low'} "
        f"on {habit}: {row['hits']:,.0f} of {row['chances']:,} ({rate:.0%}), against {usual:.0%} "
        f"for {others}.",
        "game": row["game"],
        "player": odd.player,
        "figures": {
            "name": row["name"],
            "meaning": row["meaning"],
            "hits": row["hits"],
            "chances": row["chances"],
            "others": odd.others,
            "others_hits": hits,
            "others_chances": chances,
            "by": round(rate - usual, 4),
            "p": float(f"{odd.p:.2g}"),
        },
        "moments": row["moments"],
        "main": False,
    }
