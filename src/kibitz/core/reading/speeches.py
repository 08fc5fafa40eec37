"""Reads a speech from a model's reply.

A speech is accepted only if it is certain where it starts and ends. A speech is never shortened.
"""

import re
from itertools import zip_longest

from kibitz.core.errors import BadReply
from kibitz.core.reading.after_speech import (
    CLOSERS,
    LABEL,
    NOTE_LABEL,
    PRIVATE_LABEL,
    QUOTES,
    SENTENCE_END,
    is_only_a_note,
    speech_goes_on,
)
from kibitz.core.reading.replies import (
    LEFTOVER,
    Marker,
    is_raw,
    is_styled_as_a_heading,
    markers,
    visible,
)

MAX_SPEECH = 2_000
_SINGLY_QUOTED = re.compile(r"['\u2018]((?:[^'\u2019]|(?<=\w)['\u2019](?=\w))*)['\u2019]")
_MARKDOWN = "*_`> \t\r\n\u00a0\u202f\u3000"
# Matches signs that a line without quotation marks may hold a private note: brackets, stars or a
# label.
_ASIDE = re.compile(
    r"[\[\]{}<>\u3010\u3011|`\\]|//|\A[(\uff08]|(?:[)\uff09][\W_]{0,4}|[*_])\Z"
    rf"|[{SENTENCE_END}][\W_]{{0,4}}[(\uff08*#\u2013\u2014-]"
    rf"|(?:[ ]-|[^\w\s,'-])[ ]?{LABEL}|[ ][A-Z][a-z]{{3,30}}[:\uff1a]"
)
# Matches a line within a quotation that looks like a private note. Such a line is a heading or a
# horizontal rule, starts with a bracket, or starts with a bold label that names no seat and no day.
_LAID_OUT_AS_A_NOTE = re.compile(
    rf"\n[ \t*_]{{0,9}}(?:[#(\[{{<\uff08\u3010]|//|---|===)|\n[*_]{{3,9}}\r?\n"
    rf"|\n[*_]{{1,2}}{NOTE_LABEL}"
)
# Matches a short phrase that is quoted within a sentence. A phrase after a word such as "say" is
# not matched, because there the quotation may be the real speech, and the sentence around it a
# private plan.
_PHRASE = re.compile(
    r"(?<=\w[ ])(?<!\bsay[ ])(?<!\bclaim[ ])(?<!\bwith[ ])(?<!\bthem[ ])"
    r"[\"\u201c](?!I\b)(?:[\w'\u2019-]{1,30}[ ]){0,4}[\w'\u2019-]{1,30}[,.]?[\"\u201d](?!\w)"
)
WHOLE_SPEECH = "Put all that you say in one pair of double quotes, and write nothing after it."
_CLEAN = re.compile(r'Answer: "([A-Za-z][A-Za-z0-9 ,.!?\';-]{0,1000}[.!?])"')
"""Matches a reply in exactly the form that we ask for, with only plain words in the speech.

Such a reply can be accepted without the slower checks.
"""
_MARKS_A_PART = re.compile("answer|assistant", re.IGNORECASE)
_RULE = 'Write "Answer:" once, then your whole speech in double quotes on that line, and stop.'


def read_speech(reply: str) -> str:
    if (clean := _CLEAN.fullmatch(reply)) and not _MARKS_A_PART.search(clean[1]):
        return clean[1]
    return _read_in_full(reply)


def _read_in_full(reply: str) -> str:
    text, overrun = visible(reply)
    if not markers(text) and text[0] in CLOSERS and len(text.splitlines()) == 1:
        words, end = _quotation(text)
        # A reply that is nothing but one quotation is accepted without "Answer:".
        if words and not text[end:].strip(_MARKDOWN):
            text = f"Answer: {text}"
    found = [marker for marker in markers(text) if _may_begin_a_speech(text, marker)]
    # Drop a marker that is directly followed by another. "Final Answer: <answer>" holds two
    # markers, and the speech follows the second.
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
    repeated, end = _speech_at(text, later[0], bool(overrun)) if len(later) == 1 else (speech, end)
    if len(later) > 1 or repeated != speech:
        raise BadReply("unreadable", f"Your reply had more than one speech. {_RULE}")
    if speech_goes_on(text[end:]):
        raise BadReply("unreadable", f"It is unclear where your speech ends. {WHOLE_SPEECH}")
    if len(speech) > MAX_SPEECH:
        raise BadReply("illegal", f"Your speech is longer than {MAX_SPEECH} characters.")
    return speech


def needs_reading(speech: str) -> bool:
    """Whether text that was given as a bare speech must still be parsed as a reply, because it
    starts with a quotation mark or holds a chat template's special token.
    """
    return speech.lstrip()[:1] in CLOSERS or LEFTOVER.search(speech) is not None


def _opens_a_quotation(text: str, marker: Marker) -> bool:
    return text[marker.end : marker.end + 12].lstrip(_MARKDOWN)[:1] in CLOSERS


def _is_a_heading(text: str, marker: Marker) -> bool:
    """Whether an "Answer:" marker is only a heading above prose, such as "### Final Answer", with
    no quoted speech after it.
    """
    return is_styled_as_a_heading(text, marker) and not _opens_a_quotation(text, marker)


def _may_begin_a_speech(text: str, marker: Marker) -> bool:
    """Whether a speech may follow this "Answer:" marker.

    The word may instead be part of a sentence, as in "I need a good answer: I am the wolf".
    """
    if _opens_a_quotation(text, marker):
        return True
    leads_into_prose = text[marker.start : marker.end].rstrip(":").endswith(" is")
    return not leads_into_prose and (marker.opens_line or text[marker.start] == "A")


def _speech_at(text: str, marker: Marker, overrun: bool) -> tuple[str, int]:
    """Returns the speech after an "Answer:" marker, and the offset in `text` at which the speech
    ends.

    `overrun` says that the model went on to make up further chat turns.
    """
    after = text[marker.end :].lstrip(_MARKDOWN)
    if marker.before.strip() == '"' and after[:1] not in ("", *CLOSERS):
        after = f'"{after}'  # The quotation opened before the marker.
    speech, closed = _quotation(after) if after[:1] in CLOSERS else (None, 0)
    line = "".join(after[closed:].splitlines()[:1]).rstrip()
    end = len(text) - len(after) + closed + len(line)
    alone = not overrun and not text[end:].strip(_MARKDOWN)
    if after[:1] in CLOSERS:
        rest = line.strip(_MARKDOWN)
        # If the marker is in mid-line and more text follows, the quotation may be only a draft.
        if not is_only_a_note(rest) or (not marker.opens_line and (rest or not alone)):
            speech = None
    elif not line:
        raise BadReply("unreadable", 'Nothing followed "Answer:".')
    elif alone and (
        marker.opens_line or (marker.opens_sentence and not marker.before[-2:-1].isalpha())
    ):
        speech = _plain(line, text[marker.start - len(marker.before) : end])
    if speech is None:
        raise BadReply("unreadable", f"It is unclear where your speech ends. {_RULE}")
    return speech, end - len(line) if closed else end


def _quotation(text: str) -> tuple[str | None, int]:
    """Returns the words of the quotation at the start of `text`, and the offset at which it ends.

    The words are None if the quotation never closes, or if it may include a private note.
    """
    depth = 1
    for mark in QUOTES.finditer(text, 1):
        at = mark.start()
        if text[at - 1] == "\\":
            continue
        # A straight quote between a space and a word opens a quotation within the speech.
        spaced = text[at - 1] in " \n([\u2014" and text[at + 1 : at + 2].strip()
        closes = mark[0] in CLOSERS[text[0]] and not (mark[0] == '"' and spaced)
        depth += -1 if closes else mark[0] == text[0] or mark[0] == "\u201c"
        if not depth:
            words = "\n".join(text[1:at].replace('\\"', '"').strip().splitlines())
            return None if _may_hold_a_note(words) else words, at + 1
    return None, 0


def _may_hold_a_note(quoted: str) -> bool:
    """Whether the later lines of a quotation may be a private note.

    A model may forget to close its speech, and then end a later note with a quotation mark, so that
    the note seems to be part of the speech.
    """
    later = "".join(quoted.partition("\n")[1:])
    return bool(PRIVATE_LABEL.search(later) or _LAID_OUT_AS_A_NOTE.search(later) or is_raw(later))


def _plain(line: str, whole_line: str) -> str | None:
    """Returns the speech in a line that has no double quotes around it, or None if the line may
    also hold a private note.
    """
    for mark in ("**", "__", "*", "`"):
        # In "**Answer: Trust me.**", the last stars close those before the marker.
        if line.endswith(mark) and line.count(mark) % 2 and not whole_line.count(mark) % 2:
            line = line.removesuffix(mark).rstrip()
    if quoted := _SINGLY_QUOTED.fullmatch(line):
        line = quoted[1]
    quoting = QUOTES.search(_PHRASE.sub("", line)) or line[:1] in "'\u2018"
    return None if quoting or is_raw(f"so {line}") or _ASIDE.search(line) else line
