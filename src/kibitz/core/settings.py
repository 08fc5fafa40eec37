"""Settings that people type, and the messages for their mistakes."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from kibitz.core.errors import BadInput, about, unknown


def plain(word: Any) -> Any:
    """Letter case and stray spaces carry no meaning in our own names."""
    return word.strip().lower() if isinstance(word, str) else word


def proper(key: object) -> str:
    """The one spelling of a setting's key."""
    return str(key).strip().lower().replace("-", "_")


AnyCase = BeforeValidator(plain)
Word = Annotated[str, AnyCase]


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any], where: str) -> Self:
        """Validate `given`, or raise `BadInput`. `where` says whose settings these are."""
        values = cls.known(given, where)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            with about(*first["loc"]):
                raise BadInput(_explain(cls, first, where)) from None

    @classmethod
    def known(cls, given: Mapping[str, Any], where: str) -> dict[str, Any]:
        """`given` under the keys' proper spellings."""
        if not isinstance(given, Mapping):
            raise BadInput(f"Expected a table of settings for {where}.")
        values: dict[str, Any] = {}
        for typed, value in given.items():
            key = proper(typed)
            if key in cls.model_fields and key not in values:
                values[key] = value
                continue
            with about(key):
                if key in values:
                    raise BadInput(f"{key!r} is set twice for {where}. Keep one.")
                raise unknown(f"setting for {where}:", str(typed), cls.model_fields)
        return values


def _explain(model: type[Settings], error: ErrorDetails, where: str) -> str:
    path = ".".join(str(part) for part in error["loc"])
    if error["type"] == "literal_error":
        valid = get_args(model.model_fields[str(error["loc"][0])].annotation)
        if valid and all(isinstance(choice, str) for choice in valid):
            return str(unknown(f"{path} for {where}:", str(error["input"]), valid))
    if error["type"] == "string_unicode":
        return f"Bad {path} for {where}: it is not valid text in this locale. Set PYTHONUTF8=1."
    # The value is left out because it may be a key pasted into the wrong place.
    problem = error["msg"].removeprefix("Value error, ").rstrip(".")
    return f"Bad {path or 'settings'} for {where}: {problem}."
