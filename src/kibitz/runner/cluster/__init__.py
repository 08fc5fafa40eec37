"""Matches on other machines, through Ray. Nothing imports this unless it is asked for."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kibitz.core import BadInput

try:
    import ray
except ModuleNotFoundError:
    raise BadInput("--ray needs the cluster extra: pip install '.[cluster]' in a clone.") from None


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Gives the cluster's number of cores. A connection that the caller made is left open."""
    ours = not ray.is_initialized()
    try:
        if ours:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise BadInput(f"Cannot reach a Ray cluster at {address}: {error}") from None
    try:
        yield max(1, int(ray.cluster_resources().get("CPU", 1)))
    finally:
        if ours:
            ray.shutdown()


def solver(function: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    """For work that costs nothing to repeat, which Ray may therefore retry."""
    task: Any = ray.remote(function)

    async def solve(*arguments: Any, **named: Any) -> Any:
        return await task.remote(*arguments, **named)

    return solve
