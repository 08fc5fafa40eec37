import math
import random
from statistics import fmean

import choix
import numpy as np
import pytest

from benchmarks.statistics.equal_models import equal_models
from benchmarks.statistics.intervals import CASES, coverage
from support.simulated import STRENGTHS, World, field, finished

import kibitz
from kibitz.games import find
from kibitz.ratings.across import across_games
from kibitz.ratings.fit import Fit
from kibitz.ratings.likelihood import Finish, Seat
from kibitz.ratings.proportions import Share
from kibitz.ratings.standings import standings

ELO = 400 / math.log(10)


def placed(*players, game="coup", **more):
    last = len(players) - 1
    seats = [{"player": player, "score": (last - at) / last} for at, player in enumerate(players)]
    return {"game": game, "seats": seats, **more}


def duels(wins, losses, a="a", b="b", **more):
    return [placed(a, b, **more)] * wins + [placed(b, a, **more)] * losses


def table(matches, side="all", game=None):
    rows = kibitz.rate(matches)
    return {
        r["player"]: r for r in rows if r["side"] == side and r["game"] == (game or rows[0]["game"])
    }


@pytest.mark.parametrize(("wins", "losses"), [(70, 30), (11, 9), (300, 40)])
def test_two_player_fits_agree_with_choix(wins, losses):
    data = [(0, 1)] * wins + [(1, 0)] * losses
    rating = table(duels(wins, losses))["a"]["rating"]
    with_our_prior = choix.opt_pairwise(2, data, alpha=(ELO / 500) ** 2 / 2)
    assert rating == pytest.approx(1500 + ELO * with_our_prior[0], abs=0.06)
    assert rating == pytest.approx(1500 + ELO * choix.ilsr_pairwise(2, data)[0], abs=0.5)


def test_placements_agree_with_choix():
    rows = finished(World("coup", field("coup", STRENGTHS), 0), matches=300)
    orders = [
        [int(s["player"][1]) for s in sorted(r["seats"], key=lambda s: -s["score"])] for r in rows
    ]
    theirs = choix.opt_rankings(6, orders, alpha=(ELO / 500) ** 2 / 2)
    ours = [table(rows)[f"p{number}"]["rating"] for number in range(6)]
    assert ours == pytest.approx(1500 + ELO * theirs, abs=0.1)


def test_a_draw_is_half_a_win():
    draw = {"game": "coup", "seats": [{"player": p, "score": 0.5} for p in "ab"]}
    assert table([*duels(10, 0), *[draw] * 10])["a"]["rating"] == table(duels(15, 5))["a"]["rating"]


@pytest.mark.parametrize("game", ["coup", "onuw"])
def test_order_and_names_change_nothing(game):
    rows = finished(World(game, field(game, STRENGTHS), 3), matches=120)
    shuffled = random.Random(0).sample(rows, len(rows))
    assert kibitz.rate(shuffled) == kibitz.rate(rows)
    other = {f"p{number}": f"z/{9 - number}" for number in range(6)}
    renamed = [
        r | {"seats": [s | {"player": other[s["player"]]} for s in r["seats"]]} for r in rows
    ]
    for ours, theirs in zip(kibitz.rate(rows), kibitz.rate(renamed), strict=True):
        assert other[ours["player"]] == theirs["player"]
        assert all(
            ours[key] == pytest.approx(theirs[key], abs=0.11) for key in ("rating", "low", "high")
        )


def test_an_unbeaten_player_is_finite_first_and_clear():
    best = table(duels(12, 0) + duels(9, 3, "b", "c"))["a"]
    assert best["rank"] == 1 and best["high"] < 3000 and best["lead"]["separated"]


def test_separation_follows_the_interval_of_the_difference():
    assert not table(duels(11, 9))["a"]["lead"]["separated"]
    # A poorly known third player blurs both ratings, but not the gap between them.
    rows = table(duels(240, 160) + duels(1, 0, "b", "c"))
    assert rows["a"]["low"] < rows["b"]["high"] and rows["a"]["lead"]["separated"]


def test_repeating_one_deal_adds_little_certainty():
    def width(matches):
        return table(matches)["a"]["high"] - table(matches)["a"]["low"]

    once = duels(60, 40)
    copies = [match | {"block": number} for number, match in enumerate(once) for _ in range(9)]
    assert width(copies) == pytest.approx(width(once), rel=0.08)
    assert width(once * 9) == pytest.approx(width(once) / 3, rel=0.03)


def test_players_without_a_chain_are_not_ranked_together():
    rows = table(duels(9, 1) + duels(6, 4, "c", "d"))
    assert rows["a"]["group"] != rows["c"]["group"]
    assert rows["a"]["rank"] == rows["c"]["rank"] == 1
    assert rows["c"]["rating"] + rows["d"]["rating"] == pytest.approx(3000)


def test_sides_are_rated_apart_and_all_is_their_mean():
    skill = {"a": {"village": 1400, "wolf": 1650}, "b": {"village": 1600, "wolf": 1350}}
    rows = finished(World("onuw", skill, 0), matches=3000)
    village, wolf, both = (table(rows, side)["a"] for side in ("village", "wolf", "all"))
    assert village["rating"] == pytest.approx(1400, abs=30)
    assert wolf["rating"] == pytest.approx(1650, abs=30)
    assert both["rating"] == pytest.approx((village["rating"] + wolf["rating"]) / 2, abs=0.1)


def test_two_players_without_self_play_cannot_claim_to_know_their_sides():
    rows = finished(
        World("mafia", field("mafia", (1600, 1400)), 0), matches=1600, mixed_tables=False
    )
    crossed = [row for row in rows if row["seats"][0]["player"] != row["seats"][1]["player"]]
    both, town = (table(crossed, side)["p0"] for side in ("all", "town"))
    assert both["high"] - both["low"] < 60 and town["high"] - town["low"] > 500


def test_ladder_engines_are_pinned():
    ladder = find("connect_four").ladder
    rows = table(duels(50, 50, "m", "engine/4", game="connect_four"))
    assert (
        rows["engine/4"]["rating"] == rows["engine/4"]["low"] == pytest.approx(ladder["4"], abs=0.1)
    )
    assert rows["m"]["rating"] == pytest.approx(ladder["4"], abs=0.1)
    assert rows["m"]["high"] - rows["m"]["rating"] == pytest.approx(1.96 * 2 * ELO / 10, rel=0.03)


def test_overall_weighs_games_equally_and_centres_on_the_common_players():
    matches = duels(900, 100) + duels(5, 5, game="other") + duels(30, 1, "c", "a", game="other")
    gaps = [
        table(matches, game=g)["a"]["rating"] - table(matches, game=g)["b"]["rating"]
        for g in ("coup", "other")
    ]
    overall = table(matches, game="overall")
    assert overall.keys() == {"a", "b"}
    assert overall["a"]["rating"] == pytest.approx(1500 + fmean(gaps) / 2, abs=0.2)


@pytest.mark.parametrize(
    "bad",
    [
        placed("a", "b", winner="c"),
        {"game": "coup", "seats": [{"player": "a", "score": 2}, {"player": "b", "score": 0}]},
        {
            "game": "coup",
            "seats": [{"player": "a", "score": math.nan}, {"player": "b", "score": 0}],
        },
        {"game": "coup"},
    ],
)
def test_a_senseless_result_is_rejected(bad):
    with pytest.raises(kibitz.BadInput, match="Match 2"):
        kibitz.rate([placed("a", "b"), bad])


@pytest.mark.parametrize("case", CASES)
def test_intervals_cover(case):
    """A quick look, with room for its own noise. The intervals benchmark holds the real band."""
    studies = 120 if "2 players" in case else 50
    assert all(0.89 <= share < 1 for share in coverage(*CASES[case], studies).values())


def test_equal_models_under_mafiabench_are_separated_at_the_nominal_rate():
    apart, spread = equal_models(40)
    assert 0.01 < apart < 0.11 and spread < 332 / 2


def several_games(skills):
    rows = []
    for seed, (name, strengths) in enumerate(skills.items()):
        played = finished(World("coup", field("coup", strengths), seed), matches=900)
        rows += [row | {"game": name} for row in played]
    return standings(rows)


def test_a_player_who_is_better_at_one_game_stands_out():
    wider = [1500 + 2 * (elo - 1500) for elo in STRENGTHS]
    alike = {"one": STRENGTHS, "two": STRENGTHS, "wide": wider}
    outside = {f"p{at}": -elo for at, elo in enumerate(STRENGTHS)}
    found = across_games(several_games(alike), outside)
    assert found["standouts"] == []
    assert all(abs(row["r"]) > 0.95 for row in found["correlations"])
    assert [row["r"] < 0 for row in found["correlations"]].count(True) == 3

    trained = [*STRENGTHS[:4], STRENGTHS[4] + 250, STRENGTHS[5]]
    standouts = across_games(several_games(alike | {"known": trained}), {})["standouts"]
    best = max(standouts, key=lambda row: row["by"])
    assert (best["game"], best["player"]) == ("known", "p4")


def test_too_few_players_tell_nothing_about_games():
    found = across_games(standings(duels(9, 1) + duels(1, 9, game="other")), {})
    assert not found["enough_players"] and found["correlations"][0]["r"] is None


def test_a_share_of_lone_chances_has_wilsons_interval():
    share = Share()
    for hit in [1] * 2 + [0] * 93:
        share.add(hit, 1)
    assert share.interval() == pytest.approx((0.0058, 0.0735), abs=1e-4)


def test_shares_cover_when_chances_come_in_clusters():
    rng, covered = random.Random(0), []
    for _ in range(400):
        share = Share()
        for _ in range(20):
            habit = rng.betavariate(1, 2)
            share.add(sum(rng.random() < habit for _ in range(15)), 15)
        covered.append(share.interval()[0] <= 1 / 3 <= share.interval()[1])
    assert 0.92 <= fmean(covered) <= 0.98


def test_no_hits_never_look_likelier_than_a_few():
    def high(hits):
        share = Share()
        for block in range(5):
            share.add(hits * (block == 0), 27)
        return share.interval()[1]

    assert high(0) < 1.05 * high(1) and high(1) < high(10)


def test_a_large_field_has_the_information_that_whole_matrices_give():
    rng = np.random.default_rng(1)
    players = [f"p{number}" for number in range(30)]
    tables = [rng.choice(players, 4) for _ in range(60)]
    scores = (1, 0.5, 0.5, 0)
    results = [
        Finish(tuple(map(Seat, table, ["all"] * 4, ["all"] * 4, scores))) for table in tables
    ]
    fit = Fit(list(enumerate(results)))
    design, counts = fit.design(results), rng.random(len(results))
    stacked = design.information(fit.theta[None], counts)[0]
    assert design._pairs and np.allclose(design.information(fit.theta, counts), stacked)
