"""Writes the advice that the user is shown when a provider's error has paused a player."""

import re
from collections.abc import Iterable

from kibitz.core.players import Call
from kibitz.providers.faults import Fault, Kind
from kibitz.providers.hosts import Address
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import BLOCKED_FOR

MORE_CONTEXT = (
    "Give the server more context (llama.cpp: -c, which its slots share; vLLM: --max-model-len), "
    'or choose a model that has more. A new run could use memory = "summary".'
)
_MENDABLE = ("temperature", "top_p", "reasoning_effort", "extra_body", "constrained")


def advice(fault: Fault, settings: ModelSettings, address: Address) -> str:
    """Returns a message that tells the user what went wrong with a call, and how to fix it."""
    host, model, said = address.host, settings.model, fault.message
    wait = f" It asks for a wait of {fault.wait:.0f} s." if (fault.wait or 0) >= 1 else ""
    match fault.kind:
        case Kind.KEY | Kind.FORBIDDEN if address.signs_in and (cloud := settings.quirks.cloud):
            return (
                f"Your cloud credentials did not get {model} from {host} ({said}). "
                f"{cloud.how_to_sign_in} Check their permissions too."
            )
        case Kind.KEY if address.key:
            return f"{host} refused {address.key_variable} ({said}). Fix the key."
        case Kind.KEY:
            return f"{host} wants a key ({said}). Name its variable in api_key_env."
        case Kind.FORBIDDEN:
            return f"{host} does not let this key use {model} ({said}). Check its permissions."
        case Kind.MONEY:
            return (
                f"The account at {host} is out of money ({said}). "
                "Add credit there, or raise its spending limit."
            )
        case Kind.NO_CAPACITY:
            return (
                f"{host} has no spare capacity for {model} ({said}). "
                "Try later, or pay the full price with --tier standard."
            )
        case Kind.DAILY:
            return f"Today's limit for {model} is used up ({said}). Resume when it is renewed."
        case Kind.TOO_LARGE:
            return (
                f"One call to {model} is more than the account at {host} allows ({said}). "
                "Raise its limit or credit there, or lower --max-tokens."
            )
        case Kind.OVERFLOW:
            return f"{model} ran out of context ({said}). {MORE_CONTEXT}"
        case Kind.OVERSIZE:
            return f"{host} sent {said} for {model}. Check its address."
        case Kind.REJECTED:
            return f"{host} rejected the request for {model} ({said}). {_mend(fault, settings)}"
    return f"{host} is not serving {model} ({said}).{wait} Check it, or try later."


def about_blocks(calls: Iterable[Call]) -> str:
    """Returns the provider's latest reason for blocking one of `calls` with its content filter.

    The text ends with a space, so that another sentence can follow. It is empty if the provider
    gave no reason.
    """
    reasons = [call.reasoning for call in calls if call.reasoning.startswith(BLOCKED_FOR)]
    if not reasons:
        return ""
    reason = reasons[-1].partition("\n")[0]
    if "reasoning_extraction" in reason:
        return (
            f"{reason} The prompt seems to ask for the model's reasoning: reword `instructions`. "
        )
    return f"{reason} "


def _mend(fault: Fault, settings: ModelSettings) -> str:
    """Returns advice on which setting to change after the provider has rejected a request."""
    if settings.served_tier != "standard" and re.search("tier|batch|flex", fault.message.lower()):
        return "To pay the full price instead, resume with --tier standard."
    given = list(settings.model_dump(include=set(_MENDABLE), exclude_defaults=True))
    named = [name for name in given if name.removeprefix("reasoning_") in fault.message]
    if given:
        return (
            "Until a player has replied, its settings can be mended: change its file, or resume "
            f"with --unset {(named or given)[0]}. Check the model's name and address too."
        )
    return "Check the model's name, its address and its settings."
