"""Reads a speech. Only text whose start and end are both certain is spoken, and it is never cut."""

import re
from itertools import zip_longest

from kibitz.core.errors import BadReply
from kibitz.core.reading.replies import LEFTOVER, Marker, is_raw, markers, visible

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
_RULE = 'Write "Answer:" once, then your whole speech in double quotes on that line, and stop.'


def read_speech(reply: str) -> str:
    text, overrun = visible(reply)
    if not markers(text) and text[0] in _CLOSERS and len(text.splitlines()) == 1:
        words, rest = _quotation(text)
        if words and not rest:  # As a reply may be nothing but an option.
            text = f"Answer: {text}"
    found = [marker for marker in markers(text) if _may_begin_a_speech(text, marker)]
    # In "Final Answer: <answer>", only the second marker has anything after it.
    found = [
        one
        for one, then in zip_longest(found, found[1:])
        if not then or text[one.end : then.start].strip(_MARKDOWN + "#")
    ]
    sure = [marker for marker in found if marker.opens_sentence] or found[-1:]
    if not sure:
        raise BadReply("unreadable", 'Your reply had no "Answer:" line, so nobody heard it.')
    speech, end = _speech_at(text, sure[0], bool(overrun))
    later = [marker for marker in found if marker.start >= end]
    if len(later) > 1 or (later and _speech_at(text, later[0], bool(overrun))[0] != speech):
        raise BadReply("unreadable", f"Your reply had more than one speech. {_RULE}")
    if len(speech) > MAX_SPEECH:
        raise BadReply("illegal", f"Your speech is longer than {MAX_SPEECH} characters.")
    return speech


def needs_reading(speech: str) -> bool:
    """Whether text that is given as a speech shows signs of being more than that."""
    return speech.lstrip()[:1] in _CLOSERS or LEFTOVER.search(speech) is not None


def _may_begin_a_speech(text: str, marker: Marker) -> bool:
    """Otherwise it is only a word in a sentence, as in: I need a good answer: I am the wolf."""
    if text[marker.end : marker.end + 12].lstrip(_MARKDOWN)[:1] in _CLOSERS:
        return True
    leads_into_prose = text[marker.start : marker.end].rstrip(":").endswith(" is")
    return not leads_into_prose and (marker.opens_line or text[marker.start] == "A")


def _speech_at(text: str, marker: Marker, overrun: bool) -> tuple[str, int]:
    """The speech after a marker, and where its line ends."""
    after = text[marker.end :].lstrip(_MARKDOWN)
    line = after.splitlines()[0].rstrip() if after else ""
    end = len(text) - len(after) + len(line)
    alone = not overrun and not text[end:].strip(_MARKDOWN)
    speech = None
    if marker.before.strip() == '"' and line[:1] not in ("", *_CLOSERS):
        line = f'"{line}'  # The quotation opened before the marker.
    if line[:1] in _CLOSERS:
        speech, rest = _quotation(line)
        # After a marker in mid-line, more words show that the quotation was being weighed.
        if not marker.opens_line and (rest or not alone):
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


def _quotation(line: str) -> tuple[str | None, str]:
    """What the opening quotation holds, if it surely closes, and the rest of the line."""
    depth = 1
    for mark in _QUOTES.finditer(line, 1):
        at = mark.start()
        if line[at - 1] == "\\":
            continue
        # A straight quote between a space and a word opens a quotation within the speech.
        spaced = line[at - 1] in " ([\u2014" and line[at + 1 : at + 2].strip()
        closes = mark[0] in _CLOSERS[line[0]] and not (mark[0] == '"' and spaced)
        depth += -1 if closes else mark[0] == line[0] or mark[0] == "\u201c"
        if not depth:
            words, rest = line[1:at].replace('\\"', '"').strip(), line[at + 1 :].strip(_MARKDOWN)
            aside = rest.lstrip(".,; ")[:1] in "([{\uff08"
            # The quotation may be only the start of a sentence: "Seer"? Bo is lying.
            goes_on = rest[:1].islower() or (words[-1:] not in _SENTENCE_END and _WORD.search(rest))
            return None if not aside and (goes_on or _QUOTES.search(rest)) else words, rest
    return None, ""


def _plain(line: str, whole_line: str) -> str | None:
    """A line without double quotes around it, unless it may hold a note."""
    for mark in ("**", "__", "*", "`"):
        # The mark that closes Markdown opened before the speech.
        if line.endswith(mark) and line.count(mark) % 2 and not whole_line.count(mark) % 2:
            line = line.removesuffix(mark).rstrip()
    if quoted := _SINGLY_QUOTED.fullmatch(line):
        line = quoted[1]
    quoting = _QUOTES.search(line) or line[:1] in "'\u2018"
    return None if quoting or is_raw(f"so {line}") or _ASIDE.search(line) else line
