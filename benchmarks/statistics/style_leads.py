"""Whether judging by writing style wins a lead, and what the guard against it costs.

`python -m benchmarks.statistics.style_leads [STUDIES] [GAME...]`. Every match is a real one between
copies of the game's baseline (see stylists.py), on the product's own schedule and fit. To save
time, a study draws its deals from a fixed stock, and a match that has been played before is looked
up.
"""

import random
import sys
from functools import cache
from statistics import fmean

from support.simulated import finished
from support.stylists import BOTS, GAMES_WITH_SIDES

from kibitz import Match
from kibitz.core import Chance
from kibitz.games import find
from kibitz.kit.stances import distrust_in
from kibitz.ratings.standings import ratings, standings
from kibitz.reports.findings import rating_findings
from kibitz.testing import play_out

DEALS = 150
SIZES = [(2, 120), (3, 240)]
"""Players, and matches."""
PAIRS = [
    ("plain", "plain"),
    ("plain", "careless"),
    ("wary", "plain"),
    ("deaf", "plain"),
    ("naive_wary", "naive"),
]
"""The bot of the first player, and that of all the others."""
MOST_LEADS, MOST_EXTRA_COST = 0.05, 0.15


@cache
def deal_sides(game, deal):
    return Match(find(game), f"style {deal}").sides


@cache
def played(game, deal, dice, bots):
    def policy(match, decision):
        chance = Chance(f"style {deal}", f"{dice}/{match.step}/{decision.seat}")
        return BOTS[game][bots[decision.seat]](match.view(decision.seat), decision, chance)

    match = play_out(Match(find(game), f"style {deal}"), policy)
    return match.outcome, distrust_in(match)


class Table:
    """Plays the blocks of a study. `skill` gives each player's bot."""

    def __init__(self, game, bots, seed):
        self.game, self.skill, self.rng = find(game), bots, random.Random(seed)

    def play(self, plan):
        deal = self.rng.randrange(DEALS)
        return [self._match(plan, deal, turn) for turn in range(len(plan.fixtures))]

    def _match(self, plan, deal, turn):
        block, fixture, game = plan.block, plan.fixtures[turn], self.game
        sides, players = deal_sides(game.name, deal), fixture.players
        dice = self.rng.randrange(2)
        if not block.mixed:
            planned = Match(game, fixture.seed, fixture.options).sides
            holders = dict(zip(planned, players, strict=True))
            players = [holders.get(side) or _other(block, players[0]) for side in sides]
        elif len({self.skill[player] for player in players}) > 1:
            # The seats are drawn once for each deal, or few matches could be looked up.
            players = sorted(players, key=self.skill.get)
            dice = players.count(players[0]) * 2 + dice
            random.Random(f"{deal}/{dice}").shuffle(players)
        bots = tuple(self.skill[player] for player in players)
        outcome, distrust = played(game.name, deal, dice, bots)
        seats = zip(players, outcome.sides, outcome.teams, outcome.scores, strict=True)
        return {
            "game": game.name,
            "block": block.id,
            "footing": outcome.footing,
            "tags": fixture.tags.stored(),
            "distrust": distrust if block.mixed else (),
            "seats": [
                dict(zip(("player", "side", "team", "score"), s, strict=True)) for s in seats
            ],
        }


def _other(block, player):
    """Who would have held a side that the planned deal lacked."""
    return player if block.apart else next(each for each in block.lineup if each != player)


def studies(game, bots, matches, count, *, mixed_tables=True):
    """The standings and rating rows of each. The players are p0, p1 and so on."""
    for seed in range(count):
        table = Table(game, {f"p{at}": bot for at, bot in enumerate(bots)}, seed)
        games = standings(finished(table, matches=matches, mixed_tables=mixed_tables))
        yield games, ratings(games)


def leads_and_habits(run):
    """The shares of studies that state a lead for p0, find its habit, and blame another player."""
    found = []
    for games, rows in run:
        leaders = [f["player"] for f in rating_findings(games, rows) if f["kind"] == "lead"]
        blamed = {player for player, bias in games[0].copy_bias.items() if bias.clear}
        found.append(("p0" in leaders, "p0" in blamed, bool(blamed - {"p0"})))
    return [fmean(each) for each in zip(*found, strict=True)]


def extra_cost(guarded, unguarded):
    """For the `all` ratings, and for those of the sides.

    Intervals narrow with the root of the matches, so cost goes with the square of their width.
    """

    def width(run, of_all):
        rows = (row for _, rows in run for row in rows if (row["side"] == "all") == of_all)
        return fmean(row["high"] - row["low"] for row in rows)

    return [(width(guarded, each) / width(unguarded, each)) ** 2 - 1 for each in (True, False)]


def measure(game, players, matches, count):
    """Prints one size's figures, and yields whether each meets its target."""
    print(f"{game}, {players} players, {matches} matches")
    for first, rest in (pair for pair in PAIRS if pair[0] in BOTS[game]):
        study = (game, [first] + [rest] * (players - 1), matches, count)
        runs = [list(studies(*study, mixed_tables=each)) for each in (True, False)]
        (leads, habits, blamed), (before, *_) = map(leads_and_habits, runs)
        line = f"  {first} against {rest}: lead {leads:.0%} ({before:.0%} without mixed tables), "
        line += f"habit found {habits:.0%}, in another player {blamed:.0%}"
        if first == "plain":
            both, sides = extra_cost(*runs)
            line += f"; cost {both:+.0%}, by side {sides:+.0%}"
        print(line, flush=True)
        yield both <= MOST_EXTRA_COST if first == "plain" else leads <= MOST_LEADS


if __name__ == "__main__":
    count, games = int(sys.argv[1]) if sys.argv[1:] else 100, sys.argv[2:] or GAMES_WITH_SIDES
    met = [each for game in games for size in SIZES for each in measure(game, *size, count)]
    print(f"{sum(met)} of {len(met)} figures meet their targets.")
    sys.exit(not all(met))
