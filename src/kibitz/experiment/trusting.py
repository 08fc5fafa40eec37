"""`kibitz trust`: the user allows a stored run to use its commands and addresses."""

from pathlib import Path

from kibitz.experiment.players import parse_players
from kibitz.journal.reader import Journal
from kibitz.players.trust import approve, needs


def trust(folder: Path) -> list[str]:
    """Allow all that the run needs, and return a sentence for each thing that is now allowed."""
    with Journal(folder) as journal:
        players = parse_players(journal.players())
    approve(filter(needs, players.values()))
    return [f"{name} may {need}." for name, player in players.items() if (need := needs(player))]
