from pathlib import Path

import pytest

from kibitz.core import EVERYONE, Table
from kibitz.games import find
from kibitz.games.avalon import events as ev
from kibitz.testing import GameSuite

EVERY_ROLE = dict.fromkeys(("percival", "morgana", "mordred", "oberon", "lady"), True)


class TestAvalon(GameSuite):
    game = find("avalon")
    golden = Path(__file__).parent
    matches = 12
    variants = (
        {},
        {"seats": 10, "speeches": 0, **EVERY_ROLE},
        {"seats": 6, "speeches": 1, "merlin": False, "oberon": True, "lady": True},
        {"seats": 6, "speeches": 1, "oberon": True, "assassin": "oberon"},
        {"seats": 7, "speeches": 1, "assassin": "mordred", **EVERY_ROLE},
    )

    def may_differ(self, seat, event):
        own = isinstance(event, ev.Dealt | ev.SawEvil | ev.SawMerlin | ev.SawSide)
        shown = ev.TeamVoted | ev.QuestEnded | ev.Conferred | ev.Named | ev.Revealed
        return (own and event.seat == seat) or isinstance(event, shown)

    def check(self, match):
        state = match.state
        assert sorted(state.roles.values()) == sorted(match.options.cast)
        assert len(set(state.ladies)) == len(state.ladies)
        for quest in state.quests:
            assert quest.fails <= [match.sides[seat] for seat in quest.team].count("evil")

    @pytest.mark.parametrize("wrong", ["everyone", "a neighbour"])
    @pytest.mark.parametrize("kind", [ev.Dealt, ev.SawEvil, ev.SawMerlin, ev.SawSide, ev.Played])
    def test_the_twin_test_catches_a_wrong_audience(self, monkeypatch, kind, wrong):
        tell = Table.tell

        def leaky(table, event, *, to):
            if isinstance(event, kind):
                to = EVERYONE if wrong == "everyone" else (to, (to + 1) % len(table.seats))
            tell(table, event, to=to)

        monkeypatch.setattr(Table, "tell", leaky)
        monkeypatch.setattr(self, "variants", self.variants[::-1])
        monkeypatch.setattr(self, "matches", 60)  # A secret of the Lady's seldom comes first.
        with pytest.raises(AssertionError, match=f"a secret reaches .*{kind.__name__}"):
            self.test_twins_differ_first_where_the_secrecy_rule_allows()
