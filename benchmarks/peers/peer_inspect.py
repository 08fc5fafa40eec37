"""Sends recorded conversations through Inspect AI's model layer. Runs in the peers' environment."""

import asyncio
import json
import sys
from pathlib import Path

from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    get_model,
)

ROLES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}


async def main(url: str, recorded: str, at_once: str) -> None:
    config = GenerateConfig(max_connections=int(at_once))
    model = get_model("openai-api/fake/a", base_url=url, api_key="none", config=config, stream=True)
    waiting = iter(json.loads(Path(recorded).read_bytes()))

    async def send() -> None:
        for messages in waiting:
            output = await model.generate([ROLES[role](content=text) for role, text in messages])
            assert "Answer:" in output.completion

    await asyncio.gather(*(send() for _ in range(int(at_once))))


asyncio.run(main(*sys.argv[1:]))
