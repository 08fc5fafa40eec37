"""Adds up each player's model calls: their replies, tokens, dollars and seconds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict

from kibitz.core.players import MODEL_ERRORS, REPLIES, SETUP_ERRORS
from kibitz.providers.prices import cost_of
from kibitz.ratings.standings import OVERALL
from kibitz.reports.sources import Source


class UsageRow(TypedDict):
    game: str
    player: str
    decisions: int
    calls: int
    replies: int
    bad_replies: dict[str, int]
    faults: int
    prompt_tokens: int
    cached_tokens: int
    output_tokens: int
    reasoning_tokens: int
    cost_usd: float | None
    cache_saving_usd: float | None
    seconds: float


class PlayerUsage(NamedTuple):
    replies: int
    bad_replies: int
    cost_usd: float | None
    """None if any of the player's calls had no known price."""


def usage_of(rows: Sequence[UsageRow], player: str, game: str) -> PlayerUsage | None:
    """Adds up a player's replies and dollars in one game, or in all games for "overall".

    Returns None for a player that made no model calls, such as a bot.
    """
    own = [row for row in rows if row["player"] == player and game in (row["game"], OVERALL)]
    if not own:
        return None
    costs = [row["cost_usd"] for row in own]
    return PlayerUsage(
        replies=sum(row["replies"] for row in own),
        bad_replies=sum(sum(row["bad_replies"].values()) for row in own),
        cost_usd=None if None in costs else sum(filter(None, costs)),
    )


def usage_rows(sources: Sequence[Source]) -> list[UsageRow]:
    """Returns a row for each game and model. A call counts even if its match is unfinished."""
    sums: defaultdict[tuple[str, str], Any] = defaultdict(Counter)
    for source in sources:
        for spend in (each for each in source.journal.spending() if not each.in_forks):
            total, usage = sums[source.game(spend.game), source.player(spend.player)], spend.usage
            total.update(vars(usage), calls=spend.calls, dollars=spend.dollars)
            total.update(unpriced=spend.unpriced, seconds=spend.seconds)
            if spend.purpose in ("move", "voice", "labels") or spend.verdict not in REPLIES:
                total[spend.verdict] += spend.calls
            if (player := source.players.get(spend.player)) and (usage.cached or usage.written):
                # Some prices rise with a prompt's length, so we price an average call, not the sum.
                mean = replace(usage, **{k: v // spend.calls for k, v in vars(usage).items()})
                plain, paid = (
                    cost_of(player, u) for u in (replace(mean, cached=0, written=0), mean)
                )
                total["saving"] += ((plain or 0) - (paid or 0)) * spend.calls
                total["unknown_saving"] += plain is None
        for game, player_name, decisions in source.journal.decisions_asked():
            sums[source.game(game), source.player(player_name)]["decisions"] += decisions
    return [_row(*key, total) for key, total in sorted(sums.items())]


def _row(game: str, player: str, total: Counter[str]) -> UsageRow:
    return {
        "game": game,
        "player": player,
        "decisions": total["decisions"],
        "calls": total["calls"],
        "replies": sum(total[verdict] for verdict in REPLIES),
        "bad_replies": {kind: total[kind] for kind in (*MODEL_ERRORS, *SETUP_ERRORS)},
        "faults": total["fault"] + total["overflow"],
        "prompt_tokens": total["prompt"],
        "cached_tokens": total["cached"],
        "output_tokens": total["output"],
        "reasoning_tokens": total["reasoning"],
        "cost_usd": None if total["unpriced"] else round(total["dollars"], 8),
        "cache_saving_usd": None if total["unknown_saving"] else round(total["saving"], 8),
        "seconds": round(total["seconds"], 3),
    }
