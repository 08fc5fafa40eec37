"""A score reflects play: not a broken set-up, a stalled match, or a ladder that does not apply."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from support.fake_provider import fails, says, usual

import kibitz
from kibitz import BadInput, Decision, Match
from kibitz.core import Table
from kibitz.games import catalogue

DUEL = {"games": ["connect_four"], "matches": 4}


def ratings(cli, game):
    return {
        r["player"]: r for r in cli.report()["ratings"] if (r["game"], r["side"]) == (game, "all")
    }


@pytest.mark.parametrize("leftover", ["<eos>", "<|im_end|>", "</think>", "<end_of_turn>\n<eos>"])
def test_a_servers_leftovers_cost_nothing_and_are_not_sent_back(cli, fake, model, leftover):
    fake.respond = lambda seen: usual(seen).partition("\n\n")[0] + leftover
    cli.play({"m": model(), "b": "bot/random"}, games=["connect_four", "onuw"])
    assert {call for move in cli.export("decisions") for call in move["calls"]} == {"ok"}
    assert not any("<eos>" in seen.text or "<|" in seen.text for seen in fake.seen)


def test_a_player_that_is_never_understood_is_paused_until_it_is_mended(cli, fake, model):
    fake.respond = lambda seen: "@@@ garbled @@@"
    paused = cli.play({"m": model(), "b": "bot/random"}, **DUEL, code=3)
    assert "@@@ garbled @@@" in paused.err and "--score-unusable" in paused.err
    report = cli.report()
    assert report["matches"]["finished"] == 0
    assert [(s["player"], s["cause"]) for s in report["stalled"]] == [("m", "set_aside")]
    assert report["usage"][0]["calls"] == fake.count

    fake.respond = usual
    cli("resume", "run")
    assert {move["verdict"] for move in cli.export("decisions")} == {"ok"}
    cli("verify", "run")


def test_the_user_may_have_it_scored_without_paying_again(cli, fake, model):
    fake.respond = lambda seen: "@@@"
    cli.play({"m": model(), "b": "bot/random"}, **DUEL, code=3)
    cli("resume", "run", "--score-unusable")
    assert [match["reason"] for match in cli.export("matches")] == ["forfeit"] * 4
    assert fake.count == 4 * 4


def test_one_usable_answer_makes_later_failures_count(cli, fake, model):
    fake.script.append(usual)
    fake.respond = lambda seen: "@@@"
    cli.play({"m": model(), "b": "bot/random"}, **DUEL)
    assert [match["reason"] for match in cli.export("matches")] == ["forfeit"] * 4


@pytest.mark.parametrize(
    "block", [says("", "content_filter"), fails(403, metadata={"error_type": "refusal"})]
)
def test_a_filter_pauses_even_a_player_that_has_answered(cli, fake, model, block):
    fake.script += [usual] * 4
    fake.respond = block
    paused = cli.play({"m": model(), "b": "bot/random"}, **DUEL, code=3)
    assert "filter" in paused.err and not cli.export("matches")
    cli("resume", "run", "--score-unusable")
    assert {match["reason"] for match in cli.export("matches")} == {"forfeit"}


def test_stalling_when_behind_earns_no_lead(cli, fake, model):
    def respond(seen):
        own = re.findall(r"You hold (\w+)( and)?", seen.last)
        behind = own and not own[-1][1] and "2 hidden cards" in seen.last
        return (
            says("", "length")(seen) if behind and seen.body["model"] == "staller" else usual(seen)
        )

    fake.respond = respond
    players = {
        name: model(f"openai-compatible/{name}", max_tokens=99) for name in ("staller", "other")
    }
    cli.play(players, options={"coup": {"seats": 2}}, matches=60, concurrency=60, code=3)
    for _ in range(60):
        if cli.report()["matches"]["finished"] >= 24:
            break
        cli("resume", "run", code=3)
    report = cli.report()
    assert not any(row["lead"] and row["lead"]["separated"] for row in report["ratings"])
    assert all(row["low"] < 1500 < row["high"] for row in report["ratings"])
    assert {row["player"] for row in report["stalled"]} == {"staller"}
    assert "staller has stalled" in cli("report", "run").out
    assert kibitz.rate(cli.export("matches") + cli.export("unfinished")) == report["ratings"]


def duel(block, winner, sides=("all", "all"), **more):
    seats = [
        {
            "player": player,
            "side": side,
            "score": None if winner is None else float(player == winner),
        }
        for player, side in zip("ab", sides, strict=True)
    ]
    return {"game": "made_up", "block": block, "seats": seats} | more


@pytest.mark.parametrize("sides", [("all", "all"), ("town", "mafia")])
def test_intervals_reach_as_far_as_unfinished_matches_could_take_them(sides):
    def turn(number):
        return sides[:: (-1) ** number]

    def top(rows):
        return next(r for r in kibitz.rate(rows) if (r["player"], r["side"]) == ("a", "all"))

    done = [duel(n, "b" if n < 4 else "a", turn(n)) for n in range(24)]
    begun = [duel(n, None, turn(n), rated=False, waiting=True) for n in range(24, 44)]
    lost, won = ([duel(n, winner, turn(n)) for n in range(24, 44)] for winner in "ba")
    assert top(done)["lead"]["separated"] and not top(done + begun)["lead"]["separated"]
    assert top(done + begun)["rating"] == top(done)["rating"]
    assert top(done + begun)["low"] == pytest.approx(top(done + lost)["low"], abs=8)
    assert top(done + begun)["high"] >= top(done + won)["high"] - 8


def test_a_team_that_stalls_has_its_win_rate_in_doubt(cli, fake, model):
    options = {"gang": {"seats": 3, "rounds": 1}}
    cli.play({"m": model()}, games=["gang"], options=options, matches=10)
    (before,) = cli.report()["teams"]
    fake.respond = says("")
    cli("resume", "run", "--matches", 40, code=3)
    (after,) = cli.report()["teams"]
    assert (after["hits"], after["chances"]) == (before["hits"], before["chances"])
    assert after["high"] > 30 / 40 > before["high"]


ENGINES = {"bot/random": "bot/random", "engine/1": "engine/1"}


def test_a_ladder_is_pinned_only_under_the_options_that_it_was_measured_with(cli):
    game = "dots_and_boxes_3x3"
    cli.play(ENGINES, games=[game], options={game: {"plies": 1}}, matches=10)
    assert [row["rating"] for row in ratings(cli, game).values()] == [1500, 1500]
    assert all(row["low"] < row["high"] for row in ratings(cli, game).values())


def test_a_new_ladder_leaves_stored_results_alone(cli, monkeypatch):
    game = catalogue()["connect_four"]
    cli.play(ENGINES, **DUEL)
    before = ratings(cli, game.name)
    assert before["engine/1"]["low"] == before["engine/1"]["high"] == game.ladder["1"]
    monkeypatch.setitem(catalogue(), game.name, replace(game, ladder={"1": 2900}))
    assert ratings(cli, game.name) == before
    assert kibitz.rate(cli.export("matches")) == list(before.values())


def test_matches_under_two_versions_of_the_rules_are_rated_apart(cli, monkeypatch):
    cli.play({"a": "bot/random", "b": "bot/baseline"}, matches=4)
    monkeypatch.setitem(catalogue(), "coup", replace(catalogue()["coup"], version=2))
    cli("resume", "run", "--matches", 10)
    report, rows = cli.report(), cli.export("matches")
    rated = {r["game"]: r["matches"] for r in report["ratings"]}
    assert rated == {"coup": 6, "coup (rules 1)": 4}
    assert {row["game"] for row in report["metrics"]} == rated.keys()
    assert "earlier rules" in report["notes"][0]
    assert [row["rules_version"] for row in rows] == [1] * 4 + [2] * 6
    assert kibitz.rate(rows) == report["ratings"]


def test_players_without_an_overall_rating_are_named(cli):
    two = {"a": "bot/random", "b": "bot/baseline"}
    cli.play(two | {"c": "bot/random"}, matches=3)
    cli.play(two, games=["connect_four"], matches=2, out="other")
    assert cli.report("run", "other")["left_out_of_overall"] == [
        {"player": "c", "reason": "it has no rating in connect_four"}
    ]
    assert "c has no overall rating" in cli("report", "run", "other").out


def test_a_fallback_drops_only_the_habits_of_its_own_decision(cli, fake, model):
    def respond(seen):
        if len(seen.messages) == 2 and "income" in seen.options:
            return says("", message={"refusal": "No."})(seen)
        return f"Answer: {seen.options[0]}"

    fake.respond = respond
    cli.play(
        {"m": model(score_unusable=True), "b": "bot/baseline"},
        options={"coup": {"seats": 2}},
        matches=8,
    )
    own = [move for move in cli.export("decisions") if move["player"] == "m"]
    asked = sum(m["kind"] in ("challenge", "respond") and m["verdict"] == "ok" for m in own)
    assert any(move["verdict"] == "fallback" for move in own)
    (row,) = [
        m for m in cli.report()["metrics"] if (m["player"], m["name"]) == ("m", "challenge_rate")
    ]
    assert (row["hits"], row["chances"]) == (0, asked)


@pytest.mark.parametrize("game", ["gang", "mafia", "coup"])
def test_a_forfeit_is_a_loss_for_the_whole_team(game):
    match = Match(game, "forfeit")
    seat = next(iter(match.pending))
    match.forfeit(seat)
    team = [at for at, side in enumerate(match.sides) if side == match.sides[seat]]
    losers = [at for at, score in enumerate(match.outcome.scores) if not score]
    assert losers == ([seat] if game == "coup" else team)


def test_a_second_decision_for_one_seat_is_refused():
    match = Match("coup", "twice")
    table = Table(match.options, match.state, (), None)
    with pytest.raises(BadInput, match="one decision for each seat"):
        table.ask_all([Decision(0, kind, "", ("a", "b")) for kind in "xy"]).send(None)


def test_writing_a_site_again_replaces_only_its_own_files(cli):
    cli.play({"a": "bot/random", "b": "bot/baseline"}, matches=4)
    cli.play({"a": "bot/random"}, games=["gang"], out="other")
    cli("report", "run", "--html", "paper")
    mine = [
        Path("paper", name) for name in ("figures/mine.pdf", "matches/notes.html", "static/a.css")
    ]
    for path in mine:
        path.write_text("mine", encoding="utf-8")
    cli("report", "other", "--html", "paper")
    assert [path.read_text("utf-8") for path in mine] == ["mine"] * 3
    assert {page.name for page in Path("paper/matches").iterdir()} == {"gang-1.html", "notes.html"}
    Path("paper/figures/coup-all.svg").write_text("mine", encoding="utf-8")
    assert "coup-all.svg" in cli("report", "run", "--html", "paper", code=2).err


def test_a_summary_that_is_not_ours_is_kept(cli):
    Path("run").mkdir()
    Path("run/summary.html").write_text("mine", encoding="utf-8")
    for _ in range(2):
        assert "summary-2.html" in cli.play({"a": "bot/random"}).out
    assert Path("run/summary.html").read_text("utf-8") == "mine"
