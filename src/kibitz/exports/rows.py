"""A run as rows, one at a time."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.core.state import ALL
from kibitz.exports import training
from kibitz.games import find, recall_plugins
from kibitz.journal.reader import Journal
from kibitz.reports.grades import graded_choices
from kibitz.reports.sources import row_of
from kibitz.studies import studies

Rows = Iterator[dict[str, Any]]


def matches(journal: Journal) -> Rows:
    return (played.row() for played in journal.matches() if played.outcome)


def unfinished(journal: Journal) -> Rows:
    """The matches that have begun, without scores. `kibitz.rate` allows for how they could end."""
    recall_plugins(journal.settings()[-1])
    left = (played for played in journal.matches() if played.outcome is None)
    return (row_of(played) for played in left if journal.has_begun(played.fixture.id))


def decisions(journal: Journal) -> Rows:
    for played in journal.matches():
        fixture, by_place = played.fixture, defaultdict(list)
        for step, seat, call in journal.calls(fixture.id):
            by_place[step, seat].append(call)
        for answer in journal.answers(fixture.id):
            calls = by_place[answer.step, answer.seat]
            costs = [call.cost for call in calls]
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
            }


def labels(journal: Journal) -> Rows:
    for found in journal.findings("labels").values():
        players = journal.match(found["match"]).fixture.players
        for label in found["labels"] or ():
            yield {"match": found["match"], "player": players[label["seat"]], **label} | {
                "model_labelled_by": found["judge"].removeprefix("judge:")
            }


_PLAIN = {rows.__name__: rows for rows in (matches, unfinished, decisions, labels)}
_TRAINING = {rows.__name__: rows for rows in (training.sft, training.preferences)}


def export(journal: Journal, what: str, filters: training.Filters) -> Rows:
    if what == "preferences" and filters.max_loss is not None:
        raise BadInput("The most value lost is a filter for sft. Filter preferences on `margin`.")
    if what in _TRAINING:
        return _TRAINING[what](journal, _checked(journal, filters))
    if what not in _PLAIN:
        recall_plugins(journal.settings()[-1])
    plain = {
        name: rows for each in studies().values() for name, rows in each.exports.items()
    } | _PLAIN
    if what not in plain:
        raise unknown("export", what, [*plain, *_TRAINING])
    if filters != training.Filters():
        raise BadInput(f"Filters are for sft and preferences, not for {what}.")
    return iter(plain[what](journal))


def _checked(journal: Journal, filters: training.Filters) -> training.Filters:
    """A mistyped filter would give an empty file and no hint of why."""
    experiment = journal.settings()[-1]
    valid = {
        "game": experiment["games"],
        "player": [*experiment["players"], *journal.extra_players()],
        "result": training.RESULTS,
    }
    if filters.side:
        recall_plugins(experiment)
        valid["side"] = sorted(
            {s for game in experiment["games"] for s in find(game).sides or [ALL]}
        )
    for key, choices in valid.items():
        if (given := getattr(filters, key)) is not None and given not in choices:
            raise unknown(key, given, choices)
    if filters.max_loss is not None and not any(
        graded_choices(journal, m.fixture.id) for m in journal.matches()
    ):
        raise BadInput("No move of this run is graded yet. Run `kibitz grade` first.")
    return filters
