"""Reads and writes the answer in which a leader proposes a team.

A reply may give the names in any order. The stored answer lists them in seat order.
"""

import re
from collections.abc import Iterable
from functools import cache, partial
from itertools import combinations

from kibitz.core import BadReply, Composed, IllegalAction, name, names, seat_of
from kibitz.core.reading import Spelling, read_choice
from kibitz.core.seats import NAMES

_ANY_NAME = "|".join(NAMES)
_NAME = re.compile(rf"(?<![^\W_])(?:{_ANY_NAME})(?![^\W_])", re.IGNORECASE | re.ASCII)
_PREFACE = re.compile(
    r"(?:[\s*_`#$\"'\u201c\u2018\u2019\u2014()\[\]{}<>.,;:!?-]|\\(?:boxed|text(?:bf)?)\b"
    r"|(?:i(?=['\u2019]| (?!and\b)[a-z])|ll|will|my|the|a|is|of|team|proposal|proposed?|nominate"
    r"|choose|pick|select|send|take|for|quest(?: [1-5])?)\b)*",
    re.IGNORECASE,
)
# This pattern matches one member of a team. The leader may name itself in several ways, such as
# "Ann (me)", "myself (Ann)" or "I", and each counts as a single member.
_MEMBER = re.compile(
    rf"(?:(?:player )?(?P<who>{_ANY_NAME})(?P<aside>[*_`]* ?\((?:me|myself)\))?"
    rf"|(?:myself|me|i(?![ '\u2019](?!and\b)[a-z]))(?: ?\((?P<also>{_ANY_NAME})\))?)"
    r"(?![a-z0-9])",
    re.IGNORECASE | re.ASCII,
)
_BETWEEN = re.compile(
    r"(?:[\s*_`\"'\u201c\u201d,;+&\u3001\uff0c]|(?<=\w)-(?=\w)|\b(?:and|with|plus)\b)+",
    re.IGNORECASE,
)
_AND_ME = re.compile(r"\b(?:and|with|plus) (?:maybe )?(?:me|myself)\b", re.IGNORECASE)
_FILLERS = ("as", "on", "this", "team", "quest", *"12345")


def spelled(team: Iterable[int]) -> str:
    return " ".join(map(name, sorted(team)))


def members(action: str) -> tuple[int, ...]:
    return tuple(map(seat_of, action.split()))


@cache
def every_team(seats: int, size: int) -> tuple[str, ...]:
    return tuple(map(spelled, combinations(range(seats), size)))


def composed(seats: int, size: int, leader: int) -> Composed:
    options = every_team(seats, size)

    def check(action: str) -> None:
        if action not in options:
            raise IllegalAction(
                f"A team is {size} different players out of {names(range(seats))}, "
                f"written in seat order with spaces between."
            )

    read, everyone = partial(_read, seats, size, leader), NAMES[:seats]
    return Composed(read, check, lambda lots: lots.pick(options), (size, everyone))


def _read(seats: int, size: int, leader: int, line: str) -> str:
    team, comment = _leading_names(line, leader)
    plainly = f'The names of {size} players, and nothing more, must follow "Answer:" on its line.'
    named = {_seat(who) for who in _NAME.findall(comment)}
    if _AND_ME.search(comment):
        named.add(leader)
    if len(team) < size or named - set(team):
        raise BadReply("unreadable", plainly)
    action = spelled(team)
    # Any text after the names is checked by the same rules as text after any other answer, so the
    # team is refused if that text makes the choice unclear.
    try:
        read_choice(f"Answer: {action}{comment}", Spelling([action], lambda _: (), _FILLERS, ()))
    except BadReply:
        raise BadReply("unreadable", plainly) from None
    if max(team) >= seats:
        raise BadReply("illegal", f"{name(max(team))} is not at this table.")
    if len(team) > size:
        raise BadReply("illegal", f"This team has {size} players, and you named {len(team)}.")
    return action


def _leading_names(line: str, leader: int) -> tuple[list[int], str]:
    """Returns the seats listed at the start of `line`, without repeats, and the rest of it."""
    team, end = list[int](), 0
    gap = _PREFACE.match(line)
    while gap and (member := _MEMBER.match(line, gap.end())):
        who = member["who"] or member["also"]
        seat = _seat(who) if who else leader
        if (member["aside"] or member["also"]) and seat != leader:
            raise BadReply("unreadable", f"You are {name(leader)}, not {name(seat)}.")
        if seat not in team:
            team.append(seat)
        end = member.end()
        gap = _BETWEEN.match(line, end)
    return team, line[end:]


def _seat(who: str) -> int:
    return seat_of(who.capitalize())
