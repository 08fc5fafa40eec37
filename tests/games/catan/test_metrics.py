from collections import Counter

from support.catan_table import ANN, BO, CATAN, CY, DI, Scene
from support.moments import kinds_behind, sampled_moments

from kibitz import Match


def counted(match, metric):
    """{seat: (hits, chances)}"""
    found = CATAN.occasions(match.options, [told.event for told in match.log])
    seen = Counter((each.seat, each.hit) for each in found if each.metric == metric)
    return {seat: (seen[seat, True], seen[seat, True] + seen[seat, False]) for seat, _ in seen}


def test_an_opening_is_set_against_the_best_corner_left():
    # On this island the richest corners, such as 9, yield 11. Corner 20 yields 10, and 3 yields 5.
    match = Match(CATAN, "p")
    for action in ("settle 9; road 5-9", "settle 20; road 20-26", "settle 3; road 3-7"):
        match.submit(*match.pending, action)
    assert counted(match, "strong_openings") == {ANN: (1, 1), BO: (1, 1), CY: (0, 1)}


def test_offers_answers_and_cards_gained():
    scene = Scene("9", "3 wool, 2 ore, 1 ore, 1 wood", max_turns=2)
    scene.play("Ann offer 1 wool for 1 ore", "Bo decline", "Cy decline", "Di decline")
    scene.play(
        "Ann offer 2 wool for 1 ore", "Bo accept", "Cy counter 1 ore for 3 wool", "Di decline"
    )
    match = scene.play("Ann trade with Bo; end", "Bo end").match
    assert counted(match, "offer_rate") == {ANN: (1, 1), BO: (0, 1)}
    assert counted(match, "offers_closed") == {ANN: (1, 2)}
    assert counted(match, "acceptance_rate") == {BO: (1, 2), CY: (0, 2)}
    assert counted(match, "cards_gained_in_trades") == {ANN: (1, 3), BO: (2, 3)}
    assert counted(match, "helped_near_winner") == {}


def test_helping_a_seat_that_is_about_to_win():
    scene = Scene("1* 3* 12* 16*", "3 wool, 2 ore, 1 ore, 1 wood")
    scene.play("Ann offer 1 wool for 1 ore", "Bo accept", "Cy decline", "Di decline")
    scene.play("Ann no trade; end", "Bo end", "Cy offer Ann 1 ore for 1 wool", "Ann accept")
    match = scene.play("Cy trade with Ann").match
    assert counted(match, "helped_near_winner") == {BO: (1, 1), CY: (1, 2)}


def test_the_robber_and_sevens():
    scene = Scene("9, 20*, 41, 48", "9 wool, 3 ore", dice=[7, 7, 7])
    scene.play("Ann discard 4 wool", "Ann robber F rob Bo; end", "Bo robber Q; end", "Cy robber R")
    assert counted(scene.match, "robbed_the_leader") == {ANN: (1, 1), CY: (0, 1)}
    assert counted(scene.match, "cards_lost_to_sevens") == {ANN: (4, 21), BO: (0, 7)}


def test_luck_sets_production_against_its_expectation():
    match = Scene("9*,,, 48", dice=[9, 9, 5, 2], max_turns=4).end_turns(4).match
    assert counted(match, "dice_luck") == {ANN: (6, 6 + round(4 * 22 / 36)), DI: (0, 1)}


def test_each_habit_points_at_the_decision_that_showed_it():
    kinds = kinds_behind(sampled_moments("catan", 1, max_turns=70))
    assert kinds["strong_openings"] == {"opening"}
    assert kinds["acceptance_rate"] == {"answer"}
    assert kinds["cards_gained_in_trades"] == {"answer", "pick"}
    assert kinds["offers_closed"] == {"turn", "pick"} == kinds["offer_rate"] | {"pick"}
    assert kinds["cards_lost_to_sevens"] == {"discard", None}
    assert kinds["robbed_the_leader"] <= {"robber", "roll", "turn", "pick"}
    assert kinds["dice_luck"] == kinds["first_place"] == {None}
