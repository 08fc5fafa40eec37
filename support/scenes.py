"""Reads the labels and the clickable parts of a game's picture."""

from kibitz.core.scenes import Group, Label

ALL = "all"
HOSTILE = '</text> <script>x</script> &"\x00\ud800\u202e ' + "W" * 300


def pictures(match, viewpoint):
    """The events heard and the scene, before any event and then after each."""
    seat = None if viewpoint == ALL else viewpoint
    state, heard, draw = match.game.state(match.options), [], match.game.draw
    yield (), draw(state, (), seat)
    for told in match.log:
        if viewpoint == ALL or told.reaches(seat):
            state.apply(told.event)
            heard.append(told.event)
            yield tuple(heard), draw(state, heard, seat)


def now(match, viewpoint):
    return list(pictures(match, viewpoint))[-1][1]


def flat(shapes):
    for shape in shapes:
        yield shape
        if isinstance(shape, Group):
            yield from flat(shape.shapes)


def texts(shapes):
    return [shape.text for shape in flat(shapes) if isinstance(shape, Label)]


def actions(scene):
    return [s.action for s in flat(scene.shapes) if isinstance(s, Group) and s.action]
