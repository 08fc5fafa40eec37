"""Changes the experiment of a stored run, by giving it new limits, more matches or new players."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kibitz.core import BadInput
from kibitz.experiment.loading import Flags
from kibitz.experiment.players import parse_players, select_players, with_flags
from kibitz.experiment.schedules import schedules_so_far
from kibitz.experiment.settings import LIMITS, Experiment
from kibitz.games import recall_plugins
from kibitz.journal.reader import Journal, settings_history
from kibitz.players.fingerprint import can_continue_as, differences
from kibitz.players.settings import ADJUSTABLE, PlayerSettings
from kibitz.players.trust import approve

_RESUME_FLAGS = {"budget", "matches", "precision", "concurrency"}
_HINTS = {"matches": "play more with --matches", "players": "add a player with -p"}


def continuing(folder: Path, wanted: Experiment) -> Experiment:
    """Returns the experiment that `kibitz run` should play in `folder`, which may hold a run.

    `wanted` must match the stored run's current settings or any earlier version of them, or this
    raises `BadInput`. Earlier versions count so that the original command still works after `kibitz
    resume --matches`.
    """
    if not (history := settings_history(folder)):
        return wanted
    with Journal(folder) as journal:
        replied = journal.players_who_replied()
    latest = Experiment.recalled(history[-1])
    if different := _differences(latest, wanted, replied):
        earlier = (_differences(Experiment.recalled(old), wanted, replied) for old in history[:-1])
        different = min([*earlier, different], key=len)
    if different:
        hints = "".join(f" `kibitz resume` can {_HINTS[k]}." for k in different if k in _HINTS)
        raise BadInput(
            f"{folder} holds an experiment with different {' and '.join(different)}. "
            f"Choose another --out.{hints}"
        )
    players = latest.players | {
        name: _updated(name, latest.players[name], player, replied)
        for name, player in wanted.players.items()
    }
    limits = wanted.model_dump(include=wanted.model_fields_set & LIMITS)
    return latest.changed(limits | {"players": players})


def _differences(stored: Experiment, wanted: Experiment, replied: Collection[str]) -> list[str]:
    """Returns the names of the settings that stop `wanted` from continuing the `stored` run."""
    asked, had = wanted.fixed_settings(), stored.fixed_settings()
    if "seed" not in asked:  # A command that names no seed takes the stored one.
        del had["seed"]
    same_players = stored.players.keys() == wanted.players.keys() and all(
        _may_be_replaced(name, old, wanted.players[name], replied)
        or can_continue_as(old, wanted.players[name])
        for name, old in stored.players.items()
    )
    return differences([asked, had]) + ([] if same_players else ["players"])


class Amended(NamedTuple):
    experiment: Experiment
    given: list[PlayerSettings]
    """The players whose engine command or server address the user has just supplied, as opposed to
    one that was read from the stored run.
    """

    def approved(self) -> Experiment:
        """Records on this machine that the `given` players may use their commands and addresses,
        and returns the experiment.
        """
        approve(self.given)
        return self.experiment


def amended(folder: Path, flags: Flags, players_file: Path | None = None) -> Amended:
    """Returns the experiment stored in `folder`, with the flags of `kibitz resume` applied.

    Nothing is written to the folder.
    """
    with Journal(folder) as journal:
        stored, replied = journal.settings()[-1], journal.players_who_replied()
    if fixed := flags.given().keys() - _RESUME_FLAGS:
        raise BadInput(f"A run's {min(fixed)} cannot be changed. Start a new run.")
    recall_plugins(stored)
    before, defined = parse_players(stored["players"]), parse_players(flags.defined)
    known = before | defined
    # Flags for models apply to the players that are named, or to all if none is.
    named = select_players(flags.players, players_file, known, flags.models, stored["games"])
    wanted, given = named if named.players else with_flags(before, flags.models)
    unset = PlayerSettings.known(dict.fromkeys(flags.unset), "--unset")
    players = dict(before)
    for name, player in wanted.items():
        players[name] = player = player.without(name, unset)
        if name in before:
            old = before[name].without(name, unset.keys() & ADJUSTABLE)
            if old.command and player.command:  # Only `resume` can repair an engine's command.
                old = old.model_copy(update={"command": player.command})
            players[name] = _updated(name, old, player, replied)
            if not can_continue_as(players[name], player):
                raise BadInput(
                    f"{folder} has another player named {name}, which has already played. To add "
                    "one with these settings, choose a new name."
                )
    changes: dict[str, Any] = {"players": players}
    if newcomers := len(players) - len(before):
        changes |= _room_for(newcomers, Experiment.recalled(stored | {"players": before}), folder)
    experiment = Experiment.recalled(stored | changes | flags.given())
    return Amended(experiment, [*defined.values(), *given])


def _may_be_replaced(
    name: str, stored: PlayerSettings, wanted: PlayerSettings, replied: Collection[str]
) -> bool:
    """Whether the stored player may be replaced by `wanted`, whatever their settings.

    That is allowed for a model that has never replied, because it has affected no result.
    """
    return name not in replied and stored.is_model and wanted.is_model


def _updated(
    name: str, stored: PlayerSettings, wanted: PlayerSettings, replied: Collection[str]
) -> PlayerSettings:
    """Returns the stored player's settings, updated from `wanted` where a change is allowed."""
    values = stored.stored()
    if values == wanted.stored():
        return stored
    if _may_be_replaced(name, stored, wanted, replied):
        values = {key: values[key] for key in values.keys() & ADJUSTABLE} | wanted.stored()
    stated = wanted.model_dump(mode="json", include=wanted.model_fields_set & ADJUSTABLE)
    return PlayerSettings.of(name, values | stated)


def _room_for(newcomers: int, stored: Experiment, folder: Path) -> Mapping[str, Any]:
    """Returns the changes to the experiment that give each new player as many matches as the
    existing players.
    """
    with Journal(folder) as journal:
        schedules = schedules_so_far(stored, journal)
    targets = {game: schedule.target_with(newcomers) for game, schedule in schedules.items()}
    if None in targets.values():
        return {}
    # Switch a Swiss schedule to a balanced one, because more Swiss rounds would make the existing
    # players play again too.
    return {"matches": targets, "schedule": stored.schedule.replace("swiss", "balanced")}
