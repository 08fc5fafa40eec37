"""Implements `kibitz trust`, which lets a stored run start the engine programs that it names and
send API keys to the servers that it names.
"""

from pathlib import Path

from kibitz.experiment.players import parse_players
from kibitz.journal.reader import Journal
from kibitz.players.trust import approve, needs


def trust(folder: Path) -> list[str]:
    """Allows the run's players to start their engine programs and send keys to their servers.

    Returns a sentence for each thing that is now allowed.
    """
    with Journal(folder) as journal:
        players = parse_players(journal.players())
    approve(filter(needs, players.values()))
    return [f"{name} may {need}." for name, player in players.items() if (need := needs(player))]
