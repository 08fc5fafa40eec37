"""The batch and flex tiers."""

import os
import signal
from collections import Counter
from pathlib import Path

import pytest
from aiohttp import web

from support.fake_batches import EXPIRED
from support.fake_provider import completion, fails, says, usual
from support.processes import heed_ctrl_c, posix, until

from kibitz.journal.batches import outstanding
from kibitz.journal.reader import Journal

PRICE = {"input": 10, "output": 50}
SHORT = {"coup": {"seats": 2, "max_turns": 3}}
PROVIDERS = ["anthropic/claude-x", "openai/gpt-x"]


@pytest.fixture
def batched(fake, model):
    fake.batches.polls = 0
    return lambda name, **more: model(name, **{"tier": "batch", "price": PRICE} | more)


def list_price(fake):
    names = ("input_tokens", "prompt_tokens", "output_tokens", "completion_tokens")
    rates = dict(zip(names, (10, 10, 50, 50), strict=True))
    return (
        sum(usage.get(n, 0) * rate for _, usage in fake.billed for n, rate in rates.items()) / 1e6
    )


def moves(cli, run="run"):
    rows = cli.export("decisions", run=run)
    return sorted((row["match"], row["step"], row["seat"], row["action"]) for row in rows)


def spent(cli):
    return sum(row["cost_usd"] for row in cli.report()["usage"])


def out_now():
    with Journal(Path("run")) as journal:
        return outstanding(journal)


@pytest.mark.parametrize(
    ("name", "api"), [(PROVIDERS[0], None), *((PROVIDERS[1], api) for api in ("chat", "responses"))]
)
def test_batches_play_the_same_matches_for_half_the_price(cli, fake, batched, name, api):
    own = {"api": api} if api else {}
    cli.play({"m": batched(name, **own)}, options=SHORT, matches=40)
    assert fake.count == 0 and spent(cli) == pytest.approx(list_price(fake) / 2)
    assert len(fake.batches.made) <= 1 + max(step for _, step, _, _ in moves(cli))
    cli.play({"m": batched(name, tier="standard", **own)}, options=SHORT, matches=40, out="plain")
    assert moves(cli) == moves(cli, "plain")
    assert len(cli.report("run", "plain")["usage"]) == 1


def test_other_tiers_and_bots_share_the_tables_and_the_waves(cli, fake, batched, model):
    players = {name: batched(name) for name in PROVIDERS} | {"s": model(), "b": "bot/baseline"}
    cli.play(players, games=["onuw"], options={"onuw": {"rounds": 1}}, matches=12)
    made = Counter(batch.anthropic for batch in fake.batches.made)
    assert cli.report()["matches"]["finished"] >= 12 and fake.count
    assert 0 < max(made.values()) <= 1 + max(step for _, step, _, _ in moves(cli))


@pytest.mark.parametrize("name", PROVIDERS)
def test_what_expires_or_fails_goes_into_the_next_batch(cli, fake, batched, name):
    fake.script += [EXPIRED, fails(500), usual, EXPIRED]
    cli.play({"m": batched(name)}, options=SHORT, matches=6, budget=100)
    first, second = (list(batch.requests.values()) for batch in fake.batches.made[:2])
    assert all(first[at]["messages"] in [b["messages"] for b in second] for at in (0, 1, 3))
    assert all(row["verdict"] == "ok" for row in cli.export("decisions"))
    assert spent(cli) == pytest.approx(list_price(fake) / 2)
    assert "no money in doubt" in cli("settle", "run", "--billed", 9, code=2).err


def test_only_the_part_of_a_wave_that_fits_the_budget_is_sent(cli, fake, batched):
    worst = []
    fake.respond = says(usage={"output_tokens": 1_000})
    fake.batches.before = lambda step: worst.append(list_price(fake) / 2)
    player = batched(PROVIDERS[0], max_tokens=1_000)
    cli.play({"m": player}, options=SHORT, matches=200, budget=3, code=3)
    assert cli.report()["matches"]["finished"] and 1.5 < list_price(fake) / 2 <= 3


def test_a_small_queue_at_openai_gets_smaller_batches(cli, fake, batched):
    fake.batches.queue_limit = 5
    cli.play({"m": batched(PROVIDERS[1])}, options=SHORT, matches=12)
    assert sum(bool(batch.failure) for batch in fake.batches.made) <= len(fake.batches.made) / 2
    assert cli.report()["usage"][0]["faults"] == 0


@pytest.mark.parametrize("name", PROVIDERS)
@pytest.mark.parametrize(("when", "status"), [("before", 504), ("after", 503)])
def test_a_gateways_error_on_creation_buys_nothing_twice(cli, fake, batched, name, when, status):
    errors = [web.Response(status=status)]
    hook = lambda step: errors.pop() if errors and step == "create" else None  # noqa: E731
    setattr(fake.batches, when, hook)
    cli.play({"m": batched(name)}, options=SHORT, matches=4)
    assert not errors and len(fake.billed) == cli.report()["usage"][0]["calls"]


def lose_a_batch(fake, *, made=True):
    """The next creation answers 502, and the list is empty until the returned list is cleared."""
    errors, lagging = [web.Response(status=502)], [True]

    def fail(step):
        return errors.pop() if errors and step == "create" else None

    def lag(step):
        return web.json_response({"data": []}) if lagging and step == "list" else None

    fake.batches.before = lambda step: lag(step) if made or step == "list" else fail(step)
    fake.batches.after = fail if made else lambda step: None
    return lagging


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_batch_that_is_late_to_be_listed_is_waited_for(cli, fake, batched, name):
    lagging, looks = lose_a_batch(fake), []
    lag = fake.batches.before

    def for_ten_looks(step):
        looks.extend([step] * (step == "list"))
        del lagging[: len(looks) > 10]
        return lag(step)

    fake.batches.before = for_ten_looks
    cli.play({"m": batched(name, patience=0.8)}, options=SHORT, matches=4, budget=50)
    assert len(looks) == 11 and len(fake.billed) == cli.report()["usage"][0]["calls"]


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_lost_batch_keeps_its_money_until_it_is_found(cli, fake, batched, name):
    lagging = lose_a_batch(fake)
    cli.play({"m": batched(name, patience=0.05)}, options=SHORT, matches=4, budget=50)
    report = cli.report()
    assert report["cost_usd"] < list_price(fake) / 2 <= report["cost_usd"] + report["unsettled_usd"]
    lagging.clear()
    cli("resume", "run")
    report = cli.report()
    assert (report["cost_usd"], report["unsettled_usd"]) == (pytest.approx(list_price(fake) / 2), 0)


def test_a_lost_batch_cannot_break_the_cap_and_is_used_when_it_appears(cli, fake, batched):
    lagging = lose_a_batch(fake)
    fake.respond = says(usage={"output_tokens": 20_000})
    player = batched(PROVIDERS[0], patience=0.05, max_tokens=20_000)
    puzzle = {"games": ["connect_four"], "options": {"connect_four": {"plies": 1}}}
    assert (
        "in doubt" in cli.play({"m": player, "b": "bot/random"}, budget=0.9, code=3, **puzzle).err
    )
    lagging.clear()
    cli("resume", "run")
    assert len(fake.billed) == 1 and cli.report()["cost_usd"] == pytest.approx(list_price(fake) / 2)


def test_a_batch_that_never_appears_is_in_doubt_until_it_is_settled(cli, fake, batched):
    lose_a_batch(fake, made=False)
    cli.play({"m": batched(PROVIDERS[0], patience=0.05)}, options=SHORT, budget=50)
    assert cli.report()["unsettled_usd"] > 0
    assert "Nothing is in doubt" in cli("settle", "run", "--billed", list_price(fake) / 2).out


@pytest.mark.parametrize(
    ("step", "error"),
    [("poll", fails(404)), ("create", fails(400, "Cannot find file file-0, or no access to it"))],
)
def test_one_passing_error_does_not_stop_a_batch_run(cli, fake, batched, step, error):
    errors = [error(None)]
    fake.batches.before = lambda at: errors.pop() if errors and at == step else None
    cli.play({"m": batched(PROVIDERS[1], patience=2)}, options=SHORT)
    assert not errors and len(fake.billed) == cli.report()["usage"][0]["calls"]


def test_a_queue_that_is_full_is_waited_for(cli, fake, batched):
    fake.batches.queue_limit = -1
    player = batched(PROVIDERS[1], patience=0.1)
    assert "queue of batches is full" in cli.play({"m": player}, options=SHORT, code=3).err
    fake.batches.queue_limit = None
    cli("resume", "run")


def test_an_empty_account_is_not_told_to_pay_the_full_price(cli, fake, batched):
    empty = fails(400, "Billing hard limit has been reached", code="billing_hard_limit_reached")
    fake.batches.before = lambda step: empty(None) if step == "create" else None
    paused = cli.play({"m": batched(PROVIDERS[1])}, options=SHORT, code=3).err.partition("Paused")[
        2
    ]
    assert "credit" in paused and "--tier" not in paused


def test_files_are_deleted_once_their_calls_are_stored(cli, fake, batched):
    cli.play({"m": batched(PROVIDERS[1])}, options=SHORT, matches=2)
    assert len(set(fake.batches.deleted)) == 2 * len(fake.batches.made)


def test_a_server_without_batches_pauses_and_is_not_paid_in_full(cli, fake, batched):
    fake.batches.before = lambda step: web.Response(status=404)
    assert "--tier standard" in cli.play({"m": batched(PROVIDERS[0])}, options=SHORT, code=3).err
    assert not fake.billed and not out_now()


@posix
@pytest.mark.parametrize("then", [(), ("--tier", "standard")])
def test_stopping_leaves_batches_running_and_resume_collects_them(cli, fake, batched, then):
    fake.batches.held = True
    file = cli.experiment({"m": batched(PROVIDERS[0])}, options=SHORT, matches=4, budget=50)
    with cli.start("run", file, "--out", "run", preexec_fn=heed_ctrl_c) as process:
        until(lambda: fake.batches.made and fake.batches.made[0].polls)
        process.send_signal(signal.SIGINT)
        err = process.communicate()[1]
    assert "4 calls are in batches" in err and "doubt" not in err
    assert "Collect them first" in cli("settle", "run", "--billed", 9, code=2).err
    fake.batches.held = False
    cli("resume", "run", *then)
    assert len(fake.billed) == cli.report()["usage"][0]["calls"] and not out_now()


@posix
@pytest.mark.parametrize("name", PROVIDERS)
def test_kills_around_every_batch_call_leave_the_same_run(cli, fake, batched, name):
    settings = {"options": SHORT, "matches": 4, "budget": 50}
    cli.play({"m": batched(name)}, out="clean", **settings)
    clean, running = len(fake.billed), []
    fake.billed.clear()
    steps = ["upload"] * ("openai" in name) + ["create", "poll", "download"]
    kills = [(when, step) for step in steps for when in ("before", "after")]
    kills.insert(kills.index(("after", "create")) + 1, ("after", "list"))

    def killer(when):
        def hook(step):
            if kills[:1] == [(when, step)]:
                del kills[0]
                os.kill(running[-1].pid, signal.SIGKILL)
                return web.Response(status=500)
            return None

        return hook

    fake.batches.before, fake.batches.after = killer("before"), killer("after")
    while kills:
        with cli.start_quickly("run", "experiment.toml", "--out", "run") as process:
            running.append(process)
            process.communicate()
        assert process.returncode == -signal.SIGKILL
    cli("resume", "run")
    assert moves(cli) == moves(cli, "clean") and len(fake.billed) == clean
    assert spent(cli) == pytest.approx(list_price(fake) / 2)


def test_positions_interviews_and_judges_go_in_batches(cli, fake, batched, monkeypatch):
    player = batched(PROVIDERS[0])
    cli.play({"m": player}, games=["connect_four"], preset="positions", matches=6, out="positions")
    assert len(fake.batches.made) <= 2
    cli.play(
        {"m": player},
        games=["gang"],
        preset="gang-protocols",
        plans=2,
        out="gang",
        options={"gang": {"rounds": 1, "seats": 2}},
    )
    cli.play({"b": "bot/baseline"}, games=["werewolf"], matches=5)
    before = len(fake.batches.made)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", fake.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-key-for-the-fake")
    fake.respond = says("Answer: []")
    cli("annotate", "run", "--judge", PROVIDERS[0], "--tier", "batch")
    assert fake.count == 0 and len(fake.batches.made[before].requests) == 5


def test_the_longer_cache_is_dropped_when_conversations_outlast_it(cli, fake, batched):
    fake.respond = lambda seen: completion(
        seen, usage={"input_tokens": 0, "cache_creation_input_tokens": len(seen.text) // 4}
    )
    cli.play(
        {"m": batched(PROVIDERS[0])}, options={"coup": {"seats": 2, "max_turns": 8}}, matches=40
    )
    first, last = fake.seen[0].body, fake.seen[-1].body
    assert first["cache_control"]["ttl"] == last["system"][0]["cache_control"]["ttl"] == "1h"
    assert "cache_control" not in last


@pytest.mark.parametrize(("name", "dearer"), [("openai/gpt-x", "default"), ("google/x", None)])
def test_flex_waits_for_room_and_is_priced_as_served(cli, fake, batched, name, dearer):
    fake.script += [fails(429, "Resource unavailable"), says(service_tier=dearer)]
    fake.respond = lambda seen: completion(seen, service_tier="flex")
    cli.play({"m": batched(name, tier="flex")}, options=SHORT)
    assert {seen.body["service_tier"] for seen in fake.seen} == {"flex"}
    whole = list_price(fake)
    del fake.billed[1:]
    assert spent(cli) == pytest.approx((whole + list_price(fake)) / 2)


def test_the_estimate_shows_both_tiers(cli):
    players = ("-p", "anthropic/claude-x", "-p", "bot/random", "--price", "10,50")
    shown = " ".join(cli("run", "onuw", *players, "--dry-run").out.split())
    assert "Likely time: " in shown and "With --tier cheapest: $" in shown


@pytest.mark.parametrize(("name", "tier"), [("anthropic/x", "flex"), ("deepseek/x", "batch")])
def test_a_tier_that_the_provider_lacks_is_refused(cli, name, tier):
    refused = cli("run", "coup", "-p", name, "--tier", tier, "--dry-run", code=2)
    assert f"no {tier} tier" in refused.err


@pytest.fixture
def stopped(cli, fake, batched):
    """A run of 12 matches whose first batch is out."""
    fake.batches.before = lambda step: web.Response(status=404) if step == "poll" else None
    paused = cli.play({"m": batched(PROVIDERS[0])}, options=SHORT, matches=12, code=3)
    assert "--give-up-batches" in paused.err and len(fake.billed) == 12
    fake.batches.before = lambda step: None


def test_no_limit_keeps_paid_results_from_being_stored(cli, fake, stopped):
    assert cli.report()["in_batches_usd"] > list_price(fake) / 2
    cli("resume", "run", "--budget", 0.001, "--concurrency", 1, "--tier", "standard", code=3)
    assert not out_now() and spent(cli) == pytest.approx(list_price(fake) / 2)


def test_a_batch_that_is_given_up_is_in_doubt(cli, fake, stopped):
    assert "Money in doubt counts" in cli("settle", "run", "--give-up-batches").out
    cli("resume", "run")
    assert len(fake.billed) == 12 + cli.report()["usage"][0]["calls"]


def test_an_odd_line_of_results_holds_up_no_other(cli, fake, stopped):
    fake.batches.made[0].results[0]["result"] = {"type": "succeeded"}
    cli("resume", "run")
    assert cli.report()["usage"][0]["faults"] == 1
