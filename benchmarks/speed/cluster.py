"""What the driver of a Ray run spends on each match and call, since it alone writes the journal.

It starts two Ray nodes, and Ray reaches for other hosts, so run it with no network but loopback.
"""

import socket
from pathlib import Path
from tempfile import TemporaryDirectory

from ray.cluster_utils import Cluster

from support.commands import kibitz
from support.fake_provider import FakeProvider

SIZES = (40, 440)


def driver(address: str, *flags: object) -> tuple[float, float]:
    """CPU seconds and journal bytes for one more match, leaving out the start-up."""
    found = []
    for matches in SIZES:
        with TemporaryDirectory() as folder:
            study = ("run", "onuw", "--matches", matches, "--seed", "ray", "--out", "run")
            cost = kibitz(*study, *flags, "--ray", address, cwd=folder)
            found.append((cost.cpu, Path(folder, "run", "journal.sqlite").stat().st_size))
    cpu, size = ((more - less) / (SIZES[1] - SIZES[0]) for less, more in zip(*found, strict=True))
    return cpu, size


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit(__doc__)
    cluster = Cluster(True, head_node_args={"num_cpus": 1, "include_dashboard": False})
    try:
        cluster.add_node(num_cpus=1)
        cpu, size = driver(cluster.address, "-p", "bot/baseline", "-p", "bot/random")
        print(f"Bots: {cpu * 1e3:.1f} ms and {size / 1e3:.0f} kB a match", flush=True)
        with FakeProvider(keep=False) as fake:
            models = ("-p", "openai-compatible/a", "-p", "openai-compatible/b", "--price", "1,1")
            cpu, size = driver(cluster.address, *models, "--base-url", fake.url, "--budget", 1000)
        calls = fake.count / sum(SIZES)
        print(f"Models: {cpu * 1e3:.1f} ms and {size / 1e3:.0f} kB a match of {calls:.1f} calls")
    finally:
        cluster.shutdown()
