"""What every board game must pass, on top of `GameSuite`."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from importlib.resources import files
from itertools import pairwise

import pyspiel
import pytest

from kibitz import Match
from kibitz.core import BadReply, Chance
from kibitz.kit.board import MARKS
from kibitz.kit.board.engines import choose
from kibitz.testing import GameSuite, at_random, play_out, with_bots

_SEARCH_IN_A_NEW_PROCESS = """
import json, sys
from numba.core.event import install_recorder
from kibitz.games import find
game = find(sys.argv[1])
with install_recorder("numba:compile") as compiled:
    found = game.search(game.start.after(*game.openings[0]), 3)
print(json.dumps([found, len(compiled.buffer)]))
"""


def random_game(game, seed):
    """Each position of a seeded random game, the last included."""
    chance, positions = Chance(str(seed), game.name), [game.start]
    while positions[-1].result is None:
        positions.append(positions[-1].after(chance.pick(positions[-1].moves())))
    return positions


def perft(position, depth):
    if depth == 1:
        return len(position.moves())
    return sum(perft(position.after(move), depth - 1) for move in position.moves())


def known_counts(reference, game):
    return json.loads((reference / "perft.json").read_text())["counts"][game.name]


def search_in_a_new_process(game, **variables):
    """What a search finds, and whether anything was compiled for it."""
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables
    command = [sys.executable, "-c", _SEARCH_IN_A_NEW_PROCESS, game.name]
    found, compiled = json.loads(subprocess.check_output(command, env=env))
    return tuple(found), compiled > 0


class BoardSuite(GameSuite):
    has_secrets = False
    matches = 2
    spiel = None
    """OpenSpiel's name for the same game."""
    goal_words = None
    """For each seat, words of its goal that are wrong for the other."""
    labels = None
    """How many different moves the rules allow."""
    misreadings = ()
    """Answers that look like moves and must never be read as one."""

    def spiel_label(self, state, action):
        return state.action_to_string(action)

    def spelled(self, move):
        """The other ways in which a model may write `move`."""
        return []

    def asked(self, position):
        return self.game.options.asking(position)

    def measured(self, kind):
        path = files(self.game.package) / f"{self.game.name}.{kind}.json"
        return json.loads(path.read_text())

    def test_move_counts_are_the_known_ones(self, reference):
        for depth, count in enumerate(known_counts(reference, self.game), 1):
            if count < 20_000:
                assert perft(self.game.start, depth) == count

    def test_random_games_agree_with_openspiel_at_every_ply(self):
        for seed in range(10 * self.matches):
            chance, position = Chance(str(seed), "spiel"), self.game.start
            state = pyspiel.load_game(self.spiel).new_initial_state()
            while not state.is_terminal():
                actions = {self.spiel_label(state, act): act for act in state.legal_actions()}
                assert sorted(position.moves()) == sorted(actions)
                assert position.mover == state.current_player()
                move = chance.pick(position.moves())
                state.apply_action(actions[move])
                position = position.after(move)
            assert position.moves() == ()
            assert [2 * score - 1 for score in position.result.scores] == state.returns()

    def test_each_spelling_reads_as_its_move_and_as_no_other(self):
        positions = random_game(self.game, "spelling")[:-1]
        ever_legal = sorted({move for position in positions for move in position.moves()})
        for position in (positions[0], positions[len(positions) // 2], positions[-1]):
            decision = self.asked(position)
            for move in [*Chance("spelling", "").shuffled(ever_legal)[:40], decision.options[0]]:
                for text in [move, move.swapcase(), f"**{move}**.", *self.spelled(move)]:
                    if move in decision.options:
                        assert decision.read(f"Answer: {text}") == move
                    else:
                        with pytest.raises(BadReply) as refusal:
                            decision.read(f"I could play {decision.options[0]}.\nAnswer: {text}")
                        assert refusal.value.kind == "illegal"

    def test_every_move_of_the_game_is_told_from_those_most_like_it(self):
        moves = set()
        for seed in range(300):
            moves.update(*(position.moves() for position in random_game(self.game, seed)))
            if len(moves) >= self.labels:
                break
        assert len(moves) == self.labels
        asked = self.asked(self.game.start)
        for move in moves:
            others = sorted(moves - {move}, key=lambda other: (len({*other} ^ {*move}), other))[:12]
            legal, illegal = (replace(asked, options=(*others, *extra)) for extra in ([move], []))
            for text in [move, move.swapcase(), *self.spelled(move)]:
                assert legal.read(f"Answer: {text}") == move
                with pytest.raises(BadReply):
                    illegal.read(f"Answer: {text}")

    def test_near_misses_and_prose_are_not_moves(self):
        decision = self.asked(self.game.start)
        one, other = decision.options[:2]
        vague = [f"{one} or {other}", f"not {one}", f"{one}00", f"{one}\n{other}"]
        for text in [*vague, *self.misreadings]:
            with pytest.raises(BadReply):
                decision.read(f"Answer: {text}")
        with pytest.raises(BadReply):
            decision.read(f"{one} looks weak, so I prefer {other}.")

    def test_each_seat_is_told_its_own_goal(self):
        match = Match(self.game, "goal")
        for seat, mark in enumerate(MARKS):
            first_line = self.game.situation(match.view(seat)).splitlines()[0]
            assert first_line.split(",")[0].endswith(f"({mark})")
            assert self.goal_words[seat] in first_line
            assert self.goal_words[1 - seat] not in first_line

    def test_the_baseline_beats_random_play(self):
        points = 0
        for number in range(10):
            seat = number % 2
            policy = with_bots(str(number), lambda _, s, m=seat: "baseline" if s == m else "random")
            points += play_out(Match(self.game, ""), policy).outcome.scores[seat]
        assert points >= 7

    def test_engines_play_legally_and_the_same_in_any_thread(self):
        match, policy = Match(self.game, "threads"), at_random("threads")
        for _ in range(5):
            (decision,) = match.pending.values()
            match.submit(decision.seat, policy(match, decision))
        (decision,) = match.pending.values()
        view = match.view(decision.seat)

        def move(engine):
            return self.game.engines[engine](view, decision, Chance("threads", engine))

        engines = [*"123456", "depth-1", "depth-2", "depth-4"]
        alone = [move(engine) for engine in engines]
        assert set(alone) <= set(decision.options)
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(move, engines * 2)) == alone * 2

    def test_a_new_process_loads_the_kernels_from_the_cache_and_finds_the_same(self):
        found = self.game.search(self.game.start.after(*self.game.openings[0]), 3)
        assert search_in_a_new_process(self.game) == (tuple(found), False)

    def test_openings_are_distinct_and_playable(self):
        measured = self.measured("openings")
        shapes = {self.game.start.after(*moves).canonical() for moves in self.game.openings}
        assert len(shapes) == len(self.game.openings) >= 40
        for entry in measured["openings"]:
            assert min(entry["x_wins"], entry["o_wins"]) >= measured["games"] / 4
            assert Match(self.game, "", {"opening": entry["moves"]}).pending

    def test_each_colour_wins_a_quarter_of_fresh_games_from_the_openings(self):
        level, winners = self.game.levels[self.measured("openings")["level"]], []
        for number, moves in enumerate([*self.game.openings] * 3):
            position, chance = self.game.start.after(*moves), Chance("fresh", str(number))
            while position.result is None:
                position = position.after(choose(self.game.think, level, position, chance))
            winners.append(position.result.winner)
        assert min(winners.count(0), winners.count(1)) >= len(winners) / 4

    def test_the_ladder_rates_the_levels_that_are_shipped(self):
        levels = [asdict(level) for level in self.game.levels.values()]
        assert [step["level"] for step in self.measured("ladder")["steps"]] == levels
        assert min(step["games"] for step in self.measured("ladder")["steps"]) >= 20
        assert list(self.game.ladder) == list("12345678")
        assert all(low < high for low, high in pairwise([1000, *self.game.ladder.values()]))
