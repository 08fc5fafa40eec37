"""Decisions in which a seat chooses a player, either alone or as part of a vote."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.core import EVERYONE, Audience, Decision, Event, Table, name, seat_of

_VOTING = (
    *("vote", "voting", "am", "m", "going", "out", "player"),
    *("eliminate", "kill", "execute", "remove"),
)


@dataclass(frozen=True)
class Voted(Event):
    ballots: tuple[tuple[int, int], ...]
    """Each ballot is a pair of the voter's seat and the seat that it voted for."""
    private: bool = False

    def text(self) -> str:
        cast = "; ".join(f"{name(voter)} for {name(choice)}" for voter, choice in self.ballots)
        return f"The {'private ' if self.private else ''}votes: {cast}."


def naming(
    seat: int, kind: str, prompt: str, candidates: Iterable[int], verbs: tuple[str, ...] = _VOTING
) -> Decision:
    """Returns a decision in which `seat` secretly chooses one of the `candidates` by name.

    `verbs` are extra words that an answer may contain besides the name, as in "vote for Bo".
    """
    return Decision(seat, kind, prompt, tuple(map(name, candidates)), secret=True, fillers=verbs)


async def vote(
    table: Table[Any, Any],
    candidates: Mapping[int, Iterable[int]],
    prompt: str,
    *,
    to: Audience,
    kind: str = "vote",
) -> dict[int, int]:
    """Holds a vote, and returns the seat that each voter chose.

    `candidates` maps each voter to the seats that it may choose. Nobody sees a ballot until all are
    cast, and then the audience `to` sees them all.
    """
    answers = await table.ask_all(
        naming(voter, kind, prompt, choices) for voter, choices in candidates.items()
    )
    ballots = {voter: seat_of(answer) for voter, answer in answers.items()}
    table.tell(Voted(tuple(ballots.items()), private=to is not EVERYONE), to=to)
    return ballots


def leaders(ballots: Mapping[int, int]) -> tuple[list[int], int]:
    """Returns the seat or seats with the most votes, in seat order, and that number of votes."""
    counts = Counter(ballots.values())
    most = max(counts.values())
    return sorted(seat for seat, count in counts.items() if count == most), most
