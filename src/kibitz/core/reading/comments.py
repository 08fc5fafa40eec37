"""Judges the comment that follows a choice: does it explain the choice, or change it?

A comment may name another option only in a way that is known to leave the choice standing: it sets
that option aside, names it among its reasons for the choice, or goes on to confirm the choice. Any
other mention is in doubt, so wording that these rules do not know costs a call and never a move.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from kibitz.core.reading.spelling import Spelling, key_of
from kibitz.core.seats import NAMES

_SECOND_THOUGHT = (
    r"\bwait\s?[,.!\u2026\u2013\u2014-]|\b(?:second thoughts?|on reflection|never ?mind|oops|hmm+"
    r"|(?:scratch|ignore|disregard|forget|cancel|strike|retract|withdraw) (?:that|this|it)"
    r"|reconsider\w*|i take (?:that|it) back|chang\w+ my|kidding|i meant|my (?:mistake|bad))\b"
)
CORRECTS = re.compile(_SECOND_THOUGHT, re.IGNORECASE)
_TAKES_BACK = re.compile(
    rf"{_SECOND_THOUGHT}|(?:is|'s) (?:illegal|not legal|wrong|a mistake|a blunder)\b"
    r"|(?:^|[.,;!?(\n\u2013\u2014-])[ *_]{0,9}(?:"
    r"(?:no|not|nope|not really|maybe|perhaps|rejected)[ *_]{0,9}(?:[.,;!?)\n]|$)"
    r"|(?:no|wait) (?:that|this|it|i|wait)\b|actually|correction"
    r"|or (?:maybe|perhaps|rather))"
    r"|\A[^\w\n.]{0,9}(?:or|if|unless|but|maybe|perhaps)\b",
    re.IGNORECASE,
)
_INSTEAD = re.compile(r"(?:^|[.,;!?(\n\u2013\u2014-])[ *_]{0,9}instead(?! of)", re.IGNORECASE)
_NUMBERED = re.compile(r"^[ \t]{0,9}\d{1,2}[.)][ ]", re.MULTILINE)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s|[\n\u3002]")
# A comma between digits belongs to a point such as 10,10.
_CLAUSE_BREAK = re.compile(
    r"(?<!\d),|,(?! ?\d)|[;\u2013\u2014]|[ ]-[ ]"
    r"|\b(?:so|because|since|while|whereas|therefore|thus)\b|\b(?=(?:but|yet|(?:al)?though)\b)",
    re.IGNORECASE,
)
_NEARBY = 12
"""How many words on each side of an option's name are looked at."""


def _words(pattern: str) -> re.Pattern[str]:
    """The patterns below match words in lower case, each followed by a space: "don t "."""
    return re.compile(rf"(?<![^ ])(?:{pattern})")


_SEAT = "|".join(NAMES).lower()
_ANOTHER = f"(?:{_SEAT}|he|she|they|him|her|them|opponents?|anyone|someone|somebody|others) "
_NOT = "(?:not|t|no|never|cannot|nothing|nobody|neither|nor|without|hardly) "
_LINKS = (
    "(?:(?:to|a|an|the|for|of|on|in|need|reason|point|worth|want|going|afford|risk|really|safely"
    "|yet|even|vote|voting|play|playing|take|taking|choose|choosing|pick|use|using|go|with) ){0,5}"
)
_NEGATION = _words(f"{_NOT}|(?:avoid|avoiding|why|doubt) ")
_REFUSED = _words(rf"(?:{_NOT}|(?:avoid|avoiding|instead of|rather than) ){_LINKS}\Z")
_OUTDONE = _words(rf"(?:than|over|unlike|compared (?:to|with)) {_LINKS}\Z")
_SUPPOSED = _words("(?:if|unless|had i|were i|otherwise) ")
_WOULD = _words("(?:would|wouldn|could|might|d) ")
_THEIRS = _words(rf"(?:her|his|their|(?:{_SEAT}|opponent|player) s) (?:\w+ )?\Z")
_THEY = _words(_ANOTHER)
_MINE = _words("(?:i|me|my|we|us|our|and|that|is|s) ")
_LATER = _words("(?:later|next (?:turn|round|move|time)|last (?:turn|round|time)|earlier) ")
_DRAWBACK = _words(
    r"(?:risk\w*|costs?|costly|los(?:e|es|ing|t)|fail\w*|too|worse|weak|weaker|slow|slower|less"
    r"|wast\w+|danger\w*|bad|poor|exposes? (?:me|my|us)|stands?|gets? away|pointless|useless"
    r"|unnecessary|unwise|backfires?|inferior|only (?:gives?|gets?|gains?|yields?|brings?)|blocked"
    rf"|{_ANOTHER}(?:gains|gets|keeps)) "
)
# These turn a drawback round, as in "it costs nothing" and "it would make Bo lose a card".
_SPARES = _words(
    rf"{_NOT}|(?:avoid|prevent|stop|save|reduce|remove)s? |(?:less|lower|low|little) (?:risk|cost)"
    rf"|{_ANOTHER}(?:\w+ )?(?:los|fail|a card)|(?:costs?|slow|for) {_ANOTHER}"
)
_PRAISE = _words(
    r"(?:better|best|safe|safer|safest|stronger|strongest|wiser|smarter|good|right|correct|optimal"
    r"|superior|prefer\w*|wins?|winning|ideal|sensible|prudent|strategic|advantageous) "
)
_I_WILL = (
    "(?:(?:i|we) (?:(?:ll|will|shall|should|must|m|am|d|would|rather|better|have to|need|going|to"
    "|now|just|still|therefore|choose|chose|pick|prefer|decided?|opt|go|stick|with|for) ){0,5}"
    "|let (?:me|s|us) (?:go with )?|(?:go|going|switch|switching) (?:with|to) )"
)
_CHOOSES = _words(f"(?:but |yet |instead )?{_I_WILL}")
_CHOSEN = _words(rf"{_I_WILL}{_LINKS}\Z")
_RENOUNCED = _words(rf"{_I_WILL}(?:(?:do|don|won|can|shouldn) )?{_NOT}{_LINKS}\Z")
_TURNS = _words(
    r"(?:instead (?!of)|after all |switch\w* |(?:do|doing|play|take|pick|choose|with) (?:that|so) "
    r"|do it |must |have to |need to |should |the way |(?:go|goes) there |accept\w* )"
)
_CONCEDES = _words("(?:but|yet|still|however|though|anyway|nevertheless|nonetheless|regardless) ")
_COMPARES = _words("(?:than|over|unlike|compared|vote|voting|target|targeting|i|and) ")
_BEST = _words(r"best (?:\Z|(?:choice|move|option|play|action|target|vote) )")
_HELPS = re.compile("(?:allows|lets|helps|gives|keeps) (?:me|us|my) (?!only |no |nothing )")
_VERDICT = re.compile(r"(?:\w+ ){0,3}?(?:is|s|seems|looks|remains) ")


class _Mention(NamedTuple):
    """An option's name in a comment, with the words around it in its clause."""

    option: str
    before: str
    after: str
    rest: str
    """What follows it in its sentence and the next, as far as the next clause with a name."""
    asks: bool
    statement: int
    """Goes up with each sentence, and with each "but" within one."""


def takes_back(comment: str) -> bool:
    """Whether a comment has second thoughts, whatever options it names."""
    return bool(_TAKES_BACK.search(comment) or _INSTEAD.search(comment))


def changes_choice(spelling: Spelling, choice: str, comment: str, *, in_numbers: bool) -> bool:
    """`in_numbers` says that the choice was written as a number, so "3" may name an option."""
    mentions = partial(_mentions, spelling, in_numbers)
    if _TAKES_BACK.search(comment):
        return True
    if instead := list(_INSTEAD.finditer(comment)):
        # After "I will not challenge", it leads back to the choice if there is no third option.
        last = [mention.option for mention in mentions(comment[: instead[0].start()])][-1:]
        if len(spelling.options) > 2 or len(instead) > 1 or last in ([], [choice]):
            return True
    is_unclear = is_praised = False
    confirmed_in = None
    for mention in mentions(comment):
        if mention.option == choice:
            if _RENOUNCED.search(mention.before) and not _SUPPOSED.search(mention.before):
                return True
            if _is_chosen(mention) or _is_called_best(mention):
                is_unclear, is_praised, confirmed_in = False, False, mention.statement
            elif choice not in NAMES and _is_praised(mention):
                is_unclear, confirmed_in = False, mention.statement
        elif _is_chosen(mention) and not _LATER.search(mention.after):
            return True
        elif mention.option in NAMES:
            is_unclear = is_unclear or not _is_bystander(mention, choice)
        elif not _is_set_aside(mention):
            is_praised = is_praised or _is_praised(mention)
            # What a sentence goes on to say after "I pass because" is a reason for passing.
            is_unclear = is_unclear or mention.statement != confirmed_in or mention.asks
    return is_unclear or is_praised


def _mentions(spelling: Spelling, in_numbers: bool, comment: str) -> Iterator[_Mention]:
    clauses, statement = [], 0
    for sentence in _SENTENCE_BREAK.split(_NUMBERED.sub("", comment)):
        statement += 1
        for words in filter(None, map(key_of, _CLAUSE_BREAK.split(sentence))):
            statement += bool(_CONCEDES.match(_spaced(words[:1])) or words[0] == "or")
            named = list(_named(spelling, words, in_numbers))
            clauses.append((words, named, sentence.endswith("?"), statement))
    for at, (words, named, asks, statement) in enumerate(clauses):
        following = list[str]()
        for later, names, _, _ in clauses[at + 1 : at + 7] if named else ():
            if names:
                break
            following += later[: 2 * _NEARBY]
        for option, start, end in named:
            before, after = words[max(0, start - _NEARBY) : start], words[end : end + _NEARBY]
            rest = _spaced((*after, *following))
            yield _Mention(option, _spaced(before), _spaced(after), rest, asks, statement)


def _named(
    spelling: Spelling, words: tuple[str, ...], in_numbers: bool
) -> Iterator[tuple[str, int, int]]:
    """After "I will", even a loose spelling such as "allow it" names an option."""
    found = list(spelling.named_in(words, in_numbers=in_numbers))
    yield from found
    if not found and (chooses := _CHOOSES.match(_spaced(words))):
        start = chooses[0].count(" ")
        if len(words) - start <= _NEARBY and (option := spelling.look_up(_spaced(words[start:]))):
            yield option, start, len(words)


def _spaced(words: tuple[str, ...]) -> str:
    return "".join(f"{word} " for word in words)


def _is_chosen(mention: _Mention) -> bool:
    """As in "so I will pass"."""
    unsure = _SUPPOSED.search(mention.before) or _NEGATION.search(mention.before) or mention.asks
    compared = _REFUSED.search(mention.before) or _OUTDONE.search(mention.before)
    is_possessive = mention.after.startswith("s ")
    return bool(_CHOSEN.search(mention.before)) and not (unsure or compared or is_possessive)


def _is_called_best(mention: _Mention) -> bool:
    """As in "passing is the best move"."""
    clause = mention.before + mention.after
    if mention.asks or any(each.search(clause) for each in (_NEGATION, _SUPPOSED, _DRAWBACK)):
        return False
    return bool(_VERDICT.match(mention.after)) and bool(_BEST.search(mention.after))


def _is_praised(mention: _Mention) -> bool:
    """As in "passing lets me keep my card" and "a challenge would be wiser"."""
    verdict = _spaced(tuple(mention.after.split()[:6]))
    if _HELPS.match(verdict):
        return not _NEGATION.search(mention.before)
    is_judged = _VERDICT.match(verdict) or _WOULD.match(verdict)
    is_denied = _NEGATION.search(verdict) or _DRAWBACK.search(verdict)
    return bool(is_judged and _PRAISE.search(verdict) and not is_denied)


def _is_bystander(mention: _Mention, choice: str) -> bool:
    """Whether a seat is turned down, or only figures in what is said of the chosen seat.

    Finding fault with a seat does not set it aside, since that may be the reason to vote for it.
    """
    _, before, after, rest, asks, _ = mention
    if asks or _TURNS.search(rest) or _VERDICT.match(after) or after.startswith("as "):
        return False
    if _REFUSED.search(before):
        return len(_NEGATION.findall(before)) < 2 and not _SUPPOSED.search(before)
    subject = _THEY.match(before)
    is_of_the_choice = subject and subject[0].strip() in (choice.lower(), "he", "she")
    return bool(is_of_the_choice) and not _COMPARES.search(before)


def _is_set_aside(mention: _Mention) -> bool:
    """Whether an option is turned down, or spoken of as another seat's or another turn's move."""
    _, before, after, rest, asks, _ = mention
    negations = len(_NEGATION.findall(before))
    if asks or negations > 1:  # "Why not challenge?" and "I cannot afford not to challenge."
        return False
    if _REFUSED.search(before):
        if _SUPPOSED.search(before) or _DRAWBACK.search(before):
            return False  # "If I do not challenge, I lose" and "It is too risky not to challenge."
        is_subject = _VERDICT.match(after) or _WOULD.match(after)  # "Not challenging is fatal."
        return not (is_subject and not _PRAISE.search(after))
    if _OUTDONE.search(before):
        return not negations and not _DRAWBACK.search(before)
    if _TURNS.search(rest) or _PRAISE.search(before + after):
        return False
    subject = _THEY.search(before)
    if _THEIRS.search(before) or (subject and not _MINE.search(before, subject.end())):
        return True
    if _LATER.search(after):
        return " now " not in f" {rest}"
    # It is weighed and found wanting: "If I pass, the block stands."
    weighed = rest if _SUPPOSED.search(before) or _WOULD.search(after) else after
    drawback = _DRAWBACK.search(weighed)
    if not drawback or negations or _PRAISE.search(rest) or _CONCEDES.search(rest):
        return False
    return not _SPARES.search(weighed[: drawback.end() + 12])
