"""The events of a night in Werewolf.

None of these events ends a round. Only the execution does, so a player that keeps notes rewrites
them once a day.
"""

from dataclasses import dataclass

from kibitz.core import Event, name


@dataclass(frozen=True)
class Proposed(Event):
    seat: int
    target: int

    def text(self) -> str:
        return f"Among the Wolves, {name(self.seat)} names {name(self.target)} as the victim."


@dataclass(frozen=True)
class Attacked(Event):
    target: int

    def text(self) -> str:
        return f"The Wolves attack {name(self.target)}."


@dataclass(frozen=True)
class Checked(Event):
    seat: int
    target: int
    wolf: bool

    def text(self) -> str:
        return f"Your check shows that {name(self.target)} is {'' if self.wolf else 'not '}a Wolf."


@dataclass(frozen=True)
class Protected(Event):
    seat: int
    target: int

    def text(self) -> str:
        return f"You protect {'yourself' if self.target == self.seat else name(self.target)}."


@dataclass(frozen=True)
class Saved(Event):
    def text(self) -> str:
        return "Dawn comes. The Doctor saved the Wolves' victim, so nobody was killed."
