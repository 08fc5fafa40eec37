"""The baseline bot for Avalon.

It estimates who is evil from the quests, votes and talk. As Merlin or an evil role, it mostly acts
as an uninformed Servant would, so as not to give its role away.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from kibitz.core import Chance, Decision, View, name, names, seat_of
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.asks import APPROVE, FAIL, REJECT, SUCCESS
from kibitz.games.avalon.beliefs import Beliefs
from kibitz.games.avalon.claims import merlin_guess, verdict
from kibitz.games.avalon.deals import Seats, groups
from kibitz.games.avalon.roles import EVIL, GOOD, MERLIN, PROPOSALS, QUESTS_TO_WIN, side_of
from kibitz.games.avalon.state import AvalonState
from kibitz.games.avalon.teams import spelled
from kibitz.kit.talk import Said

T = TypeVar("T")
Odds = Mapping[Seats, float]

_GOOD_ENOUGH = (0.7, 0.7, 0.6, 0.5)
"""The bot approves a team whose chance of being safe is at least this fraction of the safest team's
chance. There is one fraction for each of a quest's first four proposals.
"""
_FIRST_QUEST = 0.3
"""On the first quest, the bot approves a team that is at least this fraction as safe as the safest
team. The bar is low because little is known yet, so rejections would only waste time.
"""
_PLAUSIBLE = 0.7
"""Merlin proposes only teams that, to a player with no secret knowledge, look at least this
fraction as safe as the safest team.
"""
# The next two values are the chances that Merlin, or an evil player, votes by its secret knowledge
# instead of as a Servant would, while the game is not yet at stake.
_MERLIN_ACTS = 0.1
_EVIL_ACTS = 0.1
_LIES_LOW = 0.5
"""The chance that an evil bot plays Success, to avoid suspicion, on a first quest of two players.
"""
_ADVICE = 1.5
"""When the evil players discuss who Merlin is, each guess multiplies that suspect's odds by this.
"""
_WAVERING = 0.3
"""The bot raises each Merlin suspect's odds by a random fraction up to this size, so that a very
slight hint does not always decide whom it names.
"""
_OPENINGS = (
    "No quest has told us anything yet, so watch the votes.",
    "Until a quest comes back, the only player I can vouch for is me.",
    "It is early. I will remember who backs this team.",
    "We know little, and somebody has to go first.",
)


def baseline(view: View[AvalonState], decision: Decision, chance: Chance) -> str:
    turn = _Turn(view, chance)
    candidates = decision.options or ()
    match decision.kind:
        case "team":
            return spelled(turn.team())
        case "vote":
            return APPROVE if turn.approves() else REJECT
        case "quest":
            return FAIL if FAIL in candidates and turn.fails() else SUCCESS
        case "lady":
            return name(turn.examines(map(seat_of, candidates)))
        case "assassination":
            return name(turn.hunts(map(seat_of, candidates)))
    return turn.speech()


class _Turn:
    def __init__(self, view: View[AvalonState], chance: Chance) -> None:
        self.view, self.state, self.seat, self.chance = view, view.state, view.seat, chance
        self.beliefs = Beliefs(view)
        self.is_merlin = self.state.roles[self.seat] == MERLIN
        self.is_evil = side_of(self.state.roles[self.seat]) == EVIL
        self.last_failure = self.state.failures == QUESTS_TO_WIN - 1
        self.last_success = self.state.successes == QUESTS_TO_WIN - 1

    def team(self) -> Seats:
        own = self.beliefs.own()
        teams = self._own_teams()
        if not (self.is_evil or self.is_merlin):
            return self._best(teams, lambda team: self._safety(team, own))
        cover = self.beliefs.cover()
        looks = {team: self._safety(team, cover) for team in teams}
        if self.is_evil:
            allies, needed = self.state.evil_known(self.seat), self.state.fails_needed
            teams = [team for team in teams if len(team & allies) == needed] or teams
            return self._best(teams, looks.__getitem__)
        if not self.last_failure:
            least = _PLAUSIBLE * max(looks.values())
            teams = [team for team in teams if looks[team] >= least]
        return self._best(teams, lambda team: self._safety(team, own) + looks[team] / 100)

    def approves(self) -> bool:
        assert self.state.proposal
        team, fifth = frozenset(self.state.proposal.team), self.state.proposal.number == PROPOSALS
        if self.is_evil:
            at_stake = self.last_failure or self.last_success
            if at_stake or self.chance.fraction() < _EVIL_ACTS:
                return self._safety(team, self.beliefs.own()) < 0.5
            return fifth or self._good_enough(team, self.beliefs.cover())
        if fifth:
            return True
        hides = self.is_merlin and not self.last_failure and self.chance.fraction() >= _MERLIN_ACTS
        return self._good_enough(team, self.beliefs.cover() if hides else self.beliefs.own())

    def fails(self) -> bool:
        """Returns whether this evil bot plays Fail on the current quest.

        Evil players cannot confer, and extra Fails would expose them. So only as many as are needed
        play Fail: the first ones on the team, counting clockwise from the leader.
        """
        state = self.state
        assert state.proposal
        if self.last_failure:
            return True
        team, allies = state.proposal.team, state.evil_known(self.seat)
        if state.quest == 1 and len(team) == 2 and self.chance.fraction() < _LIES_LOW:
            return False
        aboard = [s for s in state.clockwise(state.proposal.leader) if s in team and s in allies]
        hopeless = self._safety(frozenset(team), self.beliefs.own()) > 0.9
        return self.seat in aboard[: state.fails_needed] and not hopeless

    def examines(self, candidates: Iterable[int]) -> int:
        """Chooses whom to examine with the Lady of the Lake: the seat whose side is least certain.

        Merlin and evil bots choose as a Servant would, without using their secret knowledge.
        """
        odds = self.beliefs.cover() if self.is_evil or self.is_merlin else self.beliefs.own()
        return self._best(candidates, lambda seat: -abs(_suspicion(seat, odds) - 0.5))

    def hunts(self, candidates: Iterable[int]) -> int:
        """Returns the candidate most likely to be Merlin, allowing for the allies' guesses."""
        odds = {
            seat: chance * (1 + _WAVERING * self.chance.fraction())
            for seat, chance in self.beliefs.merlin().items()
        }
        for event in reversed(self.view.events):
            if not isinstance(event, Said):
                break
            guess = merlin_guess(event.words) if event.seat in self.state.conferring else None
            if guess is not None and guess in odds:
                odds[guess] *= _ADVICE
        return self._best(candidates, odds.__getitem__)

    def speech(self) -> str:
        state, latest = self.state, self.view.events[-1]
        if state.conferring:
            suspects = (seat for seat in state.seats if seat not in state.conferring)
            return f"Going by the teams and the votes, {name(self.hunts(suspects))} is Merlin."
        if isinstance(latest, ev.SawSide):
            side = GOOD if self.is_evil else latest.side
            return f"The Lady showed me that {verdict(latest.target, side)}."
        return self._opinion()

    def _opinion(self) -> str:
        """Returns a speech about the proposed team.

        The bot says what a Servant would say, whatever its real role, so that it reveals no secret.
        """
        proposal, cover = self.state.proposal, self.beliefs.cover()
        assert proposal
        if proposal.number == PROPOSALS:
            return "This is the fifth proposal. Rejecting it hands evil the game."
        team = frozenset(proposal.team)
        if not self.state.quests:
            return self.chance.pick(_OPENINGS)
        if proposal.leader == self.seat or self._good_enough(team, cover):
            return f"Going by the quests and the votes, {names(proposal.team)} are worth a try."
        doubted = self._best(sorted(team - {self.seat}), lambda seat: _suspicion(seat, cover))
        safest = self._best(self._own_teams(), lambda other: self._safety(other, cover))
        return f"I have doubts about {name(doubted)}. I would rather send {names(sorted(safest))}."

    def _own_teams(self) -> list[Seats]:
        teams = groups(len(self.state.seats), self.state.team_size)
        return [team for team in teams if self.seat in team]

    def _good_enough(self, team: Seats, odds: Odds) -> bool:
        """Returns whether `team` is safe enough to approve, compared with the least suspicious
        team.
        """
        least_suspect = sorted(self.state.seats, key=lambda seat: _suspicion(seat, odds))
        safest = self._safety(frozenset(least_suspect[: len(team)]), odds)
        share = _GOOD_ENOUGH[self.state.rejections] if self.state.quests else _FIRST_QUEST
        return self._safety(team, odds) >= share * safest

    def _safety(self, team: Seats, odds: Odds) -> float:
        """Returns the chance that the team has too few evil members to fail the quest."""
        needed = self.state.fails_needed
        return sum(chance for evil, chance in odds.items() if len(evil & team) < needed)

    def _best(self, items: Iterable[T], worth: Callable[[T], float]) -> T:
        """Returns the item with the highest `worth`, and breaks a tie at random.

        Values are rounded first, so that ties do not depend on how a Python version adds floats.
        """
        return max(self.chance.shuffled(items), key=lambda item: float(f"{worth(item):.9g}"))


def _suspicion(seat: int, odds: Odds) -> float:
    return round(sum(chance for evil, chance in odds.items() if seat in evil), 9)
