from kibitz.core import Match
from kibitz.games import find
from kibitz.games.avalon.events import Proposed, TeamVoted
from kibitz.games.avalon.roles import AvalonOptions
from kibitz.games.avalon.stances import stances
from kibitz.kit.stances import distrust_in
from kibitz.kit.talk import Said
from kibitz.testing import play_out


def test_a_vote_goes_against_one_seat_and_only_seekers_are_counted():
    def first_option(_, decision):
        return decision.options[0] if decision.options else "Hello."

    match = play_out(Match(find("onuw"), "votes", {"rounds": 0}), first_option)
    assert "wolf" in match.sides
    # Each seat votes for the first of the others.
    assert distrust_in(match) == tuple(
        (seat, other, int(other == (seat == 0)), 1, int(other == (seat == 0)))
        for seat in range(5)
        for other in range(5)
        if seat != other and match.sides[seat] == "village"
    )


def test_in_avalon_leaving_a_seat_out_or_rejecting_its_team_goes_against_it():
    events = [Proposed(1, 1, 0, (0, 1)), TeamVoted((0, 1, 2, 3), (4,))]
    against = [each[:2] for each in stances(AvalonOptions(speeches=0), events) if each.against]
    assert against == [(0, 2), (0, 3), (0, 4), (4, 0), (4, 1)]


def test_in_avalon_a_choice_about_a_seat_counts_only_once_it_has_spoken():
    events = [Proposed(1, 1, 0, (0, 1)), Said(1, "Trust me."), TeamVoted((0, 1, 2, 3), (4,))]
    assert list(stances(AvalonOptions(), events)) == [(seat, 1, seat == 4) for seat in range(5)]
