"""Can the clock tell who woke? `python -m benchmarks.faults.night_observer [NIGHTS]`.

One model at a simulated Werewolf table takes 40 to 60 s a call, and three times that over some
questions. An observer guesses from a night's length whether that model woke.
"""

import asyncio
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from pytest import MonkeyPatch

from support.commands import verdict
from support.simulated_time import StandIn, in_simulated_time, prompt_person

from kibitz.core.errors import Paused
from kibitz.experiment.tables import table_of
from kibitz.live.play import run_table
from kibitz.players.asking import Model
from kibitz.players.model import ModelPlayer
from kibitz.runner.progress import Watcher


class Sleepless(Watcher):
    """What a spectator can time: the length of each hushed phase."""

    def __init__(self, nights_wanted=1):
        self.dusk, self.lengths, self.match, self.nights_wanted = None, [], None, nights_wanted

    def moved(self, fixture, match):
        now, self.match = asyncio.get_running_loop().time(), match
        if match.is_night and self.dusk is None:
            self.dusk = now
        elif not match.is_night and self.dusk is not None:
            self.lengths.append(now - self.dusk)
            self.dusk = None
            if len(self.lengths) == self.nights_wanted:
                raise Paused("That is enough.")


def over_a_night_choice(asked):
    return 3 if "Night 1. " in asked.text else 1


def over_this_tables_talk(asked):
    return 3 if "Indeed." in asked.text else 1


def has_a_power(match, table, label):
    return match.state.roles[list(table.players).index(label)] != "Villager"


def last_night(folder, monkeypatch, seed, nights_played, seconds):
    """Its length, and whether the one slow model woke in it."""
    lots, watcher = Random(seed), Sleepless(nights_played)
    slow = StandIn("slow", lambda: lots.uniform(40, 60) * seconds(slow.asked[-1]))
    quick = StandIn("quick", lambda: lots.uniform(1, 3))
    table = table_of("werewolf", {}, 1, [], seed=seed)
    others = [label for label, player in table.players.items() if not player.is_person]
    players = {label: ModelPlayer(Model(quick), "full") for label in others}
    players |= {others[-1]: ModelPlayer(Model(slow), "full"), "human": prompt_person()}
    in_simulated_time(run_table(folder / seed, table, watcher, players), monkeypatch)
    woke = has_a_power(watcher.match, table, others[-1])
    return watcher.lengths[-1], woke


def best_guessing(nights_seen):
    """How often an observer is right who picks, in hindsight, the best length to guess by."""
    bars = [0, *(length for length, _ in nights_seen)]
    right = [sum((length > bar) == woke for length, woke in nights_seen) for bar in bars]
    return max(right) / len(nights_seen)


CASES = [
    (1, over_a_night_choice, "kibitz.live.nights.decoy_for", None),
    (2, over_this_tables_talk, "kibitz.live.nights.slowest_of_the_day", 0),
]
"""The night, what the model is slow over, what hides that, and what it gives when turned off."""


if __name__ == "__main__":
    count, met = int((sys.argv[1:] or [400])[0]), True
    for night, longer, guard, without in CASES:
        for hidden in (False, True):
            with TemporaryDirectory() as folder, MonkeyPatch.context() as patch:
                if not hidden:
                    patch.setattr(guard, lambda *_, given=without, **__: given)
                seen = [
                    last_night(Path(folder), patch, str(n), night, longer) for n in range(count)
                ]
            right, woke = best_guessing(seen), sum(woke for _, woke in seen) / count
            print(f"Night {night}, {'with' if hidden else 'without'} {guard}: right {right:.1%}")
        fixed = max(woke, 1 - woke)
        met &= verdict(f"Against the best fixed guess, {fixed:.1%}", right / fixed, most=1.1)
    sys.exit(not met)
