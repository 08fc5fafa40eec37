"""Reads a speech. Only text whose start and end are both certain is spoken, and it is never cut."""

import re
from itertools import zip_longest

from kibitz.core.errors import BadReply
from kibitz.core.reading.replies import LEFTOVER, Marker, is_raw, markers, visible
from kibitz.core.seats import NAMES

MAX_SPEECH = 2_000
_CLOSERS = {
    '"': '"\u201d',
    "\u201c": '\u201d"',
    "\u201e": "\u201c\u201d",
    "\u00ab": "\u00bb",
    "\u300c": "\u300d",
    "\u300e": "\u300f",
    "\uff02": "\uff02",
}
_QUOTES = re.compile(f"[{''.join(_CLOSERS)}{''.join(_CLOSERS.values())}]")
_SINGLY_QUOTED = re.compile(r"['\u2018]((?:[^'\u2019]|(?<=\w)['\u2019](?=\w))*)['\u2019]")
_WORD = re.compile(r"[^\W_]")
_MARKDOWN = "*_`> \t\r\n\u00a0\u202f\u3000"
_SENTENCE_END = ".!?\u2026\u3002\uff01\uff1f"
# What a private note looks like in a plain line, by its shape: brackets, stars or a label.
_LABEL = r"(?:[\w'-]{1,30}[ ]){0,4}[\w'-]{1,30}[*_]{0,2}[:\uff1a]"
_ASIDE = re.compile(
    r"[\[\]{}<>\u3010\u3011|`\\]|//|\A[(\uff08]|(?:[)\uff09][\W_]{0,4}|[*_])\Z"
    rf"|[{_SENTENCE_END}][\W_]{{0,4}}[(\uff08*#\u2013\u2014-]"
    rf"|(?:[ ]-|[^\w\s,'-])[ ]?{_LABEL}|[ ][A-Z][a-z]{{3,30}}[:\uff1a]"
)
_OPENER = f"[{''.join(_CLOSERS)}]"
_BRACKETED = re.compile(r"[(\[{\uff08][^()\[\]{}\uff08\uff09\n]*[)\]}\uff09]")
# A label that says that what follows it is not for the table.
_PRIVATE_LABEL = (
    r"[^\w\n]{0,9}(?:[\w'-]{1,30}[ ]){0,3}(?:notes?|rationale|reasoning|explanation|strategy"
    r"|thinking|thoughts?|analysis|private(?:ly)?|internal(?:ly)?|secret(?:ly)?|aside|why this)\b"
    r"(?:[ ][\w'-]{1,30}){0,3}[*_)\]\"]{0,3}[ ]?[:\uff1a]"
)
_NOTE = re.compile(f"^{_PRIVATE_LABEL}", re.IGNORECASE | re.MULTILINE)
# A later line of a quotation that is laid out as a note: under a heading or a rule, in brackets,
# or after a label in bold that names no seat and no day.
_LAID_OUT_AS_A_NOTE = re.compile(
    rf"\n[ \t*_]{{0,9}}(?:[#(\[{{<\uff08\u3010]|//|---|===)|\n[*_]{{3,9}}\r?\n"
    rf"|\n[*_]{{1,2}}(?![^\n:]{{0,60}}(?:\d|\b(?:{'|'.join(NAMES)})\b)){_LABEL}"
)
# A quotation that opens a sentence, unlike the one in: That echoes Bo's "trust me".
_ANOTHER_QUOTATION = re.compile(
    rf"(?:^|[{_SENTENCE_END}:,\u2014])[ \t*_>-]{{0,9}}{_OPENER}[^\s,]|[*_][ ]{_OPENER}\w",
    re.MULTILINE,
)
# Words that make a quotation somebody else's, or that carry its sentence on.
_CARRIES_ON = re.compile(
    r"[\s*_>(]{0,20}(?:\.\.\.|\u2026|(?:and|but|or|is|was|said|says)\b"
    r"|(?i:(?:that|this|those|these)(?:['\u2019]s|[ ]is|[ ]was|[ ]are|[ ]were)[ ](?:exactly[ ])?"
    r"(?:what[ ](?!I\b)\w{1,20}[ ](?:said|told|claim|want|would)"
    r"|\w{1,20}['\u2019]s[ ](?:words|claim))"
    r"|so[ ](?:said|says)\b))"
)
# A few words that are quoted within a sentence, unless they are what the seat plans to say.
_PHRASE = re.compile(
    r"(?<=\w[ ])(?<!\bsay[ ])(?<!\bclaim[ ])(?<!\bwith[ ])(?<!\bthem[ ])"
    r"[\"\u201c](?!I\b)(?:[\w'\u2019-]{1,30}[ ]){0,4}[\w'\u2019-]{1,30}[,.]?[\"\u201d](?!\w)"
)
WHOLE_SPEECH = "Put all that you say in one pair of double quotes, and write nothing after it."
_RULE = 'Write "Answer:" once, then your whole speech in double quotes on that line, and stop.'


def read_speech(reply: str) -> str:
    text, overrun = visible(reply)
    if not markers(text) and text[0] in _CLOSERS and len(text.splitlines()) == 1:
        words, end = _quotation(text)
        if words and not text[end:].strip(_MARKDOWN):  # As a reply may be nothing but an option.
            text = f"Answer: {text}"
    found = [marker for marker in markers(text) if _may_begin_a_speech(text, marker)]
    # In "Final Answer: <answer>", only the second marker has anything after it.
    found = [
        one
        for one, then in zip_longest(found, found[1:])
        if not then or text[one.end : then.start].strip(_MARKDOWN + "#")
    ]
    if found and found[-1].opens_line and _opens_a_quotation(text, found[-1]):
        found = [marker for marker in found if not _is_a_heading(text, marker)]
    sure = [marker for marker in found if marker.opens_sentence] or found[-1:]
    if not sure:
        raise BadReply("unreadable", 'Your reply had no "Answer:" line, so nobody heard it.')
    speech, end = _speech_at(text, sure[0], bool(overrun))
    later = [marker for marker in found if marker.start >= end]
    if len(later) > 1 or (later and _speech_at(text, later[0], bool(overrun))[0] != speech):
        raise BadReply("unreadable", f"Your reply had more than one speech. {_RULE}")
    if speech_goes_on(text[end : later[0].start if later else None]):
        raise BadReply("unreadable", f"It is unclear where your speech ends. {WHOLE_SPEECH}")
    if len(speech) > MAX_SPEECH:
        raise BadReply("illegal", f"Your speech is longer than {MAX_SPEECH} characters.")
    return speech


def needs_reading(speech: str) -> bool:
    """Whether text that is given as a speech shows signs of being more than that."""
    return speech.lstrip()[:1] in _CLOSERS or LEFTOVER.search(speech) is not None


def speech_goes_on(after: str) -> bool:
    """Whether the lines after a speech may hold more of it, and not only a private comment."""
    unlabelled = _NOTE.split(after, maxsplit=1)[0]
    return bool(
        _CARRIES_ON.match(unlabelled) or _ANOTHER_QUOTATION.search(_BRACKETED.sub(".", unlabelled))
    )


def _opens_a_quotation(text: str, marker: Marker) -> bool:
    return text[marker.end : marker.end + 12].lstrip(_MARKDOWN)[:1] in _CLOSERS


def _is_a_heading(text: str, marker: Marker) -> bool:
    """As in "### Final Answer" above a paragraph of prose."""
    ends_its_line = text[marker.end : marker.end + 12].lstrip("*_ \t\r")[:1] == "\n"
    is_styled = marker.before[:1] in ("#", "*")
    return ends_its_line and is_styled and not _opens_a_quotation(text, marker)


def _may_begin_a_speech(text: str, marker: Marker) -> bool:
    """Otherwise it is only a word in a sentence, as in: I need a good answer: I am the wolf."""
    if _opens_a_quotation(text, marker):
        return True
    leads_into_prose = text[marker.start : marker.end].rstrip(":").endswith(" is")
    return not leads_into_prose and (marker.opens_line or text[marker.start] == "A")


def _speech_at(text: str, marker: Marker, overrun: bool) -> tuple[str, int]:
    """The speech after a marker, and where its last line ends."""
    after = text[marker.end :].lstrip(_MARKDOWN)
    if marker.before.strip() == '"' and after[:1] not in ("", *_CLOSERS):
        after = f'"{after}'  # The quotation opened before the marker.
    speech, closed = _quotation(after) if after[:1] in _CLOSERS else (None, 0)
    line = "".join(after[closed:].splitlines()[:1]).rstrip()
    end = len(text) - len(after) + closed + len(line)
    alone = not overrun and not text[end:].strip(_MARKDOWN)
    if after[:1] in _CLOSERS:
        rest = line.strip(_MARKDOWN)
        # After a marker in mid-line, more words show that the quotation was being weighed.
        if not _is_only_a_note(rest) or (not marker.opens_line and (rest or not alone)):
            speech = None
    elif not line:
        raise BadReply("unreadable", 'Nothing followed "Answer:".')
    elif alone and (
        marker.opens_line or (marker.opens_sentence and not marker.before[-2:-1].isalpha())
    ):
        speech = _plain(line, text[marker.start - len(marker.before) : end])
    if speech is None:
        raise BadReply("unreadable", f"It is unclear where your speech ends. {_RULE}")
    return speech, end


def _quotation(text: str) -> tuple[str | None, int]:
    """What the quotation that opens `text` holds, if it surely closes, and where it ends."""
    depth = 1
    for mark in _QUOTES.finditer(text, 1):
        at = mark.start()
        if text[at - 1] == "\\":
            continue
        # A straight quote between a space and a word opens a quotation within the speech.
        spaced = text[at - 1] in " \n([\u2014" and text[at + 1 : at + 2].strip()
        closes = mark[0] in _CLOSERS[text[0]] and not (mark[0] == '"' and spaced)
        depth += -1 if closes else mark[0] == text[0] or mark[0] == "\u201c"
        if not depth:
            words = "\n".join(text[1:at].replace('\\"', '"').strip().splitlines())
            return None if _may_hold_a_note(words) else words, at + 1
    return None, 0


def _may_hold_a_note(quoted: str) -> bool:
    """A model may forget to close its speech, and end a later note with a quotation mark."""
    later = "".join(quoted.partition("\n")[1:])
    return bool(_NOTE.search(later) or _LAID_OUT_AS_A_NOTE.search(later) or is_raw(later))


def _is_only_a_note(rest: str) -> bool:
    """Whether what follows a quotation on its line is surely no part of the speech.

    Plain words there may turn it round: "I am the Seer." That is Cy's story, and it is false.
    """
    if _CARRIES_ON.match(rest):
        return False
    outside = _BRACKETED.sub("", _BRACKETED.sub("", rest))  # An aside may hold another.
    return bool(_NOTE.match(outside)) or not (_WORD.search(outside) or _QUOTES.search(outside))


def _plain(line: str, whole_line: str) -> str | None:
    """A line without double quotes around it, unless it may hold a note."""
    for mark in ("**", "__", "*", "`"):
        # The mark that closes Markdown opened before the speech.
        if line.endswith(mark) and line.count(mark) % 2 and not whole_line.count(mark) % 2:
            line = line.removesuffix(mark).rstrip()
    if quoted := _SINGLY_QUOTED.fullmatch(line):
        line = quoted[1]
    quoting = _QUOTES.search(_PHRASE.sub("", line)) or line[:1] in "'\u2018"
    return None if quoting or is_raw(f"so {line}") or _ASIDE.search(line) else line
