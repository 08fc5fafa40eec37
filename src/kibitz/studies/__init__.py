"""Finds the studies, which are ready-made experiments.

Each package in this folder lists its studies in a `STUDIES` variable, so a new study needs no
change to this file.
"""

from importlib import import_module
from pkgutil import iter_modules

from kibitz.core import BadInput
from kibitz.games import plugins
from kibitz.studies.base import Interview, Study, StudyMatch, tagged

__all__ = ["Interview", "Study", "StudyMatch", "studies", "tagged"]


def studies() -> dict[str, Study]:
    own = (
        import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__) if each.ispkg
    )
    found: dict[str, Study] = {}
    for module in (*own, *plugins.modules()):
        for study in getattr(module, "STUDIES", ()):
            if found.setdefault(study.name, study) is not study:
                raise BadInput(f"A study needs a name of its own: {study.name!r}.")
    return found
