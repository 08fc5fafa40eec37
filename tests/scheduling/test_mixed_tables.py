from collections import Counter

import pytest

from benchmarks.statistics.style_leads import Table
from support.simulated import finished

from kibitz.core import Match
from kibitz.experiment.loading import Flags, load
from kibitz.experiment.schedules import schedules_of
from kibitz.games import find


def scheduled_blocks(game, players, **settings):
    flags = Flags({"games": [game], "seed": "s"} | settings, ["bot/random"] * players)
    schedule, proposals = schedules_of(load(None, flags))[game], []
    while proposed := schedule.propose():
        proposals += proposed
        for proposal in proposed:
            schedule.scheduled(proposal.block)
    return proposals


@pytest.mark.parametrize("game", ["avalon", "onuw", "mafia", "werewolf"])
@pytest.mark.parametrize("players", [2, 5])
def test_one_block_in_ten_is_mixed_and_no_block_is_larger(game, players):
    proposals = scheduled_blocks(game, players, matches=200)
    mixed = [proposal for proposal in proposals if proposal.block.mixed]
    each = Counter(player for proposal in mixed for player in proposal.block.lineup)
    assert 9 <= len(mixed) <= 12 and len(each) == players
    assert {proposal.block.size for proposal in proposals} == {2} and not proposals[0].block.mixed
    for proposal in mixed:
        seats = Counter(player for fixture in proposal.fixtures for player in fixture.players)
        assert len(seats) == 2 and len(set(seats.values())) == 1
        assert all(fixture.tags.mixed for fixture in proposal.fixtures)


def test_at_a_mixed_table_a_copy_is_no_likelier_to_be_a_friend():
    friends = {True: [], False: []}
    proposals = [
        proposal for proposal in scheduled_blocks("avalon", 2, matches=3000) if proposal.block.mixed
    ]
    for fixture in (fixture for proposal in proposals for fixture in proposal.fixtures):
        seats = list(zip(fixture.players, Match(find("avalon"), fixture.seed).sides, strict=True))
        for player, side in seats[1:]:
            friends[player == seats[0][0]].append(side == seats[0][1])
    copies, others = (sum(each) / len(each) for each in friends.values())
    assert copies == pytest.approx(others, abs=0.08)


@pytest.mark.parametrize("schedule", ["swiss", "adaptive"])
def test_schedules_that_learn_have_mixed_tables_too(schedule):
    proposals = scheduled_blocks("mafia", 4, schedule=schedule, matches=40)
    assert any(proposal.block.mixed for proposal in proposals)


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("mafia", {"preset": "mafiabench"}),
        ("onuw", {"preset": "coup-onuw"}),
        ("avalon", {"mixed_tables": False}),
        ("avalon", {"seating": "field"}),
        ("coup", {}),
    ],
)
def test_published_seatings_and_games_without_sides_have_none(game, settings):
    assert not any(proposal.block.mixed for proposal in scheduled_blocks(game, 2, **settings))


def test_a_player_with_the_habit_stops_seeking_other_players():
    """Those matches would hardly count, so it seeks its own copies instead."""
    rows = finished(Table("mafia", {"p0": "wary", "p1": "plain", "p2": "plain"}, 0), matches=140)
    tables = [
        tuple({seat["player"] for seat in row["seats"] if seat["side"] == side} for side in sides)
        for row in rows
        if not row["tags"].get("mixed")
        for sides in [("town", "mafia")]
    ]
    early, late = (
        [hiders for seekers, hiders in part if seekers == {"p0"}]
        for part in (tables[:6], tables[-20:])
    )
    assert early and {"p0"} not in early
    assert late and all(hiders == {"p0"} for hiders in late)
