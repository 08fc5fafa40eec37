"""The cards, decks and options of One Night Ultimate Werewolf."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from kibitz.core import Options
from kibitz.core.errors import unknown
from kibitz.core.settings import AnyCase, plain

VILLAGE, WOLF, TANNER = "village", "wolf", "tanner"
CENTRE = 3
BOX = {
    "Doppelganger": 1,
    "Werewolf": 2,
    "Minion": 1,
    "Mason": 2,
    "Seer": 1,
    "Robber": 1,
    "Troublemaker": 1,
    "Drunk": 1,
    "Insomniac": 1,
    "Hunter": 1,
    "Tanner": 1,
    "Villager": 3,
}
"""How many copies of each card the game has. Roles that wake at night are in waking order."""

_BASICS = ("Werewolf", "Werewolf", "Seer", "Robber", "Troublemaker", "Villager")
_ADDED = ("Villager", "Villager", "Insomniac", "Minion", "Drunk", "Hunter")


def team_of(role: str) -> str:
    return {"Werewolf": WOLF, "Minion": WOLF, "Tanner": TANNER}.get(role, VILLAGE)


class OnuwOptions(Options):
    seats: int = Field(5, ge=3, le=10, description="Players at the table, 3 to 10.")
    deck: tuple[str, ...] | None = Field(
        None,
        description="The cards in use: three more than the seats. The default is a standard deck.",
    )
    rounds: int = Field(3, ge=0, le=20, description="Rounds of talk before the vote.")
    lone_wolf: bool = Field(
        True, description="Whether a lone Werewolf may look at one centre card."
    )
    minion_dies_alone: Annotated[Literal["nobody", "village"], AnyCase] = Field(
        "nobody", description="Who wins when no player is a Werewolf and only the Minion dies."
    )

    @property
    def cards(self) -> tuple[str, ...]:
        if self.deck is not None:
            return self.deck
        # The two Masons must be used together, so the deck for ten seats drops one Villager to make
        # room for both.
        if self.seats == 10:
            return (*_BASICS, *_ADDED[1:], "Mason", "Mason")
        return _BASICS + _ADDED[: self.seats - 3]

    @model_validator(mode="before")
    @classmethod
    def _seats_follow_the_deck(cls, given: dict[str, Any]) -> dict[str, Any]:
        deck = given.get("deck")
        if isinstance(deck, str):
            deck = deck.split(",")
        if not isinstance(deck, list | tuple):
            return given
        if not 3 <= len(deck) - CENTRE <= 10:
            raise ValueError(f"a deck has 6 to 13 cards, not {len(deck)}")
        return {"seats": len(deck) - CENTRE, **given, "deck": deck}

    @field_validator("deck")
    @classmethod
    def _from_the_box(cls, deck: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if deck is None:
            return None
        counts = Counter(plain(card).replace("\u00e4", "a").capitalize() for card in deck)
        for card, count in counts.items():
            if card not in BOX:
                raise unknown("card", card, map(str.lower, BOX))
            if count > BOX[card]:
                raise ValueError(f"the box has only {BOX[card]} {card}, not {count}")
        if counts["Mason"] == 1:
            raise ValueError("Masons come as a pair: use two or none")
        return tuple(sorted(counts.elements(), key=list(BOX).index))

    @model_validator(mode="after")
    def _three_left_over(self) -> Self:
        if len(self.cards) != self.seats + CENTRE:
            raise ValueError(
                f"{self.seats} seats need {self.seats + CENTRE} cards, not {len(self.cards)}"
            )
        return self
