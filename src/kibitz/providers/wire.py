"""What the two wire protocols have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from kibitz.core.players import Message, Usage

Ending = Literal["complete", "cut_off", "refusal", "blocked"]
CACHE = {"type": "ephemeral"}

Count = Annotated[int, Field(ge=0, le=10**9), BeforeValidator(lambda count: count or 0)]
Text = Annotated[str, BeforeValidator(lambda text: text or "")]


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    """One system message, then strictly alternating turns."""
    options: Sequence[str] | None = None
    growing: bool = False
    """Later requests will start with this one, so all of it is worth caching."""


@dataclass(frozen=True)
class Completion:
    ending: Ending
    text: str
    reasoning: str = ""
    usage: Usage | None = None
    cost: float | None = None
    """As the provider reported it."""
    model: str = ""
    host: str = ""


def cached(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text, "cache_control": CACHE}]


def answer_schema(options: Sequence[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(options)}},
        "required": ["answer"],
        "additionalProperties": False,
    }
