"""Runs every benchmark, or the named folders and benchmarks, and lists those that miss a target."""

import os
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

# The programs in peers/ are what the benchmarks compare against.
SCRIPTS = sorted(p for p in Path(__file__).parent.glob("*/*.py") if p.parent.name != "peers")
VARIABLES = {
    "catan_catanatron": "CATANATRON_PYTHON",
    "oracles": "KIBITZ_REFERENCE",
    "site_speed": "KIBITZ_RELEASED",
}


def module(script):
    return f"benchmarks.{script.parent.name}.{script.stem}"


def chosen(names):
    scripts = [] if names else list(SCRIPTS)
    for name in names:
        found = [script for script in SCRIPTS if name in (script.stem, script.parent.name)]
        if not found:
            sys.exit(f"No benchmark or folder is called {name}. benchmarks/README.md lists them.")
        scripts += found
    return list(dict.fromkeys(scripts))


def lacking(name):
    """What this benchmark needs and this machine does not have, if anything."""
    if name in VARIABLES and not os.environ.get(VARIABLES[name]):
        return VARIABLES[name]
    if name == "rhino" and not (shutil.which("gtp-rhino") or shutil.which("/usr/games/gtp-rhino")):
        return "gtp-rhino"
    if name == "cluster":
        interfaces = [interface for _, interface in socket.if_nameindex()]
        if not find_spec("ray") or interfaces != ["lo"]:
            return "Ray, and no network but loopback"
    return None


if __name__ == "__main__":
    missed = []
    for script in chosen(sys.argv[1:]):
        print(f"\n## {script.parent.name}/{script.stem}", flush=True)
        if needed := lacking(script.stem):
            print(f"Skipped: it needs {needed}.")
        elif subprocess.run([sys.executable, "-m", module(script)]).returncode:
            missed.append(script.stem)
    sys.exit(f"\nMissed a target or failed: {', '.join(missed)}" if missed else 0)
