"""The events of The Gang, and the text that players are shown for each."""

from dataclasses import dataclass

from kibitz.core import Event, name
from kibitz.games.gang.cards import spoken


@dataclass(frozen=True)
class Dealt(Event):
    seat: int
    cards: tuple[str, ...]

    def text(self) -> str:
        return f"Your hidden cards: {spoken(self.cards)}."


@dataclass(frozen=True)
class BoardDealt(Event):
    cards: tuple[str, ...]

    def text(self) -> str:
        return f"The board: {spoken(self.cards)}."


@dataclass(frozen=True)
class RoundBegan(Event):
    number: int

    def text(self) -> str:
        return f"Round {self.number}."


@dataclass(frozen=True)
class Passed(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} passes."


@dataclass(frozen=True)
class Took(Event):
    seat: int
    token: int
    victim: int | None
    """The seat from which the token was taken, or None if it came from the pool."""
    dropped: int | None
    """The token that the taker held before and now puts in the pool, or None if it held no token.
    """

    def text(self) -> str:
        source = "the pool" if self.victim is None else name(self.victim)
        old = "" if self.dropped is None else f" and puts token {self.dropped} in the pool"
        return f"{name(self.seat)} takes token {self.token} from {source}{old}."


@dataclass(frozen=True)
class Returned(Event):
    seat: int
    token: int

    def text(self) -> str:
        return f"{name(self.seat)} returns token {self.token} to the pool."


@dataclass(frozen=True)
class RoundEnded(Event):
    closes_round = True

    def text(self) -> str:
        return "The round is over."


@dataclass(frozen=True)
class Showed(Event):
    seat: int
    cards: tuple[str, ...]
    hand: str
    token: int | None
    correct: tuple[int, ...]
    """The tokens that would be correct for this seat. There are several if its hand ties another.
    """

    def text(self) -> str:
        held = "no token" if self.token is None else f"token {self.token}"
        return (
            f"{name(self.seat)} shows {spoken(self.cards)}, making {self.hand}, and holds {held}. "
            f"The correct token is {' or '.join(map(str, self.correct))}."
        )


@dataclass(frozen=True)
class Ended(Event):
    won: bool
    timed_out: bool
    chance_win: float
    """The exact chance that the team would win this deal with randomly assigned tokens, allowing
    for tied hands.
    """

    def text(self) -> str:
        if self.won:
            return "Everyone holds a correct token. The team wins."
        if self.timed_out:
            return "The last round ended with somebody holding no token. The team loses."
        return "Not everyone holds a correct token. The team loses."
