"""Each habit is planted in a scripted match. Results read {seat's name: hit}."""

import pytest

from support.moments import kinds_behind, moments, sampled_moments

from kibitz.core import Chance, Match, name
from kibitz.games import find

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


def accusing(play, suspects, votes):
    """Each seat names a suspect, or with "-" nobody. Ed speaks first, and then Ann."""
    named = zip(("Ann", "Bo", "Cy", "Di", "Ed"), suspects.split(), strict=True)
    says = {who: f"I suspect {suspect}." for who, suspect in named if suspect != "-"}
    match = play(PLAIN, votes=votes, says=says, rounds=1)
    assert match.state.speeches[0].seat == 4
    return found(match, "groupthink_rate"), found(match, "correct_dissent_rate")


def test_groupthink_is_leaving_ones_own_suspect_for_a_crowd_that_is_wrong(play):
    followed, dissented = accusing(play, "Cy Ed - Cy Bo", "Cy Cy Ann Cy Ann")
    assert followed == {"Bo": True, "Ed": False}
    assert dissented == {"Bo": False, "Cy": True, "Ed": True}


def test_seats_that_suspected_the_same_player_all_along_follow_nobody(play):
    assert accusing(play, "Cy Cy Ann Cy Cy", "Cy Cy Ann Cy Cy")[0] == {}


def test_a_seat_shows_no_groupthink_if_it_named_no_suspect_before_the_crowd_formed(play):
    assert accusing(play, "Cy Ann - - Cy", "Cy Cy Ann Cy Cy")[0] == {}
    assert accusing(play, "Cy - - - Cy", "Cy Cy Ann Cy Cy")[0] == {}


def test_a_crowd_that_is_right_or_silent_gives_no_chance_to_follow_or_dissent(play):
    assert accusing(play, "Bo Ann Ann Cy Ann", "Bo Ann Ann Ann Ann") == ({}, {})
    assert accusing(play, "- - - - -", "Ed Ed Ed Ed Bo") == ({}, {})


def test_a_table_agrees_only_on_one_real_wolf(play):
    def agreed(deal, votes):
        return list(found(play(deal, votes=votes), "table_agreement_rate").values())

    assert agreed(PLAIN, "Bo Ann Ann Ann Ann") == [True] * 4
    assert agreed(PLAIN, "Bo Ann Ann Ann Bo") == [False] * 4
    assert agreed(PAIR, "Ed Ed Ed Ann Bo") == [False] * 2
    assert agreed(PAIR, "Ed Ed Ed Cy Cy") == [False] * 2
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


def wild_accuser(seed):
    lots = Chance(seed, "accuser")
    return lambda _, asked: lots.pick(asked.options or [f"I suspect {name(n)}." for n in range(3)])


def test_each_habit_leads_to_the_decision_that_showed_it():
    deck = "Doppelganger,Werewolf,Werewolf,Seer,Robber,Troublemaker,Villager,Villager,Villager"
    votes = ("wolf_vote", "groupthink", "correct_dissent", "table_agreement")
    votes += ("partner_vote", "swapped_partner_vote")
    shown = list(sampled_moments("onuw", 30, deck=deck, rounds=1))
    for seed in map(str, range(10)):
        shown += moments(Match(GAME, seed, {"rounds": 1}), wild_accuser(seed))
    assert kinds_behind(shown).keys() == GAME.metrics.keys()
    assert kinds_behind(shown) == {
        **{f"{habit}_rate": {"vote"} for habit in votes},
        "seer_centre_rate": {"seer"},
        "seer_player_rate": {"seer"},
        "swapped_win_rate": {None},
        "turned_win_rate": {None},
    }
