"""Play `engine/8` against the Othello program Rhino, at its level 3.

    python -m benchmarks.engines.rhino

It needs `gtp-rhino`, from Debian's grhino. Games are the shipped openings, each with both colours.
The exit status is 1 if the target is missed.
"""

import argparse
import asyncio
import os
import shutil
import time
from collections import Counter

from scipy.stats import binomtest

from support.selfplay import BOARD_GAMES, Clock

from kibitz.core import Chance
from kibitz.kit.board import Moved
from kibitz.kit.board.engines import choose
from kibitz.players.engine_protocols import PROTOCOLS
from kibitz.players.outside import OutsideEngine

GAME = BOARD_GAMES["othello_8x8"]
LEVEL = GAME.levels["8"]
TARGET = 0.75
GAMES = 12
_PATIENCE = 300


async def play(rhino: OutsideEngine, seed: str, number: int, clock: Clock) -> float:
    """Our score in one game."""
    block, seat = divmod(number, 2)
    opening, chance = GAME.opening(seed, block)["opening"], Chance(seed, str(number))
    position, moves = GAME.start, []
    while position.result is None:
        if len(moves) < len(opening):
            move = opening[len(moves)]
        elif len(position.moves()) == 1:
            (move,) = position.moves()
        elif position.mover == seat:
            began = time.process_time()
            move = choose(GAME.think, LEVEL, position, chance)
            clock.seconds[LEVEL] += time.process_time() - began
            clock.moves[LEVEL] += 1
        else:
            async with rhino.line() as line:
                move = await PROTOCOLS["gtp"].move(line, GAME.name, moves, position.mover)
        moves.append(Moved(position.mover, move))
        position = position.after(move)
    score = position.result.scores[seat]
    print(f"{' '.join(opening)}, as {'XO'[seat]}: {score:g} ({position.result.reason})", flush=True)
    return score


async def series(program: str, seed: str, games: int, clock: Clock) -> Counter[float]:
    rhino = OutsideEngine("Rhino", "gtp", [program, "-l", "3"], _PATIENCE)
    try:
        return Counter([await play(rhino, seed, number, clock) for number in range(games)])
    finally:
        await rhino.close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=GAMES)
    parser.add_argument("--seed", default="rhino", help="draws the openings and breaks ties")
    args = parser.parse_args()
    if args.games < 2 or args.games % 2:
        parser.error("--games must be even and at least 2, since each opening is played twice")
    program = shutil.which("gtp-rhino") or shutil.which("gtp-rhino", path="/usr/games")
    if program is None:
        parser.error("gtp-rhino was not found. Install Debian's grhino")

    GAME.search(GAME.start, 1)  # Compile before the clock starts.
    clock, before = Clock(), os.times().children_user
    results = asyncio.run(series(program, args.seed, args.games, clock))
    theirs = os.times().children_user - before
    points = results[1] + results[0.5] / 2
    share = points / args.games
    low, high = binomtest(round(points), args.games).proportion_ci(method="wilson")
    print(
        f"W-D-L {'-'.join(str(results[score]) for score in (1, 0.5, 0))}: "
        f"{share:.1%} ({100 * low:.0f}-{100 * high:.0f}) of the points, "
        f"target {TARGET:.0%} {'met' if share >= TARGET else 'MISSED'}\n"
        f"CPU seconds a game: ours {clock.seconds[LEVEL] / args.games:.1f} "
        f"({clock.milliseconds(LEVEL):,.0f} ms a move), Rhino's {theirs / args.games:.1f}"
    )
    return int(share < TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
