"""Writes a player's account of the night as a speech, and reads such accounts from speeches.

The accounts are used by bots, to mark bluffs in replays, and by the metrics that count a Werewolf's
votes against its partner.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from kibitz.core import name, names
from kibitz.games.onuw.cards import BOX
from kibitz.kit.hearing import NAME, Heard, Vocabulary, did, hear, seats_in, statements
from kibitz.kit.hearing.vocabulary import LOOKED
from kibitz.kit.talk import Said

SOME_CENTRE = -4
"""Stands for the position of a centre card when the speaker did not say which of the three it was.
"""


@dataclass(frozen=True)
class Claim:
    """One player's account of its role, and of what it did and saw in the night."""

    role: str
    """The role that the speaker woke as. For a Doppelganger, this is the role that it copied."""
    copied_from: int | None = None
    fellows: tuple[int, ...] | None = None
    """The seats that the speaker saw awake: other Masons for a Mason, or Werewolves for a Werewolf
    or Minion. It is None if the speaker did not say.
    """
    swap: tuple[int, int] | None = None
    seen: tuple[tuple[int, str], ...] = ()
    """The cards that the speaker saw, after any swap that it made, as (position, card) pairs."""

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


_SWAPPED = r"swapp?(?:ed)?|switch(?:ed)?|exchanged?|traded?|flipped|shuffled"
_ROBBED = r"robb?(?:ed)?|stole|steal|took|nicked|swiped|grabbed|pinched"
_CENTRE = re.compile(r"\b(?:centre|middle)\b")
_PAIR = rf"({NAME})(?:'s)?(?: cards?)?,? (?:and|with|for) ({NAME})"
_VOCABULARY = Vocabulary(
    roles={card: card.lower() for card in BOX}
    | {"Werewolf": "(?:were)?wol(?:f|ve)", "Troublemaker": "trouble ?maker|tm"},
    acts={
        "Doppelganger": did("copied"),
        "Troublemaker": did(_SWAPPED, rf"(?:the cards of )?{_PAIR}")
        + rf"|\bmy (?:night )?action was to (?:{_SWAPPED}) {_PAIR}",
        "Robber": did("robbed|stole(?: from)?", rf"{NAME}|him|her|you")
        + "|"
        + did(_ROBBED, rf"(?:{NAME}'s|his|her) (?:card|role)")
        + "|"
        + did(_SWAPPED, rf"(?:cards |my card )?with {NAME}"),
        "Seer": did(LOOKED, rf"{NAME}|(?:\w+ ){{0,4}}(?:centre|middle)"),
    },
)
_ROLE = _VOCABULARY.pattern
_COPY = re.compile(rf"\b(?:copied|looked at|viewed) {NAME}")
_SWAP = re.compile(rf"\b(?:{_SWAPPED})\b.{{0,20}}?{_PAIR}|{_PAIR}.{{0,20}}?\b(?:{_SWAPPED})\b")
_ROB = re.compile(rf"\b(?:{_ROBBED}|{_SWAPPED}|my (?:target|victim))\b")
_MOVED = re.compile(r"\b(?:swapped|switched|exchanged|traded|robbed|stole|(?:took|moved)\b.*card)")
_INTENT = re.compile(rf"\bvot(?:e|ing)(?: is| goes| for| to| out| against)* {NAME}")


def claims_in(speeches: Iterable[Said], seats: int) -> dict[int, Claim]:
    """Returns each speaker's latest account of the night. Names not in this match are ignored."""
    claims: dict[int, Claim] = {}
    for said in speeches:
        if claim := _read(said.words, said.seat, seats, claims.get(said.seat)):
            claims[said.seat] = claim
    return claims


def intents_in(speeches: Iterable[Said], seats: int) -> dict[int, int]:
    """Maps each speaker to the seat that they most recently said they would vote for."""
    return {said.seat: seat for said in speeches for seat in _intents(said.words) if seat < seats}


def named_in_swaps(words: str) -> list[set[int]]:
    """Returns, for each sentence that says a card was swapped, the seats that the sentence names.

    The speaker need not have claimed a role.
    """
    return [set(seats_in(line)) for line in statements(words) if _MOVED.search(line)]


@lru_cache(maxsize=1024)
def _intents(words: str) -> tuple[int, ...]:
    calls = filter(None, map(_INTENT.search, statements(words)))
    return tuple(seats_in(call[0])[0] for call in calls)


@lru_cache(maxsize=1024)
def _read(words: str, seat: int, seats: int, before: Claim | None) -> Claim | None:
    """Returns the speaker's account of the night: the earlier one, `before`, updated by `words`."""
    heard, text = hear(words, _VOCABULARY), ". ".join(statements(words))
    card = _card_claimed(heard, text)
    claim = None if card and "i lied" in text else before
    # The speaker's earlier claim is replaced only if the speaker explicitly names a different card
    # as its own. A role that is merely implied by an action does not replace it.
    if card and (claim is None or (heard.own and card not in _cards_held(claim))):
        claim = Claim(card)
    if claim is None:
        return None
    if claim.card == "Doppelganger" and (copy := _COPY.search(text)):
        (target,), copied = seats_in(copy[0]), _ROLE.search(text, copy.end())
        if copied and claim.copied_from is None and target < seats:
            claim = Claim(_VOCABULARY.label(copied), copied_from=target)
        text = text[(copied or copy).end() :]
    # Details that the speaker gave earlier are kept, so that a later accusation such as "Bo is a
    # Werewolf" is not mistaken for something seen in the night.
    told = _details(claim.role, heard, text, seat, seats)
    return replace(
        claim,
        fellows=told.fellows if claim.fellows is None else claim.fellows,
        swap=claim.swap or told.swap,
        seen=claim.seen or told.seen,
    )


def _card_claimed(heard: Heard, text: str) -> str | None:
    """Returns the card that the speaker claims to have been dealt, or None if there is no claim.

    This may not be the card that the speaker holds now: "I robbed Bo, so I am the Seer" gives the
    Robber.
    """
    if heard.own[:1] == ("Insomniac",) and not heard.acts:
        # An Insomniac may go on to say that it "woke up as" another card. That is its final card,
        # not the card that it was dealt.
        return "Insomniac"
    robbed = "Robber" in heard.acts and heard.role not in ("Doppelganger", "Troublemaker", "Drunk")
    return "Robber" if robbed and "i was dealt" not in text else heard.role


def _cards_held(claim: Claim) -> list[str]:
    """Returns the cards that a speaker can call their own without contradicting `claim`."""
    seen = [card for _, card in claim.seen if claim.role in ("Robber", "Insomniac")]
    return [claim.card, claim.role, *seen]


def _details(role: str, heard: Heard, text: str, seat: int, seats: int) -> Claim:
    """Reads what the speaker says it did and saw in the night, given that it claims `role`."""

    def others(words: str) -> list[int]:
        return list(dict.fromkeys(named for named in seats_in(words) if seat != named < seats))

    claim = Claim(role)
    match role:
        case "Seer":
            players = [(at, card) for at, card, yes in heard.reports if yes and seat != at < seats]
            return replace(claim, seen=_centre_cards(text, "Seer")[:2] or tuple(players[:1]))
        case "Robber":
            earlier, since, *_ = *_ROB.split(text, maxsplit=1), ""
            # The victim is the first player named after a verb such as "robbed". If no name follows
            # the verb, the victim is the last player named before it.
            victims = others(re.split(r"[,.]", since)[0]) or others(earlier)[-1:] * bool(since)
            held = [card for card in heard.own if card not in (role, "Doppelganger")]
            taken = held or [card for card in _cards_in(since) if card != role]
            swap = (seat, victims[0]) if victims else None
            return replace(claim, swap=swap, seen=tuple((seat, card) for card in taken[:1]))
        case "Insomniac":
            if woke := re.search(
                r"\b(?:my (?:new )?card|now|still|became|saw|found|woke)\b[^.]*", text
            ):
                return replace(claim, seen=tuple((seat, card) for card in _cards_in(woke[0])[-1:]))
        case "Troublemaker":
            pair = _SWAP.search(text)
            swapped = others(pair[0] if pair else text if heard.role == role else "")
            if len(swapped) == 2 and (pair or "card" in text):
                return replace(claim, swap=(swapped[0], swapped[1]))
        case "Drunk":
            if number := re.search(r"\b(?:centre|card) ([123])\b", text):
                return replace(claim, swap=(seat, -int(number[1])))
        case "Mason" | "Werewolf" | "Minion":
            if role == "Werewolf":
                claim = replace(claim, seen=_centre_cards(text, role)[:1])
            for sentence in text.split("."):
                if re.search(r"\b(?:wake|woke|partner|other|fellow|with|a?lone|only)\b", sentence):
                    met = others(sentence)
                    if met or re.search(r"\b(?:nobody|no one|a?lone|only)\b", sentence):
                        return replace(claim, fellows=tuple(met))
    return claim


def _cards_in(text: str) -> list[str]:
    return [_VOCABULARY.label(found) for found in _ROLE.finditer(text)]


def _centre_cards(text: str, own: str) -> tuple[tuple[int, str], ...]:
    """Returns the (position, card) pairs that the speaker says it saw in the centre.

    The result is empty if the speaker says that it looked at a player's card. `own` is the
    speaker's role, whose name is not to be mistaken for a card that it saw.
    """
    centre = _CENTRE.search(text)
    if centre is None or re.search(rf"\b(?:{LOOKED}|saw)(?: at| that)? {NAME}", text):
        return ()
    start = text.rfind(".", 0, centre.start()) + 1
    cards = [card for card in _cards_in(text[start : centre.start()]) if card != own]
    about = text[start:]
    cards += [card for card in _cards_in(text[centre.start() :]) if not card == own == "Seer"]
    if re.search(r"\bboth\b|\btwo (?:were)?wolves|\btwo villagers", about) and (
        len(cards) == 1 or re.search(r"\b(?:wolves|werewolves|villagers|masons)\b", about)
    ):
        cards = cards[:1] * 2
    places = [-int(digit) for digit in dict.fromkeys(re.findall(r"\b[123]\b", about))]
    return tuple(zip([*places, SOME_CENTRE, SOME_CENTRE], cards, strict=False))
