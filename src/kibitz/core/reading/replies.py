"""The parts of a raw reply: its thinking, its answer markers, and what a server left in it."""

import re
from typing import NamedTuple

from kibitz.core.errors import BadReply

MARKER = re.compile(
    r"(?<![A-Za-z0-9])answer(?:[*_`\"']{0,3}[^\S\n]{0,2}[:\uff1a]"
    r"|(?<=final answer)(?:[*_]{0,3}[ \t]*(?=\n)|[ ]is\b:?))"
    # A mention of the marker, as in: I must end with "Answer:" and a speech.
    r"(?![\"'`\u201d\u2019](?:[ ]+[a-z]|[.,;:)]))",
    re.IGNORECASE,
)
_LINE_OPENING = re.compile(r"[\W_]*(?:(?:my|final)[ ]){0,2}", re.IGNORECASE)
_TAGGED = re.compile(r"<answer>((?:(?!<answer>).)*?)</answer>", re.IGNORECASE | re.DOTALL)
_FENCE = re.compile(r"```[a-z]*[ \t]*(?=\n)|```")
_THINKING = "(?:think|thinking|thought|reasoning|scratchpad)"
_THINKING_STARTS = re.compile(
    rf"<{_THINKING}>|\[THINK\]|<\|channel\|?>(?:analysis|thought)", re.IGNORECASE
)
_THINKING_ENDS = re.compile(
    rf"</{_THINKING}>|\[/THINK\]|<\|channel\|>final|assistantfinal|<channel\|>(?!thought)",
    re.IGNORECASE,
)
# A chat template's own tokens, by their shape.
_TOKEN = (
    r"<[|\uff5c][^<>\s]{1,40}>|<[^<>\s]{1,40}[|\uff5c]>"
    r"|</?(?:s|[be]o[st]|pad|(?:end|start)_of_\w{1,20})>|\[/?(?:INST|EOS)\]"
)
_LEFTOVER = re.compile(_TOKEN, re.IGNORECASE)
_TURN_ENDS = re.compile(
    rf"{_TOKEN}|^[ \t#*\[]{{0,6}}(?:user|human|referee|assistant)[*\]]{{0,3}}(?::|[ \t\r]*$)",
    re.IGNORECASE | re.MULTILINE,
)
_ANSWERED = re.compile(r"[\W_]*[^\W_]")


class Marker(NamedTuple):
    before: str
    """The rest of its line, at most the last 200 characters."""
    start: int
    end: int

    @property
    def opens_line(self) -> bool:
        return _LINE_OPENING.fullmatch(self.before) is not None


def markers(text: str) -> list[Marker]:
    return [
        Marker(text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2], *found.span())
        for found in MARKER.finditer(text)
    ]


def split_thinking(reply: str) -> tuple[str, str]:
    """Separate inline `<think>` text from the rest. A tag left open swallows the answer."""
    thinking, rest, start = list[str](), "", 0
    for end in _THINKING_ENDS.finditer(reply):
        part, start = reply[start : end.start()], end.end()
        if opening := _THINKING_STARTS.search(part):
            # A block with an answer of its own casts doubt on one that came before it.
            rest = "" if MARKER.search(part, opening.end()) else rest + part[: opening.start()]
            thinking.append(part[opening.end() if rest else 0 :])
        elif _ends_in_an_answer(part) and not _LEFTOVER.sub("", reply[start:][:400]).strip():
            rest += part  # A stray tag, with nothing to close and nothing after it.
        else:
            thinking, rest = [*thinking, rest + part], ""  # The chat template opened the block.
    tail = reply[start:]
    if _THINKING_STARTS.search(tail):
        thinking, rest, tail = [reply], "", ""
    elif start and MARKER.search(tail):
        thinking, rest = [*thinking, rest], ""
    said = f"{rest}\n{tail}" if rest else tail
    return _THINKING_STARTS.sub("", "\n".join(thinking)).strip(), said.strip()


def _ends_in_an_answer(text: str) -> bool:
    return bool(MARKER.search(text.rstrip().rpartition("\n")[2]) or _TAGGED.search(text))


def own_turn(text: str) -> tuple[str, str]:
    """Split where a reply runs on past its answer into another turn. Leftover tokens go."""
    marker = next((each for each in markers(text) if each.opens_line), None)
    cut = len(text)
    if marker:
        answered = _ANSWERED.match(
            _LEFTOVER.sub(lambda token: " " * len(token[0]), text), marker.end
        )
        ending = _TURN_ENDS.search(text, answered.end()) if answered else None
        cut = ending.start() if ending else cut
    return _LEFTOVER.sub("\n", text[:cut]).strip(), _LEFTOVER.sub(" ", text[cut:]).strip()


def visible(reply: str) -> tuple[str, str]:
    """A reply's own turn, without thinking or fences and with tags as markers, and what follows."""
    said = _TAGGED.sub(lambda tag: f"\nAnswer: {tag[1].strip()}\n", split_thinking(reply)[1])
    text, overrun = own_turn(said)
    if not (text := _FENCE.sub("", text).strip()):
        raise BadReply("empty", "Your reply was empty.")
    return text, overrun


def is_raw(text: str) -> bool:
    """Whether text that should be an action is a model's whole reply."""
    if any(sign.search(text) for sign in (_THINKING_STARTS, _THINKING_ENDS, _TAGGED)):
        return True
    return any(each.opens_line or text[each.start] == "A" for each in markers(text))


def after_marker(reply: str) -> str:
    """For answers that are neither a choice nor a speech. With no marker, all of the reply."""
    text, _ = visible(reply)
    found = [each for each in markers(text) if each.opens_line]
    return text[found[-1].end :] if found else text
