"""Replays a stored match from its seed and actions, and raises an error if the replay differs from
what was stored.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from kibitz.core import BadInput, Decision, Game, IllegalAction, Match, Remark, Told
from kibitz.journal.reader import Journal
from kibitz.journal.records import Answer, Fixture, StoredEvent
from kibitz.kit.talk import Remarked


class Mismatch(BadInput):
    """Replaying a match does not give what the journal holds."""


class OtherVersion(BadInput):
    """The match was played under other rules than this release has."""


def apply(match: Match, answer: Answer) -> None:
    if answer.verdict == "forfeit":
        match.forfeit(answer.seat)
    else:
        match.submit(answer.seat, answer.action)


def answered(
    match: Match, fixture: Fixture, answers: Iterable[Answer], events: Sequence[StoredEvent] = ()
) -> Iterator[tuple[Decision, Answer]]:
    """Applies stored answers to a match, one at a time.

    Just before it applies an answer, it yields the pending decision together with that answer.
    """
    for answer in answers:
        while match.lull:
            match.go_on()
        _remarks(match, fixture, events)
        asked = match.pending.get(answer.seat)
        if asked is None or (match.step, asked.kind) != (answer.step, answer.kind):
            raise Mismatch(f"{fixture.id}: step {answer.step} answers a question never asked.")
        yield asked, answer
        try:
            apply(match, answer)
        except IllegalAction:
            raise Mismatch(f"{fixture.id}: the action at step {answer.step} is illegal.") from None


def replay(
    game: Game[Any, Any],
    fixture: Fixture,
    answers: Iterable[Answer],
    events: Sequence[StoredEvent] = (),
    *,
    paced: bool = False,
) -> Match:
    """Rebuilds a match from its answers, and checks that its log starts with the stored `events`.

    Remarks that players made out of turn are not among the answers, so they are copied from
    `events`.
    """
    if fixture.rules_version != game.version:
        raise OtherVersion(
            f"{fixture.id} began under version {fixture.rules_version} of the rules of "
            f"{game.name}, and this Kibitz has version {game.version}. Use the release of "
            "Kibitz that began the match."
        )
    match = Match(game, fixture.seed, fixture.options, paced=paced)
    for _ in answered(match, fixture, answers, events):
        pass
    while match.lull and len(events) > len(match.log):
        match.go_on()
    _remarks(match, fixture, events)
    if len(events) > len(match.log):
        raise Mismatch(f"{fixture.id}: it holds events that its actions do not lead to.")
    for stored, told in zip(events, match.log, strict=False):
        if not _is_same(stored, told, game, reworded=fixture.wording != game.wording):
            raise Mismatch(f"{fixture.id}: an event at step {stored.step} differs in the replay.")
    return match


def _remarks(match: Match, fixture: Fixture, events: Sequence[StoredEvent]) -> None:
    """Replays any out-of-turn remarks that come next in the stored `events`, if they were made at
    the match's current step.
    """
    while len(match.log) < len(events):
        stored = events[len(match.log)]
        if stored.kind != Remarked.__name__ or stored.step != match.step:
            return
        said = Remarked.load(stored.data)
        try:
            match.remark(Remark(said.seat, said.words, said.to))
        except IllegalAction:
            raise Mismatch(f"{fixture.id}: a remark at step {stored.step} is illegal.") from None


def _is_same(stored: StoredEvent, told: Told, game: Game[Any, Any], *, reworded: bool) -> bool:
    renamed = stored.kind not in game.events
    return (
        (stored.step, stored.audience, stored.data) == (told.step, told.audience, told.event.data())
        and (renamed or stored.kind == type(told.event).__name__)
        and (reworded or stored.text == told.event.text())
    )


def log_of(
    game: Game[Any, Any], journal: Journal, fixture: Fixture, stored: Sequence[StoredEvent]
) -> list[Told] | None:
    """Converts a match's stored events into the game's event objects.

    If they cannot be loaded, say because an event class was renamed, the match is replayed to
    produce them. Returns None if the game has changed so much that the replay fails too.
    """
    with suppress(KeyError, ValueError):
        return [Told(game.events[e.kind].load(e.data), e.audience, e.step) for e in stored]
    with suppress(BadInput):
        log = replay(game, fixture, journal.answers(fixture.id)).log[: len(stored)]
        if [(t.step, t.audience) for t in log] == [(e.step, e.audience) for e in stored]:
            return log
    return None
