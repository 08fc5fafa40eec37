"""Replies as models write them."""

from itertools import permutations

import pytest

from support.avalon_table import TEN, answer, asked, propose, quest, seated, three_successes

from kibitz.core import BadReply, IllegalAction

TEAM = asked(quest(seated()))  # Bo picks three.


def refusal(decision, reply):
    with pytest.raises(BadReply) as refused:
        decision.read(reply)
    return refused.value.kind


@pytest.mark.parametrize(
    "words",
    [
        "Ed, Ann, Bo",
        "Bo, Ann, and Ed.",
        "**Ann**, **Bo** & **Ed**",
        "ann+bo+ed",
        "Ann-Bo-Ed",
        '["Ann", "Bo", "Ed"]',
        "{Ann, Bo, Ed}",
        "\\boxed{Ann, Bo, Ed}",
        "Team: Ann, Bo, Ed",
        "I propose Ann, Bo and Ed",
        "I'll take Ann, Ed and myself",
        "I propose the team of Ann, Bo and Ed for quest 2.",
        "My team for quest 2 is Ann, Bo, Ed",
        "Me, Ann and Ed",
        "I, Ann and Ed",
        "Ann, Ed and I",
        "Bo (me), Ann, Ed",
        "myself (Bo) with Ann and Ed",
        "Ann, Bo, Ed (Ann was on a quest that succeeded)",
        "Ann, Bo and Ed because they seem safe",
        "Ann Bo Ed \u2014 this tests one new player.",
        "Ann, Bo, Ed. I trust them.",
        "Ann, Bo, Ed\n\nThis keeps Di off the team.",
        "\nAnn, Bo, Ed",
    ],
)
def test_a_team_is_read_in_any_order_and_dress(words):
    assert TEAM.read(f"Cy and Di worry me.\nAnswer: {words}") == "Ann Bo Ed"


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("Ann, Bo", "unreadable"),
        ("Ann, Ann, Bo", "unreadable"),
        ("Ann, Bo, Cy or Ed", "unreadable"),
        ("Ann, Bo, Cy/Ed", "unreadable"),
        ("Ann Bo Cy | Ann Bo Ed", "unreadable"),
        ("not Ann, Bo, Ed", "unreadable"),
        ("everyone but Ann, Bo and Ed", "unreadable"),
        ("Ann, Bo, Ed are all suspicious", "unreadable"),
        ("Ann, Bo and Ed's friend", "unreadable"),
        ("Ann, Bo, and I think somebody else", "unreadable"),
        ("Ann, Bo, Ed (or Cy)", "unreadable"),
        ("Ann, Bo, Ed. Wait, no.", "unreadable"),
        ("Ann, Bo, Ed\nActually, Cy is safer.", "unreadable"),
        ("Ann (me), Cy, Ed", "unreadable"),
        ("Annie, Bob, Eddie", "unreadable"),
        ("Ann, Bo, D\u0130", "unreadable"),
        ("Ann, Bo, Cy, Ed", "illegal"),
        ("Ann, Bo, Flo", "illegal"),
    ],
)
def test_a_team_in_doubt_is_asked_for_again(words, kind):
    assert refusal(TEAM, f"Answer: {words}") == kind


def test_a_reply_with_no_marker_has_to_be_a_team():
    assert TEAM.read("Ed, Bo and Ann") == "Ann Bo Ed"
    assert refusal(TEAM, "I was thinking about Ann, Bo and Ed") == "unreadable"


def test_five_of_ten_read_in_every_order():
    match = quest(quest(quest(seated(TEN), "Ann Bo Jo", "Jo")))
    decision, team = asked(match), ("Ann", "Di", "Gus", "Ivy", "Jo")
    assert len(decision.options) == 252
    assert {decision.read(", ".join(order)) for order in permutations(team)} == {" ".join(team)}


@pytest.mark.parametrize("action", ["Bo Ann", "Ann Ann", "Ann", "Ann Flo", ""])
def test_a_stored_team_has_one_spelling(action):
    with pytest.raises(IllegalAction, match="2 different players"):
        answer(seated(), action)


@pytest.mark.parametrize(
    ("words", "action"),
    [
        ("I vote to approve this team.", "approve"),
        ("Yes", "approve"),
        ("**APPROVE** (rejecting would cost us the game)", "approve"),
        ("Reject the proposal", "reject"),
        ("I'm voting against", "reject"),
        ("reject - Di was on the quest that failed", "reject"),
        ("No.", "reject"),
    ],
)
def test_votes(words, action):
    match = seated()
    answer(match, "Ann Bo")
    assert match.pending[2].read(f"Answer: {words}") == action
    for doubtful in ("do not approve", "approve or reject", "abstain", "success", "no, approve"):
        refusal(match.pending[2], f"Answer: {doubtful}")


def test_cards_names_and_the_lady():
    match = seated()
    propose(match, "Ann Di")
    card = match.pending[3]
    assert card.read("Answer: I play a Fail card.") == card.read("Answer: fail the quest") == "fail"
    assert card.read("Answer: Success (to build trust)") == card.read("Answer: pass") == "success"
    assert refusal(card, "Answer: reject") == "illegal"
    hunt = asked(three_successes(seated()))
    for words in ("Cy is Merlin", "I name Cy as Merlin.", "assassinate Cy", "Cy (he voted well)"):
        assert hunt.read(f"Answer: {words}") == "Cy"
    assert refusal(hunt, "Answer: Ed") == "illegal"
    assert asked(quest(quest(seated(lady=True)))).read("Answer: use the Lady on Bo") == "Bo"
