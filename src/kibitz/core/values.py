"""A quicker kind of frozen dataclass, for the values that are made at every step of a match."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value(cls: type[T]) -> type[T]:
    """Makes a dataclass that is frozen for the type checker only.

    A class that is also frozen at run time takes about four times as long to build.
    """
    return dataclass(slots=True, unsafe_hash=True)(cls)
