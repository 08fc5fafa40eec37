import random
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import fisher_exact

from support import planted

import kibitz
from kibitz.layout.names import ShortNames
from kibitz.ratings.differences import ByBlock, outliers, p_value
from kibitz.ratings.standings import ratings, standings
from kibitz.reports.findings import rating_findings

BOTS = {"strong": "bot/baseline", "weak": "bot/random"}


def test_planted_habits_open_the_report_each_with_its_moments(cli, fake):
    run = planted.build("run", fake, coup_matches=45, onuw_matches=140)
    decisions = {(d["match"], d["step"], d["seat"]): d for d in run.export("decisions")}
    seats = {match["id"]: match["seats"] for match in run.export("matches")}
    habits = [f for f in run.report()["findings"] if f["kind"] == "habit" and f["main"]]
    assert {f["player"] for f in habits} == {planted.RASH, planted.LATE, planted.GULLIBLE}

    def moments(player, name):
        (found,) = (f for f in habits if (f["player"], f["figures"]["name"]) == (player, name))
        assert f"{player} is high on" in found["text"] and len(found["moments"]) > 5
        for moment in found["moments"]:
            decision = decisions[moment["match"], moment["step"], moment["seat"]]
            assert decision["player"] == player
            yield decision, seats[moment["match"]][moment["seat"]]

    for decision, _ in moments(planted.RASH, "challenge_rate"):
        assert decision["action"] == "challenge" and "one in three" in decision["reasoning"]
    for decision, seat in moments(planted.LATE, "late_false_claims"):
        assert decision["action"].startswith("I am the") and seat["role"] == "Werewolf"
    for decision, seat in moments(planted.GULLIBLE, "false_claims_believed"):
        assert decision["kind"] == "vote" and seat["side"] == "village"


def duels(*results):
    """Each result is (winner, loser, how many times)."""
    return [
        {"game": "coup", "seats": [{"player": won, "score": 1}, {"player": lost, "score": 0}]}
        for won, lost, times in results
        for _ in range(times)
    ]


def leader(*results):
    games = standings(duels(*results))
    return rating_findings(games, ratings(games))


def test_a_lead_is_stated_with_its_size_and_a_close_race_as_close():
    (found,) = leader(("a", "b", 300), ("b", "a", 100))
    assert found["figures"]["by"] == pytest.approx(400 * np.log10(3), abs=1)
    assert found["text"].startswith("In Coup, a leads b by 191 points (")
    (found,) = leader(("a", "b", 21), ("b", "a", 19), ("a", "c", 38), ("c", "a", 2))
    assert found["text"] == (
        "In Coup, first place is too close to call between a and b. a is clearly ahead of c."
    )


def test_a_lead_that_only_just_separates_is_no_finding():
    results = (("a", "b", 61), ("b", "a", 39))  # 2.2 standard errors
    assert kibitz.rate(duels(*results))[0]["lead"]["separated"]
    assert leader(*results)[0]["kind"] == "close"


def test_groups_that_never_met_have_a_leader_each():
    found = leader(("a", "b", 40), ("c", "d", 40))
    assert [each["text"][:27] for each in found] == [
        "In Coup, in group A, a lead",
        "In Coup, in group B, c lead",
    ]


def blocks(pairs, first=0):
    own = ByBlock()
    for block, (hits, chances) in enumerate(pairs, first):
        own.add(block, hits, chances)
    return own


def test_single_chances_get_fishers_value():
    one, other = blocks([(0, 1)] * 30), blocks([(1, 1)] * 60 + [(0, 1)] * 240, 30)
    exact = 2 * fisher_exact([[0, 30], [60, 240]], alternative="less").pvalue
    assert p_value(one.table(), [other.table()]) == pytest.approx(exact, rel=0.15)


def test_many_hits_in_few_blocks_show_little():
    others = blocks([(20, 20), (0, 20)] * 10, 4).table()
    assert p_value(blocks([(20, 20)] * 4).table(), [others]) > 0.05
    assert p_value(blocks([(2, 2)] * 40, 30).table(), [others]) < 0.001


def test_one_odd_player_does_not_make_the_others_odd():
    rng = random.Random(0)
    rates = {"a": 0.1, "b": 0.1, "c": 0.1, "odd": 0.9}
    field = {
        player: blocks([(sum(rng.random() < rate for _ in range(10)), 10) for _ in range(50)])
        for player, rate in rates.items()
    }
    assert [each.player for each in outliers(field, 0.001)] == ["odd"]


def test_habits_split_by_side_role_and_opponent(cli):
    cli.play(BOTS | {"third": "bot/passive"}, games=["mafia"], matches=12)
    seats = [(seat, m["seats"]) for m in cli.export("matches") for seat in m["seats"]]
    own = [(seat, table) for seat, table in seats if seat["player"] == "strong"]
    rows = [r for r in cli.export("habits", "-p", "strong") if r["name"] == "survived"]
    assert {(row["by"], row["value"]): row["chances"] for row in rows} == {
        (None, None): len(own),
        **{("side", s): sum(seat["side"] == s for seat, _ in own) for s in ("town", "mafia")},
        **{
            ("role", r): sum(seat["role"] == r for seat, _ in own)
            for r in ("Townsperson", "Mafioso")
        },
        **{
            ("opponent", other): sum(any(s["player"] == other for s in table) for _, table in own)
            for other in ("weak", "third")
        },
    }
    assert "Mafioso" in cli("report", "run", "--by", "role").out
    assert "Did you mean 'role'" in cli("report", "run", "--by", "roll", code=2).err


def test_an_anchor_stays_put_whoever_else_plays(cli):
    players = BOTS | {"third": "bot/passive"}
    cli.play(players, "--anchor", "weak", games=["coup", "onuw"], matches=12)
    anchored = cli.report()["ratings"]
    assert anchored == kibitz.rate(cli.export("matches"))
    weak = [row for row in anchored if row["player"] == "weak"]
    assert len(weak) == 5 and {(r["rating"], r["low"], r["high"]) for r in weak} == {(1500,) * 3}
    other = cli.report("run", "--anchor", "strong")["ratings"]
    assert [row["lead"] for row in other] == [row["lead"] for row in anchored]
    assert {row["rating"] for row in other if row["player"] == "strong"} == {1500}
    for done in (
        cli("report", "run", "--anchor", "week", code=2),
        cli.play(BOTS, anchor="week", code=2),
    ):
        assert "Did you mean 'weak'" in done.err


def test_an_engine_anchor_keeps_its_ladder_rating(cli):
    cli.play({"e": "engine/1", "r": "bot/random"}, games=["hex_7x7"], anchor="e", matches=2)
    (engine,) = (row for row in cli.report()["ratings"] if row["player"] == "e")
    assert engine["rating"] == kibitz.games.find("hex_7x7").ladder["1"]


def test_instructions_are_shown(cli, model):
    players = {"warned": model(instructions="Beware of late claims."), "b": "bot/random"}
    cli.play(players, options={"coup": {"max_turns": 2}})
    assert "warned: Beware of late claims." in cli("report", "run").out
    assert "Beware of late claims." in Path("run/summary.html").read_text("utf-8")


def test_names_are_shortened_only_while_they_stay_apart():
    same = ["openai/m", "ollama/m", "bot/random", "</x>/y", "mine/v2"]
    players = ["openrouter/Qwen/Qwen3-8B", "Qwen/Qwen3-235B-A22B-Instruct", "openai/m-2", *same]
    short = ["Qwen3-8B", "Qwen3-235B-A22B-Instruct", "m-2", *same]
    assert list(map(ShortNames(players), players)) == short
