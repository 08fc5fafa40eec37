"""The changes that a stored experiment can take: higher limits, more matches, new players."""

from pathlib import Path
from statistics import fmean

from kibitz.core import BadInput
from kibitz.journal.reader import Journal
from kibitz.runner.experiment import Experiment
from kibitz.runner.loading import Flags, adjusted, chosen
from kibitz.runner.schedules import schedules_of


def changed(folder: Path, flags: Flags, players_file: Path | None = None) -> Experiment:
    with Journal(folder) as journal:
        stored = Experiment.of(journal.settings()[-1])
        schedules = schedules_of(stored)
        for block in journal.blocks():
            schedules[block.game].planned(block)
    values = stored.stored()
    asked = chosen(flags.players, players_file)
    # Naming a player again is how the same command continues.
    added = {name: player for name, player in asked.items() if name not in stored.players}
    again = Experiment.of(values | {"players": adjusted(asked, flags.models)}) if asked else stored
    for name, player in again.players.items():
        if name in stored.players and player.identity() != stored.players[name].identity():
            raise BadInput(f"{folder} has another player named {name}. Choose a new name.")
    if added:
        if stored.schedule not in ("balanced", "adaptive", "ladder", "curriculum", "gaslight"):
            raise BadInput(f"A {stored.schedule} run cannot take a new player. Start a new run.")
        # A newcomer plays as many matches as the others did.
        values["matches"] = {
            game: max(schedule.matches, schedule.target)
            + len(added) * round(fmean(schedule.appearances[p] for p in stored.players))
            for game, schedule in schedules.items()
        }
        if stored.precision or stored.schedule in ("curriculum", "gaslight"):
            values["matches"] = stored.stored()["matches"]
    if asked:  # Flags are then for the players named, whose servers may be new.
        values["players"] |= {name: again.stored()["players"][name] for name in added}
    else:
        values["players"] = adjusted(values["players"], flags.models)
    return Experiment.of(values | flags.given())
