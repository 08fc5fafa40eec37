"""The questions that One Night Ultimate Werewolf asks a seat, and the accepted forms of answer."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from kibitz.core import Decision, View, name, seat_of
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.state import OnuwState

VOTE = "The day is over. Vote for the player who should die."
# These words are ignored in an answer. "card" and "player" are not among them, because "look at 1
# card" and "player 1" would then be misread as choosing centre card 1.
_FILLERS = ("at", "and", "with", "s", "of", "in", "from")
_ORDINALS = {"1": "first", "2": "second", "3": "third"}
_VERBS = {
    "copy": ("look", "view"),
    "look": ("view", "see", "check", "peek", "inspect"),
    "rob": ("swap", "steal", "take", "switch", "swap card", "swap cards", "switch cards"),
    "swap": ("switch", "exchange"),
    "take": ("swap", "exchange", "switch", "swap card", "exchange card"),
}
_NIGHT = (ev.Dealt, ev.Copied, ev.Met, ev.Saw, ev.Swapped, ev.Slept)


def situation(view: View[OnuwState]) -> str:
    night = " ".join(event.text() for event in view.events if isinstance(event, _NIGHT))
    return f"You are {name(view.seat)}. Your night: {night}"


def speech(number: int, rounds: int) -> str:
    return f"Round {number} of {rounds}. It is your turn to speak to the table."


def doppelganger(seat: int, others: list[int]) -> Decision:
    prompt = "Doppelganger, choose a player. You look at their card and become that role."
    return _choice(seat, "doppelganger", prompt, _each("copy", others, 1))


def lone_wolf(seat: int) -> Decision:
    prompt = "Lone Werewolf, you may look at one centre card."
    return _choice(seat, "lone_wolf", prompt, [*_each("look", ev.CENTRE_PLACES, 1), "pass"])


def seer(seat: int, others: list[int]) -> Decision:
    prompt = "Seer, you may look at one other player's card, or at two centre cards."
    options = [*_each("look", others, 1), *_each("look", ev.CENTRE_PLACES, 2), "pass"]
    return _choice(seat, "seer", prompt, options)


def robber(seat: int, others: list[int]) -> Decision:
    prompt = "Robber, you may swap your card with another player's and look at your new card."
    return _choice(seat, "robber", prompt, [*_each("rob", others, 1), "pass"])


def troublemaker(seat: int, others: list[int]) -> Decision:
    prompt = "Troublemaker, you may swap the cards of two other players, without looking."
    return _choice(seat, "troublemaker", prompt, [*_each("swap", others, 2), "pass"])


def drunk(seat: int) -> Decision:
    prompt = "Drunk, you must swap your card with a centre card, without looking."
    return _choice(seat, "drunk", prompt, _each("take", ev.CENTRE_PLACES, 1))


def places(option: str) -> list[int]:
    """Returns the positions of the cards that a night action names, or an empty list for "pass".

    A player's card is given as a seat number, and a centre card as -1, -2 or -3.
    """
    words = [word for word in option.split()[1:] if word != "centre"]
    return [-int(word) if word.isdigit() else seat_of(word) for word in words]


def _each(verb: str, among: Iterable[int], count: int) -> list[str]:
    return [
        f"{verb} centre {' '.join(str(-place) for place in chosen)}"
        if chosen[0] < 0
        else f"{verb} {' '.join(map(name, chosen))}"
        for chosen in combinations(among, count)
    ]


def _choice(seat: int, kind: str, prompt: str, options: list[str]) -> Decision:
    return Decision(
        seat, kind, prompt, tuple(options), secret=True, spellings=_spellings, fillers=_FILLERS
    )


def _spellings(option: str) -> Iterator[str]:
    if option == "pass":
        yield from ("skip", "do nothing", "none", "nobody", "no one")
        return
    verb, *words = option.split()
    centre = words[0] == "centre"
    for order in dict.fromkeys((tuple(words[centre:]), tuple(words[centre:][::-1]))):
        targets = _centre_cards(order) if centre else _players(order)
        yield from (f"{said} {target}" for said in ("", verb, *_VERBS[verb]) for target in targets)


def _players(order: tuple[str, ...]) -> list[str]:
    both, cards = " ".join(order), "cards" if order[1:] else "card"
    each = [" ".join(form.format(who) for who in order) for form in ("player {}", "{} card")]
    return [both, f"{both} {cards}", f"{cards} {both}", *each]


def _centre_cards(order: tuple[str, ...]) -> list[str]:
    numbers, cards = " ".join(order), "cards" if order[1:] else "card"
    ordinals = " ".join(_ORDINALS[number] for number in order)
    forms = [numbers, f"{cards} {numbers}", " ".join(f"card {number}" for number in order)]
    for centre in ("centre", "center"):
        forms += [f"{centre} {form}" for form in forms[:3]]
        forms += [f"{cards} {numbers} {centre}", f"{ordinals} {centre} {cards}"]
        for label in (centre, f"{centre} card"):
            forms.append(" ".join(f"{label} {number}" for number in order))
    return forms
