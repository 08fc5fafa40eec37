"""Writes moves as text, and parses them back.

An example is `road 12-17; bank 4 wool for 1 ore; end "A few words."`
"""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from kibitz.core import BadReply, Event, name, seat_of
from kibitz.core.seats import NAMES
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import Edge, edge_between
from kibitz.games.catan.cards import KINDS, NOTHING, RESOURCES, Cards, counted
from kibitz.games.catan.events import edge_name


@dataclass(frozen=True)
class Roll(Event):
    """The move of rolling the dice.

    It is never announced as an event, and neither is `End`, because the events that follow show
    that the move was made.
    """


@dataclass(frozen=True)
class End(Event):
    pass


Moves = tuple[Event, ...]


def write(moves: Iterable[Event], words: str = "") -> str:
    text = "; ".join(map(written, moves))
    return f"{text} {json.dumps(words, ensure_ascii=False)}" if words else text


def written(move: Event) -> str:
    match move:
        case End():
            return "end"
        case Roll():
            return "roll"
        case ev.RoadBuilt(_, edge):
            return f"road {edge_name(edge)}"
        case ev.Settled(_, corner):
            return f"settle {corner}"
        case ev.CityBuilt(_, corner):
            return f"city {corner}"
        case ev.Bought():
            return "buy card"
        case ev.RobberMoved(_, letter, victim, knight):
            theft = "" if victim is None else f" rob {name(victim)}"
            return f"{'knight' if knight else 'robber'} {letter}{theft}"
        case ev.RoadBuildingPlayed(_, edges):
            return f"free roads {' '.join(map(edge_name, edges))}"
        case ev.PlentyPlayed(_, cards):
            return f"plenty {' '.join(RESOURCES[k] for k in KINDS for _ in range(cards[k]))}"
        case ev.MonopolyPlayed(_, resource):
            return f"monopoly {resource}"
        case ev.Discarded(_, cards):
            return f"discard {_listed(cards)}"
        case ev.BankTraded(_, give, get):
            return f"bank {_listed(give)} for {_listed(get)}"
        case ev.Offered(_, to, give, get):
            whom = "" if to is None else f"{name(to)} "
            return f"offer {whom}{_listed(give)} for {_listed(get)}"
        case ev.Countered(_, give, get):
            return f"counter {_listed(give)} for {_listed(get)}"
        case ev.Accepted():
            return "accept"
        case ev.Declined():
            return "decline"
        case ev.Traded(_, partner):
            return f"trade with {name(partner)}"
        case ev.Withdrew():
            return "no trade"
    raise ValueError(f"{move} is not a move.")


def _listed(cards: Cards) -> str:
    return " ".join(counted(cards))


_TOKEN = re.compile(r"->|<-|[0-9]+|[^\W\d_]+|\S")
_SAME = {
    other: word
    for word, others in {
        "wood": "woods lumber timber",
        "brick": "bricks clay",
        "wool": "wools sheep",
        "grain": "grains wheat",
        "ore": "ores stone",
        "1": "one an",
        "2": "two",
        "3": "three",
        "4": "four",
        "for": "-> \u2192 get receive into",
        "road": "roads",
        "settle": "settlement",
        "card": "cards",
        "development": "dev",
        "rob": "steal robbing stealing",
        "decline": "reject refuse deny",
        "all": "everyone everybody anyone anybody",
        "bank": "port",
        "counter": "counteroffer",
        ";": "then",
    }.items()
    for other in others.split()
}
_IGNORED = {
    *("and", "at", "between", "build", "corner", "edge", "from", "hex", "move", "my", "of", "on"),
    *("intersection", "node", "place", "play", "the", "to", "vertex", "will", "with"),
    *"-\u2010\u2011\u2013\u2014,.:!*_`+&()[]{}",
}
_RESOURCE = f"(?:{'|'.join(RESOURCES)}) "
_CARDS = rf"(?:(?:\d\d? (?:x )?|a )?{_RESOURCE}(?:card )?)+"
_SEAT = f"(?:{'|'.join(NAMES).lower()}) "
_WHOM = f"(?:{_SEAT}|all |bank )"
_TERMS = (
    f"(?P<to>{_WHOM})?(?:i )?(?:give )?(?P<give>{_CARDS})(?P<to2>{_WHOM})?"
    f"(?:i )?for (?P<get>{_CARDS})(?P<to3>{_WHOM}(?!{_CARDS}|trade |give ))?"
)
_THEFT = f"(?P<hex>[a-z]) (?:(?:; )?(?:rob (?:a card )?)?(?P<victim>{_SEAT})|rob nobody )?"
_BACKWARDS = re.compile(f"{_RESOURCE}(?:card )?from (?:the )?{_WHOM}(?:, )?(?:i )?for ")
_BETWEEN_MOVES = re.compile("(?:; |i |a )*")
_Found = re.Match[str]


def _cards(words: str) -> Cards:
    cards = [*NOTHING]
    for count, resource in re.findall(rf"(?:(\d+) (?:x )?)?({_RESOURCE})", words):
        cards[RESOURCES.index(resource.strip())] += int(count or 1)
    return tuple(cards)


def _seat(word: str) -> int:
    return seat_of(word.strip().title())


def _edges(numbers: str) -> tuple[Edge, ...]:
    """Reads corner numbers as edges.

    An even count is read in pairs, so "1 2 3 4" is 1-2 and 3-4. An odd count is read as a chain, so
    "1 2 3" is 1-2 and 2-3.
    """
    corners = [int(number) for number in numbers.split()]
    pairs = list(pairwise(corners))
    return tuple(edge_between(*pair) for pair in (pairs if len(corners) % 2 else pairs[::2]))


def _settlement_with_road(seat: int, found: _Found) -> Moves:
    """Reads text such as "settle 19; road to 25", where the road starts at the new settlement."""
    corner, to = int(found[1]), int(found[2])
    return ev.Settled(seat, corner), ev.RoadBuilt(seat, edge_between(corner, to))


def _robbery(seat: int, found: _Found) -> Event:
    victim = _seat(found["victim"]) if found["victim"] else None
    return ev.RobberMoved(seat, found["hex"].upper(), victim, found[0].startswith("knight"))


def _trade(seat: int, found: _Found) -> Event:
    give, get, verb = _cards(found["give"]), _cards(found["get"]), found["verb"].strip()
    named = {found[group].strip() for group in ("to", "to2", "to3") if found[group]}
    named |= {verb} & {"bank"}
    if verb.startswith("counter") and not named:
        return ev.Countered(seat, give, get)
    if len(named) > 1 or not (named or verb == "offer"):
        raise BadReply("unreadable", 'Say "bank" or "offer", and name at most one player.')
    if named == {"bank"}:
        return ev.BankTraded(seat, give, get)
    return ev.Offered(seat, None if named <= {"all"} else _seat(*named), give, get)


_Form = tuple[str, Callable[[int, _Found], Event | Moves]]
_ANSWERS: tuple[_Form, ...] = (
    (f"(?:accept|yes) (?:{_SEAT}' s )?(?:offer |trade )?", lambda seat, _: ev.Accepted(seat)),
    (f"(?:decline (?:offer |trade )?(?:; )?)?(?P<verb>counter )(?:offer )?{_TERMS}", _trade),
    ("(?:decline|no|pass) (?:offer |trade )?", lambda seat, _: ev.Declined(seat)),
)
_MOVES: tuple[_Form, ...] = (
    ("(?:end|pass|done) (?:turn )?", lambda _, __: End()),
    ("roll (?:dice )?", lambda _, __: Roll()),
    (
        r"(?:free road|road building) (?:road )?(\d\d? \d\d? (?:road )?(?:\d\d? ){0,2})",
        lambda seat, found: ev.RoadBuildingPlayed(seat, _edges(found[1].replace("road", ""))),
    ),
    (
        r"road ((?:\d\d? ){2,12})",
        lambda seat, found: tuple(ev.RoadBuilt(seat, edge) for edge in _edges(found[1])),
    ),
    (r"settle (\d\d?) (?:; )?(?:a )?road (\d\d?) (?!\d)", _settlement_with_road),
    (r"settle (\d\d?) ", lambda seat, found: ev.Settled(seat, int(found[1]))),
    (r"(?:city|upgrade) (\d\d?) ", lambda seat, found: ev.CityBuilt(seat, int(found[1]))),
    ("buy (?:a |1 )?(?:development card|development|card) ", lambda seat, _: ev.Bought(seat)),
    (f"(?:knight (?:card )?(?:(?:; )?robber )?|robber ){_THEFT}", _robbery),
    (
        f"(?:year )?plenty (?:for |take )?({_CARDS})",
        lambda seat, found: ev.PlentyPlayed(seat, _cards(found[1])),
    ),
    (f"monopoly ({_RESOURCE})", lambda seat, found: ev.MonopolyPlayed(seat, found[1].strip())),
    (f"discard ({_CARDS})", lambda seat, found: ev.Discarded(seat, _cards(found[1]))),
    (f"(?P<verb>bank|offer|trade|give) (?:trade )?{_TERMS}", _trade),
    (
        f"(?:trade|accept) ({_SEAT})(?:' s (?:offer |counter |trade )?)?",
        lambda seat, found: ev.Traded(seat, _seat(found[1]), NOTHING, NOTHING),
    ),
    # A bare "accept" names no partner, so the seat's own number is put in as a placeholder.
    # `legal.completed` replaces it if only one seat is willing to trade.
    ("accept ", lambda seat, _: ev.Traded(seat, seat, NOTHING, NOTHING)),
    ("(?:no trade|decline|cancel) ", lambda seat, _: ev.Withdrew(seat)),
)
_FORMS = {
    answering: [(re.compile(pattern), make) for pattern, make in forms]
    for answering, forms in ((True, _ANSWERS + _MOVES), (False, _MOVES + _ANSWERS))
}
_HOW = {
    "road": "A road needs both of its corners, joined by a hyphen.",
    "settle": "A settlement needs the number of one corner.",
    "city": "A city needs the number of one corner.",
    "buy": 'Write "buy card" for each development card. Resources come by "bank" or "offer".',
    "robber": 'Write "robber", the letter of a hex, and then "rob" and a name if there is one.',
    "knight": 'Write "knight", the letter of a hex, and then "rob" and a name if there is one.',
    "free": 'Write "free roads" and then two edges.',
    "plenty": 'Write "plenty" and then two resources.',
    "monopoly": 'Write "monopoly" and then one resource.',
    "discard": 'Write "discard" and then a number before each resource.',
    **{
        verb: f'Write "{verb}", the cards that you give, "for", and the cards that you get.'
        for verb in ("bank", "offer", "counter")
    },
}


@lru_cache(maxsize=8192)
def parse(text: str, seat: int, answering: bool = False) -> Moves:
    """Reads the moves in `text`, without checking that they are legal.

    `answering` is true when the seat is replying to an offer. Then "pass" declines the offer, where
    otherwise it ends the turn.
    """
    tokens = [_SAME.get(token, token) for token in _TOKEN.findall(text.lower())]
    if _BACKWARDS.search(" ".join(tokens)):
        raise BadReply("unreadable", 'Write the cards that you give first, then "for".')
    line = "".join(f"{token} " for token in tokens if token not in _IGNORED)
    moves, at = list[Event](), 0
    while (at := _skip(line, at)) < len(line):
        for pattern, make in _FORMS[answering]:
            if found := pattern.match(line, at):
                made = make(seat, found)
                moves += made if isinstance(made, tuple) else [made]
                at = found.end()
                break
        else:
            rest = line[at:].partition(";")[0].strip()[:60]
            how = _HOW.get(rest.partition(" ")[0], "Write only moves, with semicolons between.")
            raise BadReply("unreadable", f'"{rest}" is not a move. {how}')
    if not moves:
        raise BadReply("unreadable", "Your answer holds no move.")
    return tuple(moves)


def _skip(line: str, at: int) -> int:
    found = _BETWEEN_MOVES.match(line, at)
    return found.end() if found else at


@lru_cache(maxsize=8192)
def parse_action(action: str, seat: int, answering: bool) -> tuple[Moves, str]:
    """Splits a stored action into its moves and the words that the seat said aloud."""
    text, quote, rest = action.partition('"')
    try:
        words: str = json.loads(quote + rest) if quote else ""
    except ValueError:
        raise BadReply("unreadable", "Words go last, as one JSON string.") from None
    return parse(text, seat, answering), words.encode(errors="replace").decode()
