from support.avalon_table import TEN, answer, events, propose, quest, seated

from kibitz.core import name
from kibitz.core.scenes import Group, Label, Rect
from kibitz.kit.drawing.pieces import badge


def picture(match, seat=None):
    heard = [told.event for told in match.log if told.reaches(seat)]
    state = match.game.state(match.options)
    for event in heard:
        state.apply(event)
    return match.game.draw(state, heard, seat)


def flat(shapes):
    for shape in shapes:
        yield shape
        if isinstance(shape, Group):
            yield from flat(shape.shapes)


def seats_with(scene, wanted):
    seats = [shape for shape in scene.shapes if isinstance(shape, Group) and shape.action]
    return " ".join(seat.action for seat in seats if any(map(wanted, flat(seat.shapes))))


def titled(scene, title):
    return seats_with(scene, lambda shape: isinstance(shape, Label) and shape.text == title)


def badged(scene, emblem, hue):
    shapes = badge(emblem, hue).shapes
    return seats_with(scene, lambda shape: isinstance(shape, Group) and shape.shapes == shapes)


def test_each_seat_sees_what_it_was_shown_and_no_more():
    match = seated(TEN)
    assert titled(picture(match, 0), "Evil") == "Gus Hal Jo"
    assert titled(picture(match, 1), "Merlin?") == "Ann Hal"
    assert titled(picture(match, 6), "Evil") == "Hal Ivy"
    for viewer in (None, *range(10)):
        scene = picture(match, viewer)
        roles = {titled(scene, role) for role in TEN.split()} - {""}
        assert roles == (set() if viewer is None else {name(viewer)})


def test_the_lady_tells_percival_which_is_which():
    match = quest(quest(seated(TEN, leader=2, lady=True)))
    answer(match, "Hal")
    assert [titled(picture(match, 1), role) for role in ("Merlin", "Morgana")] == ["Ann", "Hal"]
    assert badged(picture(match), "goblet", "hue-teal") == "Hal"


def test_the_team_its_leader_and_the_votes_are_marked():
    match = seated()
    propose(match, "Bo Di", approve="Ann Bo Ed")
    scene = picture(match)
    assert seats_with(scene, lambda s: isinstance(s, Rect) and s.style == "winning") == "Bo Di"
    assert badged(scene, "crown", "hue-amber") == "Ann"
    assert badged(scene, "tick", "hue-green") == "Ann Bo Ed"
    assert badged(scene, "saltire", "hue-soot") == "Cy Di"


def test_only_the_referee_and_the_culprit_see_who_failed():
    match = quest(seated(), "Di Ed", "Ed")
    assert "Ed played Fail" in match.game.draw(match.state, events(match), None).description
    assert [seat for seat in (None, *range(5)) if "played" in picture(match, seat).description] == [
        4
    ]
    assert "Quest 1 failed, with 1 Fail" in picture(match).description
