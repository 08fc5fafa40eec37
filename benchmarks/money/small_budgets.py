"""How much of a small budget goes on play that is never rated: `small_budgets.py [GAME...]`.

Two wordy fakes play each game on budgets from half a block's cost to eight blocks', with nothing
measured beforehand.
"""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from support.billing import Billing
from support.fake_provider import FakeProvider

import kibitz
from kibitz.games import catalogue
from kibitz.journal.reader import Journal

MODELS = ("claude-sonnet-4-6", "gpt-5.5")
BLOCKS = (0.5, 0.9, 1.2, 1.6, 2.3, 3.3, 4.5, 8)


def play(game, tokens, seed, **limits):
    """The dollars billed, and those of them that went on whole blocks, and the whole blocks."""
    with tempfile.TemporaryDirectory() as scratch, FakeProvider(keep=False) as fake:
        os.environ["XDG_STATE_HOME"] = scratch
        billing, out = Billing(tokens, spread=0.6), Path(scratch, "run")
        with suppress(kibitz.Paused):
            players = billing.players(fake, MODELS)
            kibitz.run(games=[game], players=players, seed=seed, out=out, **limits)
        with Journal(out) as journal:
            whole = {
                played.fixture.id: played.fixture.block
                for played in journal.matches()
                if played.whole
            }
            used = sum(dollars for job, _, dollars in journal.costs() if job in whole)
        return billing.total, used, len(set(whole.values()))


def main(games):
    missed = 0
    print("Each cell has the whole blocks bought, and the share of the budget left unrated.\n")
    print(f"| Game | A block | {' | '.join(f'{each:g} blocks' for each in BLOCKS)} |")
    print("|---|" + "--:|" * (1 + len(BLOCKS)))
    for number, game in enumerate(games):
        tokens, cells = (1_000, 3_000)[number % 2], []
        billed, _, blocks = play(game, tokens, "price", matches=2 if game == "catan" else 8)
        for size in BLOCKS:
            budget = size * billed / blocks
            spent, used, whole = play(game, tokens, f"{size}", matches=1_000, budget=budget)
            unrated = (spent - used) / budget
            is_missed = spent > budget or unrated > (0.1 if size >= 3 else 0.25)
            cells.append(f"{whole}, {max(0, unrated):.0%}{' MISSED' * is_missed}")
            missed += is_missed
        print(f"| {game} | ${billed / blocks:.2f} | {' | '.join(cells)} |", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(bool(main(sys.argv[1:] or list(catalogue()))))
