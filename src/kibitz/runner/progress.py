"""Reports a run's progress to whatever is displaying it."""

import logging
from dataclasses import dataclass

from kibitz.budget.estimate import Estimate
from kibitz.budget.ledger import OutOfBudget
from kibitz.budget.wording import long_wait_warning
from kibitz.core import Match
from kibitz.journal.records import Fixture


@dataclass(frozen=True)
class Wave:
    """The progress of the current wave: the set of batches that are now waiting at providers."""

    number: int
    likely_left: int
    calls: int
    dollars: float
    seconds_each: float | None
    """The average seconds that a wave has taken in this process.

    It is None until one wave has ended.
    """


@dataclass(frozen=True)
class Progress:
    finished: int
    total: int | None
    """The number of matches or other jobs in all.

    It is None if that is not known in advance, because the run ends on reaching a precision or
    using up its budget.
    """
    in_flight: int
    spent: float
    unpriced: bool
    in_doubt: float = 0
    wave: Wave | None = None


class Watcher:
    """Receives reports on a run's progress.

    Subclasses display them, and this base class only logs a warning if the run may take over a
    week.
    """

    def estimated(self, estimate: Estimate) -> None:
        """Receives the estimate of cost and time, before the first call of a run with models."""
        if estimate.takes_weeks:
            logging.getLogger("kibitz").warning(long_wait_warning(estimate))

    def moved(self, fixture: Fixture, match: Match) -> None:
        """Receives a match each time that it advances. The object holds every seat's secrets."""

    def ran_short(self, pause: OutOfBudget) -> None:
        """Is called when the budget allows no more play.

        The message of `pause` is also returned among the run's reasons for pausing.
        """

    def progressed(self, progress: Progress) -> None:
        pass
