"""Defines the server's routes. The URL of a lobby or a table holds a secret token, which grants
access as the host, as one seat or as a spectator.
"""

import asyncio
import secrets
import socket
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kibitz.core import BadInput, IllegalAction, name
from kibitz.core.errors import Paused
from kibitz.core.reading import MAX_SPEECH
from kibitz.core.settings import Settings
from kibitz.games import listed
from kibitz.reports.report import Report, report
from kibitz.reports.sources import opened
from kibitz.reports.spoilers import is_held_back, is_in_play
from kibitz.server.characters import CHARACTERS
from kibitz.server.guard import Guard
from kibitz.server.lobby import Link, Lobby
from kibitz.server.sockets import listen
from kibitz.server.tables import LiveTable
from kibitz.web import listings, pages
from kibitz.web.figures import figures
from kibitz.web.frames import replay_of

_SERVED: dict[str, Any] = {"static": "/static/"}
_PACKAGES = ("kibitz.server", "kibitz.web")
_REPORT_SECONDS = 3
_MOST_WAITING = 4
"""The most requests to keep waiting for one client.

A browser opens at most six connections to a server, and needs a free one to send a move.
"""


class _Act(Settings):
    turn: int
    action: str
    typed: bool = False


class _Say(Settings):
    words: str
    to: str | None = None


class _Again(Settings):
    link: str


def _lobby(request: Request) -> Lobby:
    lobby: Lobby = request.app.state.lobby
    if not secrets.compare_digest(request.path_params["token"].encode(), lobby.token.encode()):
        raise HTTPException(404)
    return lobby


def _link(request: Request) -> Link:
    link: Link | None = request.app.state.lobby.links.get(request.path_params["token"])
    if link is None:
        raise HTTPException(404)
    return link


async def _body(request: Request) -> Any:
    try:
        return await request.json()
    except (ValueError, RecursionError):
        raise BadInput("That is not JSON.") from None


def _page(template: str, **values: Any) -> str:
    return pages.render(template, "kibitz.server", linked=False, **values, **_SERVED)


async def front_door(request: Request, missing: Exception | None = None) -> Response:
    page = _page("door.html")
    return HTMLResponse(page, 404 if missing else 200)


async def lobby_page(request: Request) -> Response:
    lobby = _lobby(request)
    games = [
        {"name": game.name, "title": game.title, "summary": game.summary}
        | {"options": game.options.model_json_schema()["properties"]}
        | {"opponents": list(lobby.opponents_for(game))}
        for game in listed()
    ]
    offer = {"games": games, "models": lobby.models, "casts": lobby.casts}
    offer["characters"] = list(CHARACTERS)
    values = {"offer": offer, "runs": lobby.runs, "allowance": lobby.allowance}
    return HTMLResponse(_page("lobby.html", **values))


async def tables(request: Request) -> Response:
    lobby = _lobby(request)
    if request.method == "POST":
        return JSONResponse(lobby.describe(lobby.create(await _body(request))))
    return JSONResponse([lobby.describe(table) for table in reversed(lobby.tables)])


async def manage(request: Request) -> Response:
    lobby, asked = _lobby(request), await _body(request)
    for table in lobby.tables:
        if table.folder.name == request.path_params["table"]:
            if asked == {"close": True}:
                await lobby.clear(table)
            else:
                table.retry(table.top_up(lobby.allowance) if asked == {"more_budget": True} else 0)
            return JSONResponse({})
    raise HTTPException(404)


async def again(request: Request) -> Response:
    lobby = _lobby(request)
    link = lobby.links.get(_Again.parse(await _body(request), "the table").link)
    if link is None:
        raise HTTPException(404)
    return JSONResponse(lobby.describe(lobby.again(link.table)))


async def table_page(request: Request) -> Response:
    table, seat = _link(request)
    options = table.game.options.parse(table.experiment.options[table.game.name], "the table")
    values = {"game": table.game, "rules": table.game.rulebook(options)}
    values |= {"night": vars(table.game.night), "limit": MAX_SPEECH}
    you = None if seat is None else name(seat)
    return HTMLResponse(_page("table.html", you=you, **values))


async def sight(request: Request) -> Response:
    table, seat = _link(request)
    held: Counter[str] = request.app.state.held
    address = request.client.host if request.client else ""
    wait = held[address] < _MOST_WAITING
    held[address] += wait
    try:
        shown = await table.next_sight(seat, request.query_params.get("known", ""), wait=wait)
    finally:
        held[address] -= wait
    _link(request)  # This raises 404 if the table was closed during the wait.
    return JSONResponse(shown)


async def _sender(request: Request) -> tuple[LiveTable, int]:
    """The table and seat of a person who sends a move or a remark, if they may send one now."""
    table, seat = _link(request)
    if seat is None:
        raise HTTPException(403, "Spectators cannot play.")
    if not table.limits[seat].has_capacity():
        raise HTTPException(429, "That is too many messages. Wait a moment.")
    await table.limits[seat].acquire()
    return table, seat


async def say(request: Request) -> Response:
    table, seat = await _sender(request)
    said = _Say.parse(await _body(request), "the speech")
    await table.say(seat, said.words, said.to)
    return JSONResponse({})


async def act(request: Request) -> Response:
    table, seat = await _sender(request)
    move = _Act.parse(await _body(request), "the move")
    table.act(seat, move.turn, move.action, typed=move.typed)
    return JSONResponse({})


def table_replay(request: Request) -> Response:
    table, seat = _link(request)
    if not table.finished:
        raise HTTPException(403, "The replay opens when the game is over.")
    with opened([table.folder]) as ((source,), _):
        (played,) = source.journal.matches()
        return HTMLResponse(pages.match_page(source, played, {}, seat, linked=False, **_SERVED))


@lru_cache(maxsize=8)
def _report(run: Path, period: int) -> Report:
    """A run's report. `period` changes every few seconds, which makes the cached one expire."""
    return report([run])


def run_page(request: Request) -> Response:
    """Serves any file of a run's report site, built on demand so that it shows the latest play."""
    lobby, path = _lobby(request), request.path_params["path"]
    runs, shown = lobby.runs, lobby.shows_secrets
    if request.path_params["run"] >= len(runs):
        raise HTTPException(404)
    run = runs[request.path_params["run"]]
    # A report would reveal who has which seat, and how many calls each player made at night.
    if is_in_play(run):
        raise HTTPException(403, "This table's report opens when its game is over.")
    folder, _, file = path.rpartition("/")
    stem, _, kind = file.rpartition(".")
    if path in ("", "index.html", "habits.js") or folder == "figures":
        found = _report(run, int(time.monotonic() // _REPORT_SECONDS))
        if path == "habits.js":
            return Response(listings.habit_list(found), media_type="text/javascript")
        if not folder:
            return HTMLResponse(pages.summary_page(found, live=True, **_SERVED))
        for figure in figures(found):
            if figure.name == stem and kind in ("svg", "png"):
                (content,) = figure.files([kind])
                return Response(content, media_type=f"image/{kind}".replace("svg", "svg+xml"))
    if path in pages.FILTERING:
        return HTMLResponse(pages.render(path, live=True, **_SERVED))
    with opened([run]) as ((source,), _):
        if path == "matches.js":
            return Response(listings.match_list([source], shown), media_type="text/javascript")
        searches = listings.search_files([source], shown) if path.startswith("search") else ()
        if part := dict(searches).get(path):
            return Response(part(), media_type="text/javascript")
        if folder != "matches":
            raise HTTPException(404)
        played = source.journal.match(stem)
        if kind == "json":
            if is_held_back(source, played, shown):
                raise HTTPException(403, "Another match with the same deal is not over.")
            return JSONResponse(replay_of(source.journal, played))
        lies = pages.lies_in(source)
        return HTMLResponse(
            pages.match_page(source, played, lies, live=True, secrets=shown, **_SERVED)
        )


def application(lobby: Lobby, hosts: Sequence[str]) -> Starlette:
    async def refused(request: Request, error: Exception) -> Response:
        return Response(str(error).encode(errors="replace"), 400, media_type="text/plain")

    app = Starlette(
        routes=[
            Route("/", front_door),
            Mount("/static", StaticFiles(packages=[(each, "static") for each in _PACKAGES])),
            Route("/lobby/{token}/", lobby_page),
            Route("/lobby/{token}/tables", tables, methods=["GET", "POST"]),
            Route("/lobby/{token}/tables/{table}", manage, methods=["POST"]),
            Route("/lobby/{token}/again", again, methods=["POST"]),
            Route("/lobby/{token}/runs/{run:int}/{path:path}", run_page),
            Route("/table/{token}/", table_page),
            Route("/table/{token}/sight", sight),
            Route("/table/{token}/act", act, methods=["POST"]),
            Route("/table/{token}/say", say, methods=["POST"]),
            Route("/table/{token}/replay", table_replay),
        ],
        middleware=[Middleware(Guard, hosts=hosts)],
        exception_handlers={404: front_door}
        | dict.fromkeys((BadInput, IllegalAction, Paused), refused),
    )
    app.state.lobby, app.state.held = lobby, Counter()
    return app


def serve(
    lobby: Lobby, host: str, port: int, hosts: Sequence[str], ready: Callable[[str], None]
) -> None:
    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # Close the tables first, because that ends the requests that are waiting on them.
            closing = asyncio.create_task(lobby.close())
            # Closing waits for calls that are already paid for, unless Ctrl-C is pressed again.
            while not (closing.done() or self.force_exit):
                await asyncio.wait([closing], timeout=0.1)
            await super().shutdown(sockets)

    listener = listen(host, port)
    everywhere = host in ("0.0.0.0", "::")
    shown = (hosts or ["localhost"])[0] if everywhere else f"[{host}]" if ":" in host else host
    ready(f"http://{shown}:{listener.getsockname()[1]}/lobby/{lobby.token}/")
    app = application(lobby, hosts if everywhere else [*hosts, host])
    # Keep no access log, since the addresses hold secret tokens.
    config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", lifespan="off")
    Server(config).run([listener])
