"""A disk or a journal in a bad way gives a clear message, and nothing is damaged further."""

import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

JOURNAL = Path("run/journal.sqlite")
PLAYERS = ("-p", "bot/random", "-p", "bot/baseline")
RUN = ("run", "coup", "connect_four", *PLAYERS, "--matches", 4, "--seed", "s", "--out", "run")
COMMANDS = [
    RUN,
    *((command, "run") for command in ("resume", "report", "show", "grade")),
    ("export", "run", "decisions"),
    ("annotate", "run", "--judge", "bot/random"),
]


def pragma(statement):
    with closing(sqlite3.connect(JOURNAL)) as db:
        db.execute(f"PRAGMA {statement}")


def cut_to(end):
    return lambda: JOURNAL.write_bytes(JOURNAL.read_bytes()[:end])


DAMAGE = {
    "newer": (lambda: pragma("user_version = 99"), "format 99"),
    "another program's": (lambda: pragma("application_id = 1"), "not a Kibitz journal"),
    "emptied": (cut_to(0), "missing or empty"),
    "text": (lambda: JOURNAL.write_bytes(b"notes" * 999), "damaged"),
    **{f"cut at {end}": (cut_to(end), "damaged") for end in (50, 4096, 50_000, -4096, -100, -1)},
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_journal_that_cannot_be_read_is_left_as_it_is(cli, damage):
    harm, message = DAMAGE[damage]
    cli(*RUN)
    harm()
    before = JOURNAL.read_bytes()
    for command in COMMANDS:
        assert message in cli(*command, code=2).err, command
    verified = cli("verify", "run", code=1 if message in ("damaged", "missing or empty") else 2)
    assert message in verified.out + verified.err
    assert JOURNAL.read_bytes() == before


@pytest.mark.parametrize("sign", ["kibitz-run.txt", "summary.html", "journal.sqlite-wal"])
def test_a_folder_that_has_lost_its_journal_does_not_start_again(cli, sign):
    cli(*RUN)
    Path("run/journal.sqlite-wal").write_bytes(b"the last commits")
    for path in Path("run").iterdir():
        if path.name != sign:
            path.unlink()
    assert "spend the budget a second time" in cli(*RUN, code=2).err
    assert [path.name for path in Path("run").iterdir()] == [sign]


def test_a_folder_whose_first_write_never_ended_starts_afresh(cli):
    Path("run").mkdir()
    for name in ("journal.lock", "journal.new"):
        Path("run", name).write_bytes(b"half")
    cli(*RUN)


def test_paid_calls_that_were_lost_with_the_log_are_noticed(cli, model):
    cli.play({"m": model()}, options={"coup": {"max_turns": 2}})
    pragma("journal_mode = WAL")
    with closing(sqlite3.connect(JOURNAL)) as reader:  # It keeps new calls out of the main file.
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM calls").fetchall()
        cli("resume", "run", "--matches", 3)
        shutil.copytree("run", "lost", ignore=shutil.ignore_patterns("*-shm", "*-wal"))
    assert "paid calls" in cli("resume", "lost", code=2).err
    cli("resume", "run", "--matches", 4)


def test_a_cut_log_loses_only_its_last_commits(cli):
    cli(*RUN)
    first = cli.export("matches")
    pragma("journal_mode = WAL")
    with closing(sqlite3.connect(JOURNAL)) as reader:  # It keeps the log there, as a crash would.
        reader.execute("SELECT * FROM tally").fetchall()
        cli("resume", "run", "--matches", 12)
        shutil.copytree("run", "cut", ignore=shutil.ignore_patterns("*-shm"))
    log = Path("cut/journal.sqlite-wal")
    log.write_bytes(log.read_bytes()[: log.stat().st_size * 2 // 3])
    cli("verify", "cut")
    assert cli.export("matches", run="cut")[:8] == first
    assert len(cli.export("matches", run="cut")) < 24
    cli("resume", "cut", "--matches", 12)
    rows = [sorted(cli.export("matches", run=run), key=str) for run in ("run", "cut")]
    assert rows[0] == rows[1]


def test_a_reader_that_stops_early_is_told_of_no_damage(cli):
    cli("run", "coup", *PLAYERS, "--matches", 40, "--out", "run")
    with cli.start("export", "run", "decisions") as process:
        process.stdout.readline()
        process.stdout.close()
        assert "damaged" not in process.stderr.read()


@pytest.fixture
def mounted(cli):
    """Runs a command after `setup` has mounted a disk, which nothing else on the machine sees."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    Path("disk").mkdir()
    trial = [*private, "mount -t tmpfs none disk"]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("needs Linux's private mounts")

    def run(setup, *args, then="true"):
        command = shlex.join([sys.executable, "-m", "kibitz", *map(str, args)])
        script = f"{setup}; status=0; {command} || status=$?; {then}; exit $status"
        with cli.start(command=[*private, script]) as process:
            out, err = process.communicate()
        assert "Traceback" not in err and "damaged" not in err, err
        return process.returncode, out + err

    return run


def test_a_read_only_run_can_be_read_and_not_played(cli, mounted):
    cli(*RUN)
    before = JOURNAL.read_bytes()
    read_only = "mount --bind run run; mount -o remount,bind,ro run"
    for command in (RUN, (*RUN[:-1], "run/new"), ("report", "run", "--html", "run/site")):
        status, said = mounted(read_only, *command)
        assert status == 2 and "Read-only file system" in said
    assert mounted(read_only, "verify", "run") == (0, cli("verify", "run").out)
    assert JOURNAL.read_bytes() == before


def test_a_disk_that_fills_pauses_the_run_and_keeps_what_was_stored(cli, mounted):
    small = "mount -t tmpfs -o size=600k none disk"
    many = ("run", "coup", *PLAYERS, "--matches", 40, "--concurrency", 2, "--seed", "s", "--out")
    status, said = mounted(small, *many, "disk/run", then="cp -r disk/run run")
    assert status == 3 and "disk is full" in said
    cli("verify", "run")
    assert 0 < len(cli.export("matches")) < 40
    for folder in ("run", "roomy"):
        cli(*many, folder)
    assert cli.export("decisions") == cli.export("decisions", run="roomy")


def test_a_full_disk_is_not_taken_for_damage(cli, mounted):
    cli(*RUN)
    pragma("journal_mode = WAL")  # As after a crash: even reading it needs a little room.
    full = "mount -t tmpfs -o size=600k none disk; cp -r run disk; cat /dev/zero > disk/x || true"
    status, said = mounted(full, "show", "disk/run", then=f"cmp {JOURNAL} disk/{JOURNAL}")
    assert status == 2 and "has room" in said
