"""What the dollars buy in each card and talk game, with short replies and with long ones."""

from tempfile import TemporaryDirectory

from support.billing import Billing
from support.fake_provider import FakeProvider

import kibitz

MODEL = "claude-sonnet-4-6"
GAMES = ("coup", "onuw", "mafia", "werewolf", "gang", "avalon")
PARTS = ("output", "fresh", "written", "read")

if __name__ == "__main__":
    print(f"| Game | Reply | A match | {' | '.join(PARTS)} |\n|---|--:|--:|--:|--:|--:|--:|")
    for game in GAMES:
        for tokens in (300, 3_000):
            billing = Billing(tokens)
            with FakeProvider(keep=False) as fake, TemporaryDirectory() as folder:
                players = billing.players(fake, [MODEL])
                run = kibitz.run(games=[game], players=players, matches=3, seed="money", out=folder)
                matches = run.report()["matches"]["finished"]
            spent = billing.dollars[MODEL]
            shares = " | ".join(f"{spent[part] / spent.total():.0%}" for part in PARTS)
            print(
                f"| {game} | {tokens:,} | ${spent.total() / matches:.2f} | {shares} |", flush=True
            )
