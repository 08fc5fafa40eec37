import pytest

from support.coup_table import ANN, BO, COUP, CY, DI, Scene

from kibitz import Match
from kibitz.core import BadInput, IllegalAction
from kibitz.games.coup import events as ev
from kibitz.testing import at_random, experiences, steps

PLAIN = "Duke Contessa, Duke Captain, Assassin Ambassador"
ASSASSIN = "Assassin Duke, Duke Captain, Contessa Ambassador"
CAPTAIN = "Captain Duke, Captain Duke, Contessa Ambassador"


@pytest.mark.parametrize("seats", range(2, 7))
def test_set_up(seats):
    state = Match(COUP, "deal", {"seats": seats}).state
    assert state.coins == ([1, 2] if seats == 2 else [2] * seats)
    assert [len(hand) for hand in state.hands] == [2] * seats
    assert len(state.deck) == 15 - 2 * seats


@pytest.mark.parametrize(
    ("script", "coins", "cards"),
    [
        ("Ann income", [8, 2, 2], [2, 2, 2]),
        ("Ann foreign aid, Bo pass, Cy pass", [9, 2, 2], [2, 2, 2]),
        ("Ann tax, Bo pass, Cy pass", [10, 2, 2], [2, 2, 2]),
        ("Ann steal Cy, Bo pass, Cy pass", [9, 2, 0], [2, 2, 2]),
        ("Ann assassinate Cy, Bo pass, Cy pass, Cy lose Assassin", [4, 2, 2], [2, 2, 1]),
        ("Ann coup Cy, Cy lose Assassin", [0, 2, 2], [2, 2, 1]),
        ("Ann foreign aid, Bo block Duke, Cy pass, Ann pass", [7, 2, 2], [2, 2, 2]),
        ("Ann steal Cy, Bo pass, Cy block Captain, Ann pass, Bo pass", [7, 2, 2], [2, 2, 2]),
        ("Ann steal Cy, Bo pass, Cy block Ambassador, Ann pass, Bo pass", [7, 2, 2], [2, 2, 2]),
    ],
)
def test_each_action_and_block(script, coins, cards):
    scene = Scene(PLAIN, coins=[7]).play(script)
    assert (scene.coins, scene.cards, scene.next) == (coins, cards, (BO, "action"))


FREE = ["income", "foreign aid", "tax", "exchange", "steal Bo"]


@pytest.mark.parametrize(
    ("coins", "options"),
    [
        (2, FREE),
        (3, [*FREE, "assassinate Bo"]),
        (6, [*FREE, "assassinate Bo"]),
        (7, [*FREE, "assassinate Bo", "coup Bo"]),
        (9, [*FREE, "assassinate Bo", "coup Bo"]),
        (10, ["coup Bo"]),
    ],
)
def test_only_affordable_actions_are_offered(coins, options):
    assert list(Scene("Duke Duke, Captain Captain", coins=[coins]).asked.options) == options


def test_a_seat_that_is_out_is_neither_asked_nor_targeted():
    scene = Scene("Duke Duke, Duke -Captain, Captain Captain", coins=[7]).play("Ann coup Bo")
    assert scene.next == (CY, "action")
    assert not any("Bo" in option for option in scene.asked.options)
    assert scene.play("Cy tax, Ann pass").next == (ANN, "action")
    assert scene.coins == [0, 0, 5]


def test_a_false_assassin_gets_the_coins_back():
    scene = Scene(PLAIN, coins=[3]).play("Ann assassinate Bo, Bo challenge, Ann lose Duke")
    assert (scene.coins, scene.cards, scene.next) == ([3, 2, 2], [1, 2, 2], (BO, "action"))


def test_a_block_that_stands_leaves_the_coins_spent():
    scene = Scene(ASSASSIN, coins=[3])
    scene.play("Ann assassinate Cy, Bo pass, Cy block Contessa, Ann pass, Bo pass")
    assert (scene.coins, scene.cards, scene.next) == ([0, 2, 2], [2, 2, 2], (BO, "action"))


def test_challenging_a_real_assassin_and_not_blocking_costs_both_cards():
    scene = Scene(ASSASSIN, coins=[3])
    scene.play("Ann assassinate Bo, Bo challenge, Ann show, Bo lose Duke, Bo pass")
    assert (scene.cards, scene.state.out, scene.next) == ([2, 0, 2], [BO], (CY, "action"))


def test_a_false_contessa_costs_both_cards():
    scene = Scene(ASSASSIN, coins=[3]).play("Ann assassinate Bo, Bo pass, Cy pass")
    scene.play("Bo block Contessa, Cy pass, Ann challenge, Bo lose Duke")
    assert (scene.cards, scene.coins[ANN]) == ([2, 0, 2], 0)


@pytest.mark.parametrize("allowed", [True, False])
def test_the_target_may_block_after_a_third_seat_loses_a_challenge(allowed):
    scene = Scene(ASSASSIN, coins=[3], block_after_challenge=allowed)
    scene.play("Ann assassinate Cy, Bo challenge, Ann show, Bo lose Duke")
    assert (scene.next, scene.asked.options) == ((CY, "block"), ("pass", "block Contessa"))


def test_the_target_may_block_after_losing_a_challenge():
    scene = Scene(ASSASSIN, coins=[3])
    scene.play("Ann assassinate Cy, Bo pass, Cy challenge, Ann show, Cy lose Ambassador")
    assert scene.play("Cy block Contessa, Ann pass, Bo pass").cards == [2, 2, 1]


def test_block_after_challenge_can_be_turned_off():
    scene = Scene(ASSASSIN, coins=[3], block_after_challenge=False)
    scene.play("Ann assassinate Cy, Bo pass, Cy challenge, Ann show, Cy lose Ambassador")
    assert scene.state.out == [CY]


def test_only_the_card_named_proves_a_block():
    scene = Scene(CAPTAIN).play("Ann steal Bo, Bo pass, Cy pass, Bo block Ambassador")
    assert scene.play("Cy challenge").next == (BO, "lose")
    assert scene.play("Bo lose Duke").coins == [4, 0, 2]


@pytest.mark.parametrize(
    ("script", "coins"),
    [
        ("Ann steal Bo, Bo pass, Cy pass, Bo block Captain", [4, 2, 2]),
        ("Ann foreign aid, Bo block Duke", [4, 4, 2]),
    ],
)
def test_a_caught_block_costs_a_card_and_the_action_lands(script, coins):
    scene = Scene("Captain Duke, Assassin Contessa, Duke Duke", coins=[2, 4]).play(script)
    scene.play("Cy pass, Ann challenge, Bo lose Assassin")
    assert (scene.coins, scene.cards, scene.next) == (coins, [2, 1, 2], (BO, "action"))


def test_there_is_one_block_for_each_action():
    scene = Scene("Captain Captain, Assassin Contessa, Duke Duke")
    scene.play("Ann foreign aid, Bo block Duke, Cy challenge, Bo lose Assassin")
    assert (scene.coins[ANN], scene.next) == (4, (BO, "action"))


def test_a_claimant_may_concede_while_holding_the_card():
    scene = Scene(PLAIN).play("Ann tax, Bo challenge, Ann concede")
    assert scene.asked.options == ("lose Duke", "lose Contessa")
    scene.play("Ann lose Contessa")
    assert (scene.state.hands[ANN], scene.coins[ANN], scene.cards) == (["Duke"], 2, [1, 2, 2])


@pytest.mark.parametrize(("action", "loser"), [("tax", BO), ("exchange", ANN)])
def test_auto_reveal_settles_a_challenge_without_asking(action, loser):
    scene = Scene(PLAIN, auto_reveal=True).play(f"Ann {action}")
    scene.match.submit(BO, "challenge")
    assert scene.next == (loser, "lose")


def test_the_shown_card_is_shuffled_in_before_the_replacement_is_drawn():
    # Ann shows the only Duke that is not in another hand, so any Duke she draws is that one.
    hands = "Duke Contessa, Duke Duke, Captain Captain, Assassin Assassin, Ambassador Ambassador"
    came_back = 0
    for seed in range(120):
        scene = Scene(hands, seed=str(seed)).play("Ann tax, Bo challenge, Ann show")
        assert (scene.coins[ANN], scene.cards[ANN]) == (5, 2)
        came_back += "Duke" in scene.state.hands[ANN]
    assert 8 <= came_back <= 32  # One in six, give or take three standard errors.


def test_the_replacement_comes_before_the_exchange():
    scene = Scene("Ambassador Duke, Duke Captain").play("Ann exchange, Bo challenge, Ann show")
    assert scene.cards[ANN] == 2
    assert scene.play("Bo lose Duke").next == (ANN, "keep")
    draws = [e.cards for e in scene.events if isinstance(e, ev.Drew) and e.seat == ANN]
    assert [len(cards) for cards in draws] == [2, 1, 2]
    assert scene.state.hands[ANN] == ["Duke", *draws[1], *draws[2]]


def test_an_exchange_with_one_card_sees_three_and_keeps_one():
    scene = Scene("Ambassador -Duke, Duke Duke", deck="Captain Contessa")
    scene.play("Ann exchange, Bo pass")
    assert scene.asked.options == ("keep Captain", "keep Ambassador", "keep Contessa")
    scene.play("Ann keep Captain")
    assert (scene.state.hands[ANN], scene.state.lost[ANN]) == (["Captain"], ["Duke"])


def test_an_exchange_offers_each_pair_once_and_shuffles_the_rest_in():
    scene = Scene("Duke Captain, Contessa Contessa", deck="Duke Assassin")
    scene.play("Ann exchange, Bo pass")
    pairs = ("Duke Duke", "Duke Assassin", "Duke Captain", "Assassin Captain")
    assert scene.asked.options == tuple(f"keep {pair}" for pair in pairs)
    rest = list(scene.state.deck)
    scene.play("Ann keep Duke Duke")
    assert scene.state.hands[ANN] == ["Duke", "Duke"]
    assert sorted(scene.state.deck) == sorted([*rest, "Captain", "Assassin"])
    assert rest not in (scene.state.deck[2:], scene.state.deck[:-2])


def test_a_steal_from_one_coin_takes_one():
    assert Scene(CAPTAIN, coins=[2, 2, 1]).play("Ann steal Cy, Bo pass, Cy pass").coins == [3, 2, 0]


def test_a_steal_from_no_coins_is_legal_and_takes_nothing():
    assert Scene(CAPTAIN, coins=[2, 2, 0]).play("Ann steal Cy, Bo pass, Cy pass").coins == [2, 2, 0]


@pytest.mark.parametrize(
    "script", ["Bo challenge, Ann show", "Bo pass, Cy pass, Bo block Captain, Cy challenge"]
)
def test_a_target_put_out_by_a_challenge_still_pays_the_thief(script):
    scene = Scene("Captain Duke, Duke -Duke, Contessa Contessa", coins=[2, 5])
    scene.play(f"Ann steal Bo, {script}")
    assert (scene.state.out, scene.coins, scene.next) == ([BO], [4, 0, 2], (CY, "action"))


def test_an_assassination_of_a_seat_already_out_does_nothing_more():
    scene = Scene("Assassin Duke, Contessa -Duke, Captain Captain", coins=[3])
    scene.play("Ann assassinate Bo, Bo challenge, Ann show")
    assert (scene.cards, scene.coins, scene.next) == ([2, 0, 2], [0, 0, 2], (CY, "action"))


def test_an_actor_who_challenges_a_true_block_can_go_out():
    scene = Scene("Captain -Duke, Duke Duke, Ambassador Contessa")
    scene.play("Ann steal Cy, Bo pass, Cy block Ambassador, Ann challenge, Cy show")
    assert (scene.state.out, scene.coins, scene.next) == ([ANN], [0, 2, 2], (BO, "action"))


def test_the_game_ends_in_mid_turn():
    scene = Scene("Ambassador Duke, Duke -Duke").play("Ann exchange, Bo challenge, Ann show")
    assert scene.events[-2:] == [ev.Eliminated(BO), ev.Ended((ANN,))]
    assert (scene.match.pending, scene.match.outcome.scores) == ({}, (1, 0))


@pytest.mark.parametrize(
    ("reply", "forced"), [("Bo income", True), ("Bo steal Ann, Ann pass", False)]
)
def test_ten_coins_force_a_coup_only_at_the_start_of_a_turn(reply, forced):
    scene = Scene("Duke Duke, Captain Captain", coins=[7]).play(f"Ann tax, Bo pass, {reply}")
    assert (scene.asked.options == ("coup Bo",)) == forced


@pytest.mark.parametrize("action", ["income", "foreign aid", "coup Bo"])
def test_an_action_without_a_claim_cannot_be_challenged(action):
    scene = Scene(PLAIN, coins=[7]).play(f"Ann {action}")
    with pytest.raises(IllegalAction):
        scene.match.submit(BO, "challenge")


def test_a_block_of_foreign_aid_can_be_challenged():
    scene = Scene(PLAIN).play("Ann foreign aid")
    assert scene.asked.options == ("pass", "block Duke")
    scene.play("Bo block Duke, Cy challenge, Bo show, Cy lose Assassin")
    assert (scene.coins, scene.cards) == ([2, 2, 2], [2, 2, 1])


def test_seats_are_asked_clockwise_and_the_first_yes_counts():
    scene = Scene(f"{PLAIN}, Contessa Captain").play("Ann income")
    assert scene.play("Bo tax, Cy pass, Di challenge").next == (BO, "prove")
    scene.play("Bo show, Di lose Captain, Cy foreign aid, Di pass, Ann block Duke")
    assert scene.play("Bo pass, Cy pass, Di pass").next == (DI, "action")


def test_the_bank_never_runs_out():
    scene = Scene(
        ", ".join([PLAIN, "Captain Captain, Contessa Contessa, Assassin Assassin"]), coins=[9] * 6
    )
    assert sum(scene.play("Ann income, Bo income").coins) == 56


def test_survivors_tie_at_the_turn_cap():
    scene = Scene("Duke Duke, Duke -Captain, Captain Captain", coins=[7], max_turns=2)
    outcome = scene.play("Ann coup Bo, Cy income").match.outcome
    assert (outcome.scores, outcome.reason, outcome.rounds) == ((0.75, 0, 0.75), "turn cap", 2)


def test_places_follow_the_order_of_elimination_within_a_turn():
    scene = Scene("Assassin Duke, Duke -Duke, Captain -Captain", coins=[3])
    outcome = scene.play(
        "Ann assassinate Bo, Bo pass, Cy challenge, Ann show, Bo pass"
    ).match.outcome
    assert (outcome.scores, outcome.reason) == ((1, 0.5, 0), "last player standing")


@pytest.mark.parametrize("seats", range(2, 7))
def test_challenge_and_block_are_one_question_only_for_a_target_asked_last(seats):
    merged = apart = 0
    for seed in map(str, range(15)):
        match = Match(COUP, seed, {"seats": seats})
        for decision, _ in steps(match, at_random(seed)):
            if "challenge" not in decision.options:
                continue
            declared = match.state.declared
            is_target = decision.seat == declared.target and not match.state.block
            between = ((decision.seat + gap) % seats for gap in range(1, seats))
            is_last = next(s for s in between if s not in match.state.out) == declared.seat
            offers_block = any(option.startswith("block") for option in decision.options)
            assert offers_block == (is_target and is_last)
            merged += offers_block
            apart += is_target and not is_last
    assert merged and bool(apart) == (seats > 2)


def test_a_merged_answer_is_told_as_the_two_that_it_stands_for():
    scene = Scene(CAPTAIN).play("Ann steal Cy, Bo pass, Cy block Ambassador")
    assert scene.events[-2:] == [ev.Unchallenged(CY), ev.Blocked(CY, "Ambassador")]


def test_a_target_asked_earlier_hears_the_others_before_blocking():
    scene = Scene(CAPTAIN).play("Ann steal Bo, Bo pass, Cy pass")
    assert scene.next == (BO, "block")
    assert scene.match.transcript(BO).endswith("Cy does not challenge.")


@pytest.mark.parametrize(
    ("script", "question"),
    [
        ("Ann tax", "Ann claims the Duke for their tax."),
        ("Ann steal Cy", "Ann claims the Captain for their steal against Cy."),
        ("Ann assassinate Bo", "for their assassination against you."),
        ("Ann steal Bo, Bo pass, Cy pass", "Do you block Ann's steal against you or pass?"),
        ("Ann foreign aid, Bo block Duke", "Bo claims the Duke to block Ann's foreign aid."),
        ("Ann steal Cy, Bo pass, Cy block Captain", "Cy claims the Captain to block your steal."),
    ],
)
def test_a_question_says_what_is_at_stake(script, question):
    assert question in Scene(PLAIN, coins=[3]).play(script).asked.prompt


@pytest.mark.parametrize(
    ("script", "kind", "hand", "anns_coins"),
    [
        ("Ann tax", "challenge", "Duke and Captain", 8),
        ("Ann foreign aid", "block", "Duke and Captain", 8),
        ("Ann assassinate Bo, Bo pass, Cy pass", "block", "Duke and Captain", 5),
        ("Ann coup Bo", "lose", "Duke and Captain", 1),
        (
            "Ann income, Bo exchange, Cy pass, Ann pass",
            "keep",
            "Duke, Captain, Duke and Assassin",
            9,
        ),
    ],
)
def test_a_question_gives_the_coins_card_counts_and_face_up_cards(script, kind, hand, anns_coins):
    hands = "Duke Contessa, Duke Captain, Assassin -Ambassador"
    scene = Scene(hands, coins=[8, 4, 3], deck="Duke Assassin").play(script)
    assert scene.next == (BO, kind)
    standing, _question = scene.asked.prompt.split("\n")
    assert standing == (
        f"You are Bo, with 4 coins. You hold {hand}. Cy has 3 coins and 1 hidden card, "
        f"and has lost Ambassador. Ann has {ev.coins(anns_coins)} and 2 hidden cards."
    )
    # The terminal takes the situation out of a question, since it shows that in a panel.
    assert standing == COUP.situation(scene.match.view(BO))


def test_a_question_says_what_the_seat_itself_lost_and_what_those_who_are_out_did():
    scene = Scene("Duke -Captain, Duke -Contessa, Assassin Assassin", coins=[7])
    scene.play("Ann coup Bo, Cy income")
    assert scene.asked.prompt.startswith(
        "You are Ann, with 0 coins. You hold Duke. You have lost Captain. Cy has 3 coins and "
        "2 hidden cards. Bo is out, and has lost Contessa and Duke.\n"
    )


def test_the_question_that_covers_both_challenge_and_block_gives_the_standing():
    scene = Scene("Duke -Contessa, Duke Captain", coins=[5, 4]).play("Ann steal Bo")
    assert scene.next == (BO, "respond")
    assert "Ann has 5 coins and 1 hidden card, and has lost Contessa.\n" in scene.asked.prompt


def test_the_rulebook_explains_the_end_of_a_round():
    scene = Scene(PLAIN).play("Ann income, Bo income")
    assert "round" not in scene.match.transcript(ANN)
    assert "The round is over." in scene.play("Cy income").match.transcript(ANN)
    rulebook = COUP.rulebook(scene.match.options)
    assert "A round is over when everyone still in has had a turn" in rulebook


def test_a_challenge_shows_others_no_deck_hand_or_options():
    def witnessed(hand, deck):
        scene = Scene(f"Captain Contessa, {hand}, Assassin Assassin", deck=deck, seed=deck)
        scene.play("Ann income, Bo tax, Cy pass")
        scene.match.submit(ANN, "challenge")
        assert scene.next == (BO, "prove") and scene.asked.secret
        view = scene.match.view(ANN)
        assert (view.state.deck, view.state.hands) == ([], [["Captain", "Contessa"], [], []])
        return view.events, vars(view.state), COUP.situation(view), scene.match.transcript(ANN)

    assert witnessed("Duke Captain", "Contessa") == witnessed("Ambassador Captain", "Duke")


def test_conceding_looks_the_same_with_and_without_the_card():
    honest = Scene("Duke Contessa, Captain Captain").play("Ann tax, Bo challenge, Ann concede")
    liar = Scene("Assassin Contessa, Captain Captain").play("Ann tax, Bo challenge")
    heard = [scene.play("Ann lose Contessa").match.transcript(BO) for scene in (honest, liar)]
    assert heard[0] == heard[1]


def test_with_talk_each_seat_speaks_to_all_before_its_turn():
    scene = Scene(PLAIN, talk=True).play("Ann I am the Duke., Ann income")
    assert scene.next == (BO, "speech")
    assert 'Ann says: "I am the Duke."' in scene.match.transcript(CY)


def test_by_default_three_play_in_silence():
    seen = experiences(Match(COUP, "quiet"), at_random("quiet"))
    assert len(seen) == 3
    assert "speech" not in [getattr(item, "kind", "") for items in seen for item in items]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"seats": 2}, "gets only 1 coin"),
        ({"seats": 5}, "for 5 players"),
        ({"talk": True}, "## Talk"),
        ({"max_turns": 37}, "after turn 37"),
        ({"auto_reveal": True}, "always shows it"),
        ({"block_after_challenge": False}, "no longer block"),
    ],
)
def test_the_rulebook_follows_the_options(options, words):
    assert words in COUP.rulebook(COUP.options(**options))
    assert words not in COUP.rulebook(COUP.options())


@pytest.mark.parametrize("options", [{"seats": 1}, {"seats": 7}, {"max_turns": 0}, {"talks": True}])
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(BadInput, match=next(iter(options))):
        Match(COUP, "bad", options)
