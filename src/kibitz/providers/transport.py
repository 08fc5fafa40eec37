"""One request over a provider's SDK, with its retries off. Every failure leaves as a `Fault`."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator, Awaitable
from contextlib import suppress
from importlib import import_module
from typing import Any

import aiohttp
import httpx2

from kibitz.providers.faults import Fault, Kind, classify
from kibitz.providers.hosts import Address

_PLAIN_HEADERS = (
    *("host", "accept", "accept-encoding", "connection", "content-length", "content-type"),
    *("user-agent", "anthropic-version"),
)
_CONNECT_SECONDS = 30
MAX_REPLY = 16_000_000
# The SDKs' transport raises UnicodeError for a status line in Latin-1, as some proxies send.
_BREAKS = (httpx2.HTTPError, aiohttp.ClientError, OSError, UnicodeError)


class Transport:
    def __init__(self, provider: str, address: Address) -> None:
        self._address = address
        self._anthropic = provider == "anthropic"
        self._sdk: Any = import_module("anthropic" if self._anthropic else "openai")
        at_home = address.own and provider in ("openai", "anthropic")
        http = self._sdk.DefaultAioHttpClient(
            follow_redirects=False,
            event_hooks={"request": [] if at_home else [self._strip], "response": [_cap]},
        )
        # The aiohttp transport drops socket options, but takes a session of ours.
        for transport in filter(None, (http._transport, *http._mounts.values())):
            transport.client = lambda ssl=transport.ssl_context: aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, keepalive_timeout=4, ssl=ssl, socket_factory=kept_alive
                )
            )
        self._client = (self._sdk.AsyncAnthropic if self._anthropic else self._sdk.AsyncOpenAI)(
            api_key=address.key or "none",  # Given none, the SDK would look for one itself.
            base_url=address.url,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=http,
        )

    async def _strip(self, request: httpx2.Request) -> None:
        """The SDKs add headers from the environment, which are not for other hosts."""
        for name in [name for name in request.headers if name not in _PLAIN_HEADERS]:
            del request.headers[name]
        if key := self._address.key:
            request.headers["authorization"] = f"Bearer {key}"
            if self._anthropic:
                request.headers["x-api-key"] = key

    async def post(self, path: str, body: dict[str, Any], timeout: float) -> Any:
        return await self._json(self._client.post(path, body=body, cast_to=bytes), timeout)

    async def get(self, path: str, timeout: float) -> Any:
        return await self._json(self._client.get(path, cast_to=bytes), timeout)

    async def close(self) -> None:
        await self._client.close()

    async def _json(self, sending: Awaitable[bytes], timeout: float) -> Any:
        try:
            # One deadline for the whole call: keep-alive bytes reset a read timeout.
            async with asyncio.timeout(timeout):
                content = await sending
        except TimeoutError:
            raise Fault(Kind.TIMEOUT, f"no reply in {timeout:g} s", in_doubt=True) from None
        except self._sdk.APIStatusError as error:
            raise classify(error.status_code, error.body, error.response.headers) from None
        except (self._sdk.APIConnectionError, *_BREAKS) as error:
            raise _broken(error) from None
        if len(content) > MAX_REPLY:  # It came compressed.
            raise _oversize()
        with suppress(ValueError, RecursionError):
            text = content.decode(errors="replace")
            return json.loads("\n".join(line for line in text.split("\n") if line[:1] != ":"))
        raise Fault(Kind.PASSING, "the reply was not JSON", in_doubt=True)


class _Capped(httpx2.AsyncByteStream):
    """Stops reading at the limit, so that an endless reply cannot fill the memory."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_REPLY:
                raise _oversize()
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _cap(response: httpx2.Response) -> None:
    response.stream = _Capped(response.stream)


def _oversize() -> Fault:
    return Fault(Kind.OVERSIZE, f"a reply of more than {MAX_REPLY:,} bytes", in_doubt=True)


def _broken(error: BaseException) -> Fault:
    unsent = aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError
    while error.__cause__ and not isinstance(error, unsent):
        error = error.__cause__
    if isinstance(error, Fault):  # One SDK wraps whatever is raised while it reads.
        return error
    if isinstance(error, unsent):
        reason = getattr(error, "os_error", None) or "no answer"
        return Fault(Kind.UNREACHABLE, f"cannot connect: {reason}")
    return Fault(Kind.PASSING, f"the connection broke ({type(error).__name__})", in_doubt=True)


def kept_alive(address: tuple[Any, ...]) -> socket.socket:
    """Gateways drop a silent connection sooner than a model may finish thinking."""
    sock = socket.socket(*address[:3])
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):  # They vary by system.
        if hasattr(socket, option):
            sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), 30)
    return sock
