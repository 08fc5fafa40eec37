"""Scenes as SVG. Styles are classes, which static/scene.css gives their colours."""

from html import escape

from kibitz.core.scenes import Circle, Group, Label, Path, Rect, Scene, Shape


def element(shape: Shape) -> str:
    match shape:
        case Rect(x, y, width, height, style, radius):
            return _tag("rect", style, x=x, y=y, width=width, height=height, rx=radius)
        case Circle(x, y, radius, style):
            return _tag("circle", style, cx=x, cy=y, r=radius)
        case Path(d, style):
            return f'<path class="{escape(style)}" d="{escape(d)}"/>'
        case Label(x, y, text, style, size, anchor):
            return (
                f'<text class="{escape(style)}" x="{_number(x)}" y="{_number(y)}" '
                f'font-size="{_number(size)}" text-anchor="{escape(anchor)}">{escape(text)}</text>'
            )
        case Group(shapes):
            return f"{opening(shape)}{''.join(map(element, shapes))}</g>"


def opening(group: Group) -> str:
    x, y, action = group.x, group.y, group.action
    moved = f' transform="translate({_number(x)} {_number(y)})"' if x or y else ""
    chooses = f' data-action="{escape(action)}"' if action else ""
    return f"<g{moved}{chooses}>"


def view_box(scene: Scene) -> str:
    return f"0 0 {_number(scene.width)} {_number(scene.height)}"


def svg(scene: Scene) -> str:
    return (
        f'<svg class="scene" viewBox="{view_box(scene)}" role="img" '
        f'aria-label="{escape(scene.description)}">{"".join(map(element, scene.shapes))}</svg>'
    )


def _tag(tag: str, style: str, **numbers: float) -> str:
    attributes = " ".join(f'{name}="{_number(value)}"' for name, value in numbers.items())
    return f'<{tag} class="{escape(style)}" {attributes}/>'


def _number(value: float) -> str:
    return f"{round(value, 1):g}"
