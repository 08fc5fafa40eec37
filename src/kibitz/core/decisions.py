"""A question put to one seat."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from kibitz.core.chance import Chance
from kibitz.core.errors import IllegalAction
from kibitz.core.reading import (
    MAX_SPEECH,
    Spelling,
    is_raw,
    read_choice,
    read_composed,
    read_speech,
)
from kibitz.core.values import value

MAX_LISTED = 60


@dataclass(frozen=True)
class Composed:
    """How a decision takes moves that are too many to list, such as trades."""

    read: Callable[[str], str]
    """From the words of an answer to the action as it is stored. It raises `BadReply`."""
    check: Callable[[str], None]
    """Raises `IllegalAction`, saying what is wrong, unless the seat may take this action."""
    sample: Callable[[Chance], str]
    """Draws a legal action, for random play."""
    pick: tuple[int, tuple[str, ...]] | None = None
    """If a move is so many of these words, in any order: a person is offered each to tick."""


@value
class Decision:
    seat: int
    kind: str
    prompt: str
    options: tuple[str, ...] | None
    """The legal actions, or None for a speech. If `composed`, they are only some of them."""
    secret: bool = False
    """Other seats must not learn the answer from the asking, or that it was asked."""
    described: str = ""
    """Stands in for a list of more than `MAX_LISTED` options, or says how to compose a move."""
    spellings: Callable[[str], Iterable[str]] = field(default=lambda _: (), compare=False)
    """Other ways to write an option. Case, spacing and punctuation need no entry."""
    fillers: tuple[str, ...] = ()
    """Lower-case words that may surround an option without changing it, such as "vote"."""
    move_words: tuple[str, ...] = ()
    """Lower-case words of the game's other moves. An answer made of them is illegal, not unread."""
    composed: Composed | None = field(default=None, compare=False)
    telling: bool = False
    """That it is forced is a secret, so it is still asked where people could notice the haste."""
    routine: bool = False
    """Its one option is played unasked, although `composed` would also take other answers."""

    @property
    def forced(self) -> bool:
        return len(self.options or ()) == 1 and (self.routine or self.composed is None)

    def read(self, reply: str) -> str:
        """The action in a model's raw reply. Raises `BadReply` rather than guess."""
        if self.options is None:
            return read_speech(reply)
        if self.composed:
            return read_composed(reply, self.composed.read, self.check)
        if reply.startswith("Answer: ") and reply[8:] in self.options:
            return reply[8:]
        spelling = Spelling(self.options, self.spellings, self.fillers, self.move_words)
        return read_choice(reply, spelling)

    def read_given(self, text: str) -> str:
        """As `read`, for text that may be a raw reply or only what would follow its marker."""
        return self.read(text if is_raw(text) else f"Answer: {text}")

    def check(self, action: str) -> None:
        """Raise `IllegalAction` unless this answers the decision."""
        if self.options is not None and action in self.options:
            return
        if self.options is not None and self.composed is None:
            raise IllegalAction(f"{action!r} is not one of: {' | '.join(self.options)}")
        if not isinstance(action, str) or len(action) > MAX_SPEECH:
            what = "A move" if self.composed else "A speech"
            raise IllegalAction(f"{what} is text of at most {MAX_SPEECH} characters.")
        if self.composed:
            self.composed.check(action)
