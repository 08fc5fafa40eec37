"""Turns players' settings into player objects that are ready to take seats."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from kibitz.core import BadInput
from kibitz.core.players import Player
from kibitz.players.asking import Model
from kibitz.players.bots import BotPlayer, EnginePlayer
from kibitz.players.functions import Function, FunctionClient
from kibitz.players.model import ModelPlayer, model_player
from kibitz.players.model_files import read_model_file
from kibitz.players.outside import OutsideEngine
from kibitz.players.settings import PlayerSettings
from kibitz.players.voiced import VoicedPlayer
from kibitz.providers.hosts import environment, locate
from kibitz.providers.table import COMPATIBLE

if TYPE_CHECKING:
    from kibitz.providers.client import Client, Endpoint


@asynccontextmanager
async def seated(
    players: Mapping[str, PlayerSettings],
    people: Mapping[str, Player],
    functions: Mapping[str, Function] | None = None,
) -> AsyncIterator[dict[str, Player]]:
    """Yields the players by name with their connections open, and closes the connections
    afterwards. The providers' libraries are imported only if some player is a model.
    """
    async with AsyncExitStack() as stack:
        models = {name: settings for name, settings in players.items() if settings.is_model}
        ready = {**people, **(await _models(models, stack) if models else {})}
        thread = ThreadPoolExecutor(1, "function")
        stack.callback(thread.shutdown, wait=False, cancel_futures=True)
        for name, settings in players.items():
            if functions and name in functions:
                client = FunctionClient(settings, functions[name], thread)
                ready[name] = model_player(client, settings)
            elif name not in ready:
                ready[name] = await _other(name, players, stack)
        yield ready


def client_of(player: Player) -> "Client | None":
    """Returns the provider's client that makes this player's calls, or None if the player is not a
    provider's model.
    """
    client = player.model.client if isinstance(player, ModelPlayer | VoicedPlayer) else None
    return None if isinstance(client, FunctionClient) else cast("Client | None", client)


def endpoint_of(player: Player) -> "Endpoint | None":
    return client.endpoint if (client := client_of(player)) else None


async def _models(models: Mapping[str, PlayerSettings], stack: AsyncExitStack) -> dict[str, Player]:
    """Connects the players that are providers' models, and checks each model's name."""
    from kibitz.providers.names import check_name
    from kibitz.providers.pool import Pool

    files = {name: model.key_file for name, model in models.items() if model.key_file}
    keys = {name: read_model_file(Path(at), key).inline_key for name, (at, key) in files.items()}
    pool, ready = Pool(models, keys), dict[str, Player]()
    stack.push_async_callback(pool.close)
    await asyncio.gather(*map(check_name, pool.by_player.values()))
    for name, client in pool.by_player.items():
        model = models[name]
        ready[name] = (
            VoicedPlayer(Model(client), model.script)
            if model.script
            else model_player(client, model)
        )
    return ready


async def _other(name: str, players: Mapping[str, PlayerSettings], stack: AsyncExitStack) -> Player:
    """Builds a player that is not a model: an engine, a remote agent or a bot."""
    settings = players[name]
    if settings.is_person:
        raise BadInput("People take their seats through `kibitz play` or `kibitz serve`.")
    if settings.is_function:
        raise BadInput(
            f"{name} is a Python function. Continue the run from Python, "
            "and pass the function in `players` again."
        )
    if settings.command:
        if shutil.which(settings.command[0]) is None:
            raise BadInput(f"Cannot find {settings.command[0]!r}, the command of {name}.")
        secrets = [variable for each in players.values() for variable in each.secret_variables]
        engine = OutsideEngine(
            name, settings.provider, settings.command, settings.deadline, secrets
        )
        stack.push_async_callback(engine.close)
        return engine
    if settings.is_remote:
        import aiohttp

        from kibitz.players.remote import RemotePlayer

        address = locate(COMPATIBLE, settings.base_url, settings.api_key_env, environment())
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        await stack.enter_async_context(session)
        return RemotePlayer(session, address, settings)
    return (BotPlayer if settings.is_bot else EnginePlayer)(settings.model_id)
