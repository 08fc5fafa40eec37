"""What a seat is told, and which questions it is spared."""

import pytest

from support.catan_table import ANN, BO, CATAN, CY, Scene, cards
from support.fake_provider import usual

from kibitz import Env
from kibitz.games.catan.promises import remembered


def situation(scene, seat=ANN):
    return CATAN.situation(scene.match.view(seat))


@pytest.mark.parametrize(
    ("bos_pieces", "told"),
    [
        ("35 35-29-23", "needs 13-18 and 18-23; Bo's road already touches it\n"),
        ("44 44-40-35-29", "needs 13-18 and 18-23; Bo's road touches 29, next to it\n"),
        ("54 54-51", "needs 13-18 and 18-23\n"),
    ],
)
def test_a_corner_names_the_rivals_that_could_take_it_or_spoil_it(bos_pieces, told):
    assert told in situation(Scene(f"9 9-13, {bos_pieces}"))


def test_a_rival_one_road_from_a_corner_is_named():
    assert "18-23; Bo is one road from it\n" in situation(Scene("9 9-13, 35 35-29"))


def test_each_seats_ports_are_listed_and_so_is_whom_the_robber_blocks():
    told = situation(Scene("9, 1 27*, 20", "1 wool", dice=[7]).play("Ann robber F"))
    assert "  Cities: 27.\n  Trades at: 2:1 grain port, 3:1 port.\n" in told
    assert told.count("Trades at") == 1
    assert "The robber is on F (wood 3), where it blocks Cy." in told


@pytest.mark.parametrize(("card", "called"), [("Victory_Point", False), ("Knight", True)])
def test_only_a_card_that_can_be_played_costs_a_call_before_the_roll(card, called):
    asked = Scene("9, 20", held=card).asked
    assert asked.kind == "roll" and asked.forced != called
    assert called or asked.telling, "People at the table would notice the haste."


def test_talk_cannot_show_that_a_seat_was_asked_before_the_roll():
    scenes = [Scene("9, 20", held=card) for card in ("Knight", "Victory_Point")]
    scenes[0].play('Ann roll "Here goes."')
    scenes[1].match.submit(ANN, scenes[1].asked.options[0])
    assert scenes[0].match.transcript(BO) == scenes[1].match.transcript(BO)
    knight = Scene("9, 20", held="Knight").play('Ann knight F "Sorry."')
    assert 'Ann says: "Sorry."' in knight.match.transcript(BO)


@pytest.mark.parametrize("talk", [True, False])
def test_a_seat_that_can_only_end_is_asked_if_its_silence_could_be_noticed(talk):
    asked = Scene("9, 20", held="Victory_Point", talk=talk).play("Ann roll").asked
    assert asked.options == ("end",) and asked.forced != talk


@pytest.mark.parametrize(
    ("answers", "called"),
    [
        (("Bo accept", "Cy decline"), False),
        (("Bo accept", "Cy accept"), True),
        (("Bo accept", "Cy counter 1 ore for 2 wool"), True),
        (("Bo counter 1 ore for 2 wool", "Cy decline"), True),
    ],
)
def test_an_offer_with_one_taker_needs_no_confirming(answers, called):
    scene = Scene("9", "2 wool, 1 ore, 1 ore").play("Ann offer 1 wool for 1 ore", *answers)
    assert scene.asked.forced != called and not scene.asked.telling
    if not called:
        scene.match.submit(ANN, scene.asked.options[0])
        assert scene.hands[:2] == [cards("1 wool 1 ore"), cards("1 wool")]


def test_answers_that_stored_matches_hold_are_still_legal():
    scene = Scene("9", "2 wool, 1 ore", "Victory_Point")
    scene.match.submit(ANN, 'roll "Here goes."')
    scene.play("Ann offer 1 wool for 1 ore", "Bo accept", "Ann no trade")
    assert scene.hands[ANN] == cards("2 wool")


def test_a_deal_outlasts_any_amount_of_wordy_talk():
    scene = Scene("9", "2 wool, 1 ore, 2 wood, 2 wood")
    scene.play('Ann offer 1 wool for 1 ore "I will never rob you."', 'Bo accept "Nor I you."')
    scene.play("Cy decline", "Di decline", "Ann trade with Bo; end")
    for turn in range(40):
        while scene.asked.options == ("end",) and scene.asked.forced:
            scene.end_turns(1)
        scene.play(f'{scene.next[0].split()[0]} end "Ann and Bo, {turn}. {"Blah. " * 60}"')

    def reminded(seat):
        view = scene.match.view(seat)
        return "\n".join(view.events[at].text() for at in sorted(remembered(view, 100)))

    deal = 'Turn 1: Ann.\nAnn says: "I will never rob you."\nBo says: "Nor I you."\nAnn gives Bo'
    assert reminded(ANN).startswith(deal) and reminded(BO).startswith(deal)
    assert "never rob" not in reminded(CY)
    assert len(reminded(ANN)) < 2000


def test_a_model_is_still_shown_a_promise_many_turns_later():
    env = Env("catan", options={"max_turns": 40})
    turn = env.reset(seed="promise")
    while env.decision.kind == "opening":
        turn = env.act(turn.options[0])
    while env.decision.kind != "turn":
        turn = env.act(turn.options[0])
    turn = env.step('Answer: end "Whoever leaves my ore alone gets a wood."')
    while not turn.done:
        latest, turn = turn.messages[-1]["content"], env.step(f"Answer: {turn.options[0]}")
    earlier, _, rest = latest.partition("The latest events:")
    assert "leaves my ore alone" in earlier and "leaves my ore alone" not in rest


def test_a_run_makes_no_call_to_confirm_a_trade(cli, fake, model):
    def trader(seen):
        wanted = [each for each in seen.options or () if each.startswith(("offer", "accept"))]
        return f"Answer: {wanted[seen.number(len(wanted))]}" if wanted else usual(seen)

    fake.respond = trader
    options = {"catan": {"seats": 3, "max_turns": 9}}
    cli.play({"a": model(), "bot/random": "bot/random"}, games=["catan"], options=options)
    picks = [r for r in cli.export("decisions") if (r["kind"], r["player"]) == ("pick", "a")]
    unasked = [row["action"] for row in picks if not row["attempts"]]
    assert unasked and all(action.startswith("trade with") for action in unasked)
    assert len(unasked) < len(picks)
    cli("verify", "run")
