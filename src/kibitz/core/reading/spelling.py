"""Finds which option a piece of text names, whatever its case, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kibitz.core.seats import NAMES

Key = tuple[str, ...]
Index = dict[Key, set[str]]

_LATEX = re.compile(r"\\(?:boxed|text(?:bf|tt)?|math(?:rm|bf|tt))\b")
# These punctuation marks are ignored in an answer. Other marks, such as ~ | / and emoji, count as
# words, since they may negate an answer or separate two answers.
_DECORATION = r"\s*_`#$\\\"'<>.,;:!?\u3001\u3002\u0964\u060c\u00a1\u00bf\-\u2010-\u2015\u2192"
_BRACKETS = ("Ps", "Pe", "Pi", "Pf", "Cf")
"""Unicode's classes for the brackets, quotation marks and invisible marks of every script."""
# Matches a "no" that punctuation separates from the next word, because "No, challenge" means the
# opposite of "no challenge".
_NO_THEN_MORE = r"\bno(?:[,.;:!\u2013\u2014]| -)(?=[\W_]{0,8}[^\W_])"
# A sign or a decimal point belongs to its number, unless it only joins two things, as in a2-3.
_NUMBER = r"(?:(?<![\w.)-])-(?=\.?\d))?(?:\d+\.\d+|(?<![\w.])\.\d+|\d+)"
_TOKEN = re.compile(rf"{_NO_THEN_MORE}|[^\W\d_]+|{_NUMBER}|[^{_DECORATION}]")
_FILLERS = frozenset(
    {"i", "ll", "will", "my", "is", "to", "for", "the", "choose", "choice", "pick", "select"}
    | {"play", "plays", "move"}
)
_MOVE_WORDS = frozenset({"pass", "resign", "abstain", "skip", "nobody"})
_SEATS = frozenset(map(str.lower, NAMES))
_MAX_MOVE_WORDS = 6


def key_of(text: str) -> Key:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2212", "-")
    tokens = _TOKEN.findall(_LATEX.sub(" ", plain))
    return tuple(token for token in tokens if unicodedata.category(token[0]) not in _BRACKETS)


_known_key = lru_cache(maxsize=8192)(key_of)


@dataclass
class Spelling:
    """The options of one decision, and the other ways to write them."""

    options: Sequence[str]
    spellings: Callable[[str], Iterable[str]]
    fillers: Sequence[str]
    move_words: Sequence[str]

    def look_up(self, text: str) -> str | None:
        """Returns the option that `text` names, or None if it names none or several.

        The options' own names are tried first, then their other spellings, and then both with
        filler words such as "the" removed.
        """
        if not (key := key_of(text)):
            return None  # Return before building the indexes, which is slow on a large board.
        found = self._own.get(key) or self._others.get(key) or self._loose.get(self._bare(key))
        return next(iter(found)) if found and len(found) == 1 else None

    def named_in(self, words: Key, *, in_numbers: bool = False) -> Iterator[tuple[str, int, int]]:
        """Yields each option that is named in `words`, with the start and end of its name.

        A one-word alternative spelling, such as "no" for "pass", does not count in prose. A bare
        number that is such a spelling counts only if `in_numbers` is true.
        """
        names, lengths = self._in_prose
        for start, word in enumerate(words):
            for length in lengths.get(word, ()):
                if found := names.get(words[start : start + length]):
                    yield from ((option, start, start + length) for option in found)
                    break
            else:
                numbered = self._others.get((word,), ()) if in_numbers and word.isdecimal() else ()
                yield from ((option, start, start + 1) for option in numbered)

    def completions(self, text: str) -> list[str]:
        key = self._bare(key_of(text))
        return [option for option in self.options if key and _known_key(option)[: len(key)] == key]

    def is_made_of_move_words(self, text: str) -> bool:
        words = self._bare(key_of(text))
        if not 0 < len(words) <= _MAX_MOVE_WORDS:
            return False
        known = _MOVE_WORDS.union(_SEATS, self.move_words, *self._own, *self._others)
        return all(
            word in known or word.isdecimal() or (len(word) == 1 and following.isdecimal())
            for word, following in zip(words, (*words[1:], ""), strict=True)
        )

    def is_a_move(self, text: str) -> bool:
        """Whether `text` has the form of one of the game's moves, even if that move is not legal
        now.
        """
        words = self._bare(key_of(text))
        named = bool(words) and (words[0] in _MOVE_WORDS or words[0] in self.move_words)
        shaped = _shape(words) in map(_shape, self._loose)
        return (named or shaped) and self.is_made_of_move_words(text)

    def _bare(self, words: Key) -> Key:
        # "a" and "i" are kept before a number, because in "a1" or "i1" the letter is a column of
        # the board and not a filler word.
        return tuple(
            word
            for word, following in zip(words, (*words[1:], ""), strict=False)
            if (word not in _FILLERS and word not in self.fillers)
            or (word in ("a", "i") and following.isdecimal())
        )

    @cached_property
    def _own(self) -> Index:
        return _index((_known_key(option), option) for option in self.options)

    @cached_property
    def _others(self) -> Index:
        return _index((_known_key(text), o) for o in self.options for text in self.spellings(o))

    @cached_property
    def _in_prose(self) -> tuple[Index, dict[str, list[int]]]:
        """Returns two tables for finding options in prose.

        The first maps each name that prose may use to the options that it names. The second maps a
        word to the lengths of the names that start with that word, longest first.
        """
        names = {key: found for key, found in self._others.items() if len(key) > 1}
        for (verb, *rest), found in self._own.items():
            # Prose says "stealing from Bo" for "steal Bo".
            verbs = [verb, f"{verb.removesuffix('e')}ing"] if len(verb) > 2 else [verb]
            links = [(), *((filler,) for filler in self.fillers if rest and len(verb) > 2)]
            names |= {(form, *link, *rest): found for form in verbs for link in links}
        lengths: dict[str, set[int]] = {}
        for key in names:
            lengths.setdefault(key[0], set()).add(len(key))
        return names, {word: sorted(each, reverse=True) for word, each in lengths.items()}

    @cached_property
    def _loose(self) -> Index:
        strict = (*self._own.items(), *self._others.items())
        return _index((self._bare(key), option) for key, found in strict for option in found)


def _index(pairs: Iterable[tuple[Key, str]]) -> Index:
    index: Index = {}
    for key, option in pairs:
        if key:
            index.setdefault(key, set()).add(option)
    return index


def _shape(words: Key) -> list[object]:
    return [(word.isdecimal(), len(word) == 1 and word.isalpha(), word in _SEATS) for word in words]
