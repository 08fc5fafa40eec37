"""Plays a stored match again from its seed and actions, and refuses one that does not fit."""

from collections.abc import Iterable, Sequence

from kibitz.core import BadInput, IllegalAction, Match
from kibitz.games import find
from kibitz.journal.records import Answer, Fixture, StoredEvent


class Mismatch(BadInput):
    pass


class OtherVersion(BadInput):
    pass


def apply(match: Match, answer: Answer) -> None:
    if answer.verdict == "forfeit":
        match.forfeit(answer.seat)
    else:
        match.submit(answer.seat, answer.action)


def replay(
    fixture: Fixture, answers: Iterable[Answer], events: Sequence[StoredEvent], paced: bool = False
) -> Match:
    """`events` have to be how the match began. It may have gone further than they do."""
    game = find(fixture.game)
    if fixture.rules_version != game.version:
        raise OtherVersion(
            f"{fixture.id} was played under version {fixture.rules_version} of {game.name}, and "
            f"this Kibitz has version {game.version}. Use the Kibitz that began it."
        )
    match = Match(game, fixture.seed, fixture.options, paced=paced)
    for answer in answers:
        while match.lull:
            match.go_on()
        asked = match.pending.get(answer.seat)
        if asked is None or (match.step, asked.kind) != (answer.step, answer.kind):
            raise Mismatch(f"{fixture.id}: step {answer.step} answers a question not asked then.")
        try:
            apply(match, answer)
        except IllegalAction:
            raise Mismatch(f"{fixture.id}: the action at step {answer.step} is illegal.") from None
    while match.lull and len(events) > len(match.log):
        match.go_on()
    if len(events) > len(match.log):
        raise Mismatch(f"{fixture.id}: it holds events that its actions do not lead to.")
    for stored, told in zip(events, match.log, strict=False):
        event = told.event
        data = event.data()
        if stored != StoredEvent(
            told.step, type(event).__name__, told.audience, data, event.text()
        ):
            raise Mismatch(f"{fixture.id}: an event at step {stored.step} differs in the replay.")
    return match
