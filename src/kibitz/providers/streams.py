"""Reads a reply as it arrives, whether it is a stream of events or one plain body."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from kibitz.providers.faults import Fault, Kind
from kibitz.providers.wires.base import Wire

MAX_REPLY = 16_000_000
MAX_STREAM = 8 * MAX_REPLY
"""A stream may be longer than a reply, since each token comes in an event of about 100 bytes."""
KEPT_ALIVE = 10
"""A server that sends only keep-alive lines is given up on after this many times the time-out."""
_KEEP_ALIVE = re.compile(
    rb'(?:\s|:[^\n]*+|event: ?ping|data: ?\{"type": ?"(?:ping|keepalive)"[^\n]*+)*+'
)
_LAST_EVENT = re.compile(
    rb"^(?:data: ?\[DONE\]|event: ?(?:message_stop|response\.completed))", re.MULTILINE
)
_AFTER_THE_END = 2
"""The seconds to wait after a stream's last event, since some proxies never close it."""
_PARSED_TOGETHER = 65_536
_LONGEST_REST = 0.25
_FULL_CHUNK, _TRICKLE = 16_384, 50_000
"""The chunk size in bytes, and the speed in bytes a second, above which we read without pausing."""
_BAD_SHAPES = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Reading:
    def __init__(self, wire: Wire) -> None:
        self._prefix, self._fold = wire.event_prefix, wire.fold()
        self._unparsed, self._plain = bytearray(), bytearray()
        self._size = 0
        self.streamed = False

    async def read(
        self, chunks: AsyncIterator[bytes], timer: asyncio.Timeout, seconds: float
    ) -> None:
        """Reads a reply to its end. Each chunk restarts `timer`, so only silence times out."""
        loop = asyncio.get_running_loop()
        began = time.monotonic()
        due = began + KEPT_ALIVE * seconds
        async for chunk in chunks:
            now = time.monotonic()
            if not _KEEP_ALIVE.fullmatch(chunk):
                ended = _LAST_EVENT.search(chunk, max(0, len(chunk) - _PARSED_TOGETHER))
                due = now + (_AFTER_THE_END if ended else KEPT_ALIVE * seconds)
            timer.reschedule(loop.time() + min(seconds, due - now))
            self._take(chunk)
            # A short sleep lets several tokens arrive together. Reading each token as it came would
            # take most of a CPU core.
            rest = min((now - began) / 25, _LONGEST_REST, seconds / 10)
            is_trickle = len(chunk) < _FULL_CHUNK and self._size < _TRICKLE * (now - began)
            if rest > 0.01 and is_trickle:
                await asyncio.sleep(rest)

    def _take(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self._unparsed += chunk
        if len(self._unparsed) > _PARSED_TOGETHER and b"\n" in chunk:
            self._parse(self._unparsed.rindex(b"\n"))
        held = len(self._unparsed) if self.streamed else self._size
        if held > MAX_REPLY or self._size > MAX_STREAM:
            limit = MAX_REPLY if held > MAX_REPLY else MAX_STREAM
            raise Fault(Kind.OVERSIZE, f"a reply of more than {limit:,} bytes", in_doubt=True)

    def _parse(self, end: int) -> None:
        lines, events = filter(None, bytes(self._unparsed[:end]).split(b"\n")), []
        del self._unparsed[:end]
        for line in lines:
            if line.startswith(self._prefix):
                if (data := line[len(self._prefix) :].strip()) and data != b"[DONE]":
                    events.append(data)
            elif not (self.streamed or events or line.startswith(b":")):
                self._plain += line + b"\n"
        self.streamed |= bool(events)
        try:
            for event in json.loads((b"[" + b",".join(events) + b"]").decode(errors="replace")):
                self._fold.add(event)
        except _BAD_SHAPES:
            raise Fault(Kind.PASSING, "the stream held an unknown event", in_doubt=True) from None

    def body(self, *, broken: bool = False) -> Any:
        """Returns what has arrived, in the form of a reply that was not streamed.

        Pass `broken` if the connection broke, so that an unfinished last line is dropped.
        """
        self._parse(self._unparsed.rfind(b"\n") + 1 if broken else len(self._unparsed))
        with suppress(*_BAD_SHAPES):
            plain = self._plain.decode(errors="replace")
            return self._fold.body() if self.streamed else json.loads(plain)
        raise Fault(Kind.PASSING, "the reply was not JSON", in_doubt=True)
