"""Yields a run's data as the rows that `kibitz export` writes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.core.players import REPLIES
from kibitz.core.state import ALL
from kibitz.exports import training
from kibitz.exports.filters import checked, seats_in
from kibitz.exports.training import Filters
from kibitz.games import recall_plugins
from kibitz.journal.reader import Journal
from kibitz.journal.records import Played
from kibitz.reports import questions
from kibitz.reports.grades import graded_decisions
from kibitz.reports.labels import by_judge, judge_name
from kibitz.reports.plans import interviews
from kibitz.reports.roles import roles_in
from kibitz.reports.sources import row_of, sources_of
from kibitz.studies import studies

Rows = Iterator[dict[str, Any]]


def _fitting(journal: Journal, filters: Filters) -> Iterator[tuple[Played, list[int]]]:
    """Yields each match in which some seat passes the filters, with the seats that pass."""
    for played in journal.matches(filters.game):
        if seats := seats_in(played, filters):
            yield played, seats


def _anchor(journal: Journal) -> dict[str, Any]:
    anchor = journal.settings()[-1].get("anchor")
    return {"anchor": anchor} if anchor else {}


def matches(journal: Journal, filters: Filters) -> Rows:
    """Yields a row for each finished match.

    Players are named as in the report, so that rating these rows gives the report's ratings.
    """
    anchor, ((source,), _) = _anchor(journal), sources_of([journal])
    for played, _ in _fitting(journal, filters):
        if played.outcome:
            row: dict[str, Any] = {**played.row(), **anchor}
            for seated, label in zip(row["seats"], source.seated(played.fixture), strict=True):
                seated["player"] = label
            if set(played.outcome.sides) != {ALL}:
                dealt, final = roles_in(journal.events(played.fixture.id))
                for seat, role in dealt.items():
                    row["seats"][seat] |= {"role": role, "final_role": final[seat]}
            yield row


def unfinished(journal: Journal, filters: Filters) -> Rows:
    """Yields the matches in play, without scores. `kibitz.rate` allows for how they could end."""
    anchor = _anchor(journal)
    left = (played for played, _ in _fitting(journal, filters) if played.outcome is None)
    return ({**row_of(played), **anchor} for played in left if journal.has_begun(played.fixture.id))


def events(journal: Journal, filters: Filters) -> Rows:
    for played, _ in _fitting(journal, filters):
        for event in journal.events(played.fixture.id):
            yield {
                "match": played.fixture.id,
                "game": played.fixture.game,
                "step": event.step,
                "type": event.kind,
                "data": event.data,
                "text": event.text,
                "audience": None if event.audience is None else list(event.audience),
            }


def decisions(journal: Journal, filters: Filters) -> Rows:
    for played, seats in _fitting(journal, filters):
        fixture, by_place = played.fixture, defaultdict(list)
        for step, seat, call in journal.calls(fixture.id):
            by_place[step, seat].append(call)
        answers = [answer for answer in journal.answers(fixture.id) if answer.seat in seats]
        if (most := filters.max_loss) is not None:
            sound = {
                (m.step, m.seat) for m in graded_decisions(journal, fixture.id) if m.loss <= most
            }
            answers = [answer for answer in answers if (answer.step, answer.seat) in sound]
        for answer in answers:
            calls = by_place[answer.step, answer.seat]
            costs = [call.cost for call in calls]
            replies = [c for c in calls if c.purpose == "move" and c.verdict in REPLIES]
            yield {
                "match": fixture.id,
                "game": fixture.game,
                "player": fixture.players[answer.seat],
                **vars(answer),
                "calls": [call.verdict for call in calls if call.purpose == "move"],
                **{
                    f"{kind}_tokens": sum(getattr(call.usage, kind) for call in calls)
                    for kind in ("prompt", "cached", "output", "reasoning")
                },
                "cost_usd": None if None in costs else sum(cost or 0.0 for cost in costs),
                "seconds": round(sum(call.latency for call in calls), 3),
                "model": calls[-1].model if calls else None,
                "host": calls[-1].host if calls else None,
                "reply": replies[-1].text if replies else "",
                "reasoning": replies[-1].reasoning if replies else "",
            }


def labels(journal: Journal, filters: Filters) -> Rows:
    for rank, (judge, records) in enumerate(by_judge(journal).items()):
        by = {"model_labelled_by": judge_name(judge), "in_report": rank == 0}
        for match, found in records.items():
            played = journal.match(match)
            seats = seats_in(played, filters)
            for label in found["labels"] or ():
                if label["seat"] in seats:
                    about = {"match": match, "player": played.fixture.players[label["seat"]]}
                    yield about | label | by


def answers(journal: Journal, filters: Filters) -> Rows:
    """Yields the answers to the user's own questions, from every judge and for every wording."""
    shown = [*questions.in_force(journal).values()]
    asked = [*shown, *questions.replaced(journal)]
    for subject, game, players in _subjects(journal, filters):
        for each in asked:
            found = questions.answers_to(journal, each, subject) or {"rows": ()}
            for row in (row for row in found["rows"] if row["seat"] in players):
                yield {
                    "match": subject,
                    "game": game,
                    "player": players[row["seat"]],
                    "name": each.name,
                    "question": each.question,
                    "about": found["about"],
                    **row,
                    "model_labelled_by": judge_name(each.judge),
                    "in_report": each in shown,
                }


def _subjects(journal: Journal, filters: Filters) -> Iterator[tuple[str, str, dict[int, str]]]:
    """Yields each match or interview that passes the filters, as (id, game, players by seat).

    An interview is a conversation before play in which a player writes its plans.
    """
    for played, seats in _fitting(journal, filters):
        fixture = played.fixture
        yield fixture.id, fixture.game, {seat: fixture.players[seat] for seat in seats}
    for each in () if filters.side or filters.result else interviews(journal):
        if filters.game in (None, each.game) and filters.player in (None, each.player):
            yield each.id, each.game, {0: each.player}


def habits(journal: Journal, filters: Filters) -> Rows:
    """Yields each habit's overall row, and then its rows by side, role and opponent."""
    # This is imported here because it loads the ratings' libraries, which other exports do not
    # need.
    from kibitz.reports.report import report

    if filters.result:
        raise BadInput("Habits cannot be filtered by result. Export decisions to use --result.")
    for habit in report([journal.folder])["metrics"]:
        if filters.game in (None, habit["game"]) and filters.player in (None, habit["player"]):
            about = {"game": habit["game"], "player": habit["player"], "name": habit["name"]}
            parts: list[Any] = [{"by": None, "value": None, **habit}, *habit["splits"]]
            for part in parts:
                if not filters.side or (part["by"], part["value"]) == ("side", filters.side):
                    keys = ("by", "value", "hits", "chances", "low", "high")
                    labelled = {"model_labelled": habit["model_labelled"]}
                    yield about | {key: part[key] for key in keys} | labelled


_OWN = (matches, unfinished, events, decisions, habits, labels, answers)
_EXPORTS = {rows.__name__: rows for rows in (*_OWN, training.sft, training.preferences)}


def export(journal: Journal, what: str, filters: Filters) -> Rows:
    if what not in _EXPORTS or what == "unfinished":
        recall_plugins(journal.settings()[-1])
    of_studies = {name: rows for each in studies().values() for name, rows in each.exports.items()}
    if what not in _EXPORTS and what not in of_studies:
        raise unknown("export", what, [*_EXPORTS, *of_studies])
    if filters.max_loss is not None and what not in ("sft", "decisions"):
        hint = " Filter preferences on `margin`." if what == "preferences" else ""
        raise BadInput(f"--max-loss filters only sft and decisions, not {what}.{hint}")
    if (filters.reasoning or filters.per_turn) and what not in ("sft", "preferences"):
        raise BadInput(f"--reasoning and --per-turn shape training data, not {what}.")
    if filters.hindsight and what != "preferences":
        raise BadInput(f"--hindsight is for preferences, not {what}.")
    checked(journal, filters)
    if what in _EXPORTS:
        return _EXPORTS[what](journal, filters)
    if replace(filters, game=None, player=None) != Filters():
        raise BadInput(f"The {what} export can be filtered only by game or player.")
    return _of_study(of_studies[what](journal), filters)


def _of_study(rows: Iterable[dict[str, Any]], filters: Filters) -> Rows:
    wanted = {"game": filters.game, "player": filters.player}
    for row in rows:
        if all(value in (None, row.get(key, value)) for key, value in wanted.items()):
            yield row
