"""Decides what a report hides: deals that unfinished matches still use, and private whispers.

This prevents accidental spoilers and is not security: whoever has the folder can read the journal.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from kibitz.core import BadInput
from kibitz.games import find
from kibitz.journal.reader import Journal
from kibitz.journal.records import Played, StoredEvent
from kibitz.players.settings import HUMAN

if TYPE_CHECKING:
    from kibitz.reports.sources import Source


def is_held_back(source: "Source", played: Played, secrets: bool = False) -> bool:
    """Returns whether to hide this match because another match with the same deal is unfinished.

    Even this match's public moves would give the deal away. Nothing is hidden if `secrets` is set,
    or if the game has no secrets.
    """
    fixture = played.fixture
    others = source.deals_in_play.get(fixture.seed, set()) - {source.prefix + fixture.id}
    return bool(others) and not secrets and not find(fixture.game).perfect_information


def hides_its_seating(played: Played) -> bool:
    """Returns whether to hide which player has which seat.

    In an unfinished team game, the seating would reveal which seats are on the same side.
    """
    return played.outcome is None and bool(find(played.fixture.game).sides)


def is_whisper(event: StoredEvent) -> bool:
    return event.kind == "Remarked" and event.audience is not None


def whisperers(events: Iterable[StoredEvent], reader: int | None = None) -> set[int]:
    """Returns the seats that made or heard a whisper which the seat `reader` did not hear.

    Callers also hold back whatever a model wrote in those seats, because it may repeat the whisper.
    """
    pairs = (event.audience or () for event in events if is_whisper(event))
    return {seat for pair in pairs if reader not in pair for seat in pair}


def people_in_play(journal: Journal) -> set[str]:
    """Returns the names of the people in a run, as long as their game is not over."""
    settings = journal.settings()
    players = settings[-1]["players"] if settings else {}
    people = {label for label, player in players.items() if player["model"] == HUMAN}
    # A run with people holds one match and its forks, so only the first match matters.
    first = next(journal.matches(), None) if people else None
    return set() if first and first.outcome else people


def without_numbers(pause: str, players: Iterable[str]) -> str:
    """Removes the numbers from players' names in a pause message, so "qwen#3" becomes "qwen".

    The number would reveal which seat was being asked.
    """
    for label in sorted(players, key=len, reverse=True):
        pause = pause.replace(label, label.partition("#")[0])
    return pause


def is_in_play(folder: Path) -> bool:
    with Journal(folder) as journal:
        return bool(people_in_play(journal))


def in_play(folder: Path) -> str:
    """Returns the message for somebody who asks for the secrets of an unfinished game."""
    return (
        f"A person's game in {folder} is not over. To see its secrets anyway, add --secrets "
        "(in Python, open it with secrets=True)."
    )


def withheld(folder: Path, secrets: bool) -> bool:
    return not secrets and is_in_play(folder)


def refuse_if_in_play(folder: Path, secrets: bool) -> None:
    if withheld(folder, secrets):
        raise BadInput(in_play(folder))
