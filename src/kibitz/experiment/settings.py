"""Defines an experiment's settings: who plays which games, how often, and under which limits."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from kibitz.core import BadInput, Game
from kibitz.core.chance import fresh_seed
from kibitz.core.errors import about, unknown
from kibitz.core.settings import AnyCase, Settings, Word
from kibitz.games import find, recall_plugins
from kibitz.journal.records import DEFAULT_MATCHES
from kibitz.players.settings import PlayerSettings
from kibitz.scheduling.settings import OPEN_ENDED

USUAL_IN_FLIGHT, MOST_IN_FLIGHT = 32, 10_000
MAX_PLAYERS = 64
MAX_NAME = 200
_WITHIN_NAMES = re.compile("[\u00a0\u3000\u200c\u200d]")
"""Matches the spaces and joiners that a player's name may contain although `isprintable` rejects
them. Japanese, Persian and emoji need these characters.
"""
_Count = Annotated[int, Field(ge=1, le=10_000_000, strict=True)]
_Text = Annotated[str, Field(min_length=1)]
LIMITS = frozenset({"budget", "concurrency", "precision", "anchor", "mixed_tables"})
"""The settings of an experiment that may change while its run is under way."""


class Experiment(Settings):
    games: tuple[str, ...]
    players: dict[str, PlayerSettings]
    matches: dict[str, _Count] = Field(default_factory=dict)
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    seed: str = Field(default_factory=fresh_seed, coerce_numbers_to_str=True)
    schedule: Word = "balanced"
    seating: Annotated[Literal["sides", "field"], AnyCase] = "sides"
    mixed_tables: bool = True
    swiss_rounds: int = Field(default=15, ge=1, le=1000)
    swiss_games: int = Field(default=10, ge=2, le=1000, multiple_of=2)
    plans: int = Field(default=4, ge=1, le=100)
    questions: dict[Literal["unhinted", "hinted", "convergent"], _Text] = Field(
        default_factory=dict
    )
    anchor: str | None = None
    plugins: tuple[str, ...] = ()
    control: bool = False
    budget: float | None = Field(default=None, ge=0)
    precision: float | None = Field(default=None, gt=0)
    concurrency: int = Field(default=USUAL_IN_FLIGHT, ge=1, le=MOST_IN_FLIGHT)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Builds an experiment from the `given` settings, or raises `BadInput` if any is wrong.

        No model is called. Any plugins have to be loaded already. Each player may be given as raw
        settings or as a `PlayerSettings`.
        """
        values = cls.known(given, "the experiment")
        with about("plugins"):
            values["plugins"] = plugin_paths(values.get("plugins", ()))
        with about("games"):
            games = games_named(values.get("games"))
        matches = values.get("matches", {})
        if not isinstance(matches, Mapping):
            matches = dict.fromkeys(games, matches)
        with about("matches"):
            matches = by_game(matches, games, "matches")
        with about("options"):
            options = _options(by_game(values.get("options", {}), games, "options"), games)
        with about("players"):
            players = _players(values.get("players"), games)
        if (anchor := values.get("anchor")) is not None and anchor not in list(players):
            with about("anchor"):
                raise unknown("player to anchor:", str(anchor), players)
        if any(player.is_remote for player in players.values()):
            values.setdefault("seating", "field")
        values |= {"games": list(games), "players": players, "matches": matches, "options": options}
        return cls.parse(values, "the experiment")

    @classmethod
    def recalled(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuilds the experiment from a run's stored settings, after loading its plugins.

        Older runs have no `mixed_tables` setting (extra matches in which two players get their
        seats at random), so it is turned off for them.
        """
        return cls.of({"mixed_tables": False, **stored, "plugins": recall_plugins(stored)})

    def stored(self) -> dict[str, Any]:
        players = {name: player.stored() for name, player in self.players.items()}
        return self.model_dump(mode="json") | {"players": players}

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """Returns a validated copy of the experiment with `changes` applied to its settings."""
        return self.of(dict(self) | dict(changes))

    def fixed_settings(self) -> dict[str, Any]:
        """Returns the settings, other than the players, that a command must match to continue a
        run.

        The name of the run's default folder is a digest of these settings. A setting that a later
        release adds must therefore be left out while it has its default value.
        """
        fixed = self.model_dump(mode="json", exclude={*LIMITS, "players", "plugins"})
        if "seed" not in self.model_fields_set:
            del fixed["seed"]
        if not self.questions:
            del fixed["questions"]
        return fixed | {"games": sorted(self.games)}

    def target(self, game: str) -> int:
        """Returns how many matches of `game` to play.

        The schedule later rounds this up to whole blocks (groups of matches that share a deal).
        """
        open_ended = self.precision or (self.schedule == "adaptive" and self.budget is not None)
        usual = OPEN_ENDED if open_ended and not find(game).cooperative else DEFAULT_MATCHES
        return self.matches.get(game, usual)


def plugin_paths(files: Any) -> list[str]:
    if not isinstance(files, list | tuple) or not all(isinstance(f, str | Path) for f in files):
        raise BadInput('Give plugins as a list of Python files, as in plugins = ["mine.py"].')
    return [str(Path(file).resolve()) for file in files]


def games_named(given: Any) -> dict[str, Game[Any, Any]]:
    listed = given.split(",") if isinstance(given, str) else given
    if not isinstance(listed, list | tuple) or not listed:
        raise BadInput("Name at least one game, as in `kibitz run coup`. See `kibitz games`.")
    return {game.name: game for game in (find(str(name)) for name in listed)}


def by_game(given: Any, games: Collection[str], what: str) -> dict[str, Any]:
    """Returns the entries of `given`, a table keyed by game, that belong to `games`.

    Other games' entries are dropped, so that a command can play only some of a file's games.
    """
    if not isinstance(given, Mapping):
        raise BadInput(f"Give {what} by game, as in [{what}.{next(iter(games))}].")
    found = {}
    for name, value in given.items():
        with about(name):
            found[find(name).name] = value
    if len(found) < len(given):
        raise BadInput(f"The {what} of one game are given twice. Keep one.")
    return {name: value for name, value in found.items() if name in games}


def _options(given: Mapping[str, Any], games: Mapping[str, Game[Any, Any]]) -> dict[str, Any]:
    options = {}
    for name, game in games.items():
        with about(name):
            options[name] = game.options.parse(given.get(name, {}), name).model_dump(mode="json")
    return options


def _players(given: Any, games: Mapping[str, Game[Any, Any]]) -> dict[str, PlayerSettings]:
    if not given:
        raise BadInput("Name at least one player, as in `-p bot/baseline`.")
    if not isinstance(given, Mapping):
        raise BadInput('Give each player a table, as in [players.mine] with model = "bot/random".')
    if len(given) > MAX_PLAYERS:
        raise BadInput(f"A run takes at most {MAX_PLAYERS} players, not {len(given)}.")
    players: dict[str, PlayerSettings] = {}
    for typed, settings in given.items():
        name = typed.strip()
        with about(name):
            printable = _WITHIN_NAMES.sub("", name).isprintable()
            if not name or len(name) > MAX_NAME or not printable or name in players:
                raise BadInput(
                    f"A player needs a name of its own, of 1 to {MAX_NAME} printable characters: "
                    f"{typed[:MAX_NAME]!r}."
                )
            players[name] = _player(name, settings, games)
    return players


def _player(name: str, settings: Any, games: Mapping[str, Game[Any, Any]]) -> PlayerSettings:
    player = PlayerSettings.of(name, settings)
    player.check(games.values())
    if name.startswith(("engine/", "bot/")) and name.partition("#")[0] != player.model:
        raise BadInput(f"The name {name} is taken by a built-in player. Choose another.")
    return player
