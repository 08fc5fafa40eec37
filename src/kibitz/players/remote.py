"""Somebody's own program in a seat, over HTTP. docs/remote.md is the protocol."""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import aiohttp
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_fixed

from kibitz.core import BadReply, Decision, IllegalAction, View, name
from kibitz.core.players import REPLIES, Call, Message, Reply, SeatContext, still_counted
from kibitz.core.reading import is_raw, needs_reading
from kibitz.kit.talk import Said
from kibitz.players.prompts import paragraphs
from kibitz.providers.hosts import Address

PROTOCOL = 1
MAX_ANSWER = 65_536
_LATE = "No answer came"
_SHORT_DEADLINE = 2.0


@dataclass(frozen=True)
class RemotePlayer:
    session: aiohttp.ClientSession
    address: Address
    deadline: float
    score_unusable: bool = False

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        topic = f"move {context.turn}"
        tries = [call for call in context.calls if call.topic == topic and call.verdict in REPLIES]
        standing = tries if self.score_unusable else still_counted(context.calls, topic)
        call = standing[-1] if standing else None
        if call is None:
            deadline = self._deadline(context.calls)
            body = json.dumps(_request(view, decision, context, deadline))
            sent = [Message(role="user", content=body)]
            call = Call(topic=topic, heard=len(view.events), messages=sent, verdict="ok")
            async with context.spending(0, 0) as bill:
                start = time.monotonic()
                call = await self._answered(call, body, decision, deadline)
                latency = round(time.monotonic() - start, 3)
                await bill.settle(replace(call, latency=latency, host=self.address.host))
            tries.append(call)
        return Reply(call.text if call.verdict == "ok" else None, len(tries), may_forfeit=False)

    def _deadline(self, calls: Sequence[Call]) -> float:
        """A hung agent must not hold up its table, but a slow one has to be able to come back."""
        late = len(list(takewhile(lambda call: call.problem.startswith(_LATE), reversed(calls))))
        return self.deadline if late < 2 or late % 3 == 1 else min(self.deadline, _SHORT_DEADLINE)

    async def _answered(self, call: Call, body: str, decision: Decision, deadline: float) -> Call:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(aiohttp.ClientError),
            stop=stop_after_attempt(3),
            wait=wait_fixed(0.1),
            reraise=True,
        )
        try:
            async with asyncio.timeout(deadline):
                content: bytes = await retrying(self._post, body)
        except TimeoutError:
            return replace(call, verdict="empty", problem=f"{_LATE} in {deadline:g} s.")
        except aiohttp.ClientError as error:
            cause = getattr(error, "status", type(error).__name__)
            return replace(call, verdict="empty", problem=f"The request failed ({cause}).")
        verdict, text = read_answer(content, decision)
        return replace(call, verdict=verdict, text=self.address.scrubbed(text))

    async def _post(self, body: str) -> bytes:
        headers = {"content-type": "application/json"}
        headers |= {"authorization": f"Bearer {self.address.key}"} if self.address.key else {}
        async with self.session.post(
            self.address.url, data=body, headers=headers, allow_redirects=False
        ) as response:
            response.raise_for_status()
            content = b""
            while len(content) <= MAX_ANSWER and (more := await response.content.read(MAX_ANSWER)):
                content += more
            return content


def read_answer(content: bytes, decision: Decision) -> tuple[str, str]:
    """The verdict, and the action or the start of what came instead."""
    try:
        action = json.loads(content)["action"] if len(content) <= MAX_ANSWER else None
    except (ValueError, LookupError, TypeError, RecursionError):
        action = None
    if not isinstance(action, str):
        return "unreadable", content[:200].decode(errors="replace")
    action = action.encode(errors="replace").decode()
    try:
        # An agent may pass on its model's whole reply, of which only the answer is for the table.
        if is_raw(action) or (decision.options is None and needs_reading(action)):
            action = decision.read_given(action)
        decision.check(action)
    except BadReply as bad:
        return "illegal" if bad.kind == "illegal" else "unreadable", action[:200]
    except IllegalAction:
        return "illegal", action[:200]
    return "ok", action


def _request(
    view: View[Any], decision: Decision, context: SeatContext, deadline: float
) -> dict[str, Any]:
    # Events are sent again until a request that held them has been answered.
    heard = max((call.heard for call in context.calls if call.verdict != "empty"), default=0)
    asked = paragraphs(decision.prompt, decision.described if decision.composed else "")
    return {
        "protocol": PROTOCOL,
        "request_id": context.alias(f"request {context.turn}"),
        "seat_id": context.alias("seat"),
        "game": view.game.name,
        "options": view.options.model_dump(mode="json"),
        "rules": None if heard else paragraphs(view.rulebook, view.game.layout(view)),
        "you": {"seat": view.seat, "name": name(view.seat)},
        "events": [
            {
                "number": number,
                "type": type(event).__name__,
                "sender": name(event.seat) if isinstance(event, Said) else "referee",
                "data": event.data(),
                "text": event.text(),
            }
            for number, event in enumerate(view.events[heard:], heard)
        ],
        "decision": {"kind": decision.kind, "prompt": asked, "options": decision.options},
        "deadline_seconds": deadline,
    }
