"""What an oracle's values say about the moves that were played."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, zip_longest
from statistics import fmean
from typing import NamedTuple, cast

from kibitz.journal.reader import Journal
from kibitz.kit.board import Grade
from kibitz.layout.sections import Section, share, title_of
from kibitz.ratings.proportions import Lead, Share, ShareRow, lead
from kibitz.reports.estimates import (
    EstimateRow,
    GradedDecision,
    estimate_sections,
    graded_decisions,
    lead_notes,
)

KIND = "graded"
MEASURES = {
    "value_lost": "The best move's value less the chosen one's, where moves differ in value.",
    "blunders": "Moves that worsen the exact result, where one could.",
    "inaccuracies": "Moves worse than the best in exact result, margin or distance to the end.",
    "missed_wins": "Moves that pass up a win on the spot, where another move was possible.",
    "missed_blocks": "Moves that let the opponent win at once, where another would not have.",
}
_CLEAR_ESTIMATE = 0.2


class GradedMove(NamedTuple):
    step: int
    seat: int
    move: str
    value: float
    best_move: str
    best: float
    exact: bool
    """Whether both values are."""
    measures: Mapping[str, Sequence[float]]
    """For each measure that applies here: this move's, and a random move's on average."""

    @property
    def loss(self) -> float:
        return self.best - self.value

    @property
    def clearly_worse(self) -> bool:
        """A move that is still estimated to win is given the benefit of the doubt."""
        return self.loss > 0 if self.exact else self.loss > _CLEAR_ESTIMATE and self.value < 0.5


def judge(step: int, seat: int, move: str, grades: Mapping[str, Grade]) -> GradedMove:
    best_move = max(grades, key=lambda label: grades[label].merit)
    best = grades[best_move]
    wins = [label for label, grade in grades.items() if (grade.value, grade.distance) == (1, 1)]
    faults: dict[str, Mapping[str, float]] = {
        "value_lost": {label: best.value - grade.value for label, grade in grades.items()},
        "missed_wins": {label: label not in wins for label in grades},
    }
    if best.exact:  # An estimate cannot convict a move, nor clear it.
        faults["blunders"] = {m: g.value < best.value for m, g in grades.items() if g.exact}
    if all(grade.exact for grade in grades.values()):  # This one goes on after the game is lost.
        faults["inaccuracies"] = {m: g.merit < best.merit for m, g in grades.items()}
    if not wins:
        faults["missed_blocks"] = {m: (g.value, g.distance) == (0, 2) for m, g in grades.items()}
    measures = {
        name: (float(by_move[move]), fmean(by_move.values()))
        for name, by_move in faults.items()
        if move in by_move and len(set(by_move.values())) > 1  # Only where the choice mattered.
    }
    own = grades[move]
    return GradedMove(
        step, seat, move, own.value, best_move, best.value, own.exact and best.exact, measures
    )


def with_hindsight(
    grades: Mapping[str, Grade], move: str, after: Mapping[str, Grade], *, moves_again: bool
) -> dict[str, Grade]:
    """`grades`, with `move` made exact if the position that it led to has been proved."""
    best = max(after.values(), key=lambda grade: grade.merit)
    if grades[move].exact or not (best.value == 1 or all(g.exact for g in after.values())):
        return dict(grades)
    margin = best.margin if moves_again or best.margin is None else -best.margin
    return {
        **grades,
        move: Grade(best.value if moves_again else 1 - best.value, True, None, margin),
    }


def graded_moves(journal: Journal, match_id: str) -> list[GradedMove]:
    """As the match was last graded."""
    found = journal.revisions(KIND, match_id)
    return [GradedMove(*move) for move in found[-1]["moves"]] if found else []


def graded_choices(journal: Journal, match_id: str) -> list[GradedMove | GradedDecision]:
    """Whatever has been graded in a match, by an oracle or by its game's grader."""
    return [*graded_moves(journal, match_id), *graded_decisions(journal, match_id)]


class GradeRow(ShareRow):
    game: str
    player: str
    name: str
    lead: Lead | None
    random: float


class Grades:
    """Totals by game, player and measure."""

    def __init__(self) -> None:
        self._shares: defaultdict[tuple[str, str, str], Share] = defaultdict(Share)
        self._random: defaultdict[tuple[str, str, str], float] = defaultdict(float)

    def add(self, game: str, players: Sequence[str], moves: Iterable[GradedMove]) -> None:
        """The moves of one match, which count as one cluster."""
        own = defaultdict(list)
        for move in moves:
            for name, (played, at_random) in move.measures.items():
                own[game, players[move.seat], name].append(played)
                self._random[game, players[move.seat], name] += at_random
        for key, values in own.items():
            self._shares[key].add(sum(values), len(values))

    def rows(self) -> Iterator[GradeRow]:
        """The best player first in each game and measure, each with its lead over the next."""
        shares = self._shares
        order = sorted(shares, key=lambda key: (key[0], key[2], shares[key].rate, key[1]))
        for key, after in zip_longest(order, order[1:]):
            (game, player, name), own, ahead = key, shares[key], None
            if after and (after[0], after[2]) == (game, name):
                ahead = lead(after[1], shares[after].less(own))
            random = round(self._random[key] / own.chances, 4)
            yield {
                "game": game,
                "player": player,
                "name": name,
                **own.row(),
                "lead": ahead,
                "random": random,
            }


def grade_sections(rows: Sequence[GradeRow]) -> Iterator[Section]:
    for game, same in groupby(rows, lambda row: row["game"]):
        results = list(same)
        if "edge" in results[0]:
            yield from estimate_sections(game, cast(list[EstimateRow], results))
        else:
            yield _grades(game, results)


def _grades(game: str, results: Sequence[GradeRow]) -> Section:
    def figures(row: GradeRow) -> list[str]:
        if row["name"] != "value_lost":
            return [share(row), f"{row['random']:.0%}"]
        mean = row["hits"] / row["chances"]
        return [f"{mean:.3f} ({row['low']:.3f} to {row['high']:.3f})", f"{row['random']:.3f}"]

    rows = [
        [row["name"].replace("_", " "), row["player"], *figures(row), str(row["chances"])]
        for row in sorted(results, key=lambda row: list(MEASURES).index(row["name"]))
    ]
    columns = ["Measure", "Player", "Per move (95% interval)", "Random play", "Moves"]
    notes = ["Only moves where the choice mattered count. Value lost includes estimated values."]
    leads = [
        (f"{row['player']} makes fewer {row['name']} than", lead)
        for row in results
        if row["name"] in ("blunders", "inaccuracies") and (lead := row["lead"])
    ]
    notes += lead_notes(leads, ".0%")
    return Section(f"{title_of(game)}: graded moves", columns, rows, notes, ("Measure", "Player"))
