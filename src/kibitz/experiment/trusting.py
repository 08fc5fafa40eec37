"""The user's word that a stored run may use its commands and addresses."""

from pathlib import Path

from kibitz.journal.reader import Journal
from kibitz.players.settings import PlayerSettings
from kibitz.players.trust import approve, needs


def trust(folder: Path) -> list[str]:
    """Returns a sentence for each thing that is now allowed."""
    with Journal(folder) as journal:
        stored = journal.settings()[-1]["players"] | journal.extra_players()
    players = {name: PlayerSettings.of(name, given) for name, given in stored.items()}
    approve(filter(needs, players.values()))
    return [f"{name} may {need}." for name, player in players.items() if (need := needs(player))]
