"""Applies the user's filters, to pick the seats that an export or a search covers."""

from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.core.state import ALL
from kibitz.exports.training import RESULTS, Filters
from kibitz.games import find, recall_plugins
from kibitz.journal.reader import Journal
from kibitz.journal.records import Played
from kibitz.reports.grades import graded_decisions
from kibitz.reports.sources import row_of


def seats_in(played: Played, filters: Filters) -> list[int]:
    fixture = played.fixture
    seats = range(len(fixture.players))
    if played.outcome:
        return [seat for seat in seats if filters.admit(played, seat)]
    if filters.result or filters.game not in (None, fixture.game):
        return []
    sides = [seat["side"] for seat in row_of(played)["seats"]] if filters.side else []
    return [
        seat
        for seat in seats
        if filters.player in (None, fixture.players[seat])
        and (not sides or sides[seat] == filters.side)
    ]


def checked(journal: Journal, filters: Filters) -> Filters:
    """Refuses a filter that names nothing in the run, which would otherwise give an empty file."""
    experiment = journal.settings()[-1]
    valid = {
        "game": experiment["games"],
        "player": [*experiment["players"], *journal.extra_players()],
        "result": RESULTS,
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
        graded_decisions(journal, m.fixture.id) for m in journal.matches()
    ):
        raise BadInput("No move of this run is graded yet. Run `kibitz grade` first.")
    return filters
