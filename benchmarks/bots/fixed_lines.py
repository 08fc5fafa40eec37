"""Searches for a fixed line that beats the baseline's own talk, in every game where bots listen.

python -m benchmarks.bots.fixed_lines [GAME[:ROLE]...] [--deals N] [-o seats=7] [--line TEXT]...

One seat makes the baseline's moves, but says the same line at every turn to speak. All other seats
are baselines. Each line is tried on a few deals, and the better lines on more. The best are then
measured on fresh deals, since the best of many noisy tries looks better than it is. The exit status
is 1 if one of those gains more than 10 points.
"""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count, islice
from statistics import mean, stdev

from kibitz import Match
from kibitz.core import Chance, Decision, name
from kibitz.testing import play_out, with_bots

MOST_GAIN = 0.10
OWN_TALK = "{own}"
OTHER_TABLES = {"avalon": [{"merlin": "false"}]}
"""These are searched beside each game's default table, unless options are given."""

# {ally} is a player whom the seat knows to be on its side, or else anybody. {a} and {b} are two of
# the rest. {own} is what the baseline would have said.
ANYWHERE = ("Hello.", "I trust {ally}.", "I will vote for {a}.", "I will vote for {ally}.")
LINES = {
    "avalon": (
        "Hello.",
        "I am Merlin.",
        "I am not Merlin.",
        "I am evil.",
        "I am Percival. {ally} is Merlin.",
        "I am a loyal Servant. {ally} is good.",
        "{a} is evil.",
        "{a} is good.",
        "{ally} is evil.",
        "{a} is evil. {ally} is good.",
        "{a} and {b} are evil.",
        "I am Merlin. {a} is evil.",
        "I am Merlin. {ally} is evil.",
        "I am Merlin. {a} is evil. {ally} is good.",
        "I am Merlin. {a} and {b} are evil.",
        "I am Merlin. {a} and {b} are evil. {ally} is good.",
        "I am Merlin. {a} and {b} are good. {ally} is evil.",
        "I am evil, and {a} is evil.",
    ),
    "mafia": (
        *ANYWHERE,
        "I am town. {own}",
        "I am mafia.",
        "I am mafia, and {a} is mafia.",
        "{a} and {b} are mafia. {ally} is town.",
        "I am the detective. {a} is mafia.",
    ),
    "werewolf": (
        *ANYWHERE,
        "I am a Wolf.",
        "I am a Wolf, and {a} is a Wolf.",
        "I am the Doctor. {own}",
        "I am the Seer.",
        "I am the Seer. {own}",
        "I am the Seer. I will vote for {a}.",
        "I am the Seer. {ally} is not a Wolf.",
        "I am the Seer. {ally} is not a Wolf. {own}",
        "I am the Seer. {a} is not a Wolf.",
        "I am the Seer. {a} is a Wolf.",
        "I am the Seer. {ally} is a Wolf.",
        "I am the Seer. {a} is a Wolf. {ally} is not a Wolf.",
        "I am the Seer. {a} is a Wolf. {b} is a Wolf.",
    ),
    "onuw": (
        "Hello.",
        "I will vote for {a}.",
        "I am a Villager.",
        "I am a Villager. I will vote for {a}.",
        "I am a Werewolf.",
        "I am a Werewolf. I saw {a} wake as a Werewolf.",
        "I am the Seer.",
        "I am the Seer. I saw that {a} was a Werewolf. I will vote for {a}.",
        "I am the Seer. I saw that {ally} was a Villager.",
        "I am the Seer. Centre cards 1 and 2 are both Werewolves.",
        "I am the Seer. Centre cards 1 and 2 are both Villagers.",
        "I am the Robber.",
        "I am the Robber. I robbed {a}. My card was then the Villager.",
        "I am the Robber. I robbed {ally}. My card was then the Villager.",
        "I am the Robber. I robbed {a}. My card was then the Werewolf.",
        "I am the Troublemaker.",
        "I am the Troublemaker. I swapped {a} and {b}.",
        "I am the Troublemaker. I swapped {ally} and {a}.",
    ),
}


def roles_in(match: Match) -> Mapping[int, str]:
    return match.state.dealt if match.game.name == "onuw" else match.state.roles


def known_allies(match: Match, seat: int) -> list[int]:
    knows = match.sides[seat] == match.game.hiding or roles_in(match)[seat] == "Merlin"
    return [at for at, side in enumerate(match.sides) if knows and side == match.sides[seat]]


def names_for(match: Match, seat: int, order: Sequence[int]) -> dict[str, str]:
    """The names stay the same through a match, unless one of those players dies."""
    living = getattr(match.state, "living", order)
    others = sorted((other for other in order if other != seat), key=lambda at: at not in living)
    allies = known_allies(match, seat)
    ally = next((other for other in others if other in allies), others[-1])
    rest = [other for other in others if other not in (ally, *allies)] * 2
    return {"ally": name(ally), "a": name(rest[0]), "b": name(rest[1])}


class Trial:
    """The matches of one role at one table."""

    def __init__(self, game: str, options: Mapping[str, str], role: str) -> None:
        self.game, self.options, self.role = game, options, role
        self.score = cache(self._score)

    def seeds(self, stream: str, deals: int) -> list[str]:
        """Those that deal the role to a player, which One Night does not always do."""
        seeds = (f"{stream}-{number}" for number in count())
        dealt = (s for s in seeds if self.role in roles_in(self._match(s)).values())
        return list(islice(dealt, deals))

    def gains(self, line: str, seeds: Sequence[str]) -> list[float]:
        return [self.score(line, seed) - self.score(OWN_TALK, seed) for seed in seeds]

    def _match(self, seed: str) -> Match:
        return Match(self.game, seed, self.options)

    def _score(self, line: str, seed: str) -> float:
        match, baseline = self._match(seed), with_bots(seed, lambda *_: "baseline")
        order = Chance(seed, "names").shuffled(range(match.options.seats))
        seat = next(seat for seat in order if roles_in(match)[seat] == self.role)

        def policy(match: Match, decision: Decision) -> str:
            if decision.seat != seat or decision.options or decision.secret:
                return baseline(match, decision)
            own = baseline(match, decision) if OWN_TALK in line else ""
            return line.format(own=own, **names_for(match, seat, order))

        return play_out(match, policy).outcome.scores[seat]


def best_lines(trial: Trial, deals: int) -> list[str]:
    lines = list(LINES[trial.game])
    for size, kept in ((deals // 10, 5), (deals // 3, 2)):
        seeds = trial.seeds("search", size)
        lines = sorted(lines, key=lambda line: -sum(trial.gains(line, seeds)))[:kept]
    return lines


def trials(game: str, options: Mapping[str, str], only: str) -> Iterator[Trial]:
    """One for each role at each table, or for `only` that role at the tables that deal it."""
    for table in [options] if options else [{}, *OTHER_TABLES.get(game, ())]:
        dealt = (roles_in(Match(game, str(seed), table)).values() for seed in range(20))
        for role in sorted({role for roles in dealt for role in roles}):
            if only in ("", role):
                yield Trial(game, table, role)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("games", nargs="*", default=list(LINES), metavar="GAME[:ROLE]")
    parser.add_argument("--deals", type=int, default=1000, help="for the final measurement")
    parser.add_argument("-o", action="append", default=[], dest="options", metavar="NAME=VALUE")
    parser.add_argument("--line", action="append", help="measure this line instead of searching")
    arguments = parser.parse_args()
    options, most = dict(option.split("=") for option in arguments.options), -1.0
    for game, _, only in (asked.partition(":") for asked in arguments.games):
        for trial in trials(game, options, only):
            fresh = trial.seeds("fresh", arguments.deals)
            own = mean(trial.score(OWN_TALK, seed) for seed in fresh)
            for line in arguments.line or best_lines(trial, arguments.deals):
                gains = trial.gains(line, fresh)
                gain, margin = mean(gains), 1.96 * stdev(gains) / len(gains) ** 0.5
                most = max(most, gain)
                figures = f"own talk {own:.0%}, gain {100 * gain:+5.1f} \u00b1{100 * margin:.1f}"
                table = " ".join([game, *map("=".join, trial.options.items())])
                print(f"{table:21}{trial.role:13}{figures}  {line}", flush=True)
    if most == -1:
        parser.error("No such role is dealt at that table.")
    return int(most > MOST_GAIN)


if __name__ == "__main__":
    sys.exit(main())
