"""Draws Avalon's table: the five quests, each seat's card, the proposed team and its votes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from kibitz.core import Event, name, names
from kibitz.core.scenes import Circle, Group, Label, Rect, Scene, Shape
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.roles import EVIL, GOOD, PROPOSALS, QUESTS_TO_WIN, AvalonOptions, side_of
from kibitz.games.avalon.state import AvalonState
from kibitz.kit.drawing import tableau
from kibitz.kit.drawing.emblems import emblem
from kibitz.kit.drawing.pieces import Face, Size, badge, card, counter
from kibitz.kit.drawing.tableau import CAPTION, HEADING, PLATE, WIDTH
from kibitz.kit.talk import Said

FACES = {
    face.title: face
    for face in (
        Face("Merlin", "eye", "blue"),
        Face("Percival", "cross", "teal"),
        Face("Servant", "person", "blue"),
        Face("Assassin", "dagger", "red"),
        Face("Morgana", "twins", "pink"),
        Face("Mordred", "mask", "soot"),
        Face("Oberon", "moon", "orange"),
        Face("Minion", "paw", "red"),
    )
}
_SIDES = {GOOD: Face("Good", "sun", "blue"), EVIL: Face("Evil", "spade", "red")}
_MAYBE_MERLIN = Face("Merlin?", "eye", "violet")
_TRACK = 100
_NEWS = (
    *(ev.Began, ev.Proposed, ev.TeamVoted, ev.QuestEnded, ev.Examined),
    *(ev.LastChance, ev.Named, ev.Won),
)


def draw(state: AvalonState, events: Sequence[Event], seat: int | None) -> Scene:
    size = Size(76, 72) if len(state.seats) <= 8 else Size(66, 68)
    table = tableau.ring(
        len(state.seats), Size(size.width, size.height + PLATE), 5, 100, HEADING + _TRACK + 10
    )
    news = tableau.latest(events, _NEWS)
    won = news if isinstance(news, ev.Won) else None
    named = tableau.latest(events, ev.Named)
    hunting = tableau.latest(events, ev.LastChance) is not None
    said = events[-1] if events and isinstance(events[-1], Said) else None
    team, result = _on_show(state, news)
    title, line = _title(state, won, hunting), _caption(state, news)
    in_play = not (won or hunting)

    height = table.height + CAPTION
    shapes: list[Shape] = [
        tableau.cloth(height, night=hunting and not won),
        tableau.heading(title, sign="dagger" if hunting and not won else ""),
        _track(state.options, tuple(state.quests), in_play),
        tableau.caption(line, table),
    ]
    if in_play or state.rejections:
        shapes.append(_proposals(state.rejections))
    faces = _faces(state, seat)
    for at, spot in enumerate(table.spots):
        held = _held(
            faces.get(at),
            size,
            on_team=at in team,
            leads=in_play and at == state.leader,
            approved=at in result.approve if result else None,
            named=named is not None and at == named.target,
        )
        shapes.append(
            tableau.sitter(
                at,
                spot,
                held,
                size,
                own=at == seat,
                lit=said is not None and said.seat == at,
                won=won is not None and side_of(state.roles[at]) == won.side,
                sign=("goblet", "hue-teal") if in_play and state.ladies[-1:] == [at] else None,
            )
        )
    story = "\n".join(_story(state, news, named))
    if said:
        shapes.append(tableau.bubble(said, table.middle, table.spots[said.seat].front))
    else:
        shapes.append(tableau.notice(story, table.middle))
    words = [title, *(quest.text() for quest in state.quests), *story.split("\n"), line]
    words += [f"{name(at)}: {face.title}" for at, face in sorted(faces.items())]
    return Scene(WIDTH, height, shapes, tableau.in_words(dict.fromkeys(words)))


def _on_show(state: AvalonState, news: Event | None) -> tuple[tuple[int, ...], ev.TeamVoted | None]:
    """Returns the team to highlight in the picture, and the vote on that team if it has been held.

    `news` is the latest event of note. Unless it is a proposal, a vote or a quest's result, no team
    is highlighted.
    """
    if isinstance(news, ev.Proposed):
        return news.team, None
    if isinstance(news, ev.TeamVoted | ev.QuestEnded):
        return state.votes[-1].proposal.team, state.votes[-1].result
    return (), None


def _faces(state: AvalonState, seat: int | None) -> dict[int, Face]:
    faces = dict.fromkeys(state.conferring, _SIDES[EVIL])
    if seat in state.roles:
        seen = state.merlins_seen(seat)
        faces = dict.fromkeys(seen, _MAYBE_MERLIN if seen[1:] else FACES["Merlin"])
        for other, side in state.sides_known(seat).items():
            if other not in seen:
                faces[other] = _SIDES[side]
            # Percival was shown Merlin and Morgana without being told which is which. Learning the
            # side of either one identifies both.
            else:
                faces |= dict.fromkeys(seen, FACES["Morgana" if side == GOOD else "Merlin"])
                faces[other] = FACES["Merlin" if side == GOOD else "Morgana"]
    return faces | {other: FACES[role] for other, role in state.roles.items()}


def _title(state: AvalonState, won: ev.Won | None, hunting: bool) -> str:
    if won:
        return f"{won.side.capitalize()} wins"
    if hunting:
        return "The assassination"
    return (
        "The deal"
        if state.leader is None
        else f"Quest {min(state.quest, len(state.options.team_sizes))}"
    )


def _caption(state: AvalonState, news: Event | None) -> str:
    if isinstance(news, ev.TeamVoted):
        leader = name(state.votes[-1].proposal.leader)
        count = f"{len(news.approve)} for and {len(news.reject)} against"
        return f"{leader}'s team is {'approved' if news.approved else 'rejected'}, with {count}."
    return news.text() if news else "The roles are dealt face down."


def _story(state: AvalonState, news: Event | None, named: ev.Named | None) -> Iterator[str]:
    """Yields the lines of text that the middle of the table shows when nobody is speaking."""
    if named:
        yield named.text()
    elif isinstance(news, ev.LastChance):
        yield "Who is Merlin?"
    elif isinstance(news, ev.Won):
        yield f"{news.reason.capitalize()}."
    elif state.proposal:
        yield f"Team: {names(state.proposal.team)}"
        if isinstance(news, ev.TeamVoted):
            yield "Its cards are being played."
    elif state.leader is not None:
        if failed := [at for at, fail in state.cards.items() if fail]:
            yield f"{names(failed)} played Fail."
        if max(state.successes, state.failures) < QUESTS_TO_WIN:
            yield f"{name(state.leader)} picks a team of {state.team_size}."


@lru_cache(maxsize=4096)
def _held(
    face: Face | None, size: Size, *, on_team: bool, leads: bool, approved: bool | None, named: bool
) -> Group:
    """Draws a seat's card, with a bright border if the seat is on the team.

    Badges at the corners show whether the seat leads, how it voted, and whether it was named as
    Merlin.
    """
    width, height = size
    shapes: list[Shape] = []
    if on_team:
        shapes.append(Rect(-width / 2 - 2.5, -2.5, width + 5, height + 5, "winning", 9))
    shapes.append(card(face, size))
    if leads:
        shapes.append(badge("crown", "hue-amber", 7 - width / 2, 7))
    if approved is not None:
        sign = ("tick", "hue-green") if approved else ("saltire", "hue-soot")
        shapes.append(badge(*sign, width / 2 - 7, 7))
    if named:
        shapes.append(badge("dagger", "hue-red", width / 2 - 7, 7))
    return Group(tuple(shapes))


@lru_cache(maxsize=1024)
def _track(options: AvalonOptions, quests: tuple[ev.QuestEnded, ...], in_play: bool) -> Group:
    shapes: list[Shape] = [Rect(10, 0, WIDTH - 20, _TRACK, "well", 12)]
    for at, size in enumerate(options.team_sizes):
        if at < len(quests):
            parts = _quest_done(quests[at])
        else:
            parts = _quest_ahead(size, options.fails_needed(at + 1), in_play and at == len(quests))
        shapes.append(Group(tuple(parts), 48 + 76 * at, 29))
    return Group(tuple(shapes), 0, HEADING - 4)


def _quest_done(quest: ev.QuestEnded) -> Iterator[Shape]:
    yield Circle(0, 0, 21, "badge hue-blue" if quest.succeeded else "badge hue-red")
    yield emblem("tick" if quest.succeeded else "saltire", 24, "chalk")
    if quest.fails:
        yield counter(str(quest.fails), "hue-soot", 19, -13)
    for row, first in enumerate(range(0, len(quest.team), 2)):
        pair = " ".join(map(name, quest.team[first : first + 2]))
        yield Label(0, 33 + 14 * row, pair, "chalk", 12)


def _quest_ahead(size: int, needed: int, current: bool) -> Iterator[Shape]:
    yield Circle(0, 0, 21, "plate own" if current else "plate")
    yield Label(0, 0, str(size), "print bold" if current else "chalk bold", 20)
    yield Label(0, 33, "players", "chalk faint", 12)
    if needed > 1:
        yield Label(0, 47, ev.fail_cards(needed), "gilt bold", 12)


@lru_cache(maxsize=8)
def _proposals(rejections: int) -> Group:
    """Draws the five proposals of a quest at the top right, with the rejected ones crossed out."""
    shapes: list[Shape] = [Label(-16, 0, "Proposal", "chalk", 13, "end")]
    for at in range(PROPOSALS):
        if at < rejections:
            shapes.append(badge("saltire", "hue-soot", 23 * at))
        else:
            now = at == rejections
            shapes.append(Circle(23 * at, 0, 10, "plate own" if now else "plate"))
            shapes.append(Label(23 * at, 0, str(at + 1), "print bold" if now else "chalk", 12))
    return Group(tuple(shapes), WIDTH - 24 - 23 * (PROPOSALS - 1), 22)
