"""The events that Mafia and Werewolf share, and the text that players are shown for each."""

from dataclasses import dataclass

from kibitz.core import Event, name, names


@dataclass(frozen=True)
class Dealt(Event):
    seat: int
    role: str
    pack: tuple[int, ...] = ()
    """The seats of all the mafia or Wolves if this player is one of them, and otherwise empty."""

    def text(self) -> str:
        told = f"Your secret role is {self.role}."
        if not self.pack:
            return told
        partners = [seat for seat in self.pack if seat != self.seat]
        if not partners:
            return f"{told} You have no partner."
        verb = "partner is" if len(partners) == 1 else "partners are"
        return f"{told} Your {verb} {names(partners)}."


@dataclass(frozen=True)
class DayBegan(Event):
    number: int

    def text(self) -> str:
        return f"The talk of day {self.number} begins."


@dataclass(frozen=True)
class Executed(Event):
    # The round ends after the execution, and not between the discussion and the vote. A player's
    # history may be replaced by a summary when a round ends, and voters should still see the day's
    # speeches in full.
    closes_round = True
    seat: int
    role: str | None
    """The executed player's role, or None in a game that does not reveal roles."""
    tied: tuple[int, ...] = ()

    def text(self) -> str:
        lot = f"{names(self.tied)} are tied, so lots are drawn. " if self.tied else ""
        role = f" {name(self.seat)}'s role was {self.role}." if self.role else ""
        return f"{lot}{name(self.seat)} is executed.{role}"


@dataclass(frozen=True)
class NightFell(Event):
    number: int

    def text(self) -> str:
        return f"Night {self.number} falls."


@dataclass(frozen=True)
class Killed(Event):
    seat: int

    def text(self) -> str:
        return f"Dawn comes. {name(self.seat)} was killed in the night."


@dataclass(frozen=True)
class Won(Event):
    seats: tuple[int, ...]
    reason: str
    roles: tuple[str, ...]

    def text(self) -> str:
        roles = "; ".join(f"{name(seat)} {role}" for seat, role in enumerate(self.roles))
        return f"The game is over: {self.reason}. Winners: {names(self.seats)}. Roles: {roles}."
