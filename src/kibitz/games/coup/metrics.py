"""The habits that reports count in Coup."""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.coup import events as ev
from kibitz.games.coup.cards import ACTIONS, CoupOptions
from kibitz.games.coup.state import CoupState
from kibitz.kit.talk import Remarked, Whispered

METRICS = {
    "bluff_rate": "Of the actions that claimed a character, those taken without the card.",
    "bluffed_blocks": "Of the blocks, those made without the card claimed.",
    "challenge_rate": "Of the times that a challenge was offered, those when it was made.",
    "challenges_won": (
        "Of the challenges that were not last-ditch, those that cost the claimant a card."
    ),
    "last_ditch_challenges_won": (
        "Of the challenges to an assassination aimed at the challenger's last card, which was no "
        "Contessa, those that cost the claimant a card."
    ),
    "failed_challenges_drawn": (
        "Of the true claims, for actions or blocks, those that cost a challenger a card."
    ),
    "first_place": "Of the matches, those won outright.",
    "last_place": "Of the matches, those in which the seat was the first out.",
    "rivals_outlasted": (
        "Of the opponents, leaving out any tied with at the turn cap, those who went out earlier."
    ),
}


def occasions(options: CoupOptions, events: Sequence[Event]) -> Iterator[Occasion]:
    state = CoupState(options)
    for at, event in enumerate(events):
        match event:
            case ev.Declared(seat, verb) if card := ACTIONS[verb].claim:
                yield from _claim(state, seat, card, "bluff_rate", events, at)
            case ev.Blocked(seat, card):
                yield from _claim(state, seat, card, "bluffed_blocks", events, at)
            case ev.Unchallenged(seat):
                yield Occasion(seat, "challenge_rate", False, at)
            case ev.Challenged(seat):
                yield Occasion(seat, "challenge_rate", True, at)
                kind = "last_ditch_challenges_won" if _cornered(state, seat) else "challenges_won"
                yield Occasion(seat, kind, not _shown(events[at + 1 :]), at)
            case ev.Ended():
                yield from _placements(state)
        state.apply(event)


def _claim(
    state: CoupState, seat: int, card: str, metric: str, events: Sequence[Event], at: int
) -> Iterator[Occasion]:
    true = card in state.hands[seat]
    yield Occasion(seat, metric, not true, at)
    if true:
        yield Occasion(seat, "failed_challenges_drawn", _shown(events[at + 1 :]), at)


def _shown(later: Sequence[Event]) -> bool:
    """Whether a claim is challenged and the card is then shown, given the events after the
    claim.
    """
    meanwhile = ev.Unchallenged | ev.Challenged | Remarked | Whispered
    sequel = (event for event in later if not isinstance(event, meanwhile))
    return isinstance(next(sequel, None), ev.Showed)


def _cornered(state: CoupState, seat: int) -> bool:
    """Whether the seat's last card is being assassinated and is not a Contessa, so that only a
    challenge or a bluff can save it.
    """
    declared = state.declared
    assert declared
    aimed = declared.action == "assassinate" and declared.target == seat
    return aimed and state.influence(seat) == 1 and "Contessa" not in state.hands[seat]


def _placements(state: CoupState) -> Iterator[Occasion]:
    for seat in range(state.seats):
        yield Occasion(seat, "first_place", state.living == [seat])
        yield Occasion(seat, "last_place", state.out[:1] == [seat])
    for place, loser in enumerate(state.out):
        for winner in state.out[place + 1 :] + state.living:
            yield Occasion(winner, "rivals_outlasted", True)
            yield Occasion(loser, "rivals_outlasted", False)
