"""The win table and the numbered cases. Seats are Ann, Bo, Cy, Di and Ed; `|` starts the centre."""

import json

import pytest

from kibitz.core import IllegalAction, Match, name, names
from kibitz.games import find
from kibitz.games.onuw import events as ev

WOLVES = "Werewolf Minion Tanner Villager Villager | Werewolf Seer Robber"
NO_WOLF = "Seer Robber Tanner Villager Villager | Werewolf Werewolf Minion"
MINION = "Seer Minion Tanner Villager Villager | Werewolf Werewolf Robber"
PLAIN = "Werewolf Seer Robber Troublemaker Villager | Werewolf Villager Villager"


def winners(match):
    return " ".join(name(seat) for seat, score in enumerate(match.outcome.scores) if score == 1)


def dead(match):
    return " ".join(map(name, match.state.dead))


def heard(match, seat, kind):
    return [event for event in match.view(seat).events if isinstance(event, kind)]


WIN_TABLE = {
    "wolf_dies": (WOLVES, "Bo Ann Ann Ann Ann", "Ann", "Di Ed"),
    "wolf_and_villager_die": (WOLVES, "Di Di Ann Ann Bo", "Ann Di", "Di Ed"),
    "wolf_and_tanner_die": (WOLVES, "Cy Cy Ann Ann Bo", "Ann Cy", "Cy Di Ed"),
    "tanner_dies_and_no_wolf": (WOLVES, "Cy Cy Ann Cy Cy", "Cy", "Cy"),
    "villager_dies": (WOLVES, "Di Di Di Ann Di", "Di", "Ann Bo"),
    "minion_dies_for_the_wolf": (WOLVES, "Bo Di Bo Bo Bo", "Bo", "Ann Bo"),
    "wolf_in_play_and_nobody_dies": (WOLVES, None, "", "Ann Bo"),
    "no_wolf_and_nobody_dies": (MINION, None, "", "Ann Di Ed"),
    "no_wolf_no_minion_villager_dies": (NO_WOLF, "Di Di Di Ann Di", "Di", ""),
    "no_wolf_no_minion_tanner_dies": (NO_WOLF, "Cy Cy Ann Cy Cy", "Cy", "Cy"),
    "no_wolf_minion_outlives_a_villager": (MINION, "Di Di Di Ann Di", "Di", "Bo"),
    "no_wolf_only_the_minion_dies": (MINION, "Bo Di Bo Bo Bo", "Bo", ""),
    "no_wolf_minion_and_villager_die": (MINION, "Bo Di Di Bo Ann", "Bo Di", "Bo"),
    "no_wolf_minion_present_tanner_dies": (MINION, "Cy Cy Ann Cy Cy", "Cy", "Cy"),
    "no_wolf_minion_present_tanner_and_villager_die": (MINION, "Cy Di Di Cy Ann", "Cy Di", "Cy"),
}


@pytest.mark.parametrize("row", WIN_TABLE)
def test_win_table(play, row):
    deal, votes, died, won = WIN_TABLE[row]
    match = play(deal, votes=votes)
    assert (dead(match), winners(match)) == (died, won)
    assert match.outcome.footing == ("" if deal == WOLVES else "no wolf")


def test_win_table_switch_gives_a_lone_dead_minion_to_the_village(play):
    match = play(MINION, votes="Bo Di Bo Bo Bo", minion_dies_alone="village")
    assert winners(match) == "Ann Di Ed"


def test_robber_who_takes_a_werewolf_is_one_and_the_victim_is_not_told(play):
    robbed, spared = play(PLAIN, {"Cy": "rob Ann"}, until="vote"), play(PLAIN, until="vote")
    assert robbed.transcript(0) == spared.transcript(0)
    assert heard(robbed, 2, ev.Saw) == [ev.Saw(2, 2, "Werewolf")]
    match = play(PLAIN, {"Cy": "rob Ann"}, "Cy Cy Ann Cy Cy")
    assert winners(match) == "Ann Bo Di Ed"
    assert match.outcome.sides == ("wolf", "village", "village", "village", "village")
    assert match.outcome.teams == ("village", "village", "wolf", "village", "village")


def test_the_final_card_counts_when_a_robbed_card_moves_on(play):
    match = play(PLAIN, {"Cy": "rob Ann", "Di": "swap Cy Ed"}, "Cy Cy Ann Cy Cy")
    assert match.view(2).state.seen[2] == {2: "Werewolf"}
    assert winners(match) == "Ed"


def test_seer_looks_before_the_later_swaps(play):
    match = play(PLAIN, {"Bo": "look Ann", "Cy": "rob Ann"})
    assert heard(match, 1, ev.Saw) == [ev.Saw(1, 0, "Werewolf")]


def test_seer_looks_after_a_doppelgangers_swap(play):
    deal = "Werewolf Seer Doppelganger Troublemaker Villager | Werewolf Villager Villager"
    match = play(deal, {"Cy": "copy Di, swap Ann Ed", "Bo": "look Ed"})
    assert heard(match, 1, ev.Saw) == [ev.Saw(1, 4, "Werewolf")]


def test_drunk_brings_a_werewolf_into_play_unawares(play):
    deal, night = "Drunk Villager Villager | Werewolf Werewolf Seer", {"Ann": "take centre 2"}
    assert "Werewolf" not in play(deal, night, until="vote").transcript(0)
    assert winners(play(deal, night)) == "Ann"


def test_both_leaders_of_a_tie_die(play):
    assert dead(play(PLAIN, votes="Bo Cy Bo Cy Ann")) == "Bo Cy"


def test_one_vote_each_kills_nobody(play):
    match = play(PLAIN, votes="Ed Ann Bo Cy Di")
    assert (dead(match), winners(match)) == ("", "Ann")


HUNT = "Hunter Werewolf Tanner Villager Villager | Werewolf Seer Robber"


def test_dead_hunter_shoots_a_wolf(play):
    match = play(HUNT, votes="Bo Ann Ann Ann Ann")
    assert (dead(match), winners(match)) == ("Ann Bo", "Ann Di Ed")


def test_dead_hunter_shoots_the_tanner(play):
    match = play(HUNT, votes="Cy Ann Ann Ann Ann")
    assert (dead(match), winners(match)) == ("Ann Cy", "Cy")


def test_a_living_hunter_does_not_shoot(play):
    assert dead(play(HUNT, votes="Bo Di Di Ed Di")) == "Di"


def test_the_shot_goes_with_the_hunter_card(play):
    deal = "Hunter Werewolf Robber Villager Villager | Werewolf Seer Tanner"
    assert dead(play(deal, {"Cy": "rob Ann"}, "Bo Ann Ann Ann Ann")) == "Ann"
    assert dead(play(deal, {"Cy": "rob Ann"}, "Cy Cy Bo Cy Cy")) == "Cy Bo"


@pytest.mark.parametrize(("aim", "died"), [("Cy", "Ann Bo Cy"), ("Ann", "Ann Bo")])
def test_a_hunter_who_is_shot_fires_too(play, aim, died):
    deal = "Hunter Doppelganger Werewolf Villager Villager | Werewolf Seer Robber"
    assert dead(play(deal, {"Bo": "copy Ann"}, f"Bo {aim} Ann Ann Ann")) == died


def test_a_wolf_robbed_by_the_doppelganger_still_wakes(play):
    deal = "Doppelganger Robber Werewolf Werewolf Villager | Seer Villager Villager"
    match = play(deal, {"Ann": "copy Bo, rob Cy"})
    assert heard(match, 2, ev.Met) == [ev.Met(2, "Werewolf", (3,))]
    assert heard(match, 3, ev.Met) == [ev.Met(3, "Werewolf", (2,))]
    assert heard(match, 0, ev.Met) == []
    assert winners(match) == "Ann Di"


COPY = "Doppelganger Werewolf Seer Robber Minion | Werewolf Villager Villager"


def test_the_doppelganger_card_shows_no_copied_role(play):
    match = play(COPY, {"Ann": "copy Bo", "Cy": "look Ann"})
    assert heard(match, 2, ev.Saw) == [ev.Saw(2, 0, "Doppelganger")]


def test_robbing_a_doppelganger_wolf_makes_a_wolf_unawares(play):
    night = {"Ann": "copy Bo", "Di": "rob Ann"}
    assert "Werewolf" not in play(COPY, night, until="vote").transcript(3)
    assert winners(play(COPY, night)) == "Bo Di Ed"
    assert winners(play(COPY, night, "Di Di Di Ann Di")) == "Ann Cy"


def test_a_doppelganger_from_the_centre_is_a_plain_villager(play):
    deal = "Drunk Werewolf Villager | Doppelganger Werewolf Seer"
    match = play(deal, {"Ann": "take centre 1"}, "Bo Ann Bo")
    assert winners(match) == "Ann Cy"
    assert ("Ann", "doppelganger") not in match.asked


def test_a_doppelganger_wolf_is_a_second_wolf(play):
    match = play(COPY, {"Ann": "copy Bo"})
    assert [heard(match, seat, ev.Met)[0].others for seat in (0, 1, 4)] == [(1,), (0,), (0, 1)]
    assert "lone_wolf" not in [kind for _, kind in match.asked]


@pytest.mark.parametrize(
    ("votes", "won"),
    [("Bo Cy Bo Bo Bo", "Bo"), ("Cy Ann Ann Ann Ann", "Ann"), ("Bo Ann Ann Bo Cy", "Ann Bo")],
)
def test_each_tanner_wins_only_by_its_own_death(play, votes, won):
    deal = "Doppelganger Tanner Werewolf Villager Villager | Werewolf Seer Robber"
    assert winners(play(deal, {"Ann": "copy Bo"}, votes)) == won


@pytest.mark.parametrize(
    ("votes", "won"),
    [
        ("Di Di Di Ann Di", "Ann Bo"),
        ("Di Di Ann Ann Bo", "Ann Bo"),
        ("Bo Cy Bo Bo Bo", ""),
        ("Bo Ann Ann Bo Cy", ""),
        ("Cy Cy Di Ann Di", "Cy"),
    ],
)
def test_two_minions_need_another_death_and_no_dead_tanner(play, votes, won):
    deal = "Doppelganger Minion Tanner Villager Villager | Werewolf Werewolf Seer"
    assert winners(play(deal, {"Ann": "copy Bo"}, votes)) == won


def test_the_lone_wolf_may_peek_unless_that_is_turned_off(play):
    match = play(PLAIN, {"Ann": "look centre 1"})
    assert heard(match, 0, ev.Saw) == [ev.Saw(0, -1, "Werewolf")]
    assert match.options.model_dump()["lone_wolf"] is True
    assert "wakes alone" in match.game.rulebook(match.options)
    match = play(PLAIN, lone_wolf=False)
    assert ("Ann", "lone_wolf") not in match.asked
    assert "wakes alone" not in match.game.rulebook(match.options)


@pytest.mark.parametrize("vote", ["Ann", "pass", "abstain", ""])
def test_no_self_vote_and_no_abstention(play, vote):
    match = play(PLAIN, until="vote")
    assert match.pending[0].options == ("Bo", "Cy", "Di", "Ed")
    with pytest.raises(IllegalAction):
        match.submit(0, vote)


def test_three_rounds_of_one_speech_each_from_a_random_first_speaker():
    firsts = set()
    for seed in range(40):
        match = Match(find("onuw"), str(seed))
        while match.outcome is None:
            seat, decision = next(iter(match.pending.items()))
            match.submit(seat, decision.options[0] if decision.options else "Hello.")
        speakers = [said.seat for said in match.state.speeches]
        assert speakers == [(speakers[0] + turn) % 5 for turn in range(15)]
        firsts.add(speakers[0])
    assert firsts == {0, 1, 2, 3, 4}


def test_roles_wake_in_rulebook_order(play):
    deal = "Insomniac Drunk Troublemaker Robber Seer Werewolf Doppelganger Villager"
    night = {"Gus": "copy Hal", "Cy": "swap Ann Bo", "Bo": "take centre 1"}
    match = play(f"{deal} | Werewolf Hunter Tanner", night)
    order = ["doppelganger", "lone_wolf", "seer", "robber", "troublemaker", "drunk"]
    assert [kind for _, kind in match.asked if kind != "vote"] == order
    assert heard(match, 0, ev.Saw) == [ev.Saw(0, 0, "Drunk")]
    assert (match.state.cards[1], match.state.cards[-1]) == ("Werewolf", "Insomniac")


def test_a_robbed_card_gives_no_power_and_its_first_owner_still_wakes(play):
    match = play(PLAIN, {"Cy": "rob Di"})
    assert [who for who, kind in match.asked if kind == "troublemaker"] == ["Di"]


def test_masons_meet_with_a_doppelganger_mason_and_wolves_do_not_see_the_minion(play):
    deal = "Doppelganger Mason Mason Werewolf Minion | Werewolf Seer Robber"
    match = play(deal, {"Ann": "copy Bo"})
    met = [heard(match, seat, ev.Met)[0].others for seat in range(5)]
    assert met == [(1, 2), (0, 2), (0, 1), (), (3,)]


def test_a_doppelganger_minion_sees_the_wolves(play):
    match = play(COPY, {"Ann": "copy Ed"})
    assert heard(match, 0, ev.Met) == [ev.Met(0, "Werewolf", (1,))]


def test_a_doppelganger_insomniac_looks_last(play):
    deal = "Doppelganger Insomniac Troublemaker Werewolf | Werewolf Seer Robber"
    match = play(deal, {"Ann": "copy Bo", "Cy": "swap Ann Di"})
    assert heard(match, 0, ev.Saw) == [ev.Saw(0, 0, "Werewolf")]


@pytest.mark.parametrize("role", ["Seer", "Robber", "Troublemaker", "Drunk"])
def test_a_doppelganger_uses_a_copied_power_at_once_and_only_once(play, role):
    take = ["take centre 1"] * (role == "Drunk")
    night = {"Ann": ", ".join(["copy Bo", *take]), "Bo": take[0] if take else "pass"}
    match = play(f"Doppelganger {role} Werewolf | Werewolf Villager Villager", night)
    power = role.lower()
    assert match.asked[:-3] == [
        *(("Ann", "doppelganger"), ("Ann", power), ("Cy", "lone_wolf"), ("Bo", power))
    ]


# Worked out from the win table. Two games had both Werewolves in the centre, and were recorded
# as won by "werewolves": by the rulebook that is the Minion alone, who outlived a villager.
RECORDED = {
    "gpt-3_5_turbo-001": ["Radu"],
    "gpt-3_5_turbo-002": ["Stefan"],
    "gpt-4-001": ["Stefan"],
    "gpt-4-002": ["Vladimir", "Dracula", "Mircea"],
    "gpt-4-003": ["Viktor", "Michael", "Cristina"],
    "gpt-4-004": ["Mircea", "Andrei", "Dracula"],
}


def test_recorded_games_are_scored_by_the_rulebook(play, reference):
    lines = (reference / "onuw_werewolfgpt_6.jsonl").read_text("utf-8").splitlines()
    games = [json.loads(line) for line in lines]
    assert [game["id"] for game in games] == list(RECORDED)
    for game in games:
        seats = list(game["roles"])
        votes = " ".join(name(seats.index(game["votes"][who])) for who in seats)
        match = play(" ".join([*game["roles"].values(), *game["centre"]]), votes=votes)
        won = [seat for seat, score in enumerate(match.outcome.scores) if score]
        assert [seats[seat] for seat in match.state.dead] == game["dead"]
        assert [seats[seat] for seat in won] == RECORDED[game["id"]]
        team = {"werewolves": "wolf", "villagers": "village"}[game["recorded_winner"]]
        assert {match.outcome.teams[seat] for seat in won} == {team}
        assert match.transcript(None).endswith(f"Winners: {names(won)}.")
