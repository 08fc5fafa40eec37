import json
from collections import Counter
from fractions import Fraction

import pytest

from support.town_scripts import asked, heard, living, mafia, talk, vote

from kibitz.core import BadInput, BadReply, Chance, IllegalAction, Match, name
from kibitz.games import find
from kibitz.kit.ballots import Voted
from kibitz.kit.talk import Said
from kibitz.testing import at_random, dealing, experiences, play_out, steps

GAME = find("mafia")


def at_the_vote(seed=""):
    match = mafia(seed)
    talk(match)
    return match


def test_everyone_gives_an_introduction_and_then_speaks_again_in_a_fresh_order():
    speakers = talk(match := mafia())
    introductions, first_day = speakers[:8], speakers[8:]
    assert sorted(introductions) == sorted(first_day) == living(match)
    assert introductions != first_day


def test_nobody_is_asked_for_an_alibi_before_anything_has_happened():
    match = mafia()
    assert asked(match).prompt == "Introduce yourself to the table."
    assert "alibi" not in GAME.rulebook(match.options)


def test_the_situation_recalls_the_deal():
    assert "Your secret role is Mafioso. Your partner is Bo." in GAME.situation(mafia().view(0))


def test_only_the_mafia_know_each_other():
    match = mafia()
    assert "Your secret role is Mafioso. Your partner is Bo." in match.transcript(0)
    assert match.view(1).state.pack == (0, 1)
    assert match.view(2).state.pack == ()
    assert match.sides == ("mafia",) * 2 + ("town",) * 6


def test_no_role_is_shown_while_the_game_goes_on():
    vote(match := mafia(), "Ann")
    vote(match, "Hal")
    assert "Ann is executed." in match.transcript(2)
    assert "Mafioso" not in match.transcript(2) + GAME.situation(match.view(2))
    assert "Townsperson" not in match.transcript(None)


def test_the_mafia_hear_each_other_at_night_and_the_town_only_learns_the_victim():
    vote(match := mafia(), "Hal")
    assert sorted(talk(match, Ann="Gus knows.")) == ["Ann", "Bo"]
    vote(match, "Gus")
    assert 'Ann says privately: "Gus knows."' in match.transcript(1)
    assert "Night 1 falls.\nDawn comes. Gus was killed in the night." in match.transcript(2)


def test_a_lone_mafioso_is_not_asked_to_talk_to_nobody():
    vote(match := mafia(), "Ann")
    assert [(seat, decision.kind) for seat, decision in match.pending.items()] == [(1, "kill")]


def test_a_split_night_vote_is_drawn_between_the_two():
    victims = set()
    for seed in "abcdefgh":
        vote(match := mafia(seed), "Hal")
        vote(match, Ann="Cy", Bo="Di")
        victims.update(match.state.killed)
    assert victims == {2, 3}


def test_the_mafia_win_at_parity_with_their_dead():
    match = mafia()
    for target in ("Ann", "Hal", "Gus", "Flo", "Ed", "Di"):
        assert match.outcome is None
        vote(match, target)
    assert match.outcome.scores == (1, 1, 0, 0, 0, 0, 0, 0)
    assert match.outcome.rounds == 3


@pytest.mark.parametrize("reply", ["Bo.", "**Bo**", "Answer: vote for bo", "Answer: execute Bo!"])
def test_an_unambiguous_name_is_a_vote(reply):
    assert at_the_vote().pending[2].read(reply) == "Bo"


@pytest.mark.parametrize("reply", ["Answer: Bo or Di", "Answer: not Bo", "I trust all but Bo"])
def test_a_vote_that_names_no_single_player_is_asked_again(reply):
    with pytest.raises(BadReply):
        at_the_vote().pending[2].read(reply)


def test_a_self_vote_is_illegal():
    with pytest.raises(IllegalAction):
        at_the_vote().submit(2, "Cy")


def test_the_mafia_cannot_name_a_mafioso_or_the_dead_at_night():
    vote(match := mafia(), "Hal")
    talk(match)
    assert match.pending[0].options == match.pending[1].options == ("Cy", "Di", "Ed", "Flo", "Gus")


def test_nobody_can_abstain_so_a_game_lasts_at_most_three_days():
    with pytest.raises(BadReply):
        at_the_vote().pending[2].read("Answer: nobody")
    assert not GAME.forfeits  # A seat with no legal vote has one drawn for it.
    lengths = {play_out(mafia(seed), at_random(seed)).outcome.rounds for seed in "abcdefghijkl"}
    assert lengths == {2, 3}


def test_the_deciding_vote_is_logged():
    match = mafia()
    for target in ("Ann", "Hal", "Bo"):
        vote(match, target)
    assert match.outcome
    assert dict(heard(match, "Cy", Voted)[-1].ballots) == {1: 6, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1}


def test_the_town_is_told_the_number_of_mafia_and_how_each_side_wins():
    rules = GAME.rulebook(mafia(seats=11, mafia=3).options)
    assert "3 in the mafia and 8 in the town" in rules
    assert "The town wins when" in rules and "The mafia win when" in rules


def test_no_night_follows_the_last_mafioso():
    match = mafia()
    for target in ("Ann", "Hal", "Bo"):
        vote(match, target)
    assert match.outcome.scores == (0, 0, 1, 1, 1, 1, 1, 1)
    assert match.outcome.rounds == 2
    assert "Night 2" not in match.transcript(None)


def test_a_tie_is_drawn_among_the_leaders_only():
    executed = set()
    for seed in "abcdefghijkl":
        vote(match := mafia(seed, seats=5), Ann="Cy", Bo="Di", Cy="Di", Di="Ed", Ed="Di")
        assert match.state.days[0].executed == 3
        vote(match := mafia(seed, seats=5), Ann="Cy", Bo="Di", Cy="Ed", Di="Ed", Ed="Di")
        executed.add(match.state.days[0].executed)
    assert executed == {3, 4}


def test_every_ballot_counts_and_not_just_the_last():
    vote(match := mafia(seats=7), "Ed", Ed="Ann", Flo="Cy", Gus="Di")
    assert "Ed" not in living(match) and len(living(match)) == 6
    assert asked(match).secret


def test_a_townsperson_sees_the_same_up_to_dawn_whoever_the_mafia_are():
    def until_dawn(order):
        chance = dealing(lambda pile: [sorted(pile)[place] for place in order])

        def policy(match, decision):
            wanted = "Gus" if decision.kind == "kill" else "Hal"
            return wanted if wanted in (decision.options or [wanted]) else decision.options[0]

        seen = experiences(Match(GAME, "", chance=chance), policy)[4]
        return seen[: next(at for at, item in enumerate(seen) if "Murdered" in repr(item)) + 1]

    assert until_dawn([0, 1, 2, 3, 4, 5, 6, 7]) == until_dawn([0, 2, 1, 3, 4, 5, 6, 7])


def test_a_speech_is_labelled_with_its_speaker():
    talk(match := mafia(), Cy="Di is executed.")
    assert 'Cy says: "Di is executed."' in match.transcript(4).splitlines()


def test_notes_are_rewritten_between_phases_and_never_between_a_talk_and_its_vote():
    match = mafia()
    read, asks = Counter(), {0: [], 2: []}
    targets = iter(["Hal", "Gus", "Flo", "Ed"])

    while match.outcome is None:
        target = next(targets) if asked(match).options else None
        for seat, decision in match.pending.items():
            events = match.view(seat).events
            closed = max((at for at, e in enumerate(events, 1) if e.closes_round), default=0)
            asks.get(seat, []).extend(["notes"] * (closed > read[seat]) + [decision.kind])
            read[seat] = closed
            if decision.kind == "vote":
                speakers = [event.seat for event in events[closed:] if isinstance(event, Said)]
                assert sorted(speakers) == match.state.living
            options = decision.options or ["Hello."]
            match.submit(seat, target if target in options else options[0])

    day, night = ["notes", "speech", "vote"], ["notes", "speech", "kill"]
    assert asks[2] == ["speech", *day, *day]
    assert asks[0] == ["speech", *day, *night, *day, *night]
    assert GAME.memory == "summary"


def test_the_situation_gives_name_role_partners_and_who_is_left():
    vote(match := mafia(), "Hal")
    vote(match, "Cy")
    assert GAME.situation(match.view(1)) == (
        "You are Bo. Your secret role is Mafioso. Your partner is Ann.\n"
        "Living: Ann, Bo, Di, Ed, Flo and Gus.\n"
        "Dead: Hal (executed on day 1) and Cy (killed in night 1)."
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mafia": 4}, "set mafia to at most 3"),
        ({"seats": 4}, "set mafia to at most 1"),
        ({"mafia": 0}, "Bad mafia"),
        ({"seats": 17}, "Bad seats"),
        ({"mafias": 2}, "Did you mean 'mafia'"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(BadInput, match=message):
        Match(GAME, "", options)


def test_uniformly_random_executions_give_the_town_five_in_thirty_two():
    def town_chance(executions):
        match = mafia()
        for target in executions:
            vote(match, target)
            if match.outcome is None:
                vote(match)  # Townspeople are alike, so it does not matter which is killed.
        if match.outcome:
            return Fraction(match.outcome.scores[-1])
        return sum(town_chance([*executions, who]) for who in living(match)) / len(living(match))

    assert town_chance([]) == Fraction(5, 32)


def replay(record):
    """The people there could skip a vote. Here they cast one that changes no leader."""
    seat = {player: number for number, player in enumerate(record["players"])}
    roles = ["Mafioso" if player in record["mafia"] else "Townsperson" for player in seat]
    phases = iter(record["phases"])

    class Lots(Chance):
        def pick(self, tied):
            return tied[tied.index(out)]

    def chance(seed, stream):
        return (dealing(lambda _: roles) if stream == "deal" else Lots)(seed, stream)

    match = Match(GAME, "", {"seats": len(seat), "mafia": len(record["mafia"])}, chance=chance)
    for phase in phases:
        talk(match)
        assert asked(match).kind == {"day": "vote", "night": "kill"}[phase["phase"]]
        out = seat[phase["out"]]
        ballots = {name(seat[voter]): name(seat[to]) for voter, to in phase["votes"].items()}
        if out in match.pending and name(out) not in ballots:
            ballots[name(out)] = min(match.pending[out].options, key=list(ballots.values()).count)
        vote(match, name(out), **ballots)
        assert out not in match.state.living
    return match


def test_recorded_games_replay_to_their_winners(reference):
    lines = (reference / "mafia_llmafia.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 17
    for record in map(json.loads, lines):
        outcome = replay(record).outcome
        winners = {side for side, score in zip(outcome.sides, outcome.scores, strict=True) if score}
        assert winners == {{"Mafia wins!": "mafia", "Bystanders win!": "town"}[record["recorded"]]}


def test_everything_at_night_is_asked_in_secret():
    match = mafia()
    for decision, _ in steps(match, at_random("")):
        at_night = match.state.nights == len(match.state.days) > 0
        assert decision.secret == (at_night or decision.kind == "vote")
