"""Clients for Anthropic's and OpenAI's batch APIs. They raise every failure as a `Fault`."""

import json
import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, Protocol

from kibitz.providers.faults import Fault, Kind, classify
from kibitz.providers.wires.base import Json

if TYPE_CHECKING:
    from kibitz.providers.transport import Transport

Results = dict[str, Any]
"""Maps the id of each request in a batch to the body of its reply, or to a `Fault`."""
_SECONDS = 600
"""The time limit for one request to a batch API.

It is long because a batch may be hundreds of megabytes.
"""
_SECONDS_TO_DELETE = 10
_CLOCK_ERROR = 86_400
"""How many seconds our clock may differ from the provider's when we search for a batch."""
_FILE_NOT_READY = re.compile(r"(?:cannot|could not|can't) find file|no such file", re.IGNORECASE)
"""Matches the error that OpenAI may give for a file that was uploaded only a moment ago."""
_BAD_SHAPES = (ValueError, LookupError, TypeError, AttributeError)
_STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
}


class Refused(Fault):
    """A fault after which we know that the provider ran none of the batch's requests."""


class BatchApi(Protocol):
    async def create(self, key: str, path: str, bodies: Mapping[str, Json]) -> str:
        """Submits a batch of requests, and returns the provider's id for the batch.

        If this raises a `Fault` whose `in_doubt` is true, the provider may have created the batch
        all the same.
        """

    async def candidates(self, key: str, size: int, sent_at: float) -> list[str]:
        """Returns the ids of the provider's batches that could be a batch that we submitted.

        This finds a batch again when the reply to `create`, which held its id, was lost.
        """

    async def results(self, batch_id: str) -> Results | None:
        """Returns the batch's results, or None if the batch is still running."""

    async def delete_files(self) -> None:
        """Deletes the batch's prompts and replies, if the provider keeps them as files."""


def batch_api(wire: str, transport: "Transport") -> BatchApi:
    return _Anthropic(transport) if wire == "messages" else _OpenAI(transport)


class _Anthropic:
    _PATH = "/v1/messages/batches"

    def __init__(self, transport: "Transport") -> None:
        self._transport = transport

    async def create(self, key: str, path: str, bodies: Mapping[str, Json]) -> str:
        requests = [{"custom_id": name, "params": body} for name, body in bodies.items()]
        with _expected_shape(), _needing_batches():
            made = await self._transport.post(self._PATH, {"requests": requests}, _SECONDS)
            return str(made["id"])

    async def candidates(self, key: str, size: int, sent_at: float) -> list[str]:
        """Returns the ids of the batches of `size` requests that were created near `sent_at`.

        Anthropic does not let us label a batch, so only a batch's results can show whether it is
        ours.
        """
        found = []
        with _expected_shape():
            async for batch in _listed(self._transport, self._PATH, "after_id"):
                later_by = datetime.fromisoformat(batch["created_at"]).timestamp() - sent_at
                if later_by < -_CLOCK_ERROR:
                    break
                if later_by < _CLOCK_ERROR and sum(batch["request_counts"].values()) == size:
                    found.append(batch["id"])
        return found

    async def results(self, batch_id: str) -> Results | None:
        path = f"{self._PATH}/{batch_id}"
        with _expected_shape():
            if (await self._transport.get(path, _SECONDS))["processing_status"] != "ended":
                return None
            lines = await _lines(self._transport, f"{path}/results")
            return _by_id(lines, self._result)

    async def delete_files(self) -> None:
        """Does nothing, because Anthropic keeps no files and deletes old results by itself."""

    @staticmethod
    def _result(line: Json) -> Any:
        result = line["result"]
        if result["type"] == "succeeded":
            return result["message"]
        if result["type"] != "errored":
            return Fault(Kind.PASSING, f"the batch left it {result['type']}")
        status = _STATUS_OF_ERROR.get(result["error"].get("error", {}).get("type"), 500)
        return _unbilled(classify(status, result["error"], {}))


class _OpenAI:
    def __init__(self, transport: "Transport") -> None:
        self._transport = transport
        self._files: set[str] = set()
        """The ids of the batch's input and result files that we know of, to delete later."""

    async def create(self, key: str, path: str, bodies: Mapping[str, Json]) -> str:
        url = f"/v1{path}"
        lines = (
            json.dumps({"custom_id": name, "method": "POST", "url": url, "body": body})
            for name, body in bodies.items()
        )
        upload = (f"kibitz-{key}.jsonl", "\n".join(lines).encode())
        try:
            with _needing_batches():
                async with self._transport.guarded(_SECONDS):
                    files = self._transport.sdk_client.files
                    file = await files.create(file=upload, purpose="batch")
        except Fault as fault:  # The upload failed, so no batch can have been created.
            raise Refused(fault.kind, fault.message, fault.wait) from None
        self._files.add(file.id)
        order = {"endpoint": url, "completion_window": "24h", "metadata": {"kibitz": key}}
        with _expected_shape(), _needing_batches():
            order["input_file_id"] = file.id
            return str((await self._transport.post("/batches", order, _SECONDS))["id"])

    async def candidates(self, key: str, size: int, sent_at: float) -> list[str]:
        with _expected_shape():
            async for batch in _listed(self._transport, "/batches", "after"):
                if (batch.get("metadata") or {}).get("kibitz") == key:
                    return [batch["id"]]
                if batch["created_at"] < sent_at - _CLOCK_ERROR:
                    break
        return []

    async def results(self, batch_id: str) -> Results | None:
        with _expected_shape():
            batch = await self._transport.get(f"/batches/{batch_id}", _SECONDS)
            if batch["status"] not in ("completed", "expired", "cancelled", "failed"):
                return None
            files = list(filter(None, map(batch.get, ("output_file_id", "error_file_id"))))
            self._files.update(files, filter(None, [batch.get("input_file_id")]))
            if batch["status"] == "failed" and not files:
                error: Json = next(iter((batch.get("errors") or {}).get("data") or ()), {})
                raise _failed(error)
            paths = [f"/files/{file}/content" for file in files]
            lines = [line for path in paths for line in await _lines(self._transport, path)]
            return _by_id(lines, self._result)

    async def delete_files(self) -> None:
        for file in self._files:
            async with self._transport.guarded(_SECONDS_TO_DELETE):
                await self._transport.sdk_client.delete(f"/files/{file}", cast_to=bytes)

    @staticmethod
    def _result(line: Json) -> Any:
        if not (response := line.get("response")):
            return Fault(Kind.PASSING, f"the batch did not run it ({line['error']['code']})")
        if response["status_code"] == 200:
            return response["body"]
        return _unbilled(classify(response["status_code"], response["body"], {}))


def _failed(error: Json) -> Refused:
    """Returns the fault for a batch that OpenAI accepted and then failed without running."""
    fault = classify(400, {"error": error}, {})
    # For a batch, this error code means that the queue is full, not that money has run out.
    if error.get("code") == "token_limit_exceeded":
        fault.kind = Kind.LIMITED
    elif _FILE_NOT_READY.search(fault.message):
        fault.kind = Kind.PASSING
    return Refused(fault.kind, str(error.get("message") or "the batch failed"))


@contextmanager
def _needing_batches() -> Iterator[None]:
    """Corrects two errors that can occur while a batch is being created.

    A "file not found" error becomes a temporary fault, since the upload may not be ready yet. A 404
    or 405 gains a hint that the server may have no batch API.
    """
    try:
        yield
    except Fault as fault:
        if fault.kind is Kind.REJECTED and _FILE_NOT_READY.search(fault.message):
            raise Refused(Kind.PASSING, fault.message) from None
        if fault.message.startswith(("HTTP 404", "HTTP 405")):
            fault.message += "; this server may not take batches"
        raise


async def _listed(transport: "Transport", path: str, cursor: str) -> AsyncIterator[Json]:
    """Yields all of the account's batches, newest first, fetching one page at a time."""
    page = await transport.get(f"{path}?limit=100", _SECONDS)
    while True:
        for batch in page["data"]:
            yield batch
        if not page.get("has_more"):
            return
        page = await transport.get(f"{path}?limit=100&{cursor}={page['data'][-1]['id']}", _SECONDS)


async def _lines(transport: "Transport", path: str) -> list[bytes]:
    return (await transport.download(path, _SECONDS)).splitlines()


def _by_id(lines: Sequence[bytes], read: Callable[[Json], Any]) -> Results:
    """Parses the lines of a results file, and returns the results by request id.

    An unreadable line is skipped, so that the other results can be used. If there are several lines
    and none can be read, the download went wrong, and this raises ValueError.
    """
    results = {}
    for text in lines:
        with suppress(*_BAD_SHAPES):
            line = json.loads(text)
            results[line["custom_id"]] = read(line)
    if len(lines) > 1 and not results:
        raise ValueError
    return results


def _unbilled(fault: Fault) -> Fault:
    fault.in_doubt = False
    return fault


@contextmanager
def _expected_shape() -> Iterator[None]:
    """Turns an error from reading an unexpected response into a temporary `Fault`."""
    try:
        yield
    except _BAD_SHAPES:
        raise Fault(Kind.PASSING, "the batch API gave an unknown shape", in_doubt=True) from None
