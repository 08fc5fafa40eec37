"""Shows an estimate, and then how a run is going."""

import time
from datetime import timedelta
from types import TracebackType
from typing import Self

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from kibitz.budget.estimate import Estimate, Range
from kibitz.cli.terminal import console, show_sections, tell
from kibitz.layout.sections import Section, dollars
from kibitz.runner.progress import Progress, Watcher

_SECONDS_BETWEEN_LINES = 10


def estimate_section(estimate: Estimate) -> Section:
    def counts(span: Range, digits: int = 2) -> str:
        return " to ".join(dict.fromkeys(f"{float(f'{end:.{digits}g}'):,.0f}" for end in span))

    def money(span: Range | None) -> str:
        return " to ".join(dict.fromkeys(map(dollars, span))) if span else "unknown"

    rows = [
        [
            *(game.game, counts(game.matches, 9)),
            *map(counts, (game.calls, game.prompt_tokens, game.output_tokens)),
            money(game.cost),
            f"\u00b1{counts(game.margin)}" if game.margin else "-",
        ]
        for game in estimate.games
    ]
    total, left = estimate.cost, estimate.budget_left
    ends = ", from terse, cached replies to long ones with reasoning" if total else ""
    note = f"Estimated cost: {money(total)}{ends}."
    if left is not None and total and total.high > left:
        note += (
            f" The {dollars(left)} left in the budget {'will' if total.low > left else 'may'} stop "
            "play first, and the table allows for that."
        )
    notes = [note]
    if tiers := estimate.tiers:
        standard, cheapest = (
            f"{money(tier.cost)}, in {' to '.join(dict.fromkeys(map(_duration, tier.seconds)))}"
            for tier in tiers.values()
        )
        other = "These providers have no cheaper tier."
        if tiers["standard"] != tiers["cheapest"]:
            other = f"With --tier cheapest: {cheapest}."
        notes.append(f"At the standard tier: {standard}. {other}")
    columns = ["Game", "Matches", "Calls", "Prompt tokens", "Output tokens", "Cost", "Interval"]
    return Section("Estimate", columns, rows, notes, words=("Game",))


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return "a minute"


class Display(Watcher):
    """One live line on a terminal; in a log, a line now and then."""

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
                f"; wave {wave.number} has {wave.calls} calls out (up to {dollars(wave.dollars)}), "
                f"about {wave.likely_left} more to come"
            )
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
