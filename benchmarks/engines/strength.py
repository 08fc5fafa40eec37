"""Play the board engines against BoardGameBench's engines and OpenSpiel's MCTS bot.

    python -m benchmarks.engines.strength
    python -m benchmarks.engines.strength hex_7x7 --peer openspiel --games 100

Games are the shipped openings, each with both colours. Our engine gets the nodes that it searches
in 100 ms of CPU on this machine. The peer keeps its own board, and the run stops if the two ever
disagree on its legal moves or on the result. Games that are not won are listed on standard error.
The exit status is 1 if a target is missed.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean, median
from typing import Any

from scipy.stats import binomtest

from benchmarks import peers
from support.selfplay import BOARD_GAMES

from kibitz.core import Chance
from kibitz.games.gomoku.position import POINTS, STEPS, Gomoku
from kibitz.kit.board import MARKS, BoardGame, Level, Position
from kibitz.kit.board.engines import choose

SECONDS = 0.1
TARGETS = {"boardgamebench": 0.95, "openspiel": 0.90}
LACKS = {"boardgamebench": "breakthrough_6x6", "openspiel": "othello_6x6"}
"""BoardGameBench's Breakthrough has other rules, and OpenSpiel has no small Othello."""
GAMES = 20
FEWER = {("boardgamebench", "connect_four"): 10}
"""Where the peer takes seconds a move."""


class Touching(Gomoku):
    """BoardGameBench's Gomoku, in which a stone must touch another."""

    def _offer(self) -> list[str]:
        taken, beside = self.stones[0] | self.stones[1], 0
        for step in STEPS:
            beside |= taken << step | taken >> step
        return [move for move in super()._offer() if beside >> POINTS[move] & 1]


@dataclass
class Tally:
    results: Counter[float] = field(default_factory=Counter)
    ours: list[float] = field(default_factory=list)
    theirs: list[float] = field(default_factory=list)
    """CPU seconds, by move."""

    @property
    def share(self) -> float:
        return (self.results[1] + self.results[0.5] / 2) / self.results.total()


@cache
def level_for(name: str) -> Level:
    """The limit at which a search from an opening takes `SECONDS`."""
    game, nodes = BOARD_GAMES[name], 10_000
    game.think(game.start, Level(nodes=nodes), 0)  # Compile before the clock starts.
    for _ in range(2):
        times = []
        for opening in game.openings[:7]:
            position, began = game.start.after(*opening), time.process_time()
            game.think(position, Level(nodes=nodes), 0)
            times.append(time.process_time() - began)
        nodes = int(float(f"{nodes * SECONDS / median(times):.2g}"))
    return Level(nodes=nodes)


def play(
    ask: Callable[..., dict[str, Any]],
    peer: str,
    game: BoardGame,
    opening: Sequence[str],
    seat: int,
    chance: Chance,
    tally: Tally,
) -> None:
    moves, level = list(opening), level_for(game.name)
    request = {"peer": peer, "game": game.name, "seed": chance.below(2**30), "seconds": SECONDS}
    position: Position = game.start.after(*opening)
    while position.result is None:
        if peer == "boardgamebench" and isinstance(position, Gomoku):
            position = Touching(position.stones, position.mover)
        if position.mover == seat:
            began = time.process_time()
            moves.append(choose(game.think, level, position, chance))
            tally.ours.append(time.process_time() - began)
        else:
            answer = ask(moves=moves, **request)
            if sorted(answer.get("legal", ())) != sorted(position.moves()):
                raise SystemExit(f"{peer} has other moves in {game.name} after {' '.join(moves)}")
            moves.append(answer["move"])
            tally.theirs.append(answer["seconds"])
        position = position.after(moves[-1])
    if ask(moves=moves, **request).get("score") != position.result.scores[0]:
        raise SystemExit(f"{peer} has another result in {game.name} after {' '.join(moves)}")
    score = position.result.scores[seat]
    tally.results[score] += 1
    if score < 1:
        note = f"Scored {score:g} as {MARKS[seat]}{_fate(game, opening, seat)}"
        print(f"{note}: {' '.join(moves)}", file=sys.stderr, flush=True)


def _fate(game: BoardGame, opening: Sequence[str], seat: int) -> str:
    """In a solved game, what the opening is worth to `seat` against perfect play."""
    if "perfect" not in game.engines:
        return ""
    position = game.start.after(*opening)
    value = max(grade.value for grade in game.analyze(position).values())
    return f", from an opening worth {value if position.mover == seat else 1 - value:g}"


def row(peer: str, game: BoardGame, tally: Tally) -> str:
    games = tally.results.total()
    low, high = binomtest(round(tally.share * games), games).proportion_ci(method="wilson")
    cells = [
        peer,
        game.title,
        str(games),
        "-".join(str(tally.results[score]) for score in (1, 0.5, 0)),
        f"{tally.share:.1%} ({100 * low:.0f}-{100 * high:.0f})",
        "met" if tally.share >= TARGETS[peer] else "**missed**",
        f"{level_for(game.name).nodes:,}",
        *(f"{1000 * fmean(times):,.0f}" for times in (tally.ours, tally.theirs)),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="GAME", help="default: all the board games")
    parser.add_argument("--peer", choices=TARGETS, help="default: both")
    parser.add_argument("--games", type=int, help=f"default: {GAMES}, or fewer where it is slow")
    parser.add_argument("--seed", default="strength", help="draws the openings and breaks ties")
    args = parser.parse_args()
    if not set(args.names) <= BOARD_GAMES.keys():
        parser.error(f"choose games from {', '.join(BOARD_GAMES)}")
    if args.games is not None and (args.games < 2 or args.games % 2):
        parser.error("--games must be even and at least 2, since each opening is played twice")
    pairings = [
        (peer, BOARD_GAMES[name])
        for peer in ([args.peer] if args.peer else TARGETS)
        for name in args.names or BOARD_GAMES
        if name != LACKS[peer]
    ]
    if not pairings:
        parser.error(f"{args.peer} does not play {LACKS[args.peer]} by the standard rules")

    missed = False
    with peers.engines() as ask:
        print("| Peer | Game | Games | W-D-L | Points | Target | Our nodes | Our ms | Its ms |")
        print("|---|---|--:|--:|--:|---|--:|--:|--:|")
        for peer, game in pairings:
            tally = Tally()
            for number in range(args.games or FEWER.get((peer, game.name), GAMES)):
                block, seat = divmod(number, 2)
                opening = game.opening(args.seed, block)["opening"]
                play(ask, peer, game, opening, seat, Chance(args.seed, str(number)), tally)
            print(row(peer, game, tally), flush=True)
            missed |= tally.share < TARGETS[peer]
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
