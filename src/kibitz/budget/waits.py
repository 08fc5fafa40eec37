"""Forecasts how many calls an experiment has to make one after another.

With a provider's batch API, that is the number of waves, where a wave is a set of batches that are
sent together. Matches that are played at the same time share their waves, so a group of matches
takes as many waves as its longest match. An experiment is played in several such groups, called
stages, if its schedule waits for results, or if its budget or concurrency allows only some of its
matches at a time.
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
"""The share of the remaining budget that can be committed to matches at one time.

The rest is a safety margin, because forecasts are uncertain.
"""


def calls_in_a_row(
    schedule: Schedule, costs: Costs, waiting: Collection[str], matches: float, budget_share: float
) -> tuple[float, float]:
    """Forecasts how many calls must be made one after another to play `matches` more matches.

    Returns that number and its uncertainty. Only the calls of the players in `waiting` are counted.
    `budget_share` is the experiment's cost as a share of the remaining budget.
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
    """Forecasts how many more waves (sets of batches sent together) follow the current one.

    `playing` pairs each match in progress with its step, which counts its rounds of decisions so
    far. `queued` counts, for each game, the matches that are scheduled but not in progress.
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
    """Forecasts how many more waves (sets of batches sent together) the longest match in progress
    needs.

    `steps` holds how many rounds of decisions each match has played so far.
    """
    length, doubt, spread = _one_match(schedule, costs, waiting)
    if not (length and steps):
        return 0
    game, player = schedule.game.name, next(iter(waiting))
    rehearsal = costs.rehearsal(game, player)
    usual_steps = rehearsal.steps * costs.seat(game, player).calls / rehearsal.calls
    reached = max(1, min(steps)) / usual_steps
    longest = NormalDist(math.log(_longest_of(len(steps), spread)), math.hypot(doubt, spread))
    # Take the median of the lengths that are still possible, given how long the match has already
    # lasted.
    beyond = max(1 - longest.cdf(math.log(reached)), 0.01)
    ends_at = math.exp(longest.inv_cdf(1 - beyond / 2))
    return max(1, length * max(ends_at - reached, reached / 10))


def _one_match(
    schedule: Schedule, costs: Costs, waiting: Collection[str]
) -> tuple[float, float, float]:
    """Returns how many calls an average match makes one after another, counting only the `waiting`
    players' calls. It also returns the uncertainty in that number, and how much the number varies
    between matches.
    """
    game = schedule.game.name
    shares = {name: share for name, share in schedule.shares().items() if name in waiting}
    if not shares:
        return 0, 0, 0
    rehearsal, first = costs.rehearsal(game, min(shares)), costs.seat(game, min(shares))
    # The slowest matches are those that seat the most `waiting` players, so count the calls of such
    # a match.
    width, players = schedule.seating.width, len(schedule.players)
    each = (
        share * players / width * costs.seat(game, name).calls for name, share in shares.items()
    )
    calls = sum(sorted(each)[-width:])
    in_a_row = rehearsal.calls_in_a_row * first.calls / rehearsal.calls
    return min(calls, in_a_row), first.length_doubt, rehearsal.spread


def _longest_of(matches: float, spread: float) -> float:
    """Returns the likely length of the longest of `matches` matches, as a multiple of the average
    length.
    """
    return math.exp(spread * _NORMAL.inv_cdf(0.5 ** (1 / max(1, matches))))


def _funding_stages(blocks: float, budget_share: float) -> float:
    """Estimates into how many successive stages the budget will split an experiment.

    Only part of the remaining money is committed at once, so an experiment that needs most of its
    budget takes several stages. `blocks` is the number of groups of matches that must each be
    started as a whole.
    """
    if budget_share <= _FUNDED_AT_ONCE:
        return 1
    return 1 + min(1, budget_share) * min(2, math.log2(max(1, blocks)) / 2)
