"""The match loop: ask, store, move on."""

import asyncio
from time import monotonic
from typing import NoReturn

from kibitz.core import BadInput, Chance, Decision, IllegalAction, Match, Outcome
from kibitz.core.errors import PlayerPaused
from kibitz.core.players import REPLIES, Reply
from kibitz.games import find
from kibitz.journal.records import Answer, Fixture, Recall
from kibitz.journal.replay import apply, replay
from kibitz.players.asking import SCORE_ANYWAY
from kibitz.runner.desk import Desk
from kibitz.runner.ledger import Closing
from kibitz.runner.nights import NightClock
from kibitz.runner.sitting import Sitting

_SHOWN = 300


async def play_match(sitting: Sitting, fixture: Fixture, recall: Recall) -> Outcome:
    """Play on from wherever the journal left off."""
    writer, stored = sitting.writer, len(recall.events)
    # Forks share their parent's deal, but their players draw lots afresh.
    seed = fixture.seed + fixture.id * ("fork" in fixture.tags)
    seats = [
        Desk(sitting, fixture.id, fixture.game, player, seat, seed)
        for seat, player in enumerate(fixture.players)
    ]
    for _, seat, call in recall.calls:
        seats[seat].calls.append(call)
    for desk, brief in zip(seats, fixture.briefs, strict=False):
        desk.brief = brief
    for answer in recall.answers:
        seats[answer.seat].turn += 1
    clock = NightClock(seats)
    match = replay(
        find(fixture.game), fixture, recall.answers, recall.events, paced=bool(clock.people)
    )
    if match.is_night and match.passed:
        sitting.moved(fixture, match)
        await clock.catch_up(match)

    while True:
        writer.events(fixture.id, stored, match.log[stored:])
        stored = len(match.log)
        sitting.moved(fixture, match)
        if match.outcome is not None:
            break
        if sitting.stopping or not sitting.benched.keys().isdisjoint(fixture.players):
            raise Closing
        if match.lull:
            await clock.wait(match.lull, match)
            match.go_on()
            continue
        pending, began = match.pending, monotonic()
        asked = [_answer(seats[seat], match, decision) for seat, decision in pending.items()]
        # One seat's failure must not cancel the others' calls, which are being paid for.
        landed = (
            [await asked[0]]
            if len(asked) == 1
            else await asyncio.gather(*asked, return_exceptions=True)
        )
        failures = [each for each in landed if isinstance(each, BaseException)]
        if failures:
            raise next((each for each in failures if not isinstance(each, Closing)), failures[0])
        if clock.people:
            clock.answered(pending.values(), monotonic() - began)
        for each in landed:
            assert isinstance(each, Answer)
            apply(match, each)

    writer.outcome(fixture.id, fixture.block, match.outcome)
    await writer.durable()
    return match.outcome


async def _answer(desk: Desk, match: Match, decision: Decision) -> Answer:
    sitting, desk.step = desk.sitting, match.step
    reply, verdict = Reply(None), "ok"
    if decision.options and decision.forced:
        reply = Reply(decision.options[0])
    else:
        deciding = sitting.players[desk.player].decide(match.view(desk.seat), decision, desk)
        reply = await sitting.asking(desk.player, deciding)
    action = reply.action
    if action is None and desk.calls and not await sitting.is_trusted(desk.player):
        await _pause_unheard(desk)
    if action is None and decision.options and match.game.forfeits and reply.may_forfeit:
        action, verdict = "", "forfeit"
    elif action is None:
        chance = Chance(desk.seed, f"fallback/{match.step}/{desk.seat}")
        action, verdict = chance.pick(decision.options or [""]), "fallback"
    answer = Answer(match.step, desk.seat, decision.kind, action, reply.attempts, verdict)
    if verdict == "ok":
        try:
            match.check(desk.seat, action)  # A stored illegal action would block every resume.
        except IllegalAction as error:
            raise BadInput(f"{desk.player} broke the rules in {desk.job}: {error}") from error
    sitting.writer.answer(desk.job, answer)
    if not reply.repeatable:
        await sitting.writer.durable()
    desk.turn += 1
    return answer


async def _pause_unheard(desk: Desk) -> NoReturn:
    """A player that has never been understood more likely has a broken set-up than no skill."""
    last = next(call for call in reversed(desk.calls) if call.verdict in REPLIES)
    await desk.set_aside(last.topic)
    shown = last.text if len(last.text) <= _SHOWN else f"...{last.text[-_SHOWN:]}"
    reason = (
        f"It has never given a usable answer. Its last reply, in {desk.job}, was {shown!r} "
        f"({last.verdict}{': ' if last.problem else ''}{last.problem.rstrip('.')}). "
        f"Check its server and chat template. {SCORE_ANYWAY}"
    )
    desk.sitting.bench(desk.player, reason)
    raise PlayerPaused(reason)
