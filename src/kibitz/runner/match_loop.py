"""The match loop: ask, store, move on."""

from collections.abc import Callable
from dataclasses import replace
from time import monotonic

from kibitz.budget.ledger import Closing
from kibitz.core import BadInput, Decision, IllegalAction, Match, Outcome
from kibitz.core.errors import PlayerPaused
from kibitz.core.players import REPLIES, SET_ASIDE, Call, Reply
from kibitz.games import find
from kibitz.journal.records import Answer, Fixture, StoredMatch
from kibitz.journal.replay import apply, replay
from kibitz.kit.stances import distrust_in
from kibitz.live.chat import Chat
from kibitz.live.company import Company, all_landed
from kibitz.live.nights import NightClock
from kibitz.players.asking import SCORE_ANYWAY
from kibitz.players.fallbacks import fallback
from kibitz.runner.host import Host
from kibitz.runner.open_run import OpenRun
from kibitz.runner.seat_context import StoredContext

_SHOWN = 300


async def play_match(host: Host, fixture: Fixture, recall: StoredMatch) -> Outcome:
    """Play on from wherever the journal left off."""
    writer, stored = host.writer, len(recall.events)
    # Forks share their parent's deal, but their players draw lots afresh.
    seed = fixture.seed + fixture.id if fixture.tags.fork else fixture.seed
    seats = [
        StoredContext(host, fixture.id, fixture.game, player, seat, seed)
        for seat, player in enumerate(fixture.players)
    ]
    for context in seats:
        context.reworded = fixture.wording != find(fixture.game).wording
    for _, seat, call in recall.calls:
        seats[seat].calls.append(call)
    for context, brief in zip(seats, fixture.briefs, strict=False):
        context.brief = brief
    for answer in recall.answers:
        seats[answer.seat].turn += 1
    company = Company(seats)
    match = replay(
        find(fixture.game), fixture, recall.answers, recall.events, paced=bool(company.people)
    )

    def publish() -> None:
        nonlocal stored
        writer.events(fixture.id, stored, match.log[stored:])
        stored = len(match.log)
        host.moved(fixture, match)

    if company.people:
        assert isinstance(host, OpenRun), "People never sit at a worker."
        if match.game.hiding and not recall.events:
            await company.check_models()
        await _play_with_people(host, fixture, company, match, publish)
    else:
        while _goes_on(host, fixture, match, publish):
            asked = [_answer(seats[seat], match, each) for seat, each in match.pending.items()]
            for answer in await all_landed(asked):
                apply(match, answer)

    assert match.outcome
    luck = match.game.luck(match.options, [told.event for told in match.log])
    distrust = distrust_in(match) if fixture.tags.mixed else ()
    outcome = replace(match.outcome, luck=luck, distrust=distrust)
    writer.outcome(fixture.id, fixture.block, outcome)
    await writer.durable()
    return outcome


def _goes_on(host: Host, fixture: Fixture, match: Match, publish: Callable[[], None]) -> bool:
    publish()
    if match.outcome is None and host.must_stop(fixture.players):
        raise Closing
    return match.outcome is None


async def _play_with_people(
    run: OpenRun, fixture: Fixture, company: Company, match: Match, publish: Callable[[], None]
) -> None:
    """The same loop, with nights that take their time, and talk out of turn."""
    clock, chat = NightClock(company), Chat(run, company, match, publish)

    async def timed(decision: Decision) -> Answer:
        began, context = monotonic(), company.contexts[decision.seat]
        answer = await _answer(
            context, match, decision, silent=chat.replaces(decision), watched=True
        )
        clock.answered(decision, monotonic() - began)
        return answer

    with chat.opened():
        if match.is_night and match.passed:
            publish()
            await clock.catch_up(match)
        while _goes_on(run, fixture, match, publish):
            chat.listen()
            if match.lull:
                await clock.wait(match.lull, match)
                match.go_on()
                continue
            decoys = await clock.decoys(match)
            for each in await all_landed([*decoys, *map(timed, match.pending.values())]):
                if isinstance(each, Answer):
                    apply(match, each)


async def _answer(
    context: StoredContext,
    match: Match,
    decision: Decision,
    *,
    silent: bool = False,
    watched: bool = False,
) -> Answer:
    """`watched`: people share the table, and see how long each seat takes."""
    host, context.step = context.host, match.step
    reply, verdict = Reply(None), "ok"
    # Under an earlier wording a routine question may have been put, and its reply paid for.
    still_asked = (watched and decision.telling) or (decision.routine and context.reworded)
    if silent:
        reply = Reply("")
    elif decision.options and decision.forced and not still_asked:
        reply = Reply(decision.options[0])
    else:
        deciding = host.players[context.player].decide(match.view(context.seat), decision, context)
        reply = await host.questions.put(context.job, context.player, deciding)
    action = reply.action
    if action is None and context.calls:
        await _pause_unless_trusted(context, watched)
    if action is None:
        action, verdict = fallback(match, decision, context.seed, may_forfeit=reply.may_forfeit)
    answer = Answer(match.step, context.seat, decision.kind, action, reply.attempts, verdict)
    if verdict == "ok":
        try:
            match.check(context.seat, action)  # A stored illegal action would block every resume.
        except IllegalAction as error:
            raise BadInput(f"{context.player} broke the rules in {context.job}: {error}") from error
    host.writer.answer(context.job, answer)
    if not reply.repeatable:
        await host.writer.durable()
    context.turn += 1
    return answer


async def _pause_unless_trusted(context: StoredContext, watched: bool) -> None:
    """A player that has never been understood more likely has a broken set-up than no skill."""
    host, player = context.host, context.player
    # Its first usable answer may be on its way in another match.
    while not await host.is_trusted(player):
        if not host.questions.open[player]:
            raise await _pause(context, watched)
        await host.questions.next_closed()


async def _pause(context: StoredContext, watched: bool) -> PlayerPaused:
    last = next(call for call in reversed(context.calls) if call.verdict in REPLIES)
    await context.store(Call(topic=last.topic, verdict=SET_ASIDE, problem="its player was paused"))
    shown = last.text if len(last.text) <= _SHOWN else f"...{last.text[-_SHOWN:]}"
    evidence = (
        f"Its last reply, in {context.job}, was {shown!r} "
        f"({last.verdict}{': ' if last.problem else ''}{last.problem.rstrip('.')})."
    )
    if watched:  # The reply may hold its cards or its role.
        evidence = "`kibitz show --secrets` has its replies, and every other secret of the game."
    reason = (
        f"It has never given a usable answer. {evidence} "
        f"Check its server and chat template. {SCORE_ANYWAY}"
    )
    context.host.questions.pause_player(context.player, reason)
    return PlayerPaused(reason)
