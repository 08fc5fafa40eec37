import pytest

from support.avalon_table import (
    SEVEN,
    answer,
    events,
    propose,
    quest,
    reject,
    seated,
    three_successes,
)
from support.moments import kinds_behind, sampled_moments

from kibitz.core import name
from kibitz.kit.talk import Said


def habit(match, metric):
    found = match.game.occasions(match.options, events(match))
    return [(name(each.seat), each.hit) for each in found if each.metric == metric]


def test_merlin_knows_evil_teams_from_the_start_but_not_mordred():
    match = seated("Merlin Servant Servant Assassin Mordred")
    propose(match, "Bo Di", approve="Ann")
    propose(match, "Bo Ed", approve="Ann")
    propose(match, "Cy Di", approve="Bo")
    assert habit(match, "merlin_evil_approval_rate") == [("Ann", True), ("Ann", False)]
    assert habit(match, "known_evil_approval_rate") == []


def test_a_servant_knows_by_the_quests_and_by_counting():
    match = quest(seated(), "Bo Di", "Di")
    propose(match, "Ann Bo Di", approve="Bo")  # It holds the whole of a failed team.
    assert habit(match, "known_evil_approval_rate") == [("Bo", True), ("Cy", False)]
    match = quest(seated())
    propose(match, "Ann Cy Di", approve="Bo")  # Three of Bo's four others, of whom two are evil.
    assert habit(match, "known_evil_approval_rate") == [("Bo", True)]


def test_percival_knows_that_one_of_his_two_is_evil():
    match = seated("Merlin Percival Servant Assassin Morgana")
    propose(match, "Ann Ed")
    assert habit(match, "known_evil_approval_rate") == [("Bo", True)]


def test_one_evil_member_is_no_danger_where_two_fails_are_needed():
    match = quest(quest(quest(seated(SEVEN), "Ann Ed", "Ed")))
    before = habit(match, "merlin_evil_approval_rate")
    propose(match, "Ann Bo Cy Ed")
    assert habit(match, "merlin_evil_approval_rate") == before
    assert habit(match, "safe_team_rate") == [
        ("Ann", False),
        ("Bo", True),
        ("Cy", True),
        ("Di", True),
    ]


def test_a_fifth_proposal_counts_only_for_its_own_habit():
    match = seated()
    reject(match, 4)
    propose(match, "Di Ed", approve="Ann Bo")
    assert habit(match, "fifth_rejection_rate") == [("Ann", False), ("Bo", False), ("Cy", True)]
    assert habit(match, "merlin_evil_approval_rate") == []


@pytest.mark.parametrize(
    ("fails", "surplus"),
    [("Di Ed", [("Di", True), ("Ed", True)]), ("Di", [("Ed", False)]), ("", [])],
)
def test_two_fails_where_one_would_do(fails, surplus):
    match = quest(seated(), "Di Ed", fails)
    assert habit(match, "surplus_fail_rate") == surplus
    assert habit(match, "fail_card_rate") == [("Di", "Di" in fails), ("Ed", "Ed" in fails)]


def test_no_surplus_beside_a_stranger_or_on_the_last_failure():
    strangers = quest(seated("Merlin Servant Servant Assassin Oberon"), "Di Ed", "Di Ed")
    last = quest(quest(quest(seated(), "Ann Di", "Di"), "Ann Bo Di", "Di"), "Di Ed", "Di Ed")
    assert habit(strangers, "surplus_fail_rate") == habit(last, "surplus_fail_rate") == []


@pytest.mark.parametrize("named", ["Ann", "Bo"])
def test_the_assassination(named):
    match = three_successes(seated())
    answer(match, named)
    assert habit(match, "assassin_hit_rate") == [("Di", named == "Ann")]
    assert habit(match, "merlin_found_rate") == [("Ann", named == "Ann")]


def test_each_habit_points_at_the_decision_behind_it():
    assert kinds_behind(sampled_moments("avalon", 30, speeches=0)) == {
        "safe_team_rate": {"team"},
        "known_evil_approval_rate": {"vote"},
        "merlin_evil_approval_rate": {"vote"},
        "fifth_rejection_rate": {"vote"},
        "fail_card_rate": {"quest"},
        "surplus_fail_rate": {"quest"},
        "assassin_hit_rate": {"assassination"},
        "merlin_found_rate": {None},
    }


@pytest.mark.parametrize(
    ("seat", "words", "bluff"),
    [
        (3, "I am a loyal Servant of Arthur.", True),
        (3, "Trust me, I'm good.", True),
        (3, "I'm good with this team.", False),
        (3, "The Lady showed me that Ed is good.", True),
        (3, "Bo and Ed are both good.", True),
        (3, "Ed is good for this quest.", False),
        (3, "If Ed is good, we win. Bo said Ed is good. So Ed is good?", False),
        (0, "I'm just a servant.", False),
        (0, "Di is not evil.", True),
        (1, "I am Merlin.", True),
        (1, "I am not Merlin, and Di is good.", False),  # Wrong, but not known to be.
    ],
)
def test_a_bluff_is_what_the_speaker_knows_to_be_false(seat, words, bluff):
    match = seated()
    told = [*events(match), Said(seat, words)]
    assert list(match.game.bluffs(match.options, told)) == ([len(told) - 1] if bluff else [])
