"""Who sided against whom in a finished match. Ratings use it to test trust in one's own copies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kibitz.core import Event, Match, Stance
from kibitz.kit.ballots import Voted


def distrust_in(match: Match) -> tuple[tuple[int, ...], ...]:
    """Each is (seat, other, times against it, chances, 1 if it was against it at the first chance).

    The hiding side is left out. It knows its friends already, so it has nothing to learn from
    the way that they write.
    """
    game, events = match.game, [told.event for told in match.log]
    stances = game.stances(match.options, events) if game.stances else _in_ballots(events)
    taken: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for seat, other, against in stances:
        if seat != other and match.sides[seat] != game.hiding:
            taken[seat, other].append(int(against))
    return tuple((*pair, sum(own), len(own), own[0]) for pair, own in sorted(taken.items()))


def _in_ballots(events: Sequence[Event]) -> Iterator[Stance]:
    """A public vote goes against one player, and spares every other voter."""
    for event in events:
        if isinstance(event, Voted) and not event.private:
            for voter, choice in event.ballots:
                yield from (Stance(voter, other, other == choice) for other, _ in event.ballots)
