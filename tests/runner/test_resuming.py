"""Nothing paid for is lost: real processes are killed, interrupted and starved of disk."""

import shutil
import signal
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest

from support.fake_provider import HANG, fails, usual
from support.processes import heed_ctrl_c, posix, rows, until

STUDY = {"games": ["coup", "onuw"], "matches": 2, "concurrency": 4}
RUN = ("run", "experiment.toml", "--out", "run")


def sometimes_bad(seen):
    return "Hmm." if seen.number(5) == 0 else usual(seen)


@pytest.fixture
def clean(cli, fake, model):
    """Plays the study undisturbed, and gives a check that `run` has come to the same."""
    fake.respond = sometimes_bad
    players = {"a": model("openai-compatible/a"), "b": model("openai-compatible/b")}
    cli.play(players, out="clean", **STUDY)
    needed = Counter(str((seen.body["model"], seen.messages)) for seen in fake.seen)
    fake.seen.clear()
    fake.count = 0

    def paid_twice():
        def moves(run):
            return [
                (d["match"], d["action"], d["attempts"]) for d in cli.export("decisions", run=run)
            ]

        assert moves("run") == moves("clean")
        assert cli.export("matches") == cli.export("matches", run="clean")
        cli("verify", "run")
        return (
            Counter(str((seen.body["model"], seen.messages)) for seen in fake.seen) - needed
        ).total()

    return paid_twice


def hang_after(fake, calls):
    start = fake.count
    fake.respond = lambda seen: HANG if fake.count > start + calls else sometimes_bad(seen)
    return lambda: fake.count > start + calls


def test_kill_9_costs_only_the_calls_in_flight(cli, fake, clean):
    replies = 0
    for calls in (9, 37):
        hung = hang_after(fake, calls)
        with cli.start_quickly(*RUN) as process:
            until(hung)
            replies += calls
            until(lambda stored=replies: rows("calls") == stored)
            if calls == 9:
                assert "Another process" in cli(*RUN, code=2).err
                assert cli.report()["matches"]["unfinished"] == 4, "a live run can be read"
            process.kill()
        until(lambda: not fake.in_flight)
        cli("verify", "run")
    in_flight, fake.respond = fake.count - replies, sometimes_bad
    cli(*RUN)
    assert clean() == in_flight


def test_losing_the_log_after_a_kill_loses_no_paid_call(cli, fake, clean):
    hung = hang_after(fake, 40)
    with cli.start_quickly(*RUN) as process:
        until(lambda: hung() and fake.in_flight == fake.count - 40)
        until(lambda: in_the_main_file_alone("calls") == 40)
        process.kill()
    until(lambda: not fake.in_flight)
    for log in Path("run").glob("journal.sqlite-*"):
        log.unlink()
    in_flight, fake.respond = fake.count - 40, sometimes_bad
    cli(*RUN)
    assert clean() == in_flight


def in_the_main_file_alone(table):
    shutil.copyfile("run/journal.sqlite", "alone.sqlite")
    with suppress(sqlite3.Error), closing(sqlite3.connect("alone.sqlite")) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@posix
def test_ctrl_c_lets_calls_in_flight_land(cli, fake, clean):
    fake.held = lambda _: fake.count > 10
    with cli.start(*RUN, preexec_fn=heed_ctrl_c) as process:
        until(lambda: fake.count > 10)
        process.send_signal(signal.SIGINT)
        assert any("calls in flight" in line for line in process.stderr)
        fake.held = False
        err = process.stderr.read()
    assert process.returncode == 130 and "kibitz resume run" in err and "Traceback" not in err
    cli("resume", "run")
    assert clean() == 0


@posix
def test_a_full_disk_pauses_the_run(cli, fake, clean):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    with cli.start(*RUN, preexec_fn=small_disk) as process:
        _, err = process.communicate()
    assert process.returncode == 3 and "disk has room" in err and "Traceback" not in err
    assert fake.count > 4
    cli(*RUN)
    assert clean() <= 4 * 5, "at most each seat of each match in flight"


def test_a_pause_after_any_call_repeats_none(cli, fake, clean):
    fake.respond = lambda seen: fails(402)(seen) if fake.count % 6 == 0 else sometimes_bad(seen)
    with pytest.raises(AssertionError, match="out of money"):
        cli(*RUN)
    for _ in range(200):
        try:
            cli(*RUN)
            break
        except AssertionError as paused:
            assert "out of money" in str(paused)
    assert clean() == fake.count // 6


def test_one_seats_failure_does_not_cancel_the_other_votes(cli, fake, model):
    def failing(seen):
        return "Vote" in seen.last and "You are Bo" in seen.text

    def held(seen):
        """The fault comes once all five votes are in flight, and the others once it is stored."""
        if failing(seen):
            return sum("Vote" in each.last for each in fake.seen) < 5
        return "Vote" in seen.last and not rows("calls", "verdict = 'fault'")

    fake.held, fake.respond = held, lambda seen: fails(401)(seen) if failing(seen) else usual(seen)
    settings = {"games": ["onuw"], "options": {"onuw": {"rounds": 0}}}
    cli.play({"m": model()}, code=3, **settings)
    assert sum(d["kind"] == "vote" for d in cli.export("decisions")) == 4
    before, fake.respond = fake.count, usual
    cli("resume", "run")
    assert fake.count == before + 1


BOTS = ("coup", "-p", "bot/random", "-p", "bot/baseline", "--matches", 4, "--out", "run")


def test_the_same_command_continues_and_another_is_refused(cli):
    cli("run", *BOTS)
    played = cli.export("matches")
    cli("run", *BOTS, "--concurrency", 1)
    before = Path("run/journal.sqlite").read_bytes()
    for change in (["--seed", "x"], ["-o", "seats=4"], ["-p", "bot/random"], ["onuw"]):
        assert "Choose another --out" in cli("run", *BOTS, *change, code=2).err
    assert Path("run/journal.sqlite").read_bytes() == before
    cli("resume", "run", "--matches", 8)
    cli("run", *BOTS)
    assert cli.export("matches")[:4] == played and len(cli.export("matches")) == 8


def test_without_out_the_same_command_finds_its_run(cli):
    for _ in range(2):
        cli("run", *BOTS[:-2])
    assert len(list(Path("runs").iterdir())) == 1


def test_only_whole_blocks_are_rated(cli, fake, model):
    fake.respond = lambda s: fails(402)(s) if "You are Bo" in s.text else usual(s)
    options = {"coup": {"seats": 2}}
    cli.play({"m": model(), "r": "bot/random"}, options=options, concurrency=1, seed="b", code=3)
    report = cli.report()
    assert report["matches"] == {"finished": 1, "unfinished": 1} and report["ratings"] == []
    assert [match["rated"] for match in cli.export("matches")] == [False]


def test_a_new_player_plays_only_its_own_matches(cli):
    players = dict.fromkeys("abc", "bot/random")
    cli.play(players, options={"coup": {"seats": 2}}, matches=12)
    for _ in range(2):
        cli("resume", "run", "-p", "bot/baseline")
    added = cli.export("matches")[12:]
    tables = Counter(seat["player"] for match in added for seat in match["seats"])
    assert len(added) == tables["bot/baseline"] == 8 and len(tables) == 4


def alter(statement):
    with closing(sqlite3.connect("run/journal.sqlite")) as db, db:
        assert db.execute(statement).rowcount


TAMPERING = [
    "UPDATE answers SET action = 'income' WHERE kind = 'action' AND action != 'income'",
    "UPDATE answers SET verdict = 'fallback' WHERE rowid = 1",
    "UPDATE outcomes SET outcome = replace(outcome, '1.0', '0.9')",
    "UPDATE matches SET players = replace(players, 'm', 'r')",
    "UPDATE matches SET seed = 'other'",
    "UPDATE events SET text = 'Ann wins.' WHERE number = 9",
    "UPDATE events SET audience = 'null' WHERE kind = 'Drew'",
    "UPDATE events SET data = 'nonsense' WHERE number = 9",
    "UPDATE calls SET cost = 0.5",
    "UPDATE calls SET text = 'Answer: tax'",
    "UPDATE settings SET experiment = '{}'",
    "DELETE FROM answers WHERE step = 2",
    "DELETE FROM events WHERE kind = 'Ended'",
    "DELETE FROM calls WHERE rowid = (SELECT max(rowid) FROM calls)",
    "DELETE FROM matches WHERE id = 'coup-1'",
    "DELETE FROM outcomes WHERE match = 'coup-1'",
    "DELETE FROM blocks",
    "DELETE FROM tally",
    "UPDATE outcomes SET outcome = 'x'",
]


def test_verify_finds_each_kind_of_tampering(cli, model):
    cli.play({"m": model(), "r": "bot/random"}, out="sound")
    assert "2 matches replay exactly" in cli("verify", "sound").out
    for statement in TAMPERING:
        shutil.copytree("sound", "run", dirs_exist_ok=True)
        alter(statement)
        assert cli("verify", "run", code=1).out.strip(), statement


def test_resume_refuses_a_match_that_does_not_replay(cli, fake, model):
    fake.script += ["Answer: income", fails(402)]
    cli.play({"m": model()}, code=3)
    alter("UPDATE events SET text = 'Ann wins.' WHERE number = 9")
    assert "altered (coup-1" in cli("resume", "run", code=2).err
    assert fake.count == 2


def test_removing_the_last_match_whole_is_found(cli):
    cli("run", *BOTS)
    alter("DELETE FROM matches WHERE id = 'coup-4'")
    for table in ("outcomes", "answers", "events"):
        alter(f"DELETE FROM {table} WHERE match = 'coup-4'")
    cli("verify", "run", code=1)
    assert "altered" in cli("resume", "run", code=2).err
    alter("UPDATE outcomes SET outcome = 'x'")
    assert "altered" in cli("report", "run", code=2).err


def test_a_finished_swiss_run_takes_a_new_player(cli):
    players = dict.fromkeys("abcd", "bot/random")
    cli.play(players, options={"coup": {"seats": 2}}, schedule="swiss", swiss_games=2, matches=12)
    cli("resume", "run", "-p", "bot/baseline")
    added = [{seat["player"] for seat in match["seats"]} for match in cli.export("matches")[12:]]
    assert len(added) == 6 and all("bot/baseline" in table for table in added)
