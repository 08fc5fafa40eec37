"""A bot that avoids execution by posing as a second Seer, whatever its real role is.

The tactic comes from an entry that won the qualifier of the AGI-thon tournament. `script`,
`crowd_choice` and `vote` are separate functions so that a language model can reword the speech from
`script`, and can take over the job of `crowd_choice`.
"""

from collections import Counter

from kibitz.core import Chance, Decision, View, name
from kibitz.games.werewolf.baseline import baseline
from kibitz.games.werewolf.claims import check_in_words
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
    # At night this bot plays exactly as the baseline bot does, so any difference between their
    # results comes from their play by day.
    return baseline(view, decision, chance)


def script(view: View[WerewolfState], chance: Chance) -> str:
    """Returns today's speech, in which the bot claims to be a second Seer and accuses a player."""
    state, target = view.state, suspect(view, chance)
    witnesses = [seat for seat in state.others(view.seat) if seat != target]
    accusation = (
        f"The credit for today's lead goes to {name(chance.pick(witnesses))}, who first pointed me "
        f"towards {name(target)}. I ask you all to vote for {name(target)}."
    )
    return " ".join([_CLAIM, _PAST, *_checks(state), _CANDOUR, accusation, _PLEA])


def crowd_choice(view: View[WerewolfState]) -> int | None:
    """Returns the player accused by the most speakers today, or None if nobody was accused."""
    return view.state.days[-1].crowd()


def vote(view: View[WerewolfState], crowd: int | None, chance: Chance) -> int:
    """Returns the seat that the bot votes for.

    Its first choice is `crowd`, the player whom the table accuses most, and its second is the
    player whom it accused today. It skips itself and known allies, and falls back on `suspect`.
    """
    for seat in (crowd, view.state.days[-1].accusations().get(view.seat)):
        if seat is not None and seat in _targets(view):
            return seat
    return suspect(view, chance)


def suspect(view: View[WerewolfState], chance: Chance) -> int:
    """Returns the player to accuse: a Wolf that the bot found as the real Seer, if there is one.

    Otherwise it is the player who most often voted wrongly, meaning for an innocent player who was
    executed, or for somebody else on a day when a Wolf was executed.
    """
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
    """Returns the living players whom the bot is willing to accuse or vote for.

    It leaves out itself, its fellow Wolves, and anyone that it found innocent as the real Seer.
    """
    state = view.state
    return [seat for seat in state.prey() if seat != view.seat and state.checks.get(seat, True)]


def _checks(state: WerewolfState) -> list[str]:
    """Returns the sentences in which the bot announces its checks as Seer.

    A real Seer gives its real results. Any other role claims to have cleared the players who were
    killed at night, which is safe because Wolves never kill a Wolf.
    """
    results = state.checks or dict.fromkeys(state.killed, False)
    lines = [check_in_words(seat, wolf) for seat, wolf in results.items()]
    return ["Here is what my checks have shown.", *lines] if lines else []


def _same_point(view: View[WerewolfState], lines: str, reworded: str) -> bool:
    living = tuple(view.state.living)
    meant, said = (accused(words, view.seat, living) for words in (lines, reworded))
    return meant == said


GASLIGHTER = Script(gaslighter_bot, vote, _same_point)
