"""What a player says happened in the night: put into words, and read out of free speech.

Bots, the marks on replays and the sorting of partner votes read speech this way. No score does.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from kibitz.core import name, names
from kibitz.core.seats import NAMES
from kibitz.games.onuw.cards import BOX
from kibitz.kit.talk import Said

SOME_CENTRE = -4
"""The place of a centre card whose number the speaker did not give."""


@dataclass(frozen=True)
class Claim:
    role: str
    """The role that the speaker woke as, so for a Doppelganger the one copied."""
    copied_from: int | None = None
    fellows: tuple[int, ...] | None = None
    """The other Masons, or for the wolf team the Werewolves. None is unsaid."""
    swap: tuple[int, int] | None = None
    seen: tuple[tuple[int, str], ...] = ()
    """(place, card) pairs, seen after the swap."""

    @property
    def card(self) -> str:
        return self.role if self.copied_from is None else "Doppelganger"


def in_words(claim: Claim, seat: int) -> str:
    said = [f"I was dealt the {claim.card}."]
    if claim.copied_from is not None:
        said.append(f"I copied {name(claim.copied_from)}, the {claim.role}.")
    if claim.fellows is not None:
        who = names(claim.fellows) or "nobody else"
        said.append(f"I saw {who} wake as a {'Mason' if claim.role == 'Mason' else 'Werewolf'}.")
    match claim.swap:
        case (_, place) if claim.role == "Drunk":
            said.append(f"I took centre card {-place}.")
        case (_, victim) if claim.role == "Robber":
            said.append(f"I robbed {name(victim)}.")
        case (first, second):
            said.append(f"I swapped {name(first)} and {name(second)}.")
    for place, card in claim.seen:
        if place == seat:
            said.append(f"My card was then the {card}.")
        elif place < 0:
            said.append(f"I saw that centre card {-place} was the {card}.")
        else:
            said.append(f"I saw that {name(place)} was the {card}.")
    return " ".join(said)


_CARDS = {card.lower(): card for card in BOX} | {"wolf": "Werewolf"}
_SEATS = {seat_name.lower(): seat for seat, seat_name in enumerate(NAMES)}
_ROLE = rf"\b({'|'.join(_CARDS)})s?\b"
_NAME = rf"\b({'|'.join(_SEATS)})\b"
_DOUBT = re.compile(
    r"\?|\b(?:if|unless|whether|maybe|might|may|could|would|probably|likely|think"
    r"|believe|suspect|claim\w*|says?|said|either)\b"
)
_DENIAL = re.compile(r"n't\b|\b(?:not|never)\b")
_SELF = re.compile(
    r"(?:\bi(?: am|'m| was dealt| was| started(?: out| the night)? as| woke(?: up)? as| began as)"
    r"|\bmy (?:\w+ )?role (?:is|was)|\bmy (?:original|starting) card (?:is|was)|^\W*as)"
    rf"(?: (?:just|only|really|actually|originally|also|indeed|an?|the|real|true|simple|plain"
    rf"|regular|ordinary|other))* {_ROLE}"
)
_HERE = re.compile(rf"^\W*{_ROLE} here\b")
_COPY = re.compile(rf"\b(?:copied|looked at|viewed) {_NAME}.*?{_ROLE}")
_SWAP = re.compile(
    rf"\b(?:swapped|switched|exchanged)\b.{{0,15}}?{_NAME}.{{0,20}}?\b(?:and|with) {_NAME}"
)
_ROB = re.compile(rf"\b(?:robbed|stole|took|swapped|switched)\b.{{0,25}}?{_NAME}")
_GOT = re.compile(
    rf"\b(?:my (?:new )?card|now|still|became|got|saw|found|received|(?:he|she|it|who) was)\b"
    rf".{{0,25}}?{_ROLE}"
)
_PLAYER_SEEN = re.compile(
    rf"\b(?:looked at|checked|viewed|saw|peeked at) (?:that )?{_NAME}.{{0,40}}?{_ROLE}"
)
_PLAYER_IS = re.compile(rf"{_NAME}(?:'s card)? (?:is|was|has|had|holds)(?: an?| the)? {_ROLE}")
_MOVED = re.compile(r"\b(?:swapped|switched|exchanged|traded|robbed|stole|(?:took|moved)\b.*card)")
_CENTRE = re.compile(r"\b(?:centre|center|middle)\b")
_INTENT = re.compile(rf"\bvot(?:e|ing)(?: is| goes| for| to| out| against)* {_NAME}")


def claims_in(speeches: Iterable[Said], seats: int) -> dict[int, Claim]:
    """Each speaker's latest story. Names that are not at the table are ignored."""
    claims: dict[int, Claim] = {}
    for said in speeches:
        if claim := _read(said.words, said.seat, seats, claims.get(said.seat)):
            claims[said.seat] = claim
    return claims


def intents_in(speeches: Iterable[Said], seats: int) -> dict[int, int]:
    """For whom each speaker last said that they would vote."""
    return {
        said.seat: _SEATS[found[1]]
        for said in speeches
        for clause in _statements(said.words)
        if (found := _INTENT.search(clause)) and _SEATS[found[1]] < seats
    }


def named_in_swaps(words: str) -> list[set[int]]:
    """The seats named in each sentence that asserts a swap, with or without a claim to a role."""
    return [
        {_SEATS[word] for word in re.findall(_NAME, line)}
        for line in _statements(words)
        if _MOVED.search(line)
    ]


@lru_cache(maxsize=1024)
def _statements(words: str) -> tuple[str, ...]:
    """The clauses that assert something, rather than ask, deny, guess or report."""
    text = words.lower().replace("\u2019", "'").replace("\u00e4", "a").replace("*", "")
    text = text.replace("wolves", "wolfs")
    kept = []
    for sentence in re.split(r"(?<=[.!?;\n])", text):
        for clause in re.split(r"(?=, |\b(?:and i|but|so)\b)", sentence.strip()):
            if _DOUBT.search(clause):
                break  # The doubt covers what follows: "If Bo lies, Cy is a Werewolf."
            if not _DENIAL.search(clause):
                kept.append(clause)
        kept.append("\n")
    return tuple(line for line in "".join(kept).split("\n") if line)


@lru_cache(maxsize=1024)
def _read(words: str, seat: int, seats: int, before: Claim | None) -> Claim | None:
    lines = _statements(words)
    text = " ".join(lines)
    own = next(filter(None, (_SELF.search(line) or _HERE.search(line) for line in lines)), None)
    claim = None if own and "i lied" in text else before
    if own and (claim is None or _CARDS[own[1]] not in (claim.card, claim.role, *_seen(claim))):
        claim = Claim(_CARDS[own[1]])
    if claim and claim.card == "Doppelganger" and (copy := _COPY.search(text)):
        if claim.copied_from is None and _SEATS[copy[1]] < seats:
            claim = Claim(_CARDS[copy[2]], copied_from=_SEATS[copy[1]])
        text = text[copy.end() :]
    if claim is None:
        return None
    # The first account of a night stands, so later accusations do not pass for sightings.
    told = _details(claim.role, text, seat, seats)
    return replace(
        claim,
        fellows=told.fellows if claim.fellows is None else claim.fellows,
        swap=claim.swap or told.swap,
        seen=claim.seen or told.seen,
    )


def _seen(claim: Claim) -> list[str]:
    """The cards that a speaker may go on to call their own without changing their story."""
    return [card for _, card in claim.seen if claim.role in ("Robber", "Insomniac")]


def _details(role: str, text: str, seat: int, seats: int) -> Claim:
    def other(word: str) -> bool:
        return seat != _SEATS[word] < seats

    claim = Claim(role)
    match role:
        case "Seer":
            return replace(claim, seen=_sightings(text, seat, seats))
        case "Robber" | "Insomniac":
            if role == "Robber" and (rob := _ROB.search(text)) and other(rob[1]):
                claim, text = replace(claim, swap=(seat, _SEATS[rob[1]])), text[rob.end() :]
            if got := _GOT.search(text):
                return replace(claim, seen=((seat, _CARDS[got[1]]),))
        case "Troublemaker":
            pair = _SWAP.search(text)
            if pair and other(pair[1]) and other(pair[2]) and pair[1] != pair[2]:
                return replace(claim, swap=(_SEATS[pair[1]], _SEATS[pair[2]]))
        case "Drunk":
            if number := re.search(r"\b(?:centre|center|card) ([123])\b", text):
                return replace(claim, swap=(seat, -int(number[1])))
        case "Mason" | "Werewolf" | "Minion":
            if role == "Werewolf" and (peek := _CENTRE.search(text)):
                claim = replace(claim, seen=_sightings(text[peek.start() :], seat, seats)[:1])
            for sentence in text.split("."):
                if re.search(r"\b(?:wake|woke|partner|other|fellow|with|alone|only)\b", sentence):
                    met = [_SEATS[word] for word in re.findall(_NAME, sentence) if other(word)]
                    if met or re.search(r"\b(?:nobody|no one|alone|only)\b", sentence):
                        return replace(claim, fellows=tuple(dict.fromkeys(met)))
    return claim


def _sightings(text: str, seat: int, seats: int) -> tuple[tuple[int, str], ...]:
    player = _PLAYER_SEEN.search(text) or _PLAYER_IS.search(text)
    centre = _CENTRE.search(text)
    if (
        player
        and seat != _SEATS[player[1]] < seats
        and not (centre and centre.end() < player.end())
    ):
        return ((_SEATS[player[1]], _CARDS[player[2]]),)
    if centre is None:
        return ()
    about = _SELF.sub("", text[text.rfind(".", 0, centre.start()) + 1 :])
    cards = [_CARDS[word] for word in re.findall(_ROLE, about)][:2]
    if re.search(rf"\b(?:both|two) {_ROLE}", about):
        cards = cards[:1] * 2
    places = [-int(digit) for digit in dict.fromkeys(re.findall(r"\b[123]\b", about))]
    return tuple(zip([*places, SOME_CENTRE, SOME_CENTRE], cards, strict=False))
