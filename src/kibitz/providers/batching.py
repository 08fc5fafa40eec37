"""What a client needs in order to make a call in a batch. The runner provides it."""

from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, Protocol

from kibitz.core.players import Bill, SeatContext, Usage
from kibitz.providers.wires.base import Json

_ENOUGH_FOLLOW_UPS = 50


class NotBought(Exception):
    """The call's batch was never run. Nothing was paid, and the call is to be made afresh."""


class Sent(NamedTuple):
    """How a call went into its batch."""

    path: str
    cap: int
    prompt: str
    """A digest of its messages."""


class Slot(Bill, Protocol):
    """One call's place in a batch, with the money that is set aside for it."""

    async def result(self, sent: Sent, body: Json) -> tuple[Sent, Any]:
        """A reply's body or a `Fault`. If an earlier process sent the call, `body` is not sent."""


class Batches(Protocol):
    def has_sent(self, context: SeatContext) -> bool:
        """Whether this seat's next call is already in a batch."""

    def slot(
        self, context: SeatContext, wanted: float, least: float
    ) -> AbstractAsyncContextManager[Slot]: ...


class LongCache:
    """Whether conversations are read back within the hour that the longer cache lasts."""

    def __init__(self) -> None:
        self._follow_ups, self._gain = 0, 0.0

    def heard(self, follow_up: Usage, write_price: float) -> None:
        """A read saves nine tenths of the input price. A write costs `write_price` times it."""
        self._follow_ups += 1
        self._gain += 0.9 * follow_up.cached - (write_price - 1) * follow_up.written

    @property
    def pays(self) -> bool:
        return self._follow_ups < _ENOUGH_FOLLOW_UPS or self._gain >= 0
