"""Ready-made experiments, which lack only their players."""

from typing import Any

from kibitz.analysis.curriculum import CURRICULUM
from kibitz.runner.schedules.positions import PLIES

PRESETS: dict[str, dict[str, Any]] = {
    "coup-onuw": {"games": ["coup", "onuw"], "matches": {"coup": 70, "onuw": 250}},
    "mafiabench": {"games": ["mafia"], "schedule": "swiss"},
    "positions": {"games": list(PLIES), "schedule": "positions", "matches": 30},
    "gaslight": {"games": ["werewolf"], "schedule": "gaslight", "matches": 72},
    "gang-protocols": {"games": ["gang"], "schedule": "gang-protocols", "matches": 100},
    "curriculum": {
        "games": list(CURRICULUM),
        "schedule": "curriculum",
        "matches": 10,
        "control": True,
    },
}
