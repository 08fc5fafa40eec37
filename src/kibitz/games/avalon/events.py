"""The events of Avalon, and the text that players are shown for each.

Quests and proposals are numbered from 1.
"""

from dataclasses import dataclass

from kibitz.core import Event, name, names
from kibitz.games.avalon.roles import PROPOSALS, side_of, titled


def fail_cards(count: int) -> str:
    return "1 Fail" if count == 1 else f"{count or 'no'} Fails"


@dataclass(frozen=True)
class Dealt(Event):
    seat: int
    role: str

    def text(self) -> str:
        return f"You are {titled(self.role)}, on the {side_of(self.role)} side."


@dataclass(frozen=True)
class SawEvil(Event):
    seat: int
    others: tuple[int, ...]

    def text(self) -> str:
        if not self.others:
            return "You were shown no evil player."
        verb = "is" if len(self.others) == 1 else "are"
        return f"You were shown that {names(self.others)} {verb} evil."


@dataclass(frozen=True)
class SawMerlin(Event):
    seat: int
    others: tuple[int, ...]

    def text(self) -> str:
        if len(self.others) == 1:
            return f"You were shown that {names(self.others)} is Merlin."
        return f"You were shown that one of {names(self.others)} is Merlin, and the other Morgana."


@dataclass(frozen=True)
class Began(Event):
    leader: int
    lady: int | None

    def text(self) -> str:
        lady = "" if self.lady is None else f" {name(self.lady)} holds the Lady of the Lake."
        return f"{name(self.leader)} is the first leader.{lady}"


@dataclass(frozen=True)
class Proposed(Event):
    quest: int
    number: int
    leader: int
    team: tuple[int, ...]

    def text(self) -> str:
        return (
            f"Quest {self.quest}, proposal {self.number} of {PROPOSALS}: "
            f"{name(self.leader)} proposes {names(self.team)}."
        )


@dataclass(frozen=True)
class TeamVoted(Event):
    approve: tuple[int, ...]
    reject: tuple[int, ...]

    @property
    def approved(self) -> bool:
        return len(self.approve) > len(self.reject)

    def text(self) -> str:
        return (
            f"The team is {'approved' if self.approved else 'rejected'}. "
            f"Approve: {names(self.approve) or 'nobody'}. Reject: {names(self.reject) or 'nobody'}."
        )


@dataclass(frozen=True)
class Played(Event):
    seat: int
    fail: bool

    def text(self) -> str:
        return f"You play {'Fail' if self.fail else 'Success'}."


@dataclass(frozen=True)
class QuestEnded(Event):
    closes_round = True
    quest: int
    team: tuple[int, ...]
    fails: int
    succeeded: bool

    def text(self) -> str:
        return (
            f"Quest {self.quest} {'succeeded' if self.succeeded else 'failed'}, with "
            f"{fail_cards(self.fails)} among the cards of {names(self.team)}."
        )


@dataclass(frozen=True)
class Examined(Event):
    seat: int
    target: int

    def text(self) -> str:
        holder, target = name(self.seat), name(self.target)
        return f"{holder} examined {target}, who took the Lady of the Lake."


@dataclass(frozen=True)
class SawSide(Event):
    seat: int
    target: int
    side: str

    def text(self) -> str:
        return f"The Lady showed you that {name(self.target)} is {self.side}."


@dataclass(frozen=True)
class LastChance(Event):
    def text(self) -> str:
        return "Three quests have succeeded. Evil now has one try at naming Merlin."


@dataclass(frozen=True)
class Conferred(Event):
    seats: tuple[int, ...]

    def text(self) -> str:
        return f"Speaking openly for evil: {names(self.seats)}."


@dataclass(frozen=True)
class Named(Event):
    assassin: int
    target: int

    def text(self) -> str:
        return f"{name(self.assassin)} names {name(self.target)} as Merlin."


@dataclass(frozen=True)
class Revealed(Event):
    roles: tuple[str, ...]

    def text(self) -> str:
        held = "; ".join(f"{name(seat)} {role}" for seat, role in enumerate(self.roles))
        return f"The roles are shown: {held}."


@dataclass(frozen=True)
class Won(Event):
    side: str
    reason: str

    def text(self) -> str:
        return f"{self.side.capitalize()} wins: {self.reason}."
