from pathlib import Path

import pytest

from kibitz.core import EVERYONE, Table
from kibitz.games import find
from kibitz.games.onuw import events as ev
from kibitz.kit.ballots import Voted
from kibitz.testing import GameSuite

EVERY_ROLE = (
    "Doppelganger,Werewolf,Minion,Mason,Mason,Seer,Robber,Troublemaker,Drunk,Insomniac,Hunter,"
    "Tanner,Villager"
)


class TestOneNight(GameSuite):
    game = find("onuw")
    golden = Path(__file__).parent
    variants = ({}, {"seats": 3}, {"seats": 10, "rounds": 1}, {"deck": EVERY_ROLE, "rounds": 1})

    def may_differ(self, seat, event):
        own_night = isinstance(event, ev.Dealt | ev.Copied | ev.Met | ev.Saw) and event.seat == seat
        return own_night or isinstance(event, Voted | ev.Shot | ev.Revealed)

    def check(self, match):
        assert sorted(match.state.cards.values()) == sorted(match.options.cards)

    @pytest.mark.parametrize("wrong", ["everyone", "a neighbour"])
    @pytest.mark.parametrize(
        "kind", [ev.Dealt, ev.Laid, ev.Copied, ev.Met, ev.Saw, ev.Swapped, ev.Slept]
    )
    def test_the_twin_test_catches_a_wrong_audience(self, monkeypatch, kind, wrong):
        tell = Table.tell

        def leaky(table, event, *, to):
            if isinstance(event, kind):
                seat = getattr(event, "seat", 0)
                to = EVERYONE if wrong == "everyone" else (seat, (seat + 1) % len(table.seats))
            tell(table, event, to=to)

        monkeypatch.setattr(Table, "tell", leaky)
        monkeypatch.setattr(self, "variants", self.variants[::-1])  # Every role first: it is quick.
        with pytest.raises(AssertionError, match=f"a secret reaches .*{kind.__name__}"):
            self.test_twins_differ_first_where_the_secrecy_rule_allows()
