"""A code that lets a team rank its hands exactly, using only token moves.

A hand's *place* is its index in the sorted list of all the strengths that are possible with the
board. Its *group* is its place divided by two, rounded down. Every seat but the last signals its
group, one digit in each round, by which token it holds just after its turn.

The last seat is the *anchor*. It holds no token while the others signal, so that the game cannot
end, and then takes its correct token. The other seats take theirs in one more round.
docs/games/gang.md explains why this never loses.
"""

from collections.abc import Sequence
from math import prod

from kibitz.games.gang.state import Tokens


class OffProtocol(Exception):
    """Raised when a player makes a move that the signalling code would not make with any hand."""


def rounds_needed(seats: int, places: int) -> int:
    """Returns how many rounds the code needs, when hands can have `places` different strengths."""
    return len(_bases(seats, places)) + 1


def next_token(seats: int, places: int, place: int, history: Sequence[Tokens]) -> int | None:
    """Returns the token that the seat to move should hold after its turn, or None for no token.

    `place` is the rank of its hand among the `places` possible strengths, and `history` gives every
    seat's token after each turn so far. Raises `OffProtocol` if a turn broke the code.
    """
    reading = _Reading(seats, places)
    for tokens in history:
        reading.follow(tokens)
    return reading.signal(place)


def _bases(seats: int, places: int) -> tuple[int, ...]:
    """Returns the base of each digit of the number that a seat signals, one digit for each round.

    With four or more seats, the last digit has a smaller base. `_Reading._digits` says why.
    """
    if seats == 4:
        return (5, 5, 3)
    bases: tuple[int, ...] = (seats + 1 if seats < 4 else 2,)
    while 2 * prod(bases) < places:
        bases = (seats + 1, *bases)
    return bases


class _Reading:
    """Decodes the players' signals from the public token moves, one turn at a time."""

    def __init__(self, seats: int, places: int) -> None:
        self.seats, self.places, self.anchor = seats, places, seats - 1
        self.bases = _bases(seats, places)
        self.last_digit = len(self.bases) - 1
        self.round = self.seat = 0
        self.tokens: Tokens = (None,) * seats
        self.groups = [0] * self.anchor
        """The number that each seat has signalled about its hand so far. Digits that have not been
        signalled yet count as zero.
        """
        self.claims: dict[int, int] = {}

    def signal(self, place: int) -> int | None:
        """Returns the token that the seat to move should hold, if its hand has the rank `place`."""
        if self.seat != self.anchor:
            if self.round > self.last_digit:
                return self._unclaimed()[-1 if place % 2 else 0]
            return self._digits()[place // 2 // self._unit() % self.bases[self.round]]
        if self.round < self.last_digit:
            return None
        token = self._anchor_token(place)
        # If the last seat's correct token is the only one in the pool, taking it would end the game
        # too soon. The seat passes instead, and the other seats take the pass to mean that the
        # token in the pool is the last seat's.
        return None if self.round == self.last_digit and self._pool() == [token] else token

    def follow(self, tokens: Tokens) -> None:
        """Decodes the next turn, given every seat's token after that turn.

        Raises `OffProtocol` if the move does not fit the code.
        """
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
            # Until the round in which the final digit of the code is signalled, the last seat must
            # hold no token. That seat's turn in any later round would end the game, so such a turn
            # is never decoded.
            _expect(self.round < self.last_digit and held is None)
            return
        meant = self._pool() if held is None else [held]
        possible = [0, *(self._anchor_token(2 * group + 1) for group in self.groups)]
        _expect(len(meant) == 1 and meant[0] in possible)
        self.claims[self.anchor] = meant[0]

    def _digits(self) -> Sequence[int | None]:
        """Returns a list whose item `n` is the token that the seat to move holds to signal digit
        `n`.

        None means holding no token. The last digit has fewer choices when there are four or more
        seats. It must not leave the last two signalling seats with tokens in the wrong order,
        because an earlier seat could then end the game before those two can correct them.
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
        """Returns the unclaimed tokens that could be correct for the seat to move, lowest first.

        Seats that signalled the same number share a range of tokens, so there may be several.
        """
        shared = (token for token in range(self.seats) if token != self.claims[self.anchor])
        return [
            token
            for token, group in zip(shared, sorted(self.groups), strict=True)
            if group == self.groups[self.seat] and token not in self.claims.values()
        ]


def _expect(condition: bool) -> None:
    if not condition:
        raise OffProtocol
