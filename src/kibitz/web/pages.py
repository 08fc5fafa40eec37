"""The report's pages, the same whether they are written to disk or served."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from kibitz.core import name
from kibitz.games import catalogue, find, listed
from kibitz.journal.records import Played
from kibitz.layout import sections as layout
from kibitz.reports import labels, sections
from kibitz.reports.habits import REPLY_METRICS
from kibitz.reports.report import Report
from kibitz.reports.sources import Source
from kibitz.web.figures import figures, slug
from kibitz.web.frames import replay_of

STATIC = files("kibitz.web") / "static"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("kibitz.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"slug": slug, "title_of": layout.title_of, "dollars": layout.dollars}
    templates.filters |= {"share": layout.share, "seat_name": name}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def render(template: str, **values: Any) -> str:
    defaults = {"root": "", "static": "static/", "live": False, "inline_css": "", "linked": True}
    return _templates().get_template(template).render(defaults | values)


def summary_page(report: Report, *, alone: bool = False, **values: Any) -> str:
    """`alone`: one file that needs no other, so it has no figures and no links to matches."""
    games: defaultdict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for board, rows in sections.leaderboards(report):
        games[rows[0]["game"]]["boards"].append((board, rows))
    for figure in () if alone else figures(report):
        games[figure.game]["figures"].append(figure)
    for habit in report["metrics"]:
        games[habit["game"]]["metrics"].append(habit)
    for record in report["head_to_head"]:
        games[record["game"]]["head_to_head"].append(record)
    place = {game.name: at for at, game in enumerate(listed(), 1)}
    order = sorted(games, key=lambda label: (place.get(label.partition(" ")[0], 0), label))
    return render(
        "summary.html",
        report=report,
        games={game: games[game] for game in order},
        meanings={game: _meanings(game) for game in order},
        studies=list(sections.study_sections(report)),
        details=list(sections.details(report)),
        totals=list(sections.totals(report)),
        linked=not alone,
        inline_css=STATIC.joinpath("site.css").read_text("utf-8") if alone else "",
        **values,
    )


def _meanings(label: str) -> dict[str, str]:
    game = catalogue().get(label.partition(" ")[0])
    return {**(game.metrics if game else {}), **labels.LABELS, **REPLY_METRICS}


def match_list(sources: Sequence[Source]) -> str:
    """A script rather than JSON, because a page opened from disk may not fetch."""
    rows = []
    for source in sources:
        flagged = source.journal.matches_with_fallbacks()
        for played in source.journal.matches():
            fixture, outcome = played.fixture, played.outcome
            scores = outcome.scores if outcome else [None] * len(fixture.players)
            sides = outcome.sides if outcome else ["all"] * len(fixture.players)
            seats = dict.fromkeys(
                zip(map(source.player, fixture.players), sides, scores, strict=True)
            )
            match_id, game = source.prefix + fixture.id, layout.title_of(source.game_of(fixture))
            ending = outcome.reason if outcome else "unfinished"
            rows.append(
                [match_id, slug(match_id), game, ending, fixture.id in flagged, list(seats)]
            )
    return f"window.MATCHES = {json.dumps(rows, separators=(',', ':'))};\n"


def lies_in(source: Source) -> dict[str, set[int]]:
    """By match, the speeches that a judge has called lies."""
    lies: defaultdict[str, set[int]] = defaultdict(set)
    for found in source.journal.findings(labels.KIND).values():
        lies[found["match"]] |= {a["speech"] for a in found["labels"] or () if a["label"] == "lie"}
    return dict(lies)


def match_page(source: Source, played: Played, lies: dict[str, set[int]], **values: Any) -> str:
    fixture = played.fixture
    return render(
        "replay.html",
        match_id=source.prefix + fixture.id,
        game=find(fixture.game),
        players=[source.player(player) for player in fixture.players],
        outcome=played.outcome,
        origin=fixture.tags.fork,
        prefix=source.prefix,
        forks=[
            each for each in source.forks if each.tags.fork and each.tags.fork.parent == fixture.id
        ],
        replay=replay_of(source.journal, played, lies.get(fixture.id, ())),
        **{"root": "../", "static": "../static/"} | values,
    )
