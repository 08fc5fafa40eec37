import json
import random
from functools import partial
from pathlib import Path

import pytest

from support.fake_provider import FakeProvider, completion, fails, says, usual

from kibitz.cli.boardgamebench import main
from kibitz.games import find
from kibitz.players.model_files import read_model_file
from kibitz.studies.boardgamebench.scores import CURRICULUM, bri, intervals, score

KEY = "sk-inline-0123456789"
FOUR = ("benchmark", "--model", "mine", "--games", " connect_four,, ")


@pytest.fixture
def bench(cli, fake):
    write_model(fake)
    return partial(cli, main=main)


def write_model(fake, options=None, **model):
    models = {"mine": {"name": "My model", "model": "id-1", "rate_limit_rpm": 10**6} | model}
    provider = {
        "name": "Local",
        "npm": "x",
        "options": {"baseURL": fake.url + "/"} | (options or {}),
    }
    Path("models").mkdir(exist_ok=True)
    config = {"$schema": "x", "provider": {"local": provider | {"models": models}}}
    Path("models/mine.json").write_text(json.dumps(config), encoding="utf-8-sig")


def saved():
    return json.loads(Path("benchmarks/mine.json").read_text("utf-8"))


@pytest.mark.parametrize(("points", "index"), [(0, 65.0), (0.5, 550.0), (0.75, 800.0), (1, 1000.0)])
def test_bri(points, index):
    assert bri(dict.fromkeys(CURRICULUM, points)) == index


@pytest.mark.parametrize(("raw", "index"), [(4.91, 120.1), (3.02, 95.2), (0.71, 72.1)])
def test_bri_of_the_published_scores_spread_evenly(raw, index):
    assert bri(dict.fromkeys(CURRICULUM, raw / 70)) == index


def test_points():
    assert score(1, 24, 0, 24).points == 0.75 and score(0, 24, 0, 24).points == 0.35
    assert score(1, 7, 2, 42).points == round(0.75 + 0.25 * (1 - 6 / 41), 4)
    assert score(0, 23, 2, 42).points == 0.175, "the opening earns no survival credit"
    assert score(0.5, 42, 2, 42).points == 0.5 and score(None, 30, 2, 42).points == 0


def test_the_originals_model_files_load(reference):
    files = {path.stem: read_model_file(path) for path in (reference / "model-configs").iterdir()}
    assert len(files) == 4
    gemma, example = files["ollama-gemma4"].player, files["example-openai-compatible"].player
    assert (gemma.model_id, gemma.rpm, gemma.timeout, gemma.max_tokens) == (
        "gemma4:latest",
        120,
        240,
        64,
    )
    assert (example.api_key_env, example.rpm) == ("OPENAI_API_KEY", 30)


def test_a_result_has_every_field_and_replays(bench, fake):
    write_model(fake, extra_body={"max_tokens": 64, "top_p": 0.5, "stream": False})
    out = bench("benchmark", "--model-file", "models/mine.json", "-r", 3, "-v").out
    result = saved()
    summary, games = result["summary"], result["games"]
    assert result.keys() - {"kibitz"} == {
        *("model", "model_name", "provider", "generated_at", "run_id", "reasoning_log"),
        *("games_requested", "rounds_per_game", "summary", "games"),
    }
    assert (result["model"], result["model_name"], result["provider"]) == (
        "id-1",
        "My model",
        "Local",
    )
    assert result["games_requested"] == list(summary["by_game"]) == list(CURRICULUM)
    assert summary["games"] == summary["max_score"] == len(games) == 21
    assert summary["raw_score"] == pytest.approx(sum(game["score"]["points"] for game in games))
    assert [game["llm_side"] for game in games[:3]] == ["X", "O", "X"]
    openings = [[m["move"] for m in game["moves"] if m.get("opening")] for game in games[:3]]
    assert openings[0] == openings[1] != openings[2]
    for game in games:
        position = find(game["game_id"]).start.after(*(move["move"] for move in game["moves"]))
        assert position.text() == game["final_board"] and game["final_board"] in out
        assert position.result is not None and game["termination_reason"] == "terminal_position"
        for move in game["moves"]:
            assert ("response" if move["side"] == game["llm_side"] else "engine_score") in move
            assert not move.get("response") or move["response"].endswith(move["move"])
    assert (fake.seen[0].body["max_tokens"], fake.seen[0].body["top_p"]) == (64, 0.5)
    assert len(Path(result["reasoning_log"]).read_text("utf-8").splitlines()) == fake.count
    assert f"| My model | 21 | {summary['llm_wins']} |" in bench("report").out


def test_a_turn_is_self_contained_and_four_bad_replies_forfeit(bench, fake):
    fake.script += [usual, "C1 is poor, so C4 it is.", "Answer: C10", says("", "length"), says("")]
    fake.respond = says("", "content_filter")
    bench(*FOUR, "-r", 1, "--score-unusable")
    (game,) = saved()["games"]
    assert fake.count == 7 and [len(seen.messages) for seen in fake.seen[:3]] == [2, 2, 4]
    assert (game["termination_reason"], game["winner"]) == ("llm_forfeit", "O")
    assert game["score"]["points"] == 0 and saved()["summary"]["forfeits"] == 1


@pytest.mark.parametrize("trouble", [fails(401), says("", "length")])
def test_a_failing_provider_gives_no_score_and_the_run_resumes(bench, fake, trouble):
    fake.respond = lambda seen: trouble(seen) if fake.count > 1 else usual(seen)
    assert "Score" not in bench(*FOUR, "-r", 1, "--debug-http", code=3).out
    assert not Path("benchmarks/mine.json").exists()
    first, before, fake.respond = fake.seen[0].body, fake.count, usual
    bench(*FOUR, "-r", 1)
    assert saved()["summary"]["forfeits"] == 0
    assert first not in [seen.body for seen in fake.seen[before:]]


def test_an_earlier_result_is_kept_and_the_originals_are_ranked_apart(bench, fake):
    summary = {"llm_wins": 0, "engine_wins": 70, "draws": 0, "raw_score": 4.91, "max_score": 70}
    Path("benchmarks").mkdir()
    old = json.dumps({"model": "old-one", "summary": summary, "games": []})
    Path("benchmarks/mine.json").write_text(old, encoding="utf-8")
    Path("benchmarks/notes.json").write_text("[]", encoding="utf-8")
    for rounds in (5, 1, 5, 5):
        bench(*FOUR, "--rounds", rounds)
    assert Path("benchmarks/mine.earlier-1.json").read_text("utf-8") == old
    assert len(list(Path("benchmarks").glob("mine*.json"))) == 3
    report = bench("report")
    one, two, original = report.out.split("## ")[1:]
    assert "rounds: 1" in one and "rounds: 5" in two and "95% interval" in two
    assert (
        "| 70 | 0 | 70 | 0 | 0 | 4.91/70 | 7.01 | 70.1 |" in original
        and "not comparable" in original
    )
    assert "notes.json" in report.err


def test_keys_are_looked_up_in_order_and_never_stored(bench, fake, monkeypatch):
    def used(seed):
        bench(*FOUR, "-r", 1, "--seed", seed)
        return fake.seen[-1].headers.get("authorization")

    monkeypatch.setenv("OPENAI_API_KEY", "not for this host")
    assert used("none") is None
    write_model(fake, {"apiKeyEnv": "MINE"})
    assert "MINE" in bench(*FOUR, code=2).err
    write_model(fake, {"apiKeyEnv": "MINE", "api_key": KEY})
    assert used("inline") == f"Bearer {KEY}"
    for file in (".env", ".env.local"):
        Path(file).write_text(f'MINE="from{file}"', encoding="utf-8")
        assert used(file) == f"Bearer from{file}"
    monkeypatch.setenv("MINE", "set")
    assert used("environment") == "Bearer set"
    files = [path for path in Path("benchmarks").rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    "arguments",
    [
        "benchmark",
        "benchmark --model mine --model-file models/mine.json",
        "benchmark --model mien",
        "benchmark --model mine --games chess",
        "benchmark --model mine -r 0",
        "play --game coup",
        "play --depth -1",
    ],
)
def test_bad_input_is_exit_2(bench, fake, arguments):
    assert bench(*arguments.split(), code=2).err and not fake.seen


def test_a_zero_rate_limit_is_named(bench, fake):
    write_model(fake, rate_limit_rpm=0)
    assert "rate_limit_rpm" in bench(*FOUR, code=2).err


def test_the_small_commands(bench):
    assert "benchmark" in bench(code=1).out
    assert [line.split()[1] for line in bench("list-games").out.splitlines()] == list(CURRICULUM)
    assert bench("play", "--depth", 2).out.split()[-1] in ("X", "O", "draw")
    assert "no results" in bench("report").out


def test_the_curriculum_preset_gives_the_same_score_beside_a_control(cli, bench):
    bench(*FOUR, "-r", 2)
    preset = ("--preset", "curriculum", "--matches", 2, "--seed", "boardgamebench")
    shown = cli("run", "connect_four", *preset, "-p", "models/mine.json", "--out", "run").out
    rows = {row["player"]: row for row in cli.report()["curriculum"]}
    assert rows.keys() == {"mine", "bot/random"} and "what no skill earns" in shown
    assert rows["mine"]["normalized_score"] == saved()["summary"]["normalized_score"]
    assert f"| {rows['mine']['bri']:.1f} |" in bench("report").out


def test_one_player_alone_climbs_the_ladder_to_its_own_level(cli):
    cli("run", "connect_four", "-p", "bot/random", "--matches", 32, "--seed", "s", "--out", "run")
    levels = [
        int(s["player"][-1])
        for m in cli.export("matches")
        for s in m["seats"]
        if "engine" in s["player"]
    ]
    assert len(levels) == 32 and max(levels[16:]) <= 3 < max(levels)
    (own,) = (row for row in cli.report()["ratings"] if row["player"] == "bot/random")
    assert own["low"] < 1000 < own["high"], "the ladder is anchored at random play"


def test_model_against_model(cli, model):
    cli.play({"a": model(), "b": model("anthropic/b")}, games=["breakthrough_6x6"], matches=2)
    assert [[s["player"] for s in m["seats"]] for m in cli.export("matches")] in (
        [["a", "b"], ["b", "a"]],
        [["b", "a"], ["a", "b"]],
    )


def test_only_the_models_own_rounds_are_saved(cli, bench):
    bench(*FOUR, "-r", 2)
    before = saved()
    cli("resume", before["kibitz"]["run"], "-p", "bot/baseline", "--matches", 4)
    assert "already finished" in bench(*FOUR, "-r", 2).err
    assert saved()["games"] == before["games"]
    assert [path.name for path in Path("benchmarks").glob("*.json")] == ["mine.json"]


def test_another_server_continues_a_paused_run_but_not_a_finished_one(bench, fake):
    fake.script += [usual, fails(401)]
    bench(*FOUR, "-r", 1, code=3)
    with FakeProvider() as moved:
        write_model(moved)
        bench(*FOUR, "-r", 1)
    write_model(fake)
    fake.seen.clear()
    assert "earlier result is kept" in bench(*FOUR, "-r", 1).out
    assert len(fake.seen) == moved.count + 1


def test_the_cap_follows_the_file_under_its_own_name(bench, fake):
    write_model(fake, extra_body={"max_completion_tokens": 64, "max_tokens": None})
    fake.respond = says("", "length")
    bench(*FOUR, "-r", 1, code=3)
    assert fake.seen[-1].body["max_completion_tokens"] == 64
    assert "max_tokens" not in fake.seen[-1].body
    write_model(fake)
    fake.streams = False
    fake.respond = lambda seen: {
        "choices": [{"message": completion(seen)["choices"][0]["message"]}]
    }
    bench(*FOUR, "-r", 1)
    assert fake.seen[-1].body["max_tokens"] == 32_000


def test_a_paused_course_has_no_score(cli, fake, model):
    fake.respond = lambda seen: fails(402)(seen) if "Hex" in seen.text else usual(seen)
    study = {"preset": "curriculum", "games": ["connect_four", "hex_7x7"], "concurrency": 1}
    shown = cli.play({"m": model()}, matches=2, control=False, code=3, **study).out
    (row,) = cli.report()["curriculum"]
    assert (row["games"], row["bri"], row["normalized_score"]) == (2, None, None)
    assert "no score until" in shown


def test_intervals_cover_and_leave_out_the_differences_between_games():
    rng, means, covered = random.Random(1), dict(zip(CURRICULUM, range(1, 8), strict=True)), []
    for _ in range(40):
        games = [(g, n, rng.gauss(m / 20, 0.02)) for g, m in means.items() for n in range(5)]
        low, high = intervals(games)["normalized_score"]
        covered.append(low <= 20 <= high)
        assert high - low < 2 * (2 * 1.96 * 2 / 35**0.5)
    assert sum(covered) >= 34
