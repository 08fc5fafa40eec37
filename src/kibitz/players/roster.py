"""From what the user wrote about a player to something that can take a seat."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from kibitz.core import BadInput
from kibitz.core.players import Player
from kibitz.players.bots import BotPlayer, EnginePlayer
from kibitz.players.model import ModelPlayer
from kibitz.players.model_files import read_model_file
from kibitz.players.settings import PlayerSettings
from kibitz.players.voiced import VoicedPlayer


@asynccontextmanager
async def seated(
    players: Mapping[str, PlayerSettings], people: Mapping[str, Player]
) -> AsyncIterator[dict[str, Player]]:
    """The players, by name, with their connections open. Bots alone load no SDK."""
    ready: dict[str, Player] = {
        name: (BotPlayer if settings.provider == "bot" else EnginePlayer)(settings.model_id)
        for name, settings in players.items()
        if not settings.is_model
    }
    if any(settings.is_person and name not in people for name, settings in players.items()):
        raise BadInput("People take their seats through `kibitz play` or `kibitz serve`.")
    ready |= people
    models = {name: settings for name, settings in players.items() if settings.is_model}
    if not models:
        yield ready
        return
    from kibitz.providers.pool import Pool

    files = {name: model.key_file for name, model in models.items() if model.key_file}
    keys = {name: read_model_file(Path(at), key).inline_key for name, (at, key) in files.items()}
    pool = Pool(models, keys)
    try:
        for name, client in pool.by_player.items():
            await client.check_name()
            model = models[name]
            ready[name] = (
                VoicedPlayer(client, model.script)
                if model.script
                else ModelPlayer(client, model.memory, model.defence)
            )
        yield ready
    finally:
        await pool.close()
