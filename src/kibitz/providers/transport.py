"""Requests over a provider's SDK, with its retries off. Every failure leaves as a `Fault`."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from importlib import import_module
from typing import Any

import aiohttp
import httpx2

from kibitz.providers.faults import Fault, Kind, classify
from kibitz.providers.hosts import Address
from kibitz.providers.streams import Reading
from kibitz.providers.wires.base import Json, Wire

_PLAIN_HEADERS = (
    *("host", "accept", "accept-encoding", "connection", "content-length", "content-type"),
    *("user-agent", "anthropic-version"),
)
_AUTH_HEADERS = ("authorization", "x-api-key")
_CONNECT_SECONDS = 30
_CONNECTIONS = httpx2.Limits(max_connections=100_000, keepalive_expiry=4)
"""Servers close an idle connection after five seconds, and a request sent into one is in doubt."""
# The SDKs' transport raises UnicodeError for a status line in Latin-1, as some proxies send.
_BREAKS = (httpx2.HTTPError, aiohttp.ClientError, OSError, UnicodeError)


class Transport:
    def __init__(self, provider: str, address: Address) -> None:
        self._address = address
        self._anthropic = provider == "anthropic"
        self._at_home = address.own and provider in ("openai", "anthropic")
        self._sdk: Any = import_module("anthropic" if self._anthropic else "openai")
        self.sdk_client = (self._sdk.AsyncAnthropic if self._anthropic else self._sdk.AsyncOpenAI)(
            api_key=address.key or "none",  # Given none, the SDK would look for one itself.
            base_url=address.url,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=self._sdk.DefaultAioHttpClient(
                follow_redirects=False,
                limits=_CONNECTIONS,
                event_hooks={"request": [self._set_headers]},
            ),
        )

    async def _set_headers(self, request: httpx2.Request) -> None:
        """The SDKs add headers from the environment, which are not for other hosts."""
        headers, key, own = request.headers, self._address.key, dict(self._address.headers)
        if not self._at_home:
            for name in [name for name in headers if name not in _PLAIN_HEADERS]:
                del headers[name]
            if key:
                headers.update(
                    {"x-api-key": key} if self._anthropic else {"authorization": f"Bearer {key}"}
                )
        if self._anthropic and own.keys() & _AUTH_HEADERS:  # AWS refuses a request that has both.
            for name in _AUTH_HEADERS:
                headers.pop(name, None)
        headers.update(own)

    async def complete(
        self, wire: Wire, body: Json, silence: float, accepted: Callable[[Mapping[str, str]], None]
    ) -> Any:
        """The reply in the shape of a plain body. `accepted` hears its headers when they come."""
        reading = Reading(wire)
        try:
            async with self.guarded(silence) as timer:
                response = await self.sdk_client.post(
                    wire.path,
                    content=json.dumps(body).encode(),
                    cast_to=httpx2.Response,
                    stream=True,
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
        """Our own timer, because keep-alive bytes could put off an SDK's for ever."""
        try:
            async with asyncio.timeout(seconds) as timer:
                yield timer
        except TimeoutError:
            message = f"no reply in {seconds:g} s"
            raise Fault(Kind.TIMEOUT, message, in_doubt=True, cut_short=True) from None
        except self._sdk.APIStatusError as error:
            raise classify(error.status_code, error.body, error.response.headers) from None
        except (self._sdk.APIConnectionError, *_BREAKS) as error:
            raise _broken(error) from None


def _before_the_break(wire: Wire, reading: Reading) -> Any:
    """What a broken stream had sent, if that was a whole reply or a refusal. Otherwise None."""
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
