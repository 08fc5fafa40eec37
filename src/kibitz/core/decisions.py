"""A question put to one seat."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from kibitz.core import reading

MAX_LISTED = 60


@dataclass(frozen=True)
class Decision:
    seat: int
    kind: str
    prompt: str
    options: tuple[str, ...] | None
    """The legal actions, or None for a speech."""
    secret: bool = False
    """Other seats must not learn the answer from the asking, or that it was asked."""
    described: str = ""
    """Stands in for the list when there are more than `MAX_LISTED` options."""
    spellings: Callable[[str], Iterable[str]] = field(default=lambda _: (), compare=False)
    """Other ways to write an option. Case, spacing and punctuation need no entry."""
    fillers: tuple[str, ...] = ()
    """Lower-case words that may surround an option without changing it, such as "vote"."""

    @property
    def forced(self) -> bool:
        return self.options is not None and len(self.options) == 1

    def read(self, reply: str) -> str:
        """The action in a model's raw reply. Raises `BadReply` rather than guess."""
        if self.options is None:
            return reading.read_speech(reply)
        return reading.read_choice(reply, self.options, self.spellings, self.fillers)
