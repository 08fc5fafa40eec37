"""Builds an experiment from a preset, a file and flags, each overriding the one before."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kibitz.core import BadInput
from kibitz.core.errors import about, unknown
from kibitz.core.files import legible
from kibitz.core.settings import plain, proper
from kibitz.experiment.files import pointing_into, read_file
from kibitz.experiment.players import given_keys, named_players, parse_players, renamed, with_flags
from kibitz.experiment.schedules import schedule_kind
from kibitz.experiment.settings import Experiment, by_game, games_named, plugin_paths
from kibitz.games import find, load_plugins
from kibitz.studies import studies


@dataclass(frozen=True)
class Flags:
    """The settings that were given on a command line or in a Python call, not yet validated."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    """Settings under the keys that an experiment file uses. A value of None means not given."""
    players: Sequence[str] = ()
    options: Sequence[str] = ()
    """Game options, each written as "name=value" or "game.name=value"."""
    models: Mapping[str, Any] = field(default_factory=dict)
    """Players' settings, such as `max_tokens`, that were given as flags."""
    defined: Mapping[str, Any] = field(default_factory=dict)
    """The settings of players that a Python call defines, by name. `players` may use
    these names.
    """
    unset: Sequence[str] = ()
    """Players' settings to put back to their defaults."""

    def given(self) -> dict[str, Any]:
        given = {key: value for key, value in self.settings.items() if value is not None}
        return {key: legible(v) if isinstance(v, str) else v for key, v in given.items()}


def load(path: Path | None, flags: Flags) -> Experiment:
    """The experiment that a command asks for. A mistake in the file is reported with its line."""
    written = read_file(path) if path else {}
    given = flags.given()
    flagged = {*given, *renamed(flags.players)}
    preset = plain(given.pop("preset", None) or written.get("preset"))
    with pointing_into(path, flagged), about("plugins"):
        # Plugins are loaded first, because they may add the preset.
        load_plugins(map(Path, plugin_paths((written | given).get("plugins", ()))))
    presets = {name: study.preset for name, study in studies().items()}
    if preset is not None and (not isinstance(preset, str) or preset not in presets):
        with pointing_into(path, flagged), about("preset"):
            raise unknown("preset", str(preset), presets)
    written = {key: value for key, value in written.items() if key != "preset"}
    values = {**presets.get(preset or "", {}), **written, **given}
    if flags.players:
        defined = flags.defined or values.get("players") or {}
        values["players"] = named_players(flags.players, defined)
    if isinstance(values.get("players"), Mapping):
        with pointing_into(path, flagged):
            players = parse_players(values["players"])
        flagged |= given_keys(flags.models)
        with pointing_into(path, flagged):
            values["players"] = with_flags(players, flags.models).players
    if flags.options:
        with pointing_into(path, flagged):
            with about("games"):
                games = list(games_named(values.get("games")))
            own = _known_options(values.get("options", {}), games)
        typed = options_from(flags.options, games)
        values["options"] = {game: own.get(game, {}) | typed.get(game, {}) for game in games}
        flagged |= {key for each in typed.values() for key in each}
    with pointing_into(path, flagged):
        experiment = Experiment.of(values)
        schedule_kind(experiment)
    return experiment


def _known_options(written: Any, played: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Returns a file's game options with their names in the standard spelling, so that a flag for
    the same option overrides the file's value.
    """
    options = {}
    with about("options"):
        for game, own in by_game(written, played, "options").items():
            with about(game):
                options[game] = find(game).options.known(own, game)
    return options


def options_from(flags: Sequence[str], played: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The options that `-o` flags set, by game."""
    options: dict[str, dict[str, Any]] = {}
    given: set[str] = set()
    for flag in flags:
        path, equals, text = flag.partition("=")
        if not equals:
            raise BadInput(f"Write an option as name=value or game.name=value, not {flag!r}.")
        if proper(path) in given:
            raise BadInput(f"The option {path} is given twice. Give it once.")
        given.add(proper(path))
        game, _, key = proper(path).rpartition(".")
        games = [find(game).name] if game else played
        if games[0] not in played:
            raise BadInput(f"The option {path} is for {games[0]}, which is not being played.")
        having = [name for name in games if key in find(name).options.model_fields]
        if not having:
            raise unknown(
                "option",
                key,
                sorted({k for name in games for k in find(name).options.model_fields}),
            )
        value: Any = text
        with suppress(tomllib.TOMLDecodeError):
            value = tomllib.loads(f"value = {text}")["value"]
        for name in having:
            options.setdefault(name, {})[key] = value
    return options
