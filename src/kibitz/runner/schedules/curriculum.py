"""BoardGameBench's course: each player meets a fixed-depth engine, with both colours."""

from collections.abc import Sequence
from typing import Any

from kibitz.analysis.curriculum import CURRICULUM
from kibitz.players.settings import PlayerSettings, built_in
from kibitz.runner.schedules.per_player import PerPlayer
from kibitz.runner.seating import Deal, Placing

CONTROL = "bot/random"


class Curriculum(PerPlayer):
    games = CURRICULUM
    rated = True
    block_size = 2

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.opponent = f"engine/depth-{CURRICULUM[self.game.name].depth}"
        if self.experiment.control:
            self.players = sorted({*self.players, CONTROL})

    @property
    def each(self) -> int:
        """An odd count is kept, as BoardGameBench's rounds are."""
        return self.experiment.target(self.game.name)

    def guests(self) -> dict[str, PlayerSettings]:
        return built_in(self.opponent, *[CONTROL] * self.experiment.control)

    def shares(self) -> dict[str, float]:
        return dict.fromkeys(self.players, 1 / len(self.players))

    def placings(self, player: str, number: int, deal: Deal) -> Sequence[Placing]:
        both = [
            Placing(players, tags={"study": "curriculum", "seat": seat})
            for seat, players in enumerate([(player, self.opponent), (self.opponent, player)])
        ]
        return both[: self.each - self.played[player]]
