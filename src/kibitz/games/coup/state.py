"""The state of a game of Coup, as far as the events applied so far reveal it."""

from kibitz.core import Event
from kibitz.games.coup import events as ev
from kibitz.games.coup.cards import ACTIONS, CoupOptions


class CoupState:
    def __init__(self, options: CoupOptions) -> None:
        self.seats = options.seats
        self.coins = [2] * self.seats
        if self.seats == 2:
            self.coins[0] = 1
        self.hands: list[list[str]] = [[] for _ in range(self.seats)]
        """Each seat's face-down cards. In a seat's view, only its own hand is filled in."""
        self.deck: list[str] = []
        self.lost: list[list[str]] = [[] for _ in range(self.seats)]
        self.out: list[int] = []
        """The seats that are out of the game, in the order in which they went out."""
        self.turn = 0
        self.declared: ev.Declared | None = None
        self.block: ev.Blocked | None = None

    @property
    def living(self) -> list[int]:
        return [seat for seat in range(self.seats) if seat not in self.out]

    def influence(self, seat: int) -> int:
        return 2 - len(self.lost[seat])

    def after(self, seat: int) -> list[int]:
        """The other living seats, clockwise from `seat`."""
        around = ((seat + gap) % self.seats for gap in range(1, self.seats))
        return [other for other in around if other not in self.out]

    def apply(self, event: Event) -> None:
        match event:
            case ev.Shuffled(deck):
                self.deck = list(deck)
            case ev.Drew(seat, cards):
                self.hands[seat] += cards
                del self.deck[: len(cards)]
            case ev.Returned(seat, cards):
                self._release(seat, *cards)
            case ev.Showed(seat, card):
                self._release(seat, card)
            case ev.Lost(seat, card):
                self._release(seat, card)
                self.lost[seat].append(card)
            case ev.Eliminated(seat):
                self.out.append(seat)
            case ev.TurnBegan(_, number):
                self.turn, self.declared, self.block = number, None, None
                self._bank_the_fallen()
            case ev.Ended():
                self._bank_the_fallen()
            case ev.Declared(seat, action):
                self.declared = event
                self.coins[seat] -= ACTIONS[action].cost
            case ev.Blocked():
                self.block = event
            case ev.Gained(seat, count, victim):
                self.coins[seat] += count
                if victim is not None:
                    self.coins[victim] -= count
            case ev.Refunded(seat, count):
                self.coins[seat] += count

    def _release(self, seat: int, *cards: str) -> None:
        for card in cards:
            if self.hands[seat]:
                self.hands[seat].remove(card)

    def _bank_the_fallen(self) -> None:
        # An eliminated seat's coins go back to the bank only when the turn is over, because a thief
        # still steals from a target who was eliminated during the turn.
        for seat in self.out:
            self.coins[seat] = 0
