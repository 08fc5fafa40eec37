"""Distinguishes a broken player from a player that fails on only a few questions."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kibitz.core import listing
from kibitz.core.errors import QuestionStuck
from kibitz.core.players import Call
from kibitz.runner.host import Place

_FEW = 3
_MOST_NAMED = 8


class Stuck(NamedTuple):
    player: str
    problem: QuestionStuck


class StuckJobs:
    """Tracks the jobs, such as matches, that have stopped because a player kept failing on one
    question.
    """

    def __init__(self) -> None:
        self.jobs: dict[str, Stuck] = {}
        """The jobs that have stopped in this process because of a failing question, by id."""
        self._answers: Counter[str] = Counter()
        self._answers_at_first_failure: dict[tuple[str, str], int] = {}
        self._jobs_asked_in: defaultdict[str, set[str]] = defaultdict(set)
        self._jobs_stuck: defaultdict[str, set[str]] = defaultdict(set)
        self._stuck_in_a_row: Counter[str] = Counter()

    def add_call(self, place: Place, call: Call) -> None:
        player, key = place.player, (place.job, place.player)
        self._jobs_asked_in[player].add(place.job)
        if call.verdict == "ok":
            self._answers[player] += 1
            self._stuck_in_a_row[player] = 0
            self._answers_at_first_failure.pop(key, None)
        else:
            self._answers_at_first_failure.setdefault(key, self._answers[player])

    def add(self, job: str, player: str, problem: QuestionStuck) -> None:
        self.jobs[job] = Stuck(player, problem)
        self._jobs_stuck[player].add(job)
        answers = self._answers[player]
        if self._answers_at_first_failure.pop((job, player), answers) == answers:
            self._stuck_in_a_row[player] += 1

    def has_answered(self, player: str) -> bool:
        return bool(self._answers[player])

    def is_broken(self, player: str) -> bool:
        """Whether the player fails too often for single questions to be the cause.

        That is so if three of its questions got stuck with no usable answer in between. It is also
        so if more than three of its jobs, and more than a third of them, are stuck.
        """
        is_often = len(self._jobs_stuck[player]) > max(_FEW, len(self._jobs_asked_in[player]) / 3)
        return is_often or self._stuck_in_a_row[player] >= _FEW

    def messages(self) -> Iterator[tuple[str, str]]:
        """Yields the name of each player that has stuck jobs, with a message about them for the
        user.
        """
        by_player: defaultdict[str, list[str]] = defaultdict(list)
        for job, stuck in self.jobs.items():
            by_player[stuck.player].append(job)
        for player, jobs in by_player.items():
            problem = self.jobs[jobs[0]].problem
            yield player, f"{player} could not answer a question in {named(jobs)}. {problem}"


def named(jobs: list[str]) -> str:
    more = len(jobs) - _MOST_NAMED
    return listing([*jobs[:_MOST_NAMED], f"{more} more"] if more > 1 else jobs)
