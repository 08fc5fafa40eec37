"""Plays matches on other machines through Ray.

This package is imported only when a cluster is asked for.
"""

import logging
import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread
from typing import Any

from kibitz.core import BadInput

try:
    import ray
except ModuleNotFoundError:
    raise BadInput("--ray needs the cluster extra: pip install '.[cluster]' in a clone.") from None


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Connects to a Ray cluster, and yields its number of cores.

    If the caller had already connected to Ray, that connection is used and left open.
    """
    ours, on_termination = not ray.is_initialized(), signal.getsignal(signal.SIGTERM)
    try:
        if ours:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise BadInput(f"Cannot reach a Ray cluster at {address}: {error}") from None
    if ours and callable(on_termination) and current_thread() is main_thread():
        # Put back our SIGTERM handler, because the one that Ray installs would exit without waiting
        # for the calls in flight.
        signal.signal(signal.SIGTERM, on_termination)
    try:
        yield max(1, int(ray.cluster_resources().get("CPU", 1)))
    finally:
        if ours:
            ray.shutdown()


def solver(function: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    """Returns an async version of `function` that runs on the cluster.

    Ray may run it again after a failure, so use this only for work that is free to repeat.
    """
    task: Any = ray.remote(function)

    async def solve(*arguments: Any, **named: Any) -> Any:
        return await task.remote(*arguments, **named)

    return solve
