"""Our whole cost per model call, against Inspect AI's model layer alone on the same messages.

Each side runs a small study and a large one, and the difference in CPU time is divided by the
difference in calls, so that neither is charged for starting up.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import peers
from support.commands import kibitz, measured, verdict, wordy
from support.fake_provider import FakeProvider

AT_ONCE = 32
TOKENS = 300
"""Of each reply, streamed one to an event."""


def study(matches: int) -> tuple[int, float, float]:
    """The calls, and our CPU seconds and theirs."""
    with FakeProvider() as fake, TemporaryDirectory() as folder:
        fake.respond, fake.piece = wordy(TOKENS), 4
        ours = kibitz(
            *("run", "onuw", "-p", "openai-compatible/a", "-p", "openai-compatible/b"),
            *("--base-url", fake.url, "--price", "1,1", "--budget", 1000, "--seed", "speed"),
            *("--matches", matches, "--concurrency", AT_ONCE),
            cwd=folder,
        )
        sent, recorded = [seen.messages for seen in fake.seen], Path(folder, "sent.json")
        recorded.write_text(json.dumps(sent), encoding="utf-8")
        script = peers.SCRIPTS / "peer_inspect.py"
        theirs = measured(peers.python(), "-I", script, fake.url, recorded, AT_ONCE, cwd=folder)
        assert fake.count == 2 * len(sent) and all(seen.body["stream"] for seen in fake.seen)
    return len(sent), ours.cpu, theirs.cpu


if __name__ == "__main__":
    small, large = study(10), study(60)
    calls, ours, theirs = (more - less for less, more in zip(small, large, strict=True))
    print(f"{calls} calls: ours {ours / calls * 1e3:.2f} ms, theirs {theirs / calls * 1e3:.2f} ms")
    sys.exit(not verdict("CPU time a call", ours / theirs, most=0.5))
