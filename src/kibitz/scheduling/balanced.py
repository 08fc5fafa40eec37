"""A schedule in which all players play equally often, and meet each opponent about equally."""

from kibitz.journal.records import ScheduledBlock
from kibitz.scheduling.base import Schedule


class Balanced(Schedule):
    def _next(self) -> list[ScheduledBlock]:
        waiting, lineup = self.chance("lineup").shuffled(self.players), list[str]()
        width = self.seating.width

        def how_used(player: str) -> tuple[int, int]:
            """Returns a sort key that prefers players with few matches and few meetings with the
            players already in the line-up.
            """
            met = sum(self.meetings[player, other] for other in lineup)
            played = self.appearances[player] // width
            return met + played, played

        for _ in range(width):
            lineup.append(min(waiting, key=how_used))
            waiting.remove(lineup[-1])
        apart = self.needs_self_play and self.blocks % 2 == 1
        # In a cooperative game, teams of different players are compared with teams in which one
        # player fills every seat, so some deals are played by teams of the second kind.
        if self.game.cooperative and width > 1:
            apart = self.blocks % len(self.players) == 0
        return self.rotating([(self.chance("order").shuffled(lineup), apart)])
