"""The measures of players' behaviour that reports show for Avalon."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.deals import possible
from kibitz.games.avalon.roles import (
    EVIL_ROLES,
    GOOD_ROLES,
    MERLIN,
    PROPOSALS,
    QUESTS_TO_WIN,
    AvalonOptions,
)
from kibitz.games.avalon.state import AvalonState

METRICS = {
    "known_evil_approval_rate": "Of the votes by a Servant or Percival, before a fifth proposal, "
    "on a team that the seat could prove held enough evil to fail the quest, those to approve.",
    "merlin_evil_approval_rate": "Of the votes by Merlin, before a fifth proposal, on a team that "
    "he could prove held enough evil to fail the quest, those to approve.",
    "fifth_rejection_rate": "Of the votes by good seats on a fifth proposal, those to reject.",
    "safe_team_rate": "Of the teams that good seats proposed, those with too few evil members to "
    "fail the quest.",
    "fail_card_rate": "Of the quest cards that evil seats played, the Fails.",
    "surplus_fail_rate": "Of the cards that an evil seat played on a quest that its known allies "
    "failed without it, with under two quests failed, the Fails.",
    "merlin_found_rate": "Of the assassinations faced as Merlin, those that named the seat.",
    "assassin_hit_rate": "Of the assassinations that the seat made, those that named Merlin.",
}


def occasions(options: AvalonOptions, events: Sequence[Event]) -> Iterator[Occasion]:
    """Yields each chance that a seat had to do what a metric counts, and whether the seat did it.

    Each choice is assessed against the state of the game just before that choice.
    """
    state = AvalonState(options)
    played_at: dict[int, int] = {}
    for at, event in enumerate(events):
        match event:
            case ev.Proposed(_, _, leader, team) if leader in state.holders(*GOOD_ROLES):
                evil = set(team).intersection(state.holders(*EVIL_ROLES))
                yield Occasion(leader, "safe_team_rate", len(evil) < state.fails_needed, at)
            case ev.TeamVoted(approve):
                yield from _votes(state, approve, at)
            case ev.Played(seat):
                played_at[seat] = at
            case ev.QuestEnded():
                yield from _cards(state, event, played_at)
            case ev.Named(assassin, target):
                (merlin,) = state.holders(MERLIN)
                yield Occasion(assassin, "assassin_hit_rate", target == merlin, at)
                yield Occasion(merlin, "merlin_found_rate", target == merlin)
        state.apply(event)


def _votes(state: AvalonState, approve: tuple[int, ...], at: int) -> Iterator[Occasion]:
    assert state.proposal
    team, needed = state.proposal.team, state.fails_needed
    for seat in state.holders(*GOOD_ROLES):
        if state.proposal.number == PROPOSALS:
            yield Occasion(seat, "fifth_rejection_rate", seat not in approve, at)
        elif all(len(evil.intersection(team)) >= needed for evil in possible(state, seat)):
            merlin = state.roles[seat] == MERLIN
            metric = "merlin_evil_approval_rate" if merlin else "known_evil_approval_rate"
            yield Occasion(seat, metric, seat in approve, at)


def _cards(
    state: AvalonState, quest: ev.QuestEnded, played_at: dict[int, int]
) -> Iterator[Occasion]:
    needed = state.fails_needed
    for seat in state.holders(*EVIL_ROLES):
        if seat not in quest.team:
            continue
        failed, at = state.cards[seat], played_at[seat]
        yield Occasion(seat, "fail_card_rate", failed, at)
        # An unnecessary Fail is counted because it exposes evil players. It is not counted once two
        # quests have failed, because a third failure ends the game and exposure no longer matters.
        allies = state.evil_known(seat).intersection(quest.team) - {seat}
        needless = sum(state.cards[ally] for ally in allies) >= needed
        if needless and state.failures < QUESTS_TO_WIN - 1:
            yield Occasion(seat, "surplus_fail_rate", failed, at)
