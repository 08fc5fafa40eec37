"""Lets a user's own program take a seat over HTTP. docs/remote.md describes the protocol."""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import aiohttp

from kibitz.core import BadReply, Decision, IllegalAction, View, name
from kibitz.core.errors import PlayerPaused
from kibitz.core.players import REPLIES, Call, Message, Reply, SeatContext, Verdict, still_counted
from kibitz.core.reading import is_raw, needs_reading
from kibitz.kit.talk import Said
from kibitz.players.asking import SCORE_ANYWAY
from kibitz.players.prompts import paragraphs
from kibitz.players.reported_cost import with_cost
from kibitz.players.settings import PlayerSettings
from kibitz.providers.faults import Fault, Kind
from kibitz.providers.hosts import Address
from kibitz.providers.retries import Activity, Retries

PROTOCOL = 1
MAX_ANSWER = 65_536
_LATE = "No answer came"
_SHORT_DEADLINE = 2.0
_SHORT_PATIENCE = 0.4
_SIGN_OF_LIFE = 2
"""How long to wait for a late answer, as a multiple of the deadline.

An agent that has not answered by then is assumed to be down.
"""


@dataclass(frozen=True)
class RemotePlayer:
    session: aiohttp.ClientSession
    address: Address
    settings: PlayerSettings
    activity: Activity = field(default_factory=Activity)

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        topic = f"move {context.turn}"
        tries = [call for call in context.calls if call.topic == topic and call.verdict in REPLIES]
        standing = tries if self.settings.score_unusable else still_counted(context.calls, topic)
        call = standing[-1] if standing else None
        if call is None:
            deadline = self._deadline(context.calls)
            body = json.dumps(_request(view, decision, context, deadline))
            sent = [Message(role="user", content=body)]
            call = Call(topic=topic, heard=len(view.events), messages=sent, verdict="ok")
            async with context.spending(0, 0) as bill:
                call = await self._answered(call, body, decision, deadline)
                # If the request failed and its cost is unknown, the agent may still have spent
                # money, so count all that was reserved as possibly spent.
                in_doubt = bill.dollars if call.cost is None and call.verdict != "ok" else 0
                await bill.store(replace(call, host=self.address.host), in_doubt=in_doubt)
            if call.verdict == "fault":
                raise PlayerPaused(
                    f"{call.problem} Check the agent at {self.address.host}. {SCORE_ANYWAY}"
                )
            tries.append(call)
        return Reply(call.text if call.verdict == "ok" else None, len(tries), may_forfeit=False)

    def _deadline(self, calls: Sequence[Call]) -> float:
        """Returns the seconds that the agent has for its next answer.

        If the user chose to count an agent's failures against it, and the agent has missed two
        deadlines in a row, it gets a short deadline, so that it does not hold up the match. Every
        third request still gets the usual deadline, so that the agent can recover.
        """
        usual = self.settings.deadline
        late = len(list(takewhile(lambda call: call.problem.startswith(_LATE), reversed(calls))))
        is_hung = self.settings.score_unusable and late >= 2
        return min(usual, _SHORT_DEADLINE) if is_hung and late % 3 != 1 else usual

    async def _answered(self, call: Call, body: str, decision: Decision, deadline: float) -> Call:
        """Sends the request, and returns `call` with the agent's answer and a verdict filled in.

        If the agent cannot be reached, the verdict is "fault", which is not scored. If the user
        chose to score such failures, the verdict is "empty" instead.
        """
        scored = self.settings.score_unusable
        failed = replace(self._priced(call, b""), verdict="empty" if scored else "fault")
        late = f"{_LATE} in {deadline:g} s."
        try:
            async with asyncio.timeout(deadline if scored else None):
                content, seconds = await self._patiently(body, _SIGN_OF_LIFE * deadline)
        except TimeoutError:
            return replace(failed, problem=late, latency=deadline)
        except Fault as fault:
            failed = replace(failed, cost=0.0) if fault.kind is Kind.UNREACHABLE else failed
            return replace(failed, problem=f"The request failed ({fault.message}).")
        call = replace(self._priced(call, content), latency=round(seconds, 3))
        if seconds > deadline:
            return replace(call, verdict="empty", problem=late)
        verdict, text = read_answer(content, decision)
        return replace(call, verdict=verdict, text=self.address.scrubbed(text))

    def _priced(self, call: Call, content: bytes) -> Call:
        """Returns `call` with the cost that the agent reported in `content`.

        A cost that cannot be read is treated as not reported, and the move still counts.
        """
        try:
            return with_cost(call, self.settings, json.loads(content))
        except (ValueError, LookupError, RecursionError):
            return with_cost(call, self.settings, {})

    async def _patiently(self, body: str, limit: float) -> tuple[bytes, float]:
        """Posts `body`, and retries if the request fails.

        Returns the response, and the seconds that the successful request took.
        """
        patience = _SHORT_PATIENCE if self.settings.score_unusable else self.settings.patience
        retries = Retries(self.activity, patience, routed=False)

        async def attempt() -> tuple[bytes, float]:
            start = time.monotonic()
            try:
                content = await asyncio.wait_for(self._post(body), limit)
            except aiohttp.ClientError as error:
                refused = isinstance(error, aiohttp.ClientConnectorError)
                cause = str(getattr(error, "status", type(error).__name__))
                raise Fault(Kind.UNREACHABLE if refused else Kind.PASSING, cause) from None
            self.activity.answered_at = time.monotonic()
            return content, self.activity.answered_at - start

        return await retries.of(attempt)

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


def read_answer(content: bytes, decision: Decision) -> tuple[Verdict, str]:
    """Returns the verdict on an agent's response, and its action.

    If the action is unusable, the start of what the agent sent is returned in its place.
    """
    try:
        action = json.loads(content)["action"] if len(content) <= MAX_ANSWER else None
    except (ValueError, LookupError, TypeError, RecursionError):
        action = None
    if not isinstance(action, str):
        return "unreadable", content[:200].decode(errors="replace")
    action = action.encode(errors="replace").decode()
    try:
        # An agent may pass on its model's whole reply. Take out only the answer, so that other
        # seats do not see the model's reasoning.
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
    """Builds the JSON body that asks a remote agent for a decision."""
    # Send every event since the last request that the agent answered, because it may never have
    # received the requests after that.
    answered = (call for call in context.calls if call.verdict not in ("empty", "fault"))
    heard = max((call.heard for call in answered), default=0)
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
