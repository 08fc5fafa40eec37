"""Reads a reply: what follows its last `Answer:` marker, and never anything mined from prose."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from kibitz.core.errors import BadReply

MAX_SPEECH = 2_000
_MAX_CHOICE = 200
_MAX_MOVE_WORDS = 6
_MOST_COMPLETIONS = 10

_COLON = r"[*_`\"']{0,3}[ \t]?[:\uff1a]"
_ANY_MARKER = re.compile(rf"(?<![^\W_])answer{_COLON}", re.IGNORECASE)
# In a speech, "give me a straight answer: ..." is talk. Lower case marks only a sentence's start.
_SPEECH_MARKER = re.compile(
    rf"(?:(?<![^\W_])(?:Answer|ANSWER)"
    rf"|(?:^|[.!?][ \t]|(?i:\bfinal[ ]))[ \t*_`#>-]{{0,8}}(?i:(?:my[ ])?answer)){_COLON}"
    # A mention of the marker, as in: I must end with "Answer:" and a speech.
    r"(?![\"'`\u201d\u2019](?:[\s.,;:)]|$))",
    re.MULTILINE,
)
_ASIDE = re.compile(
    r"\n[ \t*_#(\[]{0,6}(?:my )?(?:(?:private|internal|secret|hidden) )?"
    r"(?:reasoning|thoughts?|private|privately|note to self|(?<=te )notes?)[*_]{0,2}:",
    re.IGNORECASE,
)
_THINKING = "(?:think|thinking|thought|reasoning|scratchpad)"
_THINKING_STARTS = re.compile(rf"<{_THINKING}>|\[THINK\]", re.IGNORECASE)
_THINKING_ENDS = re.compile(rf"</{_THINKING}>|\[/THINK\]", re.IGNORECASE)
_LATEX = re.compile(r"\\(?:boxed|text(?:bf|tt)?|mathrm)\b")
# Marks that are left out, such as ~ | / and emoji, may negate or offer two answers.
_DECORATION = (
    r"\s*_`#$\\\"'\u2018\u2019\u201c\u201d\u00ab\u00bb()\[\]{}<>.,;:!?\u3002\-\u2010-\u2015\u2192"
)
# "No, challenge" is not "no challenge".
_NO_THEN_MORE = r"\bno(?:[,.;:!\u2013\u2014]| -)(?=[\W_]{0,8}[^\W_])"
# A sign or a decimal point belongs to its number, unless it only joins two things, as in a2-3.
_NUMBER = r"(?:(?<![\w.)-])-(?=\.?\d))?(?:\d+\.\d+|(?<![\w.])\.\d+|\d+)"
_TOKEN = re.compile(rf"{_NO_THEN_MORE}|[^\W\d_]+|{_NUMBER}|[^{_DECORATION}]")
_FILLERS = frozenset(
    {"i", "ll", "will", "my", "is", "to", "for", "the", "choose", "choice", "pick", "select"}
    | {"play", "move"}
)
_WRAPPERS = (("```", "```"), ("**", "**"), ('"', '"'), ("\u201c", "\u201d"), ("`", "`"))

Key = tuple[str, ...]


def split_thinking(reply: str) -> tuple[str, str]:
    """Separate inline `<think>` text from the rest. A tag left open swallows the answer."""
    end = _last(_THINKING_ENDS, reply)
    thinking, rest = (reply[: end.start()], reply[end.end() :]) if end else ("", reply)
    start = None if rest.strip() else _last(_THINKING_STARTS, thinking)
    if start and not _ANY_MARKER.search(thinking, start.end()):  # The reasons follow the answer.
        earlier = _last(_THINKING_ENDS, thinking[: start.start()])
        cut = earlier.end() if earlier else 0
        thinking, rest = thinking[:cut] + thinking[start.start() :], thinking[cut : start.start()]
    if _THINKING_STARTS.search(rest):
        thinking, rest = reply, ""
    return _THINKING_STARTS.sub("", thinking).strip(), rest.strip()


def read_choice(
    reply: str,
    options: Sequence[str],
    spellings: Callable[[str], Iterable[str]],
    fillers: Iterable[str],
) -> str:
    text = _visible(reply)
    marker = _last(_ANY_MARKER, text)
    answer = text[marker.end() :].strip() if marker else text
    if answer in options:
        return answer
    key = _key(answer) if len(answer) <= _MAX_CHOICE else ()
    if key and (option := _look_up(key, options, spellings, _FILLERS.union(fillers))):
        return option
    if marker is None:
        raise BadReply("unreadable", 'Your reply had no "Answer:" line.')
    if not key or len(key) > _MAX_MOVE_WORDS or "\n" in answer.strip("`\n"):
        rule = 'One option, and nothing more, must follow "Answer:". Put anything else before it.'
        raise BadReply("unreadable", rule)
    begun = [option for option in options if _key(option)[: len(key)] == key]
    if 0 < len(begun) <= _MOST_COMPLETIONS:
        raise BadReply(
            "illegal", f"Your answer is incomplete. Say all of it: {' or '.join(begun)}."
        )
    raise BadReply("illegal", f'"{" ".join(answer.split())}" is not one of the options.')


def read_speech(reply: str) -> str:
    text = _visible(reply)
    marker = _last(_SPEECH_MARKER, text)
    if marker is None:
        raise BadReply("unreadable", 'Your reply had no "Answer:" line, so nobody heard it.')
    before = text[: marker.start()].rpartition("\n")[2].strip(" \t*_`#>-")
    after = text[marker.end() :].strip()
    # In mid-line it may be only a mention, and then what follows is private thought.
    mid_sentence = before[-1:].isalpha() and marker[0][0] not in ".!?"
    if before and (mid_sentence or "\n\n" in after or _ANY_MARKER.search(after)):
        rule = 'Start a line with "Answer:", once.'
        raise BadReply("unreadable", f"It is unclear where your speech starts. {rule}")
    if _ASIDE.search(after):
        raise BadReply(
            "unreadable", 'All that follows "Answer:" is heard. Put private notes first.'
        )
    speech = _unwrap(text[: marker.end()], text[marker.end() :])
    if not speech:
        raise BadReply("unreadable", 'Nothing followed "Answer:".')
    if len(speech) > MAX_SPEECH:
        raise BadReply("illegal", f"Your speech is longer than {MAX_SPEECH} characters.")
    return speech


def after_marker(reply: str) -> str:
    """For answers that are neither a choice nor a speech. With no marker, all of the reply."""
    text = _visible(reply)
    marker = _last(_SPEECH_MARKER, text)
    return text[marker.end() :] if marker else text


def _visible(reply: str) -> str:
    _, text = split_thinking(reply)
    if not text:
        raise BadReply("empty", "Your reply was empty.")
    return text


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    found = None
    for found in pattern.finditer(text):  # noqa: B007
        pass
    return found


def _key(text: str) -> Key:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2212", "-")
    return tuple(_TOKEN.findall(_LATEX.sub(" ", plain)))


def _look_up(
    key: Key,
    options: Sequence[str],
    spellings: Callable[[str], Iterable[str]],
    fillers: frozenset[str],
) -> str | None:
    """The only option that `key` spells, trying the strictest reading first."""

    def bare(words: Key) -> Key:
        # In "a1" or "i1", the letter is a file of the board.
        return tuple(
            word
            for word, following in zip(words, (*words[1:], ""), strict=False)
            if word not in fillers or (word in ("a", "i") and following.isdecimal())
        )

    own = [(_key(option), option) for option in options]
    others = [(_key(text), option) for option in options for text in spellings(option)]
    loose = [(bare(words), option) for words, option in own + others]
    for wanted, known in ((key, own), (key, others), (bare(key), loose)):
        found = {option for words, option in known if words and words == wanted}
        if found:
            return found.pop() if len(found) == 1 else None
    return None


def _unwrap(before: str, speech: str) -> str:
    """Drop the Markdown that closes the marker, and quotes around the whole speech."""
    line = before.rpartition("\n")[2]
    for mark in ("**", "__", "*", "`"):
        if line.count(mark) % 2:
            opened = speech.startswith(mark)
            speech = speech[len(mark) :] if opened else speech.rstrip().removesuffix(mark)
            break
    speech = speech.strip()
    if before.count("```") % 2:
        speech = speech.removesuffix("```").strip()
    for left, right in _WRAPPERS:
        inner = speech[len(left) : -len(right)]
        if speech == left + inner + right and left not in inner and right not in inner:
            speech = inner.strip()
    return speech
