"""Splits a comment into clauses, and finds where each one names an option."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kibitz.core.reading.spelling import Key, Spelling, key_of


def words(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern for a clause, in which "I don't pass" is written "i don t pass "."""
    return re.compile(rf"(?<![^ ])(?:{pattern})")


I_WILL = (
    "(?:(?:i|we) (?:(?:ll|will|shall|should|must|m|am|d|would|rather|better|have to|need|going|to"
    "|now|just|still|therefore|choose|chose|pick|prefer|decided?|opt|go|stick|with|for) ){0,5}"
    "|let (?:me|s|us) (?:go with )?|(?:go|going|switch|switching) (?:with|to) )"
)
CONCEDES = words("(?:but|yet|still|however|though|anyway|nevertheless|nonetheless|regardless) ")
_CHOOSES = words(f"(?:but |yet |instead )?{I_WILL}")
# Words that make a sentence about a habit or an earlier plan, and not about this decision.
_NOT_NOW = words(
    "(?:normally|usually|ordinarily|generally|typically|often|rarely|initially|originally|at first"
    "|as a rule|most (?:of the time|days|turns|games)|i (?:was|wasn|had|hadn|used to)) "
)
_CONCLUDES = re.compile(r"\s{0,9}(?:so|therefore|thus|instead)\b(?! be it| what)", re.IGNORECASE)
_NUMBERED = re.compile(r"^[ \t]{0,9}\d{1,2}[.)][ ]", re.MULTILINE)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s|[\n\u3002]")
# A comma between digits belongs to a point such as 10,10, so it ends no clause.
_CLAUSE_BREAK = re.compile(
    r"(?<!\d),|,(?! ?\d)|[;\u2013\u2014]|[ ]-[ ]"
    r"|\b(?:so|because|since|while|whereas|therefore|thus)\b|\b(?=(?:but|yet|(?:al)?though)\b)",
    re.IGNORECASE,
)
# A list of short names after "than", whose commas end no clause: "than C2, C3 or C5".
_COMPARED_LIST = re.compile(
    r"\bthan (?:[\w-]{1,12}(?: \w{1,12})?, ){1,6}(?=(?:\S+ ){0,2}(?:or|and) )"
)
_NEARBY = 12
"""How many words on each side of an option's name are kept."""
_CLAUSES_AHEAD = 6


class Mention(NamedTuple):
    """An option's name in a comment, with the words around it."""

    option: str
    name: str
    """The words that name it, which may be any of its spellings."""
    before: str
    """The words before it in its clause. The options in a list all share the first one's."""
    after: str
    """The words after it in its clause."""
    rest: str
    """The words after it, up to the next clause that names an option."""
    asks: bool
    """Whether its sentence is a question."""
    not_now: bool
    """Whether its sentence has spoken of a habit or an earlier plan, since its last "but"."""


class Clause(NamedTuple):
    text: str
    mentions: Sequence[Mention]
    statement: int
    """A number that goes up with each sentence, and with each "but" within one."""
    starts_afresh: bool
    """Whether it opens a sentence, other than one that follows on with "So" or "Instead"."""


class _Split(NamedTuple):
    """A clause whose names have been found, but not yet the words around them."""

    key: Key
    named: list[tuple[str, int, int]]
    statement: int
    starts_afresh: bool
    asks: bool
    not_now: bool


def clauses(spelling: Spelling, comment: str, *, in_numbers: bool) -> Iterator[Clause]:
    """With `in_numbers`, a bare number such as "3" may name an option."""
    split = list(_split(spelling, comment, in_numbers))
    for at, clause in enumerate(split):
        following = list[str]()
        for later in split[at + 1 : at + 1 + _CLAUSES_AHEAD] if clause.named else ():
            if later.named:
                break
            following += later.key[: 2 * _NEARBY]
        mentions = list(_mentions(clause, following))
        yield Clause(spaced(clause.key), mentions, clause.statement, clause.starts_afresh)


def spaced(key: Sequence[str]) -> str:
    return "".join(f"{word} " for word in key)


def _split(spelling: Spelling, comment: str, in_numbers: bool) -> Iterator[_Split]:
    comment = _COMPARED_LIST.sub(lambda found: found[0].replace(",", " or"), comment)
    statement = 0
    for sentence in _SENTENCE_BREAK.split(_NUMBERED.sub("", comment)):
        statement, not_now = statement + 1, False
        starts_afresh = not _CONCLUDES.match(sentence)
        for key in filter(None, map(key_of, _CLAUSE_BREAK.split(sentence))):
            if CONCEDES.match(spaced(key[:1])) or key[0] == "or":
                statement, not_now = statement + 1, False
            not_now = not_now or bool(_NOT_NOW.search(spaced(key)))
            named = list(_named(spelling, key, in_numbers))
            yield _Split(key, named, statement, starts_afresh, sentence.endswith("?"), not_now)
            starts_afresh = False


def _named(spelling: Spelling, key: Key, in_numbers: bool) -> Iterator[tuple[str, int, int]]:
    """After "I will", even a loose spelling such as "allow it" names an option."""
    found = list(spelling.named_in(key, in_numbers=in_numbers))
    yield from found
    if not found and (chooses := _CHOOSES.match(spaced(key))):
        start = chooses[0].count(" ")
        if len(key) - start <= _NEARBY and (option := spelling.look_up(spaced(key[start:]))):
            yield option, start, len(key)


def _mentions(clause: _Split, following: list[str]) -> Iterator[Mention]:
    before, last_end = "", None
    for option, start, end in clause.named:
        after = clause.key[end : end + _NEARBY]
        link = clause.key[last_end:start] if last_end is not None else ()
        if not _continues_a_list(before, link, after):
            before = spaced(clause.key[max(0, start - _NEARBY) : start])
        rest = spaced((*after, *following))
        name = spaced(clause.key[start:end])
        yield Mention(option, name, before, spaced(after), rest, clause.asks, clause.not_now)
        last_end = end


def _continues_a_list(before: str, link: Key, after: Key) -> bool:
    """As C5 does in "better than C3 or C5". `link` is the words between the two names.

    "And" makes a list only in a comparison, since "I avoid tax and steal from Bo" is no list.
    """
    if not link or after[:1] not in ((), ("or",), ("nor",), ("and",), ("here",)):
        return False
    return set(link) <= ({"or", "nor", "and"} if before.endswith("than ") else {"or", "nor"})
