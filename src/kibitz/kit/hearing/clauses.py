"""Splits a speech into clauses, and marks which of the clauses state something as a fact."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kibitz.core.seats import NAMES

_SEATS = {name.lower(): seat for seat, name in enumerate(NAMES)}
NAME = rf"\b(?:{'|'.join(_SEATS)})\b"
"""A regular expression for any player's name, in text that `plain` has put in lower case."""
GROUP = rf"{NAME}(?: & {NAME})*"
"""A regular expression for one name, or for several joined by ampersands, as in "bo & cy"."""

_QUOTATION = re.compile(r'["\u201c]([^"\u201c\u201d]*)["\u201d]')
_LIST = re.compile(
    rf"{NAME}(?:(?:, {NAME}){{1,15}},?)? (?:and|&) {NAME}(?!'s (?!card)| (?:is|was|has)\b)"
    rf"|{NAME} nor {NAME}|(?<=\bof ){NAME}(?:, {NAME}){{0,15}},? and {NAME}"
    rf"|{NAME}(?:, {NAME}){{1,15}}(?= ?(?:[.!;\n]|$|are\b))"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\bi'?m\b", "i am"),
        (r"\bain'?t(?: no\b)?", "is not"),
        (r"\b(?:can't|cannot|won't)", "will not"),
        (r"n't\b|(?<=\bis)nt\b|(?<=\bdo)nt\b", " not"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"\b(he|she|it|that|who|one)'?s\b", r"\1 is"),
        (r", (?:however|though|in fact|of course|sadly|for one|on the other hand),", ""),
        (r" ?\((?:n|night |d|day )\w+\)", ""),
        (r" ?(?:=+>?|->|\u2192|\|) ?", ": "),
        (r"\bcenter\b", "centre"),
        (r"\bon the (?:side of (?:the )?(\w+)|(\w+)(?:'s?)? (?:side|team)\b)", r"\1\2"),
        (rf"\b(?:so|as) (?:is|was) ({NAME})", r"\1 is"),
        (r"\bso am i\b", "i am"),
        (r"\b(?:happen to be|am nothing (?:but|more than))\b", "am"),
        (r"\bthat would be me\b", "i am"),
        (r"\bbelieve (?:it or not|me)\b|\beven if [^,.]{0,60},|\bif you must know\b", ""),
    )
]
_SENTENCE = re.compile(r"([^.!?;\n]+)([.!?;\n]*)")
_CLAUSE_START = re.compile(
    r"[,:()\u2014\u2013\u2026/]| -+ "
    r"|(?=\b(?:but|yet|so|because|since|then|while|whereas|although|which|who|when|and(?! (?:an?"
    r"|the|\d)\b)|if (?:you|anyone|that))\b)"
)
_QUESTION = re.compile(
    r"\W*(?:(?:so|and|but) )?(?:who|what|why|how|is|are|am|was|do|does|did|can|could|would|will)\b"
)
_SUPPOSING = re.compile(
    r"\b(?:if|unless|whether|suppos\w+|assum\w+|imagine|pretend\w*|hypothetically|let'?s say"
    r"|according to|in case|were i|apparently|allegedly|oh sure)\b"
)
_REPORTING = re.compile(
    rf"(?:{NAME}|\b(?:he|she|they|you|who|people|(?:any|every|some|no)(?:one|body)|has))"
    r"(?: (?!i\b)\w+){0,3} (?:say|said|claim|think|thought|call|accus|announc|insist|believ"
    r"|told|tells|report|wants)"
    r"|\bi (?:\w+ )?(?:said|claimed|thought|hoped)\b"
    rf"|{NAME}'s (?:\w+ )?(?:claim|story|check|result)"
)
_GUESSING = re.compile(
    r"\b(?:maybe|perhaps|might|may|could|would|probably|possibly|likely|think|believe|suspect|bet"
    r"|guess|reckon|hope|doubt|feel|seems?|wonder|wish|either|or|whoever|whatever|gut|hunch)\b"
)
_CONTRAST = re.compile(r"(?:but|yet)\b")
_OWN = re.compile(r"(?:\w+ )?i\b")


class Clause(NamedTuple):
    text: str
    asserted: bool
    """Whether the clause is stated as a fact. It is False for a question, a guess, a supposition,
    or a report of what somebody said.
    """


def plain(words: str) -> str:
    """Returns `words` in lower case, without Markdown, double quotes or curly apostrophes."""
    text = words.lower().replace("\u2019", "'").replace("\u00e4", "a")
    return re.sub(r"[^\S\n]+", " ", re.sub(r"[*_`\"@\u201c\u201d]", "", text))


def seats_in(text: str) -> list[int]:
    """Returns the seats whose names appear in the lower-case `text`, in order of appearance."""
    return [_SEATS[name] for name in re.findall(NAME, text)]


# The result is cached because every bot reads every speech again at each of its decisions.
@lru_cache(maxsize=4096)
def sentences(words: str) -> tuple[tuple[Clause, ...], ...]:
    """Splits a speech into sentences, and each sentence into lower-case clauses.

    Contractions are spelled out, and a list of names such as "Bo and Cy" becomes "bo & cy".
    """
    text = plain(_QUOTATION.sub(_unless_a_statement, words))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _LIST.sub(lambda names: " & ".join(re.findall(NAME, names[0])), text)
    found, supposing = [], False
    for sentence, end in _SENTENCE.findall(text):
        follows = supposing and re.match(r"\W*(?:then|that would|in that case)\b", sentence)
        found.append(tuple(_clauses(sentence, asks="?" in end, doubted=bool(follows))))
        supposing = bool(follows or _SUPPOSING.search(sentence))
    return tuple(filter(None, found))


def statements(words: str) -> list[str]:
    """Returns the sentences of a speech, keeping only the clauses that state a positive fact.

    Questions, guesses and clauses with "not" or "never" are removed.
    """
    kept = (
        [text for text, asserted in sentence if asserted and not re.search(r"\bn(ot|ever)\b", text)]
        for sentence in sentences(words)
    )
    return [", ".join(clauses).replace(" & ", " and ") for clauses in kept if clauses]


def _unless_a_statement(quotation: re.Match[str]) -> str:
    """Returns the text to put in place of a quotation in a speech.

    A quotation of up to three words, without a name or "I", is kept: it is probably a term, as in
    'my check said "wolf"'. Any other quotation is taken as somebody else's words, and is replaced
    by a placeholder.
    """
    words = plain(quotation[1])
    is_term = len(words.split()) <= 3 and not re.search(rf"{NAME}|\bi\b", words)
    return quotation[1] if is_term else "(quotation)"


def _clauses(sentence: str, *, asks: bool, doubted: bool) -> Iterator[Clause]:
    """Splits a sentence into clauses, and marks whether each clause is stated as a fact.

    A supposition or a report also covers the clauses after it, up to a "but" or "yet". So in "If Bo
    lies, Cy is a Wolf", neither clause is stated as a fact.
    """
    texts = [text for part in _CLAUSE_START.split(sentence) if (text := part.strip(" -#>\u2022'"))]
    guessing = False
    for text in texts:
        if _CONTRAST.match(text):
            doubted = guessing = False
        doubted = doubted or bool(_SUPPOSING.search(text) or _REPORTING.search(text))
        guessing = (guessing and not _OWN.match(text)) or bool(_GUESSING.search(text))
        # A question mark applies only to the last clause, unless the sentence starts as a question.
        # "I am the Seer, any questions?" therefore still claims the Seer.
        asked = asks and (text is texts[-1] or bool(_QUESTION.match(sentence)))
        yield Clause(text, not (doubted or guessing or asked))
