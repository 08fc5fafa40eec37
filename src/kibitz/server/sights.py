"""Decides what a browser may see of a match in progress."""

from collections.abc import Mapping, Sequence
from typing import Any

from kibitz.core import Event, Match, name
from kibitz.core.reading import MAX_SPEECH
from kibitz.core.scenes import Scene
from kibitz.core.state import ALL
from kibitz.kit.talk import worth_showing
from kibitz.players.human import DUSK, HumanPlayer, Notice, Waiting, ending, standing
from kibitz.web.frames import composer, line, picture
from kibitz.web.svg import svg


def sight_of(match: Match, seat: int | None, people: Mapping[int, HumanPlayer]) -> dict[str, Any]:
    """Returns the data that the page of `seat` may show now. A `seat` of None is a spectator.

    The data is built only from the events that the seat has heard. It leaves out the count of
    decisions so far, the money spent and which model has which seat, since any of these could give
    away a secret.
    """
    game, state = match.game, match.game.state(match.options)
    heard = {
        at: told.event
        for at, told in enumerate(match.log)
        if told.reaches(seat) and worth_showing(game, told.event, seat)
    }
    events = list(heard.values())
    for event in events:
        state.apply(event)
    scene = picture(game, match.options, state, events, seat)
    waiting = None if seat is None else people[seat].waiting
    asked = [each.waiting.decision.kind for each in people.values() if each.waiting]
    deciding = [decision.seat for decision in match.pending.values() if not decision.secret]
    replying = [at for p in people.values() if p.conversation for at in p.conversation.replying]
    return {
        "picture": svg(scene),
        "lines": _lines(heard, () if seat is None else people[seat].notices),
        "night": match.is_night,
        "dusk": DUSK in asked,
        "waiting": [*map(name, deciding)],
        "thinking": [] if match.is_night else [*map(name, sorted({*deciding, *replying} - {seat}))],
        "talk": _talk(match, seat),
        "out": seat is not None and bool(match.speakers) and seat not in match.speakers,
        "ask": waiting and _question(waiting, scene),
    }


def results_of(match: Match, seat: int | None, players: Sequence[str]) -> dict[str, Any]:
    """The scores and the closing words of a finished match. `players` names who had each seat."""
    game, outcome = match.game, match.outcome
    assert outcome
    rows = [
        [name(at), player, outcome.scores[at], standing(game, outcome, at), team != ALL and team]
        for at, (player, team) in enumerate(zip(players, outcome.teams, strict=True))
    ]
    return {"results": rows, "ending": ending(game, outcome, seat)}


def _lines(heard: Mapping[int, Event], notices: Sequence[Notice]) -> list[dict[str, Any]]:
    """The lines of the page's log, in order. `heard` is keyed by each event's index in the log."""
    placed: list[tuple[int, dict[str, Any]]] = [
        *((notice.after, {"text": notice.text, "notice": True}) for notice in notices),
        *((at, line(event, event.text())) for at, event in heard.items()),
    ]
    return [each for _, each in sorted(placed, key=lambda pair: pair[0])]


def _talk(match: Match, seat: int | None) -> dict[str, Any] | None:
    """Whom this seat may whisper to, or None if it may not speak out of turn now."""
    rule, speakers = match.game.free_talk, match.speakers
    if rule is None or seat not in speakers:
        return None
    others = [name(other) for other in speakers if other != seat]
    return {"whispers": others if rule.whispers and len(others) > 1 else []}


def _question(waiting: Waiting, scene: Scene) -> dict[str, Any]:
    decision = waiting.decision
    asked = {"turn": waiting.turn, "prompt": decision.prompt, "limit": MAX_SPEECH}
    asked |= {"options": decision.options, "hints": waiting.hints}
    if decision.composed and decision.composed.pick:
        return asked | {"pick": decision.composed.pick}
    return asked | {"composed": composer(scene)} if decision.composed else asked
