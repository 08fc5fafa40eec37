"""What a move gave away, as a reward for each step."""

from collections.abc import Mapping
from typing import Any

from kibitz.core import BadInput, Decision, Game, Match
from kibitz.kit.board import BoardGame


def require_grades(game: Game[Any, Any]) -> None:
    if not (isinstance(game, BoardGame) or game.grader):
        raise BadInput(f"Nothing grades the moves of {game.name}, so it has no dense rewards.")


def value_lost(match: Match, decision: Decision, action: str | None) -> float:
    """From 0 to 1. Giving no move counts as the worst one."""
    if decision.options is None:
        return 0.0
    values = _values(match, decision)
    worst = min(values.values(), default=0.0)
    return max(values.values(), default=0.0) - values.get(action or "", worst)


def _values(match: Match, decision: Decision) -> Mapping[str, float]:
    game = match.game
    if game.grader:
        return game.grader.values(match.view(decision.seat), decision)
    assert isinstance(game, BoardGame)
    return {move: grade.value for move, grade in game.analyze(match.state.position).items()}
