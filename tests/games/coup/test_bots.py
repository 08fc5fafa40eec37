from statistics import mean

import pytest

from benchmarks.bots.coup_bots import among_random, self_play
from support.coup_table import ANN, BO, COUP, Scene

from kibitz.core import Chance
from kibitz.games.coup.tells import Tells


def choices(scene):
    view, bot = scene.match.view(scene.asked.seat), COUP.bots["baseline"]
    return {bot(view, scene.asked, Chance(str(seed), "bot")) for seed in range(30)}


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_the_baseline_clearly_beats_random(seats):
    # An equal player averages 0.5, with a standard error of at most 0.065.
    assert mean(among_random(seats, 60)) > 0.75


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_baselines_finish_their_games_with_some_bluffs(seats):
    matches = self_play(seats, 25)
    assert {match.outcome.reason for match in matches} == {"last player standing"}
    bluffs = [
        occasion.hit
        for match in matches
        for occasion in COUP.occasions(match.options, [told.event for told in match.log])
        if occasion.metric == "bluff_rate"
    ]
    assert 0.05 < mean(bluffs) < 0.5


def test_before_any_sign_the_odds_are_those_of_the_deal():
    tells = Tells(Scene("Duke Captain, Contessa Contessa").match.view(ANN))
    assert tells.holds(BO, "Duke") == pytest.approx(1 - 11 / 13 * 10 / 12)


def test_it_challenges_a_card_whose_copies_it_has_all_seen():
    scene = Scene("Captain Captain, Duke Duke, Contessa -Duke").play("Ann tax")
    assert choices(scene) == {"challenge"}


def test_it_challenges_a_claim_that_was_just_exposed_but_not_a_fresh_one():
    scene = Scene("Captain Contessa, Ambassador Assassin").play("Ann tax")
    assert choices(scene) == {"pass"}
    scene.play("Bo challenge, Ann lose Captain, Bo income, Ann tax")
    assert choices(scene) == {"challenge"}


def test_passing_up_a_block_counts_against_a_seat_until_it_exchanges():
    scene = Scene("Duke Duke, Contessa Contessa", deck="Assassin Assassin")

    def captain():
        return Tells(scene.match.view(ANN)).holds(BO, "Captain")

    fresh = captain()
    scene.play("Ann steal Bo, Bo pass")
    assert captain() < fresh / 2
    scene.play("Bo exchange, Ann pass, Bo keep Contessa Contessa")
    assert captain() == fresh


def test_it_never_claims_a_card_whose_copies_are_all_face_up():
    scene = Scene("Contessa -Duke, Captain -Duke, Captain -Duke")
    assert "tax" not in choices(scene)


@pytest.mark.parametrize(
    ("hand", "answers"),
    [("Contessa -Duke", {"block Contessa"}), ("Captain -Duke", {"block Contessa", "challenge"})],
)
def test_it_never_lets_an_assassin_take_its_last_card_unopposed(hand, answers):
    assert choices(Scene(f"Assassin Duke, {hand}", coins=[3]).play("Ann assassinate Bo")) <= answers


def test_it_takes_a_sure_win():
    assert choices(Scene("Duke Assassin, Contessa -Duke", coins=[7])) == {"coup Bo"}


def test_its_speech_points_out_contradictions_and_hides_its_hand():
    def speeches(hand):
        scene = Scene(f"Duke -Contessa, {hand}", talk=True)
        scene.play("Ann Hi., Ann tax, Bo pass, Bo Hi., Bo income, Ann Hi., Ann steal Bo, Bo pass")
        return choices(scene)

    said = speeches("Duke Duke")
    assert "Ann has claimed Duke and Captain. They cannot all be true." in said
    assert said == speeches("Assassin Ambassador")
