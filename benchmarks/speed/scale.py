"""What ten times the matches costs, and how the journal grows with a conversation."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from support.commands import Cost, kibitz, verdict
from support.fake_provider import FakeProvider

BOTS = ("-p", "bot/baseline", "-p", "bot/random", "--seed", "scale")
GAMES = ("coup", "onuw")


def costs(matches: int) -> dict[str, Cost]:
    each = matches // len(GAMES)
    with TemporaryDirectory() as folder:
        commands = {
            "run": ("run", *GAMES, *BOTS, "--matches", each, "--out", "run"),
            "report": ("report", "run", "--json"),
            "export": ("export", "run", "decisions"),
        }
        found = {name: kibitz(*command, cwd=folder) for name, command in commands.items()}
        size = Path(folder, "run", "journal.sqlite").stat().st_size
    shown = (f"{name} {cost.cpu:.1f} s and {cost.megabytes:.0f} MB" for name, cost in found.items())
    print(f"{matches} matches: {', '.join(shown)}; journal {size / 1e6:.0f} MB", flush=True)
    return found


def journal_bytes_per_call(rounds: int) -> float:
    with FakeProvider(keep=False) as fake, TemporaryDirectory() as folder:
        kibitz(
            *("run", "onuw", "-p", "openai-compatible/a", "-p", "openai-compatible/b"),
            *("--base-url", fake.url, "--matches", 8, "-o", f"onuw.rounds={rounds}"),
            *("--out", "run"),
            cwd=folder,
        )
        size = Path(folder, "run", "journal.sqlite").stat().st_size
    print(f"{rounds} rounds of talk: {size / fake.count:.0f} bytes of journal a call")
    return size / fake.count


def checks() -> Iterator[bool]:
    small, large = costs(2_000), costs(20_000)
    for name in small:
        yield verdict(f"{name}, CPU time", large[name].cpu / small[name].cpu, most=12)
    for name in ("run", "export"):
        yield verdict(f"{name}, memory", large[name].megabytes / small[name].megabytes, most=2)
    short, long = map(journal_bytes_per_call, (2, 20))
    yield verdict("Journal bytes a call, with ten times the talk", long / short, most=1)


if __name__ == "__main__":
    sys.exit(not all(list(checks())))
