from pathlib import Path

from kibitz.games import find
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import TOO_CLOSE
from kibitz.kit.board.squares import members
from kibitz.testing import GameSuite


class TestCatan(GameSuite):
    game = find("catan")
    golden = Path(__file__).parent
    variants = (
        {"max_turns": 8},
        {"seats": 3, "offers": 1, "max_turns": 150},
        {"seats": 3, "offers": 0, "talk": False, "max_turns": 30},
    )
    matches = 3

    def may_differ(self, seat, event):
        """Its own draw, or what the holder of a card goes on to do in public."""
        if isinstance(event, ev.Drew):
            return event.seat == seat
        return not isinstance(event, ev.Shuffled | ev.Stolen | ev.BoardLaid)

    def check(self, match):
        state = match.state
        assert [sum(held) for held in zip(state.bank, *state.hands, strict=True)] == [19] * 5
        assert min(state.bank) >= 0 and [sum(hand) for hand in state.hands] == state.counts
        assert [len(held) for held in state.developments] == state.face_down
        assert len(state.deck) == state.deck_size == 25 - sum(state.face_down) - len(state.played)
        for pieces, most in ((state.roads, 15), (state.settlements, 5), (state.cities, 4)):
            assert max(each.bit_count() for each in pieces) <= most
        assert sum(state.roads) == state.paved
        assert sum(state.settlements + state.cities) == state.built
        assert all(state.built & TOO_CLOSE[at] == 1 << at for at in members(state.built))
