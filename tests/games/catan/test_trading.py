import pytest

from support.catan_table import ANN, BO, CY, Scene, cards

from kibitz.core import IllegalAction

HANDS = "2 wool 1 wood, 1 ore, 2 ore 1 brick, 1 grain"


def test_the_bank_trades_only_what_it_has():
    scene = Scene("9", "4 wool, 19 ore")
    assert "The bank has no ore" in scene.refusal("bank 4 wool for 1 ore")
    assert len(scene.options("bank")) == 3 and "offer 1 wool for 1 ore" in scene.asked.options


@pytest.mark.parametrize(
    ("pieces", "trade", "legal"),
    [
        ("9", "4 wool for 1 ore", True),
        ("9", "3 wool for 1 ore", False),
        ("9", "5 wool for 1 ore", False),
        ("9", "2 wool 2 grain for 1 ore", False),
        ("9", "4 wool 4 grain for 1 wood 1 ore", True),
        ("9", "4 wool for 2 ore", False),
        ("9", "4 wool for 1 wool", False),
        ("27", "3 wool for 1 ore", True),
        ("27", "4 wool for 1 ore", True),
        ("27", "2 wool for 1 ore", False),
        ("9 27-33, 33", "3 wool for 1 ore", False),
        ("1", "2 grain for 1 ore", True),
        ("1*", "4 grain for 2 ore", True),
        ("1", "3 grain for 1 ore", False),
        ("1", "2 wool for 1 ore", False),
        ("1", "3 wool for 1 ore", False),
    ],
)
def test_the_bank_trades_at_four_for_one_or_at_a_ports_rate(pieces, trade, legal):
    scene, (give, get) = Scene(pieces, "5 wool 5 grain"), map(cards, trade.split(" for "))
    if legal:
        left = zip(cards("5 wool 5 grain"), give, get, strict=True)
        assert scene.play(f"Ann bank {trade}").hands[ANN] == tuple(a - b + c for a, b, c in left)
    else:
        scene.refusal(f"bank {trade}")


def test_a_port_works_at_once():
    scene = Scene("9 9-5-1", "1 wood 1 brick 1 wool 3 grain")
    assert "Your price for one card is 4 grain" in scene.refusal("bank 2 grain for 1 ore")
    assert scene.play("Ann settle 1; bank 2 grain for 1 ore").hands[ANN] == cards("1 ore")


def test_an_offer_is_answered_by_all_at_once_and_the_offerer_picks():
    scene = Scene("9", HANDS).play('Ann offer 1 wool for 1 ore "Who has ore?"')
    assert scene.next == ["Bo answer", "Cy answer", "Di answer"]
    before = scene.match.transcript(CY)
    assert before.endswith('anyone 1 wool for 1 ore.\nAnn says: "Who has ore?"')
    assert scene.play("Bo accept").match.transcript(CY) == before
    scene.play('Cy counter 2 ore for 1 wood 1 wool "Two for two."', "Di decline")
    assert scene.asked.options == ("no trade", "trade with Bo", "trade with Cy")
    assert "With Cy you would give 1 wood and 1 wool and get 2 ore." in scene.asked.prompt
    assert "You can trade with Bo or Cy" in scene.refusal("trade with Di")
    assert "You can trade with Bo or Cy" in scene.refusal("accept")
    assert "Begin with" in scene.refusal("end")
    scene.play("Ann trade with Cy; end")
    assert scene.hands[:3] == [
        cards("1 wool 2 ore"),
        cards("1 ore"),
        cards("1 wood 1 wool 1 brick"),
    ]


def test_an_offer_to_one_seat_is_heard_by_all_and_answered_by_that_seat():
    scene = Scene("9", HANDS).play("Ann offer Cy 1 wool for 1 ore")
    assert scene.next == ["Cy answer"] and "give Cy 1 wool" in scene.match.transcript(BO)
    assert scene.play("Cy accept").asked.read("Answer: accept") == "trade with Cy"
    assert scene.play("Ann no trade").hands[ANN] == cards("2 wool 1 wood")


def test_a_seat_with_no_cards_is_not_asked():
    scene = Scene("9", "2 wool, 1 ore").play("Ann offer 1 wool for 1 ore")
    assert scene.next == ["Bo answer"] and scene.play("Bo decline").next == ["Ann turn"]
    assert scene.play("Ann offer Cy 1 wool for 1 ore").next == ["Ann turn"]


def test_no_trade_before_the_roll_or_between_other_seats():
    scene = Scene("9", "4 wool, 1 ore, 1 wood", "Knight")
    for trade in ("offer 1 wool for 1 ore", "bank 4 wool for 1 ore"):
        assert "Before the roll" in scene.refusal(trade)
    scene.play("Ann roll", "Ann offer 1 wool for 1 ore")
    assert "only with the player whose turn" in scene.refusal("offer Cy 1 ore for 1 wood")


@pytest.mark.parametrize(
    ("offer", "reason"),
    [
        ("0 wool for 1 ore", "Each side must give something"),
        ("1 wool for 0 ore", "Each side must give something"),
        ("2 wool for 1 wool 1 ore", "both sides"),
        ("3 wool for 1 ore", "you have 2 wool"),
        ("Ann 1 wool for 1 ore", "The other players are Bo, Cy and Di"),
        ("Ed 1 wool for 1 ore", "The other players are"),
        ("1 wool for 1 ore; end", "No move can follow"),
    ],
)
def test_an_offer_on_illegal_terms_is_refused_with_the_reason(offer, reason):
    assert reason in Scene("9", HANDS).refusal(f"offer {offer}")


def test_development_cards_cannot_be_traded():
    scene = Scene("9", HANDS, "Knight").play("Ann roll")
    with pytest.raises(IllegalAction, match="is not a move"):
        scene.match.submit(ANN, "offer 1 knight for 1 ore")


def test_both_hands_must_hold_the_cards_and_promises_bind_nobody():
    scene = Scene("9", HANDS).play("Ann offer Bo 1 wool for 2 ore")
    assert "you have 1 ore" in scene.refusal("accept")
    assert "you have no brick" in scene.refusal("counter 1 brick for 1 wool")
    assert "you have 2 wool" in scene.play("Bo counter 1 ore for 3 wool").refusal("trade with Bo")
    scene.play('Ann no trade; offer Bo 1 wool for 1 ore "And a wood next turn."', "Bo accept")
    scene.play("Ann trade with Bo; end").end_turns(4)
    assert scene.hands[BO] == cards("1 wool")


@pytest.mark.parametrize("offers", [0, 1, 3])
def test_offers_are_limited_each_turn(offers):
    scene = Scene("9", "4 wool, 1 ore", offers=offers)
    for _ in range(2):
        for _ in range(offers):
            scene.play("Ann offer 1 wool for 1 ore", "Bo decline")
        assert ("no offers left" if offers else "may not trade") in scene.refusal(
            "offer 1 wool for 1 ore"
        )
        scene.end_turns(4)
