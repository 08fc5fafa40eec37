"""The questions that One Night puts to a seat, and the ways to spell their answers."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from kibitz.core import Decision, View, name, seat_of
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.state import OnuwState

VOTE = "The talk is over. Vote for the player who should die."
_FILLERS = ("at", "and", "with", "s", "card", "cards", "of", "in", "from", "player")
_VERBS = {
    "copy": ("look", "view"),
    "look": ("view", "see", "check", "peek", "inspect"),
    "rob": ("swap", "steal", "take"),
    "swap": ("switch", "exchange"),
    "take": ("swap", "exchange"),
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
    prompt = "You are the only Werewolf awake. You may look at one centre card."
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
    """The places that a night option names; none for a pass."""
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
    for order in (words[centre:], words[centre:][::-1]):
        targets = [" ".join(order)]
        for middle in ("centre", "center") if centre else ():
            targets += [f"{middle} {targets[0]}", " ".join(f"{middle} {n}" for n in order)]
        yield from (f"{said} {target}" for said in ("", verb, *_VERBS[verb]) for target in targets)
