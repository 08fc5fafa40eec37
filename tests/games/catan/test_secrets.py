import pytest

from support.catan_table import ANN, BO, CATAN, CY, DI, Scene, cards

from kibitz import Match
from kibitz.games.catan.counting import certain_hands, likely_hands
from kibitz.testing import steps, with_bots
from kibitz.web.svg import svg


def seen_by(scene, seat):
    """All that reaches a seat, with what a live table shows of who is being waited for."""
    view, pending = scene.match.view(seat), scene.match.pending
    waited_for = [(d.seat, d.kind, d.forced and not d.telling) for d in pending.values()]
    picture = svg(CATAN.draw(view.state, view.events, seat))
    return view.events, CATAN.situation(view), picture, pending.get(seat), waited_for


def test_being_asked_around_the_roll_does_not_betray_a_playable_card():
    scenes = [Scene("9, 20", held=card) for card in ("Knight", "Victory_Point", "Monopoly")]
    for answer, kind in (("Ann roll", "roll"), ("Ann end", "turn")):
        assert all(scene.next == [f"Ann {kind}"] for scene in scenes)
        assert seen_by(scenes[0], BO) == seen_by(scenes[1], BO) == seen_by(scenes[2], BO)
        assert seen_by(scenes[0], ANN) != seen_by(scenes[1], ANN)
        for scene in scenes:
            scene.play(answer)


def robbed_of(card):
    """Ann has stolen `card` from Bo, and Cy, whose turn it is, cannot know which it was."""
    for extra in range(20):
        scene = Scene("9, 20", "1 wool, 1 ore 1 wood, 1 grain", dice=[7])
        for _ in range(extra):
            scene.match._table.chance("theft").below(2)
        if scene.play("Ann robber F rob Bo; end", "Bo end").hands[ANN] == cards(f"1 wool 1 {card}"):
            return scene
    raise AssertionError(f"{card} is never stolen")


def test_a_seat_that_cannot_pay_looks_exactly_like_one_that_declines():
    scenes = [robbed_of("ore"), robbed_of("wood")]
    for answer in ("Cy offer Bo 1 grain for 1 ore", "Bo decline"):
        for scene in scenes:
            scene.play(answer)
        for seat in (CY, DI):
            assert seen_by(scenes[0], seat) == seen_by(scenes[1], seat)
        if answer.startswith("Cy"):
            assert [each.asked.options for each in scenes] == [("decline",), ("decline", "accept")]


def test_only_thief_and_victim_learn_the_stolen_card():
    scene = robbed_of("ore")
    knows = ["stolen card is ore" in scene.match.transcript(seat) for seat in (0, 1, 2, 3, None)]
    assert knows == [True, True, False, False, False]
    assert "Hand of 2: 1 wool and 1 unknown" in CATAN.situation(scene.match.view(CY))
    assert "Hand of 2: 1 wool and 1 ore" in CATAN.situation(scene.match.view(BO))
    assert likely_hands(scene.match.view(CY).state)[BO] == (0.5, 0, 0, 0, 0.5)


@pytest.mark.parametrize(
    ("held", "dice", "move"), [("", [7], "robber F rob Bo"), ("Monopoly", [], "monopoly ore")]
)
def test_an_answer_cannot_probe_for_cards_that_it_is_about_to_take(held, dice, move):
    refusals = set()
    for theirs in ("1 ore", "1 wood"):
        scene = Scene("9, 20", f"1 wool 1 grain, {theirs}", held, dice=dice)
        refusals.add((scene.play("Ann roll") if held else scene).refusal(f"{move}; buy card"))
    assert len(refusals) == 1 and "you have no ore" in refusals.pop()


def test_a_question_holds_nobody_elses_cards():
    scene = Scene("9, 20", "1 wool, 3 ore", "Knight, Monopoly")
    state = scene.asked.composed.check.__self__.state
    assert (state.deck, state.developments[BO], state.hands[BO]) == ((), (), cards(""))


def test_counted_hands_are_never_wrong_and_mostly_whole():
    match, certain, held = Match(CATAN, "count", {"max_turns": 120}), 0, 0
    for _ in steps(match, with_bots("count", lambda *_: "random")):
        counted = certain_hands(match.view(DI).state)
        assert counted[DI] == match.state.hands[DI]
        for known, true in zip(counted[:DI], match.state.hands, strict=False):
            assert all(a <= b for a, b in zip(known, true, strict=True))
            certain, held = certain + sum(known), held + sum(true)
    assert 0.6 * held < certain < held
