"""Schedules one unrated match from the standard start, with the players in the order given."""

from typing import Any

from kibitz.core import BadInput
from kibitz.journal.records import ScheduledBlock
from kibitz.scheduling.base import Schedule
from kibitz.scheduling.blocks import Deal, Placing


class OneTable(Schedule):
    target = 1

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if len(self.players) != self.seating.seats:
            raise BadInput(f"A table needs one player for each of its {self.seating.seats} seats.")

    def size(self) -> int:
        return 1

    def target_with(self, newcomers: int) -> None:
        raise BadInput("A table cannot take a new player. Start a new run.")

    def sketch(self) -> list[Any]:
        return []

    def _next(self) -> list[ScheduledBlock]:
        deal = Deal(self.seating.deal(0).seed, self.experiment.options[self.game.name])
        return [
            self.seating.block(0, 0, deal, [Placing(list(self.experiment.players))], rated=False)
        ]
