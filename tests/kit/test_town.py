import pytest

from kibitz.core import name
from kibitz.kit.town.hearsay import accused
from kibitz.kit.town.state import Day, TownState
from kibitz.kit.town.suspicion import Clue, conduct, suspicion

LIVING = (0, 1, 2, 3, 4)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("I vote for Bo.", "Bo"),
        ("I think it is Bo.", "Bo"),
        ("Lets get rid of Cy", "Cy"),
        ("I don't think it is Bo.", None),
        ("I think it's Bo's turn.", None),
        ("let's vote out bo", "Bo"),
        ("My vote: **Cy**", "Cy"),
        ("I\u2019m voting to eliminate Di.", "Di"),
        ("I don\u2019t trust Ed.", "Ed"),
        ("I'm suspicious of Cy, who has not said a word.", "Cy"),
        ("Bo is clearly the werewolf", "Bo"),
        ("Cy's silence seems suspicious to me.", "Cy"),
        ("Bo's defence of Cy is suspicious.", "Bo"),
        ("I agree with Bo that Cy might be mafia.", "Cy"),
        ("Bo is not a wolf, Cy is lying.", "Cy"),
        ("I don't suspect Bo, but Di is evasive.", "Di"),
        ("I'm not sure, I vote Di.", "Di"),
        ("Bo is shady. Still, we should execute Cy.", "Cy"),
        ("Bo is lying. No, Cy is lying.", "Cy"),
        ("Bo voted for Cy yesterday.", None),
        ("Bo's vote for Cy was early.", None),
        ("Why did you vote for Cy?", None),
        ("Do not vote for Bo.", None),
        ("I don't think Bo is a wolf.", None),
        ("I suspect Bo is innocent.", None),
        ("Bo helped us find a wolf.", None),
        ("Thanks, Bo. I trust Cy.", None),
        ("I suspect Bob and Edward.", None),
        ("Vote for Ann if you must.", None),
        ("Flo was lying.", None),
        ("I suspect D\u0131 and vote for \u0130vy, or Gu\u017f.", None),
        ("", None),
    ],
)
def test_whom_ann_accuses_among_the_first_five_seats(words, expected):
    seat = accused(words, 0, LIVING)
    assert (seat if seat is None else name(seat)) == expected


def test_the_crowd_counts_each_speaker_once_and_ties_go_to_the_first_accused():
    day = Day(LIVING)
    assert day.crowd() is None
    day.speeches |= {3: "Vote Ed.", 0: "Vote Bo! Vote Bo! Vote Bo!"}
    assert day.crowd() == 4
    day.speeches[2] = "I suspect Bo."
    assert day.crowd() == 1


def test_only_a_speech_without_names_is_said_to_name_nobody():
    state = TownState(5, 1)
    state.days.append(Day(LIVING, {0: "Off with the head of cy!", 1: "I am Bo, and I pass."}))
    assert [clue.remark for clue in conduct(state)] == ["Bo named nobody on day 1."]


def test_suspicion_follows_bayes_rule():
    # Seat 0 is innocent, which leaves six pairs: {1, 2} weighs 6, {1, 3} and {1, 4} 3, the rest 1.
    clues = [Clue(3, (1,)), Clue(2, (2,), (3, 4))]
    chances = suspicion(TownState(5, 2), {0: False}, clues)
    assert chances == pytest.approx({0: 0, 1: 12 / 15, 2: 8 / 15, 3: 5 / 15, 4: 5 / 15})


def test_suspicion_leaves_out_the_killed_and_packs_that_would_have_ended_the_game():
    state = TownState(6, 2)
    state.living, state.killed = [0, 1, 2, 3], [4]
    # Two living members of four would have won, so the executed seat 5 was one.
    assert suspicion(state, {0: False}, []) == pytest.approx({0: 0, 1: 1 / 3, 2: 1 / 3, 3: 1 / 3})
