"""The settings that a schedule reads. `Experiment` has them all, and checks their values."""

from typing import Any, Literal, Protocol

from kibitz.players.settings import PlayerSettings

OPEN_ENDED = 10_000
"""The cap on matches for a run that is meant to end earlier, when its ratings are precise enough or
its budget is spent.
"""


class ScheduleSettings(Protocol):
    """Each attribute is the key of that name in an experiment file."""

    players: dict[str, PlayerSettings]
    matches: dict[str, int]
    options: dict[str, dict[str, Any]]
    seed: str
    schedule: str
    seating: Literal["sides", "field"]
    mixed_tables: bool
    swiss_rounds: int
    swiss_games: int
    plans: int
    questions: dict[Literal["unhinted", "hinted", "convergent"], str]
    control: bool
    precision: float | None
    concurrency: int

    def target(self, game: str) -> int:
        """Returns how many matches of `game` to play, before rounding up to whole deals."""
