"""Splits the comment after a model's answer into clauses, and finds the options that each clause
names.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kibitz.core.reading.spelling import Key, Spelling, key_of


def words(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern that matches only from the start of a word.

    The pattern is for clauses in lower case, without punctuation, and with a space after each word.
    "I don't pass" is written "i don t pass ".
    """
    return re.compile(rf"(?<![^ ])(?:{pattern})")


I_WILL = (
    "(?:(?:i|we) (?:(?:ll|will|shall|should|must|m|am|d|would|rather|better|have to|need|going|to"
    "|now|just|still|therefore|choose|chose|pick|prefer|decided?|opt|go|stick|with|for) ){0,5}"
    "|let (?:me|s|us) (?:go with )?|(?:go|going|switch|switching) (?:with|to) )"
)
CONCEDES = words("(?:but|yet|still|however|though|anyway|nevertheless|nonetheless|regardless) ")
_CHOOSES = words(f"(?:but |yet |instead )?{I_WILL}")
# Matches words which show that a sentence is about a habit or an earlier plan, and not about this
# decision.
_NOT_NOW = words(
    "(?:normally|usually|ordinarily|generally|typically|often|rarely|initially|originally|at first"
    "|as a rule|most (?:of the time|days|turns|games)|i (?:was|wasn|had|hadn|used to)) "
)
_CONCLUDES = re.compile(r"\s{0,9}(?:so|therefore|thus|instead)\b(?! be it| what)", re.IGNORECASE)
_NUMBERED = re.compile(r"^[ \t]{0,9}\d{1,2}[.)][ ]", re.MULTILINE)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s|[\n\u3002]")
# A comma between digits belongs to a board coordinate such as 10,10, so it ends no clause.
_CLAUSE_BREAK = re.compile(
    r"(?<!\d),|,(?! ?\d)|[;\u2013\u2014]|[ ]-[ ]"
    r"|\b(?:so|because|since|while|whereas|therefore|thus)\b|\b(?=(?:but|yet|(?:al)?though)\b)",
    re.IGNORECASE,
)
# Matches a list of short names after "than", as in "than C2, C3 or C5". The commas in such a list
# do not end a clause.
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
    """The words that name the option, which may be any of its accepted spellings."""
    before: str
    """The words before the option's name in its clause.

    In a list such as "better than C3 or C5", every option gets the words before the first option.
    """
    after: str
    """The words after the option's name in its clause."""
    rest: str
    """The words after the option's name, up to the next clause that names an option."""
    asks: bool
    """Whether the sentence that names the option is a question."""
    not_now: bool
    """Whether the option is named as a habit or an earlier plan, as in "Normally I pass". A "but"
    ends the effect of a word such as "normally".
    """


class Clause(NamedTuple):
    text: str
    mentions: Sequence[Mention]
    statement: int
    """The number of the statement that this clause belongs to.

    Each sentence starts a new statement, and so does a "but" within a sentence.
    """
    starts_afresh: bool
    """Whether this clause opens a sentence.

    A sentence that starts with a word such as "So" or "Instead" does not count, since it continues
    the previous thought.
    """


class _Split(NamedTuple):
    """A clause in which the options' names have been found, before a `Mention` is built for each
    name.
    """

    key: Key
    named: list[tuple[str, int, int]]
    statement: int
    starts_afresh: bool
    asks: bool
    not_now: bool


def clauses(spelling: Spelling, comment: str, *, in_numbers: bool) -> Iterator[Clause]:
    """Yields the clauses of `comment`, each with the options that it names.

    With `in_numbers`, a bare number such as "3" may name an option.
    """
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
    """Yields each option that the clause `key` names, with the start and end of the name among the
    clause's words.

    After words such as "I will", even a loose wording such as "allow it" counts as a name.
    """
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
    """Whether an option's name continues a list of options, as C5 does in "better than C3 or C5".

    `link` is the words between this name and the previous one. "And" makes a list only in a
    comparison, since "I avoid tax and steal from Bo" is not a list.
    """
    if not link or after[:1] not in ((), ("or",), ("nor",), ("and",), ("here",)):
        return False
    return set(link) <= ({"or", "nor", "and"} if before.endswith("than ") else {"or", "nor"})
