"""Puts a report's parts (findings, ratings, habits and so on) in order.

The terminal and Markdown print every part's tables in turn. The site gathers the parts that are
about one game under one heading, in the same order.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from kibitz.layout.sections import Section
from kibitz.reports import sections
from kibitz.reports.grade_sections import grade_sections
from kibitz.reports.plans import plan_sections
from kibitz.reports.report import Report
from kibitz.reports.teams import team_sections
from kibitz.studies import studies

_HEADLINE = ("findings", "ratings", "teams", "plans", "studies", "grades", "totals")
"""The kinds of report part that go in the short summary, which is printed when a run ends."""


class Part(NamedTuple):
    kind: str
    sections: Sequence[Section]
    """The part as tables of text. There are none if only the site shows this part."""
    game: str | None = None
    """The game that the part is about, or None if it is about the whole report."""
    rows: Sequence[Any] = ()
    """The report's rows behind the part, from which the site draws bars and links."""


def outline(report: Report, split_by: str | None = None) -> Iterator[Part]:
    """Yields the parts of the report, such as findings and ratings, in the order to show them.

    `split_by` is "side", "role" or "opponent", to break each habit's rate down that way.
    """
    yield Part("findings", sections.findings(report, main=True))
    for (game, _), same in groupby(report["ratings"], lambda row: (row["game"], row["side"])):
        rows = list(same)
        yield Part("ratings", [sections.leaderboard(report, rows)], game, rows)
    yield from _for_each_game("teams", report["teams"], team_sections)
    yield from _for_each_game("plans", report["plans"], plan_sections)
    of_studies = (studies()[name].sections(rows) for name, rows in report["studies"].items())
    yield Part("studies", [section for own in of_studies for section in own])
    yield from _for_each_game("grades", report["grades"], grade_sections)
    yield Part("more findings", sections.findings(report, main=False))
    yield from _for_each_game("head to head", report["head_to_head"], lambda _: ())
    yield from _for_each_game("habits", report["metrics"], partial(sections.habits, split_by))
    for played in report["games"]:
        if claims := list(sections.claims(report, played["game"])):
            yield Part("claims", claims, played["game"])
    yield Part("instructions", list(sections.instructions(report)))
    yield Part("details", list(sections.details(report)))
    yield Part("totals", [Section("Totals", notes=list(sections.totals(report)))])


def _for_each_game(
    kind: str, rows: Iterable[Mapping[str, Any]], lay_out: Callable[[Any], Iterable[Section]]
) -> Iterator[Part]:
    by_game = defaultdict(list)
    for row in rows:
        by_game[row["game"]].append(row)
    for game, own in by_game.items():
        yield Part(kind, list(lay_out(own)), game, own)


def everything(report: Report, split_by: str | None = None) -> list[Section]:
    return [section for part in outline(report, split_by) for section in part.sections]


def headline(report: Report) -> list[Section]:
    """Returns only the sections that say what stands out, who is best, and what the run cost."""
    parts = (part for part in outline(report) if part.kind in _HEADLINE)
    return [section for part in parts for section in part.sections]
