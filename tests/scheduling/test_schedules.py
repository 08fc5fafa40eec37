from collections import Counter
from itertools import combinations

import pytest

from support.fake_provider import fails, usual
from support.simulated import STRENGTHS, World, field, finished, study

import kibitz
from kibitz.experiment.schedules import schedules_of
from kibitz.experiment.settings import Experiment


def scheduled_blocks(game, players, **settings):
    names = {f"p{number}": "bot/random" for number in range(players)}
    experiment = Experiment.of({"games": [game], "players": names, "seed": "s"} | settings)
    schedule, proposals = schedules_of(experiment)[game], []
    while proposed := schedule.propose():
        proposals += proposed
        schedule.scheduled(proposed[0].block)
    assert schedule.matches == schedules_of(experiment)[game].size()
    return proposals


@pytest.mark.parametrize(("players", "seats"), [(5, 3), (2, 3), (3, 6), (4, 6), (7, 2), (1, 3)])
def test_within_a_block_everyone_takes_every_seat_of_one_deal(players, seats):
    proposals = scheduled_blocks("coup", players, matches=70, options={"coup": {"seats": seats}})
    for proposal in proposals:
        assert len({fixture.seed for fixture in proposal.fixtures}) == 1
        for seat in range(seats):
            assert sorted(f.players[seat] for f in proposal.fixtures) == sorted(
                proposal.block.lineup
            )
    assert len({proposal.fixtures[0].seed for proposal in proposals}) == len(proposals)
    blocks = Counter(player for proposal in proposals for player in proposal.block.lineup)
    assert len(blocks) == players and max(blocks.values()) - min(blocks.values()) <= 2


def test_the_coup_onuw_study():
    assert sum(proposal.block.size for proposal in scheduled_blocks("coup", 5, matches=70)) == 72
    proposals = scheduled_blocks("onuw", 5, matches=250, mixed_tables=False)
    pairs = Counter(frozenset(proposal.block.lineup) for proposal in proposals)
    assert len(pairs) == 10 and set(pairs.values()) == {12, 13}
    for proposal in proposals:
        sides = kibitz.Match("onuw", proposal.fixtures[0].seed).sides
        first, second = (set(zip(sides, f.players, strict=True)) for f in proposal.fixtures)
        assert len(first) == len(second) == len(set(sides)) and not first & second


def test_two_players_also_play_themselves_in_a_team_game():
    proposals = scheduled_blocks("mafia", 2, matches=12)
    assert [len(set(f.players)) for proposal in proposals for f in proposal.fixtures] == [
        *(2, 2, 1, 1),
        *(2, 2, 2, 2),  # A mixed block takes the place of one of self-play.
        *(2, 2, 1, 1),
    ]


def test_in_a_field_each_entrant_rotates_through_the_roles():
    (proposal,) = scheduled_blocks("werewolf", 9, matches=9, seating="field")
    assert all(len(set(fixture.players)) == 9 for fixture in proposal.fixtures)
    assert all(len({f.players[seat] for f in proposal.fixtures}) == 9 for seat in range(9))


def rounds_of(rows, games_in_a_round):
    for start in range(0, len(rows), games_in_a_round):
        played = rows[start : start + games_in_a_round]
        yield Counter(tuple(seat["player"] for seat in row["seats"]) for row in played)


def test_mafiabench_is_fifteen_rounds_of_five_games_a_side():
    world = World("mafia", field("mafia", range(2000, 800, -200)), 1)
    rows = finished(world, schedule="swiss", mixed_tables=False)
    rounds = list(rounds_of(rows, 30))
    assert len(rows) == 450
    assert all(len(sides) == 6 and set(sides.values()) == {5} for sides in rounds)
    assert len({frozenset(pair) for sides in rounds[:3] for pair in sides}) == 9, "new ones first"
    assert len({frozenset(pair) for sides in rounds for pair in sides}) == 15
    gaps = [abs(int(a[1]) - int(b[1])) for sides in rounds[8:] for a, b in sides]
    assert sum(gaps) / len(gaps) < 2, "then the nearest; random pairs are 2.33 places apart"


def test_byes_rotate_and_the_first_round_is_drawn():
    firsts = set()
    for seed in range(4):
        world = World("mafia", field("mafia", STRENGTHS[:5]), seed)
        rounds = list(rounds_of(finished(world, schedule="swiss", swiss_rounds=5), 20))
        byes = [set(world.skill) - {p for pair in sides for p in pair} for sides in rounds]
        assert set().union(*byes) == set(world.skill)
        firsts.add(frozenset(rounds[0]))
    assert len(firsts) > 1


@pytest.mark.parametrize("schedule", ["swiss", "adaptive"])
def test_a_schedule_that_learns_resumes_to_the_same_matches(cli, fake, model, schedule):
    players = {"m": model(), "a": "bot/random", "b": "bot/baseline", "c": "bot/random"}
    settings = {"schedule": schedule, "matches": 12, "swiss_games": 2, "concurrency": 1}
    settings["options"] = {"coup": {"seats": 2}}
    cli.play(players, out="clean", **settings)
    stop_at = fake.count * 3 // 2
    fake.respond = lambda seen: fails(402)(seen) if fake.count == stop_at else usual(seen)
    cli.play(players, code=3, **settings)
    cli("resume", "run")
    assert cli.export("matches") == cli.export("matches", run="clean")


def test_adaptive_plays_the_dear_model_least_and_spreads_what_is_in_flight():
    world = World("mafia", field("mafia", [1500] * 4), 0)
    *_, (rows, _) = study(world, {"p0": 50}, schedule="adaptive", matches=200)
    played = Counter(seat["player"] for row in rows for seat in row["seats"])
    assert 0 < played["p0"] < min(played[f"p{n}"] for n in (1, 2, 3)) / 2

    at_once = scheduled_blocks("mafia", 4, schedule="adaptive", matches=12)
    pairs = {frozenset(proposal.block.lineup) for proposal in at_once}
    assert pairs == set(map(frozenset, combinations(world.skill, 2)))


@pytest.mark.parametrize("strengths", [(1500, 1500, 1500), (1700, 1500, 1300)])
def test_precision_stops_on_width_and_not_on_a_lead(strengths):
    rows = finished(World("coup", field("coup", strengths), 0), precision=60)

    def widest(played):
        return max(
            max(r["high"] - r["rating"], r["rating"] - r["low"]) for r in kibitz.rate(played)
        )

    assert widest(rows) <= 60 < widest(rows[:-3])
