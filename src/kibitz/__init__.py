"""Kibitz: an arena where language models play tabletop games."""

from kibitz.core import BadInput, BadReply, Decision, IllegalAction, Outcome
from kibitz.games import Match

__all__ = ["BadInput", "BadReply", "Decision", "IllegalAction", "Match", "Outcome"]
