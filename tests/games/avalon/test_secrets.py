"""Nothing shows who played a Fail, or who was really asked. Time here is simulated."""

import asyncio

import pytest

from support.avalon_table import events, quest, seated
from support.evening import Evening
from support.fake_provider import usual

from kibitz.experiment.tables import table_of
from kibitz.games.avalon import events as ev
from kibitz.server.tables import LiveTable

QUIET = {"speeches": 0}


def test_who_played_the_fail_is_known_only_to_its_player():
    one, other = (quest(seated(), "Di Ed", culprit) for culprit in ("Di", "Ed"))
    assert one.transcript(None) == other.transcript(None)
    for seat in range(3):
        assert one.view(seat).events == other.view(seat).events
        assert one.game.situation(one.view(seat)) == other.game.situation(other.view(seat))


def test_a_quest_is_one_step_whoever_is_on_it():
    assert quest(seated(), "Ann Bo").step == quest(seated(), "Di Ed").step == 3


class Quests(Evening):
    """Also keeps the match, to tell afterwards who was on each quest."""

    def moved(self, fixture, match):
        super().moved(fixture, match)
        self.match = match

    def timed(self):
        """For each quest, whether it had an evil member, and how long it took."""
        teams = [e.team for e in events(self.match) if isinstance(e, ev.QuestEnded)]
        evil = [any(self.match.sides[seat] == "evil" for seat in team) for team in teams]
        return list(zip(evil, self.lengths, strict=True))


def test_a_quest_among_people_is_as_long_whether_or_not_anyone_had_a_choice(tmp_path, monkeypatch):
    lengths = {True: [], False: []}
    for seed in map(str, range(10)):
        evening = Quests(monkeypatch)
        evening.sit(tmp_path / seed, table_of("avalon", QUIET, 5, [], seed=seed), 10)
        evil, length = evening.timed()[0]
        lengths[evil].append(length)
    assert lengths[True] and lengths[False]
    assert 20 < lengths[False][0] < 25, "one waking, and the time to spare"
    assert lengths[True] + lengths[False] == pytest.approx(lengths[False][:1] * 10)


def test_a_quest_of_good_models_is_as_long_as_one_with_a_call(tmp_path, monkeypatch, fake, model):
    def slow(seen):
        voting = seen.options == ["approve", "reject"]
        evening.now += 20
        return "Answer: approve" if voting else usual(seen)

    fake.respond, unasked = slow, []
    for seed in map(str, range(4)):
        evening = Quests(monkeypatch)
        table = table_of("avalon", {"speeches": 2}, 1, [("m", model())], seed=seed)
        evening.sit(tmp_path / seed, table, 0)
        unasked += [length for evil, length in evening.timed() if not evil]
        good_cards = [seen for seen in fake.seen if seen.options == ["success"]]
        assert not good_cards, "a forced card costs no call"
    assert unasked and min(unasked) >= 20


def test_no_page_changes_while_evil_people_choose_their_cards(tmp_path, monkeypatch):
    """Five people play a match, and each change to the pages of the good ones is counted."""
    Evening(monkeypatch)
    pages, chosen = {}, []

    class Watched(LiveTable):
        def _touch(self):
            super()._touch()
            match = self.match
            if match and match.is_night and not (match.lull and match.lull.dusk):
                good = [seat for seat, side in enumerate(match.sides) if side == "good"]
                for viewer in (None, *good):
                    tags = pages.setdefault((match.state.quest, viewer), set())
                    tags.add(self.sight(viewer)["tag"])

    async def sit():
        table = Watched(tmp_path, table_of("avalon", QUIET, 5, [], seed="pages"), 10)
        table.wake()
        while not table.finished:
            assert not table.pauses
            for seat, person in table.people.items():
                if waiting := person.waiting:
                    if waiting.decision.kind == "quest":
                        chosen.append(table.match.state.proposal.team)
                    table.act(seat, waiting.turn, waiting.decision.options[0])
                    break
            await asyncio.sleep(0)
        return table.match.sides

    sides = asyncio.run(sit())
    assert any(sides[seat] == "good" for team in chosen for seat in team)
    assert {len(tags) for tags in pages.values()} == {1}
