"""The protocols that providers speak, and which one a player uses."""

from collections.abc import Collection
from dataclasses import replace

from kibitz.providers.hosts import Address
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Wire
from kibitz.providers.wires.chat_completions import CHAT_COMPLETIONS
from kibitz.providers.wires.messages import MESSAGES
from kibitz.providers.wires.ollama import OLLAMA
from kibitz.providers.wires.responses import RESPONSES

_ONLY_IN_CHAT = frozenset(
    {"seed", "stop", "logit_bias", "logprobs", "frequency_penalty", "presence_penalty"}
    | {"response_format", "reasoning_effort", "verbosity"}
)
_OLLAMA_AS_CHAT = replace(CHAT_COMPLETIONS, path="/v1/chat/completions", models="/v1/models")
BY_PATH = {wire.path: wire for wire in (CHAT_COMPLETIONS, MESSAGES, RESPONSES)}


def wire_of(settings: ModelSettings, address: Address, without: Collection[str] = ()) -> Wire:
    if settings.provider == "anthropic":
        return MESSAGES
    if settings.provider == "ollama":
        return _OLLAMA_AS_CHAT if settings.api == "chat" else OLLAMA
    if settings.api:
        return RESPONSES if settings.api == "responses" else CHAT_COMPLETIONS
    at_openai = settings.provider == "openai" and address.own and "responses" not in without
    return (
        RESPONSES
        if at_openai and _ONLY_IN_CHAT.isdisjoint(settings.extra_body)
        else CHAT_COMPLETIONS
    )
