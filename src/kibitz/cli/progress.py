"""Shows a run's estimated cost and time in the terminal, and then its progress."""

import time
from datetime import timedelta
from types import TracebackType
from typing import Self

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from kibitz.budget.estimate import Estimate
from kibitz.budget.wording import duration, estimate_section
from kibitz.cli.terminal import console, show_sections, tell
from kibitz.layout.sections import dollars
from kibitz.runner.progress import Progress, Watcher

_SECONDS_BETWEEN_LINES = 10


class Display(Watcher):
    """Shows progress as one updating line on a terminal, or a line every ten seconds in a log."""

    def __init__(self) -> None:
        self._console = console(stderr=True)
        self._live = Live(console=self._console, auto_refresh=False, redirect_stdout=False)
        self._began: tuple[float, int] | None = None
        self._logged_at = 0.0
        self._line = self._logged = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._live.stop()
        if not self._console.is_terminal and self._line != self._logged:
            tell(self._line)

    def estimated(self, estimate: Estimate) -> None:
        show_sections([estimate_section(estimate)], stderr=True)

    def progressed(self, progress: Progress) -> None:
        now = time.monotonic()
        since, before = self._began = self._began or (now, progress.finished)
        done, left = (
            progress.finished - before,
            progress.total and progress.total - progress.finished,
        )
        spent = f", {dollars(progress.spent)}{' + unknown' if progress.unpriced else ''} spent"
        if progress.in_doubt:
            spent += f", up to {dollars(progress.in_doubt)} in doubt"
        self._line = (
            f"{progress.finished}{f'/{progress.total}' if progress.total else ''} matches, "
            f"{progress.in_flight} in flight{spent}"
        )
        if (wave := progress.wave) and wave.number:
            self._line += (
                f"; wave {wave.number} has {wave.calls} calls out (up to {dollars(wave.dollars)})"
            )
            if wave.likely_left:
                self._line += f", with about {wave.likely_left} more to come"
            if wave.likely_left and wave.seconds_each:
                self._line += f" ({duration(wave.likely_left * wave.seconds_each)})"
        elif done and left and progress.in_flight:
            self._line += f", about {timedelta(seconds=round((now - since) / done * left))} left"
        if self._console.is_terminal:
            line = Table.grid(padding=(0, 1))
            line.add_row(ProgressBar(progress.total, progress.finished, 16), Text(self._line))
            self._live.start()
            self._live.update(line, refresh=True)
        elif now - self._logged_at > _SECONDS_BETWEEN_LINES and self._line != self._logged:
            self._logged_at, self._logged = now, self._line
            tell(self._line)
