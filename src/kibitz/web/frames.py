"""Builds the data of a replay page: a picture for each step and viewpoint, and the log's lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kibitz.core import Event, Game, Options, Told, name
from kibitz.core.events import Seated
from kibitz.core.players import DECOY, PAUSED_HERE
from kibitz.core.scenes import Group, Scene, Shape, Token
from kibitz.games import find
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture, Played, StoredEvent, StoredMatch
from kibitz.journal.replay import log_of
from kibitz.kit.drawing.tableau import plain_table
from kibitz.kit.talk import Remarked, Said
from kibitz.reports.grades import GradedDecision, graded_decisions
from kibitz.reports.passages import is_speech
from kibitz.reports.spoilers import is_whisper, whisperers
from kibitz.web.svg import Markup, markup, svg, view_box

ALL_SEEING, PUBLIC = "all", "public"


@dataclass(frozen=True)
class _Unread(Event):
    """Stands in for a stored event that the game's current code cannot read, and keeps its text."""

    stored: str

    def text(self) -> str:
        return self.stored


class _NoState:
    def apply(self, event: Event) -> None:
        pass


def picture(
    game: Game[Any, Any], options: Options, state: Any, events: Sequence[Event], seat: int | None
) -> Scene:
    return game.draw(state, events, seat) if game.draw else plain_table(options.seats, events, seat)


def line(event: Event, text: str) -> dict[str, Any]:
    if isinstance(event, Said) and event.words:
        said = {"speaker": name(event.seat), "words": event.words, "whisper": event.private}
        to = event.to if isinstance(event, Remarked) else None
        return said if to is None else said | {"listener": name(to)}
    return {"text": text}


def composer(scene: Scene) -> dict[str, Any]:
    """Returns the data for the form in which a person builds a move by clicking on a page."""
    form = scene.form and {
        "title": scene.form.title,
        "verbs": scene.form.verbs,
        "heaps": [
            {"label": heap.label, "lead": heap.lead, "tokens": [*map(_token, heap.tokens)]}
            for heap in scene.form.heaps
        ],
    }
    return {"form": form, "words": scene.words}


def _token(token: Token) -> dict[str, Any]:
    face = Scene(40, 40, [Group((token.face,), 20, 20)], token.word)
    return {"word": token.word, "most": token.most, "face": svg(face)}


class _Parts(dict[Markup, str]):
    """Numbers each distinct piece of SVG, so that a page stores the piece only once.

    A group is stored as its opening tag and the numbers of the pieces inside it.
    """

    def __init__(self) -> None:
        self.stored: list[str | tuple[str, str]] = []

    def __missing__(self, part: Markup) -> str:
        if isinstance(part, str):
            self.stored.append(part)
        else:
            opening, inside = part
            self.stored.append((opening, " ".join(map(self.__getitem__, inside))))
        self[part] = number = str(len(self))
        return number


class _Album:
    """Stores each distinct picture once, as the numbers of its SVG pieces and a description."""

    def __init__(self) -> None:
        self.parts = _Parts()
        self.frames: dict[tuple[str, str], int] = {}
        self.box = ""
        # Games reuse their shape objects, and looking one up by id() is far quicker than by value.
        self._by_id: dict[int, str] = {}
        self._alive: list[Shape] = []

    def add(self, scene: Scene) -> int:
        self.box = self.box or view_box(scene)
        known = self._by_id.get
        numbers = " ".join([known(id(shape)) or self._number(shape) for shape in scene.shapes])
        return self.frames.setdefault((numbers, scene.description), len(self.frames))

    def _number(self, shape: Shape) -> str:
        self._alive.append(shape)
        self._by_id[id(shape)] = number = self.parts[markup(shape)]
        return number


def replay_of(
    journal: Journal, played: Played, lies: Iterable[int] = (), reader: int | None = None
) -> dict[str, Any]:
    """Returns the data from which a page replays a match.

    An unfinished match shows only what is public. `lies` lists the speeches to mark as lies,
    counting from 1. Whispers are left out, unless the seat `reader` sent or received them.
    """
    fixture, outcome = played.fixture, played.outcome
    game, stored = find(fixture.game), journal.events(fixture.id)
    options = game.options.parse(fixture.options, game.name)
    log = log_of(game, journal, fixture, stored)
    if log is None:
        log = [Told(_Unread(event.text), event.audience, event.step) for event in stored]
        game = replace(game, state=lambda _: _NoState(), draw=None, bluffs=lambda _, __: ())
    in_confidence = whisperers(stored, reader)

    def is_shown(event: StoredEvent, told: Told) -> bool:
        if outcome is None:
            return event.audience is None
        return not is_whisper(event) or told.reaches(reader)

    shown = [pair for pair in zip(stored, log, strict=True) if is_shown(*pair)]
    stored, log = [event for event, _ in shown], [told for _, told in shown]
    if outcome is None:
        # Renumber the steps, or gaps in the numbers would reveal how many secret steps there were.
        rank = {step: at for at, step in enumerate(dict.fromkeys([0, *(t.step for t in log)]))}
        log = [Told(told.event, None, rank[told.step]) for told in log]
    album, steps = _Album(), log[-1].step + 1 if log else 1

    def frames(seat: int | None, all_seeing: bool = False) -> list[int]:
        state, events, found = game.state(options), list[Event](), list[int]()

        def show_until(step: int) -> None:
            frame = album.add(picture(game, options, state, events, seat))
            found.extend([frame] * (step - len(found)))

        for told in log:
            if all_seeing or told.reaches(seat):
                if told.step > len(found):
                    show_until(told.step)
                state.apply(told.event)
                events.append(told.event)
        show_until(steps)
        return found

    views = {PUBLIC: frames(None)}
    lines = [
        line(told.event, e.text) | {"step": told.step, "to": told.audience}
        for told, e in zip(log, stored, strict=True)
    ]
    if outcome is not None:
        secrets = any(t.audience is not None and not isinstance(t.event, Seated) for t in log)
        views[ALL_SEEING] = frames(None, all_seeing=True) if secrets else views[PUBLIC]
        views |= {str(s): frames(s) if secrets else views[PUBLIC] for s in range(options.seats)}
        for at in game.bluffs(options, [told.event for told in log]):
            lines[at]["mark"] = "bluff"
        spoken = [at for at, event in enumerate(stored) if is_speech(event)]
        for number in lies:
            lines[spoken[number - 1]].setdefault("mark", "lie (model-labelled)")
    thoughts = _thoughts(journal.recall(fixture)) if outcome else []
    graded = graded_decisions(journal, fixture.id) if outcome and game.grader else []
    _mark_mistakes(lines, graded, on_the_picture=game.perfect_information)
    return {
        "graph": _graph(graded) if is_two_seat_board(game, fixture) else {},
        "box": album.box,
        "parts": album.parts.stored,
        "frames": list(album.frames),
        "views": views,
        "names": [name(seat) for seat in range(options.seats)],
        "lines": [
            each for each, t in zip(lines, log, strict=True) if not isinstance(t.event, Seated)
        ],
        "thoughts": [each for each in thoughts if each["seat"] not in in_confidence],
        "whisperers": [*map(name, sorted(in_confidence))] if outcome else [],
        "finished": outcome is not None,
    }


def is_two_seat_board(game: Game[Any, Any], fixture: Fixture) -> bool:
    """Whether two seats play each other with no secrets, so that one graph shows who is ahead."""
    return game.perfect_information and not game.cooperative and len(fixture.players) == 2


def _mark_mistakes(
    lines: Sequence[dict[str, Any]], graded: Sequence[GradedDecision], *, on_the_picture: bool
) -> None:
    """Marks each clear mistake with the better option, on the first log line after the move."""
    first_of_step = {each["step"]: each for each in reversed(lines)}
    for decision in graded:
        if decision.clearly_worse and (marked := first_of_step.get(decision.step + 1)):
            if on_the_picture:
                marked["better"] = decision.best_move
            better = f"{decision.best_move} was better{'' if decision.exact else ' (estimate)'}"
            marked["mark"] = f"{marked['mark']}; {better}" if "mark" in marked else better


def _graph(moves: Sequence[GradedDecision]) -> dict[str, str]:
    """Returns two SVG paths for the graph of who is ahead: exact values and estimated ones.

    x is the step (the move's number) and y is the second seat's chance of winning. In SVG y grows
    downwards, so a high line is good for the first seat.
    """

    def height(move: GradedDecision, value: float) -> float:
        return round(value if move.seat else 1 - value, 3)

    paths, at = {"exact": "", "estimated": ""}, ""
    for move in moves:
        start = f"{move.step} {height(move, move.best)}"
        # This position's value differs from the value given to the move that led to it, so join the
        # two with an estimated line.
        if at not in ("", start):
            paths["estimated"] += f"M{at}L{start}"
        at = f"{move.step + 1} {height(move, move.value)}"
        paths["exact" if move.exact else "estimated"] += f"M{start}L{at}"
    return paths if moves else {}


def _thoughts(recall: StoredMatch) -> list[dict[str, Any]]:
    """Returns the models' private reasoning and replies, in the order of play.

    Moves that were drawn at random for lack of a usable answer (fallbacks) are included. Each
    entry's `step` is one more than its decision's, because the replay shows the decision's effect
    there.
    """
    written = [
        {"step": step + 1, "seat": seat, "reasoning": call.reasoning, "text": call.text}
        | {"about": call.purpose if call.verdict == "ok" else call.verdict.replace("_", " ")}
        for step, seat, call in recall.calls
        if call.verdict not in ("fault", PAUSED_HERE) and call.purpose != DECOY
    ]
    drawn = [
        {"step": a.step + 1, "seat": a.seat, "about": "fallback", "text": a.action or "(silence)"}
        for a in recall.answers
        if a.verdict == "fallback"
    ]
    return sorted(written + drawn, key=lambda thought: (thought["step"], thought["seat"]))
