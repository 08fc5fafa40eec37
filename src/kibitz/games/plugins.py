"""Other people's games and bots: from installed packages, or from a file that is named."""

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
    """Each may have lists of `GAMES` and `STUDIES`, and a dictionary of `BOTS` by game and name."""
    for point in _installed():
        try:
            yield point.load()
        except Exception as error:
            raise BadInput(f"The plugin {point.value} cannot be loaded: {error!r}.") from error
    yield from _files.values()


@cache
def _installed() -> list[EntryPoint]:
    """Finding them reads a file of every installed package, so it is done only once."""
    return sorted(entry_points(group="kibitz"), key=lambda point: point.name)


def files() -> list[Path]:
    return list(_files)


def load(path: Path) -> bool:
    """Run a file that the user has named, and remember that they did. False if it is loaded."""
    path = path.resolve()
    if path in _files:
        return False
    module = _imported(path)
    if not any(hasattr(module, name) for name in ("GAMES", "BOTS", "STUDIES")):
        raise BadInput(f"{path} defines neither GAMES nor BOTS, nor STUDIES.")
    _files[path] = module
    if str(path) not in (known := _known()):
        _record().parent.mkdir(parents=True, exist_ok=True)
        _record().write_text(json.dumps([*known, str(path)]), encoding="utf-8")
    return True


def _imported(path: Path) -> ModuleType:
    """Once, even if a test also imports it by name: a second copy's events would match nothing."""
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


def trusted(stored: str) -> Path:
    """The file that a stored run means. A run from elsewhere must not choose what runs here."""
    known = [Path(path) for path in reversed(_known()) if Path(path).is_file()]
    same = [path for path in known if str(path) == stored]
    if found := same or [path for path in known if path.name == Path(stored).name]:
        return found[0]
    raise BadInput(
        f"This run needs the plugin {stored}, which you have not used here. "
        f"If you trust it, load it once with: kibitz games PATH/{Path(stored).name}"
    )


def _record() -> Path:
    return user_state_path("kibitz") / "plugins.json"


def _known() -> list[str]:
    return list(json.loads(_record().read_bytes())) if _record().exists() else []
