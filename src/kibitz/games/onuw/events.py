"""The events of One Night Ultimate Werewolf, and the text that players are shown for each.

A "place" is the position of a card: a seat's number, or -1, -2 or -3 for the three centre cards.
"""

from dataclasses import dataclass

from kibitz.core import Event, listing, name, names

CENTRE_PLACES = (-1, -2, -3)


def _card(place: int, viewer: int) -> str:
    if place == viewer:
        return "your own card"
    return f"centre card {-place}" if place < 0 else f"{name(place)}'s card"


@dataclass(frozen=True)
class Laid(Event):
    centre: tuple[str, ...]

    def text(self) -> str:
        return f"The centre cards are {listing(self.centre)}."


@dataclass(frozen=True)
class Dealt(Event):
    seat: int
    role: str

    def text(self) -> str:
        return f"You are dealt the {self.role}."


@dataclass(frozen=True)
class NightFell(Event):
    def text(self) -> str:
        return "Night falls."


@dataclass(frozen=True)
class Copied(Event):
    seat: int
    target: int
    role: str

    def text(self) -> str:
        return f"You look at {name(self.target)}'s card and become what it shows: {self.role}."


@dataclass(frozen=True)
class Met(Event):
    """The player in `seat` learns that the players in `others` woke as `role`."""

    seat: int
    role: str
    others: tuple[int, ...]

    def text(self) -> str:
        who = names(self.others) or "no other player"
        return f"You see that {who} woke as a {self.role}."


@dataclass(frozen=True)
class Saw(Event):
    seat: int
    place: int
    role: str

    def text(self) -> str:
        return f"You look at {_card(self.place, self.seat)}: it is the {self.role}."


@dataclass(frozen=True)
class Swapped(Event):
    seat: int
    first: int
    second: int

    def text(self) -> str:
        return f"You swap {_card(self.first, self.seat)} with {_card(self.second, self.seat)}."


@dataclass(frozen=True)
class Slept(Event):
    seat: int

    def text(self) -> str:
        return "You do not use your power."


@dataclass(frozen=True)
class DayBroke(Event):
    def text(self) -> str:
        return "Day breaks. Cards may have moved in the night."


@dataclass(frozen=True)
class RoundEnded(Event):
    closes_round = True
    number: int
    rounds: int

    def text(self) -> str:
        return f"Round {self.number} of {self.rounds} is over."


@dataclass(frozen=True)
class Died(Event):
    seats: tuple[int, ...]

    def text(self) -> str:
        if not self.seats:
            return "Nobody has more than one vote, so nobody dies."
        return f"{names(self.seats)} {'dies' if len(self.seats) == 1 else 'die'}."


@dataclass(frozen=True)
class Shot(Event):
    hunter: int
    victim: int

    def text(self) -> str:
        return f"{name(self.hunter)} is a Hunter, so {name(self.victim)} dies too."


@dataclass(frozen=True)
class Revealed(Event):
    cards: tuple[str, ...]
    centre: tuple[str, ...]
    copied: str | None

    def text(self) -> str:
        held = "; ".join(f"{name(seat)} {card}" for seat, card in enumerate(self.cards))
        copied = f" The Doppelganger copied the {self.copied}." if self.copied else ""
        return f"The cards are turned up: {held}. Centre: {listing(self.centre)}.{copied}"


@dataclass(frozen=True)
class Won(Event):
    seats: tuple[int, ...]
    reason: str

    def text(self) -> str:
        return f"Result: {self.reason}. Winners: {names(self.seats) or 'none'}."
