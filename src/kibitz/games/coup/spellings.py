"""The other ways in which a player may write each option.

An answer that fits two options is not accepted as either.
"""

from collections.abc import Iterator
from itertools import product

from kibitz.core import name
from kibitz.games.coup.cards import ACTIONS

# Fillers are words that are ignored when an answer is read. A filler must never be able to reverse
# an answer's meaning, as "against" would in "against challenge".
_ANYWHERE = ("a", "an", "card", "cards")
_CLAIMING = (*_ANYWHERE, "as", "with", "by", "it", "use", "using", "claim", "claiming", "action")
ACTING = (*_CLAIMING, "and", "on", "from", "take", "declare", "launch", "target", "targeting")
RESPONDING = _CLAIMING
HANDLING = (*_ANYWHERE, "and", "one", "both")

_SUBJECTS = ("", "I", "I will", "I'll", "I choose to")
_LINKS = ("", "with", "as", "using", "claim", "claiming", "by claiming")
_DECLINING = ("allow", "accept", "no", "decline", "do nothing", "let it pass", "let it go")
_WHOSE = ("the", "this", "that", "her", "his", "their")
_WHOM = ("her", "him", "them")
_NEGATIONS = ("no", "not", "do not", "don't", "won't", "decline to", "pass on", "pass no")


def noun(verb: str) -> str:
    return "assassination" if verb == "assassinate" else verb


def action(option: str, verb: str, target: int | None, *, must_coup: bool) -> Iterator[str]:
    rule = ACTIONS[verb]
    forms = [option, verb, verb.replace(" ", "")]
    if target is None:
        if rule.gain:
            for sign, unit in product(("", "+"), ("", "coin", "coins")):
                forms.append(f"{verb} {sign}{rule.gain} {unit}")
        if rule.claim:
            yield f"claim {rule.claim}"
    else:
        forms.append(f"{verb} against {name(target)}")
        if verb == "steal":
            forms += [f"steal {loot} from {name(target)}" for loot in ("coins", "2", "2 coins")]
        if must_coup:
            yield name(target)
    for form in forms:
        yield form
        if rule.claim:
            yield from (f"{form} {rule.claim}", f"{rule.claim} {form}")


def response(
    option: str, offered: tuple[str, ...], claimant: int, card: str | None, deed: str
) -> Iterator[str]:
    """Yields the ways to write `option`, which is a pass, a challenge or a block.

    `deed` is what the seat is responding to: the name of an action, or "block". `card` is the
    character that was claimed for it.
    """
    who = name(claimant)
    things = [f"{owner}{word}" for word in (deed, noun(deed)) for owner in ("", f"{who}'s ")]
    if option == "pass":
        yield from _DECLINING
        yield from (f"{verb} {thing}" for verb in ("allow", "accept") for thing in things)
        verbs = list(dict.fromkeys(other.split()[0] for other in offered if other != "pass"))
        if len(verbs) == 1:
            yield from (f"{negation} {verbs[0]}" for negation in _NEGATIONS)
        # The seat may both challenge and block, so only an answer that declines both is a pass.
        else:
            yield from ("no challenge, no block", "no block, no challenge", "neither")
            yield from (f"{negation} challenge or block" for negation in _NEGATIONS)
    elif option == "challenge":
        things += [who, f"{who}'s claim", f"{who}'s {card}", f"{who}'s claim to {card}", f"{card}"]
        yield from (f"challenge {thing}" for thing in things)
        for verb in ("call", "calling"):
            yield from (f"{verb} {whose} bluff" for whose in (*_WHOSE, f"{who}'s"))
            yield from (
                f"{verb} {whom} {how}" for whom in (*_WHOM, who) for how in ("out", "on it")
            )
    else:
        blocker = option.removeprefix("block ")
        yield from (blocker, f"{blocker} block")
        for thing in ("", who, *things):
            yield from (f"block {thing}", f"block {thing} with {blocker}")
        if card == "Captain":
            # "Block the Captain" may mean the thief's Captain, and not the card that blocks. It is
            # listed as a spelling of both ways to block, so that it is rejected as ambiguous. Once
            # filler words such as "with" are dropped, clear answers such as "block with the
            # Captain" would look the same, so those are all listed in full.
            yield "block the Captain"
            for start, link, article in product(_SUBJECTS, _LINKS, ("", "the", "my", "a")):
                if link or article != "the":
                    yield f"{start} block {link} {article} {blocker}"


def proof(option: str, card: str) -> Iterator[str]:
    if option == "show":
        yield from ("reveal", "show it", "reveal it", f"show {card}", f"reveal {card}")
    else:
        yield from ("concede and lose a card", "do not show", "don't show")


def loss(option: str) -> Iterator[str]:
    card = option.removeprefix("lose ")
    yield from (f"{verb} {card}" for verb in ("", "reveal", "discard", "give up", "turn up"))


def kept(option: str) -> Iterator[str]:
    cards = option.split()[1:]
    forms = [" ".join(cards), " ".join(reversed(cards))]
    if cards[0] in cards[1:]:
        forms += [f"{count} {cards[0]}s" for count in ("both", "two", "2")]
    for form in forms:
        yield from (form, f"keep {form}")
