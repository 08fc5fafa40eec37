"""Speech out of turn: who may, who hears, and that the rules go on as if it had not been."""

import pickle
from random import Random

import pytest

from kibitz import Match
from kibitz.core import Chance, IllegalAction, Outcome, Remark
from kibitz.games import catalogue, find
from kibitz.kit.talk import Remarked, Whispered
from kibitz.players.human import ending
from kibitz.testing.scripts import at_random

TALKING = [name for name, game in catalogue().items() if game.free_talk]


def with_talk(game, **how):
    fields = find(game).options.model_fields
    options = {"talk": True, "max_turns": 12, "plies": 12}
    return Match(game, "s", {key: options[key] for key in options.keys() & fields.keys()}, **how)


def test_every_game_but_the_gang_has_free_talk():
    assert set(catalogue()) - set(TALKING) == {"gang"}
    with pytest.raises(IllegalAction):
        Match("gang").remark(Remark(0, "I have aces."))


@pytest.mark.parametrize("game", TALKING)
def test_remarks_change_nothing_that_the_rules_do(game):
    quiet, noisy, lots, policy = with_talk(game), with_talk(game), Random(0), at_random("s")
    rules = quiet.game
    while not quiet.outcome:
        if noisy.speakers:
            seat = lots.choice(noisy.speakers)
            noisy.remark(Remark(seat, "I am the Seer. Vote for Bo."))
            view = noisy.view(seat)
            assert rules.draw(view.state, view.events, seat).description
        assert noisy.pending == quiet.pending
        for seat, decision in quiet.pending.items():
            if not rules.engines:
                asked = noisy.pending[seat]
                asked.check(rules.bots["baseline"](noisy.view(seat), asked, Chance("s", "bot")))
            action = policy(quiet, decision)
            quiet.submit(seat, action)
            noisy.submit(seat, action)
    kept = [told for told in noisy.log if not isinstance(told.event, Remarked)]
    assert kept == quiet.log and len(kept) < len(noisy.log) and not noisy.speakers
    assert pickle.loads(pickle.dumps(noisy)).log == noisy.log


def test_nobody_speaks_at_night_nor_the_dead_by_day():
    match, policy, days = with_talk("werewolf", paced=True), at_random("s"), 0
    while not match.outcome:
        if match.is_night:
            assert not match.speakers
        else:
            (dead, *_), days = set(range(match.options.seats)) - set(match.state.living), days + 1
            assert list(match.speakers) == match.state.living
            with pytest.raises(IllegalAction):
                match.remark(Remark(dead, "It was Bo!"))
        if match.lull:
            match.go_on()
        else:
            for seat, decision in match.pending.items():
                match.submit(seat, policy(match, decision))
    assert days


@pytest.mark.parametrize(
    ("game", "options"),
    [("coup", {}), ("catan", {"talk": False}), ("onuw", {"rounds": 0}), ("hex_7x7", {})],
)
def test_a_game_without_talk_has_none_out_of_turn(game, options):
    match, policy = Match(game, "s", options), at_random("s")
    while match.is_night:
        for seat, decision in match.pending.items():
            match.submit(seat, policy(match, decision))
    assert not match.speakers


@pytest.mark.parametrize("game", ["coup", "catan"])
def test_others_learn_only_that_a_whisper_was_sent(game):
    match = with_talk(game)
    match.remark(Remark(0, "Let us gang up on Cy.", to=1))
    assert all("gang up" in match.transcript(seat) for seat in (0, 1))
    for seat in (2, None):
        assert "gang up" not in match.transcript(seat)
        assert match.known_to(seat)[0][-1] == Whispered(0, 1)


@pytest.mark.parametrize(
    ("game", "remark"),
    [
        ("coup", Remark(0, "me", to=0)),
        ("coup", Remark(0, "nobody", to=7)),
        ("coup", Remark(7, "nobody")),
        ("coup", Remark(0, " ")),
        ("coup", Remark(0, "a" * 2001)),
        ("mafia", Remark(0, "psst", to=1)),
    ],
)
def test_a_remark_that_the_rules_forbid_leaves_no_trace(game, remark):
    match = with_talk(game)
    before = list(match.log)
    with pytest.raises(IllegalAction):
        match.remark(remark)
    assert match.log == before


@pytest.mark.parametrize(
    ("game", "scores", "told"),
    [
        ("coup", (1, 0.5, 0), ["You won.", "You came 2nd.", "You lost."]),
        ("coup", (0.75, 0.75, 0), ["You drew.", "You drew.", "You lost."]),
        ("hex_7x7", (0.5, 0.5), ["You drew."] * 2),
        ("gang", (0, 0, 0), ["You lost."] * 3),
        ("mafia", (1, 0, 1), ["You won.", "You lost.", "You won."]),
    ],
)
def test_a_person_is_told_how_they_fared(game, scores, told):
    endings = [ending(find(game), Outcome(scores, "why"), seat) for seat in range(len(scores))]
    assert [headline for headline, _ in endings] == told
    assert all(why.endswith("won: why.") for _, why in endings)
