"""Turns scenes into SVG. A shape's style becomes a CSS class, which static/scene.css colours."""

import html
from functools import lru_cache

from kibitz.core.scenes import Circle, Group, Label, Path, Rect, Scene, Shape

Markup = str | tuple[str, tuple["Markup", ...]]
"""The SVG of a shape: either a whole element, or a group's opening tag and its contents."""

_MOST_KEPT = 20_000
_kept: dict[int, tuple[Group, Markup]] = {}
"""Caches each group's SVG by the group's id(), since games reuse their group objects.

The group itself is kept too, so that Python cannot give its id to another object.
"""

escape = lru_cache(maxsize=4096)(html.escape)


def element(shape: Shape) -> str:
    if isinstance(shape, Label):
        return (
            f'<text class="{escape(shape.style)}" x="{_number(shape.x)}" y="{_number(shape.y)}" '
            f'font-size="{_number(shape.size)}" text-anchor="{escape(shape.anchor)}">'
            f"{escape(shape.text)}</text>"
        )
    if isinstance(shape, Rect):
        return (
            f'<rect class="{escape(shape.style)}" x="{_number(shape.x)}" y="{_number(shape.y)}" '
            f'width="{_number(shape.width)}" height="{_number(shape.height)}" '
            f'rx="{_number(shape.radius)}"/>'
        )
    if isinstance(shape, Circle):
        return (
            f'<circle class="{escape(shape.style)}" cx="{_number(shape.x)}" '
            f'cy="{_number(shape.y)}" r="{_number(shape.radius)}"/>'
        )
    if isinstance(shape, Path):
        return f'<path class="{escape(shape.style)}" d="{escape(shape.d)}"/>'
    return f"{_opening(shape)}{''.join(map(element, shape.shapes))}</g>"


def markup(shape: Shape) -> Markup:
    """Returns a shape's SVG with nested groups kept separate, so a page can store each once."""
    if not isinstance(shape, Group):
        return element(shape)
    if kept := _kept.get(id(shape)):
        return kept[1]
    inside, text = list[Markup](), ""
    for each in shape.shapes:
        if isinstance(each, Group):
            inside += (text, markup(each)) if text else (markup(each),)
            text = ""
        else:
            text += element(each)
    found: Markup
    if inside:
        found = _opening(shape), (*inside, text) if text else tuple(inside)
    else:
        found = f"{_opening(shape)}{text}</g>"
    if len(_kept) >= _MOST_KEPT:
        _kept.clear()
    _kept[id(shape)] = shape, found
    return found


def view_box(scene: Scene) -> str:
    return f"0 0 {_number(scene.width)} {_number(scene.height)}"


def svg(scene: Scene) -> str:
    return (
        f'<svg class="scene" viewBox="{view_box(scene)}" role="img" '
        f'aria-label="{escape(scene.description)}">{"".join(map(element, scene.shapes))}</svg>'
    )


def _opening(group: Group) -> str:
    x, y, action = group.x, group.y, group.action
    moved = f' transform="translate({_number(x)} {_number(y)})"' if x or y else ""
    chooses = f' data-action="{escape(action)}"' if action else ""
    return f"<g{moved}{chooses}>"


@lru_cache(maxsize=4096)
def _number(value: float) -> str:
    return f"{round(value, 1) or 0:g}"
