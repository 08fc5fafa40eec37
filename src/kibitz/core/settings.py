"""The base class for settings that users type, and the error messages for their mistakes."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from kibitz.core.errors import BadInput, about, unknown


def plain(word: Any) -> Any:
    """Lower-cases and strips a string, so that names match however they are typed.

    Any other value is returned unchanged.
    """
    return word.strip().lower() if isinstance(word, str) else word


def proper(key: object) -> str:
    """Returns the standard spelling of a setting's key, so "Max-Tokens" becomes "max_tokens"."""
    return str(key).strip().lower().replace("-", "_")


AnyCase = BeforeValidator(plain)
Word = Annotated[str, AnyCase]


class Settings(BaseModel):
    """A base class for settings that users type.

    It rejects unknown keys, and explains each mistake.
    """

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
        """Returns `given` with each key in its standard spelling.

        Raises `BadInput` for a key that is unknown or is given twice.
        """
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
    """Turns one of pydantic's validation errors into a message for the user."""
    path = ".".join(str(part) for part in error["loc"])
    if error["type"] == "literal_error":
        valid = get_args(model.model_fields[str(error["loc"][0])].annotation)
        if valid and all(isinstance(choice, str) for choice in valid):
            return str(unknown(f"{path} for {where}:", str(error["input"]), valid))
    if error["type"] == "string_unicode":
        return f"Bad {path} for {where}: it is not valid text in this locale. Set PYTHONUTF8=1."
    # The message leaves out the value, which may be an API key pasted into the wrong setting.
    problem = error["msg"].removeprefix("Value error, ").rstrip(".")
    return f"Bad {path or 'settings'} for {where}: {problem}."
