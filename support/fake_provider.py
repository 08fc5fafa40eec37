"""A loopback server that streams on every wire protocol and fails on request.

Its usual reply depends only on the prompt, so a run against it can be repeated.
"""

import asyncio
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b

from aiohttp import web

from support.fake_batches import EXPIRED, FakeBatches
from support.fake_wires import BODIES, aws_frame, encoded, error_events, pieces

CLAUDE_IN_A_CLOUD = re.compile(r"/models?/([^/]+)(?:/invoke[a-z-]*|:\w*[rR]awPredict)$")


@dataclass
class Seen:
    """One request."""

    path: str
    headers: dict
    body: dict
    port: int = 0
    """The caller's end of the connection."""
    at: float = field(default_factory=time.monotonic)
    batched: bool = False
    query: str = ""

    def __post_init__(self):
        """Bedrock and Vertex name Claude in the path, which is where Bedrock asks for a stream."""
        if found := CLAUDE_IN_A_CLOUD.search(self.path):
            self.body = {"model": found[1], "stream": self.is_binary} | self.body

    @property
    def is_binary(self):
        return self.path.endswith("/invoke-with-response-stream")

    def framed(self, events):
        return [aws_frame(event) for event in events] if self.is_binary else events

    @property
    def wire(self):
        if CLAUDE_IN_A_CLOUD.search(self.path):
            return "messages"
        endings = {"/messages": "messages", "/responses": "responses", "/api/chat": "ollama"}
        return next((wire for end, wire in endings.items() if self.path.endswith(end)), "chat")

    @property
    def anthropic(self):
        return self.wire == "messages"

    @property
    def cap(self):
        names = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict")
        fields = self.body | self.body.get("options", {})
        return next(fields[name] for name in names if name in fields)

    @cached_property
    def messages(self):
        system = [{"role": "system", "content": self.body["system"]}] if self.anthropic else []
        turns = system + self.body.get("messages", self.body.get("input"))
        return [(m["role"], text_of(m["content"])) for m in turns if "role" in m]

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    @property
    def last(self):
        return self.messages[-1][1]

    @property
    def options(self):
        found = re.findall(r"^Options: (.*)$", self.last, re.MULTILINE)
        return found[-1].split(" | ") if found else None

    def number(self, limit):
        return int.from_bytes(blake2b(self.text.encode(), digest_size=8).digest()) % limit


def text_of(content):
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)


def usual(seen):
    if seen.options:
        return f"Thinking it over.\nAnswer: {seen.options[seen.number(len(seen.options))]}"
    if "any empty point" in seen.last:
        return f"Answer: {seen.number(19) + 1},{seen.number(361) // 19 + 1}"
    if corners := re.findall(r"^(\d+): .* road to (\d+)", seen.last, re.MULTILINE):
        return "Answer: settle {0}; road {0}-{1}".format(*corners[seen.number(len(corners))])
    speech = f'"I have a hunch, number {seen.number(1000)}."'
    return f"A private thought.\nAnswer: {speech}\n\n**Rationale:** a private afterthought."


def completion(seen, text=None, finish="stop", *, message=None, usage=None, thought="", **extra):
    """The body of a reply in the protocol that `seen` came in. A token is four characters."""
    text = usual(seen) if text is None else text
    tokens = (len(seen.text) // 4, (len(text) + len(thought)) // 4)
    body = BODIES[seen.wire](text, finish, thought, message or {}, tokens, usage or {})
    return {"model": f"{seen.body['model']}-2026"} | body | extra


def says(*args, **kwargs):
    return lambda seen: completion(seen, *args, **kwargs)


def fails(status, message="no", headers=None, **error):
    body = {"error": {"message": message, **error}}
    return lambda seen: web.json_response(body, status=status, headers=headers)


def raw(text, status=200):
    return lambda seen: web.Response(text=text, status=status, content_type="application/json")


@dataclass
class Broken:
    """A stream that stops before its last `short` events."""

    reply: object = None
    short: int = 3
    hang: bool = False
    then: bytes = b""


@dataclass
class Billed:
    """A gateway's error, after the provider behind it has done the work and charged for it."""

    status: int
    reply: object = None


@dataclass
class InStream:
    """An error that follows status 200, on any wire. It is billed only if it follows output."""

    error: dict
    status: int
    """What a request that is not streamed gets."""
    after_output: bool = False


def in_stream(status, message="no", *, after_output=False, **error):
    return lambda seen: InStream({"message": message, **error}, status, after_output)


HANG, DROP, TRICKLE, FLOOD = "hang", "drop", "trickle", "flood"


class FakeProvider:
    def __init__(self, latency=0.0, keep=True):
        self.latency = latency
        """Seconds before each reply, for benchmarks. Tests use `held`, which no load can upset."""
        self.streams = True
        """Or it answers every request with a plain body."""
        self.piece = 400
        """Characters in each event of a stream."""
        self.gap = 0.0
        """Seconds between those events."""
        self.headers = {}
        self.seen = []
        self.count = 0
        self.script = deque()
        """What to do with the next requests, one each, before `respond` takes over."""
        self.respond = usual
        """From a request to reply text, a body, a response, raw bytes, or one of HANG to FLOOD."""
        self.billed = []
        """The usage of each reply that was sent."""
        self.held = False
        """While it is set, or is a function of the request that says so, no reply leaves."""
        self.models = None
        self.tokens, self.token_seconds = 0, 3600
        """How many access tokens were issued, and how long each lasts. None refuses them."""
        self.in_flight = self.most_in_flight = 0
        self.batches = FakeBatches(self._answer_in_batch)
        self._keep = keep

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        self.url = f"http://127.0.0.1:{self.port}/v1"
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.add_routes([*self.batches.routes(), web.post("/token", self._issue_token)])
        app.add_routes([web.post("/{path:.*}", self._post), web.get("/{path:.*}", self._list)])
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        return self._runner.addresses[0][1]

    async def _issue_token(self, request):
        """Stands in for Google's OAuth endpoint."""
        if self.token_seconds is None:
            return web.json_response({"error": "invalid_grant"}, status=400)
        self.tokens += 1
        return web.json_response(
            {"access_token": f"token-{self.tokens}", "expires_in": self.token_seconds}
        )

    async def _list(self, request):
        if self.models is None or not request.path.endswith("/models"):
            raise web.HTTPNotFound
        return web.json_response({"data": [{"id": name} for name in self.models]})

    def _answer_in_batch(self, path, request):
        seen = Seen(path, {}, request, batched=True)
        self.seen += [seen] * self._keep
        planned = self.script.popleft() if self.script else self.respond
        reply = planned(seen) if callable(planned) else planned
        if isinstance(reply, InStream):
            return web.json_response({"error": reply.error}, status=reply.status)
        if reply == EXPIRED or isinstance(reply, web.Response):
            return reply
        body = reply if isinstance(reply, dict) else completion(seen, reply)
        self.billed.append((request["model"], body["usage"]))
        return body

    async def _post(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        port = request.protocol.peername[1]
        seen = Seen(request.path, headers, await request.json(), port, query=request.query_string)
        self.count += 1
        self.seen += [seen] * self._keep
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            planned = self.script.popleft() if self.script else self.respond
            reply = planned(seen) if callable(planned) else planned
            if not isinstance(reply, web.StreamResponse):
                await asyncio.sleep(self.latency)
            while self.held(seen) if callable(self.held) else self.held:
                await asyncio.sleep(0.01)
            return await self._send(request, seen, reply)
        finally:
            self.in_flight -= 1

    def _fail_in_stream(self, seen, failure):
        if not (self.streams and seen.body.get("stream")):
            return web.json_response({"error": failure.error}, status=failure.status)
        body = completion(seen)
        events = pieces(seen.wire, body, self.piece, with_usage=False)
        opening = {"responses": 1, "messages": 2}.get(seen.wire, 0)
        closing = {"chat": 2, "messages": 2}.get(seen.wire, 1)
        if failure.after_output and "usage" in body:
            self.billed.append((seen.body["model"], body["usage"]))
        sent = events[:-closing] if failure.after_output else events[:opening]
        sent += encoded(seen.wire, error_events(seen.wire, failure.error))
        return web.Response(body=b"".join(seen.framed(sent)), content_type="text/event-stream")

    async def _send(self, request, seen, reply):
        if reply == HANG:
            await asyncio.Event().wait()
        if reply == DROP or isinstance(reply, bytes):
            request.transport.write(b"" if reply == DROP else reply)
            request.transport.close()
            return web.Response()
        if reply in (TRICKLE, FLOOD):
            stream = web.StreamResponse()
            await stream.prepare(request)
            while True:
                await stream.write(b"\n" * (1 if reply == TRICKLE else 2**21))
                await asyncio.sleep(0.02)
        if isinstance(reply, web.StreamResponse):
            return reply
        if isinstance(reply, InStream):
            return self._fail_in_stream(seen, reply)
        broken = reply if isinstance(reply, Broken) else None
        late = reply if isinstance(reply, Billed) else None
        reply = reply.reply if broken or late else reply
        body = completion(seen, reply) if reply is None or isinstance(reply, str) else reply
        if isinstance(body, dict) and body.get("usage"):
            self.billed.append((seen.body["model"], body["usage"]))
        if late:
            return web.Response(status=late.status, text="<html>A time-out occurred</html>")
        if not (self.streams and seen.body.get("stream")):
            return web.json_response(body, headers=self.headers)
        events = seen.framed(pieces(seen.wire, body, self.piece, "stream_options" in seen.body))
        kind = "application/x-ndjson" if seen.wire == "ollama" else "text/event-stream"
        headers = self.headers | {"content-type": kind}
        if not (broken or self.gap):
            return web.Response(body=b"".join(events), headers=headers)
        stream = web.StreamResponse(headers=headers)
        await stream.prepare(request)
        began = time.monotonic()
        for number, event in enumerate(events[: -broken.short] if broken else events):
            if (early := began + number * self.gap - time.monotonic()) > 0:
                await asyncio.sleep(early)
            await stream.write(event)
        if broken and broken.then:
            await stream.write(broken.then)
        elif broken and broken.hang:
            await asyncio.Event().wait()
        elif broken:
            request.transport.close()
        return stream
