"""A picture of a game, as shapes. It names styles and holds no colours, so themes can differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Rect:
    x: float
    y: float
    width: float
    height: float
    style: str
    radius: float = 0


@dataclass(frozen=True, slots=True)
class Circle:
    x: float
    y: float
    radius: float
    style: str


@dataclass(frozen=True, slots=True)
class Path:
    d: str
    """SVG path data."""
    style: str


@dataclass(frozen=True, slots=True)
class Label:
    x: float
    y: float
    """The middle of the line of text."""
    text: str
    style: str = "ink"
    size: float = 14
    anchor: Literal["start", "middle", "end"] = "middle"


@dataclass(frozen=True, slots=True)
class Group:
    """Shapes drawn from (x, y). Pages store equal groups once, so group what seldom changes."""

    shapes: tuple["Shape", ...]
    x: float = 0
    y: float = 0
    action: str = ""
    """The option that a click on it chooses, whenever that option is on offer."""


Shape = Rect | Circle | Path | Label | Group


@dataclass(frozen=True)
class Scene:
    width: float
    height: float
    shapes: Sequence[Shape]
    description: str
    """The picture in words, for those who cannot see it."""
