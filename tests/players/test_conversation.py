"""A conversation needs no provider, and a stored one can be opened without changing play."""

from pathlib import Path

import pytest

import kibitz
from kibitz.core import Decision
from kibitz.journal.reader import Journal
from kibitz.players.attempts import Attempt
from kibitz.players.conversation import Conversation
from kibitz.players.settings import PlayerSettings
from kibitz.providers.wires.base import Completion
from kibitz.runner.moments import Moment

PLAYER = PlayerSettings.of("mine", "function/mine")


def answered(step, decision, sent):
    """Drives a conversation to its answer, and adds each request's messages to `sent`."""
    while isinstance(step, Attempt):
        sent.append(step.messages)
        answer = decision.options[0] if decision.options else '"Hello."'
        text = f"Answer: {answer}" if step.is_last_question else f"My notes, number {len(sent)}."
        step = step.reply(Completion("complete", text))
    return step.action


def test_a_bad_reply_is_asked_for_again_with_the_reason():
    match = kibitz.Match("coup", "again")
    first = Conversation.of(PLAYER).decide(match.view(0), match.pending[0], "move 0")
    second = first.reply(Completion("complete", "I like tax."))
    assert (
        second.messages[:2] == first.messages and '"Answer:" line' in second.messages[-1]["content"]
    )
    reply = second.reply(Completion("complete", "Answer: tax"))
    assert (reply.action, reply.attempts) == ("tax", 2)


def test_a_side_question_on_a_copy_changes_no_later_prompt():
    def prompts(*, with_side_questions):
        match, sent = kibitz.Match("mafia", "aside"), []
        conversations = [Conversation.of(PLAYER) for _ in range(match.options.seats)]
        while match.outcome is None:
            for seat in range(match.options.seats) if with_side_questions else ():
                aside = Decision(seat, "belief", "Whom do you suspect?", None)
                copy = conversations[seat].copy()
                answered(copy.decide(match.view(seat), aside, "belief 0"), aside, [])
            for seat, asked in match.pending.items():
                step = conversations[seat].decide(match.view(seat), asked, f"move {match.step}")
                match.submit(seat, answered(step, asked, sent))
        return sent

    assert prompts(with_side_questions=True) == prompts(with_side_questions=False)


@pytest.mark.parametrize(
    ("game", "settings"),
    [("mafia", {}), ("coup", {}), ("onuw", {"memory": "summary", "defence": True})],
)
def test_every_stored_moment_gives_the_request_that_the_run_sent(cli, fake, model, game, settings):
    given = model(instructions="Be bold.", **settings)
    cli.play({"m": given}, games=[game], options={"mafia": {"seats": 5, "mafia": 1}})
    sent, before = [seen.messages for seen in fake.seen], Path("run/journal.sqlite").read_bytes()
    moves = [move for move in cli.export("decisions") if move["attempts"]]
    with Journal(Path("run")) as journal:
        for move in moves:
            moment, seat = Moment.of(journal, move["match"], move["step"]), move["seat"]
            conversation = moment.conversation(seat, PlayerSettings.of("m", given))
            view, decision = moment.match.view(seat), moment.match.pending[seat]
            attempt = conversation.decide(view, decision, f"move {moment.turn(seat)}")
            assert attempt.is_last_question
            assert [(each["role"], each["content"]) for each in attempt.messages] in sent
    assert len(moves) > 10 and Path("run/journal.sqlite").read_bytes() == before
