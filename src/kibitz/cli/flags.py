"""The flags that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kibitz.core import BadInput

Secrets = Annotated[
    bool, Option("--secrets", help="Show secrets even if a person's game is not over.")
]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="The folder of a run.")]
Players = Annotated[
    list[str] | None,
    Option("--player", "-p", help="provider/model, bot/NAME or engine/N. NAME=... renames it."),
]
PlayersFrom = Annotated[
    Path | None, Option(metavar="FILE.toml", help="An experiment file that describes players.")
]
GameOptions = Annotated[
    list[str] | None, Option("--option", "-o", help="A game option, as in coup.seats=4.")
]
Matches = Annotated[int | None, Option(help="Matches per game, rounded up to whole blocks.")]
Budget = Annotated[float | None, Option(help="A hard cap on the whole run, in US dollars.")]
Precision = Annotated[
    float | None, Option(help="Stop once every interval is within this many points.")
]
Anchor = Annotated[
    str | None, Option(metavar="PLAYER", help="Hold this player at 1500, to compare runs.")
]
Concurrency = Annotated[int | None, Option(help="Matches in flight.  [default: 32]")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Work on a Ray cluster.")]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", help="A Python file with games or bots of your own.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Only estimate calls, cost and intervals.")]

ModelFlags = dict[str, Any]
_FOR_MODELS: dict[str, tuple[Any, str]] = {
    "base_url": (str, "The address of openai-compatible players."),
    "api_key_env": (str, "The variable that holds their key."),
    "price": (str, "Dollars per million tokens, as IN,OUT, for models of unknown price."),
    "max_tokens": (int, "The models' output cap.  [default: fitted to each]"),
    "rpm": (float, "The most requests a minute to each model."),
    "reasoning_effort": (str, "Such as low or high."),
    "tier": (str, "standard, flex, batch or cheapest. Flex and batch are slow, at half price."),
    "score_unusable": (bool, "Score a player that is blocked, or has never given a usable answer."),
}


def with_model_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the flags for models, which it receives together as `models`."""

    @wraps(command)
    def gathering(**given: Any) -> None:
        models = {name: given.pop(name) for name in _FOR_MODELS}
        if models["price"] is not None:
            if len(parts := models["price"].split(",")) != 2:
                raise BadInput("Give --price as two numbers, input then output, as in 0.3,1.2.")
            models["price"] = dict(zip(("input", "output"), parts, strict=True))
        command(**given, models=models)

    parameters = [each for each in signature(command).parameters.values() if each.name != "models"]
    for name, (kind, text) in _FOR_MODELS.items():
        flag = Annotated[kind | None, Option(f"--{name.replace('_', '-')}", help=text)]  # type: ignore[valid-type]
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=flag))
    gathering.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathering
