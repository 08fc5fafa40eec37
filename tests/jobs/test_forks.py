import pytest

from support.fake_provider import fails, usual

FORK = ("fork", "run", "coup-1")


def actions(cli, match):
    return [(d["seat"], d["action"]) for d in cli.export("decisions") if d["match"] == match]


def test_forks_share_the_past_differ_after_and_are_never_rated(cli):
    cli.play({"a": "bot/baseline", "b": "bot/random"}, matches=4)
    before = cli.report()
    at = [d["step"] for d in cli.export("decisions") if d["kind"] == "action"][1]
    shown = cli(*FORK, "--at", at, "-p", "bot/random", "--times", 12).out
    forks = [match for match in cli.export("matches") if "fork" in match["tags"]]
    parent, seat = actions(cli, "coup-1"), actions(cli, "coup-1")[at][0]
    played = [actions(cli, fork["id"]) for fork in forks]
    assert len(forks) == 12 and all(each[:at] == parent[:at] for each in played)
    assert all(not f["rated"] and f["seats"][seat]["player"] == "bot/random" for f in forks)
    choices = [each[at][1] for each in played]
    assert len(set(choices)) > 1
    for choice in choices:
        (line,) = (line for line in shown.splitlines() if line.strip().startswith(f"{choice}  "))
        assert int(line.split()[-3]) == choices.count(choice)

    cli(*FORK, "--at", at, "-p", "bot/random", "--times", 13)
    cli("resume", "run")
    after = cli.report()
    assert after["forks"] == 13 and "forked from coup-1" in cli("show", "run", forks[0]["id"]).out
    assert all(after[key] == before[key] for key in ("ratings", "metrics", "matches", "games"))
    cli("verify", "run")


def test_other_models_keep_their_conversations_and_nothing_is_paid_twice(cli, fake, model):
    cli.play({"m": model()}, games=["onuw"])
    (vote,) = {d["step"] for d in cli.export("decisions") if d["kind"] == "vote"}
    original, before = {tuple(seen.messages[:-1]) for seen in fake.seen}, fake.count
    newcomer = ("-p", "new=openai-compatible/new", "--base-url", fake.url)
    fake.script += [usual, usual, fails(402)]
    cli("fork", "run", "onuw-1", "--at", vote - 2, *newcomer, code=3)
    cli("fork", "run", "onuw-1", "--at", vote - 2, *newcomer)
    first, second = fake.seen[before : before + 2]
    assert fake.count - before == 2 + 5 + 1
    assert len(first.messages) == 2 and "A private thought" not in first.text
    assert tuple(second.messages[:-1]) in original

    before = fake.count
    cli("fork", "run", "onuw-1", "--at", vote, "--seat", 3, *newcomer)
    assert fake.count == before + 1 and "The votes" not in fake.seen[-1].text
    cli("verify", "run")


def test_forks_with_different_results_make_a_preference(cli, fake, model):
    options = {"connect_four": {"opening": "C1 C2 C1 C2 C1 C2"}}
    cli.play({"a": "bot/baseline", "b": "bot/baseline"}, games=["connect_four"], options=options)
    fake.script += ["Up.\nAnswer: C1", "Aside.\nAnswer: C7"]
    flags = ("-p", "openai-compatible/x", "--base-url", fake.url, "--times", 2)
    cli("fork", "run", "connect_four-1", "--at", 0, *flags)
    (pair,) = cli.export("preferences")
    assert [pair[key][0]["content"] for key in ("chosen", "rejected")] == [
        "Up.\nAnswer: C1",
        "Aside.\nAnswer: C7",
    ]
    assert [message["content"] for message in pair["prompt"]] == [
        text for _, text in fake.seen[0].messages
    ]


def test_pairs_that_may_reward_hindsight_are_left_out_unless_asked_for(cli, fake, caplog):
    options = {"avalon": {"speeches": 0}}
    players = {"a": "bot/baseline", "b": "bot/baseline"}
    cli.play(players, games=["avalon"], options=options, matches=6)
    # The Assassin's guess ends the match, and only the hidden cards say which is right.
    guess = next(d for d in cli.export("decisions") if d["kind"].startswith("assassin"))
    fake.script += [lambda seen, at=at: f"Answer: {seen.options[at]}" for at in range(3)]
    newcomer = ("-p", "openai-compatible/x", "--base-url", fake.url, "--times", 3)
    assert "lucky guess" in cli("fork", "run", guess["match"], "--at", guess["step"], *newcomer).out
    assert [pair["game"] for pair in cli.export("preferences", "--hindsight")] == ["avalon"]
    assert not caplog.text
    assert cli.export("preferences") == []
    assert "Left out 1 pair from forks of avalon" in caplog.text
    assert "for preferences" in cli("export", "run", "sft", "--hindsight", code=2).err


@pytest.mark.parametrize(
    ("flags", "hint"),
    [
        ("--at 999 -p bot/random", "no step 999"),
        ("--at 0 --seat 2 -p bot/random", "Seats that do: 0"),
        ("--at 0", "one player"),
        ("--at 0 -p bot/rnadom", "bot/random"),
        ("--at 0 -p bot/random --times 0", "--times"),
    ],
)
def test_a_bad_fork_is_exit_2(cli, flags, hint):
    cli.play({"a": "bot/random"})
    assert hint in cli(*FORK, *flags.split(), code=2).err


def test_a_forks_calls_count_only_in_the_total_cost(cli, fake, model):
    cli.play({"m": model(price={"input": 1, "output": 1}), "b": "bot/random"})
    before, fake.respond = cli.report(), lambda _: "No idea."
    cli(*FORK, "--at", 0, "-p", "m")
    after = cli.report()
    assert after["usage"] == before["usage"] and after["cost_usd"] > before["cost_usd"]
