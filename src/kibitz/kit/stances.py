"""Counts how often each seat opposed each other seat in a finished match.

The ratings use the counts to test whether a model favours other copies of itself.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kibitz.core import Event, Match, Stance
from kibitz.kit.ballots import Voted


def distrust_in(match: Match) -> tuple[tuple[int, ...], ...]:
    """Returns a row for each ordered pair of seats, saying how often the first opposed the second.

    A row is (seat, other seat, times it opposed the other, chances it had to do so, 1 if it did so
    at its first chance or else 0).

    Seats on the hidden team, such as the Wolves, get no rows. The rows are used to test whether a
    model favours seats played by the same model, which it might recognise by their writing style.
    Hidden seats already know their allies, so they gain nothing from that.
    """
    game, events = match.game, [told.event for told in match.log]
    stances = game.stances(match.options, events) if game.stances else _in_ballots(events)
    taken: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for seat, other, against in stances:
        if seat != other and match.sides[seat] != game.hiding:
            taken[seat, other].append(int(against))
    return tuple((*pair, sum(own), len(own), own[0]) for pair, own in sorted(taken.items()))


def _in_ballots(events: Sequence[Event]) -> Iterator[Stance]:
    """Yields who opposed whom in each public vote.

    A voter counts as opposing the player it voted for, and as not opposing any other voter.
    """
    for event in events:
        if isinstance(event, Voted) and not event.private:
            for voter, choice in event.ballots:
                yield from (Stance(voter, other, other == choice) for other, _ in event.ballots)
