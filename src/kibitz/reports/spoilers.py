"""Keeps a person from reading the secrets of a table at which they are still playing.

It guards against a glance, and is no lock: whoever has the folder can read the journal.
"""

from collections.abc import Iterable
from pathlib import Path

from kibitz.core import BadInput
from kibitz.journal.reader import Journal
from kibitz.players.settings import HUMAN


def people_in_play(journal: Journal) -> set[str]:
    """The people of a table whose game is not over. Any other run has none."""
    settings = journal.settings()
    players = settings[-1]["players"] if settings else {}
    people = {label for label, player in players.items() if player["model"] == HUMAN}
    # A table is one match and its forks, which have the same hidden cards.
    first = next(journal.matches(), None) if people else None
    return set() if first and first.outcome else people


def without_numbers(pause: str, players: Iterable[str]) -> str:
    """The number of a copy, as in "qwen#3", would tell which seat was being asked."""
    for label in sorted(players, key=len, reverse=True):
        pause = pause.replace(label, label.partition("#")[0])
    return pause


def is_in_play(folder: Path) -> bool:
    with Journal(folder) as journal:
        return bool(people_in_play(journal))


def in_play(folder: Path) -> str:
    return (
        f"A person's game in {folder} is not over. To see its secrets anyway, add --secrets "
        "(in Python, open it with secrets=True)."
    )


def withheld(folder: Path, secrets: bool) -> bool:
    return not secrets and is_in_play(folder)


def refuse_if_in_play(folder: Path, secrets: bool) -> None:
    if withheld(folder, secrets):
        raise BadInput(in_play(folder))
