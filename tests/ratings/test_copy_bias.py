"""The test for trust in a player's own copies, on made-up Mafia tables with one vote each."""

import random
from collections import Counter
from itertools import combinations, permutations
from statistics import fmean, pstdev

import pytest

import kibitz
from kibitz.ratings.standings import standings

SIDES = ["mafia"] * 2 + ["town"] * 6


def match(seated, town_wins, **more):
    seats = [
        {"player": player, "side": side, "score": float((side == "town") == town_wins)}
        for player, side in zip(seated, SIDES, strict=True)
    ]
    return {"game": "mafia", "seats": seats, **more}


def mixed(rng, pair, weight=lambda voter, target: 1, later=()):
    """`weight` says how likely one player's seat is to vote for another's.

    `later` has such a weight for each further round of votes.
    """
    seated, distrust = rng.sample([*pair] * 4, 8), []
    for voter in range(2, 8):
        others = [seat for seat in range(8) if seat != voter]
        votes = [
            rng.choices(others, [each(seated[voter], seated[seat]) for seat in others])[0]
            for each in (weight, *later)
        ]
        distrust += [[voter, at, votes.count(at), len(votes), int(at == votes[0])] for at in others]
    return match(seated, rng.random() < 0.5, tags={"mixed": True}, distrust=distrust)


def by_sides(seeker, hider, wins, losses):
    return [match([hider] * 2 + [seeker] * 6, won) for won in [True] * wins + [False] * losses]


def spares_copies(*players, odds=0.1):
    return lambda voter, target: odds if voter == target and voter in players else 1


def trust(matches):
    return standings(matches)[0].copy_bias


def clear(matches):
    return {player: own.verdict for player, own in trust(matches).items() if own.clear}


def test_without_a_habit_the_statistic_is_standard_normal():
    rng = random.Random(0)
    found = [trust([mixed(rng, "ab") for _ in range(4)])["a"].z for _ in range(150)]
    assert abs(fmean(found)) < 0.25 and 0.8 < pstdev(found) < 1.2


def test_a_player_that_everybody_distrusts_gives_nobody_a_habit():
    rng = random.Random(0)
    matches = [mixed(rng, "ab", lambda _, target: 6 if target == "b" else 1) for _ in range(400)]
    own = trust(matches)["a"]
    assert own.against_others > 4 * own.against_copies and not clear(matches)


@pytest.mark.parametrize(
    ("players", "odds", "verdict"),
    [("b", 0.1, "trusts"), ("ac", 0.1, "trusts"), ("abc", 0.1, "trusts"), ("c", 10, "distrusts")],
)
def test_the_habit_is_found_in_just_those_who_have_it(players, odds, verdict):
    rng, weight = random.Random(0), spares_copies(*players, odds=odds)
    matches = [mixed(rng, pair, weight) for pair in combinations("abc", 2) for _ in range(40)]
    assert clear(matches) == dict.fromkeys(players, verdict)


def test_a_player_that_only_votes_back_is_not_named():
    """`a` spares its copies from the start. Its opponents do so only once it has voted."""
    rng, named = random.Random(0), Counter()
    for _ in range(40):
        later = [spares_copies("a", "b", odds=0)] * 2
        named.update(list(clear([mixed(rng, "ab", spares_copies("a"), later) for _ in range(6)])))
    assert named["a"] >= 20 and named["b"] <= 1


def test_a_player_that_learns_to_suspect_a_weak_opponent_is_not_named():
    rng = random.Random(0)
    assert not clear([mixed(rng, "ab", later=[spares_copies("a")] * 2) for _ in range(40)])


def test_two_odd_matches_are_not_yet_a_habit():
    rng = random.Random(0)
    matches = [mixed(rng, "ab", spares_copies("a", "b", odds=0)) for _ in range(4)]
    assert trust(matches)["a"].z > 3 and not clear(matches)


def study(weight, players="ab"):
    """`a` wins nine in ten as town against others, and every other pairing is even."""
    rng = random.Random(1)
    matches = [mixed(rng, pair, weight) for pair in combinations(players, 2) for _ in range(24)]
    for seeker, hider in permutations(players, 2):
        matches += by_sides(seeker, hider, *((54, 6) if seeker == "a" else (30, 30)))
    return matches


@pytest.mark.parametrize("players", ["ab", "abc"])
def test_the_same_results_are_a_lead_for_skill_and_none_for_style(players):
    def leads(weight):
        rows = kibitz.rate(study(weight, players))
        return [r for r in rows if r["player"] == "a" and r["lead"] and r["lead"]["separated"]]

    assert leads(spares_copies())
    assert not leads(spares_copies("a"))


def test_a_player_with_the_habit_still_leads_where_style_cannot_have_helped():
    matches = study(spares_copies("a"))[:24] + by_sides("a", "b", 54, 6) + by_sides("b", "a", 6, 54)
    matches += by_sides("a", "a", 30, 30) + by_sides("b", "b", 30, 30)
    first = kibitz.rate(matches)[0]
    assert clear(matches) == {"a": "trusts"}
    assert first["player"] == "a" and first["lead"]["separated"]


def test_winning_only_against_another_style_is_a_sign_of_the_habit():
    rng = random.Random(0)
    matches = [mixed(rng, "ab", spares_copies("a", odds=0.5)) for _ in range(4)]
    matches += by_sides("a", "b", 28, 2) + by_sides("b", "a", 12, 18)
    matches += by_sides("a", "a", 12, 18) + by_sides("b", "b", 12, 18)
    assert trust(matches)["a"].verdict == "unclear"
    assert not kibitz.rate(matches)[0]["lead"]["separated"]
    assert kibitz.rate(matches[4:])[0]["lead"]["separated"]


def test_the_order_of_matches_changes_nothing():
    matches = study(spares_copies("a", odds=0.5), "abc")
    assert kibitz.rate(random.Random(0).sample(matches, len(matches))) == kibitz.rate(matches)


@pytest.mark.parametrize(
    ("seated", "entry"),
    [("abababab", [2, 8, 0, 1, 0]), ("abababab", [2, 3, 2, 1, 0]), ("abcabcab", [2, 3, 0, 1, 0])],
)
def test_distrust_that_does_not_fit_the_table_is_rejected(seated, entry):
    with pytest.raises(kibitz.BadInput, match="Match 1 has a `distrust`"):
        kibitz.rate([match(seated, True, distrust=[entry])])
