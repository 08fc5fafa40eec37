"""Sets aside a match in which one question always fails, so that the question is not paid for again
unless the user asks.
"""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.journal.reader import Journal
from kibitz.journal.set_aside import RETRY_SETTINGS, SetAside, SetAsideWriter, set_aside_matches
from kibitz.journal.writer import Writer
from kibitz.players.settings import PlayerSettings
from kibitz.runner.stuck import Stuck, named


class SetAsideMatches:
    """The matches of a run that were set aside because a player kept failing on one question."""

    def __init__(
        self, journal: Journal, writer: Writer, players: Mapping[str, PlayerSettings]
    ) -> None:
        self._journal, self._players = journal, players
        self._writer = SetAsideWriter(journal, writer)
        self._matches = set_aside_matches(journal)

    def __contains__(self, match_id: str) -> bool:
        return match_id in self._matches

    def decide(self, retry: Sequence[str], abandon: Sequence[str]) -> None:
        """Retries or abandons matches that were set aside, as the user asked.

        `retry` and `abandon` each hold match ids, or "all". A match is also retried if the user has
        since changed its player's settings in a way that might fix the failure.
        """
        for name in self._names(abandon) - {"all", *self._matches}:
            if (played := self._journal.match(name)).outcome:
                raise BadInput(f"{name} is finished, so it cannot be abandoned.")
            self._matches[name] = SetAside(name, played.fixture.players[0], "", {})
        retried, abandoned = self._chosen(retry), self._chosen(abandon)
        if both := retried & abandoned:
            raise BadInput(f"{min(both)} cannot be both retried and abandoned. Choose one.")
        for match, record in list(self._matches.items()):
            is_mended = record.settings != self._settings_of(record.player)
            if match in abandoned:
                self._store(replace(record, state="abandoned"))
            elif match in retried or (is_mended and record.state == "set aside"):
                self._store(replace(record, state="retried"))
                del self._matches[match]

    @staticmethod
    def _names(given: Sequence[str]) -> set[str]:
        return {name.strip().lower() for each in given for name in each.split(",")}

    def _chosen(self, given: Sequence[str]) -> set[str]:
        names = self._names(given)
        for name in names - {"all", *self._matches}:
            raise unknown("match among those set aside:", name, self._matches)
        undecided = {match for match, each in self._matches.items() if each.state == "set aside"}
        return names - {"all"} | (undecided if "all" in names else set())

    def add(self, match_id: str, stuck: Stuck) -> None:
        settings = self._settings_of(stuck.player)
        self._store(SetAside(match_id, stuck.player, str(stuck.problem), settings))

    def _store(self, record: SetAside) -> None:
        self._matches[record.match] = record
        self._writer.write(record)

    def _settings_of(self, player: str) -> dict[str, Any]:
        return self._players[player].model_dump(include=set(RETRY_SETTINGS))

    def messages(self) -> Iterator[str]:
        by_player: defaultdict[str, list[str]] = defaultdict(list)
        for match, record in self._matches.items():
            if record.state == "set aside":
                by_player[record.player].append(match)
        command = f"kibitz resume {shlex.quote(str(self._journal.folder))}"
        for player, matches in by_player.items():
            verb, which = ("are", "all") if matches[1:] else ("is", matches[0])
            yield (
                f"{named(matches)} {verb} set aside, because {player} could not answer a question. "
                f"{self._matches[matches[0]].reason} That question is not bought again unless you "
                f"say `{command} --retry {which}`. To do without it, say `{command} --abandon "
                f"{which}`. The intervals allow for any result that is missing."
            )
