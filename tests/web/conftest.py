import re
import shutil
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack

import httpx2
import pytest
import uvicorn

from kibitz.cli import app
from kibitz.server import app as web

# Live pages pause against double clicks and between polls, for longer than a test needs.
HURRIED = r"""if (/^\/(table|lobby)\/[^/]+\/$/.test(location.pathname)) {
  for (const name of ["setTimeout", "setInterval"]) {
    const timer = window[name];
    window[name] = (action, delay = 0) => timer(action, Math.min(delay, Math.max(20, delay / 20)));
  }
}"""


@pytest.fixture(scope="module")
def browser():
    # The headless shell opens a page with a third of the work, since it builds no window around it.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens an address as a new person. A script error or an outside request fails the test."""
    problems, contexts = [], []

    def page_at(address, **how):
        contexts.append(browser.new_context(**{"reduced_motion": "reduce"} | how))
        contexts[-1].add_init_script(HURRIED)
        page = contexts[-1].new_page()
        page.traffic = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("response", lambda response: page.traffic.append(response))
        outside = re.compile(r"^https?://(?!127\.0\.0\.1:)")
        page.route(outside, lambda route: (problems.append(route.request.url), route.abort()))
        page.goto(address)
        return page

    yield page_at
    for context in contexts:
        context.close()
    assert problems == []


class Server:
    """`kibitz serve` in a thread of this process, which saves loading the package again."""

    def __init__(self, arguments, monkeypatch):
        listen, start, started = web.serve, uvicorn.Server.startup, Future()

        async def startup(server, sockets):
            await start(server, sockets)
            started.set_result(server)

        def serve(lobby, host, port, hosts, _):
            listen(lobby, host, port, hosts, self._found_at)

        self._thread = ThreadPoolExecutor(1)
        with monkeypatch.context() as patch:
            patch.setattr(web, "serve", serve)
            patch.setattr(uvicorn.Server, "startup", startup)
            self._running = self._thread.submit(app, arguments, standalone_mode=False)
            wait([started, self._running], return_when=FIRST_COMPLETED)
        assert started.done(), self._running.result()
        self._server = started.result()

    def _found_at(self, lobby):
        assert lobby.startswith("http://127.0.0.1:")
        self.lobby, self.origin = lobby, lobby.split("/lobby")[0]
        self.port = self.origin.rpartition(":")[2]

    def stop(self):
        self._server.should_exit = True
        self._running.result()
        self._thread.shutdown()

    def table(self, game, people=1, opponents=(), **options):
        """Opens one as the lobby's page would. Returns the seats' links, then the spectators'."""
        order = {"game": game, "people": people, "opponents": opponents, "options": options}
        opened = httpx2.post(self.lobby + "tables", json=order, trust_env=False)
        table = opened.raise_for_status().json()
        tokens = [*(token for _, token in table["seats"]), table["watch"]]
        return [f"{self.origin}/table/{token}/" for token in tokens]


class Process(Server):
    """A server that is stopped as if by a crash."""

    def __init__(self, arguments, cli):
        self._process = cli.start(*arguments)
        line = self._process.stdout.readline()
        assert line.startswith("Open "), self._process.stderr.read()
        self._found_at(line.split()[1])

    def stop(self):
        if self._process.returncode is None:
            self._process.kill()
            self._process.communicate()


@pytest.fixture
def serve(cli, monkeypatch):
    web._report.cache_clear()  # Every test's run has the same relative path.
    with ExitStack() as stack:

        def start(*flags, port=0, to_crash=False):
            arguments = [*map(str, ("serve", "--port", port, *flags))]
            server = Process(arguments, cli) if to_crash else Server(arguments, monkeypatch)
            stack.callback(server.stop)
            return server

        yield start
