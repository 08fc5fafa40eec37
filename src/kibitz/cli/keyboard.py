"""Reads lines from standard input without blocking the game."""

import asyncio
import sys
import threading
from contextlib import suppress
from typing import Any


class Keyboard:
    def __init__(self) -> None:
        self.is_live = sys.stdin.isatty()
        """Whether input is a terminal, where a person may type at any time, rather than a pipe."""
        self._next: asyncio.Future[bytes] | None = None

    async def line(self, unless: asyncio.Event | None = None) -> str | None:
        """Waits for the next line, and raises `EOFError` at the end of input.

        Returns None if `unless` is set first. The line is not lost: the next call returns it.
        """
        reading = self._next = self._next or _read_line()
        interrupted = asyncio.create_task((unless or asyncio.Event()).wait())
        either: list[asyncio.Future[Any]] = [reading, interrupted]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            interrupted.cancel()
        if not reading.done():
            return None
        self._next = None
        if not reading.result():
            raise EOFError
        return reading.result().decode(sys.stdin.encoding, errors="replace").strip()


def _read_line() -> asyncio.Future[bytes]:
    """Reads a line in a daemon thread, so that models go on playing and Ctrl-C exits at once."""
    loop = asyncio.get_running_loop()
    line: asyncio.Future[bytes] = loop.create_future()
    stream: Any = sys.stdin.buffer
    # Read unbuffered, because Python cannot exit cleanly while a thread holds the buffer's lock.
    unbuffered = getattr(stream, "raw", stream)

    def read() -> None:
        with suppress(RuntimeError):  # The event loop may have closed while we waited.
            loop.call_soon_threadsafe(line.set_result, unbuffered.readline())

    threading.Thread(target=read, daemon=True).start()
    return line
