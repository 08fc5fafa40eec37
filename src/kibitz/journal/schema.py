"""The journal's tables, its format version, and how a file is opened."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

from kibitz.core import BadInput

FILE = "journal.sqlite"
FORMAT = 1
APPLICATION = 0x4B425A31

TABLES = {
    "settings": "number INTEGER PRIMARY KEY, at TEXT, experiment TEXT, guests TEXT",
    "blocks": "id TEXT PRIMARY KEY, game TEXT, lineup TEXT, size INTEGER, rated INTEGER, tags TEXT",
    "matches": "id TEXT PRIMARY KEY, block TEXT, game TEXT, seed TEXT, options TEXT, players TEXT,"
    " rules_version INTEGER, prompt_version INTEGER, briefs TEXT, tags TEXT",
    "outcomes": "match TEXT PRIMARY KEY, block TEXT, outcome TEXT",
    "answers": "match TEXT, step INTEGER, seat INTEGER, kind TEXT, action TEXT, attempts INTEGER,"
    " verdict TEXT",
    "events": "match TEXT, number INTEGER, step INTEGER, kind TEXT, audience TEXT, data TEXT,"
    " text TEXT",
    # `job` is a match's id, or names work outside the matches, such as an interview.
    "calls": "job TEXT, seat INTEGER, number INTEGER, step INTEGER, game TEXT, player TEXT,"
    " topic TEXT, verdict TEXT, prompt_tokens INTEGER, cached_tokens INTEGER,"
    " written_tokens INTEGER, output_tokens INTEGER, reasoning_tokens INTEGER, cost REAL,"
    " latency REAL, max_tokens INTEGER, model TEXT, host TEXT, heard INTEGER, follows INTEGER,"
    " problem TEXT, text TEXT, reasoning TEXT, messages TEXT",
    # A call's worst case, from before it is sent until its cost is known.
    "holds": "id INTEGER PRIMARY KEY, job TEXT, dollars REAL",
    # What is learnt about a job beside its play, such as a plan or a judge's labels.
    "findings": "job TEXT, kind TEXT, data TEXT",
    # One row, rewritten by each commit: how many rows the other tables have.
    "tally": "counts TEXT",
}
_INDEXES = (
    "INDEX outcomes_by_block ON outcomes (block)",
    "UNIQUE INDEX answers_by_step ON answers (match, step, seat)",
    "UNIQUE INDEX events_in_order ON events (match, number)",
    "UNIQUE INDEX calls_in_order ON calls (job, seat, number)",
    "UNIQUE INDEX findings_by_kind ON findings (kind, job)",
)
COUNTED = [table for table in TABLES if table not in ("holds", "tally")]
UNSEALED = ("events", "holds")
"""Every other row ends in a checksum. Events are checked by replay instead."""


def seal(row: Sequence[Any]) -> bytes:
    return blake2b(json.dumps(row).encode(), digest_size=8).digest()


def create(connection: sqlite3.Connection) -> None:
    """Within the caller's transaction, so that a journal is whole or absent."""
    for table, columns in TABLES.items():
        connection.execute(
            f"CREATE TABLE {table} ({columns}{', seal BLOB' * (table not in UNSEALED)})"
        )
    for index in _INDEXES:
        connection.execute(f"CREATE {index}")
    connection.execute(f"PRAGMA application_id = {APPLICATION}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")


def count_in(connection: sqlite3.Connection, added: Mapping[str, int]) -> None:
    """So that a removed row shows. Holds come and go, and are not counted."""
    (stored,) = connection.execute("SELECT counts FROM tally").fetchone() or ("{}",)
    before = json.loads(stored)
    counts = json.dumps({table: before.get(table, 0) + added.get(table, 0) for table in COUNTED})
    connection.execute("DELETE FROM tally")
    connection.execute("INSERT INTO tally VALUES (?, ?)", (counts, seal([counts])))


def is_started(connection: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Raises `BadInput` for one that this version must not touch."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return False
    if application != APPLICATION:
        raise BadInput(f"{path} is not a Kibitz journal.")
    if version > FORMAT:
        raise BadInput(
            f"{path} has format {version}, and this Kibitz reads up to {FORMAT}. Upgrade Kibitz."
        )
    return True
