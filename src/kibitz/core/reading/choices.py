"""Reads the option that a model chose from its reply.

The option follows a marker such as "Answer:". A comment may follow the option, provided that the
comment does not put the choice in doubt.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise, takewhile

from kibitz.core.errors import BadReply, IllegalAction
from kibitz.core.reading.after_speech import speech_goes_on
from kibitz.core.reading.comments import CORRECTS, changes_choice, takes_back
from kibitz.core.reading.replies import LIST_ITEM, Marker, is_styled_as_a_heading, markers, visible
from kibitz.core.reading.speeches import WHOLE_SPEECH
from kibitz.core.reading.spelling import Spelling, key_of

_MAX_CHOICE = 200
_MOST_COMPLETIONS = 10
_MOST_MARKERS = 50
_BOXED = re.compile(r"\\boxed\{[^\n]{1,60}\}")
_COMMENT_STARTS = re.compile(
    r"[\n(\[<{\u2013\u2014\uff08\u3010\u3001\u3002\uff0c\uff1b\u0964\u060c\u2705\u2714\u2713]"
    r"|[.,;:!](?=[\s*_\"'])|[ ](?:-{1,2}|\u2192|because|since|as|so|to|which)[ ]"
)
_QUOTE = re.compile(r'(?<!\\)["\u201c\u201d]')
_ONLY_NUMBERS = re.compile(r"[\s,;(]*\d[\d\s,;.)]*")
_EMPTY_LINES = re.compile(r"\A(?:[^\w\n]{0,20}\n)+")
_QUOTED_LINE = re.compile(r'[*_> ]{0,9}["\u201c].*["\u201d][*_ \r]{0,9}')
_RECALLED = re.compile(
    r"(?:previous|last|earlier|prior|(?:turn|round|move) \d{1,3})[\W_]{0,9}\Z", re.IGNORECASE
)
_ASKS_AGAIN = re.compile(r"\boptions:|\breferee\b|\byour (?:move|turn)\b", re.IGNORECASE)
_SHORTEST_PROSE = 4
_REFEREE = re.compile(r"\byour?\b|\boptions:|\breferee\b", re.IGNORECASE)
_ONE_OPTION = 'One option, and nothing more, must follow "Answer:". Put anything else before it.'


def read_choice(reply: str, spelling: Spelling) -> str:
    return _read(reply, partial(_option, spelling), spelling.look_up, partial(_named, spelling))


def _named(spelling: Spelling, text: str) -> set[str]:
    return {option for option, _, _ in spelling.named_in(key_of(text))}


def read_composed(reply: str, read: Callable[[str], str], check: Callable[[str], None]) -> str:
    """Reads a move that the player writes in its own words, such as a whole turn of Catan.

    The game's `read` function parses the move, and `check` tests that it is legal. Any lines after
    the move are treated as a comment.
    """

    def composed(answer: str) -> str:
        line, comment = _move_and_comment(answer)
        if takes_back(comment):
            raise BadReply("unreadable", _ONE_OPTION)
        action = read(line)
        following, _, later = comment.strip().partition("\n")
        if _QUOTED_LINE.fullmatch(following) and not _QUOTE.search(action):
            # Some games let a player speak along with a move. The quoted speech may be on the line
            # after the move.
            spoken = _reading(f"{line} {following}", read)
            if spoken and spoken.startswith(action):
                action, line, comment = spoken, f"{line} {following}", later
        if _QUOTE.search(action) and speech_goes_on(f"\n{comment}"):
            raise BadReply("unreadable", WHOLE_SPEECH)
        if _goes_on(read, action, line, comment):
            raise BadReply("unreadable", 'Put your whole move on the line of "Answer:".')
        try:
            check(action)
        except IllegalAction as error:
            raise BadReply("illegal", str(error)) from None
        return action

    def bare(text: str) -> str | None:
        """Reads a reply that has no "Answer:". Returns None unless the reply is a move and nothing
        else.
        """
        action = None if "\n" in text else _reading(text, composed)
        return action if action and set(key_of(text)) - {"and"} <= set(key_of(action)) else None

    return _read(reply, composed, bare, lambda _: set())


def _move_and_comment(answer: str) -> tuple[str, str]:
    """Splits an answer into the move and the comment after it.

    The move is the first line. If the answer starts with a list, the move is the list's items,
    joined by semicolons.
    """
    lines = _EMPTY_LINES.sub("", answer).split("\n")
    parts = [LIST_ITEM.sub("", line, count=1) for line in takewhile(LIST_ITEM.match, lines)]
    parts = parts or lines[:1]
    return "; ".join(part.strip("*_` \t\r") for part in parts), "\n".join(lines[len(parts) :])


def _goes_on(read: Callable[[str], str], action: str, line: str, comment: str) -> bool:
    """Whether the first line of `comment` looks like a continuation of the move in `line`."""
    if not (following := comment.strip().partition("\n")[0]):
        return False
    try:
        return read(f"{line}; {following}") != action
    except BadReply as bad:
        return bad.kind == "illegal"


def _outside_speeches(text: str, found: list[Marker]) -> list[Marker]:
    """Returns the "Answer:" markers in `found`, without those that lie inside a quoted speech.

    For example, the words "final answer is" are no marker in: decline "My final answer is no."
    """
    kept = found[:1]
    for marker in found[1:]:
        between = text[kept[-1].end : marker.start]
        move, *quoted = _QUOTE.split(between)
        if "\n" in between.strip() or not (len(quoted) % 2 and key_of(move[:_MAX_CHOICE])):
            kept.append(marker)
    return kept


def _read(
    reply: str,
    read: Callable[[str], str],
    read_bare: Callable[[str], str | None],
    named: Callable[[str], set[str]],
) -> str:
    """Reads the last answer in a reply, and checks that no earlier answer contradicts it.

    `read` takes all the text after a marker such as "Answer:", including any comment. `read_bare`
    takes text that must be an answer and nothing more. `named` finds the options that a line of
    prose names.
    """
    text, _ = visible(reply)

    def is_an_answer(marker: Marker) -> bool:
        """Whether this "answer:" really introduces the model's answer.

        In mid-sentence it may be ordinary prose, as in "a tempting answer: C4. It loses."
        """
        if marker.opens_sentence or _is_final(marker) or text[marker.start] == "A":
            return True
        return len(text) - marker.end <= _MAX_CHOICE and bool(read_bare(text[marker.end :].strip()))

    found = _outside_speeches(text, list(filter(is_an_answer, markers(text)[-_MOST_MARKERS:])))
    if not found:
        last_line = text.rpartition("\n")[2]
        bare = last_line if text.count("\\boxed") == last_line.count("\\boxed") == 1 else text
        if len(bare) <= _MAX_CHOICE and (action := read_bare(bare)):
            return action
        raise BadReply("unreadable", 'Your reply had no "Answer:" line.')
    answer = text[found[-1].end :].strip()
    if len(boxes := _BOXED.findall(answer)) == 1 and _is_final(found[-1]):
        answer = answer[answer.index(boxes[0]) :]
    action = read(answer)
    for earlier, later in pairwise(found):
        between = text[earlier.end : later.start]
        line = _EMPTY_LINES.sub("", between).strip().partition("\n")[0]
        first = _reading(line, read)
        if first == action or not key_of(between[:_MAX_CHOICE].replace("Final", "")):
            continue
        if found[-1].opens_line and not _is_recap(found[-1]) and not _ASKS_AGAIN.search(between):
            # The earlier "Answer:" is ignored if it only recalls a previous turn, or is the heading
            # of a paragraph of prose.
            is_heading = is_styled_as_a_heading(text, earlier) and not _is_illegal(line, read)
            is_prose = not first and (is_heading or len(line.split()) >= _SHORTEST_PROSE)
            if _is_recap(earlier) or (is_prose and action in (named(line) or {action})):
                continue
        # A later answer replaces an earlier one only if the model corrected itself. Otherwise the
        # model may have made up the referee's next message, and answered that.
        corrected = CORRECTS.search(between) or (_is_final(later) and not first)
        if (first or earlier.opens_line) and (_REFEREE.search(between) or not corrected):
            raise BadReply("unreadable", "Your reply had more than one answer. Give one, and stop.")
    return action


def _is_recap(marker: Marker) -> bool:
    return bool(LIST_ITEM.match(marker.before) or _RECALLED.search(marker.before))


def _is_final(marker: Marker) -> bool:
    return marker.before.lower().endswith(("final ", "my "))


def _reading(answer: str, read: Callable[[str], str]) -> str | None:
    with suppress(BadReply):
        return read(answer.strip())
    return None


def _is_illegal(answer: str, read: Callable[[str], str]) -> bool:
    try:
        read(answer)
    except BadReply as bad:
        return bad.kind == "illegal"
    return False


def _option(spelling: Spelling, answer: str) -> str:
    if answer in spelling.options:
        return answer
    cuts = [found.start() for found in _COMMENT_STARTS.finditer(answer[:_MAX_CHOICE])]
    cuts += [len(answer)] if len(answer) <= _MAX_CHOICE else []
    # If the first line is exactly an option, take that option. The next line is not read as part of
    # it, even if that line opens with "I choose".
    line = answer[: _MAX_CHOICE + 1].partition("\n")[0]
    for cut in [len(line)] if len(line) in cuts and spelling.look_up(line) else reversed(cuts):
        if option := spelling.look_up(answer[:cut]):
            doubted = cut < len(answer) and "?" in answer[:cut]
            if doubted or not _stands(spelling, option, answer[:cut], answer[cut:]):
                raise BadReply("unreadable", _ONE_OPTION)
            return option
    for cut in reversed(cuts):
        words = answer[:cut]
        if 0 < len(begun := spelling.completions(words)) <= _MOST_COMPLETIONS:
            whole = " or ".join(begun)
            raise BadReply("unreadable", f"Your answer is incomplete. Say all of it: {whole}.")
        if spelling.is_a_move(words) and not _named(spelling, answer[:_MAX_CHOICE]):
            raise BadReply("illegal", f'"{" ".join(words.split())}" is not one of the options.')
    raise BadReply("unreadable", _ONE_OPTION)


def _stands(spelling: Spelling, option: str, written: str, comment: str) -> bool:
    """Whether `option` is still clearly the answer, given the `comment` that follows it.

    `written` is the option as the model wrote it.
    """
    if not comment:
        return True
    clause = next(
        filter(key_of, _COMMENT_STARTS.split(comment[:_MAX_CHOICE].partition("\n")[0])), ""
    )
    in_numbers = all(word.isdecimal() for word in key_of(written))
    return not (
        _ONLY_NUMBERS.fullmatch(comment)
        or changes_choice(spelling, option, comment, in_numbers=in_numbers)
        or (spelling.look_up(clause) != option and spelling.is_made_of_move_words(clause))
    )
