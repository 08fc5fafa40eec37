import re

import pytest

import kibitz
from kibitz import Grade
from kibitz.kit.board import grades as oracles
from kibitz.reports.grades import GradedDecision, measure_errors, with_hindsight

LATE = "C4 C4 C4 C4 C3 C3 C3 C3 C1 C1 C1 C1 C7 C7"
WIN, SLOW_WIN, DRAW = Grade(1, True, 1), Grade(1, True, 5), Grade(0.5, True, 9)
LOSS, AT_ONCE, GUESS = Grade(0, True, 8), Grade(0, True, 2), Grade(0.7, False)


@pytest.mark.parametrize(
    ("grades", "measures"),
    [
        (
            [LOSS, SLOW_WIN, DRAW, DRAW],
            {"value_lost": (1, 0.5), "blunders": (1, 0.75), "inaccuracies": (1, 0.75)},
        ),
        ([SLOW_WIN, WIN], {"missed_wins": (1, 0.5), "inaccuracies": (1, 0.5)}),
        ([AT_ONCE, LOSS, *[AT_ONCE] * 2], {"missed_blocks": (1, 0.75), "inaccuracies": (1, 0.75)}),
        ([LOSS, Grade(0, True, 4)], {"inaccuracies": (0, 0.5)}),
        ([AT_ONCE, AT_ONCE], {}),
        ([DRAW, DRAW], {}),
        ([LOSS, GUESS], {"value_lost": (0.7, 0.35)}),
        ([GUESS, SLOW_WIN, LOSS], {"value_lost": (0.3, 1.3 / 3)}),
    ],
)
def test_a_move_counts_only_where_the_choice_mattered(grades, measures):
    found = measure_errors("0", {str(at): grade for at, grade in enumerate(grades)})
    assert found == {name: pytest.approx(values) for name, values in measures.items()}


def test_grading_solves_each_position_once_and_finds_no_fault_in_perfect_play(cli, monkeypatch):
    solved, analyze = [], oracles.analyze
    players = {"perfect": "engine/perfect", "random": "bot/random"}
    cli.play(players, games=["dots_and_boxes_3x3"], matches=4)
    monkeypatch.setattr(oracles, "analyze", lambda *asked: solved.append(asked) or analyze(*asked))
    assert "graded moves" in cli("grade", "run").out
    first = len(solved)
    assert first == len(set(solved)) <= len(cli.export("decisions")) - 2, (
        "a block shares its opening"
    )
    cli("grade", "run")
    assert len(solved) == first
    cli("resume", "run", "--matches", 16)
    del solved[first:]  # The perfect engine asks the oracle too, as it plays.
    cli("grade", "run")
    assert len(solved) == len(set(solved))
    rows = {(row["player"], row["name"]): row for row in cli.report()["grades"]}
    assert rows["perfect", "blunders"]["hits"] == 0 < rows["perfect", "blunders"]["random"]
    chance = rows["random", "blunders"]
    assert chance["low"] <= chance["random"] <= chance["high"]
    lead = rows["perfect", "blunders"]["lead"]
    assert lead["over"] == "random" and lead["separated"] and chance["lead"] is None
    assert lead["by"] == pytest.approx(chance["hits"] / chance["chances"], abs=1e-4)
    cli("verify", "run")


def test_a_run_with_nothing_to_grade_is_told_what_can_be(cli):
    cli.play({"r": "bot/random"}, games=["onuw"])
    said = cli("grade", "run", code=2).err
    assert "can be graded" in said and "coup" in said and "connect_four" in said


def test_every_player_answers_the_same_fresh_positions(cli, fake, model):
    players = {"m": model(), "perfect": "engine/perfect", "random": "bot/random"}
    settings = {"preset": "positions", "games": ["connect_four"], "matches": 12}
    cli.play(players, **settings)
    assert fake.count == 12 and len({seen.last for seen in fake.seen}) == 12
    for seen in fake.seen:
        moves = re.findall(r"[XO] (C\d)", seen.last.split("Moves since")[0])
        grades = kibitz.analyze("connect_four", moves).values()
        assert all(grade.exact for grade in grades) and len({grade.value for grade in grades}) > 1
    rows = {row["player"]: row for row in cli.report()["positions"]}
    assert rows["perfect"]["hits"] == 12 and rows["perfect"]["lead"]["by"] > 0
    assert len({row["random"] for row in rows.values()}) == 1 and cli.report()["ratings"] == []
    assert [depth["chances"] for depth in rows["m"]["by_depth"].values()] == [4, 4, 4]
    cli.play({"m": model()}, out="other", seed="new", **settings | {"matches": 3})
    assert len({seen.last for seen in fake.seen}) == 15


def test_graded_moves_filter_training_data_and_make_preferences(cli, fake, model):
    options = {"connect_four": {"opening": LATE}}
    cli.play({"m": model(), "r": "bot/random"}, games=["connect_four"], options=options, matches=6)
    assert "kibitz grade" in cli("export", "run", "sft", "--max-loss", 0, code=2).err
    cli("grade", "run")

    def values(messages):
        return kibitz.analyze("connect_four", re.findall(r"[XO] (C\d)", messages[1]["content"]))

    sound, pairs = cli.export("sft", "--max-loss", 0), cli.export("preferences")
    assert sound and pairs and len(sound) + len(pairs) == len(cli.export("sft")) == fake.count
    for row in sound:
        grades = values(row["messages"])
        assert grades[row["messages"][2]["content"][-2:]].value == max(
            g.value for g in grades.values()
        )
    for pair in pairs:
        chosen, rejected = (
            values(pair["prompt"])[pair[k][0]["content"][-2:]] for k in ("chosen", "rejected")
        )
        assert chosen.value - rejected.value == pair["margin"] > 0


def test_every_move_of_a_long_conversation_is_filtered_and_paired(cli, fake, model):
    game = "dots_and_boxes_3x3"
    cli.play({"m": model(memory="full"), "r": "bot/random"}, games=[game], matches=4)
    cli("grade", "run")
    (blunders,) = (
        r["hits"] for r in cli.report()["grades"] if (r["player"], r["name"]) == ("m", "blunders")
    )
    pairs = cli.export("preferences")
    assert len(pairs) == blunders > 0
    sound = {row["match"]: row["messages"] for row in cli.export("sft", "--max-loss", 0)}
    assert all(len(sound.get(pair["match"], ())) < len(pair["prompt"]) for pair in pairs)
    assert "margin" in cli("export", "run", "preferences", "--max-loss", 0, code=2).err


@pytest.mark.parametrize(
    ("after", "again", "value"),
    [
        ([LOSS, AT_ONCE], False, 1),
        ([SLOW_WIN, GUESS], False, 0),
        ([DRAW, LOSS], False, 0.5),
        ([SLOW_WIN, GUESS], True, 1),
        ([LOSS, GUESS], False, 0.7),
    ],
)
def test_a_later_proof_replaces_an_estimate(after, again, value):
    found = with_hindsight({"a": GUESS, "b": WIN}, "a", dict(enumerate(after)), moves_again=again)
    assert (found["a"].value, found["a"].exact) == (value, value != 0.7)
    move = GradedDecision(0, 0, "move", "a", value, "b", 1, exact=found["a"].exact, measures={})
    assert move.clearly_worse == (value <= 0.5)


def test_a_forfeited_position_is_shown_as_one(cli, fake, model):
    fake.respond = lambda _: "I cannot decide."
    shown = cli.play(
        {"m": model(score_unusable=True)}, preset="positions", games=["connect_four"], matches=2
    ).out
    assert "Forfeits" in shown and cli.report()["positions"][0]["forfeits"] == 2
