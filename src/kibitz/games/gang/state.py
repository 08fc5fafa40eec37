"""The state of a game of The Gang, built from the events that one viewer was told."""

from collections import Counter

from kibitz.core import Event
from kibitz.games.gang import events as ev
from kibitz.games.gang.cards import Cards, GangOptions

Tokens = tuple[int | None, ...]
"""The token that each seat holds, in seat order, with None for a seat that holds no token."""


class GangState:
    def __init__(self, options: GangOptions) -> None:
        self.seats = options.seats
        self.last_round = options.rounds
        self.round = 0
        self.board: Cards = ()
        self.hands: list[Cards] = [()] * self.seats
        """Each seat's two hidden cards. Until the showdown, a player's view holds only its own."""
        self.tokens: Tokens = (None,) * self.seats
        self.history: list[Tokens] = []
        """The token that every seat held just after each turn, with one entry for each turn so far.
        """
        self.robbed: Counter[tuple[int, int]] = Counter()
        """Counts, for each (seat, token) pair, how often another player took that token from that
        seat.
        """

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
