"""The changes that a stored experiment can take: higher limits, more matches, new players."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from statistics import fmean
from typing import Any

from kibitz.core import BadInput
from kibitz.core.settings import proper
from kibitz.journal.reader import Journal, NoRun
from kibitz.players.settings import ADJUSTABLE, PlayerSettings
from kibitz.runner.experiment import Experiment
from kibitz.runner.loading import Flags, adjusted, chosen, default_folder
from kibitz.runner.opening import history
from kibitz.runner.schedules import Schedule, schedules_of


def _as_planned(journal: Journal) -> tuple[Experiment, dict[str, Schedule]]:
    stored = Experiment.recalled(journal.settings()[-1])
    schedules = schedules_of(stored)
    for block in journal.blocks():
        schedules[block.game].planned(block)
    return stored, schedules


def is_finished(folder: Path) -> bool:
    with suppress(NoRun), Journal(folder) as journal:
        planned = all(each.matches >= each.target for each in _as_planned(journal)[1].values())
        return planned and all(played.outcome for played in journal.matches())
    return False


def folder_for(experiment: Experiment, first: Path | None = None) -> Path:
    """Where no folder is named. A server may move during a run, but afterwards it is another."""
    first = first or default_folder(experiment)
    wanted = {name: player.base_url for name, player in experiment.players.items()}

    def suits(folder: Path) -> bool:
        for stored in history(folder)[-1:]:
            if any(
                stored["players"].get(name, {}).get("base_url") != url
                for name, url in wanted.items()
            ):
                return not is_finished(folder)
        return True

    later = (first.with_name(f"{first.name}-{number}") for number in count(2))
    return next(filter(suits, chain([first], later)))


def changed(folder: Path, flags: Flags, players_file: Path | None = None) -> Experiment:
    with Journal(folder) as journal:
        (stored, schedules), replied = _as_planned(journal), journal.players_who_replied()
    values = stored.stored()
    if fixed := flags.given().keys() - {"budget", "matches", "precision", "concurrency"}:
        raise BadInput(f"A run's {min(fixed)} cannot be changed. Start a new run.")
    # Flags are for the players named, if any are. Naming one again is how a command continues.
    known = {**values["players"], **flags.defined}
    asked = chosen(flags.players, players_file, known, flags.models, stored.games)
    wanted = Experiment.of(values | {"players": asked or adjusted(values["players"], flags.models)})
    if flags.unset:
        wanted = _without(wanted, flags.unset)
    values = stored.mended_by(wanted, replied).stored()
    for name in wanted.players.keys() & stored.players.keys():
        for key in map(proper, flags.unset):
            if key in ADJUSTABLE:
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
