"""Lines from standard input, read while the game goes on."""

import asyncio
import sys
import threading
from contextlib import suppress
from typing import Any


class Keyboard:
    def __init__(self) -> None:
        self.is_live = sys.stdin.isatty()
        """A person is typing, who may do so at any time."""
        self._next: asyncio.Future[bytes] | None = None

    async def line(self, unless: asyncio.Event | None = None) -> str | None:
        """None if `unless` is set first, and then the next call has the line. Raises `EOFError`."""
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
    """In a thread that nothing waits for, so that models go on playing and Ctrl-C ends at once."""
    loop = asyncio.get_running_loop()
    line: asyncio.Future[bytes] = loop.create_future()
    stream: Any = sys.stdin.buffer
    unbuffered = getattr(stream, "raw", stream)  # A buffer's lock would be held at exit.

    def read() -> None:
        with suppress(RuntimeError):  # The game may be over by now.
            loop.call_soon_threadsafe(line.set_result, unbuffered.readline())

    threading.Thread(target=read, daemon=True).start()
    return line
