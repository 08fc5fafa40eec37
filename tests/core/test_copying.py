import copy
import pickle

import pytest

from kibitz import Match
from kibitz.core import Chance
from kibitz.games import find, listed


def step(match, chance):
    seat, decision = next(iter(match.pending.items()))
    match.submit(seat, chance.pick(decision.options) if decision.options else "Hello.")


def seen(match):
    return [match.transcript(seat) for seat in range(match.options.seats)], match.pending.keys()


@pytest.mark.parametrize("game", [game.name for game in listed()])
@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_copy_stands_where_the_match_did_and_goes_its_own_way(game, again):
    match, chance = Match(find(game), "copied"), Chance("copied", "moves")
    for _ in range(3):  # An odd number leaves some simultaneous decisions half answered.
        if not match.outcome:
            step(match, chance)
    before = seen(match)
    twin = again(match)
    assert seen(twin) == before
    if not twin.outcome:
        step(twin, chance)
        assert seen(twin) != before
        assert seen(match) == before


def test_a_finished_match_keeps_its_outcome():
    match = Match("coup", "copied")
    match.forfeit(next(iter(match.pending)))
    assert pickle.loads(pickle.dumps(match)).outcome == match.outcome
