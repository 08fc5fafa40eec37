"""Supplies the engines' fixed ratings for journals of format 1, which did not store them.

The ratings come from a copy of those in the release that wrote that format.
"""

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
    """Returns the fixed rating of each built-in engine among `players`.

    Returns None for a plugin's game. The caller must then get the ratings from the game itself.
    """
    models = {player: tags.get("engines", {}).get(player, player) for player in players}
    levels = {p: model[7:] for p, model in models.items() if model.startswith("engine/")}
    if levels and game not in _ladders():
        return None
    if not levels or any(experiment["options"][game][key] for key in ("opening", "plies", "talk")):
        return {}
    return {p: _ladders()[game][level] for p, level in levels.items() if level in _ladders()[game]}
