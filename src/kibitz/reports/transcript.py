"""Writes out one stored match as lines of text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from textwrap import indent

from kibitz.core import BadInput, name, names
from kibitz.core.players import DECOY, Call
from kibitz.core.state import ALL
from kibitz.journal.reader import Journal
from kibitz.journal.records import Played

_STEPS_BEFORE, _STEPS_AFTER = 4, 2


def _condition(played: Played) -> str:
    return f" [{condition}]" if (condition := played.fixture.tags.condition) else ""


def one_line(played: Played) -> str:
    fixture, outcome = played.fixture, played.outcome
    if outcome is None:
        return f"{fixture.id:<14} unfinished: {', '.join(sorted(set(fixture.players)))}"
    seats = Counter(zip(fixture.players, outcome.sides, outcome.scores, strict=True))
    results = (
        f"{player}{'' if side == ALL else f' as {side}'} {score:.2g}"
        + (f" (x{count})" if count > 1 else "")
        for (player, side, score), count in seats.items()
    )
    return f"{fixture.id:<14} {outcome.reason}: {', '.join(results)}{_condition(played)}"


def seat_view(journal: Journal, played: Played, seat: int) -> Iterator[str]:
    """Yields only the events that one seat was told."""
    _check(played, seat)
    for event in journal.events(played.fixture.id):
        if event.audience is None or seat in event.audience:
            yield event.text


def all_seeing(journal: Journal, played: Played, at: int | None = None) -> Iterator[str]:
    """Yields every event with its audience, and what models wrote in private.

    If `at` is given, only the deal and the few steps (decision points) around step `at` are shown.
    """
    fixture, outcome = played.fixture, played.outcome
    answers = journal.answers(fixture.id)
    if at is not None and all(answer.step != at for answer in answers):
        raise BadInput(f"{fixture.id} has no decision at step {at}. See `export decisions`.")
    yield f"{fixture.id} (block {fixture.block}){_condition(played)}"
    if fork := fixture.tags.fork:
        yield f"  forked from {fork.parent} at step {fork.step}, seat {fork.seat}"
    for seat, player in enumerate(fixture.players):
        result = f", score {outcome.scores[seat]:g}" if outcome else ""
        yield f"  seat {seat}, {name(seat)}: {player}{result}"
    yield ""
    steps: defaultdict[int, list[str]] = defaultdict(list)
    for event in journal.events(fixture.id):
        if event.kind != "Seated":
            heard_by = "" if event.audience is None else f"[{names(event.audience) or 'referee'}] "
            steps[event.step].append(heard_by + event.text)
    for step, seat, call in journal.calls(fixture.id):
        if call.purpose != DECOY:
            steps[step] += _private(f"step {step}, {name(seat)}", call)
    for answer in answers:
        if answer.verdict == "fallback":
            played_for = answer.action or "silence"
            steps[answer.step].append(f"  (fallback for {name(answer.seat)}: {played_for})")
        if answer.step == at:
            who = f"{name(answer.seat)} ({fixture.players[answer.seat]})"
            steps[at].append(f"==> Step {at}, {who} chooses: {' '.join(answer.action.split())}")
    left_out = False
    for step in sorted(steps):
        if at is None or step == 0 or at - _STEPS_BEFORE <= step <= at + _STEPS_AFTER:
            yield from steps[step]
            left_out = False
        elif not left_out:
            yield "..."
            left_out = True
    yield f"Ended: {outcome.reason}." if outcome else "Unfinished."


def conversation(journal: Journal, played: Played, seat: int) -> Iterator[str]:
    """Yields every message that was sent to the model in this seat, and every reply."""
    _check(played, seat)
    for step, caller, call in journal.calls(played.fixture.id):
        if caller == seat:
            if call.purpose == DECOY:
                yield "=== A decoy from another deal, which no later prompt holds"
            for message in call.messages:
                yield f"--- {message['role']}\n{indent(message['content'], '  ')}"
            yield from _private(f"step {step}", call)


def _private(who: str, call: Call) -> Iterator[str]:
    verdict = "" if call.verdict == "ok" else f", {call.verdict}: {call.problem}"
    yield f"  ({who}, {call.purpose}{verdict})"
    # Start every line of the model's text with a mark, so that it cannot be mistaken for an event.
    for mark, text in (("  ~ ", call.reasoning), ("  > ", call.text)):
        yield from (mark + line for line in text.splitlines())


def _check(played: Played, seat: int) -> None:
    if not 0 <= seat < len(played.fixture.players):
        last = len(played.fixture.players) - 1
        raise BadInput(f"{played.fixture.id} has seats 0 to {last}, and no seat {seat}.")
