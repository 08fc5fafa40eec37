"""Reads BoardGameBench's model files."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.core.files import legible, read_text
from kibitz.core.settings import plain
from kibitz.players.settings import PlayerSettings
from kibitz.providers.table import COMPATIBLE

_OPTIONS = {"base_url": ("options", "baseURL"), "api_key_env": ("options", "apiKeyEnv")}


class _Loose(BaseModel):
    """A base for the parts of a model file.

    It accepts keys in any letter case, and ignores unknown keys, because other tools use the same
    files.
    """

    model_config = ConfigDict(str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key.strip().lower(): value for key, value in given.items() if value is not None}


class _Options(_Loose):
    baseurl: str
    apikeyenv: str = ""
    apikey: str = Field(default="", validation_alias=AliasChoices("apikey", "api_key"), repr=False)


class _Model(_Loose):
    model: str = ""
    name: str = ""
    rate_limit_rpm: float = Field(default=50, gt=0)
    timeout: float = Field(
        default=120, gt=0, validation_alias=AliasChoices("timeout_seconds", "timeout")
    )
    extra_body: dict[str, Any] = {}


class _Provider(_Loose):
    name: str = ""
    options: Any = None
    models: dict[str, Any] = {}


class _File(_Loose):
    provider: dict[str, _Provider]


@dataclass(frozen=True)
class ModelFile:
    name: str
    title: str
    provider: str
    player: PlayerSettings
    inline_key: str = field(repr=False)


def read_model_file(path: Path, wanted: str | None = None) -> ModelFile:
    """Reads the model named `wanted` from a model file.

    `wanted` defaults to the file's name without its extension. If no model has that name and the
    file lists only one model, that model is read.
    """
    path, wanted = path.expanduser(), legible(wanted or path.stem)
    text = read_text(path)
    try:
        written = json.loads(text)
    except (ValueError, RecursionError) as error:
        rules = "JSON has no comments, and no comma after a last item"
        raise BadInput(f"{path} is not valid JSON: {error}. {rules}.") from None
    within: tuple[str, ...] = ()
    try:
        providers = _File.model_validate(written).provider
        entries = [(key, name) for key, provider in providers.items() for name in provider.models]
        named = [entry for entry in entries if entry[1] == wanted]
        named = named or [entry for entry in entries if plain(entry[1]) == plain(wanted)]
        if not entries:
            raise BadInput(f'{path} has no model. List one under its provider\'s "models".')
        if not named and len(entries) != 1:
            raise unknown(f"model in {path}:", wanted, (name for _, name in entries))
        key, name = (named or entries)[0]
        within = ("provider", key, "options")
        options = _Options.model_validate(providers[key].options or {})
        within = ("provider", key, "models", name)
        model = _Model.model_validate(providers[key].models[name])
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])).replace("baseurl", "options.baseURL")
        cause = "it should be an object" if problem["type"] == "model_type" else problem["msg"]
        line = _line_of(text, (*within, *map(str, problem["loc"])))
        raise BadInput(f"{path}, line {line}: Bad {place or 'contents'}: {cause}.") from None
    extra = dict(model.extra_body)
    settings: dict[str, Any] = {
        "model": f"{COMPATIBLE}/{extra.pop('model', None) or model.model or name}",
        "base_url": options.baseurl,
        "api_key_env": options.apikeyenv or None,
        "rpm": model.rate_limit_rpm,
        "timeout": model.timeout,
        "extra_body": extra,
    }
    if options.apikey:
        # The run stores only the file's path, and never the API key that the file holds.
        settings["key_file"] = (str(path.resolve()), name)
    try:
        player = PlayerSettings.parse(settings, name)
    except BadInput as error:
        keys = _OPTIONS.get(next(iter(error.keys), ""), ("models", name, *error.keys))
        line = _line_of(text, ("provider", key, *keys))
        raise BadInput(f"{path}, line {line}: {error}") from None
    # Mark these settings as given even if the file omits them. A setting that the user deletes from
    # the file is then also cleared when a run is continued.
    stated = ("key_file", "max_tokens", "cap_field")
    player = player.model_copy(update={each: getattr(player, each) for each in stated})
    return ModelFile(name, model.name or name, providers[key].name or key, player, options.apikey)


def _line_of(text: str, keys: Iterable[str]) -> int:
    """Returns the line of the JSON `text` on which the nested path `keys` ends.

    If only the start of the path exists, this is the line of the last key that does.
    """

    def marked(string: re.Match[str]) -> str:
        """Put a key's offset in front of its name, because the JSON parser reports no positions."""
        return f'"{string.start()} {string[1][1:]}{string[2]}' if string[2] else string[0]

    at, inner = 0, json.loads(re.sub(r'("(?:[^"\\]|\\.)*+")(\s*:)?', marked, text))
    for key in keys:
        found = [
            (typed == key, int(place), value)
            for written, value in (inner.items() if isinstance(inner, dict) else ())
            for place, typed in [written.split(" ", 1)]
            if plain(typed) == plain(key)
        ]
        if not found:
            break
        _, at, inner = max(found)
    return text.count("\n", 0, at) + 1
