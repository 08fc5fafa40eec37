"""Format 1 did not store engines' ratings, so they come from a copy of that release's ladders."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _ladders() -> dict[str, dict[str, float]]:
    path = files("kibitz.journal") / "format1_ladders.json"
    ladders: dict[str, dict[str, float]] = json.loads(path.read_text("utf-8"))
    return ladders


def pins(
    game: str, players: Sequence[str], tags: Mapping[str, Any], experiment: Mapping[str, Any]
) -> dict[str, float] | None:
    """The rating at which each engine among `players` is held.

    Returns None for a plugin's game, whose ladder the caller has to look up in the game itself.
    """
    models = {player: tags.get("engines", {}).get(player, player) for player in players}
    levels = {p: model[7:] for p, model in models.items() if model.startswith("engine/")}
    if levels and game not in _ladders():
        return None
    if not levels or any(experiment["options"][game][key] for key in ("opening", "plies", "talk")):
        return {}
    return {p: _ladders()[game][level] for p, level in levels.items() if level in _ladders()[game]}
