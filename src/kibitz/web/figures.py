"""The report's figures, as files to publish."""

import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from kibitz.core.state import ALL
from kibitz.games import catalogue
from kibitz.layout.sections import title_of
from kibitz.ratings.standings import RatingRow
from kibitz.reports.report import Report

_INK, _ACCENT, _FAINT = "#1f2430", "#0f766e", "#d9d5cc"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "kibitz",
    "text.parse_math": False,  # Names may hold dollar signs.
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right"), False),
    **dict.fromkeys(("axes.edgecolor", "grid.color"), _FAINT),
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
}
_DRAWING = threading.Lock()  # Matplotlib's settings are shared by every thread.


@dataclass(frozen=True)
class Figure:
    game: str
    kind: str
    """A side, for a leaderboard; else "sides" or "cost"."""
    title: str
    height: float
    plot: Callable[[Any], None]

    @property
    def name(self) -> str:
        return f"{slug(self.game)}-{slug(self.kind)}"

    def files(self, formats: Sequence[str]) -> Iterator[bytes]:
        import matplotlib
        from matplotlib.figure import Figure as Canvas

        with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph|constrained_layout")
            canvas = Canvas((5.2, self.height), layout="constrained")
            axes = canvas.subplots()
            canvas.suptitle(self.title, x=0.02, ha="left", weight="bold", size=11)
            self.plot(axes)
            for kind in formats:
                file = io.BytesIO()
                canvas.savefig(file, format=kind, dpi=200)
                canvas.set_layout_engine("none")
                yield file.getvalue()


def slug(label: str) -> str:
    """Safe in a file's name and an address, and different for different labels."""
    return re.sub(r"[^a-z0-9_-]", lambda found: f"~{ord(found[0]):x}~", label)


def figures(report: Report) -> Iterator[Figure]:
    for game, rows in groupby(report["ratings"], lambda row: row["game"]):
        title, sides = title_of(game), {}
        for side, same in groupby(rows, lambda row: row["side"]):
            sides[side] = ranked = list(same)
            heading = title if side == ALL else f"{title}, as {side}"
            yield Figure(game, side, heading, 1.1 + 0.32 * len(ranked), partial(_intervals, ranked))
        if len(teams := [side for side in sides if side != ALL]) == 2:
            hiding = catalogue()[game.partition(" ")[0]].hiding
            across, up = sorted(teams, key=lambda side: side == hiding)
            heading = f"{up.capitalize()} against {across} rating"
            yield Figure(game, "sides", heading, 3.8, partial(_sides, sides, across, up))
        if len(costs := _costs(report, game, sides.get(ALL, ()))) > 1:
            yield Figure(
                game, "cost", "Rating against cost", 3.8, partial(_cost, sides[ALL], costs)
            )


def _costs(report: Report, game: str, rows: Sequence[RatingRow]) -> dict[str, float]:
    """Dollars a match, for the players whose cost is known and above zero."""
    costs = {}
    for row in rows:
        own = [u for u in report["usage"] if u["player"] == row["player"]]
        spent = [u["cost_usd"] for u in own if game in (u["game"], "overall")]
        if None not in spent and (total := sum(filter(None, spent))):
            costs[row["player"]] = total / row["matches"]
    return costs


def _errors(row: RatingRow) -> list[list[float]]:
    return [[row["rating"] - row["low"]], [row["high"] - row["rating"]]]


def _short(name: str) -> str:
    return name if len(name) <= 32 else f"\u2026{name[-31:]}"


def _intervals(rows: Sequence[RatingRow], axes: Any) -> None:
    for at, row in enumerate(rows):
        axes.errorbar(row["rating"], at, xerr=_errors(row), fmt="o", color=_ACCENT, capsize=3)
    axes.set_yticks(range(len(rows)), [_short(row["player"]) for row in rows])
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Rating, with its 95% interval")
    axes.grid(axis="x")


def _points(axes: Any, points: Sequence[tuple[float, Any, RatingRow]]) -> None:
    """Each player has its own marker, so the legend needs no colour."""
    for at, (x, x_errors, row) in enumerate(points):
        marker = "osD^vPX*<>ph"[at % 12]
        y, label = row["rating"], f" {_short(row['player'])}"
        axes.errorbar(x, y, _errors(row), x_errors, fmt="none", alpha=0.45, ecolor=f"C{at}")
        axes.plot(x, y, marker, color=f"C{at}", ms=8, label=label)
    axes.grid()
    axes.figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    axes.figure.set_figheight(axes.figure.get_figheight() + 0.1 * len(points))


def _sides(sides: Mapping[str, Sequence[RatingRow]], across: str, up: str, axes: Any) -> None:
    xs = {row["player"]: row for row in sides[across]}
    both = [(xs[row["player"]], row) for row in sides[up] if row["player"] in xs]
    axes.axline((1500, 1500), slope=1, color=_FAINT, linestyle="--")
    _points(axes, [(x["rating"], _errors(x), row) for x, row in both])
    axes.set(xlabel=f"As {across}", ylabel=f"As {up}")


def _cost(rows: Sequence[RatingRow], costs: Mapping[str, float], axes: Any) -> None:
    _points(axes, [(costs[row["player"]], None, row) for row in rows if row["player"] in costs])
    if max(costs.values()) > 10 * min(costs.values()):
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter("")
    axes.xaxis.set_major_formatter(lambda dollars, _: f"${dollars:.3g}")
    axes.set(xlabel="Cost a match", ylabel="Rating")
