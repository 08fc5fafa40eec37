"""A game of The Gang, as far as the events heard so far reveal it."""

from collections import Counter

from kibitz.core import Event
from kibitz.games.gang import events as ev
from kibitz.games.gang.cards import Cards, GangOptions

Tokens = tuple[int | None, ...]
"""What each seat holds."""


class GangState:
    def __init__(self, options: GangOptions) -> None:
        self.seats = options.seats
        self.last_round = options.rounds
        self.round = 0
        self.board: Cards = ()
        self.hands: list[Cards] = [()] * self.seats
        """The hidden cards that are known: in a seat's view, only its own."""
        self.tokens: Tokens = (None,) * self.seats
        self.history: list[Tokens] = []
        """The tokens just after each turn so far."""
        self.robbed: Counter[tuple[int, int]] = Counter()
        """How often a seat has had a token taken from it, by seat and token."""

    @property
    def pool(self) -> list[int]:
        return [token for token in range(self.seats) if token not in self.tokens]

    def holder(self, token: int) -> int | None:
        return self.tokens.index(token) if token in self.tokens else None

    def apply(self, event: Event) -> None:
        match event:
            case ev.Dealt(seat, cards) | ev.Showed(seat, cards):
                self.hands[seat] = cards
            case ev.BoardDealt(cards):
                self.board = cards
            case ev.RoundBegan(number):
                self.round = number
            case ev.Passed(seat):
                self._end_turn(seat, self.tokens[seat])
            case ev.Returned(seat):
                self._end_turn(seat, None)
            case ev.Took(seat, token, victim):
                if victim is not None:
                    self.robbed[victim, token] += 1
                self._end_turn(seat, token)

    def _end_turn(self, seat: int, token: int | None) -> None:
        tokens = [None if held == token else held for held in self.tokens]
        tokens[seat] = token
        self.tokens = tuple(tokens)
        self.history.append(self.tokens)
