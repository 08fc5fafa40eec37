"""Checks a model's name against its provider's list of models, before any money is spent."""

import re
from contextlib import suppress
from difflib import get_close_matches

from kibitz.core.errors import BadInput
from kibitz.providers.client import Client
from kibitz.providers.faults import Fault
from kibitz.providers.wires import wire_of

_SECONDS = 10
_DATED = re.compile(r"-(?:\d{8}|\d{4}-\d\d-\d\d)$")


async def check_name(client: Client) -> None:
    """Raises BadInput if the provider lacks the client's model but lists a similar name.

    The price table cannot be used for this check, because it also matches misspellings and retired
    models.
    """
    settings, name = client.settings, client.settings.model_id
    listed = settings.quirks.lists_models
    if listed == "never" or not (client.address.own or listed == "anywhere"):
        return  # A proxy may serve models that it does not list.
    path, known = wire_of(settings, client.address).models, []
    with suppress(Fault, LookupError, TypeError, AttributeError):
        query = "?limit=1000" if settings.quirks.wire == "messages" else ""
        listing = await client.transport.get(path + query, _SECONDS)
        known = [entry["id"].removeprefix("models/") for entry in listing["data"]]
    forms = {name, f"{name}:latest", name.rpartition(":")[0]}
    if forms.isdisjoint([*known, *(_DATED.sub("", each) for each in known)]) and (
        near := get_close_matches(name, known, 1)
    ):
        # The name may be an alias that works but is not listed, so ask for it directly.
        with suppress(Fault, LookupError, TypeError):
            if (
                re.fullmatch(r"[\w.-]+", name)
                and (await client.transport.get(f"{path}/{name}", _SECONDS))["id"]
            ):
                return
        raise BadInput(f"{settings.provider} has no model {name!r}. Did you mean {near[0]!r}?")
