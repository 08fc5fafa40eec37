"""Runs paid work, and says how to continue it."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from kibitz.cli.terminal import INTERRUPTED, PAUSED, tell

if TYPE_CHECKING:
    from kibitz.cli.progress import Display

T = TypeVar("T")


def work(
    begin: Callable[["Display"], Coroutine[Any, Any, T]], again: str = "the same command"
) -> T:
    """Run paid work with its progress shown. `again` is how to continue it."""
    import asyncio

    from kibitz.cli.progress import Display

    try:
        with Display() as display:
            return asyncio.run(begin(display))
    except KeyboardInterrupt:
        tell(f"Interrupted. Continue with {again}")
        raise typer.Exit(INTERRUPTED) from None


def exit_if_paused(pauses: list[str], again: str = "the same command") -> None:
    if pauses:
        tell("\n".join(f"Paused: {reason}" for reason in pauses))
        tell(f"Nothing is lost. Continue with {again}")
        raise typer.Exit(PAUSED)
