"""The changes that a stored experiment can take: higher limits, more matches, new players."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kibitz.core import BadInput
from kibitz.core.settings import proper
from kibitz.experiment.loading import Flags
from kibitz.experiment.players import apply_model_flags, select_players
from kibitz.experiment.schedules import schedules_so_far
from kibitz.experiment.settings import Experiment
from kibitz.journal.reader import Journal, settings_history
from kibitz.players.settings import ADJUSTABLE, PlayerSettings
from kibitz.players.trust import approve
from kibitz.scheduling.base import Schedule


def continuing(folder: Path, wanted: Experiment) -> Experiment:
    """The experiment to play in `folder`. Raises `BadInput` if another is there."""
    stored = [Experiment.recalled(values) for values in settings_history(folder)]
    if not stored:
        return wanted
    identity = wanted.identity()
    with Journal(folder) as journal:
        replied = journal.players_who_replied()
    stored = [known.mended_by(wanted, replied) for known in stored]

    def differences(known: Experiment) -> list[str]:
        had = known.identity()
        if "seed" not in identity:  # A command that names no seed takes the stored one.
            del had["seed"]
        return [key for key in identity | had if had.get(key) != identity.get(key)]

    if different := min(map(differences, stored), key=len):
        hints = {"matches": "play more with --matches", "players": "add a player with -p"}
        hint = "".join(f" `kibitz resume` can {hints[key]}." for key in different if key in hints)
        raise BadInput(
            f"{folder} holds an experiment with different {' and '.join(different)}. "
            f"Choose another --out.{hint}"
        )
    return stored[-1].under_limits_of(wanted)


def changed(folder: Path, flags: Flags, players_file: Path | None = None) -> Experiment:
    with Journal(folder) as journal:
        stored, replied = Experiment.recalled(journal.settings()[-1]), journal.players_who_replied()
        schedules = schedules_so_far(stored, journal)
    values = stored.stored()
    if fixed := flags.given().keys() - {"budget", "matches", "precision", "concurrency"}:
        raise BadInput(f"A run's {min(fixed)} cannot be changed. Start a new run.")
    # Flags are for the players named, if any are. Naming one again is how a command continues.
    known = {**values["players"], **flags.defined}
    approve(PlayerSettings.of(*each) for each in flags.defined.items())
    asked = select_players(flags.players, players_file, known, flags.models, stored.games)
    wanted = Experiment.of(
        values | {"players": asked or apply_model_flags(values["players"], flags.models)}
    )
    if flags.unset:
        wanted = _without(wanted, flags.unset)
    values = stored.mended_by(wanted, replied).stored()
    for name in wanted.players.keys() & stored.players.keys():
        for key in ADJUSTABLE.intersection(map(proper, flags.unset)):
            values["players"][name].pop(key, None)
    stored = Experiment.of(values)
    added = [name for name in wanted.players if name not in stored.players]
    for name, player in wanted.players.items():
        if name in added:
            values["players"][name] = player.stored()
        elif not _same_but_for_command(player, stored.players[name]):
            raise BadInput(
                f"{folder} has another player named {name}, which has already played. To add one "
                "with these settings, choose a new name."
            )
        elif player.command:  # Only here, where it is asked for, may an engine's be mended.
            values["players"][name]["command"] = player.command
    if added:
        values |= _room_for(len(added), stored, schedules)
    return Experiment.of(Experiment.of(values).under_limits_of(wanted).stored() | flags.given())


def _without(experiment: Experiment, settings: Sequence[str]) -> Experiment:
    keys = PlayerSettings.known(dict.fromkeys(settings), "--unset")
    players = {
        name: {key: value for key, value in player.stored().items() if key not in keys}
        for name, player in experiment.players.items()
    }
    return Experiment.of(experiment.stored() | {"players": players})


def _same_but_for_command(one: PlayerSettings, other: PlayerSettings) -> bool:
    return one.model_copy(update={"command": other.command}).identity() == other.identity()


def _room_for(
    newcomers: int, stored: Experiment, schedules: Mapping[str, Schedule]
) -> dict[str, Any]:
    targets = {game: schedule.target_with(newcomers) for game, schedule in schedules.items()}
    if None in targets.values():
        return {}
    # More Swiss rounds would play everyone again.
    return {"matches": targets, "schedule": stored.schedule.replace("swiss", "balanced")}
