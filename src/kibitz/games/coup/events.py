"""The events of Coup, each with the sentence that announces it."""

from dataclasses import dataclass

from kibitz.core import Event, listing, name, names
from kibitz.games.coup.cards import ACTIONS


def coins(count: int) -> str:
    return f"{count} coin{'s' if count != 1 else ''}"


@dataclass(frozen=True)
class Shuffled(Event):
    deck: tuple[str, ...]

    def text(self) -> str:
        return f"The deck is shuffled. From the top: {', '.join(self.deck)}."


@dataclass(frozen=True)
class Drew(Event):
    seat: int
    cards: tuple[str, ...]

    def text(self) -> str:
        return f"You draw {listing(self.cards)}."


@dataclass(frozen=True)
class Returned(Event):
    seat: int
    cards: tuple[str, ...]

    def text(self) -> str:
        return f"You put back {listing(self.cards)}."


@dataclass(frozen=True)
class Exchanged(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} draws two cards and shuffles two back into the deck."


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
        return "The round is over."


@dataclass(frozen=True)
class Declared(Event):
    seat: int
    action: str
    target: int | None

    def text(self) -> str:
        action = ACTIONS[self.action]
        target = "" if self.target is None else f" against {name(self.target)}"
        claim = f", claiming {action.claim}" if action.claim else ""
        paid = f", and pays {coins(action.cost)}" if action.cost else ""
        return f"{name(self.seat)} declares {self.action}{target}{claim}{paid}."


@dataclass(frozen=True)
class Challenged(Event):
    seat: int
    claimant: int
    card: str

    def text(self) -> str:
        return f"{name(self.seat)} challenges {name(self.claimant)}'s claim to the {self.card}."


@dataclass(frozen=True)
class Unchallenged(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} does not challenge."


@dataclass(frozen=True)
class Showed(Event):
    seat: int
    card: str

    def text(self) -> str:
        return (
            f"{name(self.seat)} shows the {self.card}, shuffles it into the deck "
            "and draws a replacement."
        )


@dataclass(frozen=True)
class Conceded(Event):
    seat: int
    card: str

    def text(self) -> str:
        return f"{name(self.seat)} does not show the {self.card}, so the claim fails."


@dataclass(frozen=True)
class Blocked(Event):
    seat: int
    card: str

    def text(self) -> str:
        return f"{name(self.seat)} blocks, claiming {self.card}."


@dataclass(frozen=True)
class Unblocked(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} does not block."


@dataclass(frozen=True)
class BlockStood(Event):
    def text(self) -> str:
        return "The block stands, and the action has no effect."


@dataclass(frozen=True)
class Gained(Event):
    seat: int
    count: int
    victim: int | None = None

    def text(self) -> str:
        source = "the bank" if self.victim is None else name(self.victim)
        return f"{name(self.seat)} takes {coins(self.count)} from {source}."


@dataclass(frozen=True)
class Refunded(Event):
    seat: int
    count: int

    def text(self) -> str:
        return f"{name(self.seat)} gets the {coins(self.count)} back."


@dataclass(frozen=True)
class Lost(Event):
    seat: int
    card: str

    def text(self) -> str:
        return f"{name(self.seat)} loses a card and turns up the {self.card}."


@dataclass(frozen=True)
class Eliminated(Event):
    seat: int

    def text(self) -> str:
        return f"{name(self.seat)} is out."


@dataclass(frozen=True)
class Ended(Event):
    survivors: tuple[int, ...]

    def text(self) -> str:
        if len(self.survivors) == 1:
            return f"{names(self.survivors)} wins."
        return f"The turn limit is reached. {names(self.survivors)} tie."
