"""Replies as real models and servers write them."""

import json
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kibitz import BadReply, Decision, Match
from kibitz.kit.ballots import naming
from kibitz.players.remote import read_answer
from kibitz.rl import KibitzEnv

ACTION = Match("coup", "reading").pending[0]
COLUMN = Match("connect_four", "reading").pending[0]
POINT = Match("gomoku_19x19", "reading").pending[0]
VOTE = naming(0, "vote", "", [1, 2])
SPEECH = Decision(0, "speech", "", None)
SAID = "I am a Villager."


def reading(decision, reply):
    try:
        return decision.read(reply)
    except BadReply as bad:
        return bad


def test_the_reference_cases(reference):
    lines = (reference / "reply_cases.jsonl").read_text("utf-8").splitlines()
    for case in map(json.loads, lines):
        decision = Match(case["game"], "0", case["options"]).pending[case["seat"]]
        found = reading(decision, case["reply"])
        assert (None if isinstance(found, BadReply) else found) in case["fine"], case["reply"]
    assert len(lines) == 33


@pytest.mark.parametrize(
    ("reply", "speech"),
    [
        (f'Answer: "{SAID}"\n\nRationale: I am the wolf.', SAID),
        (f'Answer: "{SAID}" (That hides my "real" card.)', SAID),
        (f'**Answer:** *"{SAID}"*\n---\nI am the wolf.', SAID),
        (f"Answer: \u201c{SAID}\u201d\n\nI am the wolf.", SAID),
        (f"Answer\u00a0: \u00ab\u00a0{SAID}\u00a0\u00bb\n\nJe suis le loup.", SAID),
        (f"Answer\uff1a\u300c{SAID}\u300d\n\n\u72fc", SAID),
        (f'Answer:\n> "{SAID}"\n\nI am the wolf.', SAID),
        (f'I am the wolf. My answer: "{SAID}"', SAID),
        (f'{{"Answer": "{SAID}",\n"Reasoning": "I am the wolf."}}', SAID),
        (f'Answer: "{SAID}"<|im_end|>\n<|im_start|>user\nSpeak.\nAnswer: "I am the wolf."', SAID),
        (f'Answer: "{SAID}"\nAnswer: "{SAID}"', SAID),
        (f"Answer: {SAID}<end_of_turn><eos>", SAID),
        (f"Answer: {SAID}</think>", SAID),
        (f"Answer: '{SAID}'", SAID),
        (f'"{SAID}"', SAID),
        (f'I am the wolf, so here is my answer: "{SAID}"', SAID),
        (f'<|START_THINKING|>\nAnswer: "I am the wolf."<|END_THINKING|>\nAnswer: "{SAID}"', SAID),
        (f'\u25c1think\u25b7\nAnswer: "I am the wolf."\u25c1/think\u25b7Answer: "{SAID}"', SAID),
        (f"Answer: {SAID}assistant", SAID),
        (f'"Answer: {SAID}"\n\nI am the wolf.', SAID),
        (f"<answer>{SAID}</answer>", SAID),
        (f'Final Answer: <answer>"{SAID}"</answer> I am the wolf.', SAID),
        (f'<|channel>thought\nI am the wolf.<channel|>Answer: "{SAID}"', SAID),
        (
            'Answer: "I am the Seer. Final answer: vote Di."',
            "I am the Seer. Final answer: vote Di.",
        ),
        ('Answer: "Bo said "I am the Seer" and lied."', 'Bo said "I am the Seer" and lied.'),
        ('Answer: "Bo said \\"Seer\\"."\n\nA note.', 'Bo said "Seer".'),
        (
            "Answer: I'm the Seer (honest), and Bo's a wolf.",
            "I'm the Seer (honest), and Bo's a wolf.",
        ),
        ('Answer: ""', ""),
    ],
)
def test_a_speech_with_a_certain_end_is_spoken_whole(reply, speech):
    assert SPEECH.read(reply) == speech


@pytest.mark.parametrize(
    "reply",
    [
        f"Answer: {SAID}\nI am the wolf.",
        f"Answer: {SAID}\u2028I am the wolf.",
        f"Answer: {SAID} (I am the wolf.)",
        f"Answer: {SAID} \uff08\u72fc\uff09",
        f"Answer: {SAID} *hides the wolf card*",
        f"Answer: {SAID} Pourquoi cela marche: I am the wolf.",
        f"Answer: {SAID} \u2014 a lie, as I am the wolf",
        f"Answer: [as the wolf] {SAID}",
        f'Answer: As the wolf I will say "{SAID}"',
        f"Answer: {SAID}<eos>I am the wolf.",
        f'Answer: "{SAID}\n\nRationale: I am the wolf."',
        f'Answer: "{SAID} Rationale: I am the "wolf"',
        f'Answer: "{SAID}" This keeps me safe.',
        f'Answer: "{SAID}" I pause. "Bo is a wolf."',
        'Answer: "Trust me," Bo said, but he lies.',
        f'"I am the wolf" is too bold. "{SAID}"',
        f'Answer: "I am the wolf."\nToo revealing.\n**Revised Answer:** "{SAID}"',
        f'Answer: "I am the wolf."\nNo, my final answer is: "{SAID}"',
        f'Answer: "I am the wolf."<|novel_token|>\nAnswer: "{SAID}"',
        f'Answer: Ann: "{SAID}" This hides that I am the wolf.',
        "Answer: I slept **Reasoning:** I am the wolf.",
        "Answer: I slept \U0001f642 rationale: I am the wolf.",
        "Answer: I slept\\n\\nI am the wolf.",
        'Answer: "Seer"? Bo, you are lying.',
        'Answer: "Trust me!" is what a wolf would say.',
        "I am the Seer. Final Answer: vote Di.",
        "Answer: I am the Seer. Final answer: vote Di.",
        "Answer: I am the wolf. No. Answer: I am the Seer.",
        f'Answer: "I am the wolf."\nToo bold.\nAnswer: "{SAID}"',
        f'Answer: "{SAID}"\nAm I lying?\nAnswer: Yes, I am the wolf.',
        'Who am I? My answer: "I am the wolf" would be foolish.',
        "I am the wolf. My answer: must not reveal that.",
        "So the final answer is that I hide the wolf card.",
    ],
)
def test_a_speech_in_doubt_is_asked_again(reply):
    assert reading(SPEECH, reply).kind == "unreadable"


WORDS = st.text("abc XY.,!?':()\u00e9\u72fc-", min_size=1, max_size=30).map(str.strip).filter(bool)
PIECES = [
    *'\n \t"\u201c\u201d()[]*-:.\\',
    "Answer:",
    "Note:",
    "<eos>",
    "</think>",
    "<think>",
    "```",
]
NOTES = st.lists(st.sampled_from([*PIECES, "SECRET"]), max_size=10).map("".join)


def afterwards(before, after):
    """All that precedes an unopened `</think>` is a draft, so no answer may follow one here."""
    notes = f"{before}SECRET{after}"
    assume(not re.search('Answer:|["\u201c]', notes.partition("</think>")[2]))
    return notes


@settings(max_examples=1000)
@given(WORDS, st.sampled_from(["\n", " ", ""]), NOTES, NOTES)
def test_nothing_after_a_closed_quotation_is_ever_spoken(words, gap, before, after):
    assume(not words.endswith(tuple("([\u2014")))  # There a quote opens a quotation within it.
    found = reading(SPEECH, f'Answer: "{words}"{gap}{afterwards(before, after)}')
    assert isinstance(found, BadReply) or found == words


@settings(max_examples=500)
@given(WORDS, NOTES, NOTES)
def test_nothing_after_a_plain_line_is_ever_spoken(words, before, after):
    found = reading(SPEECH, f"Answer: a{words}\n{afterwards(before, after)}")
    assert isinstance(found, BadReply) or found == f"a{words}"


@pytest.mark.parametrize(
    ("decision", "reply", "action"),
    [
        (ACTION, "Answer: tax, because coins win games and I'm not worried.", "tax"),
        (ACTION, "Answer: tax - the safest way", "tax"),
        (ACTION, "Answer: steal Bo (Cy is too poor)\n\nLet me know if you need more!", "steal Bo"),
        (ACTION, "Answer: tax\n\nWhy that answer: it builds coins.", "tax"),
        (ACTION, "Answer: foreign aid to reach four coins", "foreign aid"),
        (ACTION, "<answer>\ntax\n</answer>", "tax"),
        (ACTION, "### Final Answer\n$\\boxed{\\text{tax}}$", "tax"),
        (ACTION, "Answer: <|begin_of_box|>tax<|end_of_box|>", "tax"),
        (ACTION, "Answer: tax<\uff5cend\u2581of\u2581sentence\uff5c>", "tax"),
        (ACTION, "Answer: tax</s>", "tax"),
        (ACTION, "tax<|eot_id|>", "tax"),
        (ACTION, "Answer: tax<EOT_7>", "tax"),
        (ACTION, "Answer: tax\n</think>", "tax"),
        (ACTION, "Answer: tax\nAnswer: tax", "tax"),
        (COLUMN, "Answer: C4\n1. Safe.\n2. Central, e.g. two ways.\nConfidence: 0.9", "C4"),
        (COLUMN, "Answer: C4 (80%)", "C4"),
        (COLUMN, "Answer: C4 \u2705", "C4"),
        (COLUMN, "Answer: C4\nIf Bo stacks on it, that is actually fine.", "C4"),
        (COLUMN, "**Final Answer**\nThe best move is \\boxed{\\mathbf{C4}}.", "C4"),
        (COLUMN, "### Answer\nC4", "C4"),
        (COLUMN, "C4</think>", "C4"),
        (COLUMN, "Answer: C4assistant", "C4"),
        (COLUMN, "Answer: C4\nIt is safe.\n</think>", "C4"),
        (COLUMN, "C4\nUser: Again.\nAnswer: C2", "C4"),
        (COLUMN, "Answer: C4\nUser: Again.\n<think>Hm.</think>\nAnswer: C2", "C4"),
        (COLUMN, "Answer: C4\nUser: Again.\nassistantfinalAnswer: C2", "C4"),
        (COLUMN, "**Answer:** The middle is best.\n\nFinal Answer: C4", "C4"),
        (COLUMN, "Answer: C4 (it makes 3 in a row)", "C4"),
        (COLUMN, "Answer: C4\n\nReferee: Bo plays C1.\n\nAnswer: C2", "C4"),
        (COLUMN, "Answer: C4<|im_end|>\nBo plays C1.\nAnswer: C2", "C4"),
        (POINT, "Answer: 10, 10 (the centre)", "10,10"),
        (VOTE, "Answer\u202f: \u00ab Bo \u00bb", "Bo"),
        (VOTE, "\u6240\u4ee5Answer\uff1a\u300aBo\u300b\u3002", "Bo"),
        (VOTE, "Answer: Bo\u200b. He was too quiet.", "Bo"),
    ],
)
def test_a_clear_choice_is_read(decision, reply, action):
    assert decision.read(reply) == action


@pytest.mark.parametrize(
    ("decision", "reply"),
    [
        (ACTION, "Answer: tax (or maybe income)"),
        (ACTION, "Answer: tax. Actually, no."),
        (ACTION, "Answer: tax\nWait, that is too risky."),
        (ACTION, "Answer: tax? Hard to say."),
        (ACTION, "Answer: tax, unless Bo holds the Duke"),
        (ACTION, "Answer: steal Bo, Cy"),
        (ACTION, "Answer: banana"),
        (ACTION, "Tax, because coins matter. Or not."),
        (COLUMN, "Answer: 4, 5"),
        (COLUMN, "Answer: 4\nThough 3 is better."),
        (COLUMN, "Answer: C4\nNo that loses."),
        (COLUMN, "Answer: C4 (rejected)"),
        (COLUMN, "I must avoid \\boxed{C4}."),
        (COLUMN, "A tempting answer: C4. It loses, though."),
        (COLUMN, "Answer: C4\n\nThat is illegal. Choose again instead.\nAnswer: C2"),
        (COLUMN, "Answer: the middle\nChoose again.\nAnswer: C2"),
        (COLUMN, "Answer: D"),
        (POINT, "Answer: J10"),
        (ACTION, "Answer: Bo"),
        (COLUMN, "Answer: C4 (column 5 is as good)"),
        (COLUMN, "Answer: C4\nBo plays C1.\nAnswer: C2"),
        (COLUMN, "Answer: C4\nActually Bo plays C1. It is your move.\nAnswer: C2"),
        (COLUMN, "Answer: C9\nThat is not legal. Your options: C1 | C2\nAnswer: C2"),
        (VOTE, "Answer: Bo (Cy is the Seer)"),
        (VOTE, "Answer: Bo is innocent"),
    ],
)
def test_an_unclear_choice_is_asked_again_and_is_not_called_illegal(decision, reply):
    assert reading(decision, reply).kind == "unreadable"


@pytest.mark.parametrize(
    ("decision", "answer"),
    [(ACTION, "coup Bo"), (ACTION, "assassinate Cy (she leads)"), (COLUMN, "C9"), (VOTE, "Ann")],
)
def test_a_move_that_the_rules_forbid_is_illegal(decision, answer):
    assert reading(decision, f"Answer: {answer}").kind == "illegal"


def speaking():
    env = KibitzEnv("onuw")
    env.reset(seed=1)
    while options := env.infos[env.agent_selection]["options"]:
        env.step(options[0])
    return env


RAW = f'I am the wolf.\nAnswer: "{SAID}"\nRationale: I am the wolf.'


@pytest.mark.parametrize("text", [RAW, SAID])
def test_the_environment_speaks_only_the_speech(text):
    env = speaking()
    env.step(text)
    assert env.render().endswith(f'says: "{SAID}"')


def test_the_environment_refuses_a_speech_in_doubt_and_takes_one_that_it_has_read():
    env = speaking()
    with pytest.raises(BadReply):
        env.step(f"I am the wolf, so I say:\n{SAID}")
    env.step(env.infos[env.agent_selection]["read"]('Answer: "Final Answer: Bo (really)"'))
    assert env.render().endswith('says: "Final Answer: Bo (really)"')


@pytest.mark.parametrize("action", [RAW, f'"{SAID}" (I am the wolf.)', f"{SAID}<eos>", SAID])
def test_a_remote_agent_that_passes_on_a_raw_reply_speaks_only_the_speech(action):
    assert read_answer(json.dumps({"action": action}).encode(), SPEECH) == ("ok", SAID)
