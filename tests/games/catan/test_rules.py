"""The opening, building, production, sevens and winning. Road lengths are in test_board.py."""

import pytest

from support.catan_table import ANN, BO, CATAN, CY, DI, Scene, cards

from kibitz import Match
from kibitz.core import IllegalAction
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import HEXES_AT
from kibitz.games.catan.cards import LONGEST_ROAD, RESOURCES

PLENTY = "4 wood 4 brick 3 wool 4 grain 4 ore"
HOLDS = [[ev.Awarded(LONGEST_ROAD, seat)] for seat in range(4)]
NINE_POINTS = "1* 3* 12* 16* 48"


def opening(seats=4):
    match, order = Match(CATAN, "p", {"seats": seats}), []
    while not match.state.turn:
        ((seat, asked),) = match.pending.items()
        order.append(seat)
        match.submit(seat, asked.options[len(asked.options) // 2])
    return match, order


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 3, 2, 1, 0], [0, 1, 2, 2, 1, 0]])
def test_the_opening_goes_there_and_back_and_the_second_settlement_collects(order):
    match, asked = opening(len(order) // 2)
    assert asked == order and match.state.active == ANN
    events = [told.event for told in match.log]
    second = {e.seat: e.corner for e in events if isinstance(e, ev.Settled)}
    for collected in (event for event in events if isinstance(event, ev.Collected)):
        lands = [match.state.island.hex[at].land for at in HEXES_AT[second.pop(collected.seat)]]
        assert collected.cards == tuple(map(lands.count, RESOURCES))
    assert not second


def test_the_second_road_touches_the_second_settlement():
    match = Match(CATAN, "", {"seats": 3})
    for action in ("settle 1; road 1-4", "settle 3; road 3-7", "settle 19; road 19-25"):
        match.submit(*match.pending, action)
    for action, reason in [
        ("settle 41; road 25-31", "must touch your new settlement, at 41"),
        ("settle 41; road 14-19", "must touch your new settlement, at 41"),
        ("settle 24; road 24-30", "one edge away from the building at 19"),
        ("settle 41", "one settlement, and then one road"),
    ]:
        with pytest.raises(IllegalAction, match=reason):
            match.submit(CY, action)
    match.submit(CY, "settle 31; road 25-31")


@pytest.mark.parametrize(
    ("move", "cost"),
    [
        ("road 19-24", "1 wood 1 brick"),
        ("settle 19", "1 wood 1 brick 1 wool 1 grain"),
        ("city 9", "2 grain 3 ore"),
        ("buy card", "1 wool 1 grain 1 ore"),
    ],
)
def test_a_purchase_costs_its_price(move, cost):
    scene = Scene("9 9-14-19", cost)
    assert move in scene.asked.options
    assert scene.play(f"Ann {move}").hands[ANN] == cards("") and scene.state.bank == (19,) * 5
    for count, kind in zip(cost.split()[::2], cost.split()[1::2], strict=True):
        short = cost.replace(f"{count} {kind}", f"{int(count) - 1} {kind}")
        assert f"you have {int(count) - 1 or 'no'} {kind}." in Scene("9 9-14-19", short).refusal(
            move
        )


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("settle 14", "one edge away from the building at 9"),
        ("settle 20", "Corner 20 already has a building"),
        ("settle 41", "None of your roads leads to 41"),
        ("settle 55", "from 1 to 54"),
        ("road 9-14", "9-14 already has a road"),
        ("road 36-41", "touches none of your roads or buildings"),
        ("road 9-19", "no such edge: 9 joins 5, 13 and 14; 19 joins 14, 24 and 25"),
        ("city 20", "You have no settlement at 20"),
        ("roll", "You have rolled"),
        ("end; buy card", 'No move can follow "end"'),
        ("city 9; buy card; buy card", 'after "buy card". It takes 1 wool, 1 grain and 1 ore'),
    ],
)
def test_a_refusal_says_what_is_wrong(move, reason):
    assert reason in Scene("9 9-14-19, 20", PLENTY).refusal(move)


def test_one_answer_makes_several_moves_or_none():
    scene = Scene("9 9-14", "2 wood 2 brick 5 wool")
    before = len(scene.events)
    with pytest.raises(IllegalAction, match="you have no grain"):
        scene.match.submit(ANN, "road 14-19; settle 19; end")
    assert len(scene.events) == before
    scene.play("Ann road 14-19; bank 4 wool for 1 grain; settle 19; end")
    assert scene.state.points(ANN) == 2 and scene.next == ["Bo turn"]


def test_no_road_goes_through_anothers_building_but_cut_roads_still_grow():
    assert "through another" in Scene("9 9-14-19, 19", PLENTY).refusal("road 19-24")
    assert "through another" in Scene("9 9-14, 19", PLENTY).refusal("road 14-19; road 19-24")
    assert "road 24-30" in Scene("9 9-14-19-24, 19", PLENTY).asked.options


def test_a_seats_own_buildings_do_not_break_its_road():
    assert Scene("9 19 1-5-9-14-19-24").state.lengths[ANN] == 5


def test_longest_road_needs_five_and_must_be_exceeded():
    scene = Scene("1 1-5-9-14, 54 54-51-47-43-38", f"{PLENTY}, {PLENTY}")
    assert scene.play("Ann road 14-19").state.longest_road is None
    assert scene.play("Ann road 19-24; end").state.points(ANN) == 3
    assert scene.play("Bo road 33-38").state.longest_road == ANN
    assert scene.play("Bo road 27-33").state.longest_road == BO
    assert [scene.state.points(seat) for seat in (ANN, BO)] == [1, 3]


@pytest.mark.parametrize(
    ("holder", "cy", "di", "after"),
    [
        ("1-5-9-14-19-24-30-35-40-45", "", "", BO),
        ("1-5-9-14-19-24-30-35-40-45", "54-51-47-43-38-33", "", BO),
        ("1-5-9-14-19-24-30-35-40-45", "54-51-47-43-38-33-27", "", CY),
        ("1-5-9-14-19-24-30-35", "54-51-47-43-38-33", "", CY),
        ("1-5-9-14-19-24-30-35", "54-51-47-43-38-33", "3-7-11-16-21-26", None),
        ("1-5-9-14-19-24-30-35", "54-51-47-43-38", "", None),
    ],
)
def test_a_cut_road_keeps_passes_on_or_sets_aside_the_award(holder, cy, di, after):
    scene = Scene(f"31 31-25-19, {holder}, {cy}, {di}", PLENTY, then=HOLDS[BO])
    assert scene.play("Ann settle 19").state.longest_road == after


def test_an_award_set_aside_goes_to_the_next_sole_leader():
    roads = "31 31-25-19, 1-5-9-14-19-24-30-35, 54-51-47-43-38-33, 3-7-11-16-21-26"
    scene = Scene(roads, f"{PLENTY},,{PLENTY}", then=HOLDS[BO]).play("Ann settle 19; end", "Bo end")
    assert scene.play("Cy road 27-33").state.longest_road == CY


def test_pieces_run_out_and_a_city_frees_a_settlement():
    scene = Scene("1 3 12 16 9 9-14-19", "1 wood 1 brick 1 wool 5 grain 6 ore")
    assert "All 5 of your settlements" in scene.refusal("settle 19; city 19")
    assert scene.play("Ann city 9; settle 19; city 19").state.points(ANN) == 8
    assert "All 4 of your cities" in Scene(NINE_POINTS, PLENTY).refusal("city 48")
    fifteen = "1 1-4-8-12-17-22-28-34-39-44-48-52-49-53-50-54"
    assert "All 15 of your roads" in Scene(fifteen, PLENTY).refusal("road 1-5")


def test_a_roll_pays_one_to_a_settlement_and_two_to_a_city():
    scene = Scene("9 25*, 19*, 42, 18", dice=[9])
    assert scene.hands == [cards("1 wool"), cards("2 wool"), cards("1 wood"), cards("1 wool")]


def test_a_shortage_pays_nobody_that_resource():
    scene = Scene("9 42, 19*", ",, 17 wool", dice=[9])
    assert scene.hands[:2] == [cards("1 wood"), cards("")]
    assert scene.events[-1].text() == "Ann rolls 9. Ann collects 1 wood. The bank is short of wool."
    assert Scene("9, 19*", ",, 16 wool", dice=[9]).state.bank == (19, 19, 0, 19, 19)


def test_a_seat_that_alone_is_owed_takes_what_is_left():
    assert Scene("9 19*", ",, 17 wool", dice=[9]).hands[ANN] == cards("2 wool")


def test_eight_or_more_discard_half_once_and_before_the_theft():
    scene = Scene("9, 20", "8 ore, 7 wood, 9 wool, 17 brick", ", Knight Knight", dice=[7])
    assert scene.next == ["Ann discard", "Cy discard", "Di discard"]
    scene.play("Ann discard 4 ore", "Cy discard 4 wool", "Di discard 8 brick")
    assert scene.state.counts == [4, 7, 5, 9] and scene.next == ["Ann robber"]


def test_discards_are_their_owners_sealed_choice_and_nothing_interrupts():
    scene = Scene("9, 20", "4 ore 4 wool, 5 wood 3 grain", "Knight", dice=[7]).play("Ann roll")
    assert "You must discard 4 cards, and that is 3" in scene.refusal("discard 3 ore")
    assert "you have no wood" in scene.refusal("discard 3 ore 1 wood")
    for move in ("bank 4 ore for 1 wood", "knight F rob Bo"):
        assert "You have to discard" in scene.refusal(move)
    before = scene.match.transcript(BO)
    assert scene.play("Ann discard 3 ore 1 wool").match.transcript(BO) == before
    scene.play("Bo discard 4 wood")
    assert scene.hands[:2] == [cards("1 ore 3 wool"), cards("1 wood 3 grain")]
    for move in ("offer 1 ore for 1 wood", "knight F rob Bo", "end"):
        assert "move the robber first" in scene.refusal(move)


def test_a_hand_with_too_many_discards_to_list_may_still_make_any():
    scene = Scene("9", "4 wood 4 brick 4 wool 4 grain 4 ore", dice=[7])
    assert len(scene.asked.options) <= 60
    unlisted = "discard 4 wood 4 brick 2 wool"
    assert unlisted not in scene.asked.options
    assert scene.play(f"Ann {unlisted}").hands[ANN] == cards("2 wool 4 grain 4 ore")


def test_the_robber_must_move_and_may_go_anywhere_else():
    scene = Scene("9", dice=[7, 7])
    assert len(scene.asked.options) == 18 and "must leave N" in scene.refusal("robber N")
    assert "robber N" in scene.play("Ann robber S; end").asked.options


def test_stealing_is_compulsory_from_a_seat_with_cards():
    scene = Scene("9, 19, 18, 20", "1 ore, 1 wood, 2 wool", dice=[7])
    assert scene.options("robber E") == ["robber E rob Bo", "robber E rob Cy"]
    assert scene.options("robber G") == ["robber G"]
    assert "must rob Bo or Cy" in scene.refusal("robber E")
    assert "must rob Bo or Cy" in scene.refusal("robber E rob Ann")
    assert "Nobody can be robbed" in scene.refusal("robber G rob Di")
    scene.match.submit(ANN, "robber F")
    assert scene.hands[:2] == [cards("1 ore 1 wood"), cards("")]


def test_the_robber_blocks_production_but_not_ports_or_building():
    scene = Scene("1 1-5-9, 41", "1 wood 1 brick 1 wool 3 grain", dice=[7, 5])
    scene.play("Ann robber A; settle 9; bank 2 grain for 1 ore; end")
    assert scene.hands[:2] == [cards("1 ore"), cards("1 grain")]


def test_ten_points_on_anothers_turn_win_when_the_seats_own_begins():
    roads = "31 31-25-19, 1-5-9-14-19-24-30-35, 3* 12* 16* 48* 54-51-47-43-38-33"
    scene = Scene(roads, f"{PLENTY}, {PLENTY}", then=HOLDS[BO]).play("Ann settle 19; end")
    assert scene.state.points(CY) == 10 and scene.next == ["Bo turn"]
    scene.play("Bo end")
    assert scene.match.outcome.scores[CY] == 1 and isinstance(scene.events[-2], ev.TurnBegan)

    scene = Scene(roads, f"{PLENTY}, {PLENTY}", then=HOLDS[BO]).play("Ann settle 19; end")
    assert scene.play("Bo road 1-4; road 4-8; end").next == ["Cy turn"]


def test_hidden_points_count_and_the_win_cuts_an_answer_short():
    scene = Scene("1* 3* 12* 9 9-14-19, 41*, 47", PLENTY, "Victory_Point Victory_Point")
    scene.play("Ann roll", "Ann settle 19; buy card; end")
    assert scene.state.deck_size == 23 and scene.match.outcome.reason == "ten points"
    assert scene.match.outcome.scores == (1, 2 / 3, 1 / 3, 0)
    assert "Ann wins. Ann has 10 points, 2 of them from cards" in scene.match.transcript(DI)


def test_the_turn_cap_places_by_points_with_ties_shared():
    scene = Scene("1, 3*, 12, 16", held=",, Victory_Point", max_turns=2).end_turns(2)
    assert scene.match.outcome.scores == pytest.approx((1 / 6, 5 / 6, 5 / 6, 1 / 6))
    assert (scene.match.outcome.reason, scene.match.outcome.rounds) == ("turn cap", 2)


def test_production_is_set_against_its_expectation_under_the_robber():
    # Corner 9 yields 11 cards in 36 rolls, and 7 once the robber is on E.
    scene = Scene("9*", dice=[9, 7, 9, 5], max_turns=4).end_turns(1).play("Bo robber E rob Ann")
    standing = scene.end_turns(3).events[-1].standings[ANN]
    assert (standing.produced, standing.expected) == (4, 2 * (11 + 11 + 7 + 7) / 36)
