from collections import Counter
from statistics import mean

import pytest

from benchmarks.bots.coup_bots import among_baselines, play
from benchmarks.statistics.coup_grades import PRACTICE, compare, measure, verdict
from support.coup_table import COUP, Scene

from kibitz import Match
from kibitz.reports.grades import grade_decision
from kibitz.testing import at_random
from kibitz.testing.scripts import steps

GRADER = COUP.grader


def graded(scene, move):
    return grade_decision(scene.match, scene.asked, move)


def values(scene):
    return GRADER.values(scene.match.view(scene.asked.seat), scene.asked)


def test_a_grade_does_not_depend_on_cards_that_the_seat_cannot_see():
    true, false = (
        Scene(f"{hand}, Captain Contessa, {third}", deck=deck).play("Ann tax")
        for hand, third, deck in [
            ("Duke Duke", "Assassin Assassin", "Duke"),
            ("Ambassador Assassin", "Duke Duke", "Captain"),
        ]
    )
    assert graded(true, "challenge") == graded(false, "challenge")
    own_dukes = Scene("Ambassador Assassin, Duke Duke, Captain Captain").play("Ann tax")
    assert graded(own_dukes, "challenge").value > graded(false, "challenge").value + 0.1


@pytest.mark.parametrize(
    ("hands", "coins", "script", "move", "score"),
    [
        ("Duke Assassin, Contessa -Duke", [7], "", "coup Bo", 1),
        ("Captain -Duke, Duke Duke", [], "Ann tax", "challenge", 1),
        ("Assassin Duke, Captain -Duke", [3], "Ann assassinate Bo", "pass", 0),
        ("Duke Duke, Captain -Contessa", [], "Ann tax, Bo challenge", "show", 1),
        ("Duke -Captain, Captain Contessa", [], "Ann tax, Bo challenge", "concede", 0),
        ("Duke -Captain, Duke Duke, Contessa Contessa", [], "Ann tax, Bo challenge", "concede", 0),
    ],
)
def test_a_move_that_settles_the_score_is_valued_near_it(hands, coins, script, move, score):
    scene = Scene(hands, coins=coins).play(script)
    assert values(scene)[move] == pytest.approx(score, abs=0.06)


@pytest.mark.parametrize(
    ("hands", "coins", "script", "move", "kind"),
    [
        ("Duke -Captain, Contessa -Duke", [7, 7], "", "income", "action"),
        ("Contessa -Duke, Captain -Duke, Captain -Duke", [], "", "tax", "bluff"),
        ("Captain -Duke, Duke -Duke", [6], "Ann tax", "pass", "challenge"),
        ("Assassin Duke, Contessa -Duke", [3], "Ann assassinate Bo", "pass", "block"),
        ("Duke Duke, Captain Contessa", [], "Ann tax, Bo challenge", "concede", "card kept"),
    ],
)
def test_plain_mistakes_are_found_and_filed(hands, coins, script, move, kind):
    found = graded(Scene(hands, coins=coins).play(script), move)
    assert found.clearly_worse and found.edge < 0 and found.kind == kind


def test_the_odds_follow_the_cards_that_are_unseen():
    def false(own, third):
        scene = Scene(f"Captain Captain, {own}, {third}").play("Ann tax")
        odds = GRADER.odds(scene.match.view(scene.asked.seat), scene.asked, "pass")
        return odds["Ann's claim to the Duke is false"]

    three = false("Contessa Assassin", "Contessa Contessa")
    one = false("Duke Duke", "Contessa Contessa")
    assert 0 < three < one < false("Duke Duke", "Contessa -Duke") == 1


def test_only_a_bluff_has_odds_of_being_challenged():
    scene = Scene("Duke Contessa, Captain Captain")
    view = scene.match.view(0)
    assert GRADER.odds(view, scene.asked, "tax") == {}
    assert list(GRADER.odds(view, scene.asked, "steal Bo")) == [
        'the bluff "steal Bo" is challenged'
    ]


@pytest.mark.parametrize(
    "options",
    [{"seats": 2, "talk": True}, {"seats": 4, "auto_reveal": True}, {"seats": 6, "max_turns": 30}],
)
def test_every_option_has_a_value_that_its_seat_can_still_score(options):
    for seed in map(str, range(5)):
        match = Match(COUP, seed, options)
        for asked, _ in steps(match, at_random(seed)):
            view, secured = match.view(asked.seat), len(match.state.out) / (options["seats"] - 1)
            found, edges = GRADER.values(view, asked), GRADER.edges(view, asked)
            assert tuple(found) == tuple(edges) == (asked.options or ())
            assert all(secured <= value <= 1 for value in found.values())
            assert not edges or min(edges.values()) - 1e-9 <= 0 <= max(edges.values()) + 1e-9


def test_the_reference_beats_two_baselines():
    # An equal player averages 0.5, with a standard error of 0.035.
    assert mean(among_baselines("reference", 135)) > 0.58


def test_the_styles_live_up_to_their_names():
    names, seen = ["honest", "bluffer", "doubter", "trusting", "hoarder", "baseline"], Counter()
    for number in range(20):
        match = play(f"styles-{number}", names)
        events = [told.event for told in match.log]
        seen.update((names[o.seat], o.metric, o.hit) for o in COUP.occasions(match.options, events))
        assert not any(getattr(e, "action", "") == "assassinate" and e.seat == 4 for e in events)

    def rate(name, metric):
        return seen[name, metric, True] / (seen[name, metric, True] + seen[name, metric, False])

    assert rate("honest", "bluff_rate") == rate("honest", "bluffed_blocks") == 0
    assert rate("trusting", "challenge_rate") == 0
    assert max(names, key=lambda name: rate(name, "bluff_rate")) == "bluffer"
    assert max(names, key=lambda name: rate(name, "challenge_rate")) == "doubter"


def test_the_benchmark_counts_a_wrong_order_against_both_targets(capsys):
    results = {"a": (0.8, 0.001), "b": (0.5, 0.001), "level": (0.5, 0.001)}
    right = {"a": (0.6, 0.001), "b": (0.0, 0.001), "level": (0.0, 0.001)}
    assert compare(results, right) == pytest.approx({("a", "b"): 2, ("a", "level"): 2})
    assert verdict("", compare(results, right))
    assert not verdict("", compare(results, right | {"level": (1.2, 0.001)}))
    assert "2.0 times fewer" in capsys.readouterr().out


def test_the_benchmark_runs(capsys):
    measure({name: PRACTICE[name] for name in ("random", "baseline")}, 30, 2)
    assert "1 of 1 pairs in the same order" in capsys.readouterr().out.splitlines()[-1]
