"""Builds each player's settings from `-p` flags, an experiment file, and flags such as
--max-tokens.
"""

from collections.abc import Container, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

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

Players = Mapping[str, PlayerSettings]


class Selection(NamedTuple):
    players: dict[str, PlayerSettings]
    given: list[PlayerSettings]
    """The players whose engine command or server address the user has just supplied, as opposed to
    one that was read from a stored run.
    """

    def approved(self) -> dict[str, PlayerSettings]:
        """Records on this machine that the `given` players may use their commands and addresses,
        and returns all the players.
        """
        approve(self.given)
        return self.players


def select_players(
    specs: Sequence[str],
    file: Path | None,
    stored: Mapping[str, Any],
    flags: Mapping[str, Any],
    games: Sequence[str] = (),
) -> Selection:
    """Selects the players that the `-p` flags in `specs` name, or else all the players in `file`.

    `flags`, such as --max-tokens, are applied to the selected players. `-p` may also name one of a
    run's `stored` players. A player from the file must be able to play `games`.
    """
    defined = read_file(file).get("players", {}) if file else {}
    if not isinstance(defined, dict):
        raise BadInput(f"Give each player in {file} a table, as in [players.mine].")
    named = named_players(specs, {**stored, **defined}) if specs else defined
    with pointing_into(file, renamed(specs)):
        parsed = parse_players(named)
    with pointing_into(file, renamed(specs) | given_keys(flags)):
        players, given = with_flags(parsed, flags)
        for name in (name for name in players if name in defined):
            with about("players", name):
                players[name].check(list(map(find, games)))
    new = [name for name in players if not any(named[name] is old for old in stored.values())]
    return Selection(players, given + [players[name] for name in new])


def renamed(specs: Sequence[str]) -> set[str]:
    """The names given as `-p name=model`."""
    return {spec.strip().partition("=")[0] for spec in specs if "=" in spec}


def given_keys(flags: Mapping[str, Any]) -> set[str]:
    return {key for key, value in flags.items() if value is not None}


def named_players(specs: Sequence[str], defined: Any) -> dict[str, Any]:
    """Returns the players that the `-p` flags in `specs` ask for, by name.

    Each flag gives the name of a `defined` player, a model, or a JSON file that describes a model.
    "name=" before a model or a file renames the player. A defined player's settings are returned
    unparsed.
    """
    players: dict[str, Any] = {}
    for typed in map(str.strip, specs):
        name, equals, model = (spec := legible(typed)).partition("=")
        if isinstance(defined, Mapping) and spec in defined:
            name, player = spec, defined[spec]
        elif (model or spec).lower().endswith(".json"):
            found = read_model_file(Path(typed.partition("=")[2] or typed))
            name, player = name if equals else found.name, found.player
        elif defined and "/" not in spec:
            raise unknown("player", spec, defined)
        else:
            player = PlayerSettings.of(spec, model or spec)
            name = name if equals else player.model
        players[numbered(name, players)] = player
    return players


def numbered(name: str, taken: Container[str]) -> str:
    """Returns `name` if it is not taken, or else the first free one of "name#2", "name#3"..."""
    names = chain([name], (f"{name}#{number}" for number in count(2)))
    return next(each for each in names if each not in taken)


def parse_players(written: Mapping[str, Any]) -> dict[str, PlayerSettings]:
    players = {}
    for name, settings in written.items():
        with about("players", name):
            players[name] = PlayerSettings.of(name, settings)
    return players


def with_flags(players: Players, flags: Mapping[str, Any]) -> Selection:
    """Apply flags such as --max-tokens, each to the players that it is meant for."""
    changes: dict[str, dict[str, Any]] = {name: {} for name in players}
    for key, value in flags.items():
        for name in _meant_for(key, players) if value is not None else ():
            changes[name][key] = value
    changed = {}
    for name, player in players.items():
        with about("players", name):
            changed[name] = player.changed(name, changes[name])
    return Selection(changed, [changed[name] for name in players if "base_url" in changes[name]])


def _meant_for(key: str, players: Players) -> list[str]:
    models = {name: player for name, player in players.items() if player.is_model}
    if key in ("base_url", "api_key_env"):
        return _at_one_address(key, models)
    if key == "price" and models:
        return _at_one_price(models)
    if key == "price":
        return [name for name, player in players.items() if player.reports_its_cost]
    if key == "score_unusable":
        return [name for name, player in players.items() if player.is_model or player.is_remote]
    return list(models)


def _at_one_price(models: Players) -> list[str]:
    """Returns the names of the models that the --price flag applies to.

    It applies to the models with no known price. If there are none, it applies to the models whose
    price the user set, or else to all the models. It is an error if the user set several different
    prices, or if "all" covers different models, because lowering the wrong model's price would let
    the run overspend.
    """
    if unpriced := [name for name, model in models.items() if not is_priced(model)]:
        return unpriced
    priced_by_user = {
        name: model.price
        for name, model in models.items()
        if not is_priced(model.model_copy(update={"price": None}))
    }
    by_model = {name: model.model for name, model in models.items()}
    candidates: Mapping[str, object] = priced_by_user or by_model
    if len(set(candidates.values())) > 1:
        raise BadInput(
            f"--price could be for any of {', '.join(candidates)}. Name one with -p, or set "
            "each price in an experiment file."
        )
    return list(candidates)


def _at_one_address(key: str, models: Players) -> list[str]:
    """Returns the names of the self-hosted models that --base-url or --api-key-env applies to.

    The flag applies to the models that have no address, or else to all the models if they share one
    address. Several addresses are an error, because one server's key must never be sent to another
    server.
    """
    flag = f"--{key.replace('_', '-')}"
    for prefix in (prefix for prefix, row in PROVIDERS.items() if row.self_hosted):
        urls = {name: model.base_url for name, model in models.items() if model.provider == prefix}
        if without_address := [name for name, url in urls.items() if url is None]:
            return without_address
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
