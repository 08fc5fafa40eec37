"""Anthropic's and OpenAI's batch APIs, as part of the fake provider."""

import json
import random
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web

EXPIRED = "expired"
ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error"}


@dataclass
class Batch:
    id: str
    anthropic: bool
    requests: dict
    metadata: dict
    results: list = field(default_factory=list)
    polls: int = 0
    failure: dict = None
    at: float = field(default_factory=time.time)


class FakeBatches:
    def __init__(self, answer):
        self._answer = answer
        """From a path and a request's body to its reply's body, an error response, or EXPIRED."""
        self.made = []
        self.held = False
        """While it is set, no batch ends."""
        self.polls = 1
        """How often a batch is found to be still running."""
        self.queue_limit = None
        """The most requests that OpenAI takes in one batch."""
        self.before = self.after = lambda step: None
        """Called around each step. A response that either returns is sent in place of the usual."""
        self._files = {}
        self.deleted = []

    def routes(self):
        anthropic, openai = "/v1/messages/batches", "/v1/batches"
        steps = [
            ("POST", "/v1/files", self.upload),
            *(("POST", path, self.create) for path in (anthropic, openai)),
            *(("GET", path, self.list) for path in (anthropic, openai)),
            *(("GET", path + "/{id}", self.poll) for path in (anthropic, openai)),
            ("GET", anthropic + "/{id}/results", self.download),
            ("GET", "/v1/files/{id}/content", self.download),
            ("DELETE", "/v1/files/{id}", self.delete),
        ]
        return [web.route(method, path, self._around(step)) for method, path, step in steps]

    def _around(self, step):
        async def handle(request):
            if (instead := self.before(step.__name__)) is not None:
                return instead
            reply = await step(request)
            instead = self.after(step.__name__)
            return reply if instead is None else instead

        return handle

    async def upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        name = f"file-{len(self._files)}"
        self._files[name] = [json.loads(line) for line in form["file"].file]
        return web.json_response({"id": name, "object": "file"})

    async def delete(self, request):
        self.deleted.append(request.match_info["id"])
        return web.json_response({"id": self.deleted[-1], "deleted": True})

    async def create(self, request):
        order, anthropic = await request.json(), "messages" in request.path
        lines = order["requests"] if anthropic else self._files[order["input_file_id"]]
        requests = {line["custom_id"]: line.get("params") or line["body"] for line in lines}
        assert len(requests) == len(lines) and all(len(name) <= 64 for name in requests)
        assert not any(body.get("stream") or "service_tier" in body for body in requests.values())
        assert anthropic or len({body["model"] for body in requests.values()}) == 1
        batch = Batch(f"batch_{len(self.made)}", anthropic, requests, order.get("metadata"))
        self.made.append(batch)
        if not anthropic and len(requests) > (self.queue_limit or len(requests)):
            batch.failure = {"code": "token_limit_exceeded", "message": "Enqueued token limit"}
        else:
            path = order.get("endpoint", "/v1/messages")
            line = anthropic_line if anthropic else openai_line
            batch.results = [
                {"custom_id": name} | line(self._answer(path, body))
                for name, body in requests.items()
            ]
            random.Random(batch.id).shuffle(batch.results)
        return web.json_response(self._described(batch))

    async def list(self, request):
        newest = [b for b in self.made[::-1] if b.anthropic == ("messages" in request.path)]
        after = request.query.get("after") or request.query.get("after_id")
        newest = newest[[b.id for b in newest].index(after) + 1 :] if after else newest
        page = [self._described(batch) for batch in newest[:3]]
        return web.json_response({"data": page, "has_more": len(newest) > 3})

    async def poll(self, request):
        batch = self._named(request.match_info["id"])
        batch.polls += 1
        return web.json_response(self._described(batch))

    async def download(self, request):
        if request.match_info["id"] in self.deleted:
            raise web.HTTPNotFound
        name, _, part = request.match_info["id"].partition("-")
        lines = [
            json.dumps(line)
            for line in self._named(name).results
            if not part or is_success(line) == (part == "output")
        ]
        return web.Response(body="\n".join(lines).encode(), content_type="application/binary")

    def _named(self, name):
        for batch in self.made:
            if batch.id == name:
                return batch
        raise web.HTTPNotFound

    def _described(self, batch):
        ended = batch.polls > self.polls and not self.held
        if batch.anthropic:
            return {
                "id": batch.id,
                "created_at": datetime.fromtimestamp(batch.at, UTC).isoformat(),
                "processing_status": "ended" if ended else "in_progress",
                "request_counts": {"succeeded" if ended else "processing": len(batch.requests)},
            }
        status = "failed" if batch.failure else "completed" if ended else "in_progress"
        parts = {"output" if is_success(line) else "error" for line in batch.results if ended}
        return {
            "id": batch.id,
            "created_at": int(batch.at),
            "status": status,
            "metadata": batch.metadata,
            "errors": batch.failure and {"data": [batch.failure]},
        } | {f"{part}_file_id": f"{batch.id}-{part}" for part in parts}


def is_success(line):
    return (line["response"] or {}).get("status_code") == 200


def anthropic_line(reply):
    if reply == EXPIRED:
        return {"result": {"type": "expired"}}
    if isinstance(reply, web.Response):
        error = json.loads(reply.text)["error"]
        error["type"] = ERROR_TYPES.get(reply.status, "api_error")
        return {"result": {"type": "errored", "error": {"type": "error", "error": error}}}
    reply["usage"]["service_tier"] = "batch"
    return {"result": {"type": "succeeded", "message": reply}}


def openai_line(reply):
    if reply == EXPIRED:
        return {"response": None, "error": {"code": "batch_expired", "message": "It expired."}}
    if isinstance(reply, web.Response):
        return {"response": {"status_code": reply.status, "body": json.loads(reply.text)}}
    return {"response": {"status_code": 200, "body": reply | {"service_tier": "default"}}}
