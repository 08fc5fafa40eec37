"""The state of One Night Ultimate Werewolf, built from the events that one viewer was told."""

from kibitz.core import Event
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.cards import OnuwOptions
from kibitz.kit.ballots import Voted
from kibitz.kit.talk import Said


class OnuwState:
    def __init__(self, options: OnuwOptions) -> None:
        self.seats = options.seats
        self.deck = options.cards
        self.dealt: dict[int, str] = {}
        """The card that each seat was dealt. A player's view holds only that player's own card."""
        self.cards: dict[int, str] = {}
        """The card now at each position. This is empty in a player's view until the game ends."""
        self.seen: list[dict[int, str]] = [{} for _ in range(self.seats)]
        """The card that each seat last saw at each position. The card may have moved since."""
        self.copied: str | None = None
        self.swaps: list[ev.Swapped] = []
        self.meetings: list[ev.Met] = []
        self.speeches: list[Said] = []
        self.votes: dict[int, int] = {}
        self.dead: list[int] = []

    def woke_as(self, seat: int) -> str:
        """Returns the role that `seat` acts as at night: its dealt card, or the role that it
        copied.
        """
        return self._counts_as(self.dealt[seat])

    def role(self, seat: int) -> str:
        """Returns the role of the card that `seat` holds now, after any swaps."""
        return self._counts_as(self.cards[seat])

    def _counts_as(self, card: str) -> str:
        return self.copied if card == "Doppelganger" and self.copied else card

    def apply(self, event: Event) -> None:
        match event:
            case ev.Dealt(seat, role):
                self.dealt[seat] = self.seen[seat][seat] = role
            case ev.Laid(centre):
                self.cards = self.dealt | dict(zip(ev.CENTRE_PLACES, centre, strict=True))
            case ev.Copied(seat, target, role):
                self.copied = self.seen[seat][target] = role
            case ev.Met():
                self.meetings.append(event)
            case ev.Saw(seat, place, role):
                self.seen[seat][place] = role
            case ev.Swapped(_, first, second):
                self.swaps.append(event)
                if self.cards:
                    self.cards[first], self.cards[second] = self.cards[second], self.cards[first]
            case Said():
                self.speeches.append(event)
            case Voted(ballots):
                self.votes = dict(ballots)
            case ev.Died(seats):
                self.dead += seats
            case ev.Shot(_, victim):
                self.dead.append(victim)
            case ev.Revealed(cards, centre, copied):
                self.cards = dict(enumerate(cards))
                self.cards |= dict(zip(ev.CENTRE_PLACES, centre, strict=True))
                self.copied = copied
