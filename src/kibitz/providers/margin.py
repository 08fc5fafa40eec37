"""How many times its worst case a call reserves, in case the list price proves too low."""

import asyncio

_UNTIL_PRICED = 4
"""A proxy may serve a dearer tier or ignore the output cap, and only a reply can show that."""
_AT_A_ROUTER = 2
"""This much above the list price lets a router choose among more than its cheapest hosts."""


class Margin:
    """Whenever a call costs more than its worst case, the worst case doubles until it covers it."""

    def __init__(self, *, routed: bool) -> None:
        self.needed = 1
        """The multiple that every call must reserve."""
        self.is_tested = False
        self.untested_call = asyncio.Lock()
        """Until one call has been priced, calls with no spare money go one at a time."""
        self._routed = routed

    @property
    def spare(self) -> int:
        """A further multiple, which a call reserves only if the budget has room for it."""
        if not self.is_tested:
            return _UNTIL_PRICED
        return _AT_A_ROUTER if self._routed else 1

    def cover(self, multiple: float) -> None:
        """Record that a call has cost, or would have cost, this multiple of its worst case."""
        self.is_tested = True
        while self.needed < multiple - 1e-9:
            self.needed *= 2
