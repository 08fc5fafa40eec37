import pytest

from support.catan_table import ANN, BO, CATAN, Scene

from kibitz import Match
from kibitz.core import Chance
from kibitz.games.catan import events as ev
from kibitz.games.catan.cards import LONGEST_ROAD
from kibitz.testing import play_out, with_bots


def answer(scene):
    asked = scene.asked
    action = CATAN.bots["baseline"](scene.match.view(asked.seat), asked, Chance("", ""))
    asked.check(action)
    return action


def test_it_beats_random_seats():
    for number in range(4):
        policy = with_bots("", lambda _, seat, own=number: "baseline" if seat == own else "random")
        assert play_out(Match(CATAN, str(number)), policy).outcome.scores[number] == 1


def test_it_trades_with_the_bank_to_build_and_ends_in_the_same_answer():
    scene = Scene("9 9-14", "4 wool 2 grain 2 ore", offers=0)
    assert answer(scene) == "bank 4 wool for 1 ore; city 9; end"


def test_it_finds_a_win_by_longest_road():
    pieces = "1* 3* 12* 16* 1-5-9-14, 54 54-51-47-43-38-33"
    scene = Scene(pieces, "3 wood 2 brick 4 ore", then=[ev.Awarded(LONGEST_ROAD, BO)])
    scene.match.submit(ANN, answer(scene))
    assert scene.match.outcome.scores[ANN] == 1


def test_it_counts_cards_for_a_monopoly():
    scene = Scene("9, 20", "2 grain, 3 ore 1 wool, 4 ore, 2 wood", "Monopoly").play("Ann roll")
    assert answer(scene) == "monopoly ore"


def test_it_robs_the_leader_and_spares_itself():
    scene = Scene("9, 20, 44* 49* 46*", ", 2 ore, 2 ore", dice=[7])
    assert answer(scene).startswith("robber Q rob Cy")


def test_it_keeps_a_citys_price_when_it_discards():
    assert answer(Scene("9", "5 wool 2 grain 3 ore", dice=[7])) == "discard 5 wool"


def test_it_asks_the_seat_that_holds_what_it_needs():
    scene = Scene("9, 20, 41", "2 wool 2 grain 2 ore, 1 wood, 2 ore")
    assert answer(scene).startswith("offer Cy 1 wool for 1 ore ")


@pytest.mark.parametrize(
    ("ann", "offer", "reply"),
    [
        ("9", "1 ore for 1 wool", "accept"),
        ("9", "1 wool for 2 grain", "decline"),
        ("9* 1* 3*", "1 ore for 1 wool", 'decline "No. Ann leads with 6 points, and I do not help'),
        ("9* 1* 3* 12*", "2 ore for 1 wool", 'decline "No. Ann has 8 points'),
        ("9", "1 wood for 1 wool", "counter 1 wool for 1 ore"),
    ],
)
def test_it_takes_a_good_trade_unless_from_the_leader_and_says_why(ann, offer, reply):
    scene = Scene(f"{ann}, 25", "2 ore 1 wool 1 wood, 3 wool 2 grain 2 ore")
    assert answer(scene.play(f"Ann offer Bo {offer}")).startswith(reply)
