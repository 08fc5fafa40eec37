"""Refuses requests from other sites and oversized ones, and adds security headers to responses."""

from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 32_000
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "referrer-policy": "same-origin",  # This server's URLs hold secret tokens.
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = {*LOOPBACK, *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self._app)(scope, receive, marked)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers, name = Headers(scope=scope), None
        host = headers.get("host", "")
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname
        # Check the host's name, or another site could reach us by pointing its own name at this
        # machine.
        if name not in self._hosts:
            return PlainTextResponse("To use this host name, serve with --allow-host.", 403)
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if scope.get("method") == "POST":
            if not headers.get("content-type", "").startswith("application/json"):
                return PlainTextResponse("The request's body must be JSON.", 415)
            length = headers.get("content-length", "")
            if not length.isdecimal() or int(length) > MAX_BODY or "transfer-encoding" in headers:
                return PlainTextResponse(
                    f"The request needs a Content-Length, of at most {MAX_BODY} bytes.", 413
                )
        return None
