import copy
import pickle
import re
from hashlib import blake2b

import pytest

import kibitz
from kibitz.games import catalogue
from kibitz.journal.reader import Journal
from kibitz.training.positions import position_reward, position_row, positions

SHORT = {"catan": {"max_turns": 4, "seats": 3}, "gomoku_19x19": {"plies": 6}}


def policy(messages):
    """It depends on the messages alone, and one reply in five is no answer."""
    number = int.from_bytes(blake2b(repr(messages).encode(), digest_size=8).digest())
    listed = re.findall(r"^Options: (.*)$", messages[-1]["content"], re.MULTILINE)
    options = listed[-1].split(" | ") if listed else [f'"Number {number % 99}."']
    return (
        "Hmm, let me think more."
        if number % 5 == 0
        else f"Answer: {options[number % len(options)]}"
    )


def play(env, turn=None):
    turn, sent = turn or env.turn, []
    while not turn.done:
        sent.append(turn.messages)
        turn = env.step(policy(turn.messages))
    return sent, turn


@pytest.mark.parametrize("game", catalogue())
def test_the_messages_are_those_of_a_run(game, tmp_path):
    sent = []
    player = {"model": lambda m: sent.append(m) or policy(m), "score_unusable": True}
    options = {game: SHORT.get(game, {})}
    kibitz.run(
        games=[game],
        options=options,
        players={"f": player, "g": player},
        matches=1,
        seed="same",
        out=tmp_path,
    )
    with Journal(tmp_path) as journal:
        matches = list(journal.matches())
    own = []
    for played in matches:
        env = kibitz.Env(game, played.fixture.options)
        asked, end = play(env, env.reset(played.fixture.seed))
        own += asked
        assert end.done and env.match.outcome.scores == played.outcome.scores
    assert own and sorted(map(repr, own)) == sorted(map(repr, sent))


@pytest.mark.parametrize("game", ["coup", "mafia", "connect_four"])
@pytest.mark.parametrize("again", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_at_any_step_plays_on_alike(game, again):
    env = kibitz.Env(game, opponents="bot/random", penalty=0.25)
    turn, copies = env.reset("copied"), []
    while not turn.done:
        copies.append(again(env))
        turn = env.step(policy(turn.messages))
    sent, end = play(copies[0])
    assert end == turn and len(sent) == len(copies)
    for at, twin in list(enumerate(copies))[1:]:
        assert play(twin) == (sent[at:], end)


@pytest.mark.parametrize(("reply", "verdict"), [("Answer: C9", "illegal"), ("", "empty")])
def test_bad_replies_are_asked_again_and_penalised_and_then_forfeit(reply, verdict):
    env = kibitz.Env("connect_four", opponents="engine/1", penalty=0.1)
    env.reset(seat=0)
    turns = [env.step(reply) for _ in range(4)]
    assert [(t.verdict, t.reward, t.done) for t in turns[:3]] == [(verdict, -0.1, False)] * 3
    assert turns[3].fell_back and turns[3].rewards == pytest.approx((-1.4, 1))
    assert env.bad_replies == {0: 4}


def test_a_function_can_be_the_opponent_and_sees_only_its_own_seat():
    heard = []
    env = kibitz.Env(
        "coup", {"seats": 2}, lambda messages: heard.append(messages) or policy(messages)
    )
    sent, _ = play(env, env.reset("deal", seat=0))
    assert all("You are Ann" in messages[1]["content"] for messages in sent)
    assert heard and all("You are Bo" in messages[1]["content"] for messages in heard)


def test_changing_the_messages_changes_no_later_ones():
    env = kibitz.Env("coup", opponents="bot/random")
    turn = env.reset("deal", seat=0)
    turn.messages[0]["content"] = "spoiled"
    assert env.step("No answer.").messages[0]["content"].startswith("# Coup")


def test_dense_rewards_charge_a_move_that_gives_the_game_away():
    def reward(move):
        env = kibitz.Env("connect_four", {"opening": "C1 C2 C1 C2 C1 C2"}, dense=True)
        env.reset()
        return env.step(f"Answer: {move}").reward

    assert (reward("C1"), reward("C7")) == (0, -1)
    with pytest.raises(kibitz.BadInput, match="no dense rewards"):
        kibitz.Env("mafia", dense=True)


def test_it_starts_from_a_step_of_a_stored_match(tmp_path):
    run = kibitz.run(games=["coup"], players=["bot/baseline"], matches=1, out=tmp_path)
    asked = next(
        row for row in run.export("decisions") if row["step"] >= 4 and row["kind"] == "action"
    )
    env = kibitz.Env.from_run(tmp_path, "coup-1", asked["step"], "bot/random")
    assert env.learners == (asked["seat"],)
    assert run.transcript("coup-1", asked["seat"]).count(env.match.log[-1].event.text())
    with pytest.raises(kibitz.BadInput, match="no step"):
        kibitz.Env.from_run(tmp_path, "coup-1", 10_000)


def test_positions_reward_the_moves_that_keep_the_result():
    row = position_row("connect_four", ["C1", "C2"] * 3, ["C1"])
    columns = {name: [value] * 3 for name, value in row.items()}
    replies = ["Answer: C1", [{"role": "assistant", "content": "Answer: C3"}], "C1 or C3"]
    assert position_reward(replies, **columns) == [1, 0.1, 0]
    for row in positions("connect_four", 3, "fresh"):
        values = {move: g.value for move, g in kibitz.analyze("connect_four", row["moves"]).items()}
        assert {values[move] for move in row["right"]} == {max(values.values())}


def test_a_function_plays_in_a_run_and_its_error_costs_no_move(tmp_path):
    async def later(messages):
        return policy(messages)

    def run(function):
        players = {"mine": function, "b": "bot/random"}
        return kibitz.run(games=["coup"], players=players, matches=2, seed="f", out=tmp_path)

    with pytest.raises(kibitz.Paused, match="ZeroDivisionError"):
        run(lambda messages: 1 / 0)
    assert {row["player"] for row in run(later).report()["ratings"]} == {"mine", "b"}


def test_a_changed_function_is_never_given_an_earlier_ones_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(column, **where):
        players = {"mine": lambda _: f"Answer: {column}", "b": "bot/random"}
        options = {"connect_four": {"opening": "C4", "plies": 2}}
        return kibitz.run(games=["connect_four"], options=options, players=players, **where)

    first, second = run("C1", matches=2), run("C2", matches=2)
    moves = [{d["action"] for d in r.export("decisions", player="mine")} for r in (first, second)]
    assert moves == [{"C1"}, {"C2"}]
    with pytest.raises(kibitz.BadInput, match="may have changed"):
        run("C3", matches=2, out=first.folder)
    first.resume(players={"mine": lambda _: "Answer: C1"}, matches=4)
    assert first.report()["rated_matches"] == 4


def test_a_function_continues_a_paused_run_only_if_the_call_names_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replies = iter(["Answer: C1"])

    def run(function, **where):
        players = {"mine": function, "b": "bot/random"}
        return kibitz.run(games=["connect_four"], players=players, matches=2, **where)

    with pytest.raises(kibitz.Paused):
        run(lambda _: next(replies, None))
    (folder,) = (tmp_path / "runs").iterdir()
    with pytest.raises(kibitz.BadInput, match=folder.name):
        run(policy)
    assert run(policy, out=folder).report()["rated_matches"] == 2


def test_a_run_that_its_precision_ended_is_finished_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(policy, **where):
        players = {"mine": policy, "b": "bot/random"}
        options = {"connect_four": {"opening": "C4", "plies": 2}}
        settings = {"options": options, "precision": 400, "concurrency": 1}
        return kibitz.run(games=["connect_four"], players=players, **settings, **where)

    first, second = run(lambda _: "Answer: C1"), run(lambda _: "Answer: C2")
    assert {d["action"] for d in second.export("decisions", player="mine")} == {"C2"}
    with pytest.raises(kibitz.BadInput, match="may have changed"):
        run(lambda _: "Answer: C3", out=first.folder)


def test_joined_runs_do_not_pool_two_functions_of_one_name(tmp_path):
    def run(name, column):
        players = {"mine": lambda _: f"Answer: {column}", "b": "bot/random"}
        options = {"connect_four": {"opening": "C4", "plies": 2}}
        settings = {"options": options, "matches": 2, "seed": name, "out": tmp_path / name}
        return kibitz.run(games=["connect_four"], players=players, **settings)

    joined = run("before", "C1").report(run("after", "C2"))
    assert {row["player"] for row in joined["ratings"]} == {"mine (before)", "mine (after)", "b"}


def test_catans_prompt_does_not_grow_when_moves_are_given_as_they_stand():
    env = kibitz.Env("catan", {"max_turns": 120})
    turn = env.reset("deal")
    while not turn.done:
        last, turn = turn.messages[-1]["content"], env.act(turn.options[0])
    assert "Turn 118:" in last and "Turn 90:" not in last


def test_coups_dense_rewards_are_its_graders_losses():
    env = kibitz.Env("coup", dense=True)
    turn = env.reset("deal")
    values = env.match.game.grader.values(env.match.view(turn.seat), env.match.pending[turn.seat])
    worst, best = min(values, key=values.get), max(values, key=values.get)
    assert copy.deepcopy(env).step(f"Answer: {best}").reward == 0
    assert env.step(f"Answer: {worst}").reward == pytest.approx(values[worst] - values[best]) != 0


def test_from_a_stored_step_it_sends_what_the_run_sent(tmp_path):
    sent = []
    player = {"model": lambda m: sent.append(m) or policy(m), "score_unusable": True}
    run = kibitz.run(games=["coup"], players={"f": player}, matches=1, seed="s", out=tmp_path)
    step = max(row["step"] for row in run.export("decisions") if row["kind"] == "action")
    messages = kibitz.Env.from_run(tmp_path, "coup-1", step).turn.messages
    assert len(messages) > 2 and messages in sent


@pytest.mark.parametrize("opponents", [["bot/random"], "openai/gpt-5.5", lambda messages: None])
def test_other_opponents_are_refused(opponents):
    with pytest.raises(kibitz.BadInput, match="Opponents are"):
        kibitz.Env("coup", opponents=opponents).reset(seat=1)


def test_after_a_cut_off_reply_the_same_request_is_sent_again():
    env = kibitz.Env("coup", opponents="bot/random")
    first = env.reset("deal", seat=0)
    assert env.step("Answer: tax", cut_off=True).messages == first.messages
    second = env.step("Hm.")
    turn = env.step("Answer: tax", cut_off=True)
    assert (turn.messages, turn.verdict, env.match.step) == (second.messages, "cut_off", 0)
    assert env.step("Answer: tax", cut_off=True).fell_back
