"""Some gateways take a key in the request's body, and reports are made to be shared."""

import re
from typing import Any

_SECRET = re.compile(r"(?:(?:api|access).?key|secret|password|authorization|token)$", re.I)


def without_keys(settings: Any, in_body: bool = False) -> Any:
    """A copy in which each secret within an `extra_body` is replaced."""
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
