import pytest

from support.coup_table import Scene

from kibitz.core import BadReply

# The coins that Ann starts with, and the play that leads up to each question.
QUESTIONS = {
    "action": (7, ""),
    "must coup": (10, ""),
    "challenge": (2, "Ann tax"),
    "challenge a block": (2, "Ann foreign aid, Bo block Duke"),
    "block aid": (2, "Ann foreign aid"),
    "block steal": (2, "Ann steal Bo, Bo pass, Cy pass"),
    "respond to steal": (2, "Ann steal Cy, Bo pass"),
    "respond to assassin": (3, "Ann assassinate Cy, Bo pass"),
    "prove": (2, "Ann tax, Bo challenge"),
    "lose": (2, "Ann tax, Bo challenge, Ann concede"),
    "keep": (2, "Ann exchange, Bo pass, Cy pass"),
}
PLAIN = [
    ("action", "income", "Take income|Income (1 coin)|I'll take income."),
    ("action", "foreign aid", "foreign_aid|Foreign-Aid|ForeignAid|take foreign aid (+2 coins)"),
    ("action", "tax", "Tax (Duke)|claim Duke and take tax|tax as the Duke|Tax, claiming Duke"),
    ("action", "tax", "I claim Duke|Duke: tax"),
    ("action", "exchange", "exchange cards|Exchange (Ambassador)|use Ambassador to exchange"),
    ("action", "steal Bo", "steal from Bo|Steal 2 coins from Bo|steal from Bo as Captain"),
    ("action", "steal Bo", "steal against Bo, claiming Captain|steal(Bo)|steal: bo"),
    ("action", "assassinate Cy", "Assassinate Cy!|claim Assassin and assassinate Cy"),
    ("action", "coup Cy", "coup against Cy|launch a coup on Cy|coup, targeting Cy"),
    ("must coup", "coup Cy", "Cy|coup Cy"),
    ("challenge", "challenge", "I challenge|Challenge Ann|challenge Ann's claim|challenge it"),
    ("challenge", "challenge", "challenge the Duke claim|challenge Ann's claim to the Duke"),
    ("challenge", "pass", "I pass.|no|allow|No challenge|I don't challenge|I will not challenge"),
    ("challenge", "pass", "I won\u2019t challenge|pass (no challenge)|pass on the challenge"),
    ("challenge a block", "challenge", "challenge the block|challenge Bo's block|challenge Bo"),
    ("challenge a block", "pass", "accept the block|do not challenge"),
    ("block aid", "block Duke", "block|Block with Duke|claim Duke|block foreign aid as Duke"),
    ("block aid", "pass", "no block|do not block|I don't block|allow foreign aid"),
    ("block steal", "block Captain", "I block as Captain|block with the Captain"),
    ("block steal", "block Captain", "block Ann's steal with Captain"),
    ("block steal", "block Ambassador", "Ambassador|block (Ambassador)|block, claiming Ambassador"),
    ("respond to steal", "pass", "allow the steal|no challenge, no block|neither"),
    ("respond to steal", "challenge", "challenge the Captain|challenge the steal"),
    ("respond to assassin", "block Contessa", "block|block the assassination with my Contessa"),
    ("prove", "show", "reveal|show the Duke|Reveal my Duke|show it"),
    ("prove", "concede", "I concede|don't show|concede and lose a card"),
    ("lose", "lose Duke", "Duke|lose the Duke|discard Duke|I give up my Duke card"),
    ("keep", "keep Duke Captain", "keep Captain and Duke|Duke, Captain|keep [Duke, Captain]"),
    ("keep", "keep Duke Duke", "keep Duke and Duke|keep both Dukes|two Dukes"),
]
UNCLEAR = [
    ("action", "not tax|no tax|don't steal Bo|against tax|anything but income|never coup Bo"),
    ("action", "steal|coup|Bo|Captain|steal Ann|steal Di|tax or income|tax/income|steal Bo and Cy"),
    ("action", "pass|challenge|2|tax Bo|tax as Captain|~~tax~~|Contessa|income, then tax"),
    ("must coup", "coup|income|not Bo|Bo or Cy"),
    ("challenge", "yes|maybe|challenge or pass|pass / challenge"),
    ("challenge", "don't pass|not pass|no pass|against challenge|challenge Cy|block|Duke"),
    ("challenge", "do not allow|don't accept|challenge nobody|challenge? no"),
    ("challenge a block", "block|no block|challenge Ann|don't accept the block"),
    ("block aid", "challenge|no Duke|block with Captain|don't block with Duke|against Duke"),
    ("block steal", "block|block the Captain|I block the Captain"),
    ("block steal", "block Captain or Ambassador|not Captain|block Duke"),
    ("respond to steal", "no challenge|don't block|challenge and block|block|yes"),
    ("respond to assassin", "do not challenge|no block|no Contessa|pass, block Contessa"),
    ("prove", "show Contessa|don't concede|not show it|Contessa|pass"),
    ("lose", "keep Duke|take Duke|use Duke|not Duke|don't lose Duke|Duke and Contessa|lose"),
    ("keep", "keep Duke|return Duke and Captain|lose Duke Captain|keep Captain Captain"),
    ("keep", "keep Duke Captain Contessa|keep Duke, not Captain|keep Duke or Captain"),
]


def question(which):
    coins, script = QUESTIONS[which]
    hands = "Duke Contessa, Assassin Captain, Assassin Ambassador"
    return Scene(hands, deck="Duke Captain", coins=[coins]).play(script).asked


@pytest.mark.parametrize(
    ("which", "meant", "answer"),
    [(which, meant, answer) for which, meant, answers in PLAIN for answer in answers.split("|")],
)
def test_a_plain_answer_is_read(which, meant, answer):
    assert question(which).read(f"Hmm, tax or pass?\nAnswer: {answer}") == meant


@pytest.mark.parametrize(
    ("which", "answer"),
    [(which, answer) for which, answers in UNCLEAR for answer in answers.split("|")],
)
def test_a_negated_or_ambiguous_answer_is_no_move(which, answer):
    with pytest.raises(BadReply):
        question(which).read(f"Answer: {answer}")


def test_the_target_may_go_unsaid_when_there_is_only_one():
    assert Scene("Duke Duke, Captain Captain").asked.read("Answer: steal") == "steal Bo"
