"""The safety margin on the money reserved for a call, in case the list price proves too low."""

import asyncio

_UNTIL_PRICED = 4
"""Until a reply has shown a real cost, each call reserves this multiple of its highest expected
cost.

A proxy may charge for a dearer tier or ignore the output cap, and only a reply can show that.
"""
_AT_A_ROUTER = 2
"""The multiple of the list price to reserve for a call to a router, such as OpenRouter, so that the
router can also use hosts that charge more than the list price.
"""


class Margin:
    """The factor by which a call's highest expected cost is multiplied when money is reserved.

    The factor starts at 1. Whenever a call costs more than the factor allows for, the factor
    doubles until it would have covered that call.
    """

    def __init__(self, *, routed: bool) -> None:
        self.needed = 1
        """The multiple of its highest expected cost that every call must reserve."""
        self.is_tested = False
        self.untested_call = asyncio.Lock()
        """A call holds this lock if no reply has shown a real cost yet and the budget had no room
        for a safety margin.

        Such calls therefore go one at a time.
        """
        self._routed = routed

    @property
    def spare(self) -> int:
        """An extra safety factor by which a call multiplies the money that it reserves, if the
        budget has room.

        It applies on top of the required factor, `needed`.
        """
        if not self.is_tested:
            return _UNTIL_PRICED
        return _AT_A_ROUTER if self._routed else 1

    def cover(self, multiple: float) -> None:
        """Raises the margin to cover a call that cost `multiple` times the most we expected."""
        self.is_tested = True
        while self.needed < multiple - 1e-9:
            self.needed *= 2
