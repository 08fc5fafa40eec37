"""Avalon's roles, quests and options."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from kibitz.core import Options, listing
from kibitz.core.settings import AnyCase

GOOD, EVIL = "good", "evil"
MERLIN, PERCIVAL, SERVANT = GOOD_ROLES = ("Merlin", "Percival", "Servant")
EVIL_ROLES = ("Assassin", "Morgana", "Mordred", "Oberon", "Minion")
ASSASSIN, MORGANA, MORDRED, OBERON, MINION = EVIL_ROLES

QUESTS_TO_WIN = 3
PROPOSALS = 5
LADY_AFTER = (2, 3, 4)
_EVIL_SEATS = {5: 2, 6: 2, 7: 3, 8: 3, 9: 3, 10: 4}
_TEAM_SIZES = {
    5: (2, 3, 2, 3, 3),
    6: (2, 3, 4, 3, 4),
    7: (2, 3, 3, 4, 4),
    **dict.fromkeys((8, 9, 10), (3, 4, 4, 5, 5)),
}


def side_of(role: str) -> str:
    return EVIL if role in EVIL_ROLES else GOOD


def titled(role: str) -> str:
    """Returns the role's name with the article that it needs, such as "a Servant" or "Merlin"."""
    article = {SERVANT: "a ", MINION: "a ", ASSASSIN: "the "}.get(role, "")
    return article + role


class AvalonOptions(Options):
    seats: int = Field(5, ge=5, le=10, description="Players at the table, 5 to 10.")
    speeches: int = Field(
        3,
        ge=0,
        le=30,
        description="Speeches on each proposal, the leader's first. Set 0 for no talk.",
    )
    merlin: bool = Field(
        True,
        description="Whether Merlin and the Assassin are in play. If not, three successes win.",
    )
    percival: bool = Field(
        False, description="Whether Percival, who sees Merlin, replaces a Servant."
    )
    morgana: bool = Field(
        False, description="Whether Morgana, whom Percival takes for Merlin, is in play."
    )
    mordred: bool = Field(
        False, description="Whether Mordred, whom Merlin does not see, is in play."
    )
    oberon: bool = Field(
        False, description="Whether Oberon, a stranger to the rest of evil, is in play."
    )
    assassin: Annotated[Literal["assassin", "morgana", "mordred", "oberon"], AnyCase] = Field(
        "assassin",
        description="The role that names Merlin. Choosing another role removes the Assassin.",
    )
    lady: bool = Field(False, description="Whether the Lady of the Lake shows a player's side.")

    @property
    def talk(self) -> bool:
        return self.speeches > 0

    @property
    def assassin_role(self) -> str:
        return self.assassin.capitalize()

    @property
    def evil_seats(self) -> int:
        return _EVIL_SEATS[self.seats]

    @property
    def team_sizes(self) -> tuple[int, ...]:
        return _TEAM_SIZES[self.seats]

    def fails_needed(self, quest: int) -> int:
        """Returns how many Fail cards it takes to fail a quest. The first quest is number 1."""
        return 2 if quest == 4 and self.seats >= 7 else 1

    @property
    def cast(self) -> tuple[str, ...]:
        good = [MERLIN] * self.merlin + [PERCIVAL] * self.percival
        good += [SERVANT] * (self.seats - self.evil_seats - len(good))
        evil = self._named_evil()
        return (*good, *evil, *[MINION] * (self.evil_seats - len(evil)))

    def _named_evil(self) -> list[str]:
        in_play = {
            ASSASSIN: self.merlin and self.assassin_role == ASSASSIN,
            MORGANA: self.morgana,
            MORDRED: self.mordred,
            OBERON: self.oberon,
        }
        return [role for role, used in in_play.items() if used]

    @model_serializer(mode="wrap")
    def _leave_out_the_usual_merlin(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Leaves `merlin` out of the stored options when it has its default value, True.

        A run is identified by its stored options. Runs that were stored before this option existed
        do not have it, and must still match so that they can be resumed.
        """
        stored: dict[str, Any] = dump(self)
        if self.merlin:
            stored.pop("merlin", None)
        return stored

    @model_validator(mode="after")
    def _nobody_looks_for_an_absent_merlin(self) -> Self:
        if not self.merlin and self.percival:
            raise ValueError("Percival has nobody to see without Merlin: set percival=false")
        if not self.merlin and self.assassin_role != ASSASSIN:
            raise ValueError("nobody names Merlin in a game without him: leave out assassin")
        return self

    @model_validator(mode="after")
    def _evil_roles_fit(self) -> Self:
        evil = self._named_evil()
        if self.merlin and self.assassin_role not in evil:
            raise ValueError(
                f"{self.assassin_role} has to be in play to name Merlin: set {self.assassin}=true"
            )
        if len(evil) > self.evil_seats:
            fix = "leave a role out"
            if ASSASSIN in evil and len(evil) == self.evil_seats + 1:
                fix += f", or let one replace the Assassin, as in assassin={evil[-1].lower()}"
            raise ValueError(
                f"{self.seats} seats have {self.evil_seats} evil ones, too few for "
                f"{listing(map(titled, evil))}: {fix}"
            )
        return self
