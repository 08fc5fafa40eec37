"""Everyone plays as often as everyone else, and meets every opponent about as often."""

from kibitz.journal.records import ScheduledBlock
from kibitz.scheduling.base import Schedule


class Balanced(Schedule):
    def _next(self) -> list[ScheduledBlock]:
        waiting, lineup = self.chance("lineup").shuffled(self.players), list[str]()
        width = self.seating.width

        def wear(player: str) -> tuple[int, int]:
            met = sum(self.meetings[player, other] for other in lineup)
            played = self.appearances[player] // width
            return met + played, played

        for _ in range(width):
            lineup.append(min(waiting, key=wear))
            waiting.remove(lineup[-1])
        apart = self.needs_self_play and self.blocks % 2 == 1
        if self.game.cooperative and width > 1:  # Cross-play needs each player's own copies too.
            apart = self.blocks % len(self.players) == 0
        return self.rotating([(self.chance("order").shuffled(lineup), apart)])
