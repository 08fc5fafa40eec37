"""What must hold of every fit, over seeded studies with sweeps, luck, anchors, pins and teams."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import minimize

import kibitz
from kibitz.ratings import objective
from kibitz.ratings.fit import ELO, Z
from kibitz.ratings.standings import standings
from kibitz.reports.findings import rating_findings

SWEEP = 1e6
"""A gap in strength that no noise overcomes."""


def study(seed):
    """Matches among players some of whom are so far apart that they never lose."""
    rng = random.Random(seed)
    players = [f"p{number}" for number in range(rng.randint(2, 6))]
    gaps = [rng.choice([0, 1, 3, SWEEP, SWEEP]) for _ in players]
    strength = {player: sum(gaps[: at + 1]) for at, player in enumerate(players)}
    teams, luck, repeats = seed % 3 == 0, rng.choice([0, 0.2, 50]), rng.choice([1, 1, 8])
    shared = {"game": "made up", "anchor": rng.choice([None, *players]), "pins": {}}
    if not teams and rng.random() < 0.4:
        shared["pins"] = {p: rng.uniform(200, 3000) for p in rng.sample(players, len(players) // 2)}
    matches = []
    for block in range(rng.choice([1, 2, 6, 40])):
        lineup = rng.sample(players, 2 if teams else rng.randint(2, len(players)))
        for turn in range(len(lineup)):
            seated = lineup[turn:] + lineup[:turn]
            dice = [rng.gauss() for _ in seated]
            shown = [strength[p] + own + rng.gauss() for p, own in zip(seated, dice, strict=True)]
            seats = [
                {"player": p, "score": sum(own > other for other in shown) / (len(shown) - 1)}
                for p, own in zip(seated, shown, strict=True)
            ]
            if teams:
                seats = [seats[0] | {"side": "town"}] * 3 + [seats[1] | {"side": "mafia"}]
            stated = [luck * own for own in dice] if luck and not teams else []
            matches += [shared | {"block": block, "seats": seats, "luck": stated}] * repeats
    return matches


@pytest.mark.parametrize("seeds", [range(start, start + 20) for start in (0, 20, 40)])
def test_every_estimate_lies_well_inside_a_finite_interval(seeds):
    for seed in seeds:
        matches = study(seed)
        fixed = {*matches[0]["pins"], matches[0]["anchor"]}
        for row in kibitz.rate(matches):
            found = [(row["low"], row["rating"], row["high"])] * (row["player"] not in fixed)
            if (lead := row["lead"]) and not {row["player"], lead["over"]} <= fixed:
                found.append((lead["low"], lead["by"], lead["high"]))
            for low, value, high in found:
                # No interval is wider than the prior's own, which is 1,386 each way for a lead.
                assert value - 3000 < low < value - 5 and value + 5 < high < value + 3000, seed
                assert 1 / 6 < (high - value) / (value - low) < 6, seed


def test_stated_luck_moves_no_rating_out_of_its_interval_and_widens_none_much():
    for seed in range(60):
        matches = study(seed)
        if not matches[0]["luck"]:
            continue
        plain = {row["player"]: row for row in kibitz.rate(m | {"luck": []} for m in matches)}
        for row in kibitz.rate(matches):
            without = plain[row["player"]]
            assert without["low"] <= row["rating"] <= without["high"], seed
            assert row["high"] - row["low"] <= 1.5 * (without["high"] - without["low"]), seed


@pytest.mark.parametrize("seed", range(8))
def test_a_player_that_is_always_last_is_clearly_last_whatever_its_luck(seed):
    """As in the demo's Catan: six blocks of three players at four seats."""
    rng, matches = random.Random(seed), []
    for number in range(18):
        seated = [("first", "second", "last")[(at + number) % 3] for at in range(4)]
        dice = [rng.gauss(0, 0.15) for _ in seated]
        shown = [
            own + rng.gauss(0, 0.1) - SWEEP * (p == "last")
            for p, own in zip(seated, dice, strict=True)
        ]
        seats = [
            {"player": p, "score": sum(own > other for other in shown) / 3}
            for p, own in zip(seated, shown, strict=True)
        ]
        matches.append({"game": "catan", "block": number // 3, "seats": seats, "luck": dice})
    _, second, last = kibitz.rate(matches)
    assert last["player"] == "last" and second["lead"]["separated"]
    (finding,) = rating_findings(standings(matches), kibitz.rate(matches))
    assert "last" in finding["figures"]["ahead_of"]
    assert last["low"] < last["rating"] - 200 and last["high"] < 1400


def test_an_anchor_changes_no_lead():
    for seed in range(20):
        matches = study(seed)
        anchored, centred = (kibitz.rate(m | {"anchor": a} for m in matches) for a in ("p0", None))
        for one, other in zip(anchored, centred, strict=True):
            assert one["lead"] == pytest.approx(other["lead"], abs=0.11), seed


@pytest.mark.parametrize("seed", range(24))
def test_each_end_is_where_a_general_optimiser_finds_the_likelihood_has_fallen_enough(seed):
    (game,) = standings(study(seed))
    fit = game.fit

    def best_height(contrast, points):
        held = {"type": "eq", "fun": lambda theta: contrast @ theta - points / ELO}
        depth = minimize(lambda t: -fit._objective.height(t), fit.theta, constraints=held, tol=1e-9)
        return -depth.fun

    for upper, lower in list(pairwise(fit.players))[:2]:
        contrast = fit.skill(upper, "all") - fit.skill(lower, "all")
        if contrast.any():
            at_estimate, *at_ends = (
                best_height(contrast, points) for points in fit.estimates([contrast], 1.0)[0]
            )
            falls = [math.sqrt(2 * (at_estimate - height)) for height in at_ends]
            assert falls == pytest.approx([Z, Z], abs=0.03)


@pytest.mark.parametrize("fall", [0.0, 10.0, math.nan])
def test_a_search_that_cannot_find_an_end_gives_no_number(monkeypatch, fall):
    monkeypatch.setattr(objective.Objective, "_fall", lambda _, start, *__: (start, fall))
    seats = [{"player": "a", "score": 1}, {"player": "b", "score": 0}]
    with pytest.raises(kibitz.BadInput, match="end of an interval did not converge"):
        kibitz.rate([{"game": "duel", "seats": seats}])


def test_a_peak_that_cannot_be_found_gives_no_number():
    seats = [{"player": "a", "score": 1}, {"player": "b", "score": 0}]
    with np.errstate(all="ignore"), pytest.raises(kibitz.BadInput, match="did not converge"):
        kibitz.rate([{"game": "duel", "seats": seats, "luck": [1e308, -1e308]}])
