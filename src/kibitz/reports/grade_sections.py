"""Lays out the report's `grades` as tables."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import cast

from kibitz.core import name
from kibitz.layout.sections import Section, share, spaced, title_of
from kibitz.ratings.proportions import Lead, ShareRow
from kibitz.reports.grade_totals import EstimateRow, GradeRow

_MEASURES = ("value_lost", "blunders", "inaccuracies", "missed_wins", "missed_blocks")
"""The measures of error in games that a solver grades, in the order in which they are shown."""
_MOST_LEADS = 4
_MISTAKES_SHOWN = 3


def grade_sections(rows: Sequence[GradeRow]) -> Iterator[Section]:
    for game, same in groupby(rows, lambda row: row["game"]):
        title, results = title_of(game), list(same)
        if errors := [row for row in results if "edge" not in row]:
            yield _errors(title, errors)
        if estimates := [cast(EstimateRow, row) for row in results if "edge" in row]:
            yield _edge_and_value_lost(title, estimates)
            yield _value_lost_by_kind(title, estimates)
            if any(row["moments"] for row in estimates):
                yield _worst_mistakes(title, estimates)


def _mean(row: ShareRow, style: str = ".3f") -> str:
    middle = row["hits"] / row["chances"]
    return f"{middle:{style}} ({row['low']:{style}} to {row['high']:{style}})"


def _errors(title: str, results: Sequence[GradeRow]) -> Section:
    def figures(row: GradeRow) -> list[str]:
        if row["name"] == "value_lost":
            return [_mean(row), f"{row['random']:.3f}"]
        return [share(row), f"{row['random']:.0%}"]

    rows = [
        [spaced(row["name"]), row["player"], *figures(row), str(row["chances"])]
        for row in sorted(results, key=lambda row: _MEASURES.index(row["name"]))
    ]
    columns = ["Measure", "Player", "Per move (95% interval)", "Random play", "Moves"]
    notes = ["Only moves where the choice mattered count. Value lost includes estimated values."]
    leads = [
        (f"{row['player']} makes fewer {row['name']} than", lead)
        for row in results
        if row["name"] in ("blunders", "inaccuracies") and (lead := row["lead"])
    ]
    notes += _notes_on_leads(leads, ".0%")
    return Section(f"{title}: graded moves", columns, rows, notes, ("Measure", "Player"))


def _edge_and_value_lost(title: str, results: Sequence[EstimateRow]) -> Section:
    def figures(row: EstimateRow) -> list[str]:
        return [_mean(row["edge"], "+.3f"), _mean(row), f"{row['random']:.3f}", str(row["chances"])]

    columns = ["Player", "Edge per match", "Value lost per decision", "Random play", "Decisions"]
    rows = [[row["player"], *figures(row)] for row in results]
    notes = [
        "These are estimates from what each seat knew at the time, with 95% intervals, and are no "
        "part of the ratings. Value lost is the score given up against a reference player. Edge "
        "is the gain over typical play, and the better guide to who is stronger."
    ]
    leads = [
        (f"{row['player']} has more edge than", lead) for row in results if (lead := row["lead"])
    ]
    notes += _notes_on_leads(leads, ".3f")
    return Section(f"{title}: graded decisions, as estimated", columns, rows, notes)


def _notes_on_leads(leads: Sequence[tuple[str, Lead]], style: str) -> Iterator[str]:
    """Yields a sentence for each lead of one player over the next.

    If there are many leads, only the statistically clear ones get a sentence. Each lead comes with
    the words that start its sentence, and `style` is the format of its numbers.
    """
    shown = [each for each in leads if each[1]["separated"] or len(leads) <= _MOST_LEADS]
    for start, gap in shown:
        yield (
            f"{start} {gap['over']}, by {gap['by']:{style}} ({gap['low']:+{style}} to "
            f"{gap['high']:+{style}}){'' if gap['separated'] else ': not separated'}."
        )
    if len(shown) < len(leads):
        yield f"No {'other ' if shown else ''}player is separated from the next."


def _value_lost_by_kind(title: str, results: Sequence[EstimateRow]) -> Section:
    kinds = sorted({each["kind"] for row in results for each in row["kinds"]})

    def figures(row: EstimateRow) -> list[str]:
        matches = row["per_match"]["chances"]
        cells = {
            each["kind"]: f"{each['hits'] / matches:.3f} ({each['chances']})"
            for each in row["kinds"]
        }
        return [*(cells.get(kind, "-") for kind in kinds), f"{row['hits'] / matches:.3f}"]

    rows = [[row["player"], *figures(row)] for row in results]
    note = "Value lost per match, and in brackets the number of such decisions in all matches."
    columns = ["Player", *(kind.capitalize() for kind in kinds), "All"]
    return Section(f"{title}: value lost by kind, as estimated", columns, rows, [note])


def _worst_mistakes(title: str, results: Sequence[EstimateRow]) -> Section:
    rows = [
        [
            row["player"],
            f"{mistake['match']}, step {mistake['step']}, as {name(mistake['seat'])}",
            f"{mistake['action']}, not {mistake['best_action']}",
            f"{mistake['loss']:.2f}",
            "; ".join(f"{chance:.0%} that {what}" for what, chance in mistake["odds"].items()),
        ]
        for row in results
        for mistake in row["moments"][:_MISTAKES_SHOWN]
    ]
    columns = ["Player", "Moment", "Chose", "Lost", "Odds that it faced"]
    words = [column for column in columns if column != "Lost"]
    return Section(f"{title}: worst moments, as estimated", columns, rows, words=words)
