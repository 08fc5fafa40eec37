import pytest

from kibitz.core import Match
from kibitz.games import find
from kibitz.testing import play_out, with_bots

COUP = find("coup")


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_the_baseline_clearly_beats_random(seats):
    scores = []
    for number in range(60):
        seed, mine = f"strength-{number}", number % seats
        policy = with_bots(
            seed, lambda _, seat, mine=mine: "baseline" if seat == mine else "random"
        )
        scores.append(play_out(Match(COUP, seed, {"seats": seats}), policy).outcome.scores[mine])
    # An equal player averages 0.5, with a standard error of at most 0.065.
    assert sum(scores) / len(scores) > 0.75


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_baselines_finish_their_games(seats):
    for number in range(25):
        seed = f"cap-{number}"
        match = Match(COUP, seed, {"seats": seats})
        play_out(match, with_bots(seed, lambda *_: "baseline"))
        assert match.outcome.reason == "last player standing"
