"""The matches that a question has stopped, and what the user has decided about them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from kibitz.journal.reader import Journal
from kibitz.journal.writer import Writer

_KIND = "set aside"
MENDING_SETTINGS = ("max_tokens", "score_unusable", "base_url")
"""A user who changes one of these for the player is asking for its matches to be tried again."""


@dataclass(frozen=True)
class SetAside:
    match: str
    player: str
    reason: str
    settings: Mapping[str, Any]
    """The player's `MENDING_SETTINGS` at the time."""
    state: Literal["set aside", "abandoned", "retried"] = "set aside"


def set_aside_matches(journal: Journal) -> dict[str, SetAside]:
    """By match, those that are set aside or abandoned. A match's latest record stands."""
    latest = {row["match"]: SetAside(**row) for row in journal.records(_KIND).values()}
    return {match: each for match, each in latest.items() if each.state != "retried"}


class SetAsideWriter:
    def __init__(self, journal: Journal, writer: Writer) -> None:
        self._writer, self._count = writer, len(journal.records(_KIND))

    def write(self, record: SetAside) -> None:
        self._writer.record(f"{self._count:09}", _KIND, asdict(record))
        self._count += 1
