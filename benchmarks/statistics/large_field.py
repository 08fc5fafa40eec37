"""With 64 players: an adaptive choice in under 20 ms, and the ratings in under 2 s."""

import sys
import time

from support.simulated import World, field, study

import kibitz

if __name__ == "__main__":
    met = []
    for game in ("coup", "onuw"):
        world = World(game, field(game, range(1200, 1840, 10)), 1)
        began = time.process_time()
        blocks = list(study(world, None, 8, schedule="adaptive", matches=3_000))
        choice, began = (time.process_time() - began) / len(blocks), time.process_time()
        kibitz.rate(blocks[-1][0])
        rating = time.process_time() - began
        print(f"{game}: {1000 * choice:.1f} ms a choice, {rating:.1f} s for the ratings")
        met.append(choice < 0.02 and rating < 2)
    sys.exit(not all(met))
