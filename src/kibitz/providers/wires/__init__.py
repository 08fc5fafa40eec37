"""Chooses which API protocol, such as Chat Completions or Messages, is used to call a player's
model.
"""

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
    usual = settings.quirks.wire
    if usual == "messages":
        return MESSAGES
    if usual == "ollama native":
        return _OLLAMA_AS_CHAT if settings.api == "chat" else OLLAMA
    if settings.api:
        return RESPONSES if settings.api == "responses" else CHAT_COMPLETIONS
    # The Responses API is used only at the provider's own address. A proxy at another address is
    # more likely to speak Chat Completions.
    is_offered = usual == "responses" and address.own and "responses" not in without
    suits = _ONLY_IN_CHAT.isdisjoint(settings.extra_body)
    return RESPONSES if is_offered and suits else CHAT_COMPLETIONS
