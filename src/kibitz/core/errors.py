"""The errors that users meet."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Literal


class BadInput(ValueError):
    """Something the user gave is wrong. The message names the cause and the fix."""

    keys: tuple[str, ...] = ()
    """The nested settings that it is about, outermost first, by which a file's line is found."""


@contextmanager
def about(*keys: object) -> Iterator[None]:
    """Mark any `BadInput` from within as being about the setting under `keys`."""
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
    """Play cannot go on for a reason that is no player's loss. The message says what to do."""


class PlayerPaused(Paused):
    """Only the matches of the player being asked have to wait."""


class QuestionStuck(PlayerPaused):
    """One question keeps failing. If the player answers others, only this match has to wait."""

    def __init__(self, advice: str, is_billed: bool = True) -> None:
        super().__init__(advice)
        self.is_billed = is_billed
        """Whether putting the question again would probably be paid for, and fail again."""


def unknown(what: str, given: str, valid: Iterable[str]) -> BadInput:
    """The error for a mistyped name, with the nearest valid one."""
    choices = list(valid)
    near = get_close_matches(given.lower()[:100], choices, n=1, cutoff=0.5)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    listed = f" Choose from: {', '.join(choices)}." if 0 < len(choices) <= 24 else ""
    return BadInput(f"Unknown {what} {given!r}.{hint}{listed}")
