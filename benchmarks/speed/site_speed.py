"""`report --html` against release 0.1.0: `python -m benchmarks.speed.site_speed [MATCHES]`.

KIBITZ_RELEASED names a checkout of that release. It stores a run of bots, half Coup and half One
Night, and each version writes the site of that run. Wall time means little on a busy machine.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from support.commands import Cost, measured, verdict

BOTS = ("-p", "bot/baseline", "-p", "bot/random", "--seed", "site")


def kibitz_of(checkout: Path, *arguments: object, cwd: str) -> Cost:
    source = f"PYTHONPATH={checkout.resolve() / 'src'}"
    return measured("env", source, sys.executable, "-m", "kibitz", *arguments, cwd=cwd)


def site(checkout: Path, name: str, folder: str) -> tuple[Cost, float]:
    cost = kibitz_of(checkout, "report", "run", "--html", name, cwd=folder)
    megabytes = sum(path.stat().st_size for path in Path(folder, name).rglob("*.*")) / 1e6
    print(f"{name}: {cost.wall:.1f} s, {cost.cpu:.1f} s of CPU, {megabytes:.0f} MB", flush=True)
    return cost, megabytes


if __name__ == "__main__":
    released, matches = Path(os.environ["KIBITZ_RELEASED"]), int((sys.argv[1:] or [3000])[0])
    with TemporaryDirectory() as folder:
        run = ("run", "coup", "onuw", *BOTS, "--matches", matches // 2, "--out", "run")
        kibitz_of(released, *run, cwd=folder)
        then, size_then = site(released, "0.1.0", folder)
        now, size_now = site(Path(__file__).parents[2], "now", folder)
    print(f"Less CPU time: {then.cpu / now.cpu:.2f} times")
    faster = verdict(f"Faster, on {os.cpu_count()} cores", then.wall / now.wall, least=3)
    smaller = verdict("Smaller", size_then / size_now, least=3)
    sys.exit(not (faster and smaller))
