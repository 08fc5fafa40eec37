"""Decorators that compile functions with Numba, and cache the machine code on disk.

Numba notices a change to a cached function's own file, but not to the files that it calls into. So
each game's cache folder is named after a hash of the game's source files and of this package's
source files, and an edit to any of them starts a new cache.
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
    """Compiles a function that is called from Python.

    The compiled function releases the GIL, and is cached on disk together with everything that it
    calls.
    """
    folder = cache_folder(Path(function.__code__.co_filename).parent)
    # Numba has only a global setting for the cache folder. It reads the setting only while it
    # decorates a function, so the setting is changed for that moment and then put back.
    config: Any = numba.config
    with _CONFIG_LOCK:
        theirs, config.CACHE_DIR = config.CACHE_DIR, str(folder or "")
        try:
            compiled = numba.njit(cache=folder is not None, nogil=True, error_model="numpy")
            return cast(F, compiled(function))
        finally:
            config.CACHE_DIR = theirs


def helper(function: F) -> F:
    """Compiles a function that only other compiled code calls.

    It gets no wrapper for calls from Python, which makes it quicker to compile.
    """
    return cast(F, numba.njit(**_INNER)(function))


def lean(function: F) -> F:
    """Compiles a function that only other compiled code calls, and that creates no arrays.

    Numba's reference counting is turned off for it, which makes calls quicker.
    """
    return cast(F, numba.njit(**LEAN)(function))


@cache
def cache_folder(sources: Path) -> Path | None:
    """The folder that caches the compiled code of the package in `sources`, or None if that folder
    cannot be written.
    """
    digest = blake2b(numba.__version__.encode(), digest_size=8)
    for folder in (Path(__file__).parent, sources):
        for path in sorted(folder.glob("*.py")):
            digest.update(path.read_bytes())
    # `expanduser` raises RuntimeError if the user has no home folder, as in some containers.
    with suppress(OSError, RuntimeError):
        shared = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
        root = Path(os.environ.get("KIBITZ_CACHE") or Path(shared, "kibitz")).expanduser()
        kept = root.absolute() / "kernels" / f"{sources.name}-{digest.hexdigest()}"
        kept.mkdir(parents=True, exist_ok=True)
        if os.access(kept, os.W_OK):
            return kept
    return None
