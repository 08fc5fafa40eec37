"""Loads plugins, which add games, bots and studies from an installed package or a Python file."""

import importlib.util
import json
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from importlib.machinery import PathFinder
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from platformdirs import user_state_path

from kibitz.core import BadInput

_files: dict[Path, ModuleType] = {}


def modules() -> Iterator[ModuleType]:
    """Yields the module of every installed plugin, and then of every plugin file loaded so far.

    A module may define the lists `GAMES` and `STUDIES`, and a dictionary `BOTS` that maps a game's
    name to its extra bots by name.
    """
    for point in _installed():
        try:
            yield point.load()
        except Exception as error:
            raise BadInput(f"The plugin {point.value} cannot be loaded: {error!r}.") from error
    yield from _files.values()


@cache
def _installed() -> list[EntryPoint]:
    """Returns the entry points of the installed plugins.

    The result is cached, because the search reads a file from every installed package.
    """
    return sorted(entry_points(group="kibitz"), key=lambda point: point.name)


def files() -> list[Path]:
    return list(_files)


def load(path: Path) -> bool:
    """Imports a plugin file, and saves its path in the list of files that the user has loaded.

    Returns False, and does nothing, if this process has already loaded the file.
    """
    path = path.resolve()
    if path in _files:
        return False
    module = _imported(path)
    if not any(hasattr(module, name) for name in ("GAMES", "BOTS", "STUDIES")):
        raise BadInput(f"{path} is not a plugin: it must define GAMES, BOTS or STUDIES.")
    _files[path] = module
    if str(path) not in (known := _known()):
        _record().parent.mkdir(parents=True, exist_ok=True)
        _record().write_text(json.dumps([*known, str(path)]), encoding="utf-8")
    return True


def _imported(path: Path) -> ModuleType:
    """Imports the Python file at `path`, or returns its module if it is already imported by name.

    A test may both load a plugin and `import` it. The two must share one module, because the event
    classes of a second copy would not match those of the first.
    """
    known = sys.modules.get(path.stem)
    if known and Path(getattr(known, "__file__", None) or "").resolve() == path:
        return known
    name = f"kibitz_plugin_{blake2b(bytes(path), digest_size=4).hexdigest()}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise BadInput(f"There is no Python file {path}.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise BadInput(f"{path} cannot be loaded: {error!r}. Run it to see where.") from error
    by_name = PathFinder.find_spec(path.stem)
    if by_name and Path(by_name.origin or "").resolve() == path:
        sys.modules.setdefault(path.stem, module)
    return module


def loaded_before(stored: str) -> Path:
    """Returns the local file for a plugin whose path is recorded in a stored run.

    Only a file that the user has loaded before is accepted, so that somebody else's run cannot
    choose what code is executed here. The same path is preferred, then the same file name.
    """
    known = [Path(path) for path in reversed(_known()) if Path(path).is_file()]
    same = [path for path in known if str(path) == stored]
    if found := same or [path for path in known if path.name == Path(stored).name]:
        return found[0]
    raise BadInput(
        f"This run needs the plugin {stored}, which you have not used here. "
        f"If you trust it, load it once with: kibitz games PATH/{Path(stored).name}"
    )


def _record() -> Path:
    """Returns the path of the file that lists every plugin file that the user has loaded."""
    return user_state_path("kibitz") / "plugins.json"


def _known() -> list[str]:
    return list(json.loads(_record().read_bytes())) if _record().exists() else []
