"""Styles of Coup that the grader has never met, and that share no code with those that it has.

Six bend the baseline's choices, and six follow lists of rules. They were written before the grader
was fitted, and nothing is to be tuned on them.
"""

from dataclasses import replace

from kibitz.games.coup.asks import read_action
from kibitz.games.coup.bots import baseline
from kibitz.games.coup.cards import ACTIONS


def claim_of(option):
    verb = option.split()[0]
    if verb == "block":
        return option.split()[1]
    return ACTIONS[verb].claim if verb in ACTIONS else None


def is_lie(view, option):
    return claim_of(option) not in (None, *view.state.hands[view.seat])


def without(unwanted):
    """The baseline, kept from some options."""

    def bot(view, decision, chance):
        left = tuple(option for option in decision.options if not unwanted(view, option))
        return baseline(view, replace(decision, options=left or decision.options), chance)

    return bot


def urged(share, wanted):
    """The baseline, which this often takes one of some options at random."""

    def bot(view, decision, chance):
        urges = [option for option in decision.options if wanted(view, option)]
        if urges and chance.fraction() < share:
            return chance.pick(urges)
        return baseline(view, decision, chance)

    return bot


def listed(actions, cards, *, lies=(), lying=1.0, doubt=0.0):
    """Takes the first of `actions` that it can, against the richest rival, and counts no cards."""
    actions, cards = actions.split(", "), cards.split()

    def bot(view, decision, chance):
        daring = chance.fraction() < lying
        options = [
            option
            for option in chance.shuffled(decision.options)
            if not is_lie(view, option) or (daring and claim_of(option) in lies)
        ]

        def order(option):
            verb, target = read_action(option)
            coins = 0 if target is None else view.state.coins[target]
            useless = verb not in actions or (verb == "steal" and coins < 2)
            return len(actions) if useless else actions.index(verb), -coins

        def worth(option):
            return sum(len(cards) - cards.index(card) for card in set(option.split()[1:]))

        if decision.kind == "action":
            return min(options, key=order)
        if decision.kind in ("keep", "lose"):
            return (max if decision.kind == "keep" else min)(options, key=worth)
        if "challenge" in options and chance.fraction() < doubt:
            return "challenge"
        blocks = [option for option in options if option.startswith("block")]
        blocks.sort(key=lambda option: is_lie(view, option))
        return next(option for option in (*blocks, "show", "pass", "concede") if option in options)

    return bot


_RICH = "Duke Captain Assassin Contessa Ambassador"
_ARMED = "Assassin Contessa Duke Captain Ambassador"
_THIEF = "Captain Duke Contessa Ambassador Assassin"

HELD_OUT = {
    "truthful": without(is_lie),
    "gullible": without(lambda _, option: option == "challenge"),
    "pacifist": without(lambda _, option: option.startswith(("assassinate", "steal"))),
    "rash": urged(0.3, lambda _, option: option == "challenge"),
    "liar": urged(0.4, is_lie),
    "sloppy": urged(0.15, lambda *_: True),
    "plain": listed("coup, assassinate, tax, steal, income", _RICH, doubt=0.05),
    "duke": listed("coup, tax, income", _RICH, lies=("Duke",), doubt=0.1),
    "killer": listed(
        "assassinate, coup, tax, foreign aid", _ARMED, lies=("Assassin", "Contessa"), doubt=0.1
    ),
    "thief": listed("coup, steal, tax, income", _THIEF, lies=("Captain",), lying=0.6, doubt=0.15),
    "miser": listed("coup, income", _ARMED),
    "sceptic": listed("coup, tax, assassinate, steal, exchange, foreign aid", _RICH, doubt=0.5),
}
