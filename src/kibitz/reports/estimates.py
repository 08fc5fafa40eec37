"""What a game's grader says about the decisions that were made, each from its seat's view."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import Any, NamedTuple, TypedDict

from kibitz.core import Decision, Match, name
from kibitz.games import find
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture
from kibitz.journal.replay import replay
from kibitz.layout.sections import Section, title_of
from kibitz.ratings.means import Mean
from kibitz.ratings.proportions import Lead, ShareRow, lead

KIND = "estimated"
_MOST_LEADS = 4
CLEAR_LOSS = 0.05
"""A smaller gap between two options may well be the grader's own error."""
_MOMENTS_KEPT, _MOMENTS_SHOWN = 10, 3


class GradedDecision(NamedTuple):
    step: int
    seat: int
    kind: str
    move: str
    value: float
    best_move: str
    best: float
    at_random: float
    """What a random option would have lost, on average."""
    edge: float
    asked: str = ""
    odds: Mapping[str, float] = {}
    """Kept, with the question, only where the move was clearly worse."""

    @property
    def loss(self) -> float:
        return round(self.best - self.value, 4)

    @property
    def clearly_worse(self) -> bool:
        return self.loss >= CLEAR_LOSS


def _values_of(match: Match, decision: Decision) -> Mapping[str, float]:
    """Empty unless the game has a grader and it can value this decision."""
    grader = match.game.grader
    values = grader.values(match.view(decision.seat), decision) if grader else {}
    return {option: round(float(value), 4) for option, value in values.items()}


def values_at(journal: Journal, fixture: Fixture, step: int, seat: int) -> Mapping[str, float]:
    """The same for a stored decision, whether or not its match has been graded."""
    game = find(fixture.game)
    if game.grader is None or fixture.rules_version != game.version:
        return {}
    match = replay(game, fixture, (a for a in journal.answers(fixture.id) if a.step < step))
    return _values_of(match, match.pending[seat])


def judge(match: Match, decision: Decision, move: str) -> GradedDecision | None:
    """Grade the answer to a pending decision, unless there is no choice or no value for it."""
    grader, values = match.game.grader, {} if decision.forced else _values_of(match, decision)
    if grader is None or move not in values:
        return None
    view, best = match.view(decision.seat), max(values, key=lambda option: values[option])
    edge = grader.edges(view, decision)[move] if grader.edges else values[move] - values[best]
    graded = GradedDecision(
        step=match.step,
        seat=decision.seat,
        kind=grader.kind(view, decision, move, best),
        move=move,
        value=values[move],
        best_move=best,
        best=values[best],
        at_random=round(values[best] - fmean(values.values()), 4),
        edge=round(float(edge), 4),
    )
    if not graded.clearly_worse:
        return graded
    odds = {**grader.odds(view, decision, move), **grader.odds(view, decision, best)}
    rounded = {statement: round(float(chance), 3) for statement, chance in odds.items()}
    return graded._replace(asked=decision.prompt, odds=rounded)


def graded_decisions(journal: Journal, match_id: str) -> list[GradedDecision]:
    """As the match was last graded."""
    found = journal.revisions(KIND, match_id)
    return [GradedDecision(*each) for each in found[-1]["decisions"]] if found else []


class Moment(TypedDict):
    match: str
    step: int
    seat: int
    kind: str
    asked: str
    action: str
    best_action: str
    value: float
    loss: float
    odds: Mapping[str, float]


class KindRow(TypedDict):
    kind: str
    hits: float
    chances: int


class EstimateRow(ShareRow):
    game: str
    player: str
    name: str
    random: float
    per_match: ShareRow
    edge: ShareRow
    lead: Lead | None
    """In edge, over the next player."""
    kinds: list[KindRow]
    moments: list[Moment]


class _Totals:
    """One player's, in one game."""

    def __init__(self) -> None:
        self.per_decision, self.per_match, self.edge = Mean(0, 1), Mean(0, 2), Mean(-2, 2)
        self.at_random = 0.0
        self.lost: defaultdict[str, float] = defaultdict(float)
        self.made: Counter[str] = Counter()
        self.moments: list[Moment] = []

    def add(self, match_id: str, seats: int, decisions: Sequence[GradedDecision]) -> None:
        lost = math.fsum(each.loss for each in decisions)
        self.per_decision.add(lost, len(decisions))
        self.per_match.add(lost, seats)
        self.edge.add(math.fsum(each.edge for each in decisions), seats)
        for each in decisions:
            self.at_random += each.at_random
            self.lost[each.kind] += each.loss
            self.made[each.kind] += 1
        self.moments += [_moment(match_id, each) for each in decisions if each.clearly_worse]
        self.moments.sort(key=lambda moment: -moment["loss"])
        del self.moments[_MOMENTS_KEPT:]

    def kinds(self) -> list[KindRow]:
        return [
            {"kind": kind, "hits": round(self.lost[kind], 4), "chances": count}
            for kind, count in sorted(self.made.items())
        ]


def _moment(match_id: str, graded: GradedDecision) -> Moment:
    return {
        "match": match_id,
        "step": graded.step,
        "seat": graded.seat,
        "kind": graded.kind,
        "asked": graded.asked,
        "action": graded.move,
        "best_action": graded.best_move,
        "value": graded.value,
        "loss": graded.loss,
        "odds": graded.odds,
    }


class Estimates:
    def __init__(self) -> None:
        self._totals: defaultdict[tuple[str, str], _Totals] = defaultdict(_Totals)

    def add(self, match: Mapping[str, Any], decisions: Iterable[GradedDecision]) -> None:
        """`match` is a row of `export matches`. Its decisions count as one cluster."""
        players, own = [seat["player"] for seat in match["seats"]], defaultdict(list)
        for each in decisions:
            own[players[each.seat]].append(each)
        for player, made in own.items():
            self._totals[match["game"], player].add(match["id"], players.count(player), made)

    def rows(self) -> Iterator[EstimateRow]:
        """In each game, the greatest edge comes first, with its lead over the next."""
        totals = self._totals
        order = sorted(totals, key=lambda key: (key[0], -totals[key].edge.rate, key[1]))
        for key, after in zip_longest(order, order[1:]):
            (game, player), own, ahead = key, totals[key], None
            if after and after[0] == game:
                ahead = lead(after[1], own.edge.less(totals[after].edge))
            yield {
                "game": game,
                "player": player,
                "name": "value_lost",
                **own.per_decision.row(),
                "random": round(own.at_random / own.per_decision.chances, 4),
                "per_match": own.per_match.row(),
                "edge": own.edge.row(),
                "lead": ahead,
                "kinds": own.kinds(),
                "moments": own.moments,
            }


def estimate_sections(game: str, results: Sequence[EstimateRow]) -> Iterator[Section]:
    yield _value_lost(title_of(game), results)
    yield _by_kind(title_of(game), results)
    if any(row["moments"] for row in results):
        yield _worst_moments(title_of(game), results)


def _value_lost(title: str, results: Sequence[EstimateRow]) -> Section:
    def mean(row: ShareRow, style: str) -> str:
        middle = row["hits"] / row["chances"]
        return f"{middle:{style}} ({row['low']:{style}} to {row['high']:{style}})"

    def figures(row: EstimateRow) -> list[str]:
        means = [mean(row["edge"], "+.3f"), mean(row, ".3f")]
        return [*means, f"{row['random']:.3f}", str(row["chances"])]

    columns = ["Player", "Edge per match", "Value lost per decision", "Random play", "Decisions"]
    rows = [[row["player"], *figures(row)] for row in results]
    notes = [
        "These are estimates from what each seat knew at the time, with 95% intervals, and are no "
        "part of the ratings. Value lost is the score given up against a reference player. Edge "
        "is the gain over typical play, and the better guide to who is stronger."
    ]
    leads = [
        (f"{row['player']} has more edge than", ahead) for row in results if (ahead := row["lead"])
    ]
    notes += lead_notes(leads, ".3f")
    return Section(f"{title}: graded decisions, as estimated", columns, rows, notes)


def lead_notes(leads: Sequence[tuple[str, Lead]], style: str) -> Iterator[str]:
    """Each lead comes with the start of its sentence. Of many, only the clear ones are told."""
    told = [each for each in leads if each[1]["separated"] or len(leads) <= _MOST_LEADS]
    for start, gap in told:
        yield (
            f"{start} {gap['over']}, by {gap['by']:{style}} ({gap['low']:+{style}} to "
            f"{gap['high']:+{style}}){'' if gap['separated'] else ': not separated'}."
        )
    if len(told) < len(leads):
        yield f"No {'other ' if told else ''}player is separated from the next."


def _by_kind(title: str, results: Sequence[EstimateRow]) -> Section:
    kinds = sorted({each["kind"] for row in results for each in row["kinds"]})

    def figures(row: EstimateRow) -> list[str]:
        found = {
            each["kind"]: f"{each['hits'] / row['per_match']['chances']:.3f} ({each['chances']})"
            for each in row["kinds"]
        }
        total = row["hits"] / row["per_match"]["chances"]
        return [*(found.get(kind, "-") for kind in kinds), f"{total:.3f}"]

    rows = [[row["player"], *figures(row)] for row in results]
    note = "Value lost per match, and in brackets the number of such decisions in all matches."
    columns = ["Player", *(kind.capitalize() for kind in kinds), "All"]
    return Section(f"{title}: value lost by kind, as estimated", columns, rows, [note])


def _worst_moments(title: str, results: Sequence[EstimateRow]) -> Section:
    rows = [
        [
            row["player"],
            f"{moment['match']}, step {moment['step']}, as {name(moment['seat'])}",
            f"{moment['action']}, not {moment['best_action']}",
            f"{moment['loss']:.2f}",
            "; ".join(f"{chance:.0%} that {what}" for what, chance in moment["odds"].items()),
        ]
        for row in results
        for moment in row["moments"][:_MOMENTS_SHOWN]
    ]
    columns = ["Player", "Moment", "Chose", "Lost", "Odds that it faced"]
    words = [column for column in columns if column != "Lost"]
    return Section(f"{title}: worst moments, as estimated", columns, rows, words=words)
