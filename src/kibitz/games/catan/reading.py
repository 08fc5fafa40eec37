"""Reads a model's answer line, which holds moves and then perhaps talk or a private comment."""

import json
import re
from contextlib import suppress

from kibitz.core import BadReply
from kibitz.core.reading import read_speech
from kibitz.core.seats import NAMES
from kibitz.games.catan import events as ev
from kibitz.games.catan.notation import Moves, parse

_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d'
_MARKS = _QUOTES + "*_`'()[]{}<>.,;:!?#$ \t\u2014"
_DECORATION = re.compile(rf"(?:[{re.escape(_MARKS)}]|\\boxed\{{|\\text\{{)*", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# Brackets are matched first, so that quoted words inside a bracketed remark are never said aloud.
_MOVES_END = re.compile(
    rf"{_ASIDE.pattern}|(?P<speech>[{_QUOTES}])"
    r"|(?P<comment>(?:\s-{1,2}\s|[\u2013\u2014])\s*(?=[a-z])|\s(?:because|since|so|#|//)\s"
    rf"|(?:(?<=decline)|(?<=\bend))[,.]\s(?=[a-z][^{_QUOTES}]*\Z))",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"^\W*(?:(?:or|if|unless|but|maybe|perhaps)\b|not?\W*\Z|no[,.!])|\b(?:no wait|wait\s?[,.!]\s)"
    r"|\b(?:actually|instead|oops|correction|kidding|scratch that|never ?mind|twice|x ?\d|\dx)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:only|if|unless|provided|long as|except|condition)\b", re.IGNORECASE)
_A_SEAT = re.compile(rf"\b(?:{'|'.join(NAMES)})\b")
_QUOTED_MOVES = re.compile(rf"\W*?[{_QUOTES}]([^{_QUOTES}\\]*[^\s{_QUOTES}\\])[{_QUOTES}]")
_WORDS_AMID_MOVES = re.compile(
    rf"(?P<before>[^{_QUOTES}]*)(?P<words>[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}])"
    r"(?P<after> ?;[\w ;,-]*)\.?"
)
_ONLY_MOVES = 'Only your moves, and then any words in double quotes, may follow "Answer:".'


def read_line(line: str, seat: int, answering: bool) -> tuple[Moves, str]:
    """Splits an answer line into its moves and the quoted words that the table hears.

    Anything else on the line is dropped and stays private. Raises `BadReply` if dropping it could
    change what the seat meant to do.
    """
    text = _unwrapped(line)
    if amid := _WORDS_AMID_MOVES.fullmatch(text):
        text = f"{amid['before']}{amid['after']} {amid['words']}"
    end = next((found for found in _MOVES_END.finditer(text) if found.lastgroup), None)
    moves, rest = (text[: end.start()], text[end.start() :]) if end else (text, "")
    words = ""
    if end and end.lastgroup == "speech" and not _DECORATION.fullmatch(rest):
        # A bracket is still open, so the quoted words may be part of a private remark.
        if "(" in (bare := _ASIDE.sub("", moves)) or "[" in bare:
            raise BadReply("unreadable", _ONLY_MOVES)
        words = read_speech(f"Answer: {rest}")
        rest = rest[max(map(rest.rfind, _QUOTES)) + 1 :]
    made, asides = _moves(moves, seat, answering)
    if any(_changes(made, remark, seat, answering) for remark in (rest, *asides)):
        raise BadReply("unreadable", _ONLY_MOVES)
    return made, words


def _unwrapped(line: str) -> str:
    """Strips the Markdown, brackets or quotes that a model may have put around its answer."""
    with suppress(ValueError):
        inner, end = json.JSONDecoder().raw_decode(line) if line[:1] == '"' else ("", 0)
        if inner.strip(_MARKS) and '\\"' in line and _DECORATION.fullmatch(line, end):
            line = inner
    if quoted := _QUOTED_MOVES.match(line):
        line = quoted[1] + line[quoted.end() :]
    opening = _DECORATION.match(line)
    return line[opening.end() :] if opening else line


def _moves(text: str, seat: int, answering: bool) -> tuple[Moves, list[str]]:
    """Parses the moves in `text`, and returns them with any bracketed remarks that were skipped.

    Brackets may also hold part of a move, as in "road (12, 17)", so the text is first parsed with
    nothing skipped.
    """
    text = re.sub(r"(?i)\\boxed\{|\bsay(?:ing)?\W*\Z", "", text)
    with suppress(BadReply):
        return parse(text.rstrip(_MARKS), seat, answering), []
    return parse(_ASIDE.sub(" ", text).rstrip(_MARKS), seat, answering), _ASIDE.findall(text)


def _changes(moves: Moves, remark: str, seat: int, answering: bool) -> bool:
    """Whether ignoring `remark` could change what the seat meant by `moves`.

    It could if the remark expresses doubt, puts a condition on a trade, names a player when the
    offer was to everyone, or holds another move.
    """
    deals = [m for m in moves if isinstance(m, ev.Accepted | ev.Offered | ev.Countered | ev.Traded)]
    to_all = any(isinstance(move, ev.Offered) and move.to is None for move in moves)
    if _DOUBT.search(remark) or (deals and _CONDITION.search(remark)):
        return True
    if to_all and _A_SEAT.search(remark):
        return True
    for part in remark.split(";"):
        with suppress(BadReply):
            return bool(parse(part.strip(_MARKS), seat, answering))
    return False
