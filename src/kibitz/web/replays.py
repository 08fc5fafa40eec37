"""Writes a page for every match. A large run's pages are shared out among the cores."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from kibitz.journal.records import Played
from kibitz.reports.sources import Source, opened
from kibitz.web import pages
from kibitz.web.listings import slug

EVENTS_A_PROCESS = 40_000
"""One extra worker process is started for every `EVENTS_A_PROCESS` events in the runs.

Drawing that many events takes about twice as long as starting a process.
"""
_BATCHES_A_PROCESS = 40
_SELDOM = 1_000_000
"""The number of new objects between garbage collections while pages are drawn.

It is high because drawing makes millions of objects and hardly any reference cycles.
"""
_kept_open = ExitStack()


def page_name(source: Source, played: Played) -> str:
    return f"matches/{slug(source.prefix + played.fixture.id)}.html"


@contextmanager
def written(
    sources: Sequence[Source],
    matches: Sequence[Sequence[Played]],
    folder: Path,
    cores: int,
    secrets: bool,
) -> Iterator[None]:
    """Writes every match's page while the caller does other work in the `with` block.

    Worker processes start writing at once. When the `with` block ends, this process writes the
    pages that the workers have not begun.
    """
    events = sum(source.journal.event_count() for source in sources)
    others = min(cores - 1, events // EVENTS_A_PROCESS)
    size = 1 + sum(map(len, matches)) // (_BATCHES_A_PROCESS * (others + 1))
    batches = [
        (run, own[start : start + size])
        for run, own in enumerate(matches)
        for start in range(0, len(own), size)
    ]
    runs, futures = tuple(s.journal.folder for s in sources), dict[int, Future[None]]()
    with ExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_SELDOM)
        # If worker processes cannot be started, this process writes all of the pages below.
        with suppress(OSError, NotImplementedError, BrokenExecutor):
            if others:
                pool = ProcessPoolExecutor(others, multiprocessing.get_context("spawn"), _begin)
                stack.callback(pool.shutdown, cancel_futures=True)
                with _ctrl_c_deferred():
                    for at, batch in enumerate(batches):
                        futures[at] = pool.submit(_write_elsewhere, runs, *batch, folder, secrets)
        yield
        lies = [pages.lies_in(source) for source in sources]
        for at, (run, own) in reversed(list(enumerate(batches))):
            if at not in futures or futures[at].cancel() or futures[at].exception():
                _write(sources[run], lies[run], own, folder, secrets)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Holds back Ctrl-C until the `with` block ends.

    A process that is started meanwhile inherits the blocked signal, so Ctrl-C cannot interrupt it
    while it imports its modules.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _write(
    source: Source,
    lies: dict[str, set[int]],
    matches: Sequence[Played],
    folder: Path,
    secrets: bool,
) -> None:
    for played in matches:
        page = pages.match_page(source, played, lies, secrets=secrets)
        (folder / page_name(source, played)).write_text(page, encoding="utf-8")


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent process handles Ctrl-C.
    gc.set_threshold(_SELDOM)
    # Freezing at exit saves Python from searching every cached shape for reference cycles.
    atexit.register(gc.freeze)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _write_elsewhere(
    runs: tuple[Path, ...], run: int, matches: Sequence[Played], folder: Path, secrets: bool
) -> None:
    _write(*_reopened(runs)[run], matches, folder, secrets)


@cache
def _reopened(runs: tuple[Path, ...]) -> list[tuple[Source, dict[str, set[int]]]]:
    sources, _ = _kept_open.enter_context(opened(runs))
    return [(source, pages.lies_in(source)) for source in sources]
