"""The state of a game of Mafia or Werewolf, built from the events that one viewer was told."""

from collections import Counter
from dataclasses import dataclass, field

from kibitz.core import Event
from kibitz.kit.ballots import Voted
from kibitz.kit.talk import Said
from kibitz.kit.town import events as ev
from kibitz.kit.town.hearsay import accused


@dataclass
class Day:
    living: tuple[int, ...]
    speeches: dict[int, str] = field(default_factory=dict)
    """Each seat's words on this day, including remarks out of turn, in the order of speaking."""
    ballots: dict[int, int] = field(default_factory=dict)
    executed: int | None = None

    def accusations(self) -> dict[int, int]:
        """Maps each speaker who accused somebody to the seat that the speaker accused."""
        named = {seat: accused(words, seat, self.living) for seat, words in self.speeches.items()}
        return {seat: target for seat, target in named.items() if target is not None}

    def crowd(self) -> int | None:
        """Returns the player accused by the most speakers, or in a tie the one accused first."""
        counts = Counter(self.accusations().values())
        return max(counts, key=counts.__getitem__, default=None)


class TownState:
    def __init__(self, seats: int, pack_size: int) -> None:
        self.seats = seats
        self.pack_size = pack_size
        self.roles: dict[int, str] = {}
        """The known role of each seat. A player knows only its own role and the announced ones."""
        self.pack: tuple[int, ...] = ()
        """The seats of the mafia or Wolves, living or dead. It is empty in other players' views."""
        self.living = list(range(seats))
        self.killed: list[int] = []
        self.days: list[Day] = []
        self.nights = 0
        self.whispers: list[Said] = []
        """The private speeches of the mafia or Wolves in the latest night."""
        self.winners: tuple[int, ...] = ()

    def others(self, seat: int) -> list[int]:
        return [other for other in self.living if other != seat]

    def living_pack(self) -> list[int]:
        return [seat for seat in self.living if seat in self.pack]

    def prey(self) -> list[int]:
        """Returns the living seats that are not known to be mafia or Wolves."""
        return [seat for seat in self.living if seat not in self.pack]

    def apply(self, event: Event) -> None:
        # Most events are speeches, so they are handled first, by a test that is quicker than
        # `match`.
        if isinstance(event, Said):
            if event.private:
                self.whispers.append(event)
            elif self.days:
                speeches, seat, words = self.days[-1].speeches, event.seat, event.words
                speeches[seat] = f"{speeches[seat]}\n{words}" if seat in speeches else words
            return
        match event:
            case ev.Dealt(seat, role, pack):
                self.roles[seat] = role
                self.pack = pack or self.pack
            case ev.DayBegan():
                self.days.append(Day(tuple(self.living)))
            case Voted(ballots, private=False):
                self.days[-1].ballots = dict(ballots)
            case ev.Executed(seat, role):
                self.living.remove(seat)
                self.days[-1].executed = seat
                if role:
                    self.roles[seat] = role
            case ev.NightFell(number):
                self.nights, self.whispers = number, []
            case ev.Killed(seat):
                self.living.remove(seat)
                self.killed.append(seat)
            case ev.Won(seats, _, roles):
                self.winners, self.roles = seats, dict(enumerate(roles))
