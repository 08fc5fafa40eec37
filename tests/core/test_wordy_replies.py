"""Replies that say more than their answer. The cases are model-written and model-labelled."""

import asyncio
import json

import pytest

from support.avalon_table import asked, seated
from support.catan_table import Scene

from kibitz import BadReply, Decision, Match
from kibitz.core.players import Call
from kibitz.core.reading import read_notes
from kibitz.kit.ballots import naming
from kibitz.players.functions import FunctionClient
from kibitz.players.memory_context import MemoryContext
from kibitz.players.model import model_player
from kibitz.players.settings import FUNCTION, PlayerSettings

ACTION = Match("coup", "reading").pending[0]
COLUMN = Match("connect_four", "reading").pending[0]
VOTE = naming(0, "vote", "", [1, 2])
SPEECH = Decision(0, "speech", "", None)
TEAM = asked(seated())


def after_a_tax():
    match = Match("coup", "reading")
    match.submit(0, "tax")
    return match.pending[1]


def catan(*moves):
    hands = "4 wood 4 brick 4 wool 4 grain 4 ore, 2 ore 1 wood"
    scene = Scene("9 9-14, 20", hands)
    for move in moves:
        scene.play(move)
    return scene.asked


CLAIM, TURN, OFFERED = after_a_tax(), catan(), catan("Ann offer 1 wood for 1 ore")


def reading(decision, reply):
    try:
        return decision.read(reply)
    except BadReply:
        return None


def test_the_reference_cases(reference):
    decisions = {
        "speech": SPEECH,
        "connect_four": COLUMN,
        "hex_7x7, X to move": Match("hex_7x7", "reading").pending[0],
        "avalon team of 2, Ann leads": TEAM,
        "coup, pass or challenge": CLAIM,
        "coup, an action": ACTION,
        "catan turn, Ann holds 4 of each": TURN,
        "catan, Bo answers Ann's 1 wood for 1 ore": OFFERED,
        "catan, Ann picks between no trade and trade with Bo": catan(
            "Ann offer 1 wood for 1 ore", "Bo accept"
        ),
    }
    lines = (reference / "more_reply_cases.jsonl").read_text("utf-8").splitlines()
    for case in map(json.loads, lines):
        assert reading(decisions[case["decision"]], case["reply"]) in case["fine"], case["reply"]
    assert len(lines) == 20


@pytest.mark.parametrize(
    "speech",
    [
        "Di has been quiet.\n\nToo quiet, for somebody who led the vote.",
        "Two things:\n- Bo lied.\n- Cy covered for him.",
        "My results.\nNight 1: Cy is clear.\n**Night 2:** Ivy is a Wolf.\n\n**Bo:** explain.",
        'Bo said "trust me".\n\n"Why" is my only question.',
    ],
)
@pytest.mark.parametrize("note", ["", "\n\nThat hides my card.", " (That hides my card.)"])
def test_a_quoted_speech_may_have_paragraphs(speech, note):
    assert SPEECH.read(f'I am the wolf.\nAnswer: "{speech}"{note}') == speech


@pytest.mark.parametrize(
    ("reply", "speech"),
    [
        ('Answer: Bo\'s "gut feeling" is no proof.', 'Bo\'s "gut feeling" is no proof.'),
        ('### Final Answer\nI should hide my card.\n\nAnswer: "Hello."', "Hello."),
        ('Answer: "Hello."\n\nThat echoes Bo\'s "easy does it" from before.', "Hello."),
        ('Answer: "Hello."\n\nRationale:\n- "Villager" is safest to claim.', "Hello."),
        ('Answer: "Hello." Private note: I am the wolf.', "Hello."),
    ],
)
def test_a_clear_speech_is_spoken_without_its_notes(reply, speech):
    assert SPEECH.read(reply) == speech


@pytest.mark.parametrize(
    "answer",
    [
        '"Bo is the wolf." Or so Di would have us think.',
        "\u201cVote for me!\u201d Only a Tanner talks like that.",
        '"Bo is the wolf." (That is what Di said, and she lies.)',
        '"Bo is the wolf."\n\nThose were Di\'s words, and they are false.',
        '"Bo is the wolf."\n...is what a wolf would say.',
        '"I trust Bo."\n\n"But not today."',
        '"I trust Bo."\n*leans in* "But not today."',
        '"I trust Bo."\n(to Di) "But not today."',
        '"I trust Bo."\nThen I add: "But not today."',
        '"I trust Bo." [pause] "But not today."',
        '"I trust Bo." (smiling) But not today.',
    ],
)
def test_part_of_a_speech_is_never_spoken_alone(answer):
    assert reading(SPEECH, f"Answer: {answer}") is None


SPOKEN = [(SPEECH, "", "I am the Seer."), (TURN, "city 9 ", 'city 9 "I am the Seer."')]


@pytest.mark.parametrize(("decision", "move", "_"), SPOKEN)
@pytest.mark.parametrize("gap", [" ", "\n", "\r\n", "\n(smiling) ", "\n*smiles*\n"])
@pytest.mark.parametrize(
    "prose", ["Ivy is a Wolf.", "The truth is this: I am not.", "Du moins, selon Cy."]
)
def test_prose_that_runs_on_from_a_speech_is_in_doubt(decision, move, _, gap, prose):
    assert reading(decision, f'Answer: {move}"I am the Seer."{gap}{prose}') is None


@pytest.mark.parametrize(("decision", "move", "_"), SPOKEN)
@pytest.mark.parametrize("layout", ["\n{}", "\n\n{}", "\n---\n{}", "\n({})", "\nNote: {}"])
@pytest.mark.parametrize(
    "text",
    [
        "Cy said that yesterday, and it is false.",
        "So claimed Cy. She lied.",
        "That is what Cy promised, and it was a lie.",
        "Cy's words, not mine.",
    ],
)
def test_text_that_gives_a_speech_to_another_seat_is_never_a_note(decision, move, _, layout, text):
    assert reading(decision, f'Answer: {move}"I am the Seer."{layout.format(text)}') is None


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "text",
    [
        "Really, Cy? I do not believe you.",
        "Ivy is a Wolf. Vote her out, everyone.",
        "Yeah, right. Nobody believes Cy.",
        "Is what Bo would say if he were honest.",
        "\u2014 Cy, yesterday.",
        "Just kidding.",
        "Night 1: nobody suspicious.",
        "My vote: Ivy.",
        "To Bo: back me up.",
    ],
)
def test_a_retort_or_more_words_for_the_table_are_no_note(gap, text):
    assert reading(SPEECH, f'Answer: "I am the Seer."{gap}{text}') is None


def test_the_text_after_a_repeated_speech_is_checked_too():
    twice = 'Answer: "I am the Seer."\nFinal Answer: "I am the Seer."'
    assert reading(SPEECH, twice) == "I am the Seer."
    assert reading(SPEECH, f"{twice}\nSo claimed Cy.") is None


@pytest.mark.parametrize(("decision", "move", "action"), SPOKEN)
@pytest.mark.parametrize(
    "note",
    [
        "\n\nThat is my cover story.",
        "\n\nCy said that she is the Seer, so I have to counter.",
        "\n\nCy's claim is weak.",
        "\n\nThis is what a real Seer would say.",
        "\n\nLet me know if you want another version.",
        "\n(This is a lie.)",
        "\n*This hides my card.*",
        "\nNote to self: I am the wolf.\nDo you think that it shows?",
        "\nReason: it hides my card.",
        "\n**What I hope for:** a quiet day.",
        "\n**Notes**\n- Hide my card.",
        "\n### Why\nIt hides my card.",
    ],
)
def test_a_note_that_is_set_apart_stays_private_and_costs_no_call(decision, move, action, note):
    assert decision.read(f'Answer: {move}"I am the Seer."{note}') == action


@pytest.mark.parametrize(
    "answer",
    [
        '"I slept.\n\nI am the wolf.',
        '"I slept.\n\n(I am the wolf.)"',
        '"I slept.\n\n---\nI am the wolf."',
        '"I slept.\n\n### Plan\nI am the wolf."',
        '"I slept.\n\n**The idea:** I am the wolf."',
        '"I slept.\nNote to self: I am the wolf."',
        '"I slept.\n\nI am the wolf, but I say "Villager"',
        '"I slept.\nNo, as the wolf I need more.\nAnswer: I am the Seer."',
        'As the wolf I will say "just a villager" and hope.',
    ],
)
def test_a_note_inside_a_quotation_that_was_left_open_is_never_spoken(answer):
    assert reading(SPEECH, f"Answer: {answer}") is None


@pytest.mark.parametrize(
    ("decision", "action", "comment"),
    [
        (CLAIM, "pass", "There is no reason to challenge Ann so early."),
        (CLAIM, "pass", "Challenging is too risky with two Dukes unseen."),
        (CLAIM, "pass", "A wrong challenge could cost me an influence."),
        (CLAIM, "pass", "I would rather pass than challenge."),
        (CLAIM, "pass", "I can challenge later."),
        (CLAIM, "pass", "I have no evidence to challenge."),
        (CLAIM, "pass", "I don't have enough information to challenge."),
        (CLAIM, "pass", "I see no reason to challenge yet."),
        (CLAIM, "pass", "It is best not to challenge."),
        (CLAIM, "pass", "A challenge would be a mistake."),
        (CLAIM, "pass", "She may be lying, but I won't call her bluff."),
        (CLAIM, "pass", "A challenge is risky, but tempting. I will pass."),
        (CLAIM, "challenge", "She cannot have it. I call her bluff."),
        (ACTION, "tax", "Tax gives 3 coins, while income gives only 1."),
        (ACTION, "tax", "Tax gives 3 coins, while income gives just 1. A coup comes sooner."),
        (COLUMN, "C4", "It is better than C3 or C5."),
        (COLUMN, "C4", "It joins more lines than C2, C3 and C5."),
        (CLAIM, "pass", "A challenge is tempting. Still, passing is the best move."),
        (CLAIM, "pass", "I choose to pass, as I lack the cards that a challenge calls for."),
        (CLAIM, "pass", "I see no reason to challenge. Instead, I will wait for my turn."),
        (CLAIM, "pass", "A challenge is open to me. Passing allows me to keep both cards."),
        (CLAIM, "challenge", "If I pass, Ann gets away with three coins."),
        (CLAIM, "challenge", "I hold two Dukes. If I do not challenge, she gains three coins."),
        (ACTION, "tax", "It gains three coins, while income only gives one."),
        (ACTION, "tax", "It is faster than income, and foreign aid could be blocked."),
        (ACTION, "tax", "Tax, not income."),
        (ACTION, "income", "I avoid tax, since I hold no Duke."),
        (ACTION, "income", "Bo's tax last turn shows a Duke."),
        (ACTION, "steal Bo", "I steal from Bo instead of taking income."),
        (COLUMN, "C4", "If Bo plays C3, I can answer on top."),
        (COLUMN, "C4", "C1 would be too far from the centre."),
        (VOTE, "Bo", "He accused Cy with no evidence."),
    ],
)
def test_a_comment_may_name_an_option_that_it_turns_down(decision, action, comment):
    assert decision.read(f"Answer: {action}\n\n{comment}") == action


@pytest.mark.parametrize(
    ("decision", "action", "comment"),
    [
        (CLAIM, "pass", "I hold two Dukes, so I will challenge."),
        (CLAIM, "pass", "I hold two Dukes, so I am challenging."),
        (CLAIM, "pass", "Challenging is the better move."),
        (CLAIM, "pass", "I choose to pass, but the count calls for a challenge."),
        (CLAIM, "pass", "I choose to pass, or a challenge if she hesitates."),
        (CLAIM, "pass", "I choose to pass. All three Dukes are out, which means a challenge."),
        (CLAIM, "pass", "A challenge is stronger. Passing lets me survive, and no more."),
        (CLAIM, "pass", "Passing is weak. Instead, call her bluff."),
        (ACTION, "tax", "Income is too slow. Instead, I rob the leader."),
        (CLAIM, "pass", "Why not challenge?"),
        (CLAIM, "pass", "I was not going to challenge, but now I will."),
        (CLAIM, "pass", "It would be a mistake not to challenge."),
        (CLAIM, "pass", "I'd be a fool not to challenge."),
        (CLAIM, "pass", "Only a coward would not challenge."),
        (CLAIM, "pass", "Normally I would not challenge, but this time I do."),
        (CLAIM, "pass", "I would not challenge usually. This time is different, so I do."),
        (CLAIM, "pass", "I do not challenge without proof, and now I have proof."),
        (CLAIM, "pass", "I have no reason to challenge, except that all the Dukes are dead."),
        (CLAIM, "pass", "I don't want to challenge. She leaves me no choice."),
        (CLAIM, "pass", "A challenge could cost me a card. So be it."),
        (CLAIM, "pass", "A challenge costs only one card."),
        (CLAIM, "pass", "A challenge would prove her wrong."),
        (CLAIM, "pass", "No challenge means I lose."),
        (CLAIM, "pass", "Passing is safer than a challenge, but I'll gamble."),
        (CLAIM, "pass", "Passing would be a mistake."),
        (CLAIM, "pass", "I was going to pass, but she is clearly lying."),
        (
            CLAIM,
            "pass",
            "I hold both Dukes and the third is dead. She cannot have it. I call her bluff.",
        ),
        (CLAIM, "pass", "She has no Duke, so I'm calling her out."),
        (ACTION, "tax", "Income gives only 1. That is all I need."),
        (ACTION, "tax", "I avoid exchange and steal from Bo."),
        (COLUMN, "C4", "It is no better than C3 or C5."),
        (COLUMN, "C4", "It is better than C3 and C5 wins."),
        (VOTE, "Bo", "I'd be a fool not to vote for Cy."),
        (VOTE, "Bo", "I was not going to vote for Cy, but now I will."),
        (CLAIM, "pass", "I cannot afford not to challenge."),
        (CLAIM, "pass", "Not challenging would be fatal."),
        (CLAIM, "pass", "If I do not challenge, I lose."),
        (CLAIM, "pass", "If I challenge, Ann loses a card."),
        (CLAIM, "pass", "A challenge is risky, but I will do it."),
        (CLAIM, "pass", "A challenge would cost nothing."),
        (CLAIM, "pass", "A challenge would cost Ann a card."),
        (CLAIM, "pass", "A challenge would expose her bluff."),
        (CLAIM, "pass", "Challenging is risky, but worth it."),
        (CLAIM, "pass", "Passing is worse than a challenge."),
        (CLAIM, "pass", "I thought that passing is best. But I must challenge."),
        (CLAIM, "challenge", "If I pass, I lose no card. That is safer."),
        (CLAIM, "challenge", "She probably has it. I will not challenge."),
        (CLAIM, "challenge", "She probably has it, so I will allow it."),
        (ACTION, "tax", "Bo is rich, so I will steal from Bo."),
        (ACTION, "tax", "Nothing is safer than income."),
        (ACTION, "tax", "Not tax but income."),
        (ACTION, "tax", "Bo may call it. Make that income."),
        (COLUMN, "C4", "C3 would win on the spot."),
        (COLUMN, "C4", "Bo threatens C3, so I must block there."),
        (COLUMN, "C4", "That loses. C3."),
        (VOTE, "Bo", "I do not trust Cy."),
        (VOTE, "Bo", "Cy is too dangerous."),
        (VOTE, "Bo", "He is less suspicious than Cy."),
        (VOTE, "Bo", "He convinced me that Cy is the wolf."),
    ],
)
def test_a_change_of_mind_is_never_missed(decision, action, comment):
    assert reading(decision, f"Answer: {action}\n\n{comment}") is None


@pytest.mark.parametrize(
    ("before", "action"),
    [
        ("## Answer\nThe third column gives you two threats.", "C3"),
        ("**Answer:** I like C3 more than C5 here.", "C3"),
        ("My moves:\n- Answer: C1\n- Answer: C7", "C3"),
        ("Previous Answer: C1", "C3"),
        ("**Final Answer:**\nI take the centre.", "C3"),
        ("## Answer\nCentre.", "C3"),
        ("**Final Answer:**\nC3", "C3"),
        ("**Final Answer:**\nC5", None),
        ("**Final Answer:**\nI like C5.", None),
        ("**Final Answer:**\nC9\nThat is illegal.", None),
        ("Answer: I think that I will go for C5.\nBo plays C1.", None),
        ("- Answer: C1\nBo plays C1. It is your move.", None),
    ],
)
def test_a_heading_or_a_recap_is_no_answer_but_a_made_up_turn_follows_one(before, action):
    assert reading(COLUMN, f"{before}\n\nAnswer: C3") == action


@pytest.mark.parametrize(
    ("decision", "answer", "action"),
    [
        (TEAM, "Player Cy and Player Ed", "Cy Ed"),
        (TEAM, "\n1. **Cy**\n2. **Ed**\n\nBoth seem safe.", "Cy Ed"),
        (TEAM, "\n- Cy\n- Ed\n- Di", None),
        (TEAM, 'Cy, Ed\n"Trust us."', "Cy Ed"),
        (TURN, "\n- road 14-19\n- city 9\n- end", "road 14-19; city 9; end"),
        (
            TURN,
            "bank 4 grain into 1 wood; road vertex 14 to 19",
            "bank 4 grain for 1 wood; road 14-19",
        ),
        (TURN, 'city 9 "Mine."; end', 'city 9; end "Mine."'),
        (TURN, 'end\n\n"Your roll."\n\nI hide a Knight.', 'end "Your roll."'),
        (TURN, 'end "Your roll."\nNotes: I hide a Knight.', 'end "Your roll."'),
        (TURN, 'end\n"I will never rob you."\nThat is what Cy promised.', None),
        (TURN, "end\nI hide a Knight.", "end"),
        (TURN, 'end "I trust Bo."\n"But not today."', None),
        (TURN, 'end "Bo is no threat." So says Bo.', None),
        (OFFERED, "deny", "decline"),
        (OFFERED, "reject, then counter 1 ore for 2 grain", "counter 1 ore for 2 grain"),
        (OFFERED, "accept; counter 1 ore for 2 grain", None),
    ],
)
def test_a_composed_move_is_read_whole_or_not_at_all(decision, answer, action):
    assert reading(decision, f"Answer: {answer}") == action


@pytest.mark.parametrize(
    ("reply", "notes"),
    [
        ("Notes: get ore\nI will end here.\nAnswer: end", "get ore"),
        ("Notes:\n- get ore\n- block Bo\n\nAnswer: end", "- get ore\n- block Bo"),
        ("**Notes:** my plan\n1. get ore\n\n2. city\nNow I end.", "my plan\n1. get ore\n2. city"),
        ("### Notes\n\nGet ore.\nThen a city.\n\nNow I end.", "Get ore.\nThen a city."),
        ("Notes:\n- get ore\n  - from Cy\n- Answer: end", "- get ore\n  - from Cy"),
        ("Notes: old\nNotes: new\nNotes:\nAnswer: end", "new"),
        ("Bo takes notes: so what?\nAnswer: end", ""),
    ],
)
def test_notes_keep_their_lists(reply, notes):
    assert read_notes(reply) == notes


def test_a_stored_reply_that_is_no_longer_accepted_is_asked_for_again_on_resuming():
    match = Match("connect_four", "reading", {"talk": True})
    stored = Call(topic="move 0", verdict="ok", text='Answer: "I resign." Or so you hope.')
    settings = PlayerSettings.of("model", {"model": f"{FUNCTION}/model"})
    player = model_player(FunctionClient(settings, lambda _: 'Answer: "Hello."', None), settings)
    deciding = player.decide(match.view(0), match.pending[0], MemoryContext(calls=[stored]))
    assert asyncio.run(deciding).action == "Hello."
