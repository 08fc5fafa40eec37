"""A quicker kind of frozen dataclass, for the values that are made at every step of a match."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value(cls: type[T]) -> type[T]:
    """Only the type checker stops a change to a field, which makes these four times quicker to
    build than a frozen dataclass.
    """
    return dataclass(slots=True, unsafe_hash=True)(cls)
