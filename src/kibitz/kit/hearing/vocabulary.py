"""Defines `Vocabulary`, which holds the words that one game's players use for its roles and
sides.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kibitz.kit.hearing.clauses import NAME

LOOKED = (
    r"(?:check|investigat|inspect|scann|peek|view|examin|prob|divin|test|vett|reveal|flipp)ed"
    r"|scried|looked"
)
"""A regular expression for verbs that mean learning another player's secret, such as "checked"."""

_A_PLAYER = rf"{NAME}(?!'s (?!card|role|identity|alignment|loyalty))|him|her|them|you|myself"


def did(verbs: str, whom: str = _A_PLAYER) -> str:
    """Returns a regular expression for a speaker saying that they did one of `verbs` to `whom`.

    With the verb "protected", it matches "i protected bo", "protected bo" and "bo was protected by
    me".
    """
    return (
        rf"(?:^|\bi |\bhaving )(?:(?:have|had|was|been|also|just|then|first|\w+ly) )*"
        rf"(?:{verbs})(?: (?:at|on|into|out|up|over))? (?:{whom})\b"
        rf"|\b(?:{verbs})\b[^.]{{0,30}}\bby me\b"
    )


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words that one game's players use for its roles and sides.

    Each field maps a role or a side to a regular expression, which is matched against lower-case
    text.
    """

    roles: Mapping[str, str]
    sides: Mapping[str, str] = field(default_factory=dict)
    """The words for each side, such as "good" or "evil", which do not identify a single role."""
    acts: Mapping[str, str] = field(default_factory=dict)
    """The phrases that claim each role without naming it, as "I protected Bo" claims the Doctor."""
    verbs: Mapping[str, str] = field(default_factory=dict)
    """The verbs that assign a role or side to a player, as "I cleared Bo" calls Bo innocent."""

    @cached_property
    def _labels(self) -> list[tuple[str, str]]:
        return [*self.roles.items(), *self.sides.items()]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Returns a regular expression that matches the word for any role or side.

        Where two such words are adjacent, as in "loyal servant", only the second one matches.
        """
        named = "|".join(f"(?P<label{at}>{words})" for at, (_, words) in enumerate(self._labels))
        every = "|".join(words for _, words in self._labels)
        return re.compile(rf"\b(?:{named})(?:s\b|\b)(?!(?:'s)? (?:{every})s?\b)")

    def label(self, found: re.Match[str]) -> str:
        """Returns the role or side that was matched, given a match of `self.pattern`."""
        assert found.lastgroup
        return self._labels[int(found.lastgroup.removeprefix("label"))][0]
