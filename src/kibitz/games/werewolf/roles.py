"""Werewolf's roles, sides and options."""

from typing import Self

from pydantic import Field, model_validator

from kibitz.core import MAX_SEATS, Options
from kibitz.kit.town.rules import Side

ROLES = WOLF, SEER, DOCTOR, VILLAGER = "Wolf", "Seer", "Doctor", "Villager"
VILLAGE = Side("village", "no Wolf is left")
WOLVES = Side("wolf", "the Wolves are as many as the village")


class WerewolfOptions(Options):
    seats: int = Field(9, ge=4, le=MAX_SEATS, description="Players at the table, 4 to 16.")
    wolves: int = Field(
        2, ge=1, description="How many are Wolves. The rest must outnumber them by two or more."
    )
    seer: bool = Field(True, description="Whether one player is the Seer.")
    doctor: bool = Field(True, description="Whether one player is the Doctor.")

    @property
    def cards(self) -> list[str]:
        special = [WOLF] * self.wolves + [SEER] * self.seer + [DOCTOR] * self.doctor
        return special + [VILLAGER] * (self.seats - len(special))

    @model_validator(mode="after")
    def _village_outlives_the_first_night(self) -> Self:
        if self.seats < 2 * self.wolves + 2:
            raise ValueError(
                f"{self.wolves} wolves in {self.seats} seats can win before the first day; "
                f"set wolves to at most {self.seats // 2 - 1}, or add seats"
            )
        return self
