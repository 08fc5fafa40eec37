"""Sends requests through a provider's SDK, with the SDK's retries off.

Every failure is raised as a `Fault`.
"""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from ssl import SSLContext
from typing import Any

import aiohttp
import httpx2

from kibitz.core.errors import BadInput
from kibitz.providers.clouds import Login, Place
from kibitz.providers.faults import Fault, Kind, classify
from kibitz.providers.hosts import Address
from kibitz.providers.streams import Reading
from kibitz.providers.table import Provider
from kibitz.providers.wires.base import Json, Wire

_PLAIN_HEADERS = (
    *("host", "accept", "accept-encoding", "connection", "content-length", "content-type"),
    *("user-agent", "anthropic-version"),
)
_AUTH_HEADERS = ("authorization", "x-api-key")
_CONNECT_SECONDS = 30
_CONNECTIONS = httpx2.Limits(max_connections=100_000, keepalive_expiry=4)
"""We close an idle connection before the server would.

If a request failed on a connection that the server had closed, we could not tell whether it had
been billed.
"""
# The SDKs' transport raises UnicodeError for a status line in Latin-1, as some proxies send.
_BREAKS = (httpx2.HTTPError, aiohttp.ClientError, OSError, UnicodeError)


_has_left: ContextVar[bool] = ContextVar("has_left")
"""Whether this task's request has been sent. A cloud's SDK may fail earlier, while it signs in."""


@cache
def _certificates(*variables: str | None) -> SSLContext:
    """Loads the TLS certificates, which is slow, once for all models.

    `variables` holds the values of the SSL environment variables. It is only the cache key, so that
    a change reloads them.
    """
    return httpx2.create_ssl_context()


class Transport:
    def __init__(self, provider: Provider, address: Address, variables: Mapping[str, str]) -> None:
        self._provider, self._address = provider, address
        self._anthropic = provider.wire == "messages"
        self._sdk: Any = import_module("anthropic" if self._anthropic else "openai")
        options = {
            "max_retries": 0,
            "timeout": httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            "http_client": self._sdk.DefaultAioHttpClient(
                verify=_certificates(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")),
                follow_redirects=False,
                limits=_CONNECTIONS,
                event_hooks={"request": [self._set_headers]},
            ),
        }
        # An SDK that is given no key looks for credentials by itself, so it gets a dummy.
        key = None if address.signs_in else address.key or "none"
        if provider.cloud:
            place = Place(address.url, address.region, address.project)
            login = Login(self._anthropic, place, key, variables, options)
            refusal = self._sdk.AnthropicError if self._anthropic else self._sdk.OpenAIError
            try:
                self.sdk_client: Any = provider.cloud.client(login)
            except refusal as error:
                raise BadInput(f"Cannot call {address.host}: {error}") from None
        else:
            plain = self._sdk.AsyncAnthropic if self._anthropic else self._sdk.AsyncOpenAI
            self.sdk_client = plain(api_key=key, base_url=address.url, **options)

    async def _set_headers(self, request: httpx2.Request) -> None:
        """Sets a request's final headers: the API key and the user's own headers.

        The SDKs add headers from environment variables. Those are removed unless the request goes
        to the SDK's own provider, so that they do not leak to another host.
        """
        _has_left.set(True)
        address, headers, own = self._address, request.headers, dict(self._address.headers)
        # A cloud's signature covers the headers, so none can be removed from a signed request.
        if not (address.signs_in or (address.own and self._provider.owns_sdk)):
            for name in [name for name in headers if name not in _PLAIN_HEADERS]:
                del headers[name]
            if key := address.key:
                name = self._provider.key_header
                headers[name] = f"Bearer {key}" if name == "authorization" else key
        # The player's own header replaces our key, since AWS refuses a request that has both.
        if self._anthropic and own.keys() & _AUTH_HEADERS:
            for name in _AUTH_HEADERS:
                headers.pop(name, None)
        headers.update(own)

    async def complete(
        self, wire: Wire, body: Json, silence: float, accepted: Callable[[Mapping[str, str]], None]
    ) -> Any:
        """Sends a request, and returns the reply in the form of one that was not streamed.

        `silence` is the seconds without data after which the call times out. `accepted` is called
        with the response's headers when they arrive.
        """
        reading = Reading(wire)
        # The clouds' clients for Claude rewrite the body, so they cannot take it ready encoded.
        rewrites = self._anthropic and self._provider.cloud
        sent = {"body": body} if rewrites else {"content": json.dumps(body).encode()}
        # If Bedrock's client were told to stream a plain reply, it would decode it as binary.
        streamed = body["stream"] or not rewrites
        try:
            async with self.guarded(silence) as timer:
                response = await self.sdk_client.post(
                    wire.path, cast_to=httpx2.Response, stream=streamed, **sent
                )
                async with aclosing(response):
                    accepted(response.headers)
                    await reading.read(response.aiter_bytes(), timer, silence)
        except Fault as fault:
            if fault.cut_short and (whole := _before_the_break(wire, reading)):
                return whole
            raise
        return reading.body()

    async def download(self, path: str, timeout: float) -> bytes:
        async with self.guarded(timeout):
            content: bytes = await self.sdk_client.get(path, cast_to=bytes)
        return content

    async def get(self, path: str, timeout: float) -> Any:
        return _json(await self.download(path, timeout))

    async def post(self, path: str, body: Json, timeout: float) -> Any:
        async with self.guarded(timeout):
            content = json.dumps(body).encode()
            return _json(await self.sdk_client.post(path, content=content, cast_to=bytes))

    async def close(self) -> None:
        await self.sdk_client.close()

    @asynccontextmanager
    async def guarded(self, seconds: float) -> AsyncIterator[asyncio.Timeout]:
        """Limits the `with` block to `seconds`, and turns network and API errors in it into a
        `Fault`.

        We use our own timer, because a server's keep-alive bytes could delay the SDK's timer for
        ever.
        """
        _has_left.set(False)
        try:
            async with asyncio.timeout(seconds) as timer:
                yield timer
        except self._sdk.APIStatusError as error:
            raise classify(error.status_code, error.body, error.response.headers) from None
        except Exception as error:
            is_break = isinstance(error, (self._sdk.APIConnectionError, *_BREAKS))
            if self._address.signs_in and not _has_left.get():
                # Only the error's type is shown, because its text can quote the credentials.
                kind = Kind.UNREACHABLE if is_break else Kind.KEY
                raise Fault(kind, f"signing in failed with {type(error).__name__}") from None
            if isinstance(error, TimeoutError):
                message = f"no reply in {seconds:g} s"
                raise Fault(Kind.TIMEOUT, message, in_doubt=True, cut_short=True) from None
            if is_break or type(error).__module__ == "botocore.eventstream":
                raise _broken(error) from None
            raise


def _before_the_break(wire: Wire, reading: Reading) -> Any:
    """Returns what a broken stream had sent, if that was a whole reply or refusal, or else None."""
    body = None
    try:
        wire.parse(body := reading.body(broken=True))
    except Fault as fault:
        return None if fault.in_doubt else body
    except ValueError:
        return None
    return body


def _json(content: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(content)
    raise Fault(Kind.PASSING, "the reply was not JSON", in_doubt=True)


def _broken(error: BaseException) -> Fault:
    unsent = aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError
    while error.__cause__ and not isinstance(error, unsent):
        error = error.__cause__
    if isinstance(error, unsent):
        reason = getattr(error, "os_error", None) or "no answer"
        return Fault(Kind.UNREACHABLE, f"cannot connect: {reason}")
    message = f"the connection broke ({type(error).__name__})"
    return Fault(Kind.PASSING, message, in_doubt=True, cut_short=True)
