"""Who sides against whom in Avalon."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Stance
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.roles import AvalonOptions
from kibitz.kit.talk import Said


def stances(options: AvalonOptions, events: Sequence[Event]) -> Iterator[Stance]:
    """A leader sides against those it leaves at home, and a voter against a team it rejects.

    Where there is talk, choices about a seat count once it has spoken and so has shown its style.
    """
    seats = range(options.seats)
    known = set() if options.talk else set(seats)
    team: tuple[int, ...] = ()
    for event in events:
        match event:
            case Said(speaker, words) if words:
                known.add(speaker)
            case ev.Proposed(_, _, leader, team):
                yield from (Stance(leader, seat, seat not in team) for seat in sorted(known))
            case ev.TeamVoted(_, reject):
                for voter in seats:
                    yield from (Stance(voter, at, voter in reject) for at in team if at in known)
