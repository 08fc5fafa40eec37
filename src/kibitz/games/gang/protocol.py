"""A code by which the tokens alone rank every hand. docs/games/gang.md says why it never loses.

A hand's *place* is its position among the board's distinct strengths, and its *group* is half of
that. Each seat but the last spells its group, a digit a round, by what it holds just after its
turn. The last seat, the *anchor*, stays empty so that the game cannot end, and then claims its
token. In one more round the others claim theirs.
"""

from collections.abc import Sequence
from math import prod

from kibitz.games.gang.state import Tokens


class OffProtocol(Exception):
    """Somebody has done what no hand would do under the protocol."""


def rounds_needed(seats: int, places: int) -> int:
    """On a board with `places` distinct strengths."""
    return len(_bases(seats, places)) + 1


def next_token(seats: int, places: int, place: int, history: Sequence[Tokens]) -> int | None:
    """What the seat to move should hold after its turn, from its own place and public play."""
    reading = _Reading(seats, places)
    for tokens in history:
        reading.follow(tokens)
    return reading.signal(place)


def _bases(seats: int, places: int) -> tuple[int, ...]:
    """The base of each digit. From four seats up the last is smaller: see `_Reading._digits`."""
    if seats == 4:
        return (5, 5, 3)
    bases: tuple[int, ...] = (seats + 1 if seats < 4 else 2,)
    while 2 * prod(bases) < places:
        bases = (seats + 1, *bases)
    return bases


class _Reading:
    """What anybody can work out from the turns so far."""

    def __init__(self, seats: int, places: int) -> None:
        self.seats, self.places, self.anchor = seats, places, seats - 1
        self.bases = _bases(seats, places)
        self.last_digit = len(self.bases) - 1
        self.round = self.seat = 0
        self.tokens: Tokens = (None,) * seats
        self.groups = [0] * self.anchor
        """As far as they have been spelled, with zeros for the digits to come."""
        self.claims: dict[int, int] = {}

    def signal(self, place: int) -> int | None:
        if self.seat != self.anchor:
            if self.round > self.last_digit:
                return self._unclaimed()[-1 if place % 2 else 0]
            return self._digits()[place // 2 // self._unit() % self.bases[self.round]]
        if self.round < self.last_digit:
            return None
        token = self._anchor_token(place)
        # Where taking it would end the game too soon, a pass says "the one in the pool".
        return None if self.round == self.last_digit and self._pool() == [token] else token

    def follow(self, tokens: Tokens) -> None:
        """Take in the next turn, or raise `OffProtocol`."""
        held = tokens[self.seat]
        if self.seat == self.anchor:
            self._follow_anchor(held)
        elif self.round <= self.last_digit:
            digits = self._digits()
            _expect(held in digits)
            self.groups[self.seat] += digits.index(held) * self._unit()
            _expect(2 * self.groups[self.seat] < self.places)
        else:
            unclaimed = self._unclaimed()
            if held is None or held not in (unclaimed[0], unclaimed[-1]):
                raise OffProtocol
            self.claims[self.seat] = held
        self.tokens = tokens
        self.round, self.seat = divmod(self.round * self.seats + self.seat + 1, self.seats)

    def _follow_anchor(self, held: int | None) -> None:
        if self.round != self.last_digit:
            # Its turn in the closing round, if it gets one, ends the game.
            _expect(self.round < self.last_digit and held is None)
            return
        meant = self._pool() if held is None else [held]
        possible = [0, *(self._anchor_token(2 * group + 1) for group in self.groups)]
        _expect(len(meant) == 1 and meant[0] in possible)
        self.claims[self.anchor] = meant[0]

    def _digits(self) -> Sequence[int | None]:
        """What the seat to move holds to show 0, 1, 2 and so on.

        The last digit must not leave the last two spellers holding tokens in the wrong order, or
        an earlier seat's claim could end the game before they have moved.
        """
        if self.round < self.last_digit or self.seats < 4:
            return [*range(self.seats), None]
        if self.seats == 4 and self.seat < 2:
            return (0, 1, 2) if self.seat == 0 else (None, 1, 2)
        previous = self.tokens[self.seat - 1] if self.seat else None
        theirs = 1 if previous is None else previous
        if self.seats == 4:
            return (0, theirs, None) if self.groups[2] < self.groups[1] else (None, theirs, 3)
        return (None, theirs)

    def _unit(self) -> int:
        return prod(self.bases[self.round + 1 :])

    def _pool(self) -> list[int]:
        return [token for token in range(self.seats) if token not in self.tokens]

    def _anchor_token(self, place: int) -> int:
        return sum(2 * group < place for group in self.groups)

    def _unclaimed(self) -> list[int]:
        """The tokens that are left for the group of the seat to move, lowest first."""
        shared = (token for token in range(self.seats) if token != self.claims[self.anchor])
        return [
            token
            for token, group in zip(shared, sorted(self.groups), strict=True)
            if group == self.groups[self.seat] and token not in self.claims.values()
        ]


def _expect(condition: bool) -> None:
    if not condition:
        raise OffProtocol
