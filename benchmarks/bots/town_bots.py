"""How the bots of Mafia and Werewolf fare: python -m benchmarks.bots.town_bots [MATCHES]"""

import sys
from collections import Counter
from itertools import product

from scipy.stats import binomtest

from kibitz import Match
from kibitz.games import find
from kibitz.testing import play_out, with_bots


def share(hits: int, chances: int) -> str:
    low, high = binomtest(hits, chances).proportion_ci(method="wilson")
    return f"{hits / chances:.1%} ({low:.1%} to {high:.1%})"


def town_wins(name: str, town_bot: str, pack_bot: str, matches: int) -> int:
    game, wins = find(name), 0
    bots = dict(zip(game.sides, (town_bot, pack_bot), strict=True))
    for seed in map(str, range(matches)):
        policy = with_bots(seed, lambda match, seat: bots[match.sides[seat]])
        match = play_out(Match(game, seed), policy)
        assert match.outcome is not None
        wins += match.outcome.scores[match.sides.index(game.sides[0])] == 1
    return wins


def among_baselines(bot: str, matches: int) -> dict[str, str]:
    """The Werewolf metrics of `bot` in seat 0, with the baseline in all the others."""
    game = find("werewolf")
    hits: Counter[str] = Counter()
    chances: Counter[str] = Counter()
    for seed in map(str, range(matches)):
        policy = with_bots(seed, lambda _, seat: "baseline" if seat else bot)
        match = play_out(Match(game, seed), policy)
        for seat, metric, hit, _ in game.occasions(
            match.options, [told.event for told in match.log]
        ):
            hits[metric] += hit and seat == 0
            chances[metric] += seat == 0
    # A match gives each of these at most once, so its chances are independent.
    once = [metric for metric in game.metrics if metric == "executed" or metric.startswith("won")]
    return {metric: share(hits[metric], chances[metric]) for metric in once if chances[metric]}


def main(matches: int) -> None:
    for name, town, pack in product(("mafia", "werewolf"), *[("random", "baseline")] * 2):
        wins = share(town_wins(name, town, pack, matches), matches)
        town_side, pack_side = find(name).sides
        print(f"{name}: {town} {town_side} against {pack} {pack_side} wins {wins}")
    for bot in ("baseline", "gaslighter"):
        for metric, value in among_baselines(bot, matches).items():
            print(f"werewolf: {bot} among baselines, {metric} {value}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
