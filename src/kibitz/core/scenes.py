"""Describes a picture of a game as shapes, such as paths and text.

Shapes name a style and hold no colours, so that each theme can choose its own.
"""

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
    """The outline, written as the `d` attribute of an SVG path."""
    style: str


@dataclass(frozen=True, slots=True)
class Label:
    x: float
    y: float
    """The vertical position of the middle of the text."""
    text: str
    style: str = "ink"
    size: float = 14
    anchor: Literal["start", "middle", "end"] = "middle"


@dataclass(frozen=True, slots=True)
class Group:
    """Shapes that are drawn together, with their origin at (x, y).

    A page stores equal groups only once, so it pays to group the shapes that seldom change.
    """

    shapes: tuple["Shape", ...]
    x: float = 0
    y: float = 0
    action: str = ""
    """The option that a click on this group chooses, whenever that option is on offer.

    If the player writes its own moves, this may be only some words of a move, so that several
    clicks spell the move out. Alternative wordings are separated by " | ".
    """
    _hash: int = field(default=0, init=False, repr=False, compare=False)

    def __hash__(self) -> int:
        """Computes the hash once and keeps it.

        Groups are hashed often, because they are part of the keys under which pictures are cached.
        """
        if not self._hash:
            object.__setattr__(self, "_hash", hash((self.shapes, self.x, self.y, self.action)))
        return self._hash


Shape = Rect | Circle | Path | Label | Group


@dataclass(frozen=True, slots=True)
class Token:
    """A kind of item, such as a resource card, of which a person can pick up to `most` for a move.

    `word` is its name in the text of the move.
    """

    word: str
    most: int
    face: Group
    """The item's picture, which is 40 units across and centred on the origin."""


@dataclass(frozen=True, slots=True)
class Heap:
    """One part of a `Form`, in which a person picks how many of each token the move includes."""

    label: str
    tokens: tuple[Token, ...]
    lead: str = ""
    """The words that come before the picked counts in the text of the move, such as "for" in "1
    wool for 2 ore".
    """


@dataclass(frozen=True, slots=True)
class Form:
    """A form with which a person builds a move such as "pay 2 gold 1 silver".

    The move's text is a verb, followed by each heap's `lead` and the counts picked in that heap. A
    click on a group whose action is a token's word adds one of that token to the first heap.
    """

    title: str
    heaps: tuple[Heap, ...]
    verbs: tuple[tuple[str, str], ...]
    """The form's buttons.

    Each pair is a button's label and the words with which it begins the move.
    """


Sketch = Sequence[Sequence[tuple[str, str]]]
"""A picture for a terminal.

It is a list of lines, and each line is a list of pairs of text and style.
"""


# This class is not frozen, because frozen dataclasses are slow to build and a site builds a scene
# for every moment of a match, as each seat saw it.
@dataclass(slots=True)
class Scene:
    """A picture of one state of a game."""

    width: float
    height: float
    shapes: Sequence[Shape]
    description: str
    """A description of the picture in words, for people who cannot see it."""
    form: Form | None = None
    """The form that a person fills in when asked for a move that cannot be picked from a list."""
    words: int = 0
    """How many characters a person may say along with the form's move.

    The words are appended to the move as a JSON string.
    """
    sketch: Callable[[], Sketch] | None = field(default=None, compare=False)
    """Draws the same picture as styled text, for a terminal."""
