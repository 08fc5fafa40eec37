"""Forecasts how many calls a study has to make one after another.

On the batch tier, that is its number of waves. Matches that are played together share their waves,
so a stage takes as many as its longest match. A study has several stages if its schedule waits for
results, or if its budget or concurrency lets in only some of its matches at a time.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from statistics import NormalDist

from kibitz.budget.costs import Costs
from kibitz.experiment.settings import MOST_IN_FLIGHT, USUAL_IN_FLIGHT
from kibitz.journal.records import Fixture
from kibitz.scheduling.base import Schedule

_NORMAL = NormalDist()
_FUNDED_AT_ONCE = 0.55
"""Forecasts are unsure, so only about this share of the money can be committed at once."""


def calls_in_a_row(
    schedule: Schedule, costs: Costs, waiting: Collection[str], matches: float, budget_share: float
) -> tuple[float, float]:
    """For `matches` more, and its doubt. Only the calls of the `waiting` players are counted.

    `budget_share` is how much of the budget that is left the study will take.
    """
    length, doubt, spread = _one_match(schedule, costs, waiting)
    if not (length and matches):
        return 0, 0
    blocks, given = matches / schedule.seating.width, schedule.experiment.concurrency
    at_once = MOST_IN_FLIGHT if given == USUAL_IN_FLIGHT else given
    stages = max(schedule.stages(matches), _funding_stages(blocks, budget_share))
    longest = length * _longest_of(min(at_once, matches / stages), spread)
    return max(stages * longest, length * matches / at_once), doubt


def waves_left(
    schedules: Mapping[str, Schedule],
    costs: Costs,
    playing: Iterable[tuple[Fixture, int]],
    queued: Mapping[str, int],
    budget_left: float,
) -> float:
    """The likely waves after this one. `playing` has each match in flight, and its step.

    `queued` counts, by game, the matches that are scheduled and not in flight.
    """
    by_game: defaultdict[str, list[tuple[Fixture, int]]] = defaultdict(list)
    for fixture, step in playing:
        by_game[fixture.game].append((fixture, step))
        whole = sum(costs.seat_dollars(fixture.game, player) for player in fixture.players)
        budget_left -= max(whole - costs.spent_on(fixture.id), whole / 4)
    to_start = {
        game: max(0, schedule.size() - schedule.matches) + queued.get(game, 0)
        for game, schedule in schedules.items()
    }
    dollars = sum(
        to_start[game] * share * costs.seat_dollars(game, player)
        for game, schedule in schedules.items()
        for player, share in schedule.shares().items()
    )
    share = dollars / max(budget_left, 1e-9)
    batched = [name for name, player in costs.players.items() if player.is_batched]
    most = 0.0
    for game, schedule in schedules.items():
        later = to_start[game] / max(1, share)
        later = later if later >= schedule.seating.width else 0
        waves = _still_to_play(schedule, costs, batched, [step for _, step in by_game[game]])
        most = max(most, waves + calls_in_a_row(schedule, costs, batched, later, share)[0])
    return most


def _still_to_play(
    schedule: Schedule, costs: Costs, waiting: Collection[str], steps: Collection[int]
) -> float:
    """The waves that the longest match in flight still needs, given how far it has come."""
    length, doubt, spread = _one_match(schedule, costs, waiting)
    if not (length and steps):
        return 0
    game, player = schedule.game.name, next(iter(waiting))
    rehearsal = costs.rehearsal(game, player)
    usual_steps = rehearsal.steps * costs.seat(game, player).calls / rehearsal.calls
    reached = max(1, min(steps)) / usual_steps
    longest = NormalDist(math.log(_longest_of(len(steps), spread)), math.hypot(doubt, spread))
    # The middle of the lengths that are still possible, now that the match has come so far.
    beyond = max(1 - longest.cdf(math.log(reached)), 0.01)
    ends_at = math.exp(longest.inv_cdf(1 - beyond / 2))
    return max(1, length * max(ends_at - reached, reached / 10))


def _one_match(
    schedule: Schedule, costs: Costs, waiting: Collection[str]
) -> tuple[float, float, float]:
    """The calls in a row of an average match, the doubt about that, and the matches' spread."""
    game = schedule.game.name
    shares = {name: share for name, share in schedule.shares().items() if name in waiting}
    if not shares:
        return 0, 0, 0
    rehearsal, first = costs.rehearsal(game, min(shares)), costs.seat(game, min(shares))
    # The longest matches are at the tables where the most waiting players sit.
    width, players = schedule.seating.width, len(schedule.players)
    each = (
        share * players / width * costs.seat(game, name).calls for name, share in shares.items()
    )
    calls = sum(sorted(each)[-width:])
    in_a_row = rehearsal.calls_in_a_row * first.calls / rehearsal.calls
    return min(calls, in_a_row), first.length_doubt, rehearsal.spread


def _longest_of(matches: float, spread: float) -> float:
    """How many times the average length the longest of so many matches is likely to have."""
    return math.exp(spread * _NORMAL.inv_cdf(0.5 ** (1 / max(1, matches))))


def _funding_stages(blocks: float, budget_share: float) -> float:
    """Each stage commits part of what is left, until the study or the money is at an end."""
    if budget_share <= _FUNDED_AT_ONCE:
        return 1
    return 1 + min(1, budget_share) * min(2, math.log2(max(1, blocks)) / 2)
