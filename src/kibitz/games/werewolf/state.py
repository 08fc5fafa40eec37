"""The state of a game of Werewolf, built from the events that one viewer was told."""

from kibitz.core import Event
from kibitz.games.werewolf import events as ev
from kibitz.games.werewolf.roles import WOLF, WerewolfOptions
from kibitz.kit.town.events import NightFell
from kibitz.kit.town.state import TownState


class WerewolfState(TownState):
    def __init__(self, options: WerewolfOptions) -> None:
        super().__init__(options.seats, options.wolves)
        self.has_seer = options.seer
        self.proposals: list[int] = []
        """The victims that the Wolves proposed in the latest night, in the order they were named.
        """
        self.checks: dict[int, bool] = {}
        """Maps each player whom the Seer has checked to whether that player is a Wolf."""

    def living_as(self, role: str) -> list[int]:
        return [seat for seat in self.living if self.roles.get(seat) == role]

    def known(self) -> dict[int, bool]:
        """Maps seats to whether they are Wolves, where an announced role or a Seer's check shows
        it.
        """
        shown = {seat: role == WOLF for seat, role in self.roles.items() if seat not in self.living}
        return shown | self.checks

    def apply(self, event: Event) -> None:
        super().apply(event)
        match event:
            case NightFell():
                self.proposals = []
            case ev.Proposed(_, target):
                self.proposals.append(target)
            case ev.Checked(_, target, wolf):
                self.checks[target] = wolf
