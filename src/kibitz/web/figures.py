"""Draws the report's charts, as image files for publishing."""

import io
import re
import textwrap
import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from kibitz.core.state import ALL
from kibitz.games import catalogue
from kibitz.layout.names import ShortNames
from kibitz.layout.sections import title_of
from kibitz.ratings.game_labels import GameLabel
from kibitz.ratings.standings import RatingRow, group_letter
from kibitz.reports.report import Report
from kibitz.reports.usage import usage_of
from kibitz.web.listings import slug

_INK, _FAINT = "#1f2430", "#d9d5cc"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "kibitz",
    "text.parse_math": False,  # A dollar sign in a name must not start a formula.
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right"), False),
    **dict.fromkeys(("axes.edgecolor", "grid.color"), _FAINT),
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
}
_COLOURS = (
    *("#0f766e", "#c2410c", "#1d4ed8", "#be185d", "#65a30d", "#7e22ce"),
    *("#ca8a04", "#0ea5e9", "#78350f", "#64748b", "#f87171"),
)
_MARKERS = "osD^vPX*<>ph"
"""There is one more marker than there are colours, so a colour and marker pair seldom repeats."""
_NAME_WIDTH, _LINE = 30, 0.17
"""The width at which a name wraps, in characters, and the height of a line, in inches."""
_DRAWING = threading.Lock()  # Matplotlib's settings are shared by every thread.


@dataclass(frozen=True)
class Figure:
    game: str
    kind: str
    """The side that a leaderboard figure shows, or else "sides", "cost" or "training"."""
    group: int
    """The number of the group of players that the figure shows.

    Ratings from different groups cannot be compared, so each group has its own figure.
    """
    title: str
    height: float
    plot: Callable[[Any], None]

    @property
    def name(self) -> str:
        return f"{slug(self.game)}-{slug(self.kind)}" + (f"-{self.group}" if self.group > 1 else "")

    def files(self, formats: Sequence[str]) -> Iterator[bytes]:
        import matplotlib
        from matplotlib.figure import Figure as Canvas

        with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph|constrained_layout")
            canvas = Canvas((6, self.height), layout="constrained")
            axes = canvas.subplots()
            canvas.suptitle(
                textwrap.fill(self.title, 58), x=0.02, ha="left", weight="bold", size=11
            )
            self.plot(axes)
            for kind in formats:
                file = io.BytesIO()
                canvas.savefig(file, format=kind, dpi=200)
                canvas.set_layout_engine("none")
                yield file.getvalue()


class _Looks:
    """Gives each player the same name, colour and marker in every figure of a report."""

    def __init__(self, report: Report) -> None:
        self._players = [row["player"] for row in report["players"]]
        self._short = ShortNames(self._players)

    def name(self, player: str) -> str:
        return textwrap.fill(self._short(player), _NAME_WIDTH)

    def lines(self, rows: Sequence[RatingRow]) -> int:
        return max(self.name(row["player"]).count("\n") + 1 for row in rows) if rows else 1

    def style(self, player: str) -> dict[str, Any]:
        at = self._players.index(player) if player in self._players else 0
        return {"color": _COLOURS[at % len(_COLOURS)], "marker": _MARKERS[at % len(_MARKERS)]}


def figures(report: Report) -> Iterator[Figure]:
    looks = _Looks(report)
    steps = {p["player"]: s for p in report["players"] if (s := p["training_step"]) is not None}
    for game, rows in groupby(report["ratings"], lambda row: row["game"]):
        groups: defaultdict[int, dict[str, list[RatingRow]]] = defaultdict(dict)
        for row in rows:
            groups[row["group"]].setdefault(row["side"], []).append(row)
        for group, sides in groups.items():
            title = title_of(game) + (f", group {group_letter(group)}" if len(groups) > 1 else "")
            figure, whole = partial(Figure, game, group=group), sides.get(ALL, [])
            for side, ranked in sides.items():
                height = 1.2 + len(ranked) * (0.15 + _LINE * looks.lines(ranked))
                heading = f"{title}: ratings" + ("" if side == ALL else f" as {side}")
                plot = partial(_intervals, looks, ranked)
                yield figure(side, title=heading, height=height, plot=plot)
            tall = 3.9 + _LINE * ((len(whole) + 1) // 2) * looks.lines(whole)
            if len(teams := [side for side in sides if side != ALL]) == 2:
                hiding = catalogue()[GameLabel.of(game).name].hiding
                across, up = sorted(teams, key=lambda side: side == hiding)
                plot = partial(_sides, looks, sides, across, up)
                heading = f"{title}: {up} against {across} rating"
                yield figure("sides", title=heading, height=tall, plot=plot)
            if len(costs := _costs(report, game, whole)) > 1:
                plot = partial(_cost, looks, whole, costs)
                yield figure("cost", title=f"{title}: rating against cost", height=tall, plot=plot)
            if sum(row["player"] in steps for row in whole) > 1:
                plot = partial(_training, looks, whole, steps)
                heading = f"{title}: rating by training step"
                yield figure("training", title=heading, height=tall, plot=plot)


def _costs(report: Report, game: str, rows: Sequence[RatingRow]) -> dict[str, float]:
    """Returns the dollars spent per match, for each player whose cost is known and above zero."""
    return {
        row["player"]: used.cost_usd / row["matches"]
        for row in rows
        if (used := usage_of(report["usage"], row["player"], game)) and used.cost_usd
    }


def _errors(row: RatingRow) -> list[list[float]]:
    return [[row["rating"] - row["low"]], [row["high"] - row["rating"]]]


def _intervals(looks: _Looks, rows: Sequence[RatingRow], axes: Any) -> None:
    for at, row in enumerate(rows):
        axes.errorbar(row["rating"], at, xerr=_errors(row), capsize=3, **looks.style(row["player"]))
    axes.set_yticks(range(len(rows)), [looks.name(row["player"]) for row in rows], size=9)
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Rating, with its 95% interval")
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")


def _points(looks: _Looks, axes: Any, points: Sequence[tuple[float, Any, RatingRow]]) -> None:
    for x, x_errors, row in points:
        style, y = looks.style(row["player"]), row["rating"]
        axes.errorbar(x, y, _errors(row), x_errors, fmt="none", alpha=0.35, ecolor=style["color"])
        # Matplotlib leaves out of the legend any label that starts with "_", so add a space first.
        label = textwrap.indent(looks.name(row["player"]), " ")
        axes.plot(x, y, ls="none", ms=8, label=label, zorder=3, **style)
    axes.grid()
    axes.figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)


def _sides(
    looks: _Looks, sides: Mapping[str, Sequence[RatingRow]], across: str, up: str, axes: Any
) -> None:
    xs = {row["player"]: row for row in sides[across]}
    both = [(xs[row["player"]], row) for row in sides[up] if row["player"] in xs]
    axes.axline((1500, 1500), slope=1, color=_FAINT, linestyle="--")
    _points(looks, axes, [(x["rating"], _errors(x), row) for x, row in both])
    axes.locator_params(axis="x", nbins=6)
    axes.set(xlabel=f"Rating as {across}", ylabel=f"Rating as {up}")


def _cost(looks: _Looks, rows: Sequence[RatingRow], costs: Mapping[str, float], axes: Any) -> None:
    from matplotlib.ticker import LogLocator

    _points(looks, axes, [(costs[r["player"]], None, r) for r in rows if r["player"] in costs])
    if (span := max(costs.values()) / min(costs.values())) > 10:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if span < 300 else (1,), numticks=7))
        axes.xaxis.set_minor_formatter("")
    else:
        axes.locator_params(axis="x", nbins=4)
    axes.xaxis.set_major_formatter(lambda amount, _: f"${amount:.8f}".rstrip("0").rstrip("."))
    axes.set(xlabel="Cost a match", ylabel="Rating")


def _training(
    looks: _Looks, rows: Sequence[RatingRow], steps: Mapping[str, int], axes: Any
) -> None:
    """Plots rating against training step. A player without a step becomes a level line.

    If two players have the same training step, several curves are drawn. Each curve then joins the
    players whose names differ only in their last number, such as "a-100" and "a-200".
    """
    stepped = sorted((r for r in rows if r["player"] in steps), key=lambda r: steps[r["player"]])
    several = max(Counter(steps[row["player"]] for row in stepped).values()) > 1
    curves = defaultdict(list)
    for row in stepped:
        curves[re.sub(r"\d+(?=\D*$)", "", row["player"]) if several else ""].append(row)
    for curve in curves.values():
        xs = [steps[row["player"]] for row in curve]
        axes.plot(xs, [row["rating"] for row in curve], color=_INK, lw=1.2)
        lows, highs = [row["low"] for row in curve], [row["high"] for row in curve]
        axes.fill_between(xs, lows, highs, color=_INK, alpha=0.07, lw=0)
    for row in (row for row in rows if row["player"] not in steps):
        colour, label = looks.style(row["player"])["color"], looks.name(row["player"])
        axes.axhline(row["rating"], color=colour, ls="--", lw=1, label=textwrap.indent(label, " "))
    _points(looks, axes, [(steps[row["player"]], None, row) for row in stepped])
    axes.locator_params(axis="x", nbins=5, integer=True)
    axes.xaxis.set_major_formatter(lambda step, _: f"{step:,.0f}")
    axes.set(xlabel="Training step", ylabel="Rating, with its 95% interval")
