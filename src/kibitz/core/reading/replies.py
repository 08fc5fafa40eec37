"""Takes a model's raw reply apart: finds its thinking, its "Answer:" markers, and any special
tokens that the server left in it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kibitz.core.errors import BadReply

# The patterns below scan thousands of tokens of reasoning, so they must be fast. `re` can skip
# quickly to a pattern's first character only if that character is case-sensitive, so these patterns
# ignore case only from the second character on.
MARKER = re.compile(
    r"[aA](?i:(?<![a-z0-9].)nswer(?:[*_`\"']{0,3}[^\S\n]{0,2}[:\uff1a]"
    r"|(?:(?<=final answer)|(?<=# answer)|(?<=\*answer))[*_]{0,3}[ \t]{0,9}(?=\r?\n)"
    r"|(?<=final answer)[ ]is\b:?)"
    # The marker is not matched where it is only quoted: I must end with "Answer:" and a speech.
    r"(?![\"'`\u201d\u2019](?:[ ]+[a-z]|[.,;:)])))"
)
_LINE_OPENING = re.compile(r"[\W_]*(?:(?:my|final)[ ]){0,2}", re.IGNORECASE)
_SENTENCE_OPENING = re.compile(
    r"[.!?\u2026\u3002)\"][\W_]{0,9}(?:(?:my|final)[ ]){0,2}\Z", re.IGNORECASE
)
_TAGGED = re.compile(r"<answer>((?:(?!<answer>).)*?)</answer>", re.IGNORECASE | re.DOTALL)
_FENCE = re.compile(r"```[a-z]*[ \t]*(?=\n)|```")
_THINKING = r"(?:\w{1,12}:)?(?:think|thinking|thought|reasoning|scratchpad|analysis|reflection)"
_OPENS = rf"(?i:\|?(?:(?:begin|start)_(?:of_)?)?{_THINKING}\|?[>\u25b7])"
_CLOSES = rf"(?i:\|?(?:/|end_(?:of_)?){_THINKING}\|?[>\u25b7])"
_THINKING_STARTS = re.compile(
    rf"<{_OPENS}|\u25c1{_OPENS}|\[(?i:THINK)\]|<(?i:\|channel\|?>(?:analysis|thought))"
)
_THINKING_ENDS = re.compile(
    rf"<{_CLOSES}|\u25c1{_CLOSES}|\[(?i:/THINK)\]|<(?i:\|channel\|>final|channel\|>(?!thought))"
    r"|a(?i:ssistantfinal)|A(?i:ssistantfinal)"
)
_NEXT_ROLE = r"(?<=\S.)(?i:ssistant)\s{0,9}\Z"
# Matches text that a server may leave in a reply by mistake: a chat template's special tokens, or
# the word "assistant" that opens the next turn.
LEFTOVER = re.compile(
    r"<[|\uff5c][^<>\s]{1,40}>|<[^<>\s]{1,40}[|\uff5c]>"
    r"|</?(?i:s|[be]o[st]|pad|(?:end|start)_of_\w{1,20})>|\[/?(?i:INST|EOS)\]"
    rf"|a{_NEXT_ROLE}|A{_NEXT_ROLE}"
)
_ROLE = r"\n[ \t#*\[]{0,6}(?:%s)[*\]]{0,3}(?::|[ \t\r]{0,9}$)"
_USER_SPEAKS = re.compile(_ROLE % "user|human", re.IGNORECASE | re.MULTILINE)
_TURN_ENDS = re.compile(
    r"<[|\uff5c]?(?:/s|eo[st]\w{0,9}|im_end|return|end|end.?of.?(?:turn|text|sentence))[|\uff5c]?>|"
    + _ROLE % "user|human|referee|assistant",
    re.IGNORECASE | re.MULTILINE,
)
LIST_ITEM = re.compile(r"[ \t]{0,9}(?:[-*+\u2022]|\d{1,2}[.)])[ \t]+")
_ANSWERED = re.compile(r"[\W_]*[^\W_]")


class Marker(NamedTuple):
    """A place where a reply says "Answer:", or a variant of it."""

    before: str
    """The text before the marker on the same line, up to 200 characters."""
    start: int
    end: int

    @property
    def opens_line(self) -> bool:
        return _LINE_OPENING.fullmatch(self.before) is not None

    @property
    def opens_sentence(self) -> bool:
        return self.opens_line or _SENTENCE_OPENING.search(self.before) is not None


# Reading a reply searches it several times, so the latest result is kept.
@lru_cache(maxsize=1)
def markers(text: str) -> Sequence[Marker]:
    return [
        Marker(text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2], *found.span())
        for found in MARKER.finditer(text)
    ]


def is_styled_as_a_heading(text: str, marker: Marker) -> bool:
    """Whether an "Answer:" marker is written as a Markdown heading: it ends its line, and the line
    starts with "#" or "*".
    """
    ends_its_line = text[marker.end : marker.end + 12].lstrip("*_ \t\r")[:1] == "\n"
    return ends_its_line and marker.before[:1] in ("#", "*")


@lru_cache(maxsize=1)
def split_thinking(reply: str) -> tuple[str, str]:
    """Splits a reply into its thinking (text in tags such as `<think>`) and the rest.

    If a thinking tag is never closed, the whole reply counts as thinking.
    """
    if not _may_hold_a_tag(reply):
        return "", reply.strip()
    thinking, said, start = list[str](), list[str](), 0
    for end in _THINKING_ENDS.finditer(reply):
        part, first, start = reply[start : end.start()], not start, end.end()
        if opening := _THINKING_STARTS.search(part):
            said.append(part[: opening.start()])
            thinking.append(part[opening.end() :])
        elif first and not _is_whole(part, reply[start:]):  # The opening tag was in the prompt.
            thinking.append(part)
        else:
            said.append(part)  # This closing tag has no opening tag.
    if _THINKING_STARTS.search(reply, start):
        thinking, said, start = [reply], [], len(reply)
    rest = "\n".join(filter(str.strip, [*said, reply[start:]]))
    return _THINKING_STARTS.sub("", "\n".join(thinking)).strip(), rest.strip()


def _may_hold_a_tag(text: str) -> bool:
    """Whether `text` could hold a thinking tag or a chat template's special token.

    This quick test spares most replies the slower search with regular expressions.
    """
    return "<" in text or "[" in text or "\u25c1" in text or "ssistant" in text.casefold()


def opened_thinking(prompt: str) -> str:
    """Returns the opening tag, such as `<think>`, with which `prompt` ends, or "" if there is none.

    Some chat templates add such a tag so that the reply starts as thinking.
    """
    ending = prompt.rstrip()[-40:]
    tags = (tag[0] for tag in _THINKING_STARTS.finditer(ending) if tag.end() == len(ending))
    return next(tags, "")


def _is_whole(before: str, after: str) -> bool:
    """Whether the text `before` a `</think>` tag is a finished reply, and not thinking.

    This is asked only when the closing tag has no opening tag.
    """
    answers = sum(marker.opens_line for marker in markers(before)) + before.count("</answer>")
    if LEFTOVER.sub("", after).strip():
        return bool(answers and own_turn(before)[1])
    return answers == 1 or len(before.split()) in (1, 2, 3)


@lru_cache(maxsize=1)
def own_turn(text: str) -> tuple[str, str]:
    """Splits a reply into the model's own turn and any further chat turns that the model made up,
    such as a line that starts "User:". Special tokens of the chat template are removed.
    """
    if "\n" not in text and not _may_hold_a_tag(text):
        return text.strip(), ""
    blanked = LEFTOVER.sub(lambda token: " " * len(token[0]), text)
    marker = next((each for each in markers(text) if each.opens_line), None)
    answered = _ANSWERED.match(blanked, marker.end) if marker else None
    begun = _ANSWERED.match(blanked)
    endings = [
        _TURN_ENDS.search(text, answered.end()) if answered else None,
        _USER_SPEAKS.search(text, begun.end()) if begun and marker else None,
    ]
    cut = min((ending.start() for ending in endings if ending), default=len(text))
    if cut == len(text) and blanked == text:
        return text.strip(), ""
    return LEFTOVER.sub("\n", text[:cut]).strip(), LEFTOVER.sub(" ", text[cut:]).strip()


def visible(reply: str) -> tuple[str, str]:
    """Returns the text to read an answer from, and any further chat turns that the model made up
    after it.

    Thinking and code fences are removed, and `<answer>` tags are rewritten as "Answer:".
    """
    # A closing `</answer>` tag marks the end of the answer for certain. A blank line is put in its
    # place, so that later text is not read as part of the answer.
    said = _TAGGED.sub(lambda tag: f"\nAnswer: {tag[1].strip()}\n\n", split_thinking(reply)[1])
    text, overrun = own_turn(said)
    if not (text := _FENCE.sub("", text).strip()):
        raise BadReply("empty", "Your reply was empty.")
    return text, overrun


def is_raw(text: str) -> bool:
    """Whether `text`, which should be only an action, looks like a model's whole reply, because it
    has thinking tags or an "Answer:" marker.
    """
    if any(sign.search(text) for sign in (_THINKING_STARTS, _THINKING_ENDS, _TAGGED)):
        return True
    return any(
        each.opens_line or text[each.start] == "A" or each.before.endswith(("my ", "final "))
        for each in markers(text)
    )


def after_marker(reply: str) -> str:
    """The text after the last "Answer:" that opens a line, or the whole reply if there is none."""
    text, _ = visible(reply)
    found = [each for each in markers(text) if each.opens_line]
    return text[found[-1].end :] if found else text
