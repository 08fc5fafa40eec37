"""How the baseline bots of Mafia and Werewolf talk, vote and kill."""

from collections import Counter
from collections.abc import Iterable, Mapping

from kibitz.core import Chance, name
from kibitz.kit.town.state import TownState
from kibitz.kit.town.suspicion import Clue, suspicion

# A town bot joins the vote against a player who is at least this fraction as suspicious as its own
# top suspect. It compromises because the mafia or Wolves can outvote a divided town.
_NEAR_ENOUGH = 0.5
_CALLS = ("I will vote for {}.", "I say we execute {}.", "My vote goes to {}.")


def highest(scores: Mapping[int, float], among: Iterable[int], chance: Chance) -> int:
    """Returns the seat in `among` with the highest score. A tie is broken at random."""
    return max(chance.shuffled(among), key=lambda seat: scores.get(seat, 0))


class Reasoner:
    """Decides what one bot says and how it votes during a day.

    A bot that is mafia or a Wolf works out its suspicions as if it were innocent.
    """

    def __init__(
        self, state: TownState, seat: int, known: Mapping[int, bool], clues: Iterable[Clue]
    ) -> None:
        self.state, self.seat, self.clues = state, seat, list(clues)
        self.known = {**known, **dict.fromkeys([seat, *state.killed], False)}
        self.chances = suspicion(state, self.known, self.clues)
        self.targets = [other for other in state.prey() if other != seat]

    def suspect(self, chance: Chance) -> int:
        """Returns the seat to accuse or vote for.

        The bot prefers the player whom the table accuses most, and then the player whom it accused
        today, if that player is suspicious enough. Otherwise it picks its top suspect.
        """
        today = self.state.days[-1]
        crowd, accusations = today.crowd(), today.accusations()
        doomed = 2 * sum(seat == crowd for seat in accusations.values()) > len(today.living)
        if self.state.pack and doomed and crowd is not None and crowd != self.seat:
            # A mafioso or Wolf joins a majority even against its partner. The partner will be
            # executed anyway, and defending them would expose both.
            return crowd
        # A mafioso or Wolf gains from the death of any town player, so it needs no minimum of
        # suspicion before it joins a vote.
        bar = 0 if self.state.pack else _NEAR_ENOUGH * max(self.chances.values())
        for seat in (crowd, accusations.get(self.seat)):
            if seat is not None and seat in self.targets and self.chances[seat] >= bar:
                return seat
        return highest(self.chances, self.targets, chance)

    def speech(self, chance: Chance) -> str:
        target = self.suspect(chance)
        return f"{self._reason(target)} {chance.pick(_CALLS).format(name(target))}"

    def _reason(self, target: int) -> str:
        against = [
            clue
            for clue in self.clues
            if clue.remark
            and clue.inside[0] == target
            and all(self.known.get(seat, True) for seat in clue.inside)
        ]
        if against:
            return max(reversed(against), key=lambda clue: clue.factor).remark
        if target == self.state.days[-1].crowd():
            return "We should keep our ballots together."
        return "There is little to go on, and we have to start somewhere."


def victim(state: TownState, chance: Chance) -> int:
    """Picks the night's victim: the town player who most often opposed a living mafioso or Wolf.

    Each accusation and each vote counts once.
    """
    threats = Counter(
        seat
        for day in state.days
        for seat, target in (*day.accusations().items(), *day.ballots.items())
        if target in state.living_pack()
    )
    return highest(threats, state.prey(), chance)
