"""Renders the report's HTML pages, both for writing to disk and for serving."""

from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from kibitz.core import name
from kibitz.games import find, listed
from kibitz.journal.records import Played
from kibitz.layout import sections as layout
from kibitz.layout.names import ShortNames
from kibitz.ratings.game_labels import GameLabel
from kibitz.reports.grades import graded_decisions, losing_move
from kibitz.reports.habits import in_order
from kibitz.reports.outline import Part, outline
from kibitz.reports.report import Report
from kibitz.reports.sources import Source
from kibitz.reports.spoilers import hides_its_seating, is_held_back
from kibitz.web.figures import figures
from kibitz.web.frames import is_two_seat_board, replay_of
from kibitz.web.listings import habit_id, packed, short_names, slug

STATIC = files("kibitz.web") / "static"
FILTERING = ("matches.html", "habits.html", "search.html")
"""The pages whose HTML is the same for every run. They load data files that `listings` writes."""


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
    templates.globals |= {"habit_id": habit_id, "habits_in_order": in_order}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def render(template: str, package: str = "kibitz.web", /, **values: Any) -> str:
    """Fills in a template of `package`, which may extend the site's own templates."""
    defaults = {"root": "", "static": "static/", "live": False, "inline_css": "", "linked": True}
    return _templates(package).get_template(template).render(defaults | values)


def summary_page(report: Report, *, alone: bool = False, **values: Any) -> str:
    """Renders the report's main page.

    With `alone`, the page needs no other file, so it has no figures and no links to matches.
    """
    parts, games = list(outline(report)), defaultdict[str, list[Part]](list)
    for part in parts:
        if part.game:
            games[part.game].append(part)
    place = {game.name: at for at, game in enumerate(listed(), 1)}
    order = sorted(games, key=lambda label: (place.get(GameLabel.of(label).name, 0), label))
    styles = (STATIC.joinpath(sheet).read_text("utf-8") for sheet in ("site.css", "report.css"))
    return render(
        "summary.html",
        report=report,
        short=ShortNames(row["player"] for row in report["players"]),
        seated=sum(not row["player"].startswith("judge:") for row in report["players"]),
        games={game: games[game] for game in order},
        overview={part.kind: part.sections for part in parts if not part.game and part.sections},
        figures=[] if alone else list(figures(report)),
        linked=not alone,
        inline_css="".join(styles) if alone else "",
        **values,
    )


def lies_in(source: Source) -> dict[str, set[int]]:
    """Returns, for each match, the numbers of the speeches that the report's judge called lies."""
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
    *,
    secrets: bool = False,
    **values: Any,
) -> str:
    """Renders a replay. If the page is for a person who played, `reader` is that person's seat."""
    fixture, outcome, game = played.fixture, played.outcome, find(played.fixture.game)
    short, lost_by = short_names([source]), None
    players = list(map(short, source.seated(fixture)))
    about = {"match_id": source.prefix + fixture.id, "game": game, "lineup": sorted(set(players))}
    values = about | {"root": "../", "static": "../static/"} | values
    if is_held_back(source, played, secrets):
        return render("held_back.html", **values)
    seated = [] if hides_its_seating(played) else players
    replay = replay_of(source.journal, played, lies.get(fixture.id, ()), reader)
    if outcome:  # Pictures make up most of a page, and packing shrinks them tenfold.
        replay["pictures"] = packed({key: replay.pop(key) for key in ("parts", "frames")})
        answers = source.journal.answers(fixture.id)
        replay["choices"] = [[a.step, a.seat, a.action] for a in answers if a.kind != "speech"]
        if is_two_seat_board(game, fixture):
            lost_by = losing_move(graded_decisions(source.journal, fixture.id), outcome)
    return render(
        "replay.html",
        players=seated,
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
        **values,
    )
