"""Runs every benchmark that has a target, or those named, and lists the ones that miss."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

BENCHMARKS = {
    "speed": (
        *("concurrency", "overhead", "scale", "drop_in", "stepping"),
        *("every_command", "long_tables", "site_speed"),
    ),
    "faults": ("soak", "linear_reading", "night_observer"),
    "training": ("rewards",),
    "statistics": (
        "intervals",
        "equal_models",
        "false_findings",
        "schedules",
        "graded_calls",
        "lucky_intervals",
        "style_leads",
        "large_field",
        "coup_grades",
        "planted_habits",
    ),
    "money": ("half_price",),
    "bots": (
        *("coup_bots", "onuw_bots", "town_bots", "gang", "avalon_bots"),
        *("fixed_lines", "catan_bots", "catan_catanatron"),
    ),
    "engines": ("oracles", "calibrate", "strength", "rhino"),
}

LACKING = {
    "site_speed": "" if os.environ.get("KIBITZ_RELEASED") else "KIBITZ_RELEASED",
    "catan_catanatron": "" if os.environ.get("CATANATRON_PYTHON") else "CATANATRON_PYTHON",
    "oracles": "" if os.environ.get("KIBITZ_REFERENCE") else "KIBITZ_REFERENCE",
    "rhino": ""
    if shutil.which("gtp-rhino") or shutil.which("/usr/games/gtp-rhino")
    else "gtp-rhino",
}


def module(name):
    (script,) = Path(__file__).parent.glob(f"*/{name}.py")
    return f"benchmarks.{script.parent.name}.{name}"


if __name__ == "__main__":
    missed = []
    for name in (n for asked in sys.argv[1:] or BENCHMARKS for n in BENCHMARKS.get(asked, [asked])):
        print(f"\n## {name}", flush=True)
        if LACKING.get(name):
            print(f"Skipped: it needs {LACKING[name]}.")
        elif subprocess.run([sys.executable, "-m", module(name)]).returncode:
            missed.append(name)
    sys.exit(f"\nMissed: {', '.join(missed)}" if missed else 0)
