"""Finds the players for whom a server answered as more than one model."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from kibitz.core import listing
from kibitz.players.fingerprint import are_one_model
from kibitz.reports.sources import Source

_MOST_NAMED = 8


def changed_models(sources: Sequence[Source]) -> dict[str, dict[str, int]]:
    """Finds the players whose server reported more than one model during their calls.

    Returns, for each such player, the number of calls under each model's name, largest first.
    """
    calls: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source in sources:
        for player, model, count in source.journal.calls_by_model():
            calls[source.player(player)][model] += count
    changed = {player: own for player, own in calls.items() if not are_one_model(own)}
    return {player: dict(own.most_common()) for player, own in changed.items()}


def note_on_change(player: str, calls: Mapping[str, int]) -> str:
    named = [f"{model} for {count:,}" for model, count in calls.items()]
    if len(named) > _MOST_NAMED:
        named[_MOST_NAMED - 1 :] = [f"{len(named) - _MOST_NAMED + 1} others"]
    return (
        f"The results of {player} mix models. Of its {sum(calls.values()):,} calls, the server "
        f"answered as {listing(named)}."
    )
