"""The output cap, money in doubt, and calls that cost more than they should."""

import re
import signal
from functools import partial
from math import inf
from pathlib import Path

import pytest

from support.fake_provider import Billed, Broken, completion, fails, says, usual
from support.processes import heed_ctrl_c, posix, until

import kibitz
from kibitz.budget.doubt import accounts
from kibitz.providers import streams

FRONTIER = {"input": 15, "output": 75}
SHORT = {"coup": {"seats": 2, "max_turns": 4}}
PUZZLES = {"games": ["connect_four"], "options": {"connect_four": {"plies": 1}}}


def billed(fake):
    return sum(15 * u["prompt_tokens"] + 75 * u["completion_tokens"] for _, u in fake.billed) / 1e6


def thinks(tokens, **extra):
    """A model that needs so many tokens, and is cut off by a lower cap."""

    def respond(seen):
        finish = "stop" if tokens <= seen.cap else "length"
        used = {"completion_tokens": min(tokens, seen.cap)}
        return completion(seen, None if finish == "stop" else "", finish, usage=used, **extra)

    return respond


def test_a_long_thinker_is_sent_the_same_request_with_a_higher_cap(cli, fake, model):
    fake.respond = thinks(50_000)
    cli.play({"m": model()}, options=SHORT, matches=3, concurrency=1)
    first, second, *_ = fake.seen
    assert first.messages == second.messages and first.cap < 50_000 <= second.cap
    assert cli.report()["usage"][0]["bad_replies"]["cut_off"] == 1


@pytest.mark.parametrize(
    ("refusal", "limit"),
    [
        (lambda cap: fails(400, f"max_tokens: {cap} > 8192, which is the maximum allowed"), 8192),
        (lambda cap: fails(400, "Invalid max_tokens value, the valid range is [1, 4096]"), 4096),
        (lambda cap: fails(400, f"The maximum context length is 9000. You asked for {cap}."), 8000),
        (
            lambda cap: fails(429, "Request too large for x on tokens per min (TPM): Limit 30000"),
            29_000,
        ),
        (lambda cap: fails(402, "This requires more credits, or fewer max_tokens."), 5000),
    ],
)
def test_the_cap_is_fitted_to_the_model_and_the_account(cli, fake, model, refusal, limit):
    fake.respond = lambda seen: refusal(seen.cap)(seen) if seen.cap > limit else usual(seen)
    cli.play({"m": model()}, options=SHORT)
    faults = cli.report()["usage"][0]["faults"]
    assert faults <= 3 and fake.seen[faults].cap > limit / 2
    cli.play({"m": model(max_tokens=32_000)}, options=SHORT, out="set", code=3)


def test_two_dollars_play_at_frontier_prices(cli, fake, model):
    fake.respond = thinks(600)
    players = {"m": model(price=FRONTIER), "b": "bot/baseline"}
    cli.play(players, options=SHORT, matches=30, budget=2, code=3)
    assert cli.report()["rated_matches"] >= 2 and billed(fake) <= 2


def test_one_stalled_match_is_retried_before_the_rest(cli, fake, model):
    fake.respond = thinks(9_000)
    players = {"m": model(max_tokens=4_000)}
    assert "--unset max_tokens" in cli.play(players, options=SHORT, matches=30, code=3).err
    before = fake.count
    assert before <= 30 + 3
    cli("resume", "run", code=3)
    assert fake.count - before <= 4 + (33 - before)
    cli("resume", "run", "--unset", "max_tokens")


@pytest.mark.parametrize("status", [500, 502, 504, 524])
def test_a_gateway_that_bills_and_then_fails_cannot_break_the_cap(cli, fake, model, status):
    fake.respond = lambda seen: Billed(status, thinks(3_000)(seen))
    players = {"m": model(price=FRONTIER, max_tokens=3_000, patience=60), "b": "bot/random"}
    paused = cli.play(players, **PUZZLES, matches=20, budget=0.6, code=3)
    report = cli.report()
    assert 0 < billed(fake) <= report["unsettled_usd"] <= 0.6 and report["known_cost_usd"] == 0
    assert "kibitz settle" in paused.err


def test_the_bill_settles_the_doubt_and_frees_the_budget(cli, fake, model):
    fake.script += [usual, Billed(524), fails(402)]
    cli.play({"m": model(price=FRONTIER, max_tokens=10_000)}, options=SHORT, budget=50, code=3)
    assert cli.report()["unsettled_usd"] > 0.75 and "--billed" in cli("settle", "run").out
    assert "Give the whole bill" in cli("settle", "run", "--billed", 0, code=2).err
    assert "Nothing is in doubt" in cli("settle", "run", "--billed", billed(fake), "-p", "m").out
    cli("resume", "run", "--budget", 1.5)
    report = cli.report()
    assert (report["cost_usd"], report["unsettled_usd"]) == (pytest.approx(billed(fake)), 0)
    cli("verify", "run")


DEARER = {
    "a dearer tier": (thinks(1_000, service_tier="priority"), 2),
    "a reply past the cap": (says(usage={"completion_tokens": 3_000}), 1),
}


@pytest.mark.parametrize("case", DEARER)
def test_what_was_served_is_priced_and_the_cap_holds(cli, fake, model, case):
    fake.respond, factor = DEARER[case]
    players = {"m": model(price=FRONTIER, max_tokens=1_000), "b": "bot/random"}
    cli.play(players, **PUZZLES, matches=400, concurrency=200, budget=5, code=3)
    assert 3 < factor * billed(fake) <= 5
    assert cli.report()["cost_usd"] == pytest.approx(factor * billed(fake))


@posix
@pytest.mark.parametrize("twice", [False, True])
def test_ctrl_c_waits_for_paid_calls_and_says_what_another_would_cost(cli, fake, model, twice):
    fake.held = True
    file = cli.experiment({"m": model(price=FRONTIER)}, options=SHORT, matches=3)
    with cli.start("run", file, "--out", "run", preexec_fn=heed_ctrl_c) as process:
        until(lambda: fake.in_flight == 3)
        process.send_signal(signal.SIGINT)
        assert "in doubt" in next(line for line in process.stderr if "Waiting for 3 calls" in line)
        if twice:
            process.send_signal(signal.SIGINT)
        else:
            fake.held = False
        assert "Traceback" not in process.communicate()[1] and process.returncode == 130
    report = cli.report()
    assert (report["unsettled_usd"] > 0, report["known_cost_usd"] > 0) == (twice, not twice)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_kill_and_a_closed_terminal_wait_for_paid_calls_too(cli, fake, model, name):
    fake.held, number = True, getattr(signal, name)
    file = cli.experiment({"m": model(price=FRONTIER)}, options=SHORT, matches=3)
    heed = partial(signal.signal, number, signal.SIG_DFL)
    with cli.start("run", file, "--out", "run", preexec_fn=heed) as process:
        until(lambda: fake.in_flight == 3)
        process.send_signal(number)
        next(line for line in process.stderr if "Waiting for 3 calls" in line)
        process.send_signal(number)
        fake.held = False
        assert "Traceback" not in process.communicate()[1] and process.returncode == 130
    report = cli.report()
    assert (report["cost_usd"], report["unsettled_usd"]) == (pytest.approx(billed(fake)), 0)
    assert len(fake.billed) == 3


class Router:
    """Picks the dearest of its hosts that a request allows, and reports what that cost."""

    def __init__(self, hosts):
        self.hosts, self.bill = hosts, 0

    def __call__(self, seen):
        most = seen.body.get("provider", {}).get("max_price", {"prompt": inf, "completion": inf})
        allowed = [
            t for t in self.hosts() if 15 * t <= most["prompt"] and 75 * t <= most["completion"]
        ]
        if not allowed:
            return fails(404, "No endpoints found that satisfy the max price for this request")(
                seen
            )
        cost = max(allowed) * (15 * (len(seen.text) // 4) + 75 * seen.cap) / 1e6
        self.bill += cost
        return completion(seen, usage={"completion_tokens": seen.cap, "cost": cost})


@pytest.mark.parametrize("later_hosts", [[1, 1.5, 20], [6]])
def test_the_cap_holds_when_a_router_moves_to_dearer_hosts(cli, fake, model, later_hosts):
    fake.respond = router = Router(lambda: [1] if router.bill < 2 else later_hosts)
    players = {"m": model("openrouter/a/b", price=FRONTIER, max_tokens=1_000), "b": "bot/random"}
    cli.play(players, **PUZZLES, matches=400, concurrency=200, budget=8, code=3)
    assert 5 < router.bill <= 8 and cli.report()["cost_usd"] == pytest.approx(router.bill)


def test_the_users_own_routing_stands(cli, fake, model):
    for out, routing in enumerate([{"order": ["x"]}, {"max_price": {"prompt": 1}}]):
        player = model("openrouter/a/b", price=FRONTIER, extra_body={"provider": routing})
        cli.play({"m": player}, **PUZZLES, out=out)
        sent = fake.seen[-1].body["provider"]
        assert routing.items() <= sent.items() and "max_price" in sent


def test_a_server_that_bills_at_a_price_of_nothing_is_stopped_by_the_cap(cli, fake, model):
    fake.respond = says(usage={"cost": 0.1})
    players = {"m": model(price={"input": 0, "output": 0}), "b": "bot/random"}
    cli.play(players, **PUZZLES, matches=100, concurrency=4, budget=1, code=3)
    assert 5 <= fake.count <= 10


def test_the_budget_never_lowers_a_cap_that_sets_the_effort(cli, fake, model):
    player = model("openrouter/a/b", price={"input": 5, "output": 25}, reasoning_effort="high")
    for budget in (100, 2):
        cli.play({"m": player}, **PUZZLES, budget=budget, out=budget)
    assert len({seen.cap for seen in fake.seen}) == 1


def in_doubt(run="run"):
    return sum(account.in_doubt for account in accounts(Path(run)).values())


def test_a_count_of_no_tokens_is_not_taken_for_a_free_call(cli, fake, model):
    fake.respond = says(usage={"prompt_tokens": 0, "completion_tokens": 0})
    player = model(price=FRONTIER, max_tokens=2_000)
    assert (
        "kibitz settle" in cli.play({"m": player}, options=SHORT, matches=9, budget=3, code=3).err
    )
    assert fake.count * 2_000 * 75 / 1e6 <= in_doubt() <= 3


@pytest.mark.parametrize(
    ("failure", "doubtful"),
    [
        (Billed(503), True),
        (fails(503, "upstream connect error or disconnect/reset before headers"), True),
        (fails(503, "The model is overloaded."), False),
        (lambda seen: {"choices": [{"message": {}, "error": {"code": 429}}], "usage": None}, False),
        (
            lambda seen: {
                "choices": [{"message": {"content": "I"}, "error": {"code": 429}}],
                "usage": None,
            },
            True,
        ),
    ],
)
def test_only_a_failure_before_any_work_is_free(cli, fake, model, failure, doubtful):
    fake.script.append(failure)
    cli.play({"m": model(price=FRONTIER, max_tokens=2_000)}, options=SHORT, budget=50)
    # One call's worst case: its whole cap, and a prompt of at most 10,000 tokens.
    assert 0.15 <= in_doubt() <= 0.3 if doubtful else in_doubt() == 0


def test_a_server_that_counts_only_plain_replies_is_not_streamed_from(cli, fake, model):
    fake.respond = lambda seen: completion(seen) | ({"usage": None} if seen.body["stream"] else {})
    cli.play({"m": model(price=FRONTIER, max_tokens=2_000)}, options=SHORT, budget=5)
    assert [seen.body["stream"] for seen in fake.seen[:3]] == [True, False, False]


def test_the_cap_stays_above_a_thinking_budget(cli, fake, model):
    thinking = {"thinking": {"type": "enabled", "budget_tokens": 40_000}}
    cli.play({"m": model("anthropic/claude-x", extra_body=thinking)}, options=SHORT, matches=4)
    assert len(fake.seen) > 8 and all(seen.cap > 40_000 for seen in fake.seen)


def test_a_model_that_never_ends_is_not_paid_to_reach_the_same_cap_again(cli, fake, model):
    limit, loops = fails(400, "max_tokens must be at most 8192"), thinks(10**6)
    fake.respond = lambda seen: limit(seen) if seen.cap > 8_192 else loops(seen)
    cli.play({"m": model(price=FRONTIER)}, options=SHORT, code=3)
    assert len(fake.billed) == 2


def test_a_stream_that_stays_open_after_its_end_is_not_waited_for(cli, fake, model, monkeypatch):
    monkeypatch.setattr(streams, "_AFTER_THE_END", 0.05)
    fake.script.append(Broken(short=-10_000, hang=True))
    cli.play({"m": model(timeout=3_600)}, options=SHORT)
    assert cli.report()["usage"][0]["faults"] == 0


def test_catans_estimate_allows_for_a_model_that_makes_every_offer(cli, fake, model):
    def haggling(seen):
        holds = re.search(r"Hand of \d+: \d+ (wood|brick|wool|grain|ore)", seen.last)
        if holds and re.search("Offers left this turn: [12]", seen.last) and not asked_again(seen):
            return f"Answer: offer 1 {holds[1]} for 1 {'ore' if holds[1] != 'ore' else 'wood'}"
        return "Answer: decline" if "decline" in seen.last[-400:] else usual(seen)

    def asked_again(seen):
        return len(seen.messages) > 2

    fake.respond = haggling
    study = {"games": ["catan"], "options": {"catan": {"max_turns": 12}}, "matches": 2}
    low, _, high = kibitz.estimate(players={"m": model()}, **study).games[0].calls
    cli.play({"m": model()}, **study)
    offers = [d for d in cli.export("decisions") if d["action"].startswith("offer")]
    assert len(offers) > 30 and low < fake.count < high
