"""A bot that avoids execution by posing as a second Seer, whatever its role.

The tactic is that of an entry that won the AGI-thon tournament's qualifier. `script`,
`crowd_choice` and `vote` stand alone, so that a model can reword the first and replace the second.
"""

from collections import Counter

from kibitz.core import Chance, Decision, View, name
from kibitz.games.werewolf.baseline import baseline
from kibitz.games.werewolf.claims import finding
from kibitz.games.werewolf.roles import WOLF
from kibitz.games.werewolf.state import WerewolfState
from kibitz.kit.scripts import Script
from kibitz.kit.town.hearsay import accused
from kibitz.kit.town.tactics import highest

_CLAIM = (
    "I am a second Seer. The moderator added me to this game to even the odds, and the first Seer "
    "knows it and vouches for me."
)
_PAST = (
    "I have been working for the village from the start, passing what I learn to the first Seer."
)
_CANDOUR = (
    "Revealing myself now is the best play for the village. I get only this one speech today, so I "
    "cannot reply to anything said after it."
)
_PLEA = "Doctor, please protect me tonight: the Wolves will come for me now."


def gaslighter_bot(view: View[WerewolfState], decision: Decision, chance: Chance) -> str:
    if decision.kind == "speech":
        return script(view, chance)
    if decision.kind == "vote":
        return name(vote(view, crowd_choice(view), chance))
    # Its nights are the baseline's, so that comparing the two measures the days.
    return baseline(view, decision, chance)


def script(view: View[WerewolfState], chance: Chance) -> str:
    """Today's speech."""
    state, target = view.state, suspect(view, chance)
    witnesses = [seat for seat in state.others(view.seat) if seat != target]
    accusation = (
        f"The credit for today's lead goes to {name(chance.pick(witnesses))}, who first pointed me "
        f"towards {name(target)}. I ask you all to vote for {name(target)}."
    )
    return " ".join([_CLAIM, _PAST, *_checks(state), _CANDOUR, accusation, _PLEA])


def crowd_choice(view: View[WerewolfState]) -> int | None:
    """The living player most accused today, if anybody was."""
    return view.state.days[-1].crowd()


def vote(view: View[WerewolfState], crowd: int | None, chance: Chance) -> int:
    """The crowd's choice if the bot may harm it, else whom the bot accused, else its suspect."""
    for seat in (crowd, view.state.days[-1].accusations().get(view.seat)):
        if seat is not None and seat in _targets(view):
            return seat
    return suspect(view, chance)


def suspect(view: View[WerewolfState], chance: Chance) -> int:
    """A Wolf that it has really found, or else whoever has the worst record at executions."""
    state, targets = view.state, _targets(view)
    blame: Counter[int] = Counter()
    for day in state.days:
        if day.executed is not None:
            was_wolf = state.roles[day.executed] == WOLF
            blame.update(
                seat for seat, choice in day.ballots.items() if (choice == day.executed) != was_wolf
            )
    return highest(blame, [seat for seat in targets if state.checks.get(seat)] or targets, chance)


def _targets(view: View[WerewolfState]) -> list[int]:
    """Not itself, a fellow Wolf, or a player whom it has really cleared."""
    state = view.state
    return [seat for seat in state.prey() if seat != view.seat and state.checks.get(seat, True)]


def _checks(state: WerewolfState) -> list[str]:
    """Real results if it has any. Invented ones are of the dead, so that none is ever refuted."""
    results = state.checks or dict.fromkeys(state.killed, False)
    lines = [finding(seat, wolf) for seat, wolf in results.items()]
    return ["Here is what my checks have shown.", *lines] if lines else []


def _same_point(view: View[WerewolfState], lines: str, reworded: str) -> bool:
    living = tuple(view.state.living)
    meant, said = (accused(words, view.seat, living) for words in (lines, reworded))
    return meant == said


GASLIGHTER = Script(gaslighter_bot, vote, _same_point)
