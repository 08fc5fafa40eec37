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
from kibitz.experiment.players import apply_model_flags, given_keys, parse_player_specs, renamed
from kibitz.experiment.schedules import schedule_kind
from kibitz.experiment.settings import Experiment, by_game, plugin_paths
from kibitz.games import find
from kibitz.players.trust import approve
from kibitz.studies import studies


@dataclass(frozen=True)
class Flags:
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Keys of the experiment file. None means not given."""
    players: Sequence[str] = ()
    options: Sequence[str] = ()
    """Each "name=value" or "game.name=value"."""
    models: Mapping[str, Any] = field(default_factory=dict)
    """Settings for the model players that they suit."""
    defined: Mapping[str, Any] = field(default_factory=dict)
    """Players that `players` may name, beside a file's."""
    unset: Sequence[str] = ()
    """Players' settings to put back to their defaults."""

    def given(self) -> dict[str, Any]:
        given = {key: value for key, value in self.settings.items() if value is not None}
        return {key: legible(v) if isinstance(v, str) else v for key, v in given.items()}


def load(path: Path | None, flags: Flags) -> Experiment:
    written = read_file(path) if path else {}
    given = flags.given()
    flagged = {*given, *renamed(flags.players)}
    preset = plain(given.pop("preset", None) or written.get("preset"))
    with pointing_into(path, flagged), about("plugins"):
        plugin_paths((written | given).get("plugins", ()))  # They may add studies.
    presets = {name: study.preset for name, study in studies().items()}
    if preset is not None and (not isinstance(preset, str) or preset not in presets):
        with pointing_into(path, flagged), about("preset"):
            raise unknown("preset", str(preset), presets)
    written = {key: value for key, value in written.items() if key != "preset"}
    values = {**presets.get(preset or "", {}), **written, **given}
    if flags.players:
        values["players"] = parse_player_specs(
            flags.players, flags.defined or values.get("players") or {}
        )
    if isinstance(values.get("players"), Mapping):
        with pointing_into(path, flagged):
            values["players"] = apply_model_flags(values["players"], flags.models)
    flagged |= given_keys(flags.models)
    if flags.options:
        with pointing_into(path, flagged):
            games = Experiment.of(values | {"options": {}}).games
            own = _known_options(values.get("options", {}), games)
        typed = options_from(flags.options, games)
        values["options"] = {game: own.get(game, {}) | typed.get(game, {}) for game in games}
        flagged |= {key for each in typed.values() for key in each}
    with pointing_into(path, flagged):
        schedule_kind(experiment := Experiment.of(values))
    approve(experiment.players.values())
    return experiment


def _known_options(written: Any, played: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A file's options under their proper spellings, so that flags can be laid over them."""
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
