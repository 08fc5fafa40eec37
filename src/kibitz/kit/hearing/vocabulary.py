"""A game's words for its roles and sides."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kibitz.kit.hearing.clauses import NAME

LOOKED = (
    r"(?:check|investigat|inspect|scann|peek|view|examin|prob|divin|test|vett|reveal|flipp)ed"
    r"|scried|looked"
)
"""Verbs for learning another player's secret."""

_A_PLAYER = rf"{NAME}(?!'s (?!card|role|identity|alignment|loyalty))|him|her|them|you|myself"


def did(verbs: str, whom: str = _A_PLAYER) -> str:
    """A pattern for the speaker's having done this to a player, with or without the word "I"."""
    return (
        rf"(?:^|\bi |\bhaving )(?:(?:have|had|was|been|also|just|then|first|\w+ly) )*"
        rf"(?:{verbs})(?: (?:at|on|into|out|up|over))? (?:{whom})\b"
        rf"|\b(?:{verbs})\b[^.]{{0,30}}\bby me\b"
    )


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Each value is a pattern for lower-case text."""

    roles: Mapping[str, str]
    sides: Mapping[str, str] = field(default_factory=dict)
    """Words such as "good", which say less than a role does."""
    acts: Mapping[str, str] = field(default_factory=dict)
    """By role, the words that claim it without naming it, as "I protected Bo" claims the Doctor."""
    verbs: Mapping[str, str] = field(default_factory=dict)
    """By role or side, the verbs that give it to a player, as in "I cleared Bo"."""

    @cached_property
    def _labels(self) -> list[tuple[str, str]]:
        return [*self.roles.items(), *self.sides.items()]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Finds any of the words. Of two in a row, as in "loyal Servant", it finds the second."""
        named = "|".join(f"(?P<label{at}>{words})" for at, (_, words) in enumerate(self._labels))
        every = "|".join(words for _, words in self._labels)
        return re.compile(rf"\b(?:{named})(?:s\b|\b)(?!(?:'s)? (?:{every})s?\b)")

    def label(self, found: re.Match[str]) -> str:
        """The role or side that a match of `pattern` names."""
        assert found.lastgroup
        return self._labels[int(found.lastgroup.removeprefix("label"))][0]
