import pytest

from support.avalon_table import (
    FIVE,
    SEVEN,
    TEN,
    answer,
    asked,
    events,
    kinds,
    propose,
    quest,
    reject,
    seated,
    talk,
    three_successes,
)

from kibitz import Match
from kibitz.core import BadInput, IllegalAction, name
from kibitz.games.avalon import events as ev

SIX = "Merlin Servant Servant Servant Assassin Minion"


def shown(match):
    """For each seat that was shown others at the start, their names."""
    return {
        name(seat): " ".join(map(name, event.others))
        for seat in range(match.options.seats)
        for event in match.view(seat).events
        if isinstance(event, ev.SawEvil | ev.SawMerlin)
    }


@pytest.mark.parametrize(
    ("seats", "evil", "sizes"),
    [
        (5, 2, "23233"),
        (6, 2, "23434"),
        (7, 3, "23344"),
        (8, 3, "34455"),
        (9, 3, "34455"),
        (10, 4, "34455"),
    ],
)
def test_sides_and_team_sizes(seats, evil, sizes):
    match = Match("avalon", "", {"seats": seats, "speeches": 0})
    assert (match.sides.count("evil"), match.sides.count("good")) == (evil, seats - evil)
    traitor = name(match.sides.index("evil"))
    for number, size in enumerate(sizes):
        assert {len(team.split()) for team in asked(match).options} == {int(size)}
        team = next(team for team in asked(match).options if traitor in team)
        quest(match, team, traitor if number in (0, 2) else "")
    assert kinds(match) == {"assassination"}


def test_who_is_shown_whom():
    assert shown(seated(TEN)) == {
        "Ann": "Gus Hal Jo",  # Merlin sees Oberon, but not Mordred.
        "Bo": "Ann Hal",
        "Gus": "Hal Ivy",
        "Hal": "Gus Ivy",
        "Ivy": "Gus Hal",
    }


def test_percival_without_morgana_knows_merlin():
    assert "Cy is Merlin." in seated("Percival Servant Merlin Assassin Minion").transcript(0)


@pytest.mark.parametrize(
    ("seat", "other_deal"),
    [
        (1, "Morgana Percival Servant Servant Servant Servant Assassin Merlin Mordred Oberon"),
        (0, "Merlin Percival Servant Servant Servant Servant Oberon Assassin Mordred Morgana"),
        (6, "Merlin Percival Servant Servant Servant Oberon Assassin Mordred Morgana Servant"),
    ],
)
def test_a_seat_is_shown_seats_and_never_roles(seat, other_deal):
    assert seated(TEN).view(seat).events == seated(other_deal).view(seat).events


def test_any_seat_may_lead_first():
    assert {asked(Match("avalon", str(seed))).seat for seed in range(40)} == set(range(5))


@pytest.mark.parametrize(
    ("deal", "approve", "goes"),
    [(SIX, "Ann Bo Cy", False), (SIX, "Ann Bo Cy Di", True), (FIVE, "Cy Di Ed", True)],
)
def test_approval_needs_a_strict_majority(deal, approve, goes):
    match = seated(deal)
    propose(match, approve=approve)
    assert kinds(match) == {"quest" if goes else "team"}


def test_the_leader_may_stay_home_and_vote_against():
    match = quest(seated(), "Bo Cy", approve="Bo Cy Di")
    assert "Approve: Bo, Cy and Di. Reject: Ann and Ed." in match.transcript(None)
    assert match.state.successes == 1


def test_the_lead_moves_after_each_rejection_and_each_quest():
    match = seated(leader=3)
    reject(match)
    assert asked(match).seat == 4
    assert asked(quest(match)).seat == 0


def test_a_fifth_rejection_wins_for_evil_and_an_approval_resets_the_count():
    match = seated()
    reject(match, 4)
    quest(match)
    reject(match, 4)
    answer(match, "Ann Bo Cy")
    assert all("rejected, evil wins the game" in each.prompt for each in match.pending.values())
    for seat in match.pending:
        match.submit(seat, "reject")
    assert match.outcome.scores == (0, 0, 0, 1, 1)
    assert match.outcome.reason == "five teams in a row were rejected"


def test_good_must_play_success_and_evil_may_choose():
    match = seated()
    propose(match, "Ann Di")
    assert match.pending[0].forced and match.pending[3].options == ("success", "fail")
    with pytest.raises(IllegalAction):
        match.submit(0, "fail")


@pytest.mark.parametrize(
    ("deal", "team", "fails", "told"),
    [
        (SEVEN, "Ann Bo Ed Flo", "Ed", "Quest 4 succeeded, with 1 Fail"),
        (SEVEN, "Ann Bo Ed Flo", "Ed Flo", "Quest 4 failed, with 2 Fails"),
        (SIX, "Ann Bo Ed", "Ed", "Quest 4 failed, with 1 Fail"),
    ],
)
def test_the_fourth_quest_takes_two_fails_from_seven_seats(deal, team, fails, told):
    match = quest(seated(deal), "Ann Ed", "Ed")
    quest(quest(match))
    assert told in quest(match, team, fails).transcript(None)


def test_three_failures_end_the_game_with_no_assassination():
    match = seated()
    for team in ("Ann Di", "Ann Bo Di", "Ann Di"):
        quest(match, team, "Di")
    assert (match.outcome.scores, match.outcome.rounds) == ((0, 0, 0, 1, 1), 3)


@pytest.mark.parametrize(("named", "scores"), [("Ann", (0, 0, 0, 1, 1)), ("Bo", (1, 1, 1, 0, 0))])
def test_the_assassination_decides(named, scores):
    match = three_successes(seated())
    assert (asked(match).seat, asked(match).options) == (3, ("Ann", "Bo", "Cy"))
    answer(match, named)
    assert match.outcome.scores == scores


def test_evil_confers_aloud_without_oberon_who_may_be_named_and_misses():
    match = three_successes(seated(TEN, speeches=1))
    assert talk(match, Hal="Try Jo.") == ["Gus", "Hal", "Ivy"]
    assert 'Hal says: "Try Jo."' in match.transcript(None)
    assert "Morgana" not in match.transcript(None)
    assert asked(match).options == ("Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Jo")
    answer(match, "Jo")
    assert match.outcome.scores == (1,) * 6 + (0,) * 4


def test_an_assassin_with_no_known_ally_confers_with_nobody():
    match = three_successes(seated("Merlin Servant Servant Assassin Oberon", speeches=1))
    assert kinds(match) == {"assassination"}
    assert "speaks once, openly" not in match.game.rulebook(match.options)


@pytest.mark.parametrize(("speeches", "offered"), [(0, "Ann Bo Cy Di"), (1, "Ann Bo Cy")])
def test_oberon_as_assassin_knows_only_the_allies_who_have_spoken(speeches, offered):
    deal = "Merlin Servant Servant Minion Oberon"
    match = three_successes(seated(deal, speeches=speeches, assassin="oberon"))
    talk(match)
    assert (asked(match).seat, asked(match).options) == (4, tuple(offered.split()))


def test_the_lady_passes_on_after_quests_two_to_four():
    match = quest(seated("Merlin Servant Servant Assassin Mordred", leader=2, lady=True))
    assert kinds(match) == {"team"}
    for team, fails, holder, offered, side in (
        ("Ann Bo Di", "Di", 1, "Ann Cy Di Ed", "Ed is evil"),
        ("Ann Di", "Di", 4, "Ann Cy Di", "Di is evil"),
        ("Ann Bo Cy", "", 3, "Ann Cy", "Cy is good"),
    ):
        quest(match, team, fails)
        assert (asked(match).seat, asked(match).options) == (holder, tuple(offered.split()))
        answer(match, offered.split()[-1])
        told = [
            seat for seat in range(5) if f"Lady showed you that {side}" in match.transcript(seat)
        ]
        assert told == [holder]
    assert kinds(quest(match)) == {"assassination"}


def test_the_lady_is_skipped_once_a_side_has_three_quests():
    match = quest(quest(seated(lady=True, speeches=1)))
    answer(match, "Ann")
    assert talk(match) == ["Ed"]
    talk(quest(match))
    assert kinds(match) == {"assassination"}
    assert sum(isinstance(event, ev.Examined) for event in events(match)) == 1


@pytest.mark.parametrize(
    ("speeches", "first", "second"),
    [
        (0, "", ""),
        (1, "Ann", "Bo"),
        (3, "Ann Bo Cy", "Bo Di Ed"),
        (7, "Ann Bo Cy Di Ed Ann Bo", "Bo Cy Di Ed Ann Bo Cy"),
    ],
)
def test_the_leader_speaks_and_then_whoever_has_waited_longest(speeches, first, second):
    match = seated(speeches=speeches)
    for speakers in (first, second):
        answer(match, "Ann Bo")
        assert talk(match) == speakers.split()
        for seat in match.pending:
            match.submit(seat, "reject")


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"seats": 4}, "greater than or equal to 5"),
        ({"morgana": True, "mordred": True}, "assassin=mordred"),
        ({"morgana": True, "mordred": True, "oberon": True}, "leave a role out"),
        ({"assassin": "Morgana"}, "set morgana=true"),
        ({"assassin": "mordrid"}, "Did you mean 'mordred'"),
    ],
)
def test_a_cast_that_cannot_be_dealt_is_refused_with_its_fix(options, fix):
    with pytest.raises(BadInput, match=fix):
        Match("avalon", "", options)


def test_the_rulebook_names_only_what_is_in_play():
    plain, full = (m.game.rulebook(m.options) for m in (seated(), seated(TEN, lady=True)))
    for word in ("Percival", "Morgana", "Mordred", "Oberon", "Lady", "quest 4 takes two"):
        assert word in full and word not in plain
