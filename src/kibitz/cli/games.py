"""Defines `kibitz games`, which lists the games or describes one of them."""

import json
from pathlib import Path
from textwrap import fill
from typing import Annotated, Any

from typer import Argument

from kibitz.cli.flags import GameOptions
from kibitz.cli.terminal import say
from kibitz.games import catalogue, find, load_plugins


def games(
    game: Annotated[str | None, Argument(metavar="[GAME | PLUGIN.py]")] = None,
    option: GameOptions = None,
) -> None:
    """List the games, or show one game's rules, options and bots."""
    if game and game.endswith(".py"):
        load_plugins([Path(game)])
        game = None
    if game is None:
        for each in catalogue().values():
            say(f"{each.name:<20}{each.summary}")
        return
    found = find(game)
    given: dict[str, Any] = {}
    if option:
        from kibitz.experiment.loading import options_from

        given = options_from(option, [found.name])[found.name]
    options = found.options.parse(given, found.name)
    say(found.rulebook(options))
    say("\n## Options")
    stored = options.model_dump(mode="json")
    for name, field in found.options.model_fields.items():
        say(f"- {name} = {json.dumps(stored.get(name, field.default))}: {field.description}")
    say("\n## Built-in players")
    say(
        fill(
            ", ".join([*(f"bot/{n}" for n in found.bots), *(f"engine/{n}" for n in found.engines)]),
            100,
        )
    )
    if found.metrics:
        say("\n## Habits")
        say("\n".join(f"- {name}: {meaning}" for name, meaning in found.metrics.items()))
