"""Checks that a stored run has not been altered since it was played."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kibitz.core.players import REPLIES
from kibitz.games import find, recall_plugins
from kibitz.journal.connection import Damaged
from kibitz.journal.reader import Journal
from kibitz.journal.records import Played
from kibitz.journal.replay import Mismatch, OtherVersion, replay
from kibitz.reports.sources import is_reworded


@dataclass
class Verification:
    """What the check of a stored run found."""

    replayed: int = 0
    unfinished: int = 0
    other_version: int = 0
    """How many matches were played under a version of the rules that this release does not have.

    They cannot be replayed, so only their checksums are checked.
    """
    reworded: int = 0
    """How many matches began under a different wording of the game.

    Their events are compared by data only, and not by text.
    """
    problems: list[str] = field(default_factory=list)


def verify(folder: Path) -> Verification:
    """Checks a stored run's checksums, and replays its matches to see that the results agree."""
    verdict = Verification()
    try:
        with Journal(folder) as journal:
            verdict.problems += journal.altered()
            if not verdict.problems:
                _replay_all(journal, verdict)
    except Damaged as error:
        verdict.problems.append(str(error))
    return verdict


def _replay_all(journal: Journal, verdict: Verification) -> None:
    recall_plugins(journal.settings()[-1])
    for played in journal.matches():
        verdict.unfinished += played.outcome is None
        try:
            verdict.problems += _problems(journal, played)
            verdict.replayed += 1
            verdict.reworded += is_reworded(played.fixture)
        except OtherVersion:
            verdict.other_version += 1
        except Mismatch as error:
            verdict.problems.append(str(error))
        except (ValueError, TypeError):
            verdict.problems.append(f"{played.fixture.id}: its events cannot be read")


def _problems(journal: Journal, played: Played) -> Iterator[str]:
    """Replays one match, and yields a message for each way in which its stored record disagrees."""
    match_id = played.fixture.id
    answers, events = journal.answers(match_id), journal.events(match_id)
    match = replay(find(played.fixture.game), played.fixture, answers, events)
    if played.outcome != match.outcome and (played.outcome or len(events) == len(match.log)):
        yield f"{match_id}: its outcome is not the one that its actions lead to"
    if played.outcome and len(events) != len(match.log):
        yield f"{match_id}: some of its events have been removed"
    replies = Counter(
        (step, seat)
        for step, seat, call in journal.calls(match_id)
        if call.purpose == "move" and call.verdict in REPLIES
    )
    if any(replies[answer.step, answer.seat] != answer.attempts for answer in answers):
        yield f"{match_id}: its model calls do not account for its answers"
