"""Decides whether the text after a quoted speech is a private note, or may be more of the speech.

Prose that directly follows the quotation may be more of the speech. Text that is set apart by a
label, brackets or a blank line is a note, unless it refers to the quotation or addresses the other
players. The text after the quotation is never spoken in either case. If it may be more of the
speech, the model is asked for the speech again.
"""

import re

from kibitz.core.reading.comments import CORRECTS
from kibitz.core.seats import NAMES

CLOSERS = {
    '"': '"\u201d',
    "\u201c": '\u201d"',
    "\u201e": "\u201c\u201d",
    "\u00ab": "\u00bb",
    "\u300c": "\u300d",
    "\u300e": "\u300f",
    "\uff02": "\uff02",
}
"""For each mark that opens a quotation, the marks that may close it."""
QUOTES = re.compile(f"[{''.join(CLOSERS)}{''.join(CLOSERS.values())}]")
SENTENCE_END = ".!?\u2026\u3002\uff01\uff1f"
LABEL = r"(?:[\w'-]{1,30}[ ]){0,4}[\w'-]{1,30}[*_]{0,2}[:\uff1a]"
# Matches a label such as "Note to self:", which shows that the text after it is not meant for the
# other players.
PRIVATE_LABEL = re.compile(
    r"^[^\w\n]{0,9}(?:[\w'-]{1,30}[ ]){0,3}(?:notes?|rationale|reasoning|explanation|strategy"
    r"|thinking|thoughts?|analysis|private(?:ly)?|internal(?:ly)?|secret(?:ly)?|aside|why this)\b"
    r"(?:[ ][\w'-]{1,30}){0,3}[*_)\]\"]{0,3}[ ]?[:\uff1a]",
    re.IGNORECASE | re.MULTILINE,
)
_SEAT = f"(?:{'|'.join(NAMES)})"
# A label that names a seat or a day, such as "To Bo:" or "Night 2:", is part of a speech. This
# pattern keeps such a label from being taken for the start of a private note.
_NO_SEAT_OR_DAY = rf"(?![^\n:]{{0,60}}(?:\d|\b{_SEAT}\b))"
NOTE_LABEL = _NO_SEAT_OR_DAY + LABEL

_OPENING = 400
"""How many characters at the start of an apparent private note are searched for signs that it is
really more of the speech.
"""
_WORD = re.compile(r"[^\W_]")
_BRACKETED = re.compile(r"[(\[{\uff08][^()\[\]{}\uff08\uff09\n]*[)\]}\uff09]")
_IN_ITALICS = re.compile(r"^[ ]{0,9}([*_])[^*_\n]+\1[ \r]{0,9}$", re.MULTILINE)
# Matches a line that separates a speech from a private note: a blank line, a horizontal rule, a
# heading, a code comment, or a line with a label. A label that is not in bold or italics must have
# one or two words, since a longer one may be a clause, as in "The truth is this:".
_SETS_APART = re.compile(
    r"\n[ \t>]{0,20}(?:\r?\n|[-=*_]{3,80}[ \r]{0,9}\n|#|//|<!--"
    rf"|[*_]{{1,2}}{NOTE_LABEL}|{_NO_SEAT_OR_DAY}"
    r"(?:\w{1,30}(?:[ ]\w{1,30})?[:\uff1a]|\*\*[\w ]{1,30}\*\*[ \r]{0,9}\n))"
)
_FIRST_SENTENCE = re.compile(rf"[\W_]*[^\n{SENTENCE_END}]*.?")
_OPENER = f"[{''.join(CLOSERS)}]"
# Matches a quotation that opens a sentence. It does not match a quotation within a sentence, as in:
# That echoes Bo's "trust me".
_ANOTHER_QUOTATION = re.compile(
    rf"(?:^|[{SENTENCE_END}:,\u2014])[ \t*_>-]{{0,9}}{_OPENER}[^\s,]|[*_][ ]{_OPENER}\w",
    re.MULTILINE,
)
# Matches words that cannot start a sentence, and so must continue the quotation before them, as in
# "...is what a wolf would say".
_CARRIES_ON = re.compile(
    r"[\s*_>(]{0,20}(?:\.\.\.|\u2026|(?:and|but|or|is|was|said|says)\b"
    rf"|(?:Or|Said|Says|(?:Is|Was)[ ]what)\b|(?:[\u2013\u2014]|--)[ ]?{_SEAT}\b)"
)
_SOMEBODY = rf"(?:{_SEAT}|he|she|they|you|some(?:one|body))"
_SAID = r"(?:sa(?:id|ys?)|t(?:old|ells?)|(?:claim|promis|insist|want)(?:ed|e?s|e)?|swore|wrote)"
_THEIR_WORDS = r"(?:\w+['\u2019]s|his|her|their)[ ](?:\w+[ ])?(?:words|claim|line|story|promise)\b"
# Matches words which show that the quotation before them was said by somebody else. Each
# alternative has an example above it.
_GIVES_TO_ANOTHER = re.compile(
    # "Cy said that yesterday", but not "Cy said that she is the Seer".
    rf"\b{_SOMEBODY}[ ](?:\w+[ ])?{_SAID}[ ](?:(?:us|me)[ ])?(?:(?:exactly|just)[ ])?"
    r"(?:(?:that|this|it|so)[ ]?(?:[^\w\s']|(?:yesterday|earlier|today|last|before|to|and|but|on"
    r"|in|at|too)\b)|th[eo]se[ ](?:\w+[ ])?words)"
    # "So claimed Cy."
    rf"|\A[\W_]*(?:(?:or[ ])?so|thus)[ ](?:{_SAID}\b|{_SOMEBODY}[ ](?:{_SAID}|would)\b)"
    # "That is what Cy promised."
    r"|\b(?:that|this|it|which)(?:['\u2019]s|[ ]is|[ ]was)[ ](?:\w+[ ])?what[ ](?!I\b)"
    rf"(?:(?:{_SOMEBODY}|the[ ]\w+)[ ](?:\w+[ ])?(?:said|told|claimed|promised)"
    rf"|{_SOMEBODY}[ ](?:{_SAID}|would[ ](?:say|have|like)))\b"
    # "Those were Cy's words."
    rf"|\b(?:that|this|it|those|these)(?:['\u2019]s|[ ](?:is|was|are|were))[ ]{_THEIR_WORDS}"
    # "Cy's words, not mine."
    rf"|\A[\W_]*{_THEIR_WORDS}[,.!]"
    # "According to Cy, anyway" and "That came from Cy."
    r"|\A[\W_]*(?:according[ ]to|(?:I[ ]am[ ])?quoting|to[ ]quote|(?:that|this)[ ]came[ ]from)"
    rf"[ ]{_SOMEBODY}\b",
    re.IGNORECASE,
)
# Matches a remark that rejects the quotation before it, such as "Yeah, right" or "That was a lie".
_RETORT = re.compile(
    r"\A[\W_]*(?:(?:yeah|really|no|not|nope|sure|ha|nonsense|false|lies?)[,.!?]|but\b|as[ ]if\b)"
    r"|\b(?:that|it)(?:['\u2019]s|[ ]is|[ ]was)[ ](?:false|a[ ]lie|not[ ]true)\b",
    re.IGNORECASE,
)
# Matches words that are addressed to the other players: "you", a seat that is called by name, a
# call to act, or a report such as "Night 2: clear" or "My vote: Ivy".
_TO_THE_TABLE = re.compile(
    rf"\b[Yy]our?\b|,[ ](?:{_SEAT}|everyone|everybody|all|friends|folks)[.!?]"
    rf"|^[*_]{{0,2}}(?:Night|Day)[ ]\d+[*_]{{0,2}}:|\A{LABEL}[*_ ]{{0,4}}{_SEAT}\b(?!['\u2019])"
    rf"|(?:^|[{SENTENCE_END}][ ])[*_]{{0,2}}"
    rf"(?:(?:To[ ])?(?:{_SEAT}|Everyone|Everybody)[,:]|(?:Vote|Please|Let['\u2019]s|Let[ ]us)\b)",
    re.MULTILINE,
)
# Matches an assistant's closing offer, such as "Would you like another version?". Its "you" means
# the user, and not the other players.
_OFFER_OF_HELP = re.compile(r"(?:Let me know|Would you like|Do you want me)\b.*")


def is_only_a_note(rest_of_line: str) -> bool:
    """Whether the text that follows a speech on the same line can safely be dropped.

    It can if it has no words outside brackets, or if it starts with a label such as "Note to
    self:".
    """
    outside = _without_asides(rest_of_line, "")
    has_words = _WORD.search(outside) or QUOTES.search(outside)
    return not has_words or bool(PRIVATE_LABEL.match(outside))


def speech_goes_on(after: str) -> bool:
    """Whether `after`, which starts at the closing quotation mark, may be more of the speech."""
    if not _WORD.search(after):
        return bool(_ANOTHER_QUOTATION.search(after))
    unlabelled, *labelled = PRIVATE_LABEL.split(after, maxsplit=1)
    if _CARRIES_ON.match(unlabelled) or any(map(_is_given_to_another, (unlabelled, *labelled))):
        return True
    prose = _without_asides(unlabelled, ".")
    if _ANOTHER_QUOTATION.search(prose):
        return True
    prose = _IN_ITALICS.sub(".", prose)
    if not (first_word := _WORD.search(prose)):
        return False
    apart = _SETS_APART.search(prose)
    if not apart or apart.start() > first_word.start():
        return True
    note = prose[first_word.start() :][:_OPENING].partition("\n\n")[0]
    opening = _first_sentence(note)
    return bool(
        _is_given_to_another(prose[apart.end() :])
        or _CARRIES_ON.match(prose[apart.end() :])
        or CORRECTS.search(opening)
        or _RETORT.search(opening)
        or _TO_THE_TABLE.search(_OFFER_OF_HELP.sub("", note))
    )


def _without_asides(text: str, filler: str) -> str:
    """Replaces each bracketed remark in `text` with `filler`.

    Two passes are made, since one pair of brackets may hold another.
    """
    return _BRACKETED.sub(filler, _BRACKETED.sub(filler, text))


def _first_sentence(text: str) -> str:
    sentence = _FIRST_SENTENCE.match(text.lstrip()[:_OPENING])
    return sentence[0] if sentence else ""


def _is_given_to_another(text: str) -> bool:
    return bool(_GIVES_TO_ANOTHER.search(f"{_first_sentence(text)}."))
