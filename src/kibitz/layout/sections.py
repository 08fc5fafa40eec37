"""Defines a report's titled tables, and formats numbers for the terminal, Markdown and pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.games import catalogue
from kibitz.ratings.game_labels import GameLabel
from kibitz.ratings.proportions import Gap, ShareRow


@dataclass(frozen=True)
class Section:
    title: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()
    words: Sequence[str] = ("Player",)
    """The columns that hold words rather than figures."""


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if abs(amount) >= 0.1 or not amount else f"${amount:.4f}"


def share(row: ShareRow | None) -> str:
    if row is None:
        return "-"
    return f"{row['hits'] / row['chances']:.0%} ({row['low']:.0%} to {row['high']:.0%})"


def points(gap: Gap | None) -> str:
    return f"{gap['by']:+.0%} ({gap['low']:+.0%} to {gap['high']:+.0%})" if gap else "-"


def title_of(game: str) -> str:
    """Returns a game's title, followed by whatever its label adds, as in "Coup (rules 1)"."""
    name = GameLabel.of(game).name
    title = catalogue()[name].title if name in catalogue() else name.capitalize()
    return title + game.removeprefix(name)


def spaced(name: str) -> str:
    return name.replace("_", " ")
