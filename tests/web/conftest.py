import re
import shutil
from contextlib import ExitStack

import pytest


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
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
        contexts.append(browser.new_context(**how))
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
    def __init__(self, cli, arguments, port=0):
        self.process = cli.start("serve", "--port", port, *arguments)
        line = self.process.stdout.readline()
        assert line.startswith("Open http://127.0.0.1:"), self.process.stderr.read()
        self.lobby = line.split()[1]
        self.origin = self.lobby.split("/lobby")[0]
        self.port = self.origin.rpartition(":")[2]

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def serve(cli):
    with ExitStack() as stack:

        def start(*arguments, port=0):
            server = Server(cli, arguments, port)
            stack.callback(lambda: server.process.returncode is None and server.kill())
            return server

        yield start
