"""Builds the experiment for a table where people play: a run of one unrated match."""

from collections.abc import Mapping, Sequence
from itertools import chain, cycle, islice
from typing import Any

from kibitz.core import BadInput, Chance
from kibitz.core.chance import fresh_seed
from kibitz.experiment.players import numbered
from kibitz.experiment.settings import Experiment
from kibitz.games import find, plugins
from kibitz.players.settings import HUMAN, PlayerSettings, built_in

DEFAULT_BUDGET = 2.0


def table_of(
    game: str,
    options: Mapping[str, Any],
    people: int,
    opponents: Sequence[tuple[str, Any]],
    *,
    budget: float | None = None,
    seed: str | None = None,
    seat: int | None = None,
) -> Experiment:
    """Returns an experiment of one match, which seats the people and the opponents at random.

    Spare seats are filled with copies of the opponents, or with bots if no opponent can be copied.
    `seat` is where the first person sits. Table talk is on, unless `options` turn it off or one
    person plays a board game with no model at the table.
    """
    rules, seed = find(game), seed or fresh_seed()
    parsed_options = rules.options.parse(options, rules.name)
    seats = parsed_options.seats
    if people + len(opponents) > seats:
        raise BadInput(f"{people + len(opponents)} players do not fit at a table of {seats} seats.")
    parsed = [(name, PlayerSettings.of(name, settings)) for name, settings in opponents]
    talkers = people > 1 or not rules.engines or any(player.is_model for _, player in parsed)
    unstated = rules.options.model_fields.keys() - parsed_options.model_fields_set
    if people and talkers and "talk" in unstated:
        options = {**options, "talk": True}
    copied = [(name, player) for name, player in parsed if not player.is_remote]
    fillers = cycle(copied or built_in("bot/baseline").items())
    others = islice(chain(parsed, fillers), seats - people)
    order = Chance(seed, "seating").shuffled([*built_in(HUMAN).items()] * people + list(others))
    if seat is not None:
        if not 0 <= seat < seats:
            raise BadInput(f"This table has seats 0 to {seats - 1}, and no seat {seat}.")
        order.insert(seat, order.pop([name for name, _ in order].index(HUMAN)))
    players: dict[str, Any] = {}
    for name, player in order:
        players[numbered(name, players)] = player
    budget = table_budget([player for _, player in parsed], budget)
    settings = {"games": [rules.name], "options": {rules.name: options}, "schedule": "table"}
    settings["plugins"] = [str(path) for path in plugins.files()]
    return Experiment.of(settings | {"players": players, "seed": seed, "budget": budget})


def table_budget(players: Sequence[PlayerSettings], asked: float | None) -> float | None:
    """The budget that was asked for, or else a default one if any player may cost money."""
    return DEFAULT_BUDGET if asked is None and any(p.may_charge for p in players) else asked
