"""What each player's calls took: replies, tokens, dollars and seconds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict

from kibitz.core.players import MODEL_ERRORS, REPLIES, SETUP_ERRORS
from kibitz.providers.prices import cost_of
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


def usage_rows(sources: Sequence[Source]) -> list[UsageRow]:
    """One row for each game and model. Calls count whether or not their match has finished."""
    sums: defaultdict[tuple[str, str], Any] = defaultdict(Counter)
    for source in sources:
        for spend in (each for each in source.journal.spending() if not each.in_forks):
            total, usage = sums[source.game(spend.game), source.player(spend.player)], spend.usage
            total.update(vars(usage), calls=spend.calls, dollars=spend.dollars)
            total.update(unpriced=spend.unpriced, seconds=spend.seconds)
            if spend.purpose in ("move", "voice", "labels") or spend.verdict not in REPLIES:
                total[spend.verdict] += spend.calls
            if (player := source.players.get(spend.player)) and (usage.cached or usage.written):
                # An average call, since some prices rise with a prompt's length.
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
