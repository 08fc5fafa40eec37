"""Plays one match by asking the seats for their decisions and storing each answer."""

from asyncio import gather
from collections.abc import Awaitable, Iterable
from dataclasses import replace
from typing import TypeVar

from kibitz.budget.ledger import Closing
from kibitz.core import BadInput, Decision, IllegalAction, Match, Outcome
from kibitz.core.errors import PlayerPaused
from kibitz.core.players import PAUSED_HERE, REPLIES, Call, Reply
from kibitz.games import find
from kibitz.journal.records import Answer, Fixture, StoredMatch
from kibitz.journal.replay import apply, replay
from kibitz.kit.stances import distrust_in
from kibitz.players.asking import SCORE_ANYWAY
from kibitz.players.bots import BotPlayer, EnginePlayer
from kibitz.players.fallbacks import fallback
from kibitz.runner.host import Host
from kibitz.runner.seat_context import StoredContext

T = TypeVar("T")
_SHOWN = 300


async def play_match(host: Host, fixture: Fixture, recall: StoredMatch) -> Outcome:
    """Plays a match to its end, from wherever the journal left off."""
    playing = OpenMatch(host, fixture, recall)
    match, seats = playing.match, playing.seats
    while playing.goes_on():
        asked = [get_answer(seats[seat], match, each) for seat, each in match.pending.items()]
        for answer in await gather_all(asked):
            apply(match, answer)
    return await playing.finish()


class OpenMatch:
    """A match in progress and the context of each of its seats, rebuilt from the journal.

    Its methods are the steps that are shared by every loop that plays a match.
    """

    def __init__(
        self, host: Host, fixture: Fixture, recall: StoredMatch, *, paced: bool = False
    ) -> None:
        self._host, self._fixture, self._stored_events = host, fixture, len(recall.events)
        # A fork replays another match from part-way, and so has that match's seed. The fork's own
        # id is added, so that its players' random choices differ from those in the original.
        seed = fixture.seed + fixture.id if fixture.tags.fork else fixture.seed
        self.seats = seats = [
            StoredContext(host, fixture.id, fixture.game, player, seat, seed)
            for seat, player in enumerate(fixture.players)
        ]
        players = [host.players[name] for name in fixture.players]
        one_bot = all(isinstance(p, BotPlayer | EnginePlayer) and p == players[0] for p in players)
        for context in seats:
            context.reworded = fixture.wording != find(fixture.game).wording
            context.among_copies = one_bot
        for _, seat, call in recall.calls:
            seats[seat].calls.append(call)
        for context, brief in zip(seats, fixture.briefs, strict=False):
            context.brief = brief
        for answer in recall.answers:
            seats[answer.seat].turn += 1
        self.match = replay(find(fixture.game), fixture, recall.answers, recall.events, paced=paced)

    def publish(self) -> None:
        """Writes the match's new events to the journal, and shows them to whoever is watching."""
        log, first = self.match.log, self._stored_events
        self._host.writer.events(self._fixture.id, first, log[first:])
        self._stored_events = len(log)
        self._host.moved(self._fixture, self.match)

    def goes_on(self) -> bool:
        """Writes the new events to the journal, and returns whether the match has more to play.

        Raises `Closing` if the run is stopping or one of the match's players is paused.
        """
        self.publish()
        if self.match.outcome is None and self._host.must_stop(self._fixture.players):
            raise Closing
        return self.match.outcome is None

    async def finish(self) -> Outcome:
        """Stores the outcome of the finished match, and returns it once it is on disk."""
        match, fixture, writer = self.match, self._fixture, self._host.writer
        assert match.outcome
        luck = match.game.luck(match.options, [told.event for told in match.log])
        distrust = distrust_in(match) if fixture.tags.mixed else ()
        outcome = replace(match.outcome, luck=luck, distrust=distrust)
        self._host.store_outcome(fixture, outcome)
        await writer.durable()
        return outcome


async def gather_all(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `asyncio.gather`, but raises a failure only after all the other work has finished.

    One seat's failure must not cancel the other seats' calls, which are being paid for.
    """
    begun = list(work)
    if len(begun) == 1:
        return [await begun[0]]
    results = await gather(*begun, return_exceptions=True)
    if failures := [each for each in results if isinstance(each, BaseException)]:
        raise next((each for each in failures if not isinstance(each, Closing)), failures[0])
    return [each for each in results if not isinstance(each, BaseException)]


async def get_answer(
    context: StoredContext,
    match: Match,
    decision: Decision,
    *,
    silent: bool = False,
    watched: bool = False,
) -> Answer:
    """Gets one seat's answer to a decision, and writes it to the journal.

    A decision with only one option is usually answered without asking the player. `silent` answers
    with an empty speech, also without asking. `watched` means that people share the table and can
    see how long each seat takes.
    """
    host, context.step = context.host, match.step
    reply, verdict = Reply(None), "ok"
    # A question with only one option is normally skipped. It is still asked if an instant answer
    # would tell people a secret, or if the match began under an earlier wording of the game, which
    # may already have asked and paid for it.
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
        await _pause_unless_scored(context, watched)
    if action is None:
        action, verdict = fallback(match, decision, context.seed, may_forfeit=reply.may_forfeit)
    answer = Answer(match.step, context.seat, decision.kind, action, reply.attempts, verdict)
    if verdict == "ok":
        try:
            # Check before storing, because a stored illegal action would make the run impossible to
            # resume.
            match.check(context.seat, action)
        except IllegalAction as error:
            raise BadInput(f"{context.player} broke the rules in {context.job}: {error}") from error
    host.writer.answer(context.job, answer)
    if not reply.repeatable:
        await host.writer.durable()
    context.turn += 1
    return answer


async def _pause_unless_scored(context: StoredContext, watched: bool) -> None:
    """Pauses a player that has never given a usable answer, unless the user chose to score its
    failures. Such a player more likely has a broken set-up than a lack of skill.
    """
    host, player = context.host, context.player
    # Wait for the player's open questions in other matches, since one of them may bring its first
    # usable answer.
    while not await host.is_scored(player):
        if not host.questions.open[player]:
            raise await _pause(context, watched)
        await host.questions.next_closed()


async def _pause(context: StoredContext, watched: bool) -> PlayerPaused:
    """Pauses a player that has never given a usable answer, and returns the exception to raise."""
    last = next(call for call in reversed(context.calls) if call.verdict in REPLIES)
    await context.store(
        Call(topic=last.topic, verdict=PAUSED_HERE, problem="its player was paused")
    )
    shown = last.text if len(last.text) <= _SHOWN else f"...{last.text[-_SHOWN:]}"
    evidence = (
        f"Its last reply, in {context.job}, was {shown!r} "
        f"({last.verdict}{': ' if last.problem else ''}{last.problem.rstrip('.')})."
    )
    # People at the table would see this message, and the reply may reveal the player's cards or
    # role.
    if watched:
        evidence = "`kibitz show --secrets` has its replies, and every other secret of the game."
    reason = (
        f"It has never given a usable answer. {evidence} "
        f"Check its server and chat template. {SCORE_ANYWAY}"
    )
    context.host.questions.pause_player(context.player, reason)
    return PlayerPaused(reason)
