"""Reads the line of a model's answer: moves, then perhaps words to say aloud, or a comment."""

import json
import re
from contextlib import suppress

from kibitz.core import BadReply
from kibitz.core.reading import read_speech
from kibitz.games.catan.notation import Moves, parse

_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d'
_MARKS = _QUOTES + "*_`'()[]{}<>.,;:!?#$ \t\u2014"
_DECORATION = re.compile(rf"(?:[{re.escape(_MARKS)}]|\\boxed\{{|\\text\{{)*", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)")
# Brackets are matched first, so that a quotation inside an aside is never spoken.
_MOVES_END = re.compile(
    rf"{_ASIDE.pattern}|(?P<speech>[{_QUOTES}])"
    r"|(?P<comment>(?:\s-{1,2}\s|[\u2013\u2014])\s*(?=[a-z])|\s(?:because|since|so|#|//)\s)",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"^\W*(?:or|if|unless|but|no|not|maybe|perhaps)\b"
    r"|\b(?:actually|instead|wait|oops|correction|scratch that|never ?mind)\b",
    re.IGNORECASE,
)
_ONLY_MOVES = 'Only your moves, and then any words in double quotes, may follow "Answer:".'


def read_line(line: str, seat: int, answering: bool) -> tuple[Moves, str]:
    """The moves, and the words that the table hears. All else on the line stays private."""
    text = _unwrapped(line)
    end = next((found for found in _MOVES_END.finditer(text) if found.lastgroup), None)
    moves, rest = (text[: end.start()], text[end.start() :]) if end else (text, "")
    words = ""
    if end and end.lastgroup == "speech" and not _DECORATION.fullmatch(rest):
        words = read_speech(f"Answer: {rest}")
        rest = rest[max(map(rest.rfind, _QUOTES)) + 1 :]
    if _DOUBT.search(rest) or _begins_with_a_move(rest, seat, answering):
        raise BadReply("unreadable", _ONLY_MOVES)
    return _moves(moves, seat, answering), words


def _unwrapped(line: str) -> str:
    """Without the Markdown, brackets or JSON string that the whole answer may be put in."""
    with suppress(ValueError):
        inner, end = json.JSONDecoder().raw_decode(line) if line[:1] == '"' else ("", 0)
        if inner.strip(_MARKS) and '\\"' in line and _DECORATION.fullmatch(line, end):
            line = inner
    opening = _DECORATION.match(line)
    return line[opening.end() :] if opening else line


def _moves(text: str, seat: int, answering: bool) -> Moves:
    """Brackets may hold part of a move, as in "road (12, 17)", or else a remark."""
    text = re.sub(r"(?i)\\boxed\{|\bsay(?:ing)?\W*\Z", "", text)
    with suppress(BadReply):
        return parse(text.rstrip(_MARKS), seat, answering)
    if any(_DOUBT.search(aside) for aside in _ASIDE.findall(text)):
        raise BadReply("unreadable", _ONLY_MOVES)
    return parse(_ASIDE.sub(" ", text).rstrip(_MARKS), seat, answering)


def _begins_with_a_move(comment: str, seat: int, answering: bool) -> bool:
    """Dropping it as a comment would change the seat's turn."""
    with suppress(BadReply):
        return bool(parse(comment.strip(_MARKS).partition(";")[0], seat, answering))
    return False
