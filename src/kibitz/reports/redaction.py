"""Takes the secrets out of a run's settings, because reports are made to be shared."""

import re
from typing import Any

_SECRET = re.compile(r"(?:(?:api|access).?key|secret|password|authorization|token)$", re.I)


def without_seed(experiment: dict[str, Any]) -> dict[str, Any]:
    """The seed gives away every deal, including those that a resumed run has yet to play."""
    return {name: value for name, value in experiment.items() if name != "seed"}


def without_keys(settings: Any, in_body: bool = False) -> Any:
    """A copy in which each secret within an `extra_body` is replaced. Some gateways take one."""
    if isinstance(settings, list):
        return [without_keys(each, in_body) for each in settings]
    if not isinstance(settings, dict):
        return settings
    return {
        name: "[key]"
        if in_body and isinstance(value, str) and _SECRET.search(name)
        else without_keys(value, in_body or name == "extra_body")
        for name, value in settings.items()
    }
