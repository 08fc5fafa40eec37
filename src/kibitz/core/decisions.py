"""Defines `Decision`, a question that a game's rules put to one seat."""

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
"""A prompt describes a decision's options, and does not list them, if there are more than this."""


@dataclass(frozen=True)
class Composed:
    """The functions for a decision whose legal moves are too many to list, such as trades.

    The player writes a move in its own words.
    """

    read: Callable[[str], str]
    """Turns the words of an answer into the action's standard form, or raises `BadReply`."""
    check: Callable[[str], None]
    """Raises `IllegalAction`, saying what is wrong, unless the seat may take this action."""
    sample: Callable[[Chance], str]
    """Draws a legal action, for random play."""
    pick: tuple[int, tuple[str, ...]] | None = None
    """Set this when a move consists of a fixed number of words from a list, in any order.

    It holds that number and the list, and a person is shown a tick box for each word.
    """


@value
class Decision:
    """A question that the rules put to one seat: a choice of move, or a request for a speech."""

    seat: int
    kind: str
    prompt: str
    options: tuple[str, ...] | None
    """The legal actions, or None if a speech is wanted.

    If `composed` is set, this lists only some of the legal actions.
    """
    secret: bool = False
    """Whether other seats must be kept from learning that this question was asked, or its answer.
    """
    described: str = ""
    """Text that the prompt shows in place of the options if there are more than `MAX_LISTED`.

    If `composed` is set, this text tells the player how to write a move.
    """
    spellings: Callable[[str], Iterable[str]] = field(default=lambda _: (), compare=False)
    """Gives the other accepted ways to write an option.

    Differences of case, spacing and punctuation are accepted without being listed.
    """
    fillers: tuple[str, ...] = ()
    """Lower-case words that may surround an option without changing it, such as "vote"."""
    move_words: tuple[str, ...] = ()
    """Lower-case words that belong to the game's other moves.

    An answer made of these words is counted as an illegal move, and not as an unreadable reply.
    """
    composed: Composed | None = field(default=None, compare=False)
    telling: bool = False
    """Whether an instant answer would reveal that the seat had only one option.

    If so, and people are playing, the seat is asked even though it has no choice.
    """
    routine: bool = False
    """Whether to play the only listed option without asking, even though `composed` would accept
    other answers too.
    """

    @property
    def forced(self) -> bool:
        """Whether the decision has only one option, which can be played without asking the seat."""
        return len(self.options or ()) == 1 and (self.routine or self.composed is None)

    def read(self, reply: str) -> str:
        """Returns the action in a model's raw reply. Raises `BadReply` rather than guess."""
        if self.options is None:
            return read_speech(reply)
        if self.composed:
            return read_composed(reply, self.composed.read, self.check)
        if reply.startswith("Answer: ") and reply[8:] in self.options:
            return reply[8:]
        spelling = Spelling(self.options, self.spellings, self.fillers, self.move_words)
        return read_choice(reply, spelling)

    def read_given(self, text: str) -> str:
        """Returns the action in `text`, which may be a model's raw reply or only the words that
        would follow "Answer:". Raises `BadReply` if it holds no usable action.
        """
        return self.read(text if is_raw(text) else f"Answer: {text}")

    def check(self, action: str) -> None:
        """Raises `IllegalAction` unless `action` is a legal answer to this decision."""
        if self.options is not None and action in self.options:
            return
        if self.options is not None and self.composed is None:
            raise IllegalAction(f"{action!r} is not one of: {' | '.join(self.options)}")
        if not isinstance(action, str) or len(action) > MAX_SPEECH:
            what = "A move" if self.composed else "A speech"
            raise IllegalAction(f"{what} is text of at most {MAX_SPEECH} characters.")
        if self.composed:
            self.composed.check(action)
