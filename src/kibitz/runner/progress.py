"""How a run is going, for whoever is watching."""

import logging
from dataclasses import dataclass

from kibitz.budget.estimate import Estimate
from kibitz.budget.ledger import OutOfBudget
from kibitz.budget.wording import long_wait_warning
from kibitz.core import Match
from kibitz.journal.records import Fixture


@dataclass(frozen=True)
class Wave:
    """The batches that are out."""

    number: int
    likely_left: int
    calls: int
    dollars: float
    seconds_each: float | None
    """How long the waves of this process have taken on average, once one has ended."""


@dataclass(frozen=True)
class Progress:
    finished: int
    total: int | None
    """None where a precision or budget will end the run."""
    in_flight: int
    spent: float
    unpriced: bool
    in_doubt: float = 0
    wave: Wave | None = None


class Watcher:
    """Hears how a run is going. This one speaks only to warn of a very long wait."""

    def estimated(self, estimate: Estimate) -> None:
        """Before the first call of a run with models in it."""
        if estimate.takes_weeks:
            logging.getLogger("kibitz").warning(long_wait_warning(estimate))

    def moved(self, fixture: Fixture, match: Match) -> None:
        """After every step. The match holds every secret."""

    def ran_short(self, pause: OutOfBudget) -> None:
        """The budget allows no more. The run's pauses will hold this one's message."""

    def progressed(self, progress: Progress) -> None:
        pass
