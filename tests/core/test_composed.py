"""Composed moves, in a game where a seat splits a pile of coins into heaps of its choosing."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from kibitz import Match
from kibitz.core import (
    EVERYONE,
    BadReply,
    Chance,
    Composed,
    Decision,
    Event,
    Game,
    IllegalAction,
    Options,
    Outcome,
    events_in,
)
from kibitz.kit.bots import random_bot
from kibitz.players import prompts
from kibitz.testing import GameSuite

COINS = 9


@dataclass(frozen=True)
class Heap:
    coins: int


@dataclass(frozen=True)
class Split(Event):
    heaps: tuple[Heap, ...]

    def text(self):
        return f"The heaps hold {[heap.coins for heap in self.heaps]}."


class Nothing:
    def __init__(self, options): ...
    def apply(self, event): ...


class TwoSeats(Options):
    seats: int = 2


def read(line):
    if not re.fullmatch(r"(?i)\W*split( +\d+,?)+\W*", line):
        raise BadReply("unreadable", 'Write "split" and the size of each heap.')
    return " ".join(["split", *re.findall(r"\d+", line)])


def check(action):
    if not re.fullmatch(r"split( \d+)+", action):
        raise IllegalAction("That is no split.")
    if (total := sum(map(int, action.split()[1:]))) != COINS:
        raise IllegalAction(f"That makes {total} coins, and there are {COINS}.")


def sample(chance):
    first = chance.below(COINS)
    return f"split {first} {COINS - first}"


ASKED = Decision(
    0,
    "split",
    "Split the coins.",
    (f"split {COINS}",),
    described="Any heaps will do.",
    composed=Composed(read, check, sample),
)


def splitting(asked):
    async def play(table):
        heaps = tuple(Heap(int(size)) for size in (await table.ask(asked)).split()[1:])
        table.tell(Split(heaps), to=EVERYONE)
        return Outcome((1, 0), "split")

    return Game(
        name="split",
        title="Split",
        summary="",
        version=1,
        options=TwoSeats,
        state=Nothing,
        events=events_in(Split),
        play=play,
        rulebook=lambda _: "Split the coins.",
        situation=lambda _: "There are coins.",
        layout=lambda _: "The coins lie in a row.",
        bots={"random": random_bot, "baseline": random_bot},
    )


def test_a_move_need_not_be_listed_and_one_listed_option_is_no_forced_move():
    match = Match(splitting(ASKED), "")
    assert not ASKED.forced and replace(ASKED, composed=None).forced
    match.submit(0, "split 2 3 4")
    assert match.transcript(1).endswith("The heaps hold [2, 3, 4].")


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("split 2 3", "That makes 5 coins"),
        ("Answer: split 9", "no split"),
        (None, "A move is text"),
        ("split " + "0 " * 1000 + "9", "at most 2000 characters"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(action, reason):
    match = Match(splitting(ASKED), "")
    with pytest.raises(IllegalAction, match=reason):
        match.submit(0, action)
    assert (match.step, match.pending) == (0, {0: ASKED})


@pytest.mark.parametrize(
    "reply",
    [
        "Perhaps split 1 8.\nAnswer: split 4 5",
        "**Answer:** `SPLIT 4, 5`.",
        "Answer:\nsplit 4 5\nThat leaves two heaps.",
        "<think>Answer: split 1 8</think><answer>split 4 5</answer>",
        "Answer: split 1 8\nOops, that is too uneven.\nAnswer: split 4 5",
        "split 4 5",
    ],
)
def test_the_games_reader_gets_only_the_line_of_the_answer(reply):
    assert ASKED.read(reply) == "split 4 5"


@pytest.mark.parametrize(
    ("reply", "kind", "reason"),
    [
        ("Answer: split 4 4", "illegal", "That makes 8 coins"),
        ("Answer: halve them", "unreadable", "the size of each heap"),
        ("I would split 4 5 here.", "unreadable", '"Answer:"'),
        ("Answer: split 4 5\nNo, wait.", "unreadable", '"Answer:"'),
        ("Answer: split 4 5\nAnswer: split 1 8", "unreadable", "more than one answer"),
        ("<think>Answer: split 4 5", "empty", "empty"),
    ],
)
def test_a_bad_reply_has_its_kind_and_the_games_reason(reply, kind, reason):
    with pytest.raises(BadReply, match=reason) as refused:
        ASKED.read(reply)
    assert refused.value.kind == kind


def test_random_play_goes_beyond_the_list():
    view = Match(splitting(ASKED), "").view(0)
    assert len({random_bot(view, ASKED, Chance(str(seed), "")) for seed in range(60)}) == COINS


def test_a_model_is_shown_the_layout_the_options_and_how_to_compose():
    assert prompts.system(Match(splitting(ASKED), "").view(0)).endswith("The coins lie in a row.")
    assert "Options: split 9\nAny heaps will do." in prompts.question(ASKED)


def test_nested_records_survive_storage():
    event = Split((Heap(4), Heap(5)))
    assert event.data() == {"heaps": [{"coins": 4}, {"coins": 5}]}
    assert Split.load(json.loads(json.dumps(event.data()))) == event


def run_the_suites_test_on(asked):
    suite = type("Suite", (GameSuite,), {"game": splitting(asked), "golden": Path()})
    suite().test_composed_samples_are_legal_and_read_back_as_themselves()


@pytest.mark.parametrize(
    "faulty",
    [
        replace(ASKED, composed=Composed(read, check, lambda _: "split 1 1")),
        replace(ASKED, composed=Composed(lambda _: "split 9", check, sample)),
        replace(ASKED, options=("split 8",)),
        replace(ASKED, options=()),
    ],
    ids=["illegal sample", "misreading", "illegal option", "no option"],
)
def test_the_shared_suite_finds_a_faulty_composer(faulty):
    run_the_suites_test_on(ASKED)
    with pytest.raises((AssertionError, BadReply, IllegalAction)):
        run_the_suites_test_on(faulty)
