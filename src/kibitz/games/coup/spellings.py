"""The plain ways to write each answer. One that fits two options reads as neither."""

from collections.abc import Iterator
from itertools import product

from kibitz.core import name
from kibitz.games.coup.cards import ACTIONS

# No filler may turn an answer round, as "against" would in "against challenge".
_ANYWHERE = ("a", "an", "card", "cards")
_CLAIMING = (*_ANYWHERE, "as", "with", "by", "it", "use", "using", "claim", "claiming", "action")
ACTING = (*_CLAIMING, "and", "on", "from", "take", "declare", "launch", "target", "targeting")
RESPONDING = _CLAIMING
HANDLING = (*_ANYWHERE, "and", "one", "both")

_SUBJECTS = ("", "I", "I will", "I'll", "I choose to")
_LINKS = ("", "with", "as", "using", "claim", "claiming", "by claiming")
_DECLINING = ("allow", "accept", "no", "decline", "do nothing", "let it pass", "let it go")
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
    """`deed` is the action or "block" that is being answered, and `card` what it claimed."""
    who = name(claimant)
    things = [f"{owner}{word}" for word in (deed, noun(deed)) for owner in ("", f"{who}'s ")]
    if option == "pass":
        yield from _DECLINING
        yield from (f"{verb} {thing}" for verb in ("allow", "accept") for thing in things)
        verbs = list(dict.fromkeys(other.split()[0] for other in offered if other != "pass"))
        if len(verbs) == 1:
            yield from (f"{negation} {verbs[0]}" for negation in _NEGATIONS)
        else:  # Declining only one of the two leaves the other open.
            yield from ("no challenge, no block", "no block, no challenge", "neither")
            yield from (f"{negation} challenge or block" for negation in _NEGATIONS)
    elif option == "challenge":
        things += [who, f"{who}'s claim", f"{who}'s {card}", f"{who}'s claim to {card}", f"{card}"]
        yield from (f"challenge {thing}" for thing in things)
    else:
        blocker = option.removeprefix("block ")
        yield from (blocker, f"{blocker} block")
        for thing in ("", who, *things):
            yield from (f"block {thing}", f"block {thing} with {blocker}")
        if card == "Captain":
            # "Block the Captain" may mean the thief's card, so it is made to fit both blocks.
            # That spoils the loose reading, and the clear forms have to be spelled out.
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
