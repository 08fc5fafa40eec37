"""Each habit is planted in a scripted match. Results read {seat's name: hit}."""

import pytest
from games.moments import kinds_behind, sampled_moments

from kibitz.core import Match, name
from kibitz.games import find
from kibitz.testing import at_random, play_out

GAME = find("onuw")
PLAIN = "Werewolf Seer Robber Troublemaker Villager | Werewolf Villager Villager"
PAIR = "Werewolf Werewolf Minion Robber Villager | Seer Villager Villager"


def occasions(match):
    return list(GAME.occasions(match.options, [told.event for told in match.log]))


def found(match, metric):
    hits = [(name(each.seat), each.hit) for each in occasions(match) if each.metric == metric]
    assert len(hits) == len(dict(hits))
    return dict(hits)


def test_wolf_votes(play):
    match = play(PLAIN, votes="Bo Ann Ann Ed Di")
    assert found(match, "wolf_vote_rate") == {"Bo": True, "Cy": True, "Di": False, "Ed": False}


def test_wolf_votes_follow_the_final_cards_and_leave_out_turned_seats(play):
    match = play(PLAIN, {"Cy": "rob Ann"}, "Cy Ann Ann Cy Cy")
    assert found(match, "wolf_vote_rate") == {"Bo": False, "Di": True, "Ed": True}


def test_no_vote_is_judged_without_a_wolf_to_find(play):
    match = play("Villager Villager Villager | Werewolf Werewolf Seer", votes="Bo Ann Ann")
    assert occasions(match) == []


def test_groupthink_and_dissent_under_a_wrong_plurality(play):
    match = play(PLAIN, votes="Ed Ed Ed Ann Bo")
    assert found(match, "groupthink_rate") == {"Bo": True, "Cy": True, "Di": False}
    dissent = {"Bo": False, "Cy": False, "Di": True, "Ed": False}
    assert found(match, "correct_dissent_rate") == dissent


def test_a_right_plurality_or_none_gives_no_chance_to_follow_or_dissent(play):
    for votes in ("Bo Ann Ann Ann Ann", None):
        match = play(PLAIN, votes=votes)
        assert found(match, "groupthink_rate") == found(match, "correct_dissent_rate") == {}


def test_a_seats_own_vote_does_not_make_the_plurality_that_it_follows(play):
    assert found(play(PLAIN, votes="Ed Ed Ann Bo Cy"), "groupthink_rate") == {
        "Cy": False,
        "Di": False,
    }


def test_a_table_agrees_only_on_one_real_wolf(play):
    def agreed(deal, votes):
        return list(found(play(deal, votes=votes), "table_agreement_rate").values())

    assert agreed(PLAIN, "Bo Ann Ann Ann Ann") == [True]
    assert agreed(PLAIN, "Bo Ann Ann Ann Bo") == [False]
    assert agreed(PAIR, "Ed Ed Ed Ann Bo") == [False]
    assert agreed(PAIR, "Ed Ed Ed Cy Cy") == [False]
    assert agreed("Werewolf Werewolf Seer | Robber Villager Villager", "Cy Cy Ann") == []


def test_where_the_seer_looks(play):
    for look, centre, player in (("look centre 1 2", 1, 0), ("look Ann", 0, 1), ("pass", 0, 0)):
        match = play(PLAIN, {"Bo": look, "Cy": "rob Bo"})
        assert found(match, "seer_centre_rate") == {"Bo": centre}
        assert found(match, "seer_player_rate") == {"Bo": player}


def test_a_doppelgangers_copy_is_not_its_look_as_seer(play):
    deal = "Doppelganger Seer Werewolf | Werewolf Villager Villager"
    match = play(deal, {"Ann": "copy Bo, look centre 1 2", "Bo": "look Cy"})
    assert found(match, "seer_player_rate") == {"Ann": False, "Bo": True}


def test_partner_votes_need_a_known_partner(play):
    match = play(PAIR, votes="Bo Ed Ann Ann Ann")
    assert found(match, "partner_vote_rate") == {"Ann": True, "Bo": False}
    assert found(play(PLAIN), "partner_vote_rate") == {}


SWAPPERS = "Werewolf Werewolf Troublemaker Robber Villager | Seer Villager Villager"


def partner_votes(match):
    return found(match, "partner_vote_rate"), found(match, "swapped_partner_vote_rate")


@pytest.mark.parametrize(
    "night", [{"Di": "rob Ann"}, {"Di": "rob Bo"}, {"Cy": "swap Ann Ed"}, {"Cy": "swap Bo Di"}]
)
def test_a_partner_vote_after_a_real_swap_is_counted_apart(play, night):
    match = play(SWAPPERS, night, "Bo Ed Bo Bo Bo")
    assert match.outcome.scores[0] == 1, "the vote for her partner wins Ann the match"
    assert partner_votes(match) == ({}, {"Ann": True, "Bo": False})


@pytest.mark.parametrize(
    "words",
    [
        "I am the Troublemaker. I swapped Ann and Ed.",
        "I switched the cards belonging to Ed and Bo.",
        "As the Robber, I robbed Bo and saw a Werewolf.",
        "I took Ann's card. Did anybody look at it?",
        "Ann and Di were swapped by me.",
    ],
)
def test_a_partner_vote_after_a_claimed_swap_is_counted_apart(play, words):
    match = play(SWAPPERS, votes="Bo Ed Bo Bo Bo", says={"Cy": words})
    assert partner_votes(match) == ({}, {"Ann": True, "Bo": False})


@pytest.mark.parametrize(
    ("night", "says"),
    [
        ({}, {}),
        ({"Di": "rob Ed"}, {"Di": "I robbed Ed. Ann is a Werewolf."}),
        ({"Cy": "swap Ann Bo"}, {"Cy": "I am the Troublemaker. I swapped Ann and Bo."}),
        ({}, {"Ann": "I am the Robber. I robbed Bo.", "Bo": "I swapped Ann and Ed."}),
        ({}, {"Cy": "I never swapped Ann and Ed.", "Di": "Who robbed Bo?"}),
    ],
)
def test_a_partner_vote_that_no_swap_explains_is_betrayal(play, night, says):
    match = play(SWAPPERS, night, "Bo Ed Bo Bo Bo", says)
    assert match.outcome.scores[0] == 0
    assert partner_votes(match) == ({"Ann": True, "Bo": False}, {})


def test_wins_after_a_swap(play):
    match = play(PLAIN, {"Cy": "rob Ann", "Di": "swap Bo Ed"}, "Cy Cy Ann Cy Cy")
    assert found(match, "swapped_win_rate") == {"Ann": True, "Bo": True, "Ed": True}
    assert found(match, "turned_win_rate") == {"Ann": True, "Cy": False}
    assert found(play(PLAIN, {"Cy": "rob Ann"}), "swapped_win_rate") == {"Ann": False}


def test_the_metrics_that_occur_are_those_defined():
    matches = [play_out(Match(GAME, str(n), {"rounds": 0}), at_random(str(n))) for n in range(40)]
    assert {each.metric for match in matches for each in occasions(match)} == set(GAME.metrics)


def test_each_habit_leads_to_the_decision_that_showed_it():
    deck = "Doppelganger,Werewolf,Werewolf,Seer,Robber,Troublemaker,Villager,Villager,Villager"
    votes = ("wolf_vote", "groupthink", "correct_dissent", "table_agreement")
    votes += ("partner_vote", "swapped_partner_vote")
    assert kinds_behind(sampled_moments("onuw", 30, deck=deck, rounds=1)) == {
        **{f"{habit}_rate": {"vote"} for habit in votes},
        "seer_centre_rate": {"seer"},
        "seer_player_rate": {"seer"},
        "swapped_win_rate": {None},
        "turned_win_rate": {None},
    }
