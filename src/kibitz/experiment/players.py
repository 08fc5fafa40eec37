"""From `-p` and the flags for models to each player's settings."""

from collections.abc import Container, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from kibitz.core import BadInput
from kibitz.core.errors import about, unknown
from kibitz.core.files import legible
from kibitz.experiment.files import pointing_into, read_file
from kibitz.games import find
from kibitz.players.model_files import read_model_file
from kibitz.players.settings import PlayerSettings
from kibitz.players.trust import approve
from kibitz.providers.prices import is_priced
from kibitz.providers.table import COMPATIBLE, PROVIDERS


def select_players(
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
    players = parse_player_specs(specs, {**known, **defined}) if specs else defined
    with pointing_into(file, renamed(specs)):
        players = apply_model_flags(players, flags)
    with pointing_into(file, renamed(specs) | given_keys(flags)):
        for name in (name for name in players if name in defined):
            with about("players", name):
                (player := PlayerSettings.of(name, players[name])).check(list(map(find, games)))
            approve([player])
    return players


def renamed(specs: Sequence[str]) -> set[str]:
    return {spec.strip().partition("=")[0] for spec in specs if "=" in spec}


def given_keys(flags: Mapping[str, Any]) -> set[str]:
    return {key for key, value in flags.items() if value is not None}


def parse_player_specs(specs: Sequence[str], defined: Any) -> dict[str, Any]:
    """Each `-p` is a player of the file, a model, or a model file. "name=" before it renames it."""
    players: dict[str, Any] = {}
    for typed in map(str.strip, specs):
        name, equals, model = (spec := legible(typed)).partition("=")
        if isinstance(defined, Mapping) and spec in defined:
            name, settings = spec, defined[spec]
        elif (model or spec).lower().endswith(".json"):
            found = read_model_file(Path(typed.partition("=")[2] or typed))
            name, settings = name if equals else found.name, found.settings()
            approve([PlayerSettings.of(name, settings)])
        elif defined and "/" not in spec:
            raise unknown("player", spec, defined)
        else:
            model = PlayerSettings.parse({"model": model or spec}, f"player {spec}").model
            name, settings = name if equals else model, {"model": model}
        players[numbered(name, players)] = settings
    return players


def numbered(name: str, taken: Container[str]) -> str:
    """A second copy of a player is "name#2", and so on."""
    names = chain([name], (f"{name}#{number}" for number in count(2)))
    return next(each for each in names if each not in taken)


def apply_model_flags(players: Mapping[str, Any], flags: Mapping[str, Any]) -> dict[str, Any]:
    """An address or key is only for `openai-compatible` players. A price is for unpriced ones."""
    parsed = {}
    for name, given in players.items():
        with about("players", name):
            parsed[name] = PlayerSettings.of(name, given)
    result = {name: player.model_dump(exclude_unset=True) for name, player in parsed.items()}
    models = {name: player for name, player in parsed.items() if player.is_model}
    for key, value in flags.items():
        if value is None:
            continue
        suited = list(models)
        if key in ("base_url", "api_key_env"):
            suited = _at_one_address(key, models)
        elif key == "price":
            own = {name: player for name, player in parsed.items() if player.reports_its_cost}
            suited = _at_one_price(models) if models else list(own)
        elif key == "score_unusable":
            suited += [name for name, player in parsed.items() if player.is_remote]
        for name in suited:
            result[name][key] = value
            if key == "base_url":
                approve([PlayerSettings.of(name, result[name])])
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
    if len(set(stated.values() if stated else (m.model for m in models.values()))) > 1:
        raise BadInput(
            f"--price could be for any of {', '.join(stated or models)}. Name one with -p, or set "
            "each price in an experiment file."
        )
    return list(stated or models)


def _at_one_address(key: str, models: Mapping[str, PlayerSettings]) -> list[str]:
    """Whom --base-url or --api-key-env is for. It must never move one host's key to another."""
    flag = f"--{key.replace('_', '-')}"
    for prefix in (prefix for prefix, row in PROVIDERS.items() if row.self_hosted):
        urls = {name: model.base_url for name, model in models.items() if model.provider == prefix}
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
