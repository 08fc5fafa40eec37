"""Grades decisions with their game's grader, and reads back the grades that a run has stored."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from kibitz.core import Decision, Grade, Match, Outcome
from kibitz.games import find
from kibitz.journal.reader import Journal
from kibitz.journal.records import Answer, Fixture
from kibitz.journal.replay import answered, replay

KIND = "graded"
"""The kind of record under which the journal keeps the grades of a match."""
_EARLIER_KIND = "estimated"
"""The kind of record under which Kibitz 0.2.0 kept the grades of games without a solver."""

CLEAR_LOSS = 0.05
"""An option is clearly worse than the best if its value is lower by this much.

A smaller gap may be the grader's own error.
"""
_CLEAR_LOSS_BY_ORACLE = 0.2
"""In a board game whose solver could only estimate the moves' values, a move is clearly worse than
the best if its value is lower by more than this.

The limit is higher than `CLEAR_LOSS` because those estimates are rougher.
"""

Grades = Mapping[str, Grade]
"""A grade for each option of one decision."""


class GradedDecision(NamedTuple):
    """One graded decision: the option that a seat chose, the best option, and their values.

    The journal stores the fields by position, so their order must not change.
    """

    step: int
    seat: int
    kind: str
    move: str
    value: float
    best_move: str
    best: float
    at_random: float = 0.0
    """The value that a random option would have lost, on average."""
    edge: float = 0.0
    """How much better the move was than a typical player's choice."""
    asked: str = ""
    """The question that the seat was asked. It is kept only if the move was clearly worse."""
    odds: Mapping[str, float] = {}
    """The probability of each hidden fact that bore on the move or on the best move, keyed by a
    statement of the fact. The probabilities are kept only if the move was clearly worse.
    """
    exact: bool = False
    """Whether a solver proved both `value` and `best`, rather than estimating them."""
    measures: Mapping[str, Sequence[float]] | None = None
    """Maps each measure of error, such as "blunders", to this move's error and the average error of
    a random move.

    Only an oracle (a board game's solver) gives these errors. With other graders this is None.
    """

    @property
    def by_oracle(self) -> bool:
        return self.measures is not None

    @property
    def loss(self) -> float:
        loss = self.best - self.value
        return loss if self.by_oracle else round(loss, 4)

    @property
    def clearly_worse(self) -> bool:
        if not self.by_oracle:
            return self.loss >= CLEAR_LOSS
        if self.exact:
            return self.loss > 0
        # A move whose estimated value is still 0.5 or more is not called a mistake.
        return self.loss > _CLEAR_LOSS_BY_ORACLE and self.value < 0.5


def grade_options(match: Match, decision: Decision) -> Grades:
    """Grades each option of a pending decision. The result is empty if nothing can grade it."""
    grader = match.game.grader
    if grader is None or not decision.options:
        return {}
    view = match.view(decision.seat)
    if grader.oracle:
        return grader.oracle.analyze(view, decision)
    values = grader.values(view, decision)
    return {option: Grade(round(float(value), 4), False) for option, value in values.items()}


def grade_decision(
    match: Match, decision: Decision, move: str, grades: Grades | None = None
) -> GradedDecision | None:
    """Grades `move` as the answer to a pending decision, or returns None if it cannot be graded.

    Pass `grades` if the options have been graded already. A forced move is graded only in games
    that have an oracle (a solver). Its grade fills a gap in the replay's graph of who is ahead, and
    does not count towards any measure of error.
    """
    grader = match.game.grader
    if grader is None or (decision.forced and not grader.oracle):
        return None
    grades = grade_options(match, decision) if grades is None else grades
    if move not in grades:
        return None
    view, best = match.view(decision.seat), _best_option(grades)
    value, best_value = grades[move].value, grades[best].value
    edge = grader.edges(view, decision)[move] if grader.edges else value - best_value
    graded = GradedDecision(
        step=match.step,
        seat=decision.seat,
        kind=grader.kind(view, decision, move, best),
        move=move,
        value=value,
        best_move=best,
        best=best_value,
        at_random=round(best_value - fmean(grade.value for grade in grades.values()), 4),
        edge=round(float(edge), 4),
        exact=grades[move].exact and grades[best].exact,
        measures=measure_errors(move, grades) if grader.oracle else None,
    )
    if not graded.clearly_worse:
        return graded
    odds = {**grader.odds(view, decision, move), **grader.odds(view, decision, best)}
    rounded = {statement: round(float(chance), 3) for statement, chance in odds.items()}
    return graded._replace(asked=decision.prompt, odds=rounded)


def grade_match(
    fixture: Fixture, answers: Iterable[Answer], known: Mapping[tuple[int, int], Grades]
) -> list[GradedDecision]:
    """Replays a match and grades its decisions.

    `known` holds the grades that have already been computed, by step and seat.
    """
    match = Match(find(fixture.game), fixture.seed, fixture.options)
    graded = (
        grade_decision(match, asked, answer.action, known.get((answer.step, answer.seat)))
        for asked, answer in answered(match, fixture, answers)
        # Skip a move that was drawn at random because the player gave no usable answer. Such a move
        # says nothing about the player.
        if answer.verdict == "ok"
    )
    return [decision for decision in graded if decision]


def _best_option(grades: Grades) -> str:
    return max(grades, key=lambda option: grades[option].merit)


def measure_errors(move: str, grades: Grades) -> dict[str, tuple[float, float]]:
    """Returns, for each measure of error, this move's error and a random move's on average.

    A measure is left out if all the moves are alike in it, because the choice then did not matter.
    """
    best, options = grades[_best_option(grades)], grades.items()
    wins = [option for option, grade in options if (grade.value, grade.distance) == (1, 1)]
    errors: dict[str, Mapping[str, float]] = {
        "value_lost": {option: best.value - grade.value for option, grade in options},
        "missed_wins": {option: option not in wins for option in grades},
    }
    # Only proved values can show that a move is a blunder, or that it is not one.
    if best.exact:
        errors["blunders"] = {o: grade.value < best.value for o, grade in options if grade.exact}
    # An inaccuracy is any move but the best, counting also the final margin and the number of moves
    # to the end. So a player can still make one in a position that is already lost.
    if all(grade.exact for grade in grades.values()):
        errors["inaccuracies"] = {option: grade.merit < best.merit for option, grade in options}
    if not wins:
        errors["missed_blocks"] = {
            o: (grade.value, grade.distance) == (0, 2) for o, grade in options
        }
    return {
        name: (float(by_move[move]), fmean(by_move.values()))
        for name, by_move in errors.items()
        if move in by_move and len(set(by_move.values())) > 1
    }


def with_hindsight(grades: Grades, move: str, after: Grades, *, moves_again: bool) -> Grades:
    """Returns `grades`, with the estimate for `move` replaced by an exact value if possible.

    That is possible when the result of the position after `move` has been proved. `after` grades
    the options in that position, and `moves_again` says whether the same seat is to move there.
    """
    best = after[_best_option(after)]
    is_proved = best.value == 1 or all(grade.exact for grade in after.values())
    if grades[move].exact or not is_proved:
        return grades
    value = best.value if moves_again else 1 - best.value
    margin = best.margin if moves_again or best.margin is None else -best.margin
    return {**grades, move: Grade(value, True, None, margin)}


def values_for_forks(journal: Journal, fixture: Fixture, step: int, seat: int) -> dict[str, float]:
    """Returns the grader's value for each option of a stored decision, for comparing forks.

    A fork is the match played again from that decision. It keeps the hidden cards and later draws,
    so its score rewards a lucky guess, whereas the grader goes by what the seat knew. The result is
    empty if the game has no secrets or no grader, or if its rules have changed.
    """
    game = find(fixture.game)
    if game.grader is None or game.perfect_information or fixture.rules_version != game.version:
        return {}
    match = replay(game, fixture, (a for a in journal.answers(fixture.id) if a.step < step))
    grades = grade_options(match, match.pending[seat])
    return {option: grade.value for option, grade in grades.items()}


def losing_move(decisions: Sequence[GradedDecision], outcome: Outcome) -> GradedDecision | None:
    """Finds the move that lost the match, or returns None if no single move did.

    That is the loser's last move from a position that was still won or drawn, if the move clearly
    turned the position into a lost one.
    """
    for decision in reversed(decisions):
        if outcome.scores[decision.seat] == 0 and decision.best >= 0.5:
            # If even this move did not lose, the seat lost by a forfeit or by many small errors.
            return decision if decision.value < 0.5 and decision.clearly_worse else None
    return None


def last_grading(journal: Journal, match_id: str) -> dict[str, Any]:
    """Returns the newest record of a match's grades: the `grader`'s version and the `decisions`."""
    records = journal.revisions(KIND, match_id) or journal.revisions(_EARLIER_KIND, match_id)
    record: dict[str, Any] = records[-1] if records else {"grader": None, "decisions": []}
    if "oracle" not in record:
        return record
    # Kibitz 0.1.0 and 0.2.0 stored the grades of board games with fewer fields.
    decisions = [
        GradedDecision(step, seat, "move", *values)._replace(exact=exact, measures=measures)
        for step, seat, *values, exact, measures in record["moves"]
    ]
    return {"grader": record["oracle"], "decisions": decisions}


def graded_decisions(journal: Journal, match_id: str) -> list[GradedDecision]:
    """Returns the decisions of a match as they were last graded, or none if they never were."""
    return [GradedDecision(*fields) for fields in last_grading(journal, match_id)["decisions"]]
