"""Rate a board game's engine levels, and write the ratings to its NAME.ladder.json.

    python -m tools.ladder connect_four
    python -m tools.ladder --table

Each level plays the one below on the shipped openings, with both colours; level 1 plays random
moves, which are rated 1000. The ratings are the running sum of the steps, which for such a chain
is the Bradley-Terry fit. An opening's two games count as one observation.
"""

import argparse
import json
from dataclasses import asdict
from itertools import accumulate, pairwise
from math import log10, sqrt
from statistics import fmean, median, pvariance
from time import process_time
from typing import Any

from scipy.stats import binomtest

from support.selfplay import BOARD_GAMES, RANDOM, Clock, play, save, shipped

from kibitz.kit.board import BoardGame, Level

ANCHOR = 1000
GAMES = [600, 600, 600, 600, 400, 200, 40, 20]


def measure(game: BoardGame, lower: Level, upper: Level, games: int) -> dict[str, Any]:
    if game.opening is None:
        raise SystemExit(f"{game.name} has no openings yet. Run tools/openings.py first.")
    game.search(game.start, 1)  # Compile before the clock starts.
    clock, pairs = Clock(), []
    for block in range(games // 2):
        opening = game.opening("ladder", block)["opening"]
        as_x = play(game, opening, (upper, lower), f"ladder/{block}/x", clock)[0]
        as_o = play(game, opening, (lower, upper), f"ladder/{block}/o", clock)[1]
        pairs.append((as_x + as_o) / 2)
    # Wilson's interval, for as many coin tosses as would vary like these pairs, up to one a game.
    share, spread = fmean(pairs), pvariance(pairs)
    tosses = round(len(pairs) * (min(2, share * (1 - share) / spread) if spread else 1))
    low, high = binomtest(round(share * tosses), tosses).proportion_ci(method="wilson")
    return {
        "level": asdict(upper),
        "games": 2 * len(pairs),
        "points": 2 * sum(pairs),
        "low": round(low, 3),
        "high": round(high, 3),
        "ms": clock.milliseconds(upper),
    }


def full_search(game: BoardGame) -> float:
    """The top level's median milliseconds for the first move after an opening."""
    game.search(game.start, 1)
    seconds = []
    for opening in game.openings[:11]:
        began = process_time()
        game.think(game.start.after(*opening), game.levels["8"], 0)
        seconds.append(process_time() - began)
    return float(f"{1000 * median(seconds):.2g}")


def elo(share: float, games: int) -> float:
    """With one drawn game added, so that a clean sweep is a finite step."""
    share = (share * games + 0.5) / (games + 1)
    return 400 * log10(share / (1 - share))


def rate(game: BoardGame, counts: list[int], keep: bool) -> None:
    path = shipped(game, "ladder")
    earlier = json.loads(path.read_text("utf-8"))["steps"] if keep and path.exists() else []
    chain = [asdict(RANDOM), *(step["level"] for step in earlier)]
    kept = {
        (Level(**lower), Level(**step["level"]), step["games"]): step
        for lower, step in zip(chain, earlier, strict=False)
    }
    steps = []
    for pair, games in zip(pairwise([RANDOM, *game.levels.values()]), counts, strict=True):
        steps.append(kept.get((*pair, games)) or measure(game, *pair, games))
        print(f"{game.name} {len(steps)}: {summary(steps[-1])}, {steps[-1]['ms']} ms", flush=True)
    gains = [elo(step["points"] / step["games"], step["games"]) for step in steps]
    errors = [(elo(s["high"], s["games"]) - elo(s["low"], s["games"])) / 2 for s in steps]
    ratings = [round(ANCHOR + gain) for gain in accumulate(gains)]
    margins = [round(sqrt(total)) for total in accumulate(error**2 for error in errors)]
    named = [dict(zip(game.levels, values, strict=True)) for values in (ratings, margins)]
    save(path, {"ratings": named[0], "margins": named[1], "ms": full_search(game), "steps": steps})


def summary(step: dict[str, Any]) -> str:
    share = step["points"] / step["games"]
    return f"{share:.0%} ({100 * step['low']:.0f}-{100 * step['high']:.0f}) of {step['games']}"


def table(games: list[BoardGame]) -> None:
    """The shipped measurements, as Markdown."""
    print("| Game | Level | Rating | Points against the level below | ms a move |")
    print("|---|--:|--:|---|--:|")
    for game in games:
        data = json.loads(shipped(game, "ladder").read_text("utf-8"))
        for (level, rating), step in zip(data["ratings"].items(), data["steps"], strict=True):
            title = game.title * (level == "1")
            cells = [title, level, f"{rating} ± {data['margins'][level]}", summary(step)]
            print(f"| {' | '.join(cells)} | {step['ms']:g} |")
        print(f"| | 8, from an opening | | | {data['ms']:g} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="GAME", help="default: all the board games")
    parser.add_argument("--games", type=int, nargs=8, default=GAMES, help="for each step")
    parser.add_argument("--keep", action="store_true", help="reuse steps of unchanged levels")
    parser.add_argument("--table", action="store_true", help="only print what is shipped")
    args = parser.parse_args()
    if not set(args.names) <= BOARD_GAMES.keys():
        parser.error(f"choose games from {', '.join(BOARD_GAMES)}")
    if min(args.games) < 2:
        parser.error("each step needs at least 2 games")
    games = [BOARD_GAMES[name] for name in args.names or BOARD_GAMES]
    for game in [] if args.table else games:
        rate(game, args.games, args.keep)
    table(games)


if __name__ == "__main__":
    main()
