"""Defines `kibitz openenv`, which serves a game as an OpenEnv environment for training."""

from typing import Annotated

from typer import Argument, Option

from kibitz.cli.flags import GameOptions, Plugins
from kibitz.core import BadInput
from kibitz.games import find, load_plugins


def openenv(
    game: Annotated[str, Argument(help="The game to serve.")],
    opponents: Annotated[
        str, Option(help="bot/NAME, engine/N, or self for the learner in every seat.")
    ] = "bot/baseline",
    option: GameOptions = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    episodes: Annotated[int, Option(min=1, max=10_000, help="How many may run at once.")] = 256,
    penalty: Annotated[float, Option(min=0, help="The reward that each bad reply loses.")] = 0,
    dense: Annotated[
        bool, Option("--dense", help="Penalise each move by the value it lost.")
    ] = False,
    plugin: Plugins = None,
) -> None:
    """Serve a game on loopback as an OpenEnv environment, for training."""
    import uvicorn

    from kibitz.experiment.loading import options_from
    from kibitz.server.guard import Guard
    from kibitz.server.sockets import listen
    from kibitz.training.env import Env

    load_plugins(plugin or ())
    name = find(game).name
    options = options_from(option or (), [name]).get(name)
    others = None if opponents.lower() == "self" else opponents
    env = Env(name, options, others, penalty=penalty, dense=dense)
    try:
        from kibitz.training.openenv import app_of
    except ModuleNotFoundError:
        raise BadInput(
            "OpenEnv is not installed. In a clone of Kibitz, run: pip install '.[openenv]'"
        ) from None
    listener = listen("127.0.0.1", port)
    print(f"Serving {name} at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    config = uvicorn.Config(Guard(app_of(env, episodes), ()), log_level="warning")
    uvicorn.Server(config).run([listener])
