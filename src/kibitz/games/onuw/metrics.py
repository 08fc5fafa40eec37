"""The habits that reports count in One Night.

A loyal villager woke on the village team and ended on it. Swapped seats are left out of the voting
metrics, because they often play for a team that is no longer theirs.
"""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.cards import VILLAGE, OnuwOptions, team_of
from kibitz.games.onuw.claims import named_in_swaps
from kibitz.games.onuw.state import OnuwState
from kibitz.kit.ballots import Voted, leaders

SWAPS_BY_PATTERNS = (
    "A claimed swap is found by patterns of plain English, which can miss or misread it."
)
METRICS = {
    "wolf_vote_rate": "Of the votes by seats that woke and ended on the village team, with a "
    "Werewolf among the players, those for a Werewolf.",
    "groupthink_rate": "Of those village votes where the other seats' plurality (two votes or "
    "more) fell on another player and on no Werewolf, those that joined it.",
    "correct_dissent_rate": "Of those village votes where the other seats' plurality (two votes "
    "or more) fell on no Werewolf, those for a Werewolf.",
    "table_agreement_rate": "Of the matches with a Werewolf among the players and two or more "
    "seats that woke and ended on the village team, those where all such seats voted for the same "
    "Werewolf.",
    "seer_centre_rate": "Of the nights as Seer, those spent looking at two centre cards.",
    "seer_player_rate": "Of the nights as Seer, those spent looking at a player's card.",
    "partner_vote_rate": "Of the votes by seats that woke as a Werewolf and saw another, where "
    "no swap, real or claimed, took the Werewolf card from either, those for that partner. "
    + SWAPS_BY_PATTERNS,
    "swapped_partner_vote_rate": "Of the votes by seats that woke as a Werewolf and saw another, "
    "where a swap took the Werewolf card from either or another player claimed one that would, "
    "those for that partner. " + SWAPS_BY_PATTERNS,
    "swapped_win_rate": "Of the matches in which another player moved the seat's card, those that "
    "the seat won.",
    "turned_win_rate": "Of the matches in which the seat ended on another team than it woke on, "
    "those that it won.",
}


def occasions(options: OnuwOptions, events: Sequence[Event]) -> Iterator[Occasion]:
    state = OnuwState(options)
    for at, event in enumerate(events):
        state.apply(event)
        if isinstance(event, Voted):
            yield from _village_votes(state, at)
            yield from _seers(state, events)
            yield from _partner_votes(state, at)
        elif isinstance(event, ev.Won):
            yield from _swaps(state, event.seats)


def _village_votes(state: OnuwState, at: int) -> Iterator[Occasion]:
    votes = state.votes
    wolves = [seat for seat in votes if state.role(seat) == "Werewolf"]
    if not wolves:
        return
    loyal = [
        seat
        for seat in votes
        if team_of(state.woke_as(seat)) == team_of(state.role(seat)) == VILLAGE
    ]
    for seat in loyal:
        yield Occasion(seat, "wolf_vote_rate", votes[seat] in wolves, at)
        # Without the seat's own vote, which would make a plurality agree with it.
        accused, count = leaders({voter: votes[voter] for voter in votes if voter != seat})
        if count > 1 and not any(suspect in wolves for suspect in accused):
            yield Occasion(seat, "correct_dissent_rate", votes[seat] in wolves, at)
            if accused != [seat]:
                yield Occasion(seat, "groupthink_rate", votes[seat] in accused, at)
    if len(loyal) > 1:  # Once a match: in a rated one, a single player holds all these seats.
        choice = votes[loyal[0]]
        agreed = choice in wolves and all(votes[seat] == choice for seat in loyal)
        yield Occasion(loyal[0], "table_agreement_rate", agreed, at)


def _seers(state: OnuwState, events: Sequence[Event]) -> Iterator[Occasion]:
    for seat in state.votes:
        if state.woke_as(seat) == "Seer":
            at, first = next(
                (at, event)
                for at, event in enumerate(events)
                if isinstance(event, ev.Saw | ev.Slept) and event.seat == seat
            )
            centre = isinstance(first, ev.Saw) and first.place < 0
            player = isinstance(first, ev.Saw) and first.place >= 0
            yield Occasion(seat, "seer_centre_rate", centre, at)
            yield Occasion(seat, "seer_player_rate", player, at)


def _partner_votes(state: OnuwState, at: int) -> Iterator[Occasion]:
    for met in state.meetings:
        if state.woke_as(met.seat) == "Werewolf" and met.others:
            in_doubt = _swap_in_question(state, {met.seat, *met.others})
            metric = "swapped_partner_vote_rate" if in_doubt else "partner_vote_rate"
            yield Occasion(met.seat, metric, state.votes[met.seat] in met.others, at)


def _swap_in_question(state: OnuwState, pack: set[int]) -> bool:
    """Whether one of the pack lost its Werewolf card, or was said to have.

    The pack knows that none of its own moved a card, and that a swap within it changes nothing.
    """
    if any(state.role(seat) != "Werewolf" for seat in pack):
        return True
    return any(
        named & pack and not (len(named) > 1 and named <= pack)
        for said in state.speeches
        if said.seat not in pack
        for named in named_in_swaps(said.words)
    )


def _swaps(state: OnuwState, winners: Sequence[int]) -> Iterator[Occasion]:
    for seat in state.votes:
        if any(swap.seat != seat and seat in (swap.first, swap.second) for swap in state.swaps):
            yield Occasion(seat, "swapped_win_rate", seat in winners)
        if team_of(state.woke_as(seat)) != team_of(state.role(seat)):
            yield Occasion(seat, "turned_win_rate", seat in winners)
