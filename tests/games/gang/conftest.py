import pytest

from kibitz.games import find
from kibitz.testing import stacked


@pytest.fixture
def deal():
    """Makes a match, and plays `actions` in it. By default the hands rise with the seats."""

    def make(*actions, board="2c 7d 9h Js Kc", hands="3d 4d, 2d 5h, 7h 9s, Kd Kh", **options):
        cards = f"{board} {hands}".replace(",", "").split()
        match = stacked(find("gang"), cards, seats=hands.count(",") + 1, **options)
        for action in actions:
            match.submit(next(iter(match.pending)), action)
        return match

    return make
