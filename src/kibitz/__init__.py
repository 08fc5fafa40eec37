"""Kibitz: an arena where language models play tabletop games."""

from collections.abc import Iterable, Mapping
from typing import Any

from kibitz.core import BadInput, BadReply, Decision, IllegalAction, Outcome
from kibitz.games import Match

__all__ = ["BadInput", "BadReply", "Decision", "IllegalAction", "Match", "Outcome", "rate"]


def rate(matches: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Rate matches as `kibitz export matches` writes them. Their order makes no difference."""
    from kibitz.analysis.ratings import ratings, standings

    return ratings(standings(matches))
