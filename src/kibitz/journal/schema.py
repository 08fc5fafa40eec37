"""Defines the journal's tables, and upgrades a journal file that has an earlier format."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

from kibitz.core import BadInput

FILE = "journal.sqlite"
FORMAT = 3
APPLICATION = 0x4B425A31

_FORMAT_1 = {
    "settings": "number INTEGER PRIMARY KEY, at TEXT, experiment TEXT, guests TEXT, seal BLOB",
    "blocks": "id TEXT PRIMARY KEY, game TEXT, lineup TEXT, size INTEGER, rated INTEGER, tags TEXT,"
    " seal BLOB",
    "matches": "id TEXT PRIMARY KEY, block TEXT, game TEXT, seed TEXT, options TEXT, players TEXT,"
    " rules_version INTEGER, prompt_version INTEGER, briefs TEXT, tags TEXT, seal BLOB",
    "outcomes": "match TEXT PRIMARY KEY, block TEXT, outcome TEXT, seal BLOB",
    "answers": "match TEXT, step INTEGER, seat INTEGER, kind TEXT, action TEXT, attempts INTEGER,"
    " verdict TEXT, seal BLOB",
    "events": "match TEXT, number INTEGER, step INTEGER, kind TEXT, audience TEXT, data TEXT,"
    " text TEXT",
    # `job` is a match's id, or names work outside the matches, such as an interview.
    "calls": "job TEXT, seat INTEGER, number INTEGER, step INTEGER, game TEXT, player TEXT,"
    " topic TEXT, verdict TEXT, prompt_tokens INTEGER, cached_tokens INTEGER,"
    " written_tokens INTEGER, output_tokens INTEGER, reasoning_tokens INTEGER, cost REAL,"
    " latency REAL, max_tokens INTEGER, model TEXT, host TEXT, heard INTEGER, follows INTEGER,"
    " problem TEXT, text TEXT, reasoning TEXT, messages TEXT, seal BLOB",
    # The money reserved for each call, from before it is sent until its cost is known.
    "holds": "id INTEGER PRIMARY KEY, job TEXT, dollars REAL",
    # This table holds all other records, such as batches, grades and a judge's labels.
    "findings": "job TEXT, kind TEXT, data TEXT, seal BLOB",
    # This table has one row, with the row counts of the other tables. Each commit rewrites it.
    "tally": "counts TEXT, seal BLOB",
}
_ADDED = {
    2: {
        "matches": "wording INTEGER, pins TEXT",
        "events": "seal BLOB",
        "calls": "tier TEXT, reusable TEXT",
        "holds": "player TEXT",
    },
    3: {"outcomes": "fingerprints TEXT"},
}
"""The columns that each later format adds, by format and table. They are NULL in older rows."""
BLOCK_TAGS = {"apart": "apart", "mixed": "mixed", "round": "round", "subject": "for"}
"""Maps each `Block` field that is stored in the `tags` column to its key in that column's JSON."""
_INDEXES = (
    "INDEX outcomes_by_block ON outcomes (block)",
    "UNIQUE INDEX answers_by_step ON answers (match, step, seat)",
    "UNIQUE INDEX events_in_order ON events (match, number)",
    "UNIQUE INDEX calls_in_order ON calls (job, seat, number)",
    "UNIQUE INDEX findings_by_kind ON findings (kind, job)",
)


def _added_since(version: int) -> Iterator[tuple[str, str]]:
    """(table, column definition) for each column that was added after format `version`."""
    for number in range(version + 1, FORMAT + 1):
        for table, columns in _ADDED[number].items():
            yield from ((table, column) for column in columns.split(", "))


def _names(table: str) -> list[str]:
    later = [column for each, column in _added_since(1) if each == table]
    names = [column.split()[0] for column in [*_FORMAT_1[table].split(", "), *later]]
    return sorted(names, key=lambda name: name == "seal")


COLUMNS = {table: _names(table) for table in _FORMAT_1}
"""Each table's columns, in the order of writing. The checksum column, `seal`, comes last."""
COUNTED = [table for table in COLUMNS if table not in ("holds", "tally")]
WITH_CHECKSUM = [table for table in COLUMNS if "seal" in COLUMNS[table]]


def checksum(row: Sequence[Any]) -> bytes:
    """Returns a row's checksum.

    NULLs at the end are left out, so that a row keeps its checksum when columns are added.
    """
    end = len(row)
    while row[end - 1] is None and end > 1:
        end -= 1
    return blake2b(json.dumps(row[:end]).encode(), digest_size=8).digest()


def upgrade(connection: sqlite3.Connection, version: int) -> None:
    """Upgrades a journal from format `version` to the current one, in the caller's transaction.

    Version 0 means an empty file, in which the tables are created.
    """
    if not version:
        for table, columns in _FORMAT_1.items():
            connection.execute(f"CREATE TABLE {table} ({columns})")
        for index in _INDEXES:
            connection.execute(f"CREATE {index}")
        connection.execute(f"PRAGMA application_id = {APPLICATION}")
    for table, column in _added_since(version or 1):
        connection.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")


def view_as_current(connection: sqlite3.Connection, version: int) -> None:
    """Creates temporary views that give a journal of an earlier format the current columns.

    The file itself is not changed.
    """
    lacking: dict[str, str] = {}
    for table, column in _added_since(version):
        lacking[table] = f"{lacking.get(table, '')}, NULL AS {column.split()[0]}"
    for table, nulls in lacking.items():
        connection.execute(
            f"CREATE TEMP VIEW {table} AS SELECT rowid AS rowid, *{nulls} FROM main.{table}"
        )


def count_in(connection: sqlite3.Connection, added: Mapping[str, int]) -> None:
    """Adds the numbers of new rows to the stored row count of each table.

    `kibitz verify` uses these counts to notice a removed row. The `holds` table (money reserved for
    calls) is not counted, because its rows are deleted in normal use.
    """
    (stored,) = connection.execute("SELECT counts FROM tally").fetchone() or ("{}",)
    before = json.loads(stored)
    counts = json.dumps({table: before.get(table, 0) + added.get(table, 0) for table in COUNTED})
    connection.execute("DELETE FROM tally")
    connection.execute("INSERT INTO tally VALUES (?, ?)", (counts, checksum([counts])))


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """Returns the number of the journal's format, or 0 if the file is empty.

    Raises `BadInput` if the file is not a Kibitz journal, or was written by a newer release.
    """
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return 0
    if application != APPLICATION or version < 1:
        raise BadInput(f"{path} is not a Kibitz journal.")
    if version > FORMAT:
        raise BadInput(
            f"{path} has format {version}, and this Kibitz reads up to {FORMAT}. Upgrade Kibitz."
        )
    return int(version)
