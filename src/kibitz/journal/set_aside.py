"""Records the matches that were set aside because a model kept failing on one question, and whether
each was later retried or abandoned.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from kibitz.journal.reader import Journal
from kibitz.journal.writer import Writer

_KIND = "set aside"
RETRY_SETTINGS = ("max_tokens", "score_unusable", "base_url")
"""Changing one of these settings for a player retries its matches that were set aside."""


@dataclass(frozen=True)
class SetAside:
    match: str
    player: str
    reason: str
    settings: Mapping[str, Any]
    """The player's `RETRY_SETTINGS` when the match was set aside."""
    state: Literal["set aside", "abandoned", "retried"] = "set aside"


def set_aside_matches(journal: Journal) -> dict[str, SetAside]:
    """The latest record of each match that is now set aside or abandoned, by the match's id."""
    latest = {row["match"]: SetAside(**row) for row in journal.records(_KIND).values()}
    return {match: each for match, each in latest.items() if each.state != "retried"}


class SetAsideWriter:
    def __init__(self, journal: Journal, writer: Writer) -> None:
        self._writer, self._count = writer, len(journal.records(_KIND))

    def write(self, record: SetAside) -> None:
        self._writer.record(f"{self._count:09}", _KIND, asdict(record))
        self._count += 1
