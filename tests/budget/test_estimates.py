"""Estimates are checked against what the fake provider then bills."""

import io
import re
from dataclasses import replace

import pytest

from support.fake_provider import completion

import kibitz
from kibitz.games import find

PRICE = {"input": 3, "output": 15}


def billed(fake):
    return sum(3 * u["prompt_tokens"] + 15 * u["completion_tokens"] for _, u in fake.billed) / 1e6


def stated(text):
    found = re.search(r"Likely cost: \$([\d.]+) \(between \$([\d.]+) and \$([\d.]+)\)", text)
    likely, low, high = map(float, found.groups())
    return low, likely, high


@pytest.fixture
def thinker(fake, model):
    fake.respond = lambda seen: completion(seen, usage={"completion_tokens": 4_000})
    return {"m": model(price=PRICE)}


def test_a_dry_run_calls_nobody_and_says_that_it_guesses(cli, fake, thinker, tmp_path):
    dry = cli.play(thinker, "--dry-run", games=["onuw"], matches=2).out
    assert not fake.seen and not (tmp_path / "run").exists() and "kibitz check" in dry
    assert dry.strip() in cli.play(thinker, games=["onuw"], matches=2).err
    low, _, high = stated(dry)
    assert low < billed(fake) < high


def test_after_a_check_the_estimate_is_within_a_quarter(cli, fake, thinker):
    file = cli.experiment(thinker, games=["onuw", "mafia"], matches=3)
    assert "20 replies of 4,000 tokens" in cli("check", file, "--calls", 20).out
    fake.billed.clear()
    low, likely, high = stated(cli("run", file, "--dry-run").out)
    cli("run", file)
    assert likely == pytest.approx(billed(fake), rel=0.25) and low < billed(fake) < high


def test_a_check_is_not_taken_to_show_that_nothing_is_cached(cli, fake, model):
    player = model(price=PRICE | {"cache_read": 0.3})
    fake.respond = lambda seen: completion(seen, usage={"completion_tokens": 100})
    file, likely = cli.experiment({"m": player}, matches=30), []
    for calls in (1, 30):
        cli("check", file, "--calls", calls)
        likely.append(stated(cli("run", file, "--dry-run").out)[1])
    assert likely[1] == pytest.approx(likely[0], rel=0.1)


def test_an_earlier_run_also_measures_the_length_of_matches(cli, fake, thinker):
    cli.play(thinker, matches=8, seed="earlier", out="earlier")
    fake.billed.clear()
    _, likely, _ = stated(cli.play(thinker, "--dry-run", matches=12).out)
    cli.play(thinker, matches=12)
    assert likely == pytest.approx(billed(fake), rel=0.25)


def test_a_measurement_holds_for_one_effort_only(cli, thinker):
    cli("check", cli.experiment(thinker))
    assert "guess" not in cli.play(thinker, "--dry-run").out
    assert "guess" in cli.play(thinker, "--dry-run", "--reasoning-effort", "high").out


def test_a_damaged_measurement_is_passed_over(cli, thinker, tmp_path):
    cli("check", cli.experiment(thinker))
    (stored,) = tmp_path.with_name(f"{tmp_path.name}-state").glob("**/check-*.json")
    stored.write_bytes(stored.read_bytes()[:20])
    assert "guess" in cli.play(thinker, "--dry-run").out


def test_an_estimate_ends_where_the_precision_or_budget_does(cli, model):
    players = {name: model(f"openai-compatible/{name}", price=PRICE) for name in "ab"}
    study = {"games": ["coup"], "options": {"coup": {"seats": 2}}, "players": players}
    # Two equal players, each half the gap from the centre: 1.96 * 174 / sqrt(n) = 50.
    matches = kibitz.estimate(precision=50, **study).games[0].matches
    assert matches.low == pytest.approx((1.96 * 173.7 / 50) ** 2, abs=2)
    capped = kibitz.estimate(schedule="adaptive", budget=10, **study).games[0]
    assert capped.cost.likely == pytest.approx(10) and 2 <= capped.matches.likely < 100
    assert "Add another" in cli.play({"a": players["a"]}, precision=50, code=2).err


def test_a_game_with_one_typical_bot_has_an_estimate(cli, model, monkeypatch):
    game = replace(find("coup"), typical_bots=("baseline",))
    monkeypatch.setattr("kibitz.budget.rehearsal.find", lambda _: game)
    study = {"games": ["coup"], "matches": 2, "options": {"coup": {"max_turns": 77}}}
    low, likely, high = kibitz.estimate(players={"m": model()}, **study).games[0].calls
    assert 0 < low < likely < high


def test_the_likely_waves_are_said_first_and_kept_true(cli, fake, model):
    fake.batches.polls = 0
    player = {"m": model("anthropic/claude-x", price=PRICE, tier="cheapest")}
    said = cli.play(player, games=["onuw"], matches=4).err
    waves = int(re.search(r"about (\d+) waves", said)[1])
    assert waves == pytest.approx(len(fake.batches.made), rel=0.25)
    assert "With --tier standard: $" in said


def test_a_study_that_would_take_weeks_says_so_first(cli, fake, model, monkeypatch, caplog):
    player = {"m": model("anthropic/claude-x", price=PRICE, tier="cheapest")}
    study = {"games": ["catan"], "matches": 2, "budget": 0.01}
    assert "weeks" in cli.play(player, "--dry-run", **study).out
    with pytest.raises(kibitz.Paused):
        kibitz.run(players=player, **study)
    assert "weeks" in caplog.text
    keyboard = io.StringIO("\n")
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    assert "weeks" in cli.play(player, **study | {"budget": 500}, code=1).err
    assert not fake.batches.made
