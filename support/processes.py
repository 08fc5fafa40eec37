"""Helpers for tests that start a real process, wait for it and interrupt it."""

import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def heed_ctrl_c():
    """A shell has its background jobs ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def rows(table, where="1"):
    with closing(sqlite3.connect("run/journal.sqlite")) as db:
        return db.execute(f"SELECT count(*) FROM {table} WHERE {where}").fetchone()[0]


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stderr
    return done.stdout
