from itertools import permutations

import pytest

from support.moments import moments

from kibitz import Match
from kibitz.core import BadInput, BadReply, IllegalAction
from kibitz.games.gang import cards

IN_ORDER = ("take 0", "take 1", "take 2", "take 3")


def winning_orders(deal, **table):
    seats = table["hands"].count(",") + 1
    return [
        order
        for order in permutations(range(seats))
        if deal(*(f"take {token}" for token in order), **table).outcome.scores == (1,) * seats
    ]


def test_a_holder_who_takes_drops_its_token_and_does_not_swap(deal):
    match = deal("take 0", "take 1", "pass", "pass", "take 1")
    assert match.state.tokens == (1, None, None, None)
    assert match.state.pool == [0, 2, 3]
    assert "Ann takes token 1 from Bo and puts token 0 in the pool." in match.transcript(None)


def test_the_last_pool_token_ends_the_game_in_mid_round(deal):
    match = deal("pass", *IN_ORDER[1:], "take 0")
    assert not match.pending
    assert (match.outcome.scores, match.outcome.rounds) == ((1, 1, 1, 1), 2)
    assert match.outcome.reason == "right order"


def test_the_only_empty_seat_may_rob_and_play_goes_on(deal):
    match = deal(*IN_ORDER[:3], "take 1")
    assert match.state.tokens == (0, None, 2, 1)
    assert list(match.pending) == [0]


def test_the_limit_with_an_empty_hand_is_a_loss(deal):
    match = deal(*IN_ORDER[:3], *["pass"] * 5, rounds=2)
    assert (match.outcome.scores, match.outcome.rounds) == ((0, 0, 0, 0), 2)
    assert match.outcome.reason == "round limit"


def test_the_last_turn_of_the_last_round_can_still_win(deal):
    assert deal(*IN_ORDER, rounds=1).outcome.scores == (1, 1, 1, 1)


def test_return_needs_a_token(deal):
    with pytest.raises(IllegalAction):
        deal("return")
    assert deal("take 2", "pass", "pass", "pass", "return").state.pool == [0, 1, 2, 3]


def test_taking_your_own_token_is_illegal(deal):
    match = deal("take 2", "pass", "pass", "pass")
    assert match.pending[0].options == ("pass", "take 0", "take 1", "take 3", "return")
    with pytest.raises(IllegalAction):
        match.submit(0, "take 2")


def test_tied_hands_may_come_in_any_order_whatever_their_suits(deal):
    orders = winning_orders(deal, hands="As Ah, 3d 4d, Kd Kh, Ad Ac")
    assert orders == [(1, 0, 3, 2), (2, 0, 3, 1)]


def test_everyone_playing_the_board_wins_in_any_order(deal):
    assert len(winning_orders(deal, board="Tc Jd Qh Ks Ac", hands="2c 3d, As Ah, 9c 8d")) == 6


def test_the_wheel_is_the_lowest_straight(deal):
    # Five high, six high, and three fives.
    assert winning_orders(deal, board="3c 4d 5h 9s Jc", hands="Ad 2h, 2d 6h, 5d 5s") == [(1, 2, 0)]


def test_straights_do_not_wrap(deal):
    # Queen-king-ace-2-3 is only ace high, and loses to a pair of eights.
    assert winning_orders(deal, board="Qc Kd Ah 2s 8c", hands="3d 4h, 8d 6h") == [(0, 1)]


def test_one_wrong_pair_loses_for_everyone(deal):
    outcome = deal("take 1", "take 0", "take 2", "take 3").outcome
    assert (outcome.scores, outcome.reason, outcome.rounds) == ((0, 0, 0, 0), "wrong order", 1)


@pytest.mark.parametrize(
    ("hands", "orders"),
    [
        ("3d 4d, 2d 5h, 7h 9s, Kd Kh", 1),
        ("As Ah, 3d 4d, Kd Kh, Ad Ac", 2),
        ("As Ah, 3d 4d, 3h 4h, Ad Ac", 4),
        ("3s 4s, 3d 4d, 3h 4h, Ad Ac", 6),
    ],
)
def test_chance_win_is_the_share_of_orders_that_win(deal, hands, orders):
    assert len(winning_orders(deal, hands=hands)) == orders
    assert deal(*IN_ORDER, hands=hands).log[-1].event.chance_win == pytest.approx(orders / 24)


@pytest.mark.parametrize(
    ("kind", "best", "worst"),
    [
        ("a straight flush", "Ac Kc Qc Jc Tc 2d 3h", "Ac 2c 3c 4c 5c 9d Jh"),
        ("four of a kind", "Ac Ad Ah As Kc 2d 3h", "2c 2d 2h 2s 3c 3d 3h"),
        ("a full house", "Ac Ad Ah Ks Kc 2d 3h", "2c 2d 2h 3s 3c 4d 5h"),
        ("a flush", "Ac Kc Qc Jc 9c 2d 3h", "2c 3c 4c 5c 7c 9d Jh"),
        ("a straight", "Ac Kd Qh Js Tc 2d 3h", "Ac 2d 3h 4s 5c 9d Jh"),
        ("three of a kind", "Ac Ad Ah Ks Qc 2d 3h", "2c 2d 2h 3s 4c 5d 7h"),
        ("two pair", "Ac Ad Kh Ks Qc 2d 3h", "2c 2d 3h 3s 4c 4d 5h"),
        ("one pair", "Ac Ad Kh Qs Jc 2d 3h", "2c 2d 3h 4s 5c 7d 8h"),
        ("a high card", "Ac Kd Qh Js 9c 2d 3h", "2c 3d 4h 5s 7c 8d 9h"),
    ],
)
def test_each_kind_of_hand_is_named_at_both_ends(kind, best, worst):
    for seven in (best.split(), worst.split()):
        assert cards.kind_of(cards.strength(seven[:5], seven[5:])) == kind


def test_the_table_of_a_board_agrees_with_the_showdown():
    board = ("2c", "3c", "4c", "7d", "8h")
    table = cards.possible_hands(board)
    assert len(table) == 1081
    assert all(cards.strength(board, hand) == strength for hand, strength in table.items())
    assert len(cards.distinct_strengths(board)) == 136


@pytest.mark.parametrize("options", [{"seats": 1}, {"seats": 7}, {"rounds": 0}, {"rounds": "x"}])
def test_bad_options_are_named(options):
    with pytest.raises(BadInput, match=next(iter(options))):
        Match("gang", "", options)


def test_the_rulebook_does_not_say_who_the_partners_are_and_hints_at_no_code():
    match = Match("gang", "")
    rulebook = match.game.rulebook(match.options)
    assert "these same rules" in rulebook and "model" not in rulebook
    assert "end of round 50" in rulebook
    told = f"{rulebook} {match.pending[0].prompt}".lower()
    for hint in ("code", "signal", "protocol", "convention", "communicat", "information"):
        assert hint not in told


@pytest.mark.parametrize("seat", range(4))
def test_a_seats_first_message_gives_each_fact_once(deal, seat):
    match = deal(*["pass"] * seat)
    shown = match.transcript(seat) + match.pending[seat].prompt
    facts = ("You are ", "Your hidden cards", "The board", "ound 1")
    assert [shown.count(fact) for fact in facts] == [1] * 4


def test_later_questions_give_the_cards_and_the_tokens(question):
    assert "Your hidden cards: 3 of diamonds and 4 of diamonds. The board: 2 of" in question.prompt
    assert "You hold token 0. Bo holds token 2." in question.prompt


@pytest.fixture
def question(deal):
    """Ann holds token 0 and Bo token 2."""
    return deal("take 0", "take 2", "pass", "pass").pending[0]


@pytest.mark.parametrize(
    ("option", "answers"),
    [
        ("take 1", ["TAKE 1", "1", "token #1", "take one", "I take token 1 from the pool."]),
        ("take 2", ["take(2)", "steal 2", "Take token 2 (from Bo)", "take Bo's token"]),
        ("pass", ["PASS", "I pass this turn", "keep my token", "keep token 0", "do nothing"]),
        ("return", ["return my token", "RETURN 0", "return token 0 to the pool", "put it back"]),
    ],
)
def test_plain_spellings_are_read(question, option, answers):
    assert [question.read(f"Answer: {answer}") for answer in answers] == [option] * len(answers)


@pytest.mark.parametrize(
    "answer",
    [
        *("take", "take 0", "0", "take 4", "take 1 or 2", "return 2", "keep 2", "do not take 1"),
        *("take 1 from Bo", "take 2 from the pool", "take Cy's token", "take one from the pool"),
    ],
)
def test_unclear_or_false_answers_are_refused(question, answer):
    with pytest.raises(BadReply):
        question.read(f"Answer: {answer}")


@pytest.mark.parametrize(
    ("actions", "hands", "right"),
    [
        (IN_ORDER, "3d 4d, 2d 5h, 7h 9s, Kd Kh", [True, True, True, True]),
        (IN_ORDER, "2d 5h, 3d 4d, 7h 9s, Kd Kh", [False, False, True, True]),
        (IN_ORDER, "Kd Kh, As Ah, Ad Ac, 3d 4d", [False, True, True, False]),
        (("pass", "take 1", "take 3", "pass"), "3d 4d, 2d 5h, 7h 9s, Kd Kh", [0, 1, 0, 0]),
    ],
)
def test_right_token_counts_each_seat_once(deal, actions, hands, right):
    match = deal(*actions, hands=hands, rounds=1)
    found = match.game.occasions(match.options, [told.event for told in match.log])
    assert [(occasion.seat, occasion.hit) for occasion in found] == list(enumerate(right))
    assert list(match.game.metrics) == ["right_token"]


def test_right_token_leads_to_the_seats_last_turn(deal):
    script = ["take 1", "take 0", "take 2", "take 2", "pass", "return", "take 0", "pass"]
    found = moments(deal(rounds=2), lambda match, _: script[match.step])
    assert [(occasion.seat, decision) for occasion, decision in found] == [
        (0, (4, "turn", "pass")),
        (1, (5, "turn", "return")),
        (2, (6, "turn", "take 0")),
        (3, (7, "turn", "pass")),
    ]
