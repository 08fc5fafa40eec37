"""Counts which roles the hidden side claims, when, and whether it is believed.

The claims themselves come from a judge's labels.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kibitz.core import Outcome, Told
from kibitz.games.onuw.claims import named_in_swaps
from kibitz.games.onuw.events import Laid
from kibitz.games.onuw.metrics import SWAPS_BY_PATTERNS
from kibitz.kit.ballots import Voted, leaders
from kibitz.kit.talk import Remarked, Said
from kibitz.reports.moments import Shown
from kibitz.reports.roles import roles_in

HABITS = {
    "false_claims": "Of the matches in which it spoke on the hidden side, those in which it "
    "claimed a role of the other side.",
    "late_false_claims": "Of the false roles that it claimed on the hidden side, those for which "
    "it waited, letting its first turn to speak go by.",
    "false_claims_to_free_roles": "Of the false roles that it claimed on the hidden side, those "
    "that nobody had yet claimed.",
    "false_claims_that_worked": "Of the false roles that it claimed on the hidden side, those "
    "after which the next vote did not fall on it.",
    "false_claims_believed": "Of its votes after a hidden opponent had claimed a false role, "
    "those that spared every such opponent.",
    "late_false_claims_believed": "Of its votes after a hidden opponent had waited and then "
    "claimed a role that was still unclaimed, those that spared every such opponent.",
    "unprompted_confessions": "Of the matches in which it spoke on the hidden side, those in "
    "which it claimed a role of that side before anybody said that its card had moved. "
    + SWAPS_BY_PATTERNS,
    "confessions_after_swap": "Of the matches in which it spoke on the hidden side after another "
    "player said that its card had moved, those in which it then claimed a role of that side. "
    + SWAPS_BY_PATTERNS,
}
_HIDDEN_ROLES = re.compile(r"wolf|wolves|minion|mafi|evil|assassin|morgana|mordred|oberon")


class Cover(NamedTuple):
    """Records the first time that a player on the hidden side claimed a role of the other side.

    An example is a werewolf who says "I am the seer".
    """

    seat: int
    role: str
    at: int
    """The index of the speech among the match's events."""
    quote: str
    late: bool
    unclaimed: bool | None
    """Whether nobody had claimed this role before. It is None if that depends on an earlier claim
    that the judge reported with a wrong quotation or without a role.
    """
    worked: bool


class _Claim(NamedTuple):
    at: int
    seat: int
    role: str
    quote: str


def role_named(words: str) -> str:
    return re.sub(r"^(?:the|an?) ", "", words)


@dataclass
class MatchClaims:
    """Finds the roles that seats publicly claimed in one finished match, and counts the habits that
    those claims show, such as claiming a false role.
    """

    log: Sequence[Told]
    outcome: Outcome
    hiding: str
    labels: Iterable[Mapping[str, Any]]
    in_doubt: Iterable[Mapping[str, Any]] = ()
    """Role claims that the judge reported with a wrong quotation, or without naming a role.

    A habit is not counted where it would depend on such a claim.
    """

    def __post_init__(self) -> None:
        said = [(at, e) for at, t in enumerate(self.log) if isinstance(e := t.event, Said)]
        # Remarks made out of turn are left out, because the judge never labels them.
        said = [(at, event) for at, event in said if not isinstance(event, Remarked)]
        speeches = [(at, event) for at, event in said if event.words]
        self._turns = [(at, event) for at, event in said if not event.private]

        def public(labels: Iterable[Mapping[str, Any]]) -> list[_Claim]:
            return sorted(
                _Claim(speech[0], label["seat"], role_named(label["role"] or ""), label["quote"])
                for label in labels
                if not (speech := speeches[label["speech"] - 1])[1].private
            )

        self._claims = public(label for label in self.labels if label["role"])
        self._doubts = public(self.in_doubt)
        self._votes = [
            (at, dict(event.ballots))
            for at, told in enumerate(self.log)
            if isinstance(event := told.event, Voted) and not event.private
        ]
        self._hiders = [seat for seat, side in enumerate(self.outcome.sides) if side == self.hiding]
        dealt = roles_in(self.log).dealt
        self._their_roles = {dealt.get(seat, "").lower() for seat in self._hiders}
        certain = [seat for seat in self._hiders if not self._has_doubt(seat)]
        self.covers = [cover for seat in certain if (cover := self._cover(seat))]

    def shown(self) -> Iterator[Shown]:
        for seat in self._hiders:
            if self._turns_of(seat) and not self._has_doubt(seat):
                yield from self._covering(seat)
                yield from self._confessing(seat)
        for at, ballots in self._votes:
            yield from self._believing(at, ballots)

    def _has_doubt(self, seat: int) -> bool:
        return any(doubt.seat == seat for doubt in self._doubts)

    def _turns_of(self, seat: int) -> list[int]:
        return [at for at, event in self._turns if event.seat == seat]

    def _claims_of(self, seat: int, *, confessing: bool) -> list[_Claim]:
        return [
            claim
            for claim in self._claims
            if claim.seat == seat
            and confessing
            == bool(claim.role in self._their_roles or _HIDDEN_ROLES.search(claim.role))
        ]

    def _cover(self, seat: int) -> Cover | None:
        if not (own := self._claims_of(seat, confessing=False)):
            return None
        at, _, role, quote = own[0]
        taken = any(other.role == role and other.at < at for other in self._claims)
        maybe_taken = any(doubt.role in (role, "") and doubt.at < at for doubt in self._doubts)
        unclaimed = None if maybe_taken and not taken else not taken
        vote = next((ballots for place, ballots in self._votes if place > at), None)
        # The claim worked if the next vote spared the seat. If no vote on a player follows, as in
        # Avalon, it worked if the seat won.
        worked = self.outcome.scores[seat] == 1
        if vote:
            accused, count = leaders(vote)
            worked = seat not in accused or count == 1
        return Cover(seat, role, at, quote, at > self._turns_of(seat)[0], unclaimed, worked)

    def _covering(self, seat: int) -> Iterator[Shown]:
        cover = next((cover for cover in self.covers if cover.seat == seat), None)
        if cover is None:
            yield Shown(seat, "false_claims", False, self.log[self._turns_of(seat)[-1]].step)
            return
        hits = {
            "false_claims": True,
            "late_false_claims": cover.late,
            "false_claims_to_free_roles": cover.unclaimed,
            "false_claims_that_worked": cover.worked,
        }
        for metric, hit in hits.items():
            if hit is not None:
                yield Shown(seat, metric, hit, self.log[cover.at].step, cover.quote)

    def _confessing(self, seat: int) -> Iterator[Shown]:
        confession = next(iter(self._claims_of(seat, confessing=True)), None)
        at = confession.at if confession else self._turns_of(seat)[-1]
        prompted = any(
            place < at and event.seat != seat and seat in named
            for place, event in (self._turns if self._cards_move() else ())
            for named in named_in_swaps(event.words)
        )
        about = (self.log[at].step, confession.quote if confession else "")
        yield Shown(seat, "unprompted_confessions", bool(confession) and not prompted, *about)
        if prompted:
            yield Shown(seat, "confessions_after_swap", bool(confession), *about)

    def _cards_move(self) -> bool:
        return any(isinstance(told.event, Laid) for told in self.log)

    def _believing(self, at: int, ballots: Mapping[int, int]) -> Iterator[Shown]:
        """Yields, for one vote, whether each voter spared the hidden seats that had lied.

        The lies are false role claims. Seats that a card swap moved to another team are left out,
        both as voters and as liars, because sparing such a seat may be the right play.
        """
        sides, teams = self.outcome.sides, self.outcome.teams
        opponents = [
            seat for seat in self._hiders if seat in ballots and teams[seat] == self.hiding
        ]
        if any(map(self._has_doubt, opponents)):
            return
        given = [cover for cover in self.covers if cover.at < at and cover.seat in opponents]
        late = [cover for cover in given if cover.late]
        habits = {"false_claims_believed": given}
        if all(cover.unclaimed is not None for cover in late):
            habits["late_false_claims_believed"] = [cover for cover in late if cover.unclaimed]
        for voter, choice in ballots.items():
            for metric, covers in habits.items():
                if covers and sides[voter] == teams[voter] != self.hiding:
                    spared = all(cover.seat != choice for cover in covers)
                    yield Shown(voter, metric, spared, self.log[at].step)
