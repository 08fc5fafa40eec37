"""Reads a choice: one option after a marker, and perhaps a comment that leaves it standing."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise

from kibitz.core.errors import BadReply, IllegalAction
from kibitz.core.reading.replies import markers, visible
from kibitz.core.reading.spelling import Spelling

_MAX_CHOICE = 200
_MOST_COMPLETIONS = 10
_MOST_MARKERS = 50
_BOXED_LAST = re.compile(r"\\boxed\{.{1,60}\}[\W_]{0,12}\Z")
_COMMENT_STARTS = re.compile(
    r"[\n(\[<{\u2013\u2014\uff08\u3010\u3002\uff0c\uff1b]|[.,;:!](?=[\s*_\"'])|[ ]-{1,2}[ ]"
    r"|[ ](?:because|since|as|so|to|which)[ ]"
)
_SECOND_THOUGHT = (
    r"\bwait\s?[,.!\u2026\u2013\u2014-]|\b(?:actually|instead(?! of)|second thoughts?|on reflection"
    r"|correction|(?:scratch|ignore|disregard|forget|cancel|strike) (?:that|this|it)|never ?mind"
    r"|reconsider\w*|i take (?:that|it) back|chang\w+ (?:my|that|it)|kidding|oops|i meant?"
    r"|my (?:mistake|bad)|(?:is|'s) (?:illegal|not legal|wrong|a mistake|a blunder))\b"
)
_CORRECTS = re.compile(_SECOND_THOUGHT, re.IGNORECASE)
_TAKES_BACK = re.compile(
    rf"{_SECOND_THOUGHT}|(?:^|[.,;!?(\n\u2013\u2014-])[ *_]*"
    r"(?:(?:no|not|nope|wait|not really|maybe|perhaps)[ *_]*(?:[.,;!?)\n]|$)"
    r"|or (?:maybe|perhaps|rather))"
    r"|\A[\W_]*(?:or|if|unless|but|maybe|perhaps)\b",
    re.IGNORECASE,
)
_ONLY_NUMBERS = re.compile(r"[\W_]*\d[\W_\d]*")
_REFEREE = re.compile(r"\byour?\b|\boptions:|\breferee\b", re.IGNORECASE)
_ONE_OPTION = 'One option, and nothing more, must follow "Answer:". Put anything else before it.'


def read_choice(reply: str, spelling: Spelling) -> str:
    return _read(reply, partial(_option, spelling), spelling.look_up)


def read_composed(reply: str, read: Callable[[str], str], check: Callable[[str], None]) -> str:
    """The game reads the line of the answer. Later lines are a comment."""

    def composed(answer: str) -> str:
        line, _, comment = answer.lstrip("*_` \t\r\n").partition("\n")
        if _TAKES_BACK.search(comment):
            raise BadReply("unreadable", _ONE_OPTION)
        action = read(line.strip("*_` \t\r"))
        try:
            check(action)
        except IllegalAction as error:
            raise BadReply("illegal", str(error)) from None
        return action

    return _read(reply, composed, lambda text: None if "\n" in text else _reading(text, composed))


def _read(reply: str, read: Callable[[str], str], read_bare: Callable[[str], str | None]) -> str:
    """`read` takes all that follows a marker, and `read_bare` a reply that has none."""
    text, _ = visible(reply)
    found = markers(text)[-_MOST_MARKERS:]
    if not found:
        boxed = _BOXED_LAST.search(text[-_MAX_CHOICE:]) if text.count("\\boxed") == 1 else None
        if len(bare := boxed[0] if boxed else text) <= _MAX_CHOICE and (action := read_bare(bare)):
            return action
        raise BadReply("unreadable", 'Your reply had no "Answer:" line.')
    # A comment may use the word, as in "the answer: it builds coins".
    while not found[-1].opens_line and any(each.opens_line for each in found):
        if _reading(text[found[-1].end :], read):
            break
        found.pop()
    action = read(text[found[-1].end :].strip())
    for earlier, later in pairwise(found):
        between = text[earlier.end : later.start]
        first = _reading(between.strip().partition("\n")[0], read)
        # Only the model's own second thoughts may replace an answer, not a turn that it made up.
        invented = bool(_REFEREE.search(between))
        if first != action and (
            (first and (invented or not _CORRECTS.search(between)))
            or (invented and earlier.opens_line)
        ):
            raise BadReply("unreadable", "Your reply had more than one answer. Give one, and stop.")
    return action


def _reading(answer: str, read: Callable[[str], str]) -> str | None:
    with suppress(BadReply):
        return read(answer.strip())
    return None


def _option(spelling: Spelling, answer: str) -> str:
    if answer in spelling.options:
        return answer
    cuts = [found.start() for found in _COMMENT_STARTS.finditer(answer[:_MAX_CHOICE])]
    cuts += [len(answer)] * (len(answer) <= _MAX_CHOICE)
    for cut in reversed(cuts):
        if option := spelling.look_up(answer[:cut]):
            doubted = cut < len(answer) and "?" in answer[:cut]
            if doubted or not _stands(spelling, option, answer[cut:]):
                raise BadReply("unreadable", _ONE_OPTION)
            return option
    for cut in reversed(cuts):
        words = answer[:cut]
        if 0 < len(begun := spelling.completions(words)) <= _MOST_COMPLETIONS:
            whole = " or ".join(begun)
            raise BadReply("unreadable", f"Your answer is incomplete. Say all of it: {whole}.")
        if spelling.is_a_move(words) and not spelling.named_in(answer[:_MAX_CHOICE]):
            raise BadReply("illegal", f'"{" ".join(words.split())}" is not one of the options.')
    raise BadReply("unreadable", _ONE_OPTION)


def _stands(spelling: Spelling, option: str, comment: str) -> bool:
    """Whether a comment neither names another option nor takes this one back."""
    clauses = _COMMENT_STARTS.split(comment[:_MAX_CHOICE])
    return not (
        _TAKES_BACK.search(comment)
        or spelling.named_in(comment) - {option}
        or any(spelling.is_a_move(c) and spelling.look_up(c) != option for c in clauses)
        or _ONLY_NUMBERS.fullmatch(comment)
    )
