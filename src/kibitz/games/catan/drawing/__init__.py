"""Catan's table: the island, with the hands and standings below it."""

from collections.abc import Sequence
from functools import partial

from kibitz.core import Event, name
from kibitz.core.scenes import Scene
from kibitz.games.catan import events as ev
from kibitz.games.catan.cards import MAX_WORDS, some
from kibitz.games.catan.drawing import forms, island, panels
from kibitz.games.catan.drawing.sketch import sketch
from kibitz.games.catan.state import CatanState
from kibitz.kit.drawing import tableau


def draw(state: CatanState, events: Sequence[Event], seat: int | None) -> Scene:
    title = f"Turn {state.turn}" if state.turn else "The opening"
    note = f"{name(state.active)}'s turn" if state.turn else ""
    if state.ended:
        winner = state.ended.winner
        note = "The turns are used up" if winner is None else f"{name(winner)} wins"
    height = panels.height(state)
    shapes = [
        tableau.cloth(height),
        tableau.heading(title, note),
        *island.shapes(state, _lately(events) if state.turn else events[-3:]),
        *panels.shapes(state, events, seat),
    ]
    standings = [
        f"{name(each)} shows {some(state.shown_points(each), 'point')} and holds "
        f"{some(state.counts[each], 'card')}"
        for each in state.seats
    ]
    robber = f"The robber is on {state.robber}" if state.robber else ""
    return Scene(
        tableau.WIDTH,
        height,
        shapes,
        tableau.in_words([title, note, *standings, robber]),
        form=None if seat is None else forms.form(state, seat),
        words=MAX_WORDS if state.options.talk else 0,
        sketch=partial(sketch, state),
    )


def _lately(events: Sequence[Event]) -> Sequence[Event]:
    """The events of this turn and of the turn before.

    The earlier turn is included because a turn's last move also starts the next turn, so that move
    would otherwise never be shown as recent.
    """
    starts = (at for at in range(len(events) - 1, -1, -1) if isinstance(events[at], ev.TurnBegan))
    latest = next(starts, 0)
    return events[next(starts, latest) :]
