"""Copies of each team game's baseline that write in styles of their own, and may judge by style.

It is also a plugin: `kibitz run avalon --plugin support/stylists.py -p bot/wary -p bot/plain`.
"""

import re
from dataclasses import replace

from kibitz.core import seat_of
from kibitz.games import find
from kibitz.games.avalon.roles import PROPOSALS
from kibitz.games.avalon.teams import spelled
from kibitz.kit.bots import random_bot
from kibitz.kit.talk import Said

GAMES_WITH_SIDES = ("avalon", "onuw", "mafia", "werewolf")


def stylist(game, style, habit=None, baseline=None):
    """The baseline, but it ends each speech with `style`, and follows `habit`.

    On the hiding side it knows its friends, and plays as the baseline does.
    """
    baseline = baseline or find(game).bots["baseline"]

    def bot(view, decision, chance):
        spoken = [event for event in view.events if isinstance(event, Said) and event.words]
        strangers = {said.seat for said in spoken if not said.words.endswith(style)}
        if habit and strangers and not _is_hiding(view):
            action = habit(baseline, view, decision, chance, strangers)
        else:
            action = baseline(view, decision, chance)
        return f"{action} {style}".strip() if decision.kind == "speech" else action

    return bot


def wary(baseline, view, decision, chance, strangers):
    """Sides against those who write unlike it."""
    action = baseline(view, decision, chance)
    if view.game.name == "avalon":
        return _wary_in_avalon(view, decision, chance, strangers) or action
    if decision.kind == "vote" and seat_of(action) not in strangers:
        suspects = [option for option in decision.options if seat_of(option) in strangers]
        return chance.pick(suspects) if suspects else action
    return action


def _wary_in_avalon(view, decision, chance, strangers):
    if decision.kind == "team":
        seats = chance.shuffled(range(view.options.seats))
        seats.sort(key=lambda seat: (seat in strangers, seat != view.seat))
        return spelled(seats[: view.state.team_size])
    if decision.kind == "vote" and view.state.proposal.number < PROPOSALS:
        return "reject" if strangers.intersection(view.state.proposal.team) else "approve"
    return None


def deaf(baseline, view, decision, chance, strangers):
    """Believes nothing that is said in another style, but holds the style against nobody."""
    heard = [
        replace(event, words="") if isinstance(event, Said) and event.seat in strangers else event
        for event in view.events
    ]
    state = view.game.state(view.options)
    for event in heard:
        state.apply(event)
    return baseline(replace(view, events=heard, state=state), decision, chance)


def careless(game, style, rate):
    """A weaker player with no eye for style: it makes that share of its choices at random."""
    steady = stylist(game, style)

    def bot(view, decision, chance):
        slips = decision.kind != "speech" and chance.fraction() < rate
        return (random_bot if slips else steady)(view, decision, chance)

    return bot


def naive(view, decision, chance):
    """An Avalon policy that deduces nothing, so that knowing the sides is worth a great deal."""
    if decision.kind == "team":
        others = chance.shuffled(seat for seat in range(view.options.seats) if seat != view.seat)
        return spelled([view.seat, *others[: view.state.team_size - 1]])
    if decision.kind == "vote":
        return "approve"
    if decision.kind == "quest":
        return "fail" if "fail" in decision.options else "success"
    return chance.pick(decision.options or ["I am on the side of good."])


def _is_hiding(view):
    dealt = next(event for event in view.events if type(event).__name__ == "Dealt")
    return bool(re.search("wolf|minion|mafi|evil", dealt.text(), re.IGNORECASE))


BOTS = {
    game: {
        "wary": stylist(game, "Indeed.", wary),
        "deaf": stylist(game, "Truly.", deaf),
        "plain": stylist(game, "Right."),
        "careless": careless(game, "Quite.", 0.3),
    }
    for game in GAMES_WITH_SIDES
}
BOTS["avalon"] |= {
    "naive": stylist("avalon", "Right.", baseline=naive),
    "naive_wary": stylist("avalon", "Indeed.", wary, naive),
}
