from collections import Counter
from hashlib import blake2b
from itertools import permutations
from pathlib import Path

import pytest

import kibitz
from kibitz.core import Chance
from kibitz.experiment.settings import Experiment
from kibitz.experiment.tables import table_of
from kibitz.games import catalogue


def play(match):
    while match.outcome is None:
        seat, decision = next(iter(match.pending.items()))
        match.submit(seat, decision.options[0] if decision.options else "Hello")
    return match


@pytest.mark.parametrize("game", catalogue())
def test_the_documented_loop_plays_every_game(game):
    match = play(kibitz.Match(game, seed="any text"))
    assert len(match.outcome.scores) == len(match.outcome.sides) == match.options.seats
    assert match.transcript(0).startswith("You are Ann.")


@pytest.mark.parametrize("game", catalogue())
def test_every_game_has_inherited_the_suite(game):
    assert list(Path(__file__).parents[1].rglob(f"{game}.rules{catalogue()[game].version}.*txt"))


def test_without_a_seed_no_match_run_or_table_can_be_guessed():
    study = {"games": ["coup"], "players": {"bot": "bot/random"}}
    assert len({kibitz.Match("coup").transcript(0) for _ in range(20)}) > 1
    for begin in (lambda: Experiment.of(study), lambda: table_of("coup", {}, 1, [])):
        seeds = {int(begin().seed, 16) for _ in range(20)}
        assert len(seeds) == 20 and max(seeds) > 2**120


def test_an_illegal_action_changes_nothing():
    match = kibitz.Match("coup", "x")
    for seat, action in ((0, "coup Bo"), (1, "income"), (0, None)):
        with pytest.raises(kibitz.IllegalAction):
            match.submit(seat, action)
    assert (match.step, list(match.pending)) == (0, [0])


def test_simultaneous_answers_share_a_step_and_stay_sealed():
    def voting():
        match = kibitz.Match("onuw", "x", {"rounds": 0})
        while len(match.pending) == 1:
            ((seat, decision),) = match.pending.items()
            match.submit(seat, decision.options[0])
        return match

    forwards, backwards = voting(), voting()
    step, before = backwards.step, backwards.transcript(0)
    for seat in (4, 3, 2, 1):
        backwards.submit(seat, backwards.pending[seat].options[0])
    assert (backwards.step, backwards.transcript(0)) == (step, before)
    assert play(backwards).log == play(forwards).log


def test_a_mistyped_game_or_option_names_the_nearest():
    with pytest.raises(kibitz.BadInput, match="Did you mean 'coup'"):
        kibitz.Match("coop")
    with pytest.raises(kibitz.BadInput, match="Did you mean 'seats'"):
        kibitz.Match("coup", options={"seat": 3})


def test_chance_is_the_documented_hash():
    key = blake2b(b'["seed", "deal"]', digest_size=32).digest()
    draws = [int.from_bytes(blake2b(key + n.to_bytes(8), digest_size=32).digest()) for n in (0, 1)]
    chance = Chance("seed", "deal")
    assert [chance.below(1000), chance.below(52)] == [draws[0] % 1000, draws[1] % 52]


def test_shuffles_are_uniform():
    chance = Chance("uniform", "")
    counts = Counter(tuple(chance.shuffled("abc")) for _ in range(6000))
    # The 99.9th percentile of chi-square with five degrees of freedom.
    assert sum((counts[order] - 1000) ** 2 / 1000 for order in permutations("abc")) < 20.5
