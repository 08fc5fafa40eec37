"""Writes a run's journal, which only one process may do at a time.

Writes are queued in order, and are committed in groups.
"""

import asyncio
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kibitz.core import BadInput, Outcome, Told
from kibitz.core.errors import Paused
from kibitz.core.players import Call
from kibitz.journal import schema
from kibitz.journal.connection import leave_note
from kibitz.journal.records import Answer, Fixture, ScheduledBlock, StoredHold

_LOCK = "journal.lock"
_ABOUT_MONEY = ("calls", "holds", "findings", "settings")
_Write = tuple[str, Sequence[Any]]
_dump = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode
_INSERTS = {
    table: f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    for table, names in schema.COLUMNS.items()
}


class Writer:
    def __init__(self, folder: Path) -> None:
        """Take the run's lock, which the system frees if this process dies."""
        self._path = folder / schema.FILE
        self._lock = FileLock(folder / _LOCK)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
        except Timeout:
            raise BadInput(f"Another process is playing {folder}. Wait for it to end.") from None
        except OSError as error:
            raise BadInput(f"Cannot write in {folder}: {error.strerror}.") from None
        self._db: sqlite3.Connection | None = None
        self._is_behind = False
        self._thread = ThreadPoolExecutor(1, "journal")
        self._queue: list[_Write] = []
        self.written = self._committed = 0
        self._committing: asyncio.Task[None] | None = None
        self._failure: Paused | None = None

    async def durable(self) -> None:
        """Return once everything written so far is on disk. Raises `Paused` if it cannot be."""
        wanted = self.written
        while self._committed < wanted:
            if self._failure:
                raise Paused(*self._failure.args)
            self._committing = self._committing or asyncio.create_task(self._commit_queue())
            await asyncio.shield(self._committing)

    async def close(self) -> None:
        try:
            # Try again after a failure: the queue holds paid calls, and the disk may have room now.
            self._failure = None
            await self.durable()
        finally:
            self._thread.shutdown()
            if self._db is not None:
                # Merge the -wal log into the file, so that the run can be read from a read-only
                # folder. This fails harmlessly while another process is reading the journal.
                with suppress(sqlite3.Error):
                    self._db.execute("PRAGMA busy_timeout = 0")
                    self._db.execute("PRAGMA journal_mode = DELETE")
                self._db.close()
            self._lock.release()

    async def _commit_queue(self) -> None:
        group, self._queue = self._queue, []
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._commit, group)
            if not self._committed:
                leave_note(self._path.parent)
            self._committed += len(group)
        except Exception as error:  # The waiting matches must be told of any failure.
            self._queue[:0] = group
            self._failure = Paused(
                f"Cannot write to {self._path} ({error}). Check that the disk has room and is "
                "writable. All that was stored before is safe."
            )
        finally:
            self._committing = None

    def _commit(self, group: list[_Write]) -> None:
        if not self._path.exists():
            self._create(group)
            return
        if self._db is None:
            db = sqlite3.connect(self._path, 30, isolation_level=None, check_same_thread=False)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
            self._db = db
        tables = self._apply(self._db, group)
        # SQLite commits to a -wal log beside the file. Rows about money are copied into the file at
        # once, so that they survive the loss of that log. If the copy fails, the log has them.
        if not tables.isdisjoint(_ABOUT_MONEY):
            with suppress(sqlite3.Error):
                self._copy_log(self._db)

    def _copy_log(self, db: sqlite3.Connection) -> None:
        """Copies the log into the main file, or else notes how many calls the log alone may hold.

        The run's own queries block the copy only for a moment, so we wait briefly for a reader.
        We do not wait again for one that has already outlasted that wait.
        """
        db.execute(f"PRAGMA busy_timeout = {0 if self._is_behind else 500}")
        try:
            _, logged, copied = db.execute("PRAGMA wal_checkpoint(FULL)").fetchone()
        finally:
            db.execute("PRAGMA busy_timeout = 30000")
        self._is_behind = copied < logged
        if self._is_behind:
            (calls,) = db.execute("SELECT max(rowid) FROM calls").fetchone()
            leave_note(self._path.parent, calls or 0)

    def _create(self, group: list[_Write]) -> None:
        """Creates the journal under a temporary name, and renames it once it has its first rows.

        An empty journal file is then always a sign of damage, and never of an interrupted start.
        """
        draft = self._path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft, isolation_level=None)) as db:
            db.execute("PRAGMA journal_mode = MEMORY")
            self._apply(db, group)
        draft.replace(self._path)

    def _apply(self, db: sqlite3.Connection, group: list[_Write]) -> Set[str]:
        """Commits the writes together, and returns the tables that they changed."""
        by_statement: dict[str, list[Sequence[Any]]] = {}
        for statement, values in group:
            by_statement.setdefault(statement, []).append(values)
        added = Counter(sql.split()[2] for sql, _ in group)
        with db:
            db.execute("BEGIN IMMEDIATE")
            if not self._committed:
                schema.upgrade(db, schema.format_of(db, self._path))
            for statement in sorted(by_statement, key=lambda sql: sql.startswith("DELETE")):
                db.executemany(statement, by_statement[statement])
            schema.count_in(db, added)
        return added.keys()

    def _write(self, statement: str, values: Sequence[Any]) -> None:
        self._queue.append((statement, values))
        self.written += 1

    def _insert(self, table: str, *values: Any) -> None:
        if table in schema.WITH_CHECKSUM:
            values = (*values, schema.checksum(values))
        self._write(_INSERTS[table], values)

    def settings(
        self, number: int, experiment: Mapping[str, Any], extra_players: Mapping[str, Any]
    ) -> None:
        now = datetime.now(UTC).isoformat()
        self._insert("settings", number, now, _dump(experiment), _dump(extra_players))

    def block(self, scheduled: ScheduledBlock) -> None:
        b = scheduled.block
        tags = {
            key: value for name, key in schema.BLOCK_TAGS.items() if (value := getattr(b, name))
        }
        self._insert("blocks", b.id, b.game, _dump(b.lineup), b.size, int(b.rated), _dump(tags))
        for f in scheduled.fixtures:
            deal = (f.id, f.block, f.game, f.seed, _dump(f.options), _dump(f.players))
            versions = (f.rules_version, f.prompt_version)
            told = (_dump(f.briefs), _dump(f.tags.stored()), f.wording)
            self._insert("matches", *deal, *versions, *told, _dump(f.pins))

    def answer(self, match_id: str, answer: Answer) -> None:
        self._insert("answers", match_id, *vars(answer).values())

    def events(self, match_id: str, first: int, log: Iterable[Told]) -> None:
        for number, told in enumerate(log, first):
            event = told.event
            stored = (type(event).__name__, _dump(told.audience), _dump(event.data()), event.text())
            self._insert("events", match_id, number, told.step, *stored)

    def outcome(
        self, fixture: Fixture, outcome: Outcome, fingerprints: Sequence[Mapping[str, Any]]
    ) -> None:
        values = (_dump(vars(outcome)), _dump(fingerprints))
        self._insert("outcomes", fixture.id, fixture.block, *values)

    def call(
        self, job: str, seat: int, number: int, step: int, game: str, player: str, call: Call
    ) -> None:
        # SQLite returns these numbers as floats, so the checksum has to be taken over floats.
        cost = None if call.cost is None else call.cost + 0.0
        self._insert(
            *("calls", job, seat, number, step, game, player, call.topic, call.verdict),
            *(*vars(call.usage).values(), cost, call.latency + 0.0, call.max_tokens),
            *(call.model, call.host, call.heard, call.follows, call.problem),
            *(call.text, call.reasoning, _dump(call.messages), call.tier, call.reusable),
        )

    def hold(self, hold: StoredHold) -> None:
        self._insert("holds", *hold)

    def release(self, hold_id: int) -> None:
        self._write("DELETE FROM holds WHERE id = ?", (hold_id,))

    def record(self, job: str, kind: str, data: Any) -> None:
        """Store any JSON value. Each combination of `job` and `kind` can be written only once."""
        self._insert("findings", job, kind, _dump(data))
