"""A schedule that pits each player against the built-in engines nearest to its strength.

The ladder is a game's series of engines, whose ratings are fixed.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from kibitz.core import BadInput
from kibitz.core.state import ALL
from kibitz.journal.records import ScheduledBlock
from kibitz.players.settings import PlayerSettings, built_in
from kibitz.ratings.fit import ELO, Fit
from kibitz.ratings.likelihood import Finish
from kibitz.scheduling.base import Schedule

_FIRST_LEVELS = ("engine/2", "engine/5")


class Ladder(Schedule):
    """Schedules matches against engines in stages that double in size.

    The schedule waits for all of a stage's results before it picks the next engines, so its choice
    never depends on which match happened to finish first.
    """

    learns = True
    brings_opponent = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.ladder = {f"engine/{level}": elo for level, elo in self.game.ladder.items()}
        if not self.ladder or any(p.is_engine for p in self.experiment.players.values()):
            raise BadInput(
                "The ladder schedule needs a board game, and chooses the engines itself. "
                "Name no engine as a player."
            )

    @property
    def _blocks_each(self) -> int:
        return math.ceil(self.experiment.target(self.game.name) / 2 / len(self.players))

    @property
    def target(self) -> int:
        return 2 * len(self.players) * self._blocks_each

    def stages(self, matches: float) -> float:
        return max(1, math.ceil(math.log2(max(1, matches / 2 / len(self.players)))))

    def sketch(self) -> list[Finish]:
        return [r for p in self.players for r in self.seating.sketch([p, _FIRST_LEVELS[0]])]

    def ladder_ratings(self) -> dict[str, float]:
        """Returns the engines' ratings, as measured under the game's default options.

        Under other options they are not exact, but are good enough for choosing opponents.
        """
        return self.ladder

    def extra_players(self) -> dict[str, PlayerSettings]:
        return built_in(*self.ladder)

    def _next(self) -> list[ScheduledBlock]:
        if self.open:
            return []
        lineups = []
        for player in self.players:
            played = self.appearances[player] // 2
            if (count := min(max(2, played), self._blocks_each - played)) > 0:
                lineups += [((player, level), False) for level in self._levels(player, count)]
        return self.rotating(lineups)

    def _levels(self, player: str, count: int) -> list[str]:
        """Picks `count` engines for `player`, spread over the range in which its rating may lie.

        An even match tells most about a rating.
        """
        own = [
            match
            for match in self.results.matches
            if any(s.player == player for s in match[1].seats)
        ]
        if not own:
            return list(_FIRST_LEVELS[:count])
        fit = Fit(own, self.ladder)
        skill = fit.skill(player, ALL)
        spread = math.sqrt(skill @ np.linalg.solve(fit.precision, skill))
        belief = NormalDist(fit.origin + ELO * float(skill @ fit.theta), ELO * spread)
        guesses = [belief.inv_cdf((at + 0.5) / count) for at in range(count)]
        return [min(self.ladder, key=lambda name: abs(self.ladder[name] - at)) for at in guesses]
