"""Runs a command's work that may cost money, and tells the user how to continue if it stops."""

import signal
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from kibitz.cli.signals import handling
from kibitz.cli.terminal import INTERRUPTED, PAUSED, tell

if TYPE_CHECKING:
    from kibitz.cli.progress import Display

T = TypeVar("T")


def work(
    begin: Callable[["Display"], Coroutine[Any, Any, T]], again: str = "the same command"
) -> T:
    """Runs work that may cost money, and shows its progress.

    `again` is the command that the user is told to continue with after an interruption.
    """
    from kibitz.cli.progress import Display

    try:
        with Display() as display:
            return until_stopped(begin(display))
    except KeyboardInterrupt:
        tell(f"Interrupted. Continue with {again}")
        raise typer.Exit(INTERRUPTED) from None


def until_stopped(paid: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but SIGTERM acts as a first Ctrl-C, which waits for calls in flight."""
    import asyncio

    async def stoppable() -> T:
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task

        def stop() -> None:
            # Ignore a second SIGTERM, since a shell or a supervisor often sends two.
            if not task.cancelling():
                task.cancel()

        with handling(signal.SIGTERM, lambda: loop.call_soon_threadsafe(stop)):
            return await paid

    try:
        return asyncio.run(stoppable())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def exit_if_paused(pauses: list[str], again: str = "the same command") -> None:
    if pauses:
        tell("\n".join(f"Paused: {reason}" for reason in pauses))
        has_own_command = all("kibitz resume" in reason for reason in pauses)
        tell("Nothing is lost." + ("" if has_own_command else f" Continue with {again}"))
        raise typer.Exit(PAUSED)
