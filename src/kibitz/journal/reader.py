"""Reads a journal, even while a run is writing it. No game's rules are run."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import cached_property, lru_cache
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic_core import from_json

from kibitz.core import Outcome
from kibitz.core.errors import unknown
from kibitz.core.files import legible
from kibitz.core.players import PAUSED_HERE, Call, Usage
from kibitz.journal import format1, schema
from kibitz.journal.connection import Connection, Damaged, NoRun
from kibitz.journal.records import (
    Answer,
    Block,
    Fixture,
    Played,
    StoredEvent,
    StoredHold,
    StoredMatch,
    Tags,
)

_PLAYED = """
    SELECT m.*, o.outcome, o.fingerprints, b.rated,
        b.size = (SELECT count(*) FROM outcomes WHERE outcomes.block = m.block) AS whole
    FROM matches m LEFT JOIN blocks b ON b.id = m.block LEFT JOIN outcomes o ON o.match = m.id
"""
SETTLED = "settled"
_RETRY = "/retry"
_RowT = TypeVar("_RowT")
_FORKS = "SELECT id FROM matches WHERE json_type(tags, '$.fork') IS NOT NULL"


class Spend(NamedTuple):
    """The totals of a group of calls that have the same game, player, purpose and verdict.

    An example is one model's calls for Coup moves whose replies were accepted.
    """

    game: str
    player: str
    purpose: str
    verdict: str
    calls: int
    dollars: float
    unpriced: int
    seconds: float
    usage: Usage
    in_forks: bool


class Journal(Connection):
    def __init__(self, folder: Path, *, live: bool = False) -> None:
        super().__init__(folder, live=live)
        self._latest: dict[str, tuple[str, list[Any]]] = {}

    def settings(self) -> list[dict[str, Any]]:
        """Every version of the experiment's settings, oldest first. The last one is in force."""
        rows = self._rows("SELECT experiment FROM settings ORDER BY number")
        return [_loads(row[0]) for row in rows]

    def origin(self) -> bytes:
        """An id that a run shares with copies of its folder, and with no other run."""
        return b"".join(row[0] for row in self._rows("SELECT seal FROM settings WHERE number = 0"))

    def extra_players(self) -> dict[str, Any]:
        """Returns the settings of the players, such as engines, that the schedule added and the
        experiment did not list.
        """
        rows = self._rows("SELECT guests FROM settings ORDER BY number")
        return {name: player for row in rows for name, player in _loads(row[0]).items()}

    def players(self) -> dict[str, Any]:
        """The latest settings of everyone who has a part in the run, extra players included."""
        return {**self.settings()[-1]["players"], **self.extra_players()}

    def blocks(self) -> Iterator[Block]:
        """Yields the scheduled blocks (groups of matches that share a deal), in order.

        Forks, which replay a stored match from part-way with another player, are left out.
        """
        for row in self._rows(f"SELECT * FROM blocks WHERE id NOT IN ({_FORKS}) ORDER BY rowid"):
            tags = _loads(row["tags"])
            yield Block(
                id=row["id"],
                game=row["game"],
                lineup=tuple(_loads(row["lineup"])),
                size=row["size"],
                rated=bool(row["rated"]),
                **{name: tags[key] for name, key in schema.BLOCK_TAGS.items() if key in tags},
            )

    def matches(self, game: str | None = None) -> Iterator[Played]:
        """The matches, finished or not, in the order in which they were scheduled."""
        query = f"{_PLAYED} WHERE ?1 IS NULL OR m.game = ?1 ORDER BY m.rowid"
        return map(self._played, self._rows(query, game))

    def lineups(self) -> list[Played]:
        """Returns one example match for each combination of game, players and players' settings.

        Forks, which replay a stored match from part-way with another player, are left out.
        """
        bots = "json_extract(m.tags, '$.bots')"
        lineup = f"m.game, m.players, o.match IS NULL, o.fingerprints, {bots}"
        query = f"{_PLAYED} WHERE m.id NOT IN ({_FORKS}) GROUP BY {lineup} ORDER BY min(m.rowid)"
        return list(map(self._played, self._rows(query)))

    def forks(self) -> list[Fixture]:
        query = f"{_PLAYED} WHERE m.id IN ({_FORKS}) ORDER BY m.rowid"
        return [self._played(row).fixture for row in self._rows(query)]

    def unfinished_seeds(self) -> dict[str, str]:
        """Returns the seed of each unfinished match, by the match's id.

        Forks, which replay a stored match from part-way with another player, are left out.
        """
        over = f"SELECT match FROM outcomes UNION {_FORKS}"
        rows = self._rows(f"SELECT id, seed FROM matches WHERE id NOT IN ({over})")
        return {row[0]: row[1] for row in rows}

    def match(self, match_id: str) -> Played:
        for row in self._rows(f"{_PLAYED} WHERE m.id = ?", legible(match_id).strip().lower()):
            return self._played(row)
        raise unknown("match", match_id, (row[0] for row in self._rows("SELECT id FROM matches")))

    def matches_with(self, *events: str) -> set[str]:
        """The ids of the matches that hold any of these kinds of event."""
        query = f"SELECT DISTINCT match FROM events WHERE kind IN ({', '.join('?' * len(events))})"
        return {row[0] for row in self._rows(query, *events)}

    def event_count(self) -> int:
        ((count,),) = self._rows("SELECT count(*) FROM events")
        return int(count)

    def newest_rules(self) -> dict[str, int]:
        """For each game, the highest version of its rules under which a match was scheduled."""
        rows = self._rows("SELECT game, max(rules_version) FROM matches GROUP BY game")
        return {row[0]: row[1] for row in rows}

    def has_begun(self, match_id: str) -> bool:
        return bool(list(self._rows("SELECT 1 FROM events WHERE match = ? LIMIT 1", match_id)))

    def stalls(self, match_id: str) -> list[tuple[int, str]]:
        """Returns (seat, verdict) for each seat that has yet to answer and whose last call failed.

        The verdict says how the call failed, such as "cut_off".
        """
        rows = self._rows(
            "SELECT seat, verdict, max(number) FROM calls WHERE job = ?1 AND step >"
            " (SELECT coalesce(max(step), -1) FROM answers WHERE match = ?1 AND seat = calls.seat)"
            " GROUP BY seat",
            match_id,
        )
        return [(row[0], row[1]) for row in rows if row[1] != "ok"]

    def players_with_a_usable_move(self) -> set[str]:
        """The players whose reply has been accepted as a move at least once."""
        query = "SELECT DISTINCT player FROM calls WHERE verdict = 'ok' AND topic LIKE 'move %'"
        return {row[0] for row in self._rows(query)}

    def players_who_replied(self) -> set[str]:
        """The players with a stored reply, usable or not. Their settings can no longer change."""
        query = "SELECT DISTINCT player FROM calls WHERE verdict NOT IN ('fault', 'overflow')"
        return {row[0] for row in self._rows(query)}

    def matches_with_fallbacks(self) -> set[str]:
        return {row[0] for row in self._rows("SELECT match FROM answers WHERE verdict != 'ok'")}

    def answers(self, match_id: str) -> list[Answer]:
        query = "SELECT step, seat, kind, action, attempts, verdict FROM answers WHERE match = ?"
        return self._of_match(f"{query} ORDER BY step, seat", match_id, Answer)

    def events(self, match_id: str) -> list[StoredEvent]:
        query = (
            "SELECT step, kind, audience, data, text FROM events WHERE match = ? ORDER BY number"
        )
        return self._of_match(query, match_id, _event)

    def _of_match(self, query: str, match_id: str, make: Callable[..., _RowT]) -> list[_RowT]:
        """Runs a query for one match, and converts each row with `make`.

        Each query's latest result is cached, because several callers often ask about the same
        match.
        """
        latest, rows = self._latest.get(query, (None, []))
        if self._live or latest != match_id:
            rows = list(starmap(make, self._rows(query, match_id, named=False)))
            self._latest[query] = match_id, rows
        return list(rows)

    def calls(self, job: str) -> list[tuple[int, int, Call]]:
        """Returns (step, seat, call) for each call to a model in a match or other job.

        The calls are sorted by seat, and then in the order in which they were made.
        """
        rows = self._rows("SELECT * FROM calls WHERE job = ? ORDER BY seat, number", job)
        plain = [field.name for field in fields(Call) if field.name not in ("messages", "usage")]
        return [
            (
                row["step"],
                row["seat"],
                Call(
                    messages=_loads(row["messages"]),
                    usage=Usage(*(row[f"{name}_tokens"] for name in vars(Usage()))),
                    **{
                        name: row[name] for name in plain if row[name] is not None or name == "cost"
                    },
                ),
            )
            for row in rows
        ]

    def recall(self, fixture: Fixture) -> StoredMatch:
        """Returns a match's stored answers, events and calls, so that the match can be continued.

        A fork replays a parent match from part-way with another player. In a fork, each seat whose
        player is unchanged also gets its calls from the shared part of the parent match.
        """
        calls = self.calls(fixture.id)
        if fork := fixture.tags.fork:
            calls[:0] = [
                (step, seat, call)
                for step, seat, call in self.calls(fork.parent)
                if seat in fork.heirs
                and (step < fork.step or (step == fork.step and seat != fork.seat))
            ]
        return StoredMatch(self.answers(fixture.id), self.events(fixture.id), calls)

    def verdicts(self, match_id: str) -> list[tuple[int, int, str]]:
        """Returns (step, seat, verdict) for each call that asked a model for a move in this match.

        The verdict says whether the reply was usable, as in "ok" or "illegal".
        """
        query = "SELECT step, seat, verdict FROM calls WHERE job = ? AND topic LIKE 'move %'"
        return [(row[0], row[1], row[2]) for row in self._rows(query, match_id)]

    def spending(self) -> list[Spend]:
        tokens = ", ".join(f"sum({name}_tokens)" for name in vars(Usage()))
        rows = self._rows(
            "SELECT game, player, substr(topic, 1, instr(topic || ' ', ' ') - 1), verdict,"
            f" count(*), total(cost), sum(cost IS NULL), total(latency), {tokens},"
            f" job IN ({_FORKS}) AS forked FROM calls WHERE verdict != '{PAUSED_HERE}'"
            " GROUP BY 1, 2, 3, 4, forked"
        )
        return [Spend._make((*row[:8], Usage(*row[8:-1]), bool(row[-1]))) for row in rows]

    def decisions_asked(self) -> Iterator[tuple[str, str, int]]:
        """Yields (game, player, count), where the count is how many decisions the player was called
        on to make. Retries of one decision count once.
        """
        rows = self._rows(
            "SELECT game, player, count(*) FROM (SELECT DISTINCT game, player, job, seat, topic"
            f" FROM calls WHERE topic LIKE 'move %' AND job NOT IN ({_FORKS}))"
            " GROUP BY game, player"
        )
        return ((row[0], row[1], row[2]) for row in rows)

    def costs(self) -> Iterator[tuple[str, str, float]]:
        """(job, player, dollars) for each player of each job. Unknown costs count as nothing."""
        query = "SELECT job, player, total(cost) FROM calls GROUP BY job, player"
        return ((row[0], row[1], row[2]) for row in self._rows(query))

    def highest_costs(self) -> dict[str, float]:
        """The dollars that each player's most expensive call cost."""
        query = "SELECT player, max(cost) FROM calls WHERE cost IS NOT NULL GROUP BY player"
        return {row[0]: row[1] for row in self._rows(query)}

    def calls_by_model(self) -> Iterator[tuple[str, str, int]]:
        """Yields (player, the model that answered, how many calls).

        Calls in forks (unrated replays of a stored match from part-way) are left out.
        """
        query = f"SELECT player, model, count(*) FROM calls WHERE job NOT IN ({_FORKS})"
        return self._rows(f"{query} AND model != '' GROUP BY 1, 2", named=False)

    def answered_by(self) -> Iterator[tuple[str, str, str]]:
        """Each combination of (player, model, host) from which a reply has come."""
        query = "SELECT DISTINCT player, model, host FROM calls WHERE model != '' ORDER BY 1, 2, 3"
        return ((row[0], row[1], row[2]) for row in self._rows(query))

    def call_places(self) -> set[tuple[str, int, int]]:
        """Returns the key of every stored call: its job (usually a match's id), its seat, and its
        number among that seat's calls.
        """
        return set(self._rows("SELECT job, seat, number FROM calls", named=False))

    def holds(self) -> list[StoredHold]:
        rows = self._rows("SELECT id, job, dollars, coalesce(player, '') FROM holds")
        return [StoredHold(*row) for row in rows]

    def settled(self) -> Counter[str]:
        """Returns the dollars that each player's calls of unknown cost turned out to cost, for
        example when the user entered the bill with `kibitz settle`.
        """
        return sum(map(Counter, self.records(SETTLED).values()), Counter())

    def record(self, kind: str, job: str) -> Any:
        """What `Writer.record` stored under this kind and job, or None."""
        rows = self._rows("SELECT data FROM findings WHERE kind = ? AND job = ?", kind, job)
        return next((_loads(row[0]) for row in list(rows)), None)

    def revisions(self, kind: str, job: str) -> list[Any]:
        """The records stored under "JOB/0", "JOB/1" and so on, oldest first."""
        query = "SELECT data FROM findings WHERE kind = ?1 AND job > ?2 || '/' AND job < ?2 || '0'"
        return [_loads(row[0]) for row in self._rows(f"{query} ORDER BY rowid", kind, job)]

    def tries(self, kind: str, job: str) -> list[Any]:
        """Returns the record of each attempt at a job, such as a judge's labelling of one match.

        The first attempt comes first, and is followed by any retries.
        """
        first = self.record(kind, job)
        return [] if first is None else [first, *self.revisions(kind, job + _RETRY)]

    def records(self, kind: str) -> dict[str, Any]:
        """Every record of this kind, by job."""
        rows = self._rows("SELECT job, data FROM findings WHERE kind = ? ORDER BY job", kind)
        return {job: _loads(data) for job, data in rows}

    def altered(self) -> Iterator[str]:
        """Describe each row that fails its checksum, and each table that lost or gained rows."""
        for table in schema.WITH_CHECKSUM:
            query = f"SELECT {', '.join(schema.COLUMNS[table])} FROM {table}"
            for *values, stored in self._rows(query):
                exempt = table == "events" and stored is None  # Format 1 had no checksum here.
                if bytes in map(type, values) or not (exempt or schema.checksum(values) == stored):
                    yield f"{values[0]}: a row of {table} has been changed"
        expected = [_loads(row[0]) for row in self._rows("SELECT counts FROM tally")] or [{}]
        for table in schema.COUNTED:
            ((count,),) = self._rows(f"SELECT count(*) FROM {table}")
            if count != expected[0].get(table):
                yield f"rows of {table} have been removed or added"

    @cached_property
    def _first_settings(self) -> dict[str, Any]:
        return self.settings()[0]

    def _played(self, row: sqlite3.Row) -> Played:
        game, players, tags = row["game"], tuple(_loads(row["players"])), _loads(row["tags"])
        fixture = Fixture(
            id=row["id"],
            block=row["block"],
            game=game,
            seed=row["seed"],
            options=_loads(row["options"]),
            players=players,
            rules_version=row["rules_version"],
            wording=row["wording"] or 1,
            prompt_version=row["prompt_version"],
            briefs=tuple(_loads(row["briefs"])),
            pins=_loads(row["pins"])
            if row["pins"]
            else format1.pins(game, players, tags, self._first_settings),
            tags=Tags.load(tags),
        )
        outcome = None
        if row["outcome"]:
            stored = _loads(row["outcome"])
            outcome = Outcome(
                **stored
                | {name: tuple(each) for name, each in stored.items() if isinstance(each, list)}
            )
        fingerprints = _fingerprints(row["fingerprints"] or "[]")
        return Played(fixture, outcome, bool(row["whole"]), bool(row["rated"]), fingerprints)


def job_of_try(job: str, number: int) -> str:
    """Returns the key under which to store the record of attempt `number` at a job, so that
    `Journal.tries` finds it. The first attempt is number 0.
    """
    return f"{job}{_RETRY}/{number}" if number else job


def settings_history(folder: Path) -> list[dict[str, Any]]:
    """Every version of a run's settings, oldest first. Empty if the folder holds no run."""
    with suppress(NoRun), Journal(folder) as journal:
        return journal.settings()
    return []


def _loads(text: str) -> Any:
    try:
        return from_json(text)
    except (ValueError, TypeError):
        # A model may write half of a surrogate pair, which only the slower parser accepts.
        with suppress(ValueError, TypeError):
            return json.loads(text)
    raise Damaged("The run's journal has been altered. `kibitz verify` shows where.")


def _event(step: int, kind: str, audience: str, data: str, text: str) -> StoredEvent:
    return StoredEvent(step, kind, _seats(audience), _loads(data), text)


@lru_cache(maxsize=1024)
def _fingerprints(stored: str) -> tuple[dict[str, Any], ...]:
    """Parses the stored JSON that identifies each seat's player.

    The result is cached, because many matches have the same players.
    """
    return tuple(_loads(stored))


@lru_cache(maxsize=1024)
def _seats(audience: str) -> tuple[int, ...] | None:
    seats = _loads(audience)
    return None if seats is None else tuple(seats)
