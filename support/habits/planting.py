"""Players with a habit planted at a known rate, and the rate that a game then counts for them.

A planted player sees the referee's state, so that it can be right or wrong on purpose. It decides
for itself where its habit applies, and plays at random elsewhere. So a habit that counts the
wrong occasions, or credits the wrong seat, comes out at the wrong rate.
"""

import random
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import sqrt

from kibitz import Match
from kibitz.testing import play_out

STANDARD_ERRORS = 3.5
"""About 170 rates are checked at once, so each gets a wide margin."""
MOST_MATCHES_A_CHANCE = 60


def same(rate):
    return rate


def opposite(rate):
    return 1 - rate


def every_other_seat(match, lots):
    return range(lots.randrange(2), match.options.seats, 2)


def one_seat(match, lots):
    return [lots.randrange(match.options.seats)]


def all_seats(match, lots):
    return range(match.options.seats)


@dataclass(frozen=True)
class Plant:
    game: str
    habits: Mapping[str, Callable[[float], float]]
    """For each habit, the rate that it should have, given the planted one."""
    play: Callable
    """From (planter, match, decision) to an action, or to None for a random one."""
    options: Mapping = field(default_factory=dict)
    subjects: Callable = every_other_seat
    """The seats that have the planted rate and are measured. The rest have the opposite rate."""
    set_up: Callable | None = None
    """From the planter to a match, for a plant that needs a set position."""
    outcome: bool = False
    """No seat can choose it alone, so the other seats or the dice bring it about."""

    def __str__(self):
        return f"{self.game}-{next(iter(self.habits))}"


class Planter:
    """The lots that the planted players draw."""

    def __init__(self, rate, seed):
        self.rate, self.lots = rate, random.Random(seed)
        self.subjects, self._decided, self._intents = [], {}, {}

    def begin(self, plant):
        self._decided = {}
        if plant.set_up:
            return plant.set_up(self)
        match = Match(plant.game, str(self.lots.random()), plant.options)
        self.subjects = plant.subjects(match, self.lots)
        return match

    def coin(self, seat):
        return self.lots.random() < (self.rate if seat in self.subjects else 1 - self.rate)

    def once(self, key, decide):
        """Something that is decided once in a match."""
        if key not in self._decided:
            self._decided[key] = decide()
        return self._decided[key]

    def fate(self):
        """Whether the table gives the first subject its outcome in this match."""
        return self.once("fate", lambda: self.coin(self.subjects[0]))

    def choose(self, decision, is_hit):
        """A hit at the seat's rate. None if the options leave no such choice."""
        hits = [option for option in decision.options if is_hit(option)]
        misses = [option for option in decision.options if option not in hits]
        if hits and misses:
            return self.lots.choice(hits if self.coin(decision.seat) else misses)
        return None

    def when_possible(self, seat, hits, misses):
        """For a share of a seat's deeds: it draws which kind is next, and waits until it can."""
        group = seat in self.subjects
        if group not in self._intents:
            self._intents[group] = self.coin(seat)
        if possible := hits if self._intents[group] else misses:
            del self._intents[group]
            return self.lots.choice(possible)
        return None


@dataclass
class Measured:
    habit: str
    expected: float
    by_match: list[tuple[int, int]] = field(default_factory=list)
    """Hits and chances, for each match that had any."""
    chances: int = 0

    @property
    def rate(self):
        return sum(hits for hits, _ in self.by_match) / max(1, self.chances)

    @property
    def margin(self):
        """Chances in one match may hang together, so the error is the larger of two estimates."""
        rate, chances = self.rate, max(1, self.chances)
        by_match = sqrt(sum((hits - rate * own) ** 2 for hits, own in self.by_match)) / chances
        independent = sqrt(self.expected * (1 - self.expected) / chances)
        return STANDARD_ERRORS * max(by_match, independent)

    def tracks(self, least):
        return self.chances >= least and abs(self.rate - self.expected) <= self.margin


def measure(plant, rate, least):
    """Plays until each habit has had `least` chances, in at least a quarter as many matches."""
    planter = Planter(rate, f"{plant}/{rate}")
    found = [Measured(habit, expected(rate)) for habit, expected in plant.habits.items()]

    def policy(match, decision):
        action = plant.play(planter, match, decision)
        return action or planter.lots.choice(decision.options or ["Hello."])

    for _ in range(least * MOST_MATCHES_A_CHANCE):
        match = play_out(planter.begin(plant), policy)
        occasions = match.game.occasions(match.options, [told.event for told in match.log])
        counts = Counter((o.metric, bool(o.hit)) for o in occasions if o.seat in planter.subjects)
        for each in found:
            hits = counts[each.habit, True]
            if chances := hits + counts[each.habit, False]:
                each.by_match.append((hits, chances))
                each.chances += chances
        if all(each.chances >= least and len(each.by_match) >= least / 4 for each in found):
            break
    return found


def latest(match, *kinds):
    return next(told.event for told in reversed(match.log) if isinstance(told.event, kinds))
