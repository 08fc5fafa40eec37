"""Everyone plays as often as everyone else, and meets every opponent about as often."""

from kibitz.journal.records import ScheduledBlock
from kibitz.scheduling.base import Schedule


class Balanced(Schedule):
    def _next(self) -> list[ScheduledBlock]:
        waiting, lineup = self.chance("lineup").shuffled(self.players), list[str]()
        width = self.seating.width

        def how_used(player: str) -> tuple[int, int]:
            """Lowest for the player that has played least, and met this line-up least."""
            met = sum(self.meetings[player, other] for other in lineup)
            played = self.appearances[player] // width
            return met + played, played

        for _ in range(width):
            lineup.append(min(waiting, key=how_used))
            waiting.remove(lineup[-1])
        apart = self.needs_self_play and self.blocks % 2 == 1
        # Teams of two players are compared with each player's own copies, so play some of those
        # too.
        if self.game.cooperative and width > 1:
            apart = self.blocks % len(self.players) == 0
        return self.rotating([(self.chance("order").shuffled(lineup), apart)])
