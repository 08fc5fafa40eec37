"""The interfaces through which a client makes a call in a batch. The runner implements them."""

from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, Protocol

from kibitz.core.players import Bill, SeatContext, Usage
from kibitz.providers.wires.base import Json

_ENOUGH_FOLLOW_UPS = 50


class NotBought(Exception):
    """The call's batch was never run. Nothing was paid, so the call should be made again."""


class Sent(NamedTuple):
    """Records the API path, output cap and prompt that a call had when it was put into a batch."""

    path: str
    cap: int
    prompt: str
    """A hash of the call's messages."""


class Slot(Bill, Protocol):
    """One call's place in a batch, with the money that is set aside for it."""

    async def result(self, sent: Sent, body: Json) -> tuple[Sent, Any]:
        """Puts the request `body` into a batch, and waits for the result.

        Returns how the call was sent, and either the reply's body or a `Fault`. If the call was
        already sent before the run was resumed, `body` is ignored and the earlier call's result is
        returned.
        """


class Batches(Protocol):
    def has_sent(self, context: SeatContext) -> bool:
        """Whether this seat's next call is already in a batch."""

    def slot(
        self, context: SeatContext, wanted: float, least: float
    ) -> AbstractAsyncContextManager[Slot]: ...


class LongCache:
    """Tracks whether caching conversations for an hour saves money for a model's batches.

    Writing to the cache costs extra, and pays only if the next request comes within the hour.
    """

    def __init__(self) -> None:
        self._follow_ups, self._gain = 0, 0.0

    def note_follow_up(self, follow_up: Usage, write_price: float) -> None:
        """Adds what the cache saved or cost on a call that continued an earlier conversation.

        Each token read from the cache saves nine tenths of the input price. Each token written to
        the cache costs `write_price` times the input price.
        """
        self._follow_ups += 1
        self._gain += 0.9 * follow_up.cached - (write_price - 1) * follow_up.written

    @property
    def pays(self) -> bool:
        """Whether to keep caching: true if it has saved money, or if it is too early to tell."""
        return self._follow_ups < _ENOUGH_FOLLOW_UPS or self._gain >= 0
