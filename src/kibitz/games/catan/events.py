"""Defines the events of Catan.

Most moves have no class of their own, and are represented by the event that announces them.
"""

from dataclasses import dataclass

from kibitz.core import Event, listing, name
from kibitz.games.catan.board import RIM, Edge, Hex, Port
from kibitz.games.catan.cards import Cards, some, spelled


def edge_name(edge: Edge) -> str:
    return f"{edge[0]}-{edge[1]}"


@dataclass(frozen=True)
class BoardLaid(Event):
    hexes: tuple[Hex, ...]
    ports: tuple[Port, ...]

    def text(self) -> str:
        hexes = (f"{h.letter} {h} ({' '.join(map(str, RIM[h.letter]))})" for h in self.hexes)
        ports = (f"{port} at {edge_name(port.edge)}" for port in self.ports)
        return f"The hexes, with their corners: {', '.join(hexes)}. The ports: {', '.join(ports)}."


@dataclass(frozen=True)
class Shuffled(Event):
    deck: tuple[str, ...]

    def text(self) -> str:
        return f"The development cards, from the top: {', '.join(self.deck)}."


@dataclass(frozen=True)
class Collected(Event):
    seat: int
    cards: Cards

    def text(self) -> str:
        return f"{name(self.seat)} collects {spelled(self.cards)}."


@dataclass(frozen=True)
class TurnBegan(Event):
    seat: int
    number: int

    def text(self) -> str:
        return f"Turn {self.number}: {name(self.seat)}."


@dataclass(frozen=True)
class RoundEnded(Event):
    closes_round = True

    def text(self) -> str:
        return "The round ends."


@dataclass(frozen=True)
class Rolled(Event):
    seat: int
    dice: tuple[int, int]
    payouts: tuple[Collected, ...] = ()
    short: tuple[str, ...] = ()
    """The resources for which the bank had too few cards to pay everyone."""

    def text(self) -> str:
        parts = [f"{name(self.seat)} rolls {sum(self.dice)}.", *(p.text() for p in self.payouts)]
        if self.short:
            parts.append(f"The bank is short of {listing(self.short)}.")
        return " ".join(parts)


@dataclass(frozen=True)
class Discarded(Event):
    seat: int
    cards: Cards

    def text(self) -> str:
        return f"{name(self.seat)} discards {spelled(self.cards)}."


@dataclass(frozen=True)
class RobberMoved(Event):
    seat: int
    hex: str
    victim: int | None
    knight: bool = False

    def text(self) -> str:
        deeds = ["plays a Knight"] if self.knight else []
        deeds.append(f"moves the robber to {self.hex}")
        if self.victim is not None:
            deeds.append(f"steals a card from {name(self.victim)}")
        return f"{name(self.seat)} {listing(deeds)}."


@dataclass(frozen=True)
class Stolen(Event):
    thief: int
    victim: int
    resource: str

    def text(self) -> str:
        return f"The stolen card is {self.resource}."


@dataclass(frozen=True)
class RoadBuilt(Event):
    seat: int
    edge: Edge

    def text(self) -> str:
        return f"{name(self.seat)} builds a road on {edge_name(self.edge)}."


@dataclass(frozen=True)
class Settled(Event):
    seat: int
    corner: int

    def text(self) -> str:
        return f"{name(self.seat)} builds a settlement at {self.corner}."


@dataclass(frozen=True)
class CityBuilt(Event):
    seat: int
    corner: int

    def text(self) -> str:
        return f"{name(self.seat)} builds a city at {self.corner}."


@dataclass(frozen=True)
class Bought(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} buys a development card."


@dataclass(frozen=True)
class Drew(Event):
    seat: int
    card: str

    def text(self) -> str:
        return f"The card is a {self.card}."


@dataclass(frozen=True)
class RoadBuildingPlayed(Event):
    seat: int
    edges: tuple[Edge, ...]

    def text(self) -> str:
        roads = listing(map(edge_name, self.edges))
        return f"{name(self.seat)} plays Road Building, and builds on {roads}."


@dataclass(frozen=True)
class PlentyPlayed(Event):
    seat: int
    cards: Cards

    def text(self) -> str:
        return f"{name(self.seat)} plays Year of Plenty, and takes {spelled(self.cards)}."


@dataclass(frozen=True)
class MonopolyPlayed(Event):
    seat: int
    resource: str

    def text(self) -> str:
        return f"{name(self.seat)} plays Monopoly on {self.resource}."


@dataclass(frozen=True)
class Surrendered(Event):
    taker: int
    resource: str
    counts: tuple[int, ...]
    """How many cards each seat handed over, indexed by seat."""

    def text(self) -> str:
        takings = [f"{count} from {name(seat)}" for seat, count in enumerate(self.counts) if count]
        return f"{name(self.taker)} takes {listing(takings) or 'nothing'}."


@dataclass(frozen=True)
class BankTraded(Event):
    seat: int
    give: Cards
    get: Cards

    def text(self) -> str:
        return f"{name(self.seat)} gives the bank {spelled(self.give)} for {spelled(self.get)}."


@dataclass(frozen=True)
class Offered(Event):
    seat: int
    to: int | None
    """The seat that the offer is made to, or None if it is made to everyone."""
    give: Cards
    get: Cards

    def text(self) -> str:
        whom = "anyone" if self.to is None else name(self.to)
        return f"{name(self.seat)} offers to give {whom} {terms(self.give, self.get)}."


@dataclass(frozen=True)
class Accepted(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} accepts."


@dataclass(frozen=True)
class Declined(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} declines."


@dataclass(frozen=True)
class Countered(Event):
    seat: int
    give: Cards
    get: Cards

    def text(self) -> str:
        return f"{name(self.seat)} counters, offering to give {terms(self.give, self.get)}."


@dataclass(frozen=True)
class Traded(Event):
    seat: int
    partner: int
    give: Cards
    get: Cards

    def text(self) -> str:
        return f"{name(self.seat)} gives {name(self.partner)} {terms(self.give, self.get)}."


@dataclass(frozen=True)
class Withdrew(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} trades with nobody."


@dataclass(frozen=True)
class Awarded(Event):
    award: str
    seat: int | None

    def text(self) -> str:
        return f"{'Nobody' if self.seat is None else name(self.seat)} now holds {self.award}."


@dataclass(frozen=True)
class Standing:
    points: int
    victory_cards: int
    produced: int
    """How many cards the dice gave the seat, whether or not the bank could pay them."""
    expected: float


@dataclass(frozen=True)
class Ended(Event):
    winner: int | None
    standings: tuple[Standing, ...]

    def text(self) -> str:
        parts = ["The turns are used up." if self.winner is None else f"{name(self.winner)} wins."]
        for seat, each in enumerate(self.standings):
            cards = f", {each.victory_cards} of them from cards" if each.victory_cards else ""
            parts.append(
                f"{name(seat)} has {some(each.points, 'point')}{cards}; the dice gave "
                f"{some(each.produced, 'card')}, against {each.expected:.1f} expected."
            )
        return " ".join(parts)


def terms(give: Cards, get: Cards) -> str:
    return f"{spelled(give)} for {spelled(get)}"
