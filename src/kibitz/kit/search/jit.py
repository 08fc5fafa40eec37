"""Compiling with Numba, and a cache that cannot go stale.

Numba notices a change to a cached function's own file, but not to the files that it calls into.
So each game's cache folder is named after a hash of its sources and of the shared ones.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

_INNER: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
LEAN: Any = _INNER | {"_nrt": False}
_CONFIG_LOCK = threading.Lock()


def kernel(function: F) -> F:
    """For a function that Python calls. It releases the GIL and is cached with all it calls."""
    folder = cache_folder(Path(function.__code__.co_filename).parent)
    # Numba has no per-function setting, but reads this one only while it decorates.
    config: Any = numba.config
    with _CONFIG_LOCK:
        theirs, config.CACHE_DIR = config.CACHE_DIR, str(folder or "")
        try:
            compiled = numba.njit(cache=folder is not None, nogil=True, error_model="numpy")
            return cast(F, compiled(function))
        finally:
            config.CACHE_DIR = theirs


def helper(function: F) -> F:
    """For a function that only compiled code calls. Having no Python wrapper, it compiles fast."""
    return cast(F, numba.njit(**_INNER)(function))


def lean(function: F) -> F:
    """A `helper` that makes no arrays, and so need not count references to those it is given."""
    return cast(F, numba.njit(**LEAN)(function))


@cache
def cache_folder(sources: Path) -> Path | None:
    """Where the kernels in `sources` are kept, or None if it cannot be written."""
    digest = blake2b(numba.__version__.encode(), digest_size=8)
    for folder in (Path(__file__).parent, sources):
        for path in sorted(folder.glob("*.py")):
            digest.update(path.read_bytes())
    # RuntimeError: a user without a home folder, as in some containers.
    with suppress(OSError, RuntimeError):
        shared = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
        root = Path(os.environ.get("KIBITZ_CACHE") or Path(shared, "kibitz")).expanduser()
        kept = root.absolute() / "kernels" / f"{sources.name}-{digest.hexdigest()}"
        kept.mkdir(parents=True, exist_ok=True)
        if os.access(kept, os.W_OK):
            return kept
    return None
