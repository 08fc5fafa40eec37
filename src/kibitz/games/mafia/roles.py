"""Mafia's roles, sides and options."""

from typing import Self

from pydantic import Field, model_validator

from kibitz.core import MAX_SEATS, Options
from kibitz.kit.rulebooks import rulebook_of
from kibitz.kit.town.rules import Side
from kibitz.kit.town.state import TownState

MAFIOSO, TOWNSPERSON = "Mafioso", "Townsperson"
TOWN = Side("town", "no Mafioso is left")
MAFIA = Side("mafia", "the mafia are as many as the town")


class MafiaOptions(Options):
    seats: int = Field(8, ge=3, le=MAX_SEATS, description="Players at the table, 3 to 16.")
    mafia: int = Field(2, ge=1, description="How many of them are mafia: fewer than half.")

    @property
    def cards(self) -> list[str]:
        return [MAFIOSO] * self.mafia + [TOWNSPERSON] * (self.seats - self.mafia)

    @model_validator(mode="after")
    def _town_outnumbers_the_mafia(self) -> Self:
        if self.seats <= 2 * self.mafia:
            raise ValueError(
                f"{self.mafia} mafia in {self.seats} seats have won before the first day; "
                f"set mafia to at most {(self.seats - 1) // 2}, or add seats"
            )
        return self


def new_state(options: MafiaOptions) -> TownState:
    return TownState(options.seats, options.mafia)


def rulebook(options: MafiaOptions) -> str:
    return rulebook_of(
        "kibitz.games.mafia",
        seats=options.seats,
        mafia=options.mafia,
        town=options.seats - options.mafia,
    )
