"""What happens in a town, and how it is told."""

from dataclasses import dataclass

from kibitz.core import Event, name, names


@dataclass(frozen=True)
class Dealt(Event):
    seat: int
    role: str
    pack: tuple[int, ...] = ()
    """The whole pack for one of its members, and empty for anybody else."""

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
    # Nothing closes a round between the talk and the vote, so a voter has the speeches themselves.
    closes_round = True
    seat: int
    role: str | None
    """None where roles stay hidden."""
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
