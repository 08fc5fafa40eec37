"""The report's pages, the same whether they are written to disk or served."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from kibitz.core import name
from kibitz.games import find, listed
from kibitz.journal.records import Played
from kibitz.layout import sections as layout
from kibitz.layout.names import ShortNames
from kibitz.reports import sections
from kibitz.reports.grade_sections import grade_sections
from kibitz.reports.grades import graded_decisions, losing_move
from kibitz.reports.habits import in_order
from kibitz.reports.plans import plan_sections
from kibitz.reports.report import Report
from kibitz.reports.sources import Source
from kibitz.reports.spoilers import hides_its_seating
from kibitz.reports.teams import team_sections
from kibitz.web.figures import figures
from kibitz.web.frames import is_two_seat_board, replay_of
from kibitz.web.listings import habit_id, packed, short_names, slug

STATIC = files("kibitz.web") / "static"
FILTERING = ("matches.html", "habits.html", "search.html")
"""Pages that are the same for every run, and load their data from `listings`."""


@cache
def _templates(package: str) -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("kibitz.web")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"slug": slug, "title_of": layout.title_of, "dollars": layout.dollars}
    templates.filters |= {"share": layout.share, "spaced": layout.spaced, "seat_name": name}
    templates.globals["habit_id"] = habit_id
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def render(template: str, package: str = "kibitz.web", /, **values: Any) -> str:
    """Fills in a template of `package`, which may extend the site's own templates."""
    defaults = {"root": "", "static": "static/", "live": False, "inline_css": "", "linked": True}
    return _templates(package).get_template(template).render(defaults | values)


def summary_page(report: Report, *, alone: bool = False, **values: Any) -> str:
    """`alone`: one file that needs no other, so it has no figures and no links to matches."""
    games: defaultdict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for board, rows in sections.leaderboards(report):
        games[rows[0]["game"]]["boards"].append((board, rows))
    for figure in () if alone else figures(report):
        games[figure.game]["figures"].append(figure)
    for game, habits in groupby(report["metrics"], lambda row: row["game"]):
        games[game]["habits"] += in_order(habits)
    for key in ("head_to_head", "teams", "plans", "grades"):
        own: Sequence[Any] = report[key]
        for row in own:
            games[row["game"]][key].append(row)
    for game, parts in games.items():
        parts["claims"] += sections.claims(report, game)
        parts["sections"] = [
            *team_sections(parts["teams"]),
            *plan_sections(parts["plans"]),
            *grade_sections(parts["grades"]),
        ]
    place = {game.name: at for at, game in enumerate(listed(), 1)}
    order = sorted(games, key=lambda label: (place.get(label.partition(" ")[0], 0), label))
    styles = (STATIC.joinpath(sheet).read_text("utf-8") for sheet in ("site.css", "report.css"))
    return render(
        "summary.html",
        report=report,
        short=ShortNames(row["player"] for row in report["players"]),
        seated=sum(not row["player"].startswith("judge:") for row in report["players"]),
        games={game: games[game] for game in order},
        studies=list(sections.study_sections(report)),
        details=list(sections.details(report)),
        totals=list(sections.totals(report)),
        linked=not alone,
        inline_css="".join(styles) if alone else "",
        **values,
    )


def lies_in(source: Source) -> dict[str, set[int]]:
    """By match, the speeches that the report's judge has called lies."""
    shown = source.labels_by_judge.get(source.judge, {})
    return {
        match: {each["speech"] for each in found["labels"] or () if each["label"] == "lie"}
        for match, found in shown.items()
    }


def match_page(
    source: Source,
    played: Played,
    lies: dict[str, set[int]],
    reader: int | None = None,
    **values: Any,
) -> str:
    """`reader` is the seat of the person whose own page it is, if it is anybody's."""
    fixture, outcome, game = played.fixture, played.outcome, find(played.fixture.game)
    short, lost_by = short_names([source]), None
    players = [short(source.player(player)) for player in fixture.players]
    seated = [] if hides_its_seating(played) else players
    replay = replay_of(source.journal, played, lies.get(fixture.id, ()), reader)
    if outcome:  # Pictures are most of a page, and shrink tenfold.
        replay["pictures"] = packed({key: replay.pop(key) for key in ("parts", "frames")})
        answers = source.journal.answers(fixture.id)
        replay["choices"] = [[a.step, a.seat, a.action] for a in answers if a.kind != "speech"]
        if is_two_seat_board(game, fixture):
            lost_by = losing_move(graded_decisions(source.journal, fixture.id), outcome)
    return render(
        "replay.html",
        match_id=source.prefix + fixture.id,
        game=game,
        players=seated,
        lineup=sorted(set(players)),
        outcome=outcome,
        origin=fixture.tags.fork,
        condition=fixture.tags.condition if seated else "",
        briefs=fixture.briefs if outcome else (),
        lost_by=lost_by,
        prefix=source.prefix,
        forks=[
            each for each in source.forks if each.tags.fork and each.tags.fork.parent == fixture.id
        ],
        replay=replay | {"players": seated},
        **{"root": "../", "static": "../static/"} | values,
    )
