"""The changes that a stored experiment can take: higher limits, more matches, new players."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from kibitz.core import BadInput
from kibitz.journal.reader import Journal
from kibitz.runner.experiment import Experiment
from kibitz.runner.loading import Flags, adjusted, chosen
from kibitz.runner.schedules import Schedule, schedules_of


def changed(folder: Path, flags: Flags, players_file: Path | None = None) -> Experiment:
    with Journal(folder) as journal:
        stored = Experiment.recalled(journal.settings()[-1])
        schedules = schedules_of(stored)
        for block in journal.blocks():
            schedules[block.game].planned(block)
    values = stored.stored()
    if fixed := flags.given().keys() - {"budget", "matches", "precision", "concurrency"}:
        raise BadInput(f"A run's {min(fixed)} cannot be changed. Start a new run.")
    # Flags are for the players named, if any are. Naming one again is how a command continues.
    asked = (
        chosen(flags.players, players_file, {**values["players"], **flags.defined})
        or values["players"]
    )
    wanted = Experiment.of(values | {"players": adjusted(asked, flags.models)})
    added = [name for name in wanted.players if name not in stored.players]
    for name, player in wanted.players.items():
        if name in added:
            values["players"][name] = player.stored()
        elif player.identity() != stored.players[name].identity():
            raise BadInput(f"{folder} has another player named {name}. Choose a new name.")
    if added:
        values |= _room_for(len(added), stored, schedules)
    return Experiment.of(Experiment.of(values).under_limits_of(wanted).stored() | flags.given())


def _room_for(
    newcomers: int, stored: Experiment, schedules: Mapping[str, Schedule]
) -> dict[str, Any]:
    """A newcomer plays as many matches as the others did."""
    if stored.schedule in ("table", "gang-protocols"):
        raise BadInput(f"A {stored.schedule} run cannot take a new player. Start a new run.")
    if stored.schedule in ("curriculum", "gaslight", "positions") or stored.precision:
        return {}
    if stored.schedule == "swiss" and any(s.matches < s.target for s in schedules.values()):
        raise BadInput("Finish the Swiss rounds before adding a player.")
    matches = {
        game: max(schedule.matches, schedule.target)
        + newcomers * round(fmean(schedule.appearances[p] for p in stored.players))
        for game, schedule in schedules.items()
    }
    # More Swiss rounds would play everyone again.
    return {"matches": matches, "schedule": stored.schedule.replace("swiss", "balanced")}
