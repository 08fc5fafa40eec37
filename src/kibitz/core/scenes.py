"""A picture of a game, as shapes. It names styles and holds no colours, so themes can differ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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
    """The option that a click on it chooses, whenever that option is on offer.

    Where moves are composed it may be some words of an option, so that clicks spell the option
    out, and it may give other wordings after " | ".
    """
    _hash: int = field(default=0, init=False, repr=False, compare=False)

    def __hash__(self) -> int:
        """Worked out once, since a card is part of the key by which a seat's picture is cached."""
        if not self._hash:
            object.__setattr__(self, "_hash", hash((self.shapes, self.x, self.y, self.action)))
        return self._hash


Shape = Rect | Circle | Path | Label | Group


@dataclass(frozen=True, slots=True)
class Token:
    """Something that a person counts out, such as a kind of card."""

    word: str
    most: int
    face: Group
    """Its picture, 40 units across and centred on the origin."""


@dataclass(frozen=True, slots=True)
class Heap:
    label: str
    tokens: tuple[Token, ...]
    lead: str = ""
    """The words that come before it in the move."""


@dataclass(frozen=True, slots=True)
class Form:
    """Composes a move: a verb, then each heap's lead and its counts, as in "pay 2 gold 1 silver".

    A click on a group whose action is a token's word adds one to the first heap.
    """

    title: str
    heaps: tuple[Heap, ...]
    verbs: tuple[tuple[str, str], ...]
    """The label of each button, and the words that it begins the move with."""


Sketch = Sequence[Sequence[tuple[str, str]]]
"""Lines of characters, each in stretches of text with a style."""


@dataclass(slots=True)  # Freezing takes long, and a site makes one for every step of every view.
class Scene:
    width: float
    height: float
    shapes: Sequence[Shape]
    description: str
    """The picture in words, for those who cannot see it."""
    form: Form | None = None
    """Shown to a person who is asked for a composed move."""
    words: int = 0
    """How many characters that person may say with the move. They follow it as a JSON string."""
    sketch: Callable[[], Sketch] | None = field(default=None, compare=False)
    """Draws the picture again for a terminal."""
