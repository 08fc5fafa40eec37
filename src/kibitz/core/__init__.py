"""The types and helpers that a game's rules are written with."""

from kibitz.core.chance import Chance
from kibitz.core.decisions import Composed, Decision
from kibitz.core.errors import BadInput, BadReply, IllegalAction
from kibitz.core.events import EVERYONE, REFEREE, Audience, Event, Told, events_in
from kibitz.core.game import Bot, Game, Grader, Occasion, Oracle, Outcome, Stance, View
from kibitz.core.grades import Grade
from kibitz.core.live import Night, Remark
from kibitz.core.match import Match
from kibitz.core.seats import MAX_SEATS, listing, name, names, seat_of
from kibitz.core.state import Options, State
from kibitz.core.table import Table

__all__ = [
    "EVERYONE",
    "MAX_SEATS",
    "REFEREE",
    "Audience",
    "BadInput",
    "BadReply",
    "Bot",
    "Chance",
    "Composed",
    "Decision",
    "Event",
    "Game",
    "Grade",
    "Grader",
    "IllegalAction",
    "Match",
    "Night",
    "Occasion",
    "Options",
    "Oracle",
    "Outcome",
    "Remark",
    "Stance",
    "State",
    "Table",
    "Told",
    "View",
    "events_in",
    "listing",
    "name",
    "names",
    "seat_of",
]
