"""Regular expressions for the ways in which English links a role or a side to a player.

A "label" is the word for a role or side, such as "wolf" or "evil". Each pattern is matched against
the part of one clause that comes before or after a label.
"""

import re

from kibitz.kit.hearing.clauses import GROUP, NAME
from kibitz.kit.hearing.vocabulary import LOOKED

_ADVERB = (
    r"(?:(?!(?:ally|bully|family)\b)\w+ly|not|no|never|just|also|both|all|each|still|now|indeed|too"
    r"|in fact|100%|confirmed|even|so|very|pure|did|do|does|has|have|had|always|to be|myself)"
)
_FILLER = r"and|but|yet|so|then|because|since|well|ok|okay|yes|yeah|fine|sure enough"
_OPENER = rf"(?:(?:{_FILLER}|{_ADVERB}) ){{0,4}}"
_FUNCTION = rf"(?:of|to|for|with|by|on|in|at|from|about|against|that|is|was|as|the|an?|{NAME})"
_ARTICLE = r"(?:an?|the|your|our|another|one)"
_NOUN_START = (
    rf"(?:{_ADVERB} ){{0,3}}(?:(?:one of|an? member of|part of|on|in) (?=the |our ))?"
    rf"(?:{_ARTICLE} (?:one and only |(?!{_FUNCTION} |fake |false )[\w'-]+ ){{0,2}}"
    r"|(?:(?:plain|regular|vanilla|simple|loyal|evil|good|innocent|team|on team) ){0,2})"
)
_BEING = (
    r"is|am|are|was|were|has been|have been|remains?|turn(?:ed|s) (?:out|up)|check(?:ed|s) out"
    r"|(?:came|comes?) (?:back|up|out)|show(?:ed|s)(?: up)?|flipped|returned|reads?|scanned"
    r"|(?:(?:was|were|is) )?(?:found|revealed|shown|confirmed|identified|cleared|dealt|given"
    r"|assigned)|started(?: out| off| the \w+)?|began|woke(?: up)?|drew|became|says|said"
)
_RESULT = r"(?:check|result|answer|vision|investigation|reading|peek|scan|look|target|verdict)s?"

LINK = re.compile(
    rf"(?:(?:^| )(?P<verb>{_BEING}|has|had|have|holds|held|got|get|saw|found|received)|'s)"
    rf"(?: (?:not |\w+ly )?as)? {_NOUN_START}$"
)
"""Matches a linking verb and the words from there up to a role, such as "is a" in "Bo is a Wolf",
or "came back as a" in "she came back as a Wolf".
"""
SUBJECT = re.compile(
    rf"(?:(?P<before>\w+) )??\b(?P<who>{GROUP}|i|my|mine|he|she|his|hers?|you|your|they|who|it"
    rf"|which|that|both|neither|former|latter)(?: of them)?(?:'s)?"
    rf"(?P<thing>(?: \w+)? (?:card|role|loyalty|alignment|{_RESULT})|)(?: {_ADVERB}){{0,3}}$"
)
TAKES_AN_OBJECT = re.compile(r"of|to|for|with|without|by|on|against|from|(?!morning)\w+ing")
"""Matches a word that makes the next name an object and not the subject, such as "with" in "a team
with Bo is good".
"""
NO_SUBJECT = re.compile(rf"{_OPENER}$")
RESULT = re.compile(rf"\b(?:{_RESULT}|lady)\b")
RESULT_AS = re.compile(
    rf"(?:(?P<verb>\bi (?:have|got|saw)|\b(?:{LOOKED}|identified|confirmed|cleared|found"
    rf"|showed|shows|exposed|caught|marked)(?: me)?) |^(?:and )?)(?P<who>{GROUP}|him|her)"
    rf" (?:as|to be) {_NOUN_START}$"
)
"""Matches the words before a role that is given with "as" or "to be", such as "identified Bo as a"
in "my check identified Bo as a Wolf".
"""
FRAGMENT = re.compile(
    rf"(?:\W*(?:night|n|day) ?\w+ |\d+ )?{_OPENER}(?:result )?(?P<who>{GROUP} )?{_NOUN_START}$"
)
"""Matches the words before a role in a clause with no verb, such as "Bo not a Wolf" or "Wolf"."""
NOUN = re.compile(rf"(?: (?:players?|ones?|pair|team|card|{_RESULT}))?")
NAMES_AFTER = re.compile(
    rf"{NOUN.pattern} (?:is|are|was|were|in|in front of|on|for)"
    rf"(?: \w+ly)? (?P<who>{GROUP}|(?<=is )me\b)(?!'| or\b)"
)
"""Matches the words after a role that name its holders, as in "the spies are Bo and Cy"."""
ONLY_NAMES = re.compile(rf"(?:(?:and )?(?:it is|they are|they were) )?{GROUP}$")
HEADING = re.compile(
    rf"(?:.*\b(?:found|caught|got|have|saw|shown) )?{_OPENER}(?:(?:two|three|\d) )?{_NOUN_START}$"
)
"""Matches the words that may precede a role whose holders are named after it, such as "I found a"
in "I found a Wolf: Bo".
"""
LOOKED_AT = re.compile(
    rf"\b(?:{LOOKED}|picked|chose|{_RESULT})(?: (?:at|on|into|was|went to))?"
    rf" (?P<who>{GROUP}|him\b|her\b)|\b(?:lady|moderator) (?:\w+ me|on) (?P<shown>{GROUP})"
    rf"|(?P<passive>{GROUP}) was (?:{LOOKED}|my (?:[\w-]+ )?{_RESULT})"
)
ELLIPSIS = re.compile(rf"{_OPENER}(?:{GROUP}|i|he|she|who) (?:is|am|was)(?: not)?$")
"""Matches a clause that leaves out the role last mentioned, such as "I am" in "Bo is not the Seer.
I am".
"""

OWN = re.compile(
    rf"(?:\bi am revealing as|\b(?:makes|making) me|\bme down as|\bmy role as"
    rf"|(?:^(?:hard )?|\bi (?:am |will )?(?:hard )?)(?:claim(?:ing)?|play(?:ing)?(?: as)?)"
    rf"|\bi (?:am )?(?:\w+ ){{1,3}}(?:out|forward|myself) as|^this is|^(?:my )?role"
    rf"|\bi (?:have|had|know) (?:\w+ )?as|\bfrom(?= your)) {_NOUN_START}$"
)
"""Matches the ways to claim a role without saying "I am" just before it, as in "I claim Seer"."""
AS = re.compile(rf"{_OPENER}(?:speaking )?(?:as|being) {_NOUN_START}$")
SPEAKER = re.compile(r" ?(?:i|my|me|let|here|there|it|all|we|this)\b")
"""Matches the words that must follow a phrase like "as the Seer" for that phrase to be about the
speaker, such as "I" in "As the Seer, I checked Bo".
"""
OWN_AFTER = re.compile(
    rf"(?:'s| is)?(?: right)? (?:here|speaking|reporting|checking in)$"
    rf"| (?:claim|report|log|update|reveal|{_RESULT})$"
)
"""Matches the words after a role that claim it for the speaker, as in "Seer here"."""
OWN_POWER = re.compile(rf" (?:{_RESULT}|action|power|ability|role|card|night)\b")
"""Matches a noun after a role that refers to its power or card, as in "my Seer check"."""

ENDS = re.compile(
    rf"$|\s*[^\w\s'-]| (?:{_FUNCTION}(?<! is)(?<! was)|i|we|he|she|you|this|last|too|here|now|card"
    rf"|role|{_RESULT}|player|guy|member|pair|team|side|all|like|after|before|today|tonight"
    r"|yesterday|again|though|anyway|myself|lol|btw|\w+ly|\w+ing)\b"
)
"""Matches what may follow a role's name when it really means the role. Any other word makes the
name part of a longer phrase, as in "wolf hunter".
"""
IDIOM = re.compile(r" (?:to|for|with|at|about|of|that|on (?!night|the first)|team|side|\w+ing)")
"""Matches the words after an adjective such as "good" which show that it does not name a side, as
in "I am good with this team".
"""
DENIAL = re.compile(r"\b(?:not|no|never|neither|nor|nobody|none)\b")
DEALT = re.compile(r"\b(?:started|starting|began|woke|dealt|drew|original(?:ly)?)\b")
CHANGED = re.compile(r"\b(?:now|became|new|then)\b")
