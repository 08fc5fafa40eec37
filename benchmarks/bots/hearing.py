"""How many natural claims the bots hear: python benchmarks/hearing.py

The speeches in tests/data/claims are model-written and model-labelled.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from claim_cases import cases, tally

if __name__ == "__main__":
    for half in ("open", "held_back"):
        speeches = cases(half)
        for game in ("all", *sorted({case["game"] for case in speeches})):
            found = tally([case for case in speeches if game in ("all", case["game"])])
            print(f"{half}, {game}:", ", ".join(f"{count} {of}" for of, count in found.items()))
