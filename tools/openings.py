"""Find a board game's playable openings, and write them to its NAME.openings.json.

    python -m tools.openings connect_four --plies 3

Candidates are random, and distinct up to symmetry. One is kept if each colour wins a third of a
first set of self-play games, and then a quarter of a second set. Only the second is recorded,
since the first flatters the openings that it selected.
"""

import argparse
from collections.abc import Iterator

from support.selfplay import BOARD_GAMES, Clock, play, save, shipped

from kibitz.core import Chance
from kibitz.kit.board import BoardGame, Level

_TRIES = 5_000


def candidates(game: BoardGame, plies: list[int], among: list[str]) -> Iterator[list[str]]:
    """Shorter ones first."""
    chance, seen = Chance(game.name, "candidates"), set()
    for length in plies:
        for _ in range(_TRIES):
            position, moves = game.start, []
            while len(moves) < length and position.result is None:
                moves.append(chance.pick([m for m in position.moves() if m in among or not among]))
                position = position.after(moves[-1])
            if position.result is None and position.canonical() not in seen:
                seen.add(position.canonical())
                yield moves


def wins(
    game: BoardGame, moves: list[str], level: Level, games: int, seed: str, share: float
) -> list[int] | None:
    """Each colour's wins, or None as soon as one cannot reach its `share`."""
    won = [0, 0]
    for number in range(1, games + 1):
        scores = play(game, moves, (level, level), f"{seed}/{moves}/{number}", Clock())
        won = [count + (score == 1) for count, score in zip(won, scores, strict=True)]
        if min(won) + games - number < share * games:
            return None
    return won


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", choices=BOARD_GAMES)
    parser.add_argument("--plies", type=int, nargs="+", required=True)
    parser.add_argument("--level", default="4", choices="12345678")
    parser.add_argument("--games", type=int, default=48, help="in each of the two sets")
    parser.add_argument("--count", type=int, default=50, help="openings to find")
    parser.add_argument("--among", nargs="+", default=[], help="the only moves to use")
    args = parser.parse_args()

    game, kept, tried = BOARD_GAMES[args.game], [], 0
    level = game.levels[args.level]
    for moves in candidates(game, args.plies, args.among):
        tried += 1
        won = wins(game, moves, level, args.games, "screen", 1 / 3)
        if won := won and wins(game, moves, level, args.games, "confirm", 1 / 4):
            kept.append({"moves": " ".join(moves), "x_wins": won[0], "o_wins": won[1]})
        if len(kept) == args.count:
            break
    else:
        raise SystemExit(f"Only {len(kept)} of {tried} are playable. Add a length to --plies.")
    measured = {"level": args.level, "games": args.games, "tried": tried, "openings": kept}
    save(shipped(game, "openings"), measured)
    print(f"{game.name}: kept {len(kept)} of {tried}")


if __name__ == "__main__":
    main()
