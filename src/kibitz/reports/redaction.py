"""Takes the secrets out of a run's settings, because reports are made to be shared."""

import re
from typing import Any

_SECRET = re.compile(r"(?:(?:api|access).?key|secret|password|authorization|token)$", re.I)


def without_seed(experiment: dict[str, Any]) -> dict[str, Any]:
    """Drop the seed, which gives away every deal, even those that the run has yet to play."""
    return {name: value for name, value in experiment.items() if name != "seed"}


def without_keys(settings: Any, in_body: bool = False) -> Any:
    """Returns a copy of the settings in which any API key or password in an `extra_body` is hidden.

    Some gateways expect their key in the request's body, so users put it there.
    """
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
