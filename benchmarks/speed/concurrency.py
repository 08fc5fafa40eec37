"""A study takes about as long as one match: 250 One Night matches at once, against 20."""

import sys
from tempfile import TemporaryDirectory

from support.commands import kibitz, verdict, wordy
from support.fake_provider import FakeProvider

CHUNKS_A_SECOND = 40
CHUNKS = 80


def seconds(matches: int) -> float:
    """The whole command, from start-up to the printed report, with every call priced."""
    with FakeProvider(keep=False) as fake, TemporaryDirectory() as folder:
        fake.respond, fake.piece, fake.gap = wordy(CHUNKS), 4, 1 / CHUNKS_A_SECOND
        cost = kibitz(
            *("run", "onuw", "-p", "openai-compatible/a", "-p", "openai-compatible/b"),
            *("--base-url", fake.url, "--price", "1,1", "--seed", "speed"),
            *("--matches", matches, "--concurrency", matches),
            cwd=folder,
        )
    print(f"{matches} matches, {fake.count} calls: {cost.wall:.1f} s, {cost.cpu:.1f} s of CPU")
    return cost.wall


if __name__ == "__main__":
    few, many = seconds(20), seconds(250)
    sys.exit(not verdict("Wall time", many / few, most=1.25))
