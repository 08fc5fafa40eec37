"""Builds an experiment from a preset, a file and flags, each overriding the one before."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any

from kibitz.core import BadInput
from kibitz.core.errors import about, unknown
from kibitz.core.files import legible
from kibitz.core.settings import plain, proper
from kibitz.games import find
from kibitz.players.model_files import read_model_file
from kibitz.players.settings import PlayerSettings
from kibitz.providers.hosts import COMPATIBLE, PROVIDERS
from kibitz.providers.prices import is_priced
from kibitz.runner.experiment import Experiment, by_game
from kibitz.runner.experiment_files import pointing_into, read_file
from kibitz.runner.presets import PRESETS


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
    flagged = {*given, *_renamed(flags.players)}
    preset = plain(given.pop("preset", None) or written.get("preset"))
    if preset is not None and (not isinstance(preset, str) or preset not in PRESETS):
        with pointing_into(path, flagged), about("preset"):
            raise unknown("preset", str(preset), PRESETS)
    written = {key: value for key, value in written.items() if key != "preset"}
    values = {**PRESETS.get(preset or "", {}), **written, **given}
    if flags.players:
        values["players"] = named(flags.players, flags.defined or values.get("players") or {})
    if isinstance(values.get("players"), Mapping):
        with pointing_into(path, flagged):
            values["players"] = adjusted(values["players"], flags.models)
    flagged |= _set(flags.models)
    if flags.options:
        with pointing_into(path, flagged):
            games = Experiment.of(values | {"options": {}}).games
            own = _known_options(values.get("options", {}), games)
        typed = options_from(flags.options, games)
        values["options"] = {game: own.get(game, {}) | typed.get(game, {}) for game in games}
        flagged |= {key for each in typed.values() for key in each}
    with pointing_into(path, flagged):
        return Experiment.of(values)


def chosen(
    specs: Sequence[str],
    file: Path | None,
    known: Mapping[str, Any],
    flags: Mapping[str, Any],
    games: Sequence[str] = (),
) -> dict[str, Any]:
    """The players that `-p` names, or else all those of an experiment file, under `flags`."""
    defined = read_file(file).get("players", {}) if file else {}
    if not isinstance(defined, dict):
        raise BadInput(f"Give each player in {file} a table, as in [players.mine].")
    players = named(specs, {**known, **defined}) if specs else defined
    with pointing_into(file, _renamed(specs)):
        players = adjusted(players, flags)
    with pointing_into(file, _renamed(specs) | _set(flags)):
        for name in (name for name in players if name in defined):
            with about("players", name):
                PlayerSettings.of(name, players[name]).check(list(map(find, games)))
    return players


def _renamed(specs: Sequence[str]) -> set[str]:
    return {spec.strip().partition("=")[0] for spec in specs if "=" in spec}


def _set(flags: Mapping[str, Any]) -> set[str]:
    return {key for key, value in flags.items() if value is not None}


def named(specs: Sequence[str], defined: Any) -> dict[str, Any]:
    """Each `-p` is a player of the file, a model, or a model file. "name=" before it renames it."""
    players: dict[str, Any] = {}
    for typed in map(str.strip, specs):
        name, equals, model = (spec := legible(typed)).partition("=")
        if isinstance(defined, Mapping) and spec in defined:
            name, settings = spec, defined[spec]
        elif (model or spec).lower().endswith(".json"):
            found = read_model_file(Path(typed.partition("=")[2] or typed))
            name, settings = name if equals else found.name, found.settings()
        elif defined and "/" not in spec:
            raise unknown("player", spec, defined)
        else:
            model = PlayerSettings.parse({"model": model or spec}, f"player {spec}").model
            name, settings = name if equals else model, {"model": model}
        copy, unique = 1, name
        while unique in players:
            copy += 1
            unique = f"{name}#{copy}"
        players[unique] = settings
    return players


def adjusted(players: Mapping[str, Any], flags: Mapping[str, Any]) -> dict[str, Any]:
    """An address or key goes to `openai-compatible` players only, and a price to unpriced ones."""
    parsed = {}
    for name, given in players.items():
        with about("players", name):
            parsed[name] = PlayerSettings.of(name, given)
    result = {name: player.model_dump(exclude_unset=True) for name, player in parsed.items()}
    models = {name: player for name, player in parsed.items() if player.provider in PROVIDERS}
    for key, value in flags.items():
        if value is None:
            continue
        suited = list(models)
        if key in ("base_url", "api_key_env"):
            suited = _at_one_address(key, models)
        elif key == "price":
            suited = _at_one_price(models)
        elif key == "score_unusable":
            suited += [name for name, player in parsed.items() if player.is_remote]
        for name in suited:
            result[name][key] = value
    return result


def _at_one_price(models: Mapping[str, PlayerSettings]) -> list[str]:
    """Whom --price is for. Lowering another model's by mistake would break the budget."""
    if unpriced := [name for name, model in models.items() if not is_priced(model)]:
        return unpriced
    stated = {
        name: model.price
        for name, model in models.items()
        if not is_priced(model.model_copy(update={"price": None}))
    }
    if any(price != next(iter(stated.values())) for price in stated.values()):
        raise BadInput(f"--price could be for any of {', '.join(stated)}. Name one with -p.")
    return list(stated)


def _at_one_address(key: str, models: Mapping[str, PlayerSettings]) -> list[str]:
    """Whom --base-url or --api-key-env is for. It must never move one host's key to another."""
    flag = f"--{key.replace('_', '-')}"
    for provider in (COMPATIBLE, "ollama"):
        urls = {
            name: model.base_url for name, model in models.items() if model.provider == provider
        }
        if homeless := [name for name, url in urls.items() if url is None]:
            return homeless
        if len(set(urls.values())) > 1:
            raise BadInput(f"{flag} could be for any of {', '.join(urls)}. Name one with -p.")
        if urls:
            return list(urls)
    if models:
        raise BadInput(
            f"{flag} is for {COMPATIBLE}/NAME and ollama players. "
            f"For another, set {key} in an experiment file."
        )
    return []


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
    for flag in flags:
        path, equals, text = flag.partition("=")
        if not equals:
            raise BadInput(f"Write an option as name=value or game.name=value, not {flag!r}.")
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


def default_folder(experiment: Experiment) -> Path:
    """Named after the experiment, so that the same command continues the same run."""
    digest = blake2b(json.dumps(experiment.identity(), sort_keys=True).encode(), digest_size=4)
    return Path("runs", "-".join([*sorted(experiment.games)[:3], digest.hexdigest()]))
