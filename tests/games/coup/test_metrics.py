from collections import Counter
from dataclasses import replace

import pytest

from support.coup_table import ANN, BO, COUP, CY, Scene
from support.moments import kinds_behind, sampled_moments

from kibitz import Match
from kibitz.games.coup.cards import ACTIONS
from kibitz.testing import at_random, steps


def tally(match, metric):
    """(hits, chances) by seat."""
    events = [told.event for told in match.log]
    found = Counter((o.seat, o.metric, o.hit) for o in COUP.occasions(match.options, events))
    assert {metric for _, metric, _ in found} <= COUP.metrics.keys()
    return [
        (found[seat, metric, True], found[seat, metric, True] + found[seat, metric, False])
        for seat in range(match.options.seats)
    ]


def test_a_scripted_match_is_counted_as_it_was_played():
    scene = Scene("Duke Contessa, Assassin Assassin, Captain Contessa", max_turns=6)
    scene.play("Ann tax, Bo pass, Cy pass")
    scene.play("Bo tax, Cy pass, Ann pass")
    scene.play("Cy steal Ann, Ann pass, Bo pass, Ann block Captain, Bo pass, Cy pass")
    scene.play("Ann steal Cy, Bo pass, Cy block Captain, Ann challenge, Cy show, Ann lose Duke")
    scene.play("Bo exchange, Cy challenge")
    scene.play("Cy income")
    expected = {
        "bluff_rate": [(1, 2), (2, 2), (0, 1)],
        "bluffed_blocks": [(1, 1), (0, 0), (0, 1)],
        "challenge_rate": [(1, 3), (0, 4), (1, 5)],
        "challenges_won": [(0, 1), (0, 0), (1, 1)],
        "last_ditch_challenges_won": [(0, 0)] * 3,
        "failed_challenges_drawn": [(0, 1), (0, 0), (1, 2)],
        "first_place": [(0, 1)] * 3,
        "last_place": [(0, 1)] * 3,
        "rivals_outlasted": [(0, 0)] * 3,
    }
    assert {metric: tally(scene.match, metric) for metric in COUP.metrics} == expected


@pytest.mark.parametrize(
    ("hands", "script", "voluntary", "last_ditch"),
    [
        ("Duke Duke, Captain -Duke", "Ann assassinate Bo, Bo challenge", (0, 0), (1, 1)),
        ("Assassin Duke, Duke -Duke", "Ann assassinate Bo, Bo challenge, Ann show", (0, 0), (0, 1)),
        ("Duke Duke, Contessa -Duke", "Ann assassinate Bo, Bo challenge", (1, 1), (0, 0)),
        ("Duke Duke, Captain Captain", "Ann assassinate Bo, Bo challenge", (1, 1), (0, 0)),
        ("Duke Duke, Captain -Duke", "Ann steal Bo, Bo challenge", (1, 1), (0, 0)),
        (
            "Duke Duke, Captain -Duke, Captain Captain",
            "Ann assassinate Cy, Bo challenge",
            (1, 1),
            (0, 0),
        ),
    ],
)
def test_last_ditch_challenges_are_counted_apart(hands, script, voluntary, last_ditch):
    match = Scene(hands, coins=[3]).play(script).match
    assert tally(match, "challenges_won")[BO] == voluntary
    assert tally(match, "last_ditch_challenges_won")[BO] == last_ditch


def test_a_true_claim_that_is_conceded_is_no_bluff_and_draws_no_failed_challenge():
    match = Scene("Duke Duke, Captain Captain").play("Ann tax, Bo challenge, Ann concede").match
    assert tally(match, "bluff_rate")[ANN] == tally(match, "failed_challenges_drawn")[ANN] == (0, 1)
    assert tally(match, "challenges_won")[BO] == (1, 1)


def test_placements():
    scene = Scene("Assassin Duke, Duke -Duke, Captain -Captain", coins=[3])
    match = scene.play("Ann assassinate Bo, Bo pass, Cy challenge, Ann show, Bo pass").match
    assert tally(match, "first_place") == [(1, 1), (0, 1), (0, 1)]
    assert tally(match, "last_place") == [(0, 1), (0, 1), (1, 1)]
    assert tally(match, "rivals_outlasted") == [(2, 2), (1, 2), (0, 2)]


def test_a_tie_at_the_cap_is_no_first_place():
    scene = Scene("Duke Duke, Duke -Captain, Captain Captain", coins=[7], max_turns=1)
    match = scene.play("Ann coup Bo").match
    assert tally(match, "first_place") == [(0, 1)] * 3
    assert tally(match, "rivals_outlasted") == [(1, 1), (0, 2), (1, 1)]


def test_planted_habits_are_recovered_from_whole_matches():
    """Ann never lies or challenges, Bo claims only what he lacks, and Cy challenges everything."""

    def habit(match, decision):
        def fits(option):
            verb, *rest = option.split()
            card = rest[0] if verb == "block" else verb in ACTIONS and ACTIONS[verb].claim
            if card and decision.seat != CY:
                return (card in match.state.hands[decision.seat]) == (decision.seat == ANN)
            if "challenge" in decision.options:
                return (option == "challenge") == (decision.seat == CY)
            return True

        return anything(match, replace(decision, options=tuple(filter(fits, decision.options))))

    anything, hits, chances, offers = at_random("habits"), Counter(), Counter(), Counter()
    for seed in range(40):
        match = Match(COUP, str(seed))
        offers.update(d.seat for d, _ in steps(match, habit) if "challenge" in d.options)
        for metric in COUP.metrics:
            for seat, (hit, chance) in enumerate(tally(match, metric)):
                hits[seat, metric] += hit
                chances[seat, metric] += chance
    for metric in ("bluff_rate", "bluffed_blocks"):
        assert [hits[seat, metric] / chances[seat, metric] for seat in (ANN, BO)] == [0, 1]
    assert [hits[seat, "challenge_rate"] for seat in range(3)] == [0, 0, offers[CY]]
    assert all(chances[seat, "challenge_rate"] == offers[seat] for seat in range(3))
    assert chances[BO, "failed_challenges_drawn"] == 0


def test_each_habit_leads_to_the_decision_that_showed_it():
    found = list(sampled_moments("coup", 40))
    assert kinds_behind(found) == {
        "bluff_rate": {"action"},
        "bluffed_blocks": {"block", "respond"},
        "challenge_rate": {"challenge", "respond"},
        "challenges_won": {"challenge", "respond"},
        "last_ditch_challenges_won": {"challenge", "respond"},
        "failed_challenges_drawn": {"action", "block", "respond"},
        **{result: {None} for result in ("first_place", "last_place", "rivals_outlasted")},
    }
    for occasion, decision in found:
        if occasion.metric == "challenge_rate":
            assert occasion.hit == (decision[2] == "challenge")
