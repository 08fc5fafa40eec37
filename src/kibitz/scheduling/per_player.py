"""The base of schedules that put every player through the same deals.

Their `matches` setting counts the matches of each player, not of the whole run.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from kibitz.core import BadInput
from kibitz.journal.records import Block, ScheduledBlock
from kibitz.ratings.likelihood import Finish
from kibitz.scheduling.base import Schedule
from kibitz.scheduling.blocks import Deal, Placing


class PerPlayer(Schedule):
    games: ClassVar[Collection[str]]
    """The games that the study can play."""
    rated: ClassVar[bool] = False

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if self.game.name not in self.games:
            raise BadInput(
                f"The {self.experiment.schedule} study plays {', '.join(self.games)}, "
                f"not {self.game.name}."
            )
        if self.experiment.precision:
            raise BadInput(
                f"The {self.experiment.schedule} study plays a fixed number of matches. "
                "Leave out precision."
            )
        self.deals: Counter[str] = Counter()
        self.played: Counter[str] = Counter()

    @property
    def block_size(self) -> int:
        raise NotImplementedError

    def placings(self, player: str, number: int, deal: Deal) -> Sequence[Placing]:
        """Returns the seating of each match that `player` plays on deal `number`."""
        raise NotImplementedError

    @property
    def each(self) -> int:
        """The number of matches for each player, rounded up to finish its last deal."""
        return math.ceil(self.experiment.target(self.game.name) / self.block_size) * self.block_size

    @property
    def target(self) -> int:
        return self.matches + sum(max(0, self.each - self.played[p]) for p in self.players)

    def size(self) -> int:
        return self.target

    def target_with(self, newcomers: int) -> None:
        """Returns None, because the total number of matches already grows with each new player."""

    def sketch(self) -> list[Finish]:
        return []

    def scheduled(self, block: Block) -> None:
        super().scheduled(block)
        self.deals[block.subject] += 1
        self.played[block.subject] += block.size

    def _next(self) -> list[ScheduledBlock]:
        player = min(self.players, key=lambda name: self.played[name])
        deal = self.seating.deal(self.deals[player])
        placings = self.placings(player, self.deals[player], deal)
        rated = self.rated and len(placings) == self.block_size
        return [
            self.seating.block(
                self.blocks, self.matches, deal, placings, rated=rated, subject=player
            )
        ]
