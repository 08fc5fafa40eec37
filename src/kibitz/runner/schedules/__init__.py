"""Which block is played next."""

from kibitz.core import BadInput
from kibitz.games import find
from kibitz.runner.experiment import Experiment
from kibitz.runner.schedules.adaptive import Adaptive
from kibitz.runner.schedules.balanced import Balanced
from kibitz.runner.schedules.base import Schedule, SeatCost
from kibitz.runner.schedules.curriculum import Curriculum
from kibitz.runner.schedules.gang_protocols import GangProtocols
from kibitz.runner.schedules.gaslight import Gaslight
from kibitz.runner.schedules.ladder import Ladder
from kibitz.runner.schedules.one_table import OneTable
from kibitz.runner.schedules.positions import Positions
from kibitz.runner.schedules.swiss import Swiss

__all__ = ["Schedule", "schedules_of"]

_SCHEDULES: dict[str, type[Schedule]] = {
    "balanced": Balanced,
    "swiss": Swiss,
    "adaptive": Adaptive,
    "ladder": Ladder,
    "positions": Positions,
    "table": OneTable,
    "curriculum": Curriculum,
    "gaslight": Gaslight,
    "gang-protocols": GangProtocols,
}


def schedules_of(
    experiment: Experiment, seat_cost: SeatCost = lambda *_: 0.0
) -> dict[str, Schedule]:
    """By game. Raises `BadInput` if the experiment's schedule does not suit one."""
    first, *others = experiment.players.values()
    alone = not others and first.provider != "engine"
    schedules = {}
    for game in map(find, experiment.games):
        climbs = alone and game.ladder and experiment.schedule in ("balanced", "adaptive")
        kind = Ladder if climbs else _SCHEDULES[experiment.schedule]
        schedules[game.name] = kind(game, experiment, seat_cost)
        if experiment.precision and not others and kind is not Ladder:
            raise BadInput(f"One player has no rating in {game.name} to make precise. Add another.")
    return schedules
