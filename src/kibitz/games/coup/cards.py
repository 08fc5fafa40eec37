"""Coup's characters, actions and options."""

from dataclasses import dataclass

from pydantic import Field

from kibitz.core import Options

CHARACTERS = ("Duke", "Assassin", "Captain", "Ambassador", "Contessa")
COPIES = 3
MUST_COUP = 10


@dataclass(frozen=True)
class Action:
    cost: int = 0
    gain: int = 0
    claim: str | None = None
    targeted: bool = False
    blocked_by: tuple[str, ...] = ()


ACTIONS = {
    "income": Action(gain=1),
    "foreign aid": Action(gain=2, blocked_by=("Duke",)),
    "tax": Action(gain=3, claim="Duke"),
    "exchange": Action(claim="Ambassador"),
    "steal": Action(claim="Captain", targeted=True, blocked_by=("Captain", "Ambassador")),
    "assassinate": Action(cost=3, claim="Assassin", targeted=True, blocked_by=("Contessa",)),
    "coup": Action(cost=7, targeted=True),
}


class CoupOptions(Options):
    seats: int = Field(3, ge=2, le=6, description="Players at the table, 2 to 6.")
    talk: bool = Field(False, description="Whether each player speaks before each of their turns.")
    max_turns: int = Field(
        100, ge=1, le=1000, description="After this many turns the survivors tie."
    )
    auto_reveal: bool = Field(
        False, description="Whether a challenged player who holds the card shows it unasked."
    )
    block_after_challenge: bool = Field(
        True, description="Whether a target who lost a challenge to the action may still block it."
    )
