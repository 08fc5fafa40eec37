"""Creates the schedule for each game of an experiment. A schedule chooses who plays whom."""

from kibitz.core import BadInput
from kibitz.core.errors import about, unknown
from kibitz.experiment.settings import Experiment
from kibitz.games import find
from kibitz.journal.reader import Journal
from kibitz.scheduling.adaptive import Adaptive
from kibitz.scheduling.balanced import Balanced
from kibitz.scheduling.base import Schedule, SeatCost
from kibitz.scheduling.ladder import Ladder
from kibitz.scheduling.one_table import OneTable
from kibitz.scheduling.swiss import Swiss
from kibitz.studies import studies

_GENERAL: dict[str, type[Schedule]] = {
    "balanced": Balanced,
    "swiss": Swiss,
    "adaptive": Adaptive,
    "ladder": Ladder,
    "table": OneTable,
}


def schedule_kind(experiment: Experiment) -> type[Schedule]:
    kinds = _GENERAL | {name: study.schedule for name, study in studies().items() if study.schedule}
    if experiment.schedule not in kinds:
        with about("schedule"):
            raise unknown("schedule for the experiment:", experiment.schedule, kinds)
    return kinds[experiment.schedule]


def schedules_of(
    experiment: Experiment, seat_cost: SeatCost = lambda *_: 0.0
) -> dict[str, Schedule]:
    """Creates a schedule for each game. Raises `BadInput` if the experiment's kind of schedule does
    not suit a game.
    """
    first, *others = experiment.players.values()
    named, schedules = schedule_kind(experiment), {}
    alone = not others and not first.is_engine
    for game in map(find, experiment.games):
        kind = Ladder if alone and game.ladder and named in (Balanced, Adaptive) else named
        schedules[game.name] = kind(game, experiment, seat_cost)
        if experiment.precision and not others and kind is not Ladder:
            raise BadInput(f"One player has no rating in {game.name} to make precise. Add another.")
    return schedules


def schedules_so_far(experiment: Experiment, journal: Journal) -> dict[str, Schedule]:
    """Returns each game's schedule, updated with the groups of matches (blocks) that the run has
    already scheduled.
    """
    schedules = schedules_of(experiment)
    for block in journal.blocks():
        schedules[block.game].scheduled(block)
    return schedules
