"""Manages the server's tables, and the unguessable links that lead to them."""

import asyncio
import json
import os
import secrets
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from pydantic import Field

from kibitz.core import MAX_SEATS, BadInput, Game, name
from kibitz.core.errors import unknown
from kibitz.core.settings import Settings
from kibitz.experiment.players import parse_players
from kibitz.experiment.settings import Experiment
from kibitz.experiment.tables import DEFAULT_BUDGET, table_budget, table_of
from kibitz.games import catalogue, find
from kibitz.journal.reader import Journal, settings_history
from kibitz.players.settings import ADJUSTABLE
from kibitz.providers.hosts import environment, locate
from kibitz.runner.startup import require_prices
from kibitz.server.characters import CHARACTERS, in_character
from kibitz.server.tables import LiveTable

MAX_OPEN_TABLES = 100
_LINKS = "links.json"


class Order(Settings):
    """A browser's request for a new table.

    It can only name opponents from the server's own list, and never give their settings.
    """

    game: str
    options: dict[str, Any] = Field(default_factory=dict)
    people: int = Field(default=1, ge=0, le=MAX_SEATS)
    opponents: list[str] = Field(default_factory=list, max_length=MAX_SEATS)
    characters: list[str] = Field(default_factory=list, max_length=MAX_SEATS)
    """The character of each of the `opponents`, or "" for none."""


class Link(NamedTuple):
    table: LiveTable
    seat: int | None
    """The seat that the link plays, or None if the link is for a spectator."""


class Lobby:
    """Opens and closes tables. At the start it reopens those that are saved in `folder`."""

    def __init__(
        self,
        folder: Path,
        opponents: Mapping[str, Any],
        budget: float | None,
        runs: Sequence[Path],
        night_seconds: float,
        *,
        shows_secrets: bool = False,
    ) -> None:
        for run in runs:
            Journal(run).close()
        self.runs, self.budget, self.shows_secrets = runs, budget, shows_secrets
        self._folder, self._night_seconds = folder, night_seconds
        models = parse_players(opponents)
        self._opponents = {n: player for n, player in models.items() if player.is_model}
        # Check each opponent now, rather than when people are waiting at a table.
        for label, player in models.items():
            if player.is_built_in:
                continue  # Bots and engines are offered by game, in `opponents_for`.
            player.check([] if player.is_model else catalogue().values())
            if not player.is_model:
                raise BadInput(f"The lobby seats models and bots. Play {label} with `kibitz play`.")
            require_prices({label: player}, table_budget([player], budget))
            if not player.key_file:
                locate(player.model, player.base_url, player.api_key_env, environment())
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(folder / "server.lock")
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise BadInput(
                f"Another server is using {folder}. Choose another folder with --tables."
            ) from None
        if not (folder / _LINKS).exists():
            _keep_private(folder / _LINKS, {"lobby": secrets.token_urlsafe(24)})
        self.token: str = json.loads((folder / _LINKS).read_bytes())["lobby"]
        self.skipped: list[str] = []
        self.links: dict[str, Link] = {}
        self.tables: dict[LiveTable, dict[str, int | None]] = {}
        self._orders: dict[LiveTable, Any] = {}
        for path in sorted(folder.glob(f"*/{_LINKS}"), key=lambda path: path.stat().st_mtime):
            try:
                saved = json.loads(path.read_bytes())
                settings = [saved["experiment"], *settings_history(path.parent)][-1]
                experiment = Experiment.recalled(self._with_our_limits(settings))
                self._open(path.parent, experiment, saved["links"], saved.get("order"))
            except (ValueError, LookupError, TypeError) as error:
                self.skipped.append(f"{path.parent}: {error}")

    @property
    def allowance(self) -> float:
        """The dollars in a new table's budget, which is also the least that can be added later."""
        return DEFAULT_BUDGET if self.budget is None else self.budget

    @property
    def models(self) -> list[str]:
        return list(self._opponents)

    @property
    def casts(self) -> list[str]:
        """The names of the models that can be given a character, such as "Charmer".

        A model that only puts a scripted bot's speeches into words is left out, because it takes no
        instructions.
        """
        return [label for label, given in self._opponents.items() if not given.script]

    def opponents_for(self, game: Game[Any, Any]) -> dict[str, Any]:
        engines = [
            f"engine/{level}" for level in game.engines if level.isdigit() or level == "perfect"
        ]
        own = [*(f"bot/{bot}" for bot in sorted(game.bots)), *engines]
        return {**self._opponents} | {player: {"model": player} for player in own}

    def create(self, given: Any) -> LiveTable:
        order = Order.parse(given, "the table")
        offered = self.opponents_for(find(order.game))
        for opponent in order.opponents:
            if opponent not in offered:
                raise unknown("opponent", opponent, offered)
        if sum(not table.finished for table in self.tables) >= MAX_OPEN_TABLES:
            raise BadInput(f"There are already {MAX_OPEN_TABLES} unfinished tables. Close some.")
        opponents = [(opponent, offered[opponent]) for opponent in order.opponents]
        for at, (opponent, title) in enumerate(
            zip(order.opponents, order.characters, strict=False)
        ):
            if title and title not in CHARACTERS:
                raise unknown("character", title, CHARACTERS)
            if title and opponent in self.casts:
                opponents[at] = opponent, in_character(offered[opponent], title)
        experiment = table_of(
            order.game, order.options, order.people, opponents, budget=self.budget
        )
        require_prices(experiment.players, experiment.budget)
        people = [
            seat for seat, player in enumerate(experiment.players.values()) if player.is_person
        ]
        links = {secrets.token_urlsafe(24): seat for seat in [*people, None]}
        stamp = f"{experiment.games[0]}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        (self._folder / stamp).mkdir()
        saved = {"experiment": experiment.stored(), "links": links, "order": order.model_dump()}
        _keep_private(self._folder / stamp / _LINKS, saved)
        return self._open(self._folder / stamp, experiment, links, saved["order"])

    def again(self, table: LiveTable) -> LiveTable:
        """Opens a table with the same game, options and players, but a new deal and new seats."""
        if self._orders[table] is None:
            raise BadInput("This table's settings were not kept. Open a new one in the lobby.")
        return self.create(self._orders[table])

    def describe(self, table: LiveTable) -> dict[str, Any]:
        links = self.tables[table].items()
        return {
            "id": table.folder.name,
            "title": table.game.title,
            "state": "finished" if table.finished else "paused" if table.pauses else "open",
            "pauses": table.pauses,
            "budget": table.experiment.budget,
            "top_up": table.top_up(self.allowance),
            "seats": [[name(seat), token] for token, seat in links if seat is not None],
            "watch": next(token for token, seat in links if seat is None),
        }

    async def clear(self, table: LiveTable) -> None:
        """Closes a table and makes its links stop working. Its journal is kept."""
        for token in self.tables.pop(table):
            del self.links[token]
        del self._orders[table]
        (table.folder / _LINKS).unlink()
        await table.close()

    async def close(self) -> None:
        await asyncio.gather(*(table.close() for table in self.tables))
        self._lock.release()

    def _with_our_limits(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Returns a saved table's settings, with each model's address, key and limits replaced by
        the values that this server was started with.

        The host can then repair a paused table by restarting the server with corrected values.
        """
        players = dict(stored["players"])
        for label, player in stored["players"].items():
            ours = self._opponents.get(label) or self._opponents.get(label.partition("#")[0])
            if ours and ours.model == player["model"]:
                now = ours.stored()
                players[label] = player | {key: now[key] for key in ADJUSTABLE & now.keys()}
        return stored | {"players": players}

    def _open(
        self, folder: Path, experiment: Experiment, links: dict[str, int | None], order: Any
    ) -> LiveTable:
        table = LiveTable(folder, experiment, self._night_seconds)
        self.tables[table], self._orders[table] = links, order
        self.links |= {token: Link(table, seat) for token, seat in links.items()}
        return table


def _keep_private(path: Path, content: object) -> None:
    """Writes a JSON file that only its owner can read.

    Secret links are kept in such files rather than in the journal, because people share journals.
    """
    fresh = path.with_suffix(".part")
    with open(
        fresh, "w", encoding="utf-8", opener=lambda at, flags: os.open(at, flags, 0o600)
    ) as file:
        json.dump(content, file)
    fresh.replace(path)
