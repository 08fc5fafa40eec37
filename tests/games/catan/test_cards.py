"""Development cards."""

from support.catan_table import ANN, BO, Scene, cards

from kibitz.games.catan import events as ev
from kibitz.games.catan.cards import DEVELOPMENT

THREE_CARDS = "3 wool 3 grain 3 ore"
FOURTEEN_ROADS = "1 1-4-8-12-17-22-28-34-39-44-48-52-49-53-50"


def test_any_number_of_cards_may_be_bought_while_the_deck_lasts():
    bought = [ev.Collected(BO, DEVELOPMENT), ev.Bought(BO)] * 23
    scene = Scene("9", THREE_CARDS, then=bought).play("Ann buy card; buy card")
    assert scene.state.face_down[ANN] == 2
    assert "No development cards are left" in scene.refusal("buy card")


def test_a_new_card_waits_a_turn_but_an_older_copy_does_not():
    scene = Scene("9", THREE_CARDS, deck=["Knight"]).play("Ann buy card")
    assert "in the turn that it was bought" in scene.refusal("knight S")
    assert "knight S" in scene.end_turns(4).asked.options
    scene = Scene("9", THREE_CARDS, "Knight", deck=["Knight"])
    assert scene.play("Ann roll", "Ann buy card; knight S").state.developments[ANN] == ("Knight",)


def test_a_card_before_the_roll_is_the_turns_one_and_a_seven_moves_the_robber_again():
    scene = Scene("9", "1 ore", "Knight Monopoly", dice=[7]).play("Ann knight S")
    assert scene.next == ["Ann robber"] and "must leave S" in scene.refusal("robber S")
    assert "already played" in scene.play("Ann robber R").refusal("monopoly ore")
    assert "monopoly ore" in scene.end_turns(4).asked.options


def test_a_knight_steals_and_nobody_discards():
    scene = Scene("9, 20", ", 9 wood", "Knight").play("Ann knight F rob Bo")
    assert scene.state.counts[:2] == [1, 8] and scene.next == ["Ann turn"]


def test_largest_army_takes_three_played_knights_and_must_be_exceeded():
    scene, holders = Scene("9, 20", held="Knight " * 3 + "," + "Knight " * 4), []
    for _ in range(3):
        scene.play("Ann knight S", "Ann end", "Bo knight R").end_turns(3)
        holders.append(scene.state.largest_army)
    assert holders == [None, None, ANN] and scene.state.points(ANN) == 3
    assert scene.play("Ann end", "Bo knight S").state.largest_army == BO


def test_a_victory_point_just_bought_wins_even_after_another_card():
    scene = Scene("1* 3* 12* 16* 48", THREE_CARDS, "Knight", deck=["Victory Point"])
    assert scene.play("Ann knight S", "Ann buy card").match.outcome.scores[ANN] == 1


def test_road_building_builds_two_and_the_second_may_extend_the_first():
    scene = Scene("9 9-14", held="Road_Building")
    assert "Name two edges" in scene.refusal("free roads 14-19")
    assert "touches none" in scene.refusal("free roads 19-24 14-19")
    assert "already has a road" in scene.refusal("free roads 14-19 14-19")
    assert "free roads 14-19 19-24" in scene.asked.options
    assert scene.play("Ann free roads 14-19 19-24").state.lengths[ANN] == 3
    assert scene.state.bank == (19,) * 5


def test_road_building_builds_one_with_one_piece_or_place_and_is_not_offered_with_none():
    scene = Scene(FOURTEEN_ROADS, held="Road_Building")
    assert (
        "All 15" in scene.refusal("free roads 1-5 5-9") and "free roads 1-5" in scene.asked.options
    )
    assert Scene("1 1-4, 4-8 2-5-9", held="Road_Building").options("free") == ["free roads 1-5"]
    assert Scene("1 1-4, 4-8 1-5", held="Road_Building").asked.options == ("roll",)
    assert Scene(f"{FOURTEEN_ROADS}-54", held="Road_Building").asked.options == ("roll",)


def test_year_of_plenty_takes_any_two_cards_that_are_there():
    scene = Scene("9", ", 18 ore 19 wool", "Year_of_Plenty")
    assert "The bank has 1 ore" in scene.refusal("plenty ore ore")
    assert "The bank has no wool" in scene.refusal("plenty wool ore")
    assert "Name two" in scene.refusal("plenty wood") and len(scene.options("plenty")) == 9
    assert scene.play("Ann plenty wood wood").hands[ANN] == cards("2 wood")


def test_monopoly_takes_all_of_a_resource_which_may_be_none():
    scene = Scene("9", "1 ore, 2 ore 1 wood,, 3 ore", "Monopoly").play("Ann monopoly ore")
    assert scene.hands == [cards("6 ore"), cards("1 wood"), cards(""), cards("")]
    assert "Ann takes 2 from Bo and 3 from Di." in scene.match.transcript(None)
    scene = Scene("9", ", 1 wood", "Monopoly").play("Ann monopoly ore")
    assert "Ann takes nothing." in scene.match.transcript(None)


def test_a_played_card_never_returns_to_the_deck():
    scene = Scene("9", held="Knight").play("Ann knight S")
    assert scene.state.deck_size == 24 and scene.state.face_down[ANN] == 0
