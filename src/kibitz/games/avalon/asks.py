"""The questions that Avalon asks a seat, and the accepted forms of answer.

The first line of each question gives the seat's secret knowledge and the score. The last line is
the question itself, which makes sense without the first line.
"""

from collections.abc import Iterable, Iterator

from kibitz.core import Decision, View, name, names
from kibitz.games.avalon import events as ev
from kibitz.games.avalon import teams
from kibitz.games.avalon.roles import EVIL, PROPOSALS, QUESTS_TO_WIN, side_of, titled
from kibitz.games.avalon.state import AvalonState
from kibitz.kit.ballots import naming

APPROVE, REJECT = "approve", "reject"
SUCCESS, FAIL = "success", "fail"
_SPELLINGS = {
    APPROVE: ("approved", "approval", "accept", "yes", "aye", "yea", "in favour", "in favor"),
    REJECT: ("rejected", "rejection", "disapprove", "no", "nay", "against"),
    SUCCESS: ("succeed", "pass"),
    FAIL: ("failure", "sabotage"),
}
_MOVES = (APPROVE, REJECT, SUCCESS, FAIL)


def situation(view: View[AvalonState]) -> str:
    return " ".join([_secrets(view.state, view.seat), *_record(view.state)])


def team(state: AvalonState, leader: int) -> Decision:
    seats, size = len(state.seats), state.team_size
    ask = (
        f"You lead proposal {state.rejections + 1} of {PROPOSALS} for quest {state.quest}. "
        f"{_sinks(state)} Propose a team of {size} players."
    )
    return Decision(
        leader,
        "team",
        _prompt(state, leader, ask),
        teams.every_team(seats, size),
        described=f"Give {size} different names on one line, in any order, out of "
        f"{names(state.seats)}. Your own may be among them.",
        composed=teams.composed(seats, size, leader),
    )


def debate(state: AvalonState, seat: int, number: int) -> str:
    assert state.proposal
    ask = (
        f"{state.proposal.text()} It is your turn to speak to the whole table: speech {number} of "
        f"{state.options.speeches} before the vote."
    )
    return _prompt(state, seat, ask)


def vote(state: AvalonState, seat: int) -> Decision:
    assert state.proposal
    otherwise = f"{name(state.clockwise(state.proposal.leader)[1])} leads next"
    if state.proposal.number == PROPOSALS:
        otherwise = "evil wins the game"
    ask = (
        f"{state.proposal.text()} {_sinks(state)} If the team is rejected, {otherwise}. "
        "Vote on the team."
    )
    return Decision(
        seat,
        "vote",
        _prompt(state, seat, ask),
        (APPROVE, REJECT),
        secret=True,
        spellings=_SPELLINGS.__getitem__,
        fillers=("vote", "voting", "am", "m", "this", "it", "team", "proposal", "proposed", "on"),
        move_words=_MOVES,
    )


def card(state: AvalonState, seat: int) -> Decision:
    assert state.proposal
    ask = (
        f"The team on quest {state.quest} is {names(state.proposal.team)}. {_sinks(state)} "
        "Play your card in secret."
    )
    return Decision(
        seat,
        "quest",
        _prompt(state, seat, ask),
        (SUCCESS, FAIL) if side_of(state.roles[seat]) == EVIL else (SUCCESS,),
        secret=True,
        spellings=_SPELLINGS.__getitem__,
        fillers=("a", "card", "playing", "am", "m", "this", "it", "quest", "mission", "vote"),
        move_words=_MOVES,
    )


def examine(state: AvalonState, seat: int, candidates: Iterable[int]) -> Decision:
    ask = (
        "You hold the Lady of the Lake. Choose a player to examine: you alone learn their side, "
        "and they take the Lady."
    )
    verbs = ("examine", "check", "inspect", "investigate", "player", "use", "lady", "on")
    options = tuple(map(name, candidates))
    return Decision(seat, "lady", _prompt(state, seat, ask), options, fillers=verbs)


def report(state: AvalonState, seat: int, target: int) -> str:
    ask = f"You have examined {name(target)}. It is your turn to speak to the whole table."
    return _prompt(state, seat, ask)


def confer(state: AvalonState, seat: int) -> str:
    role = state.options.assassin_role
    who = "you name" if state.roles[seat] == role else f"{titled(role)} names"
    ask = f"It is your turn to speak aloud, before {who} one player as Merlin."
    return _prompt(state, seat, ask)


def assassinate(state: AvalonState, seat: int, candidates: Iterable[int]) -> Decision:
    ask = "Name one player as Merlin. Evil wins if you are right, and good wins if you are wrong."
    verbs = ("assassinate", "kill", "name", "target", "guess", "player", "as", "merlin")
    return naming(seat, "assassination", _prompt(state, seat, ask), candidates, verbs)


def _prompt(state: AvalonState, seat: int, ask: str) -> str:
    return f"{_secrets(state, seat)} {_score(state)}\n{ask}"


def _secrets(state: AvalonState, seat: int) -> str:
    role = state.roles[seat]
    who = f"You are {name(seat)}, secretly {titled(role)} ({side_of(role)})."
    return " ".join([who, *(sight.text() for sight in state.shown[seat])])


def _score(state: AvalonState) -> str:
    return f"Quests so far: {state.successes} succeeded, {state.failures} failed."


def _sinks(state: AvalonState) -> str:
    return f"It takes {ev.fail_cards(state.fails_needed)} to fail this quest."


def _record(state: AvalonState) -> Iterator[str]:
    """Yields sentences that sum up the game: past quests, uses of the Lady of the Lake, and this
    quest's rejected teams.
    """
    approved = (each for each in state.votes if each.result.approved)
    for quest, (proposal, result) in zip(state.quests, approved, strict=False):
        against = names(result.reject) or "nobody"
        yield f"{quest.text()[:-1]} (proposed by {name(proposal.leader)}; {against} voted against)."
    for holder, target in zip(state.ladies, state.ladies[1:], strict=False):
        yield f"{name(holder)} examined {name(target)}."
    if max(state.successes, state.failures) == QUESTS_TO_WIN:
        if state.conferring:
            yield ev.Conferred(state.conferring).text()
        return
    if state.ladies:
        yield f"{name(state.ladies[-1])} holds the Lady of the Lake."
    for proposal, result in state.votes:
        if proposal.quest == state.quest and not result.approved:
            yield f"{proposal.text()[:-1]} (rejected by {names(result.reject)})."
    if state.leader is not None:
        yield f"{name(state.leader)} leads. Quest {state.quest} takes {state.team_size} players."
