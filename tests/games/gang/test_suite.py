from pathlib import Path

from kibitz.games import find
from kibitz.games.gang import events as ev
from kibitz.testing import GameSuite


class TestGang(GameSuite):
    game = find("gang")
    golden = Path(__file__).parent
    variants = ({}, {"seats": 2}, {"seats": 6}, {"seats": 3, "rounds": 2})

    def may_differ(self, seat, event):
        own_hand = isinstance(event, ev.Dealt) and event.seat == seat
        return own_hand or isinstance(event, ev.BoardDealt | ev.Showed)

    def check(self, match):
        state = match.state
        cards = [*state.board, *(card for hand in state.hands for card in hand)]
        assert len(set(cards)) == len(cards) == 5 + 2 * state.seats
        held = [token for token in state.tokens if token is not None]
        assert sorted(held + state.pool) == list(range(state.seats))
        assert 1 <= state.round <= match.options.rounds
        if match.outcome is None:
            assert list(match.pending) == [len(state.history) % state.seats]
            assert state.pool
            # The twin test lets a showdown through, so check here that none comes early.
            for seat in range(state.seats):
                assert [hand for hand in match.view(seat).state.hands if hand] == [
                    state.hands[seat]
                ]
        else:
            assert set(match.outcome.scores) in ({0}, {1})
            assert match.outcome.rounds == -(-len(state.history) // state.seats)
