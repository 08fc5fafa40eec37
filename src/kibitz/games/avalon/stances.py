"""Who sides against whom in Avalon."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Stance
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.roles import AvalonOptions


def stances(options: AvalonOptions, events: Sequence[Event]) -> Iterator[Stance]:
    """A leader sides against those it leaves at home, and a voter against a team it rejects."""
    seats = range(options.seats)
    team: tuple[int, ...] = ()
    for event in events:
        match event:
            case ev.Proposed(_, _, leader, team):
                yield from (Stance(leader, seat, seat not in team) for seat in seats)
            case ev.TeamVoted(_, reject):
                for voter in seats:
                    yield from (Stance(voter, member, voter in reject) for member in team)
