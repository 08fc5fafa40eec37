"""Follows each habit's `at` back to the decision that showed it."""

from collections import defaultdict

from kibitz.core import Match
from kibitz.games import find
from kibitz.testing import at_random, steps, with_bots


def moments(match, policy):
    """Play to the end. Yields each occasion with its (step, kind, action), or with None."""
    made = defaultdict(list)
    for decision, action in steps(match, policy):
        made[decision.seat].append((match.step, decision.kind, action))
    for occasion in match.game.occasions(match.options, [told.event for told in match.log]):
        if occasion.at is None:
            yield occasion, None
        else:
            complete = match.log[occasion.at].step
            last = max(each for each in made[occasion.seat] if each[0] < complete)
            assert last[0] == complete - 1, "`at` must follow straight from the seat's choice"
            yield occasion, last


def sampled_moments(game, matches, **options):
    """Random play reaches the rare moves, and the baselines' talk makes accusations."""
    for seed in map(str, range(matches)):
        for policy in (at_random(seed), with_bots(seed, lambda *_: "baseline")):
            yield from moments(Match(find(game), seed, options), policy)


def kinds_behind(found):
    """{metric: the kinds of decision behind it}, where None stands for the whole match."""
    kinds = defaultdict(set)
    for occasion, decision in found:
        kinds[occasion.metric].add(decision and decision[1])
    return dict(kinds)
