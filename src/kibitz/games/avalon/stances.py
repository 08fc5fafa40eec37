"""Works out which players opposed which others in Avalon, from the proposals and votes."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Stance
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.roles import AvalonOptions
from kibitz.kit.talk import Said


def stances(options: AvalonOptions, events: Sequence[Event]) -> Iterator[Stance]:
    """Yields each chance that one seat had to oppose another, and whether it did.

    A leader opposes every player that it leaves off its team. A voter who rejects a team opposes
    every member of that team. In a game with talk, a choice about a player counts only after that
    player has spoken, because only then can the others know its writing style.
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
