"""Players of known strength, scheduled and rated by the product's own code.

Only the matches are simulated. One Night's deals and swaps are real ones, played at random.
"""

import math
import random
from functools import cache
from statistics import fmean

from kibitz import Match
from kibitz.experiment.schedules import schedules_of
from kibitz.experiment.settings import Experiment
from kibitz.games import find
from kibitz.ratings.fit import ELO
from kibitz.testing import at_random, play_out

STRENGTHS = (1740, 1627, 1561, 1421, 1349, 1302)
NO_WOLF_ADVANTAGE = -1.5


def gumbel(rng):
    return -math.log(-math.log(rng.random()))


@cache
def one_night_deals():
    outcomes = []
    for number in range(400):
        match = Match(find("onuw"), f"simulated {number}", {"rounds": 0})
        outcomes.append(play_out(match, at_random(str(number))).outcome)
    return outcomes


class World:
    """`skill` gives Elo points by player and side. `luck` is how often a deal repeats its luck.

    Whatever the luck, each match alone follows the ratings' model exactly, so the true ratings are
    known. Luck only ties the matches of a block together, as a shared deal does.
    """

    def __init__(self, game, skill, seed, luck=0.5, wolf_advantage=0.5):
        self.game, self.skill, self.luck = find(game), skill, luck
        self.wolf_advantage = wolf_advantage
        self.rng = random.Random(seed)

    def play(self, proposal):
        rng = self.rng
        shared = [gumbel(rng) for _ in range(10)]
        deal = rng.choice(one_night_deals()) if self.game.name == "onuw" else None
        rows = []
        for fixture in proposal.fixtures:
            noise = shared if rng.random() < self.luck else [gumbel(rng) for _ in shared]
            row = {"game": self.game.name, "block": proposal.block.id}
            if self.game.sides:
                rows.append(row | self._teams(proposal, fixture, deal, noise))
            else:
                rows.append(row | self._placements(fixture.players, noise))
        return rows

    def _placements(self, players, noise):
        shown = [self.skill[player]["all"] / ELO + noise[at] for at, player in enumerate(players)]
        scores = [sum(mine > other for other in shown) / (len(shown) - 1) for mine in shown]
        return {"seats": [{"player": p, "score": s} for p, s in zip(players, scores, strict=True)]}

    def _teams(self, proposal, fixture, deal, noise):
        town, wolf = self.game.sides
        turn, lineup = proposal.fixtures.index(fixture), proposal.block.lineup
        apart = proposal.block.apart
        by_side = {town: lineup[turn], wolf: lineup[turn if apart else 1 - turn]}
        sides, teams = (deal.sides, deal.teams) if deal else ((town, wolf), (town, wolf))
        if proposal.block.mixed and not deal:
            sides = teams = Match(self.game, fixture.seed, fixture.options).sides
        players = fixture.players if proposal.block.mixed else [by_side[side] for side in sides]
        seated = list(zip(players, sides, teams, strict=True))

        def strength(team):
            own = [self.skill[player][side] for player, side, ended in seated if ended == team]
            return (fmean(own) - 1500) / ELO

        rival = strength(wolf) + self.wolf_advantage if wolf in teams else -NO_WOLF_ADVANTAGE
        winner = town if strength(town) + noise[0] > rival + noise[1] else wolf
        seats = [
            {"player": player, "side": side, "team": team, "score": float(team == winner)}
            for player, side, team in seated
        ]
        return {"seats": seats, "footing": deal.footing if deal else ""}

    def truth(self, player, side):
        def level(name):
            own = self.skill[name]
            return own.get(side) or fmean(own.values())

        return 1500 + level(player) - fmean(map(level, self.skill))


def field(game, strengths, split=0):
    """Players p0, p1, ..., of whom every other one is `split` points better on the second side."""
    sides = find(game).sides or ("all",)
    return {
        f"p{at}": {side: elo + split * n * (-1) ** at for n, side in enumerate(sides)}
        for at, elo in enumerate(strengths)
    }


def study(world, prices=None, in_flight=1, **settings):
    """Yields (rows so far, dollars so far) after each block, with `in_flight` blocks at a time."""
    players = dict.fromkeys(world.skill, "bot/random")
    seed = str(world.rng.random())
    experiment = Experiment.of(
        {"games": [world.game.name], "players": players, "seed": seed} | settings
    )
    (schedule,) = schedules_of(experiment, lambda _, player: (prices or {}).get(player, 1)).values()
    rows, spent, waiting = [], 0.0, []
    while True:
        while len(waiting) < in_flight and (proposals := schedule.propose()):
            for proposal in proposals:
                schedule.scheduled(proposal.block)
            waiting += proposals
        if not waiting:
            return
        proposal = waiting.pop(0)
        played = world.play(proposal)
        schedule.finished(proposal.block.id, played)
        rows += played
        spent += proposal.block.size * fmean(
            (prices or {}).get(p, 1) for p in proposal.block.lineup
        )
        yield rows, spent


def finished(world, **settings):
    *_, (rows, _) = study(world, **settings)
    return rows
