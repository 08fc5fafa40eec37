"""Schedules BoardGameBench's games: each player meets a fixed-depth engine with both colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.players.settings import PlayerSettings, built_in
from kibitz.scheduling.blocks import Deal, Placing
from kibitz.scheduling.per_player import PerPlayer
from kibitz.studies.base import tagged
from kibitz.studies.boardgamebench.scores import CURRICULUM

NAME = "curriculum"
CONTROL = "bot/random"


@dataclass(frozen=True)
class Round:
    seat: int
    """The seat of the player being measured. The engine has the other."""


class CurriculumSchedule(PerPlayer):
    games = CURRICULUM
    rated = True
    block_size = 2
    brings_opponent = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.opponent = f"engine/depth-{CURRICULUM[self.game.name].depth}"
        if self.experiment.control:
            self.players = sorted({*self.players, CONTROL})

    @property
    def each(self) -> int:
        """The number of matches for each player. As in BoardGameBench, an odd number stays odd."""
        return self.experiment.target(self.game.name)

    def extra_players(self) -> dict[str, PlayerSettings]:
        return built_in(self.opponent, *([CONTROL] if self.experiment.control else []))

    def placings(self, player: str, number: int, deal: Deal) -> Sequence[Placing]:
        both = [
            Placing(players, tags=tagged(NAME, Round(seat)))
            for seat, players in enumerate([(player, self.opponent), (self.opponent, player)])
        ]
        return both[: self.each - self.played[player]]
