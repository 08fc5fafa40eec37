"""Fast games between engines, for the scripts that measure them."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from kibitz.core import Chance
from kibitz.games import catalogue
from kibitz.kit.board import BoardGame, Level
from kibitz.kit.board.engines import choose

BOARD_GAMES = {name: game for name, game in catalogue().items() if isinstance(game, BoardGame)}
RANDOM = Level(slips=1.0)


class Clock:
    """CPU time by level."""

    def __init__(self) -> None:
        self.seconds: Counter[Level] = Counter()
        self.moves: Counter[Level] = Counter()

    def milliseconds(self, level: Level) -> float:
        return float(f"{1000 * self.seconds[level] / self.moves[level]:.2g}")


def play(
    game: BoardGame, opening: Sequence[str], levels: Sequence[Level], seed: str, clock: Clock
) -> tuple[float, float]:
    """The scores of one game, with `levels` by seat."""
    position, chance = game.start.after(*opening), Chance(seed, "selfplay")
    while position.result is None:
        level, began = levels[position.mover], time.process_time()
        move = choose(game.think, level, position, chance)
        clock.seconds[level] += time.process_time() - began
        clock.moves[level] += 1
        position = position.after(move)
    return position.result.scores


def shipped(game: BoardGame, kind: str) -> Path:
    return Path(str(files(game.package))) / f"{game.name}.{kind}.json"


def save(path: Path, data: dict[str, Any]) -> None:
    """Write JSON with one line for each item of a list, so that changes are easy to read."""

    def lines(value: Any) -> str:
        if not isinstance(value, list):
            return json.dumps(value)
        return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"

    body = ",\n".join(f"  {json.dumps(key)}: {lines(value)}" for key, value in data.items())
    path.write_text(f"{{\n{body}\n}}\n", encoding="utf-8")
