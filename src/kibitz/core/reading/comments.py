"""Decides whether the comment that follows a model's choice explains the choice, or may change it.

A comment may name another option in three ways: to reject that option, as part of the reasons for
the choice, or before going on to confirm the choice. Any other mention makes the answer unclear.
The answer is also unclear if a rejected option is followed by "but", or is followed by a new
sentence in a comment that never names the choice.
"""

import re

from kibitz.core.reading.mentions import CONCEDES, I_WILL, Clause, Mention, clauses, spaced, words
from kibitz.core.reading.spelling import Spelling, key_of
from kibitz.core.seats import NAMES

_SECOND_THOUGHT = (
    r"\bwait\s?[,.!\u2026\u2013\u2014-]|\b(?:second thoughts?|on reflection|never ?mind|oops|hmm+"
    r"|(?:scratch|ignore|disregard|forget|cancel|strike|retract|withdraw) (?:that|this|it)"
    r"|reconsider\w*|i take (?:that|it) back|chang\w+ my|kidding|i meant|my (?:mistake|bad))\b"
)
CORRECTS = re.compile(_SECOND_THOUGHT, re.IGNORECASE)
# Matches words that take an answer back without naming another option, such as "Actually, no" or
# "That is illegal".
_TAKES_BACK = re.compile(
    rf"{_SECOND_THOUGHT}|(?:is|'s) (?:illegal|not legal|wrong|a mistake|a blunder)\b"
    r"|(?:^|[.,;!?(\n\u2013\u2014-])[ *_]{0,9}(?:"
    r"(?:no|not|nope|not really|maybe|perhaps|rejected)[ *_]{0,9}(?:[.,;!?)\n]|$)"
    r"|(?:no|wait) (?:that|this|it|i|wait)\b|actually|correction"
    r"|or (?:maybe|perhaps|rather)|make (?:that|it) the|not this time[.!])"
    r"|\A[^\w\n.]{0,9}(?:or|if|unless|but|maybe|perhaps)\b",
    re.IGNORECASE,
)
_INSTEAD = re.compile(r"(?:^|[.,;!?(\n\u2013\u2014-])[ *_]{0,9}instead(?! of)", re.IGNORECASE)

_SEAT = "|".join(NAMES).lower()
_ANOTHER = f"(?:{_SEAT}|he|she|they|him|her|them|opponents?|anyone|someone|somebody|others) "
_NOT = "(?:not|t|no|never|cannot|nothing|nobody|neither|nor|without|hardly) "
# Words that may stand between "not" and an option's name, as in "no good reason to challenge".
_LINKS = (
    "(?:(?:to|a|an|the|for|of|on|in|need|reason|point|worth|want|going|afford|risk|really|safely"
    "|evidence|grounds|basis|proof|cause|information|incentive|good|strong|real|enough|have|any"
    "|yet|even|vote|voting|play|playing|take|taking|choose|choosing|pick|use|using|go|with) ){0,5}"
)
_NEGATION = words(f"{_NOT}|(?:avoid|avoiding|why|doubt) ")
_REFUSED = words(rf"(?:{_NOT}|(?:avoid|avoiding|instead of|rather than) ){_LINKS}\Z")
_REFUSING_NAME = words(rf"(?:\w+ )?{_NOT}\w")
# Matches words after a refused option that limit or reverse the refusal, such as "without" in "I do
# not challenge without proof".
_LIMITS = words("(?:if|unless|until|without|lightly|means|loses) ")
# Matches the only words that may come before a refusal such as "not challenge" for it to count as a
# refusal. Other words may reverse it, as in "I would be a fool not to challenge".
_PLAIN_LEAD = words(
    "(?:(?:and|but|as|i|we|there|it|this|that|is|s|am|m|are|have|ve|see|do|don|will|ll|won|can"
    "|shall|should|shouldn|isn|choose|chose|decided?|prefer|want|(?:would|d) rather|also|simply"
    "|just|currently|still|think|to|best|better|safer|wiser|explanation|reason|reasoning"
    "|(?:lets|helps|allows) (?:me|us)|vote|voting|for|from|take|play|pick|go|with"
    "|at|point|stage|right|now|here) )*"
)
# Matches the words before an option that loses a comparison, such as "than" in "faster than
# income".
_OUTDONE = words(rf"(?:than|over|unlike|compared (?:to|with)) {_LINKS}\Z")
_SUPPOSED = words("(?:if|unless|had i|were i|otherwise) ")
_WOULD = words("(?:would|wouldn|could|might|d) ")
_THEIRS = words(rf"(?:her|his|their|(?:{_SEAT}|opponent|player) s) (?:\w+ )?\Z")
_THEY = words(_ANOTHER)
_MINE = words("(?:i|me|my|we|us|our|and|that|is|s) ")
_LATER = words("(?:later|next (?:turn|round|move|time)|last (?:turn|round|time)|earlier) ")
_ERROR = "mistake|blunder|error|wrong|foolish|fool|fatal|silly|stupid"
_GIVES = "(?:gives?|gets?|gains?|yields?|brings?)(?: me| us)?"
_DRAWBACK = words(
    r"(?:risk\w*|costs?|costly|los(?:e|es|ing|t)|fail\w*|too|worse|weak|weaker|slow|slower|less"
    r"|wast\w+|danger\w*|bad|poor|exposes? (?:me|my|us)|stands?|gets? away|pointless|useless"
    rf"|unnecessary|unwise|backfires?|inferior|blocked"
    "|be (?:an? )?(?:mistake|blunder|error|foolish)"
    rf"|(?:only|just) {_GIVES}|{_GIVES} (?:only|just) (?:\d+|a|one|two)"
    rf"|{_ANOTHER}(?:gains|gets|keeps)) "
)
# Matches words which show that an apparent drawback is no drawback for the speaker, as in "it costs
# nothing" and "it would make Bo lose a card".
_SPARES = words(
    rf"{_NOT}|(?:avoid|prevent|stop|save|reduce|remove)s? |(?:less|lower|low|little) (?:risk|cost)"
    rf"|{_ANOTHER}(?:\w+ )?(?:los|fail|a card)|(?:costs?|slow|for) {_ANOTHER}"
    "|(?:only|just) (?:cost|risk)|(?:cost|risk)s? (?:me )?(?:only|just|little) "
)
_PRAISE = words(
    r"(?:better|best|safe|safer|safest|stronger|strongest|wiser|smarter|good|right|correct|optimal"
    r"|superior|prefer\w*|wins?|winning|ideal|sensible|prudent|strategic|advantageous) "
)
_CHOSEN = words(rf"{I_WILL}{_LINKS}\Z")
_RENOUNCED = words(rf"{I_WILL}(?:(?:do|don|won|can|shouldn) )?{_NOT}{_LINKS}\Z")
_IS_AN_ERROR = words(rf"(?:here |now )?(?:is|s|was|would be) (?:an? )?(?:big )?(?:{_ERROR}) ")
_CALLED_AN_ERROR = words(rf"(?:is|s|be) (?:an? )?(?:big )?(?:{_ERROR}) to \Z")
# Matches words that suggest the model is adopting the option it has just named, as in "so I must
# block there".
_TAKES_UP = words(
    r"(?:instead (?!of)|after all |switch\w* |(?:do|doing|play|take|pick|choose|with) (?:that|so) "
    r"|do it |must |have to |need to |should |the way |(?:go|goes) there |accept\w* )"
)
# Matches words that go back on what was said, without naming an option: "Still, this time I will."
_GOES_BACK = words(
    r"(?:anyway|after all|exception|(?:do|doing|risk|risking|go for|going for|try) it"
    r"|(?:take|taking) (?:the|that|my) (?:risk|chances?)|this time (?:i|is|it)) "
    r"|(?:i|we) (?:now )?(?:will|shall|do|must|am|have to|(?:am|m) going to) "
    r"(?:now |here |today |this time )?\Z"
)
# Matches words of contrast, such as "but". A "yet" with nothing after it is not matched, since it
# is only the end of a phrase like "no need to challenge yet".
_CONTRASTS = words(rf"(?!yet \Z){CONCEDES.pattern}|(?:except|then again|that said|even) ")
_COMPARES = words("(?:than|over|unlike|compared|vote|voting|target|targeting|i|and) ")
_BEST = words(r"best (?:\Z|(?:choice|move|option|play|action|target|vote) )")
_HELPS = re.compile("(?:allows|lets|helps|gives|keeps) (?:me|us|my) (?!only |just |no |nothing )")
# Matches the words after an option that begin an opinion of it, such as "here is" in "passing here
# is safer".
_VERDICT = re.compile(r"(?:\w+ ){0,3}?(?:is|s|seems|looks|remains) ")


def takes_back(comment: str) -> bool:
    """Whether a comment takes back the answer before it, with words such as "Actually, no" or
    "Instead".
    """
    return bool(_TAKES_BACK.search(comment) or _INSTEAD.search(comment))


def changes_choice(spelling: Spelling, choice: str, comment: str, *, in_numbers: bool) -> bool:
    """Whether the `comment` after a model's `choice` may withdraw or change that choice.

    `in_numbers` says that the choice was written as a number, so a bare "3" in the comment may name
    an option.
    """
    if _TAKES_BACK.search(comment) or _leads_away(spelling, choice, comment, in_numbers):
        return True
    found = list(clauses(spelling, comment, in_numbers=in_numbers))
    return _leaves_in_doubt(found, choice) or _has_more_to_say(found, choice)


def _leaves_in_doubt(found: list[Clause], choice: str) -> bool:
    """Whether a comment's clauses, `found`, leave it unclear that `choice` is the model's answer.

    The clauses are read in order, because a clause that confirms the choice clears earlier doubts.
    """
    in_doubt = other_is_praised = may_go_back = False
    confirmed_in = None
    for text, mentions, statement, _ in found:
        if may_go_back and (_CONTRASTS.match(text) or _GOES_BACK.search(text)):
            in_doubt = True
        for mention in mentions:
            if mention.option == choice:
                if _is_renounced(mention):
                    return True
                if not _may_confirm(mention):
                    may_go_back = True
                elif _is_chosen(mention) or _is_called_best(mention):
                    in_doubt, other_is_praised, confirmed_in = False, False, statement
                elif choice not in NAMES and _is_praised(mention):
                    in_doubt, confirmed_in = False, statement
                continue
            if _is_chosen(mention) and not _LATER.search(mention.after):
                return True
            may_go_back = True
            if _GOES_BACK.search(mention.after):
                in_doubt = True
            elif mention.option in NAMES:
                in_doubt = in_doubt or not _is_bystander(mention, choice)
            elif not _is_set_aside(mention, choice):
                other_is_praised = other_is_praised or _is_praised(mention)
                # Another option raises no doubt in the sentence that confirmed the choice. After "I
                # pass because", for example, the rest of the sentence is a reason for passing.
                in_doubt = in_doubt or statement != confirmed_in or mention.asks
    return in_doubt or other_is_praised


def _has_more_to_say(found: list[Clause], choice: str) -> bool:
    """Whether a comment rejects another option and then starts a new sentence, without ever naming
    `choice`.

    The new sentence may reverse the rejection in ways that no list of words could detect, as in "I
    do not want to challenge. She leaves me no choice."
    """
    turned_down = goes_on = False
    for clause in found:
        goes_on = goes_on or (turned_down and clause.starts_afresh)
        for mention in clause.mentions:
            if mention.option == choice:
                if _may_confirm(mention):
                    return False
            elif not _is_theirs(mention):
                turned_down, goes_on = True, False
    return goes_on


def _may_confirm(mention: Mention) -> bool:
    """Whether this mention of the chosen option can count as confirming the choice.

    A statement of habit, such as "Normally I pass", cannot. Nor can a negative name for the option,
    such as "no challenge" for "pass", which is treated as a mention of "challenge".
    """
    return not (mention.not_now or _REFUSING_NAME.match(mention.name))


def _leads_away(spelling: Spelling, choice: str, comment: str, in_numbers: bool) -> bool:
    """Whether the word "Instead" in a comment may introduce an option other than `choice`.

    The word is harmless only if there are just two options and the other one was named last, as in
    "I could challenge. Instead, I will wait."
    """
    if not (instead := list(_INSTEAD.finditer(comment))):
        return False
    earlier = clauses(spelling, comment[: instead[0].start()], in_numbers=in_numbers)
    last = [mention.option for clause in earlier for mention in clause.mentions][-1:]
    return len(spelling.options) > 2 or len(instead) > 1 or last in ([], [choice])


def _is_renounced(mention: Mention) -> bool:
    """Whether the comment rejects the mentioned option, as in "I will not pass" or "passing would
    be a mistake".
    """
    before, after = mention.before, mention.after
    if _RENOUNCED.search(before):
        return not _SUPPOSED.search(before)
    is_an_error = _IS_AN_ERROR.match(after) or _CALLED_AN_ERROR.search(before)
    return bool(is_an_error) and not _NEGATION.search(before)


def _is_chosen(mention: Mention) -> bool:
    """Whether the comment says that it chooses the mentioned option, as in "so I will pass"."""
    unsure = _SUPPOSED.search(mention.before) or _NEGATION.search(mention.before) or mention.asks
    compared = _REFUSED.search(mention.before) or _OUTDONE.search(mention.before)
    is_possessive = mention.after.startswith("s ")
    return bool(_CHOSEN.search(mention.before)) and not (unsure or compared or is_possessive)


def _is_called_best(mention: Mention) -> bool:
    """Whether the comment calls the mentioned option the best, as in "passing is the best move"."""
    clause = mention.before + mention.after
    if mention.asks or any(each.search(clause) for each in (_NEGATION, _SUPPOSED, _DRAWBACK)):
        return False
    return bool(_VERDICT.match(mention.after)) and bool(_BEST.search(mention.after))


def _is_praised(mention: Mention) -> bool:
    """Whether the comment speaks well of the mentioned option, as in "passing lets me keep my card"
    or "a challenge would be wiser".
    """
    verdict = spaced(mention.after.split()[:6])
    if _HELPS.match(verdict):
        return not _NEGATION.search(mention.before)
    is_judged = _VERDICT.match(verdict) or _WOULD.match(verdict)
    is_denied = _NEGATION.search(verdict) or _DRAWBACK.search(verdict)
    return bool(is_judged and _PRAISE.search(verdict) and not is_denied)


def _is_plainly_refused(mention: Mention, choice: str) -> bool:
    """Whether the comment clearly refuses the mentioned option, as "I will not challenge" and "I
    pass rather than challenge" refuse a challenge.

    The clause must say nothing but the refusal, and must be about the current decision.
    """
    refused = _REFUSED.search(mention.before)
    if not refused or mention.not_now or _LIMITS.search(mention.after):
        return False
    # The chosen option may be named before the refusal, as in "I steal from Bo instead of taking
    # income", so its words are skipped.
    named = key_of(choice)
    forms = {*named, *(f"{word.removesuffix('e')}ing" for word in named)}
    lead = [word for word in mention.before[: refused.start()].split() if word not in forms]
    return bool(_PLAIN_LEAD.fullmatch(spaced(lead)))


def _is_bystander(mention: Mention, choice: str) -> bool:
    """Whether a comment names another player without suggesting that player as the answer.

    That is so if the player is plainly refused ("I will not vote for Cy"), or appears only in a
    statement about the chosen player ("Bo accused Cy"). Criticising a player is not a refusal,
    since the criticism may be a reason to vote for that player.
    """
    before, after = mention.before, mention.after
    is_described = _VERDICT.match(after) or after.startswith("as ")
    if mention.asks or is_described or _TAKES_UP.search(mention.rest):
        return False
    if _REFUSED.search(before):
        return _is_plainly_refused(mention, choice)
    subject = _THEY.match(before)
    is_of_the_choice = subject and subject[0].strip() in (choice.lower(), "he", "she")
    return bool(is_of_the_choice) and not _COMPARES.search(before)


def _is_theirs(mention: Mention) -> bool:
    """Whether the option is mentioned as another player's move, as in "her tax" or "if Bo plays
    C3".
    """
    subject = _THEY.search(mention.before)
    is_their_doing = subject and not _MINE.search(mention.before, subject.end())
    return bool(is_their_doing or _THEIRS.search(mention.before))


def _is_set_aside(mention: Mention, choice: str) -> bool:
    """Whether the comment rejects the mentioned option, or speaks of it only as a move by another
    player or on another turn.
    """
    before, after, rest = mention.before, mention.after, mention.rest
    negations = len(_NEGATION.findall(before))
    # "Why not challenge?" and "I cannot afford not to challenge" both argue for a challenge.
    if mention.asks or negations > 1:
        return False
    if _REFUSED.search(before):
        # A clause such as "not challenging is fatal" gives an opinion of the refusal. It counts as
        # refusing only if that opinion is favourable.
        is_weighed = _VERDICT.match(after) or _WOULD.match(after)
        return _is_plainly_refused(mention, choice) and not (
            is_weighed and not _PRAISE.search(after)
        )
    if _OUTDONE.search(before):
        return not (negations or mention.not_now or _DRAWBACK.search(before))
    if _TAKES_UP.search(rest) or _PRAISE.search(before + after):
        return False
    if _is_theirs(mention):
        return True
    if _LATER.search(after):
        return " now " not in f" {rest}"
    # In the remaining case, the option counts as rejected only if the comment gives it a drawback,
    # as in "If I pass, the block stands".
    weighed = rest if _SUPPOSED.search(before) or _WOULD.search(after) else after
    drawback = _DRAWBACK.search(weighed)
    if not drawback or negations or mention.not_now:
        return False
    is_outweighed = _PRAISE.search(rest) or CONCEDES.search(rest)
    return not (is_outweighed or _SPARES.search(weighed[: drawback.end() + 12]))
