"""Handles signals that would otherwise end the process at once, losing paid calls in flight."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import current_thread, main_thread


@contextmanager
def handling(number: signal.Signals, handler: Callable[[], object]) -> Iterator[None]:
    """Calls `handler` whenever the signal `number` arrives during the `with` block.

    A signal that is already handled or ignored, as under `nohup`, is left alone.
    """
    if current_thread() is not main_thread() or signal.getsignal(number) != signal.SIG_DFL:
        yield
        return
    signal.signal(number, lambda *_: handler())
    try:
        yield
    finally:
        signal.signal(number, signal.SIG_DFL)


def hangup_as_termination() -> AbstractContextManager[None]:
    """Treats SIGHUP as SIGTERM, so that closing the terminal also waits for calls in flight."""
    if sys.platform == "win32":
        return nullcontext()
    return handling(signal.SIGHUP, lambda: signal.raise_signal(signal.SIGTERM))
