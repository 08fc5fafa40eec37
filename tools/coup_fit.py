"""Fits Coup's grader: `python -m tools.coup_fit [STEPS [OUT]]`.

It is Q-learning against bots of random styles. One seat at each table is the learner. At each of
its decisions, every option is played on a copy of the table until the learner is next asked, and
the network moves towards its own values there: of the best option, and of a typical one. The copies
keep the hidden cards, but the network sees only what the seat knows, so it learns the average over
all that they might be.

After replacing the shipped weights, raise the version in `kibitz.games.coup.grader`.
"""

import inspect
import sys
import time
from itertools import pairwise
from pathlib import Path

import numba
import numpy as np
from numba.extending import register_jitable
from scipy.special import expit

from tools import coup_simulator as sim

from kibitz.games.coup import features, grader, network, styles
from kibitz.games.coup import knowledge as kn
from kibitz.games.coup import moves as mv
from kibitz.games.coup.features import BEST, HABIT, ODDS, OUTPUTS, TYPICAL
from kibitz.games.coup.styles import NEVER, Style

STEPS, TABLES, GROUPS = 36_000, 512, 8
HIDDEN = (128, 128, 64)
RATE = 1.5e-3
SIZES = {2: 0.12, 3: 0.6, 4: 0.14, 5: 0.07, 6: 0.07}
MOST_OPTIONS, MOST_TURNS = mv.PASS, 60

STYLE = np.dtype([(name, np.float64) for name in Style._fields])
SETUP = np.dtype(
    [("size", int), ("learner", int), ("greed", float), ("luck", int), ("late_block", int)]
)
OPTION = np.dtype([("won", float), ("left", float), ("odds", float)])
"""By the learner's next decision: the shares of its rivals outlasted, and still to play for."""


def random_styles(rng, count):
    def some(share, these, others):
        return np.where(rng.random(count) < share, these, others)

    def around(mean, spread):
        return rng.normal(mean, spread, count)

    nerve = around(0, 1)
    columns = Style(
        bluffing=some(0.22, NEVER, nerve * 0.8 + around(-0.3, 0.4)),
        false_blocking=nerve + around(-1, 1),
        caution=rng.uniform(0, 1.3, count),
        doubting=some(0.08, NEVER, around(0, 1.8)),
        counting=some(0.6, 1, rng.random(count)),
        credence=np.exp(around(2, 0.5)) + 1,
        self_interest=rng.uniform(0, 2, count),
        desperation=some(0.2, 0, rng.uniform(4, 12, count)),
        killing=some(0.05, NEVER, around(0, 1.5)),
        couping=some(0.1, NEVER, around(0.5, 1.5)),
        stealing=around(0.2, 0.8),
        exchanging=around(0, 0.8),
        aid=around(0, 0.7),
        envy=around(0.7, 0.9),
        defence=around(0, 1.2),
        noise=np.exp(around(0.5, 0.6)),
        slips=some(0.03, 1, some(0.3, rng.uniform(0, 0.3, count), 0)),
    )
    found = np.rec.fromarrays(columns, dtype=STYLE)
    found.false_blocking[(found.bluffing == NEVER) & (rng.random(count) < 0.6)] = NEVER
    return np.asarray(found)


def random_setups(rng, count):
    found = np.zeros(count, SETUP)
    found["size"] = rng.choice(list(SIZES), count, p=list(SIZES.values()))
    found["learner"] = rng.integers(found["size"])
    # Graded players are not the reference, so the learner also goes where its own style leads.
    found["greed"] = rng.choice([0, 0.3, 0.9], count, p=[0.55, 0.27, 0.18])
    found["luck"] = rng.integers(1, 2**31 - 1, count)
    found["late_block"] = rng.random(count) < 0.9
    return found


def styled_move(seats, turn, style, moves):
    count = sim.list_moves(seats, turn, moves)
    if count == 1 or sim.fraction(turn) < style.slips:
        return moves[int(sim.fraction(turn) * count)]
    best, most = moves[0], -np.inf
    for at in range(count):
        liking = styles.appeal(seats, turn, style, moves[at]) + style.noise * sim.fraction(turn)
        if liking > most:
            best, most = moves[at], liking
    return best


def play_on(seats, turn, learner, manners, moves):
    """Until the learner is asked or has its place. Says whether a claim of its was challenged."""
    while turn.question != sim.OVER and seats[learner].influence and turn.asked != learner:
        sim.answer(seats, turn, styled_move(seats, turn, manners[turn.asked], moves))
    return turn.question == mv.ASK_PROVE and turn.asked == learner


def copy_table(seats, turns, source, into_seats, into_turns, place):
    into_turns[place] = turns[source]
    for seat in range(seats.shape[1]):
        into_seats[place, seat] = seats[source, seat]


def observe(seats, turn, row, legal, moves):
    for at in range(len(row)):
        row[at] = 0
    for at in range(len(legal)):
        legal[at] = False
    features.describe(seats, turn, row)
    for at in range(sim.list_moves(seats, turn, moves)):
        legal[moves[at]] = True


def branch(tables, copies, setups, manners, blank, options, styled, moves):
    """Deal at the tables that need it, and try each option at each. Returns how many there were."""
    seats, turns, rows, legal = tables
    next_seats, next_turns, next_rows, next_legal = copies
    count = 0
    for table in range(len(turns)):
        setup, turn = setups[table], turns[table]
        own, learner = seats[table, : setup["size"]], setup.learner
        luck = setup.luck
        while turn.question == sim.OVER or turn.asked != learner:
            copy_table(blank[0], blank[1], 0, seats, turns, table)
            turn.luck, turn.block_after_challenge = luck, setup.late_block
            sim.deal(own, turn)
            play_on(own, turn, learner, manners[table], moves)
            luck = turn.luck
        observe(own, turn, rows[table], legal[table], moves)
        styled[table] = styled_move(own, turn, manners[table, learner], moves)
        rivals = kn.rivals(own)
        for move in range(mv.MOVES):
            if not legal[table, move]:
                continue
            copy_table(seats, turns, table, next_seats, next_turns, count)
            then, later, option = next_seats[count, : len(own)], next_turns[count], options[count]
            sim.answer(then, later, move)
            challenged = play_on(then, later, learner, manners[table], moves)
            alive = then[learner].influence > 0
            left = kn.rivals(then) + (not alive)
            option.odds = -1
            option.won, option.left = 1 - left / rivals, left / rivals if alive else 0
            if move == mv.CHALLENGE:
                option.odds = own[kn.claimant(turn)].hand[turn.claim] == 0
            elif mv.claim_of(move) != mv.NONE:
                option.odds = challenged
            if option.left:
                observe(then, later, next_rows[count], next_legal[count], moves)
            if not option.left or then[learner].turns > MOST_TURNS:
                later.question = sim.OVER
            count += 1
    return count


def compiled():
    for module in (mv, kn, styles, features, sim, sys.modules[__name__]):
        for function in list(vars(module).values()):
            if inspect.isfunction(function) and function.__module__ == module.__name__:
                register_jitable(_nrt=False, error_model="numpy")(function)
    return numba.njit(_nrt=False, error_model="numpy")(branch)


def empty_tables(count):
    turns = np.zeros(count, sim.TURN)
    turns["question"] = sim.OVER
    return (
        np.zeros((count, max(SIZES)), sim.SEAT),
        turns,
        np.zeros((count, features.WIDTH), np.float32),
        np.ones((count, mv.MOVES), bool),
    )


class Adam:
    def __init__(self, layers):
        self.parts = [part for layer in layers for part in layer]
        self.means = [np.zeros_like(part) for part in self.parts]
        self.squares = [np.zeros_like(part) for part in self.parts]

    def step(self, slopes, rate):
        for part, mean, square, slope in zip(
            self.parts, self.means, self.squares, slopes, strict=True
        ):
            # The small terms keep idle weights clear of denormal numbers, which are very slow.
            mean += 0.1 * (slope + 1e-15 - mean)
            square += 0.005 * (slope * slope + 1e-8 - square)
            part -= rate * mean / np.sqrt(square)


def slopes_of(layers, found, errors):
    slopes = []
    for depth in reversed(range(len(layers))):
        slopes = [found[depth].T @ errors, errors.sum(0), *slopes]
        if depth:
            errors = errors @ layers[depth][0].T
            errors *= found[depth] > 0
    return slopes


class Estimates:
    """The network's outputs for the legal moves of many decisions, in one flat list."""

    def __init__(self, logits, legal):
        self.decision, self.move = np.nonzero(legal)
        self.starts = np.flatnonzero(np.diff(self.decision, prepend=-1))
        own = logits.reshape(len(legal), len(OUTPUTS), mv.MOVES)[self.decision, :, self.move]
        self.chances = expit(own)
        habits = np.exp(own[:, HABIT].clip(-30, 30))
        self.chances[:, HABIT] = habits / self.sums(habits)[self.decision]

    def sums(self, figures):
        return np.add.reduceat(figures, self.starts)

    def best(self):
        return np.maximum.reduceat(self.chances[:, BEST], self.starts)

    def typical(self):
        return self.sums(self.chances[:, HABIT] * self.chances[:, TYPICAL])

    def best_moves(self):
        moves = np.zeros(len(self.starts), int)
        best = self.chances[:, BEST] == self.best()[self.decision]
        moves[self.decision[best]] = self.move[best]
        return moves


def errors_of(now, ahead, options, styled):
    """The slope of the cross-entropy at each logit."""
    errors = np.zeros((len(styled), len(OUTPUTS), mv.MOVES), np.float32)
    table, move, odds = now.decision, now.move, options["odds"]
    for output, shares in ((BEST, ahead.best()), (TYPICAL, ahead.typical())):
        misses = now.chances[:, output] - options["won"] - options["left"] * shares
        # What all the options of a decision miss by is mostly the luck of the hidden cards.
        common = now.sums(misses) / np.bincount(table)
        errors[table, output, move] = misses - 0.6 * common[table]
    errors[table, HABIT, move] = 0.15 * (now.chances[:, HABIT] - (move == styled[table]))
    errors[table, ODDS, move] = np.where(odds >= 0, 0.1 * (now.chances[:, ODDS] - odds), 0)
    return errors.reshape(len(styled), -1)


def fit(steps, branch):
    rng = np.random.default_rng(0)
    widths = (features.WIDTH, *HIDDEN, len(OUTPUTS) * mv.MOVES)
    layers = [
        (rng.normal(0, ins**-0.5, (ins, outs)).astype(np.float32), np.zeros(outs, np.float32))
        for ins, outs in pairwise(widths)
    ]
    layers[-1][0][:] = 0
    adam, blank, copies = Adam(layers), empty_tables(1), empty_tables(TABLES * MOST_OPTIONS)
    pool = random_styles(rng, 100_000)
    groups = [
        (empty_tables(TABLES), np.zeros(TABLES, SETUP), np.zeros((TABLES, max(SIZES)), STYLE))
        for _ in range(GROUPS)
    ]
    room = np.zeros(TABLES * MOST_OPTIONS, OPTION)
    styled, moves = np.zeros(TABLES, int), np.zeros(mv.MOVES, int)
    matches = 0
    for step in range(steps):
        tables, setups, manners = groups[step % GROUPS]
        seats, turns, rows, legal = tables
        over = np.flatnonzero(turns["question"] == sim.OVER)
        setups[over] = random_setups(rng, len(over))
        manners[over] = pool[rng.integers(len(pool), size=(len(over), max(SIZES)))]
        matches += len(over)
        count = branch(tables, copies, setups, manners, blank, room, styled, moves)

        found = network.activations(layers, rows)
        now = Estimates(found[-1], legal)
        ahead = Estimates(network.activations(layers, copies[2][:count])[-1], copies[3][:count])
        errors = errors_of(now, ahead, room[:count], styled)
        rate = RATE * min((step + 1) / 300, 1 - step / steps)
        adam.step(slopes_of(layers, found, errors), rate)

        chosen = np.where(rng.random(TABLES) < setups["greed"], now.best_moves(), styled)
        taken = np.flatnonzero(now.move == chosen[now.decision])
        seats[:], turns[:] = copies[0].take(taken, 0), copies[1].take(taken)
        if step % 2000 == 0 or step == steps - 1:
            print(
                f"Step {step}: {matches} matches, best {now.best().mean():.3f},",
                f"typical {now.typical().mean():.3f}, {time.process_time():.0f} CPU seconds",
                flush=True,
            )
    return layers


if __name__ == "__main__":
    steps = int(sys.argv[1]) if sys.argv[1:] else STEPS
    network.save(Path(sys.argv[2]) if sys.argv[2:] else grader.WEIGHTS, fit(steps, compiled()))
