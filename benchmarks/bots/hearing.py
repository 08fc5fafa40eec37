"""How many natural claims the bots hear: python -m benchmarks.bots.hearing

The speeches in support/claims are model-written and model-labelled.
"""

from support.claim_cases import cases, tally

if __name__ == "__main__":
    for half in ("open", "held_back"):
        speeches = cases(half)
        for game in ("all", *sorted({case["game"] for case in speeches})):
            found = tally([case for case in speeches if game in ("all", case["game"])])
            print(f"{half}, {game}:", ", ".join(f"{count} {of}" for of, count in found.items()))
