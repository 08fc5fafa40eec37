"""One question that always fails stops its own match, and is not paid for again unasked."""

import pytest

from support.fake_provider import Billed, completion, fails, says, usual

import kibitz

STUDY = {"options": {"coup": {"seats": 2, "max_turns": 6}}, "matches": 16}
PRICE = {"input": 5, "output": 25}


def loops(seen):
    return completion(seen, "", "length", usage={"completion_tokens": seen.cap})


FAILURES = {"loops": loops, "empty": says(""), "filtered": says("", "content_filter")}


class OneBadQuestion:
    """Fails on the question that is the `at`th to come, whenever that is asked."""

    def __init__(self, failure, at=30):
        self.failure, self.at, self.bad, self.bought = failure, at, None, 0

    def __call__(self, seen):
        self.at -= 1
        question = (seen.messages[:-1], seen.last.partition("\n\n")[0])
        self.bad = question if self.at <= 0 and not self.bad and seen.messages[2:] else self.bad
        self.bought += question == self.bad
        return self.failure(seen) if question == self.bad else usual(seen)


@pytest.fixture
def players(model):
    return {"m": model(price=PRICE), "b": "bot/baseline"}


@pytest.mark.parametrize("concurrency", [1, 32])
@pytest.mark.parametrize("failure", FAILURES)
def test_the_other_matches_finish_and_the_question_is_bought_once(
    cli, fake, players, failure, concurrency
):
    fake.respond = server = OneBadQuestion(FAILURES[failure])
    paused = cli.play(players, concurrency=concurrency, code=3, **STUDY)
    report = cli.report()
    ((match, player),) = [(row["match"], row["player"]) for row in report["set_aside"]]
    assert f"{match} is set aside" in paused.err and player == "m"
    assert report["matches"] == {"finished": 15, "unfinished": 1}
    assert report["unfinished_in_play"] == 1
    assert server.bought == (2 if failure == "loops" else 4)
    calls = fake.count
    assert f"--retry {match}" in cli("resume", "run", code=3).err
    assert fake.count == calls and match in cli("report", "run").out


def test_the_user_can_have_it_tried_again(cli, fake, players):
    fake.respond = server = OneBadQuestion(says(""))
    cli.play(players, code=3, **STUDY)
    cli("resume", "run", "--retry", "all", code=3)
    assert server.bought == 8
    assert "Unknown match" in cli("resume", "run", "--retry", "coup-99", code=2).err
    fake.respond = usual
    report = kibitz.open("run").resume(retry="all").report()
    assert report["matches"] == {"finished": 16, "unfinished": 0} and not report["set_aside"]
    cli("verify", "run")


def test_an_abandoned_match_ends_the_run_and_still_widens_the_intervals(cli, fake, players):
    fake.respond = OneBadQuestion(says(""))
    cli.play(players, code=3, **STUDY)
    before, calls = cli.report(), fake.count
    cli("resume", "run", "--abandon", before["set_aside"][0]["match"])
    cli("resume", "run", "--retry", "all")
    after = cli.report()
    assert after["ratings"] == before["ratings"] and after["set_aside"][0]["abandoned"]
    assert fake.count == calls


def test_a_swiss_round_does_not_wait_for_it(cli, fake, players):
    fake.respond = OneBadQuestion(says(""), at=6)
    swiss = {"schedule": "swiss", "swiss_games": 4, "swiss_rounds": 3, "matches": None}
    cli.play(players, code=3, **STUDY | swiss)
    assert cli.report()["matches"] == {"finished": 11, "unfinished": 1}


def test_a_player_that_breaks_midway_is_paused_after_three_questions(cli, fake, players):
    fake.respond = lambda seen: usual(seen) if fake.count <= 20 else says("")(seen)
    paused = cli.play(players, code=3, **STUDY | {"matches": 200, "concurrency": 8})
    assert "m is paused" in paused.err and len(cli.report()["set_aside"]) <= 4
    assert fake.count <= 20 + 8 + 4 * 4


@pytest.mark.parametrize(
    "refusal", [fails(400, "prompt is too long"), fails(400, "Invalid character in a message")]
)
def test_a_free_refusal_stops_one_match_until_the_next_resume(cli, fake, players, refusal):
    fake.respond = OneBadQuestion(refusal)
    assert "could not answer a question in coup-" in cli.play(players, code=3, **STUDY).err
    assert cli.report()["matches"] == {"finished": 15, "unfinished": 1}
    fake.respond = usual
    cli("resume", "run")


def test_a_judge_goes_on_past_a_match_that_is_filtered(cli, fake):
    cli.play({"b": "bot/baseline"}, games=["onuw"], matches=6, concurrency=1)
    fake.script += ["Answer: []", *[FAILURES["filtered"]] * 4]
    fake.respond = "Answer: []"
    judge = ("--judge", "openai-compatible/judge", "--base-url", fake.url)
    assert "filter" in cli("annotate", "run", *judge, code=3).err
    assert fake.count == 5 + 4


def test_a_retry_of_a_looping_question_buys_one_more_reply(cli, fake, players):
    fake.respond = server = OneBadQuestion(loops)
    cli.play(players, code=3, **STUDY)
    cli("resume", "run", "--retry", "all", code=3)
    assert server.bought == 3


def test_a_question_that_always_ends_at_a_gateway_is_set_aside(cli, fake, players):
    fake.respond = server = OneBadQuestion(lambda seen: Billed(504))
    cli.play(players, code=3, **STUDY)
    cli("resume", "run", code=3)
    bought = server.bought
    assert "is set aside" in cli("resume", "run", code=3).err and server.bought == bought
    assert cli.report()["matches"] == {"finished": 15, "unfinished": 1}


def test_an_outage_sets_no_match_aside(cli, fake, players):
    fake.respond = lambda seen: usual(seen) if fake.count <= 20 else Billed(504)
    cli.play(players, code=3, **STUDY)
    fake.respond = usual
    cli("resume", "run")


def test_any_unfinished_match_can_be_abandoned(cli, fake, players):
    fake.respond = fails(401)
    cli.play(players, code=3, **STUDY | {"matches": 2})
    cli("resume", "run", "--abandon", "coup-1,coup-2")


def test_a_first_reply_that_loops_is_not_taken_for_the_usual_length(cli, fake, players):
    fake.script.append(loops)
    cli.play(players, budget=15, concurrency=1, **STUDY)
