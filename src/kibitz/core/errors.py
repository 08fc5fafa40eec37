"""Defines the errors that Kibitz shows to its users."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Literal


class BadInput(ValueError):
    """Something the user gave is wrong. The message names the cause and the fix."""

    keys: tuple[str, ...] = ()
    """The path to the setting at fault, such as ("players", "gale", "model").

    It is used to find that setting's line in the user's file.
    """


@contextmanager
def about(*keys: object) -> Iterator[None]:
    """Puts `keys` in front of the setting path of any `BadInput` that is raised inside the `with`
    block.

    The error can then be traced to a line of the user's file.
    """
    try:
        yield
    except BadInput as error:
        error.keys = (*map(str, keys), *error.keys)
        raise


class IllegalAction(ValueError):
    """`Match.submit` was given something that the seat may not do now."""


class BadReply(ValueError):
    """A reply holds no usable answer. `kind` is "unreadable", "illegal" or "empty".

    The message is written to be shown to whoever replied.
    """

    def __init__(self, kind: Literal["unreadable", "illegal", "empty"], reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


class Paused(Exception):
    """Play has to stop for a reason that must not count against any player, such as an outage or an
    empty budget. The message says what to do.
    """


class PlayerPaused(Paused):
    """The player that was being asked cannot play now. Its matches wait, and the others go on."""


class QuestionStuck(PlayerPaused):
    """A player keeps failing on one question.

    If that player can answer other questions, only the match with this question has to wait.
    """

    def __init__(self, advice: str, is_billed: bool = True) -> None:
        super().__init__(advice)
        self.is_billed = is_billed
        """Whether asking the question again would probably cost money and fail again."""


def unknown(what: str, given: str, valid: Iterable[str]) -> BadInput:
    """Builds the error for a mistyped name, and suggests the nearest valid name."""
    choices = list(valid)
    near = get_close_matches(given.lower()[:100], choices, n=1, cutoff=0.5)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    listed = f" Choose from: {', '.join(choices)}." if 0 < len(choices) <= 24 else ""
    return BadInput(f"Unknown {what} {given!r}.{hint}{listed}")
