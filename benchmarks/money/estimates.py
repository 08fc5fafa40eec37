"""How near estimates come to the bill, and to the waves of batches: `estimates.py [cost|waves]`.

The fakes' replies vary in length as a log-normal, and they choose among their options at random.
"""

import os
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from statistics import median

from support.billing import MODELS, Billing
from support.commands import kibitz
from support.fake_provider import FakeProvider

import kibitz as api
from kibitz.experiment.loading import Flags, load
from kibitz.runner.progress import Watcher
from kibitz.runner.run import run_experiment

GAMES = ("coup", "onuw", "mafia", "werewolf", "avalon", "gang", "connect_four", "othello_6x6")
STUDIES, MATCHES = 32, 12


def one_study(number):
    """The estimate over the bill, after each kind of measurement."""
    chance, ratios = random.Random(number), {}
    billing = Billing(chance.choice([300, 1_000, 3_000, 6_000]), spread=0.6)
    with tempfile.TemporaryDirectory() as scratch, FakeProvider(keep=False) as fake:
        players = billing.players(fake, chance.sample(sorted(MODELS), 2))
        games = [GAMES[number % len(GAMES)]]
        study = {"games": games, "players": players, "matches": MATCHES}
        lines = [f"games = {games}"]
        for name, settings in players.items():
            lines += [f'players."{name}".{key} = "{value}"' for key, value in settings.items()]
        Path(scratch, "study.toml").write_text("\n".join(lines), encoding="utf-8")

        def measured_by(name, measure):
            os.environ["XDG_STATE_HOME"] = f"{scratch}/{len(ratios)}"
            measure()
            ratios[name] = api.estimate(**study).cost

        measured_by("nothing", lambda: None)
        measured_by("`check`", lambda: kibitz("check", "study.toml", cwd=scratch))
        measured_by(
            "`check --calls 20`", lambda: kibitz("check", "study.toml", "--calls", 20, cwd=scratch)
        )
        measured_by("An earlier run", lambda: api.run(out=f"{scratch}/earlier", **study))
        before = billing.total
        api.run(out=f"{scratch}/run", **study)
        bill = billing.total - before
    return games[0], {name: [end / bill for end in cost] for name, cost in ratios.items()}


def cost():
    studies = [one_study(number) for number in range(STUDIES)]
    print("| Measured by | Within 25% | Bill in the range | High end over low | Missed in |")
    print("|---|--:|--:|--:|---|")
    for name in studies[0][1]:
        ends = [ratios[name] for _, ratios in studies]
        missed = [f"{game} {r[name][1]:.2f}" for game, r in studies if abs(r[name][1] - 1) > 0.25]
        inside = sum(low <= 1 <= high for low, _, high in ends)
        width = median(high / low for low, _, high in ends)
        shown = ", ".join(sorted(missed)) if len(missed) < STUDIES / 2 else "most"
        near = f"{STUDIES - len(missed)} of {STUDIES}"
        print(f"| {name} | {near} | {inside} | {width:.1f} | {shown} |")
    return len(missed) <= STUDIES / 10


class Waves(Watcher):
    def __init__(self):
        self.before, self.totals = 0, {}

    def estimated(self, estimate):
        self.before = estimate.tiers["chosen"].waves.likely

    def progressed(self, progress):
        if progress.wave:
            self.totals[progress.wave.number] = progress.wave.number + progress.wave.likely_left


def waves():
    import asyncio

    print("| Study | Waves | Said before | Said at a quarter, a half and three quarters |")
    print("|---|--:|--:|---|")
    cases = [("onuw", 40, None), ("coup", 40, None), ("avalon", 20, None), ("avalon", 200, 30)]
    for game, matches, budget in [*cases, ("coup", 200, 15), ("catan", 2, None)]:
        with tempfile.TemporaryDirectory() as scratch, FakeProvider(keep=False) as fake:
            os.environ["XDG_STATE_HOME"] = scratch
            players = Billing(1_000, 0.3).players(fake, ["claude-sonnet-4-6"], tier="cheapest")
            limits = {"games": [game], "matches": matches, "budget": budget, "seed": "waves"}
            experiment, said = load(None, Flags(limits, list(players), defined=players)), Waves()
            with suppress(api.Paused):
                asyncio.run(run_experiment(Path(scratch, "run"), lambda e=experiment: e, said))
            taken = len(fake.batches.made)
        nearest = (min(said.totals, key=lambda n, q=q: abs(n - taken * q / 4)) for q in (1, 2, 3))
        along = ", ".join(str(said.totals[number]) for number in nearest)
        study = f"{game}, {f'${budget}' if budget else f'{matches} matches'}"
        print(f"| {study} | {taken} | {said.before:.0f} | {along} |", flush=True)
    return True


if __name__ == "__main__":
    chosen = [part for part in (cost, waves) if part.__name__ in (sys.argv[1:] or [part.__name__])]
    sys.exit(not all([part() for part in chosen]))  # noqa: C419
