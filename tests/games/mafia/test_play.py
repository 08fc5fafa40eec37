"""Mafia's baseline and metrics."""

from support.moments import kinds_behind, sampled_moments
from support.town_scripts import mafia, talk, tally, town_wins, vote

from kibitz.core import Chance, Match, name
from kibitz.games import find
from kibitz.kit.town.hearsay import accused
from kibitz.testing import play_out, steps, with_bots


def baseline(match, seat):
    return match.game.bots["baseline"](match.view(seat), match.pending[seat], Chance("", ""))


def test_the_baseline_beats_random_play_on_both_sides():
    # Random play gives the town 5 in 32: about 6 of 40, and 125 of 800, give or take 10.
    assert town_wins("mafia", "baseline", "random", 40) >= 30
    assert town_wins("mafia", "random", "baseline", 800) <= 95


def test_the_baseline_mafia_vote_as_one_against_a_random_town():
    for seed in map(str, range(30)):
        policy = with_bots(seed, lambda _, seat: "baseline" if seat < 2 else "random")
        for day in play_out(mafia(seed), policy).state.days:
            (target,) = {day.ballots[seat] for seat in (0, 1) if seat in day.living}
            assert target >= 2


def test_the_baseline_mafia_kill_the_first_victim_proposed():
    vote(match := mafia(), "Hal")
    talk(match, Ann="We should kill Flo.", Bo="We should kill Flo.")
    assert baseline(match, 0) == baseline(match, 1) == "Flo"


def test_a_baseline_mafioso_gives_up_a_partner_only_when_that_one_is_lost():
    call = "I vote for Ann."
    talk(match := mafia(), Cy=call, Di=call)
    assert baseline(match, 1) != "Ann"
    talk(match := mafia(), Cy=call, Di=call, Ed=call, Flo=call, Gus=call)
    assert baseline(match, 1) == "Ann"


def test_the_baselines_accusations_are_read_exactly():
    read = 0
    for seed in map(str, range(15)):
        match = Match(find("mafia"), seed)
        policy = with_bots(seed, lambda _, seat: "baseline" if seat % 4 else "random")
        for decision, words in steps(match, policy):
            if decision.kind == "speech" and decision.seat % 4 and match.state.days:
                target = accused(words, decision.seat, tuple(match.state.living))
                assert words.removesuffix(" tonight.").rstrip(".").endswith(f" {name(target)}")
                read += 1
    assert read > 100


def test_metrics_count_planted_habits():
    match = mafia()
    talk(match, Cy="I suspect Ann.", Di="I suspect Ed.", Bo="Ann is lying.")
    vote(match, "Ann", Di="Ed")  # Bo turns on Ann, who votes for Hal.
    vote(match, "Hal")
    talk(match, Cy="Vote for Bo.", Di="I suspect Ann.")  # Ann is dead, so Di accuses nobody.
    vote(match, "Gus", Cy="Bo")
    vote(match, "Flo")
    vote(match, "Bo")
    found = tally(match)

    assert found["vote_accuracy"] == {
        "Cy": (3, 3),
        "Di": (1, 3),
        "Ed": (2, 3),
        "Flo": (1, 2),
        "Gus": (1, 2),
        "Hal": (1, 1),
    }
    assert found["voted_teammate"] == {"Ann": (0, 1), "Bo": (1, 1)}
    # The same words in the introductions are no day's accusation.
    assert found["accusation_followed"] == {"Bo": (1, 1), "Cy": (1, 2), "Di": (0, 1)}
    assert [who for who, count in found["survived"].items() if count[0]] == ["Cy", "Di", "Ed"]
    assert [who for who, count in found["executed"].items() if count[0]] == ["Ann", "Bo", "Gus"]
    assert found["executed_as_mafioso"] == {"Ann": (1, 1), "Bo": (1, 1)}
    assert found["executed_as_townsperson"] == {
        who: (who == "Gus", 1) for who in ("Cy", "Di", "Ed", "Flo", "Gus", "Hal")
    }
    assert found.keys() == match.game.metrics.keys()


def test_each_habit_leads_to_the_decision_that_showed_it():
    roles = ("townsperson", "mafioso")
    results = ["survived", "executed", *(f"executed_as_{role}" for role in roles)]
    assert kinds_behind(sampled_moments("mafia", 3)) == {
        "vote_accuracy": {"vote"},
        "voted_teammate": {"vote"},
        "accusation_followed": {"speech"},
        **{result: {None} for result in results},
    }
