"""A run as rows, one at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from kibitz.journal.reader import Journal

Rows = Iterator[dict[str, Any]]


def matches(journal: Journal) -> Rows:
    return (played.row() for played in journal.matches() if played.outcome)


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


def plans(journal: Journal) -> Rows:
    return ({"interview": job, **found} for job, found in journal.findings("plans").items())


EXPORTS: dict[str, Callable[[Journal], Rows]] = {
    export.__name__: export for export in (matches, decisions, labels, plans)
}
