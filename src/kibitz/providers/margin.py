"""The safety margin on the money reserved for a call, in case the list price proves too low."""

import asyncio

_UNTIL_PRICED = 4
"""The multiple of its highest expected cost that a call reserves until a real cost has been seen.

A proxy may charge for a dearer tier or ignore the output cap, and only a reply can show that.
"""
_AT_A_ROUTER = 2
"""The multiple of the list price to reserve at a router, so that it may use its dearer hosts too.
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
        """Until a real cost has been seen, calls that could reserve no spare money hold this lock,
        so that they go one at a time.
        """
        self._routed = routed

    @property
    def spare(self) -> int:
        """An extra factor on top of `needed`, which a call reserves only if the budget has room."""
        if not self.is_tested:
            return _UNTIL_PRICED
        return _AT_A_ROUTER if self._routed else 1

    def cover(self, multiple: float) -> None:
        """Raises the margin to cover a call that cost `multiple` times the most we expected."""
        self.is_tested = True
        while self.needed < multiple - 1e-9:
            self.needed *= 2
