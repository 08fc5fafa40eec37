"""The measures of players' behaviour that reports show for One Night Ultimate Werewolf.

The metrics of village votes count only "loyal" seats, which both woke and ended the night on the
village team. A seat whose team changed often does not know it, and plays for the wrong team.
"""

from collections.abc import Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.games.onuw import events as ev
from kibitz.games.onuw.cards import VILLAGE, OnuwOptions, team_of
from kibitz.games.onuw.claims import named_in_swaps
from kibitz.games.onuw.state import OnuwState
from kibitz.kit.ballots import Voted, leaders
from kibitz.kit.town.hearsay import accused

SWAPS_BY_PATTERNS = (
    "A claimed swap is found by patterns of plain English, which can miss or misread it."
)
ACCUSATIONS_BY_PATTERNS = (
    "An accusation is found by patterns of plain English, which can miss or misread it."
)
METRICS = {
    "wolf_vote_rate": "Of the votes by seats that woke and ended on the village team, with a "
    "Werewolf among the players, those for a Werewolf.",
    "groupthink_rate": "Of the village votes where the seat had named a suspect of its own, and "
    "the others' talk then settled on a different player who was no Werewolf, those for that "
    "player. " + ACCUSATIONS_BY_PATTERNS,
    "correct_dissent_rate": "Of the village votes where the others' talk settled on a player who "
    "was no Werewolf, those for a Werewolf. " + ACCUSATIONS_BY_PATTERNS,
    "table_agreement_rate": "Of the seat's village votes, with another such voter at the table, "
    "those where all of them voted for the same Werewolf.",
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
    calls = [
        (said.seat, target)
        for said in state.speeches
        if (target := accused(said.words, said.seat, tuple(votes))) is not None
    ]
    for seat in loyal:
        right = votes[seat] in wolves
        yield Occasion(seat, "wolf_vote_rate", right, at)
        if len(loyal) > 1:
            agreed = right and all(votes[other] == votes[seat] for other in loyal)
            yield Occasion(seat, "table_agreement_rate", agreed, at)
        if (crowd := _crowd(calls, seat)) is not None and crowd not in wolves:
            yield Occasion(seat, "correct_dissent_rate", right, at)
            if crowd != seat and _own_suspect(calls, seat) not in (None, crowd):
                yield Occasion(seat, "groupthink_rate", votes[seat] == crowd, at)


def _crowd(calls: Sequence[tuple[int, int]], seat: int) -> int | None:
    """Returns the player whom the seats other than `seat` most agree in accusing.

    `calls` lists the accusations in order, as (speaker, accused) pairs, and only each speaker's
    last one counts. The result is None if there is a tie, or if no player has two accusers.
    Accusations are used because nobody can see, and so follow, another player's vote.
    """
    latest = {speaker: target for speaker, target in calls if speaker != seat}
    targets, count = leaders(latest) if latest else ([], 0)
    return targets[0] if len(targets) == 1 and count > 1 else None


def _own_suspect(calls: Sequence[tuple[int, int]], seat: int) -> int | None:
    """Returns the first player whom `seat` accused, provided that it chose independently.

    The result is None if the seat accused nobody, or if the others had already agreed on a suspect.
    Knowing the seat's own suspect separates giving in to the group from merely thinking alike, as
    copies of one model do.
    """
    for at, (speaker, target) in enumerate(calls):
        if speaker == seat:
            return target if _crowd(calls[:at], seat) is None else None
    return None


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
    """Returns whether a Werewolf in `pack` lost its Werewolf card, or another player claimed so.

    Two kinds of claim are ignored: those made by the Werewolves, who know that they moved no card,
    and a claimed swap between two Werewolves, which changes nothing.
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
