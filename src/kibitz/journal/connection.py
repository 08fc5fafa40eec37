"""Opens a journal's file for reading. If the file cannot be read, the error says why in plain
words.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from kibitz.core import BadInput
from kibitz.journal import schema

SUMMARY_SIGN = b"kibitz report RUN --html DIR"
"""Text that appears in every summary.html that Kibitz writes, and so distinguishes that page from a
user's own file of the same name.
"""
_NOTE = "kibitz-run.txt"
_NOTE_TEXT = f"""This folder is a Kibitz run. All that was played and paid for is in {schema.FILE}.
To move or back up the run, copy the whole folder. To read it, use `kibitz report`.
"""


class Damaged(BadInput):
    """The journal is missing, corrupt or has been edited."""


class NoRun(BadInput):
    """The folder has never held a run."""


def leave_note(folder: Path, calls: int = 0) -> None:
    """Writes a text file into the run's folder that tells the user what to back up.

    If the journal is lost, this note shows that the folder held a run. The caller gives `calls`,
    the number of stored calls, when some of them are only in SQLite's -wal file, so that the loss
    of that file can be detected.
    """
    count = f"Calls stored when this was written: {calls}\n" if calls else ""
    with suppress(OSError):
        (folder / _NOTE).write_text(_NOTE_TEXT + count, encoding="utf-8")


def _has_signs_of_a_run(folder: Path) -> bool:
    """Whether the folder holds other files that a run leaves: kibitz-run.txt, SQLite's -wal file,
    or a summary.html that Kibitz wrote.

    The summary counts because earlier releases did not write kibitz-run.txt.
    """
    if any((folder / name).exists() for name in (_NOTE, f"{schema.FILE}-wal")):
        return True
    with suppress(OSError):
        return SUMMARY_SIGN in (folder / "summary.html").read_bytes()
    return False


class Connection:
    def __init__(self, folder: Path, *, live: bool = False) -> None:
        """A `live` connection sees new writes. Any other sees the journal as it was when opened."""
        self.folder, self._live = folder, live
        self._path = path = folder / schema.FILE
        if not path.is_file() and not _has_signs_of_a_run(folder):
            raise NoRun(f"There is no run in {folder}. Give the folder that a run wrote.")
        lost = Damaged(
            f"{folder} has held a run, but its {schema.FILE} is missing or empty. Starting again "
            "there would spend the budget a second time. Restore the file from a copy, with its "
            "-wal file if it had one. To start afresh, delete the folder or choose another --out."
        )
        # Opening an empty file would delete its -wal log, which may be all that is left of the run.
        if not (path.is_file() and path.stat().st_size):
            raise lost
        try:
            # The file is opened for writing, as SQLite may have to roll back after a crash.
            self._db = sqlite3.connect(path.absolute())
            self._db.row_factory = sqlite3.Row
            if not live:
                self._db.execute("BEGIN")
            if not (version := schema.format_of(self._db, path)):
                raise lost
            schema.view_as_current(self._db, version)
            self._check_length()
        except (sqlite3.Error, BadInput) as error:
            with suppress(AttributeError):
                self.close()
            raise self._unreadable(error) if isinstance(error, sqlite3.Error) else error from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def refuse_if_calls_are_lost(self) -> None:
        note, written = self.folder / _NOTE, 0
        with suppress(OSError, ValueError):
            written = int(note.read_text("utf-8").split()[-1])
        ((stored,),) = self._rows("SELECT coalesce(max(rowid), 0) FROM calls")
        if stored < written:
            raise Damaged(
                f"{self.folder} has lost at least {written - stored} paid calls, which were in "
                f"{schema.FILE}-wal. Restore the folder from a copy. Or delete {note} to go on "
                "without them, in which case the budget will not count what they cost."
            )

    def _check_length(self) -> None:
        """Refuse a file that ends in the middle of a page, which SQLite would fill with zeros.

        Such a file is sound if it has a -wal log, because the log holds the whole page.
        """
        (page,), log = self._db.execute("PRAGMA page_size").fetchone(), Path(f"{self._path}-wal")
        if self._path.stat().st_size % page and not (log.exists() and log.stat().st_size):
            raise sqlite3.DatabaseError("its end is missing")

    def _unreadable(self, error: Exception) -> BadInput:
        cause = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
        if cause.startswith(("BUSY", "LOCKED")):
            return BadInput(f"Another program has locked {self._path}. Close it, or wait for it.")
        if cause.startswith(("READONLY", "CANTOPEN", "PERM", "IOERR", "FULL")):
            return BadInput(
                f"Cannot open {self._path} ({error}). Copy the run to a folder that is writable, "
                "on a disk that has room."
            )
        return Damaged(f"{self._path} is damaged ({error}). Restore it from a copy.")

    def _rows(self, query: str, *values: object, named: bool = True) -> Iterator[Any]:
        """The query's rows, as `sqlite3.Row`s, or as faster plain tuples if not `named`."""
        try:
            cursor = self._db.cursor()
            if not named:
                cursor.row_factory = None
            # `chain` stops an abandoned generator from closing the cursor, which fails if the
            # journal has been closed first.
            yield from chain(cursor.execute(query, values))
        except sqlite3.Error as error:
            raise self._unreadable(error) from None
